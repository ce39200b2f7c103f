//! Scalars, vectors and matrices.

use std::fmt;

/// The scalar types, in the order in which one outranks another in arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Min12Int,
    Min16Int,
    Min16Uint,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    Min10Float,
    Min16Float,
    /// `float16_t`, and `half` where 16-bit types are enabled.
    Float16,
    /// `half` where it is 32 bits wide.
    Half,
    Float,
    Double,
}

/// Each scalar, its name, and how many bits it takes in memory.
pub(crate) const SCALARS: [(Scalar, &str, u32); 16] = [
    (Scalar::Bool, "bool", 32),
    (Scalar::Min12Int, "min12int", 32),
    (Scalar::Min16Int, "min16int", 32),
    (Scalar::Min16Uint, "min16uint", 32),
    (Scalar::Int16, "int16_t", 16),
    (Scalar::Uint16, "uint16_t", 16),
    (Scalar::Int, "int", 32),
    (Scalar::Uint, "uint", 32),
    (Scalar::Int64, "int64_t", 64),
    (Scalar::Uint64, "uint64_t", 64),
    (Scalar::Min10Float, "min10float", 32),
    (Scalar::Min16Float, "min16float", 32),
    (Scalar::Float16, "float16_t", 16),
    (Scalar::Half, "half", 32),
    (Scalar::Float, "float", 32),
    (Scalar::Double, "double", 64),
];

impl Scalar {
    pub fn name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    /// The width in memory. A minimum precision type is as wide as its full type.
    pub fn bits(self) -> u32 {
        SCALARS[self as usize].2
    }

    pub fn is_float(self) -> bool {
        self >= Self::Min10Float
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    /// Whether this is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Min12Int | Self::Min16Int | Self::Int16 | Self::Int | Self::Int64)
    }

    pub fn is_unsigned(self) -> bool {
        self.is_integer() && !self.is_signed()
    }

    /// The unsigned integer that is as wide as this one.
    pub fn unsigned(self) -> Scalar {
        match self {
            Self::Min12Int | Self::Min16Int => Self::Min16Uint,
            Self::Int16 => Self::Uint16,
            Self::Int => Self::Uint,
            Self::Int64 => Self::Uint64,
            _ => self,
        }
    }

    /// What it is in arithmetic, where a `bool` is an `int`.
    pub fn arithmetic(self) -> Scalar {
        if self == Self::Bool { Self::Int } else { self }
    }

    /// The one that an operator on both works in: the higher in rank, but unsigned if either integer is.
    /// A 32-bit `half` gives way to `float` beside another number.
    pub fn common(self, other: Scalar) -> Scalar {
        match (self.min(other), self.max(other)) {
            (low, Self::Half) if low != Self::Half && low != Self::Bool => Self::Float,
            (low, high) if low.is_unsigned() => high.unsigned(),
            (_, high) => high,
        }
    }

    pub fn is_minimum_precision(self) -> bool {
        matches!(
            self,
            Self::Min12Int | Self::Min16Int | Self::Min16Uint | Self::Min10Float | Self::Min16Float
        )
    }
}

/// How a matrix lies in a buffer or a signature. It has no bearing on what an expression means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Majority {
    Column,
    Row,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(u8),
    Matrix { rows: u8, columns: u8, majority: Majority },
}

impl Shape {
    /// The shape of a matrix that is only a value.
    pub const fn matrix(rows: u8, columns: u8) -> Shape {
        Shape::Matrix { rows, columns, majority: Majority::Column }
    }

    /// A scalar for one lane, and a vector for more.
    pub const fn lanes(count: u8) -> Shape {
        if count == 1 { Shape::Scalar } else { Shape::Vector(count) }
    }

    /// Without a majority of its own.
    #[inline]
    pub const fn plain(self) -> Shape {
        if self.is_matrix() { Shape::matrix(self.rows(), self.columns()) } else { self }
    }

    /// A vector is one row.
    #[inline]
    pub const fn rows(self) -> u8 {
        match self {
            Shape::Matrix { rows, .. } => rows,
            _ => 1,
        }
    }

    #[inline]
    pub const fn columns(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(columns) | Shape::Matrix { columns, .. } => columns,
        }
    }

    #[inline]
    pub const fn count(self) -> u8 {
        self.rows() * self.columns()
    }

    pub const fn is_matrix(self) -> bool {
        matches!(self, Shape::Matrix { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
}

impl fmt::Display for Numeric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.scalar.name())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(length) => write!(formatter, "{length}"),
            Shape::Matrix { rows, columns, .. } => write!(formatter, "{rows}x{columns}"),
        }
    }
}
