//! DXIL's scalar types, as declarations name them and as the IR holds them.

use prismc_ir::{Number, Scalar, Type};

use crate::llvm::{self, Numeric};

/// What `half` and `i16` mean in a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// At least 16 bits. They take 32 in buffers, in signatures and in the IR.
    Minimum,
    Native,
}

impl Precision {
    /// The source's type for one of the metadata's component types.
    pub(super) fn number(self, component: u32) -> Option<Number> {
        use Number::*;
        let narrow = |minimum, native| if self == Precision::Native { native } else { minimum };
        Some(match component {
            1 => Bool,
            2 => narrow(Min16Int, Int16),
            3 => narrow(Min16Uint, Uint16),
            4 => Int,
            // The last two are packed bytes.
            5 | 17 | 18 => Uint,
            6 => Int64,
            7 => Uint64,
            8 | 11 | 12 => narrow(Min16Float, Float16),
            9 => Float,
            10 | 15 | 16 => Double,
            13 => Snorm,
            14 => Unorm,
            _ => return None,
        })
    }

    /// The type that holds any LLVM value. Of a pointer or a handle, that is its index.
    #[inline]
    pub(crate) fn value_carrier(self, ty: llvm::Type) -> Type {
        if let llvm::Type::Number(numeric) = ty { self.carrier(numeric) } else { Type::I32 }
    }

    /// The type that holds an LLVM number. Where that is wider than an integer, its upper bits mean nothing.
    #[inline]
    pub(crate) fn carrier(self, numeric: Numeric) -> Type {
        let scalar = match (numeric.float, numeric.bits, self) {
            (true, 16, Precision::Native) => Scalar::F16,
            (true, ..=32, _) => Scalar::F32,
            (true, ..) => Scalar::F64,
            (false, 1, _) => Scalar::Bool,
            (false, 16, Precision::Native) => Scalar::I16,
            (false, ..=32, _) => Scalar::I32,
            (false, ..) => Scalar::I64,
        };
        Type::new(scalar, 1)
    }
}
