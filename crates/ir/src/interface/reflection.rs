//! Types and names as the source wrote them, for reflection. Code never depends on these.

use crate::{ConstantRange, Scalar};

names! {
    /// A scalar type of the source.
    pub enum Number {
        Float = "float",
        Bool = "bool",
        Int = "int",
        Uint = "uint",
        /// `half` where it has 32 bits.
        Half = "half",
        Double = "double",
        Unorm = "unorm",
        Snorm = "snorm",
        Min16Float = "min16float",
        Min10Float = "min10float",
        Min16Int = "min16int",
        Min12Int = "min12int",
        Min16Uint = "min16uint",
        Float16 = "float16_t",
        Int16 = "int16_t",
        Uint16 = "uint16_t",
        Int64 = "int64_t",
        Uint64 = "uint64_t",
    }
}

impl Number {
    /// The type of its values.
    pub fn scalar(self) -> Scalar {
        use Number::*;
        match self {
            Bool => Scalar::Bool,
            Float | Half | Unorm | Snorm | Min16Float | Min10Float => Scalar::F32,
            Int | Uint | Min16Int | Min12Int | Min16Uint => Scalar::I32,
            Double => Scalar::F64,
            Float16 => Scalar::F16,
            Int16 | Uint16 => Scalar::I16,
            Int64 | Uint64 => Scalar::I64,
        }
    }

    pub fn is_signed_integer(self) -> bool {
        use Number::*;
        matches!(self, Int | Min16Int | Min12Int | Int16 | Int64)
    }

    pub fn is_minimum_precision(self) -> bool {
        use Number::*;
        matches!(self, Min16Float | Min10Float | Min16Int | Min12Int | Min16Uint)
    }
}

names! {
    pub enum Class {
        Scalar = "scalar",
        Vector = "vector",
        RowMajor = "row_major",
        ColumnMajor = "column_major",
        Struct = "struct",
    }
}

record! {
    pub struct SourceType {
        /// `float4`, or a struct's own name.
        pub name: String,
        pub class: Class,
        pub number: Number,
        pub rows: u8,
        pub columns: u8,
        /// An array's lengths, outermost first.
        pub lengths: Vec<u32>,
        /// The bytes from the first to the last that it occupies, all elements included.
        pub size: u32,
        /// The bytes between the innermost elements of an array.
        pub stride: u32,
        pub fields: Vec<Field>,
    }
}

record! {
    pub struct Field {
        pub name: String,
        pub offset: u32,
        pub ty: SourceType,
    }
}

record! {
    /// A variable in a constant buffer.
    pub struct Uniform {
        pub name: String,
        pub offset: u32,
        pub ty: SourceType,
        /// The initializer's bytes, laid out as in the buffer. Empty if there is none.
        pub default: Vec<u8>,
        /// Whether `packoffset` or `register` gave the offset.
        pub placed: bool,
        /// `register(c#)`, `register(i#)` and `register(b#)`, for the models before 4.
        pub float_register: Option<u32>,
        pub integer_register: Option<u32>,
        pub bool_register: Option<u32>,
        /// The registers that it has been given there. One uniform can lie in several files.
        pub ranges: Vec<ConstantRange>,
    }
}
