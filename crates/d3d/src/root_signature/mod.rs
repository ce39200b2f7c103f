//! Root signatures 1.0 and 1.1: HLSL's text for them, the `RTS0` chunk, and Direct3D 12's rules.
//!
//! Numbers are those of `d3d12.h`.

mod chunk;
mod parse;
mod rules;
mod words;

pub use rules::verify;

use crate::code::File;

#[derive(Clone, Debug, PartialEq)]
pub struct RootSignature {
    pub version: Version,
    pub flags: u32,
    pub parameters: Vec<Parameter>,
    pub samplers: Vec<StaticSampler>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub visibility: Visibility,
    pub contents: Contents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    Table(Vec<Range>),
    /// So many words, which the shader sees as a constant buffer.
    Constants {
        register: u32,
        space: u32,
        words: u32,
    },
    /// The address of one buffer.
    Descriptor {
        class: Class,
        register: u32,
        space: u32,
        flags: u32,
    },
}

/// A run of a table's descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub class: Class,
    /// May be [`Range::UNBOUNDED`].
    pub count: u32,
    pub register: u32,
    pub space: u32,
    pub flags: u32,
    /// From the table's start. May be [`Range::APPEND`].
    pub offset: u32,
}

impl Range {
    pub const UNBOUNDED: u32 = u32::MAX;
    pub const APPEND: u32 = u32::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StaticSampler {
    pub filter: u32,
    pub address_modes: [u32; 3],
    pub level_bias: f32,
    pub anisotropy: u32,
    pub comparison: u32,
    pub border_color: u32,
    /// The lowest and the highest.
    pub levels: [f32; 2],
    pub register: u32,
    pub space: u32,
    pub visibility: Visibility,
}

keywords! {
    pub enum Version "version of root signature" {
        V1_0 = 1 "rootsig_1_0",
        V1_1 = 2 "rootsig_1_1",
    }

    pub enum Class "kind of descriptor" {
        ShaderResource = 0 "SRV",
        UnorderedAccess = 1 "UAV",
        ConstantBuffer = 2 "CBV",
        Sampler = 3 "Sampler",
    }

    pub enum Visibility "shader visibility" {
        All = 0 "SHADER_VISIBILITY_ALL",
        Vertex = 1 "SHADER_VISIBILITY_VERTEX",
        Hull = 2 "SHADER_VISIBILITY_HULL",
        Domain = 3 "SHADER_VISIBILITY_DOMAIN",
        Geometry = 4 "SHADER_VISIBILITY_GEOMETRY",
        Pixel = 5 "SHADER_VISIBILITY_PIXEL",
        Amplification = 6 "SHADER_VISIBILITY_AMPLIFICATION",
        Mesh = 7 "SHADER_VISIBILITY_MESH",
    }
}

impl Class {
    /// Each class's register file in code, and the letter of its registers in HLSL.
    const FILES: [(File, &str); 4] =
        [(File::Resource, "t"), (File::Uav, "u"), (File::ConstantBuffer, "b"), (File::Sampler, "s")];

    fn letter(self) -> &'static str {
        Self::FILES[self as usize].1
    }
}
