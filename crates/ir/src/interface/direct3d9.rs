//! Where Direct3D 9's constants and varyings lie, whether a shader comes from HLSL or from bytecode.

use crate::{Data, Module, Register, Resource, ResourceKind, Scalar, Storage, Type, VariableId};

names! {
    /// A file of constant registers. Each is a constant buffer, at `b0`, `b1` and `b2` in this order.
    pub enum ConstantFile {
        /// `cN` is element N, four floats.
        Float = "c",
        /// `iN` is element N, four integers: a loop's count, start and step.
        Integer = "i",
        /// `bN` is lane N % 4 of element N / 4, as in an array of `BOOL`.
        Bool = "b",
    }
}

record! {
    /// A run of constant registers that holds a uniform, or its start.
    #[derive(Copy)]
    pub struct ConstantRange {
        pub file: ConstantFile,
        pub first: u32,
        pub count: u32,
    }
}

impl Module {
    /// Declares the first `registers` of a file, as an array of vectors.
    pub fn add_constant_file(&mut self, file: ConstantFile, registers: u32) -> VariableId {
        let (name, scalar, length) = match file {
            ConstantFile::Float => ("$Globals", Scalar::F32, registers),
            ConstantFile::Integer => ("$Integers", Scalar::I32, registers),
            ConstantFile::Bool => ("$Booleans", Scalar::I32, registers.div_ceil(4)),
        };
        let element = self.data.leaf(Type::new(scalar, 4));
        let data = self.data.intern(Data::Array { element, length, stride: 16, matrix: false });
        let register = Register { index: Some(file as u32), space: 0, explicit: true };
        let resource = Resource {
            kind: ResourceKind::ConstantBuffer,
            register,
            size: 16 * length,
            ..Resource::default()
        };
        self.add_variable(name, data, Storage::Resource(Box::new(resource)))
    }
}

/// Each usage, its first index, how many indices follow, and their first location.
#[rustfmt::skip]
const LOCATIONS: [(&str, u32, u32, u32); 13] = [
    ("TEXCOORD", 0, 8, 0), ("COLOR", 0, 2, 8), ("FOG", 0, 1, 10), ("NORMAL", 0, 1, 11), ("TANGENT", 0, 1, 12),
    ("BINORMAL", 0, 1, 13), ("TEXCOORD", 8, 8, 14), ("COLOR", 2, 2, 22), ("POSITION", 1, 2, 24),
    ("NORMAL", 1, 1, 26), ("DEPTH", 0, 1, 27), ("BLENDWEIGHT", 0, 1, 28), ("BLENDINDICES", 0, 1, 29),
];

/// Direct3D 9 links a vertex and a pixel shader by semantics, so each has a Vulkan location of its own.
pub fn linked_location(semantic: &str, index: u32) -> Option<u32> {
    let holds = |row: &&(&str, u32, u32, u32)| {
        row.0.eq_ignore_ascii_case(semantic) && (row.1..row.1 + row.2).contains(&index)
    };
    LOCATIONS.iter().find(holds).map(|row| row.3 + index - row.1)
}
