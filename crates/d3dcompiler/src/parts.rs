//! Taking chunks out of a container, and putting some in.

use std::ffi::c_void;

use prismc_d3d::signature::{INPUT_TAGS, OUTPUT_TAGS, PATCH_CONSTANT_TAGS};
use prismc_d3d::{Chunk, Container, Tag};

use crate::blob::{Blob, produce};
use crate::com::{Outcome, Status, bytes};

enum Part {
    /// A container with one chunk of each kind.
    Container(&'static [&'static [Tag]]),
    /// What one chunk holds.
    Content(Tag),
}

const INPUTS: u32 = 0;
const OUTPUTS: u32 = 1;
const INPUTS_AND_OUTPUTS: u32 = 2;
const DEBUG_INFORMATION: u32 = 5;
const PRIVATE_DATA: u32 = 10;
const ROOT_SIGNATURE: u32 = 11;
const DEBUG_NAME: u32 = 12;

/// By `D3D_BLOB_PART`. A root signature comes in a container, which is how `CreateRootSignature` takes it.
const PARTS: [Part; 13] = [
    Part::Container(&[&INPUT_TAGS]),
    Part::Container(&[&OUTPUT_TAGS]),
    Part::Container(&[&INPUT_TAGS, &OUTPUT_TAGS]),
    Part::Container(&[&PATCH_CONSTANT_TAGS]),
    Part::Container(&[&INPUT_TAGS, &OUTPUT_TAGS, &PATCH_CONSTANT_TAGS]),
    Part::Content(Tag(*b"SDBG")),
    Part::Content(Tag::AON9),
    Part::Content(Tag(*b"XNAP")),
    Part::Content(Tag(*b"XNAS")),
    Part::Content(Tag(*b"SPDB")),
    Part::Content(Tag(*b"PRIV")),
    Part::Container(&[&[Tag::RTS0]]),
    Part::Content(Tag(*b"ILDN")),
];

/// What each bit of `D3DCOMPILER_STRIP_FLAGS` removes. The third is for test data, which no compiler writes.
const STRIPPED: [&[&[u8; 4]]; 5] =
    [&[b"RDEF", b"STAT"], &[b"SDBG", b"SPDB", b"ILDB", b"ILDN"], &[], &[b"PRIV"], &[b"RTS0"]];

winapi! {
    #[unsafe(no_mangle)]
    pub fn D3DGetBlobPart(data: *const c_void, size: usize, part: u32, flags: u32, blob: *mut *mut Blob) -> Status {
        let make = || {
            let container = unsafe { read(data, size) }?;
            let find = |tags: &[Tag]| container.find_any(tags).cloned().ok_or(Status::FAIL);
            match PARTS.get(part as usize).filter(|_| flags == 0).ok_or(Status::INVALID_CALL)? {
                Part::Content(tag) => Ok(find(&[*tag])?.data.into_owned()),
                Part::Container(kinds) => {
                    let chunks = kinds.iter().map(|tags| find(tags)).collect::<Outcome<_>>()?;
                    Ok(Container { chunks, debug_only: false }.write())
                }
            }
        };
        unsafe { produce(blob, make) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DSetBlobPart(
        data: *const c_void, size: usize, part: u32, flags: u32, content: *const c_void, content_size: usize, blob: *mut *mut Blob,
    ) -> Status {
        let make = || {
            let (mut container, content) = unsafe { (read(data, size)?, bytes(content, content_size)?) };
            let chunk = match (part, PARTS.get(part as usize), flags) {
                (PRIVATE_DATA | DEBUG_NAME, Some(&Part::Content(tag)), 0) => Chunk::new(tag, content),
                (ROOT_SIGNATURE, _, 0) => {
                    let holder = Container::read(content).map_err(|_| Status::INVALID_CALL)?;
                    holder.find(Tag::RTS0).cloned().ok_or(Status::INVALID_CALL)?
                }
                _ => return Err(Status::INVALID_CALL),
            };
            container.chunks.retain(|old| old.tag != chunk.tag);
            container.chunks.push(chunk);
            Ok(container.write())
        };
        unsafe { produce(blob, make) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DStripShader(data: *const c_void, size: usize, flags: u32, blob: *mut *mut Blob) -> Status {
        let make = || {
            let mut container = unsafe { read(data, size) }?;
            for (tags, _) in STRIPPED.iter().zip(0..).filter(|(_, bit)| flags >> bit & 1 == 1) {
                container.chunks.retain(|chunk| !tags.contains(&&chunk.tag.0));
            }
            Ok(container.write())
        };
        unsafe { produce(blob, make) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DGetInputSignatureBlob(data: *const c_void, size: usize, blob: *mut *mut Blob) -> Status {
        unsafe { D3DGetBlobPart(data, size, INPUTS, 0, blob) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DGetOutputSignatureBlob(data: *const c_void, size: usize, blob: *mut *mut Blob) -> Status {
        unsafe { D3DGetBlobPart(data, size, OUTPUTS, 0, blob) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DGetInputAndOutputSignatureBlob(data: *const c_void, size: usize, blob: *mut *mut Blob) -> Status {
        unsafe { D3DGetBlobPart(data, size, INPUTS_AND_OUTPUTS, 0, blob) }
    }

    #[unsafe(no_mangle)]
    pub fn D3DGetDebugInfo(data: *const c_void, size: usize, blob: *mut *mut Blob) -> Status {
        unsafe { D3DGetBlobPart(data, size, DEBUG_INFORMATION, 0, blob) }
    }
}

pub(crate) unsafe fn read<'a>(data: *const c_void, size: usize) -> Outcome<Container<'a>> {
    Container::read(unsafe { bytes(data, size) }?).map_err(|_| Status::INVALID_CALL)
}
