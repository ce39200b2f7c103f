//! Scalar constants.

use super::Scalar;

/// One component of a constant. Its type is that of the place that holds it, and says how many of
/// its bits count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    Integer(i64),
    Float(f64),
}

impl Constant {
    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    pub fn integer(self) -> i64 {
        match self {
            Self::Bool(truth) => truth.into(),
            Self::Integer(integer) => integer,
            Self::Float(number) => number as i64,
        }
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Float(number) => number,
            _ => self.integer() as f64,
        }
    }

    /// As a `scalar` holds it: an integer is cut to its width and extended again, and a float is rounded.
    pub fn wrapped(self, scalar: Scalar) -> Constant {
        let spare = 64 - scalar.bits();
        match scalar {
            Scalar::Bool => Self::Bool(self.is_true()),
            Scalar::Double => Self::Float(self.float()),
            Scalar::Float16 => Self::Float(half::f16::from_f64(self.float()).to_f64()),
            _ if scalar.is_float() => Self::Float((self.float() as f32).into()),
            _ if scalar.is_signed() => Self::Integer(self.integer() << spare >> spare),
            _ => Self::Integer(((self.integer() as u64) << spare >> spare) as i64),
        }
    }
}
