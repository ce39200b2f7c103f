//! Arithmetic on four bytes packed in an `i32`, lowest first.

use super::Builder;
use crate::{Constant, Op, Scalar, Type, Value};

impl Builder<'_> {
    /// The four bytes as `i32`s, with their signs if `signed`.
    pub fn unpack_bytes(&mut self, packed: Value, signed: bool) -> Value {
        let (spread, to_top) = (self.splat(packed, 4), self.byte_shifts([24, 16, 8, 0]));
        let topmost = self.binary(Op::Shl, spread, to_top);
        self.with_bits(if signed { Op::SShr } else { Op::UShr }, topmost, 24)
    }

    /// The low bytes of four `i32`s.
    pub fn pack_bytes(&mut self, lanes: Value) -> Value {
        let (bytes, shifts) = (self.with_bits(Op::And, lanes, 0xff), self.byte_shifts([0, 8, 16, 24]));
        let placed = self.binary(Op::Shl, bytes, shifts);
        self.reduce(Op::Or, placed)
    }

    /// Four signed `i32`s, each clamped to the range of a byte that is `signed` or not.
    pub fn clamp_to_bytes(&mut self, lanes: Value, signed: bool) -> Value {
        let lowest: i64 = if signed { -128 } else { 0 };
        let raised = self.with_bits(Op::SMax, lanes, lowest as u64);
        self.with_bits(Op::SMin, raised, (lowest + 255) as u64)
    }

    /// `sum` plus the dot product of the bytes.
    pub fn dot_bytes(&mut self, left: Value, right: Value, sum: Value, signed: bool) -> Value {
        let [left, right] = [left, right].map(|packed| self.unpack_bytes(packed, signed));
        let products = self.binary(Op::IMul, left, right);
        let dot = self.reduce(Op::IAdd, products);
        self.binary(Op::IAdd, sum, dot)
    }

    /// One lane of `msad4`: `sum` plus the absolute differences of the bytes at which `reference` isn't zero.
    pub fn masked_byte_differences(&mut self, reference: Value, source: Value, sum: Value) -> Value {
        let [reference, source] = [reference, source].map(|packed| self.unpack_bytes(packed, false));
        let differences = self.binary(Op::ISub, reference, source);
        let (distances, is_masked) =
            (self.unary(Op::IAbs, differences), self.with_bits(Op::IEq, reference, 0));
        let counted = self.select(is_masked, reference, distances);
        let total = self.reduce(Op::IAdd, counted);
        self.binary(Op::IAdd, sum, total)
    }

    fn byte_shifts(&mut self, shifts: [u64; 4]) -> Value {
        self.constant(Constant::from_lanes(Type::new(Scalar::I32, 4), |lane| shifts[lane]))
    }
}
