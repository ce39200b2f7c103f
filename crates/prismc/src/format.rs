//! The formats, and how content gives them away.

use std::fmt;

/// A form that a shader can take.
///
/// WGSL, GLSL and MSL can only be written, with the feature `naga`. HLSL and DXIL can only be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Source text.
    Hlsl,
    /// SPIR-V for Vulkan.
    #[default]
    Spirv,
    /// Direct3D bytecode of shader models 4.0 to 5.1.
    Dxbc,
    /// Direct3D bytecode of shader models 1 to 3.
    D3dbc,
    /// Direct3D bytecode of shader model 6.
    Dxil,
    /// Source text for WebGPU.
    Wgsl,
    /// Source text for OpenGL 4.5.
    Glsl,
    /// Source text for Metal.
    Msl,
}

impl Format {
    /// Whatever has no binary format's signature is taken for source text.
    pub(crate) fn of(bytes: &[u8]) -> Format {
        match bytes {
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Format::Spirv,
            [b'D', b'X', b'B', b'C', ..] if chunk_tags(bytes).any(|tag| tag == b"DXIL") => Format::Dxil,
            [b'D', b'X', b'B', b'C', ..] => Format::Dxbc,
            [b'B', b'C', 0xc0, 0xde, ..] => Format::Dxil,
            [_minor, 1..=3, 0xfe | 0xff, 0xff, ..] => Format::D3dbc,
            _ => Format::Hlsl,
        }
    }
}

/// The tags of a container's chunks, up to the first damage. Reporting that is the reader's job.
fn chunk_tags(container: &[u8]) -> impl Iterator<Item = &[u8; 4]> {
    const COUNT_OFFSET: usize = 28;
    let word = |offset: usize| container.get(offset..)?.first_chunk::<4>();
    let number = move |offset: usize| word(offset).map(|bytes| u32::from_le_bytes(*bytes) as usize);
    (1..=number(COUNT_OFFSET).unwrap_or(0)).map_while(move |index| word(number(COUNT_OFFSET + 4 * index)?))
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Format::Hlsl => "HLSL",
            Format::Spirv => "SPIR-V",
            Format::Dxbc => "DXBC",
            Format::D3dbc => "D3DBC",
            Format::Dxil => "DXIL",
            Format::Wgsl => "WGSL",
            Format::Glsl => "GLSL",
            Format::Msl => "MSL",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn container(tag: &[u8; 4]) -> Vec<u8> {
        [b"DXBC", &[0; 24][..], &1u32.to_le_bytes(), &36u32.to_le_bytes(), tag].concat()
    }

    #[test]
    fn a_container_is_told_by_its_code_chunk() {
        assert_eq!(Format::of(&container(b"SHEX")), Format::Dxbc);
        assert_eq!(Format::of(&container(b"DXIL")), Format::Dxil);
        assert_eq!(Format::of(&container(b"DXIL")[..33]), Format::Dxbc);
    }

    #[test]
    fn a_byte_order_mark_is_no_version_token() {
        assert_eq!(Format::of(b"\xff\xfe/\0/\0"), Format::Hlsl);
        assert_eq!(Format::of(&0xffff_0300u32.to_le_bytes()), Format::D3dbc);
    }
}
