//! Where Direct3D 9's constants lie, whether a shader comes from HLSL or from bytecode.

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
