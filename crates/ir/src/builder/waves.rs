//! Model 6's wave operations that have no op of their own, built from those that have.
//!
//! Each wave op here runs where all the lanes that it needs are active, and never in the branch that leaves a
//! loop. So the result doesn't depend on where a driver lets lanes meet again.

use prismc_base::Stage;

use super::Builder;
use crate::{Detail, Hint, Op, Reduction, Scalar, Scan, Type, Value};

const BALLOT: Type = Type::new(Scalar::I32, 4);

impl Builder<'_> {
    /// `WaveMatch`: the ballot of the lanes in which `value` has the same bits.
    pub fn wave_match(&mut self, value: Value) -> Value {
        let key = match value.ty().scalar {
            Scalar::F16 => self.convert(Op::Bitcast, value, Scalar::I16),
            Scalar::F32 => self.convert(Op::Bitcast, value, Scalar::I32),
            Scalar::F64 => self.convert(Op::Bitcast, value, Scalar::I64),
            _ => value,
        };
        self.for_each_group(key, BALLOT, Self::ballot)
    }

    /// `WaveMultiPrefixSum` and its kin: combines `value` over the lower lanes that have the same ballot.
    /// The reduction is a sum, a product, or bitwise.
    pub fn wave_multi_prefix(&mut self, reduction: Reduction, value: Value, ballot: Value) -> Value {
        let (ty, always) = (value.ty(), self.bool(true));
        let neutral = match reduction {
            Reduction::Multiply if ty.scalar.is_float() => self.float(ty, 1.0),
            Reduction::Multiply => self.bits(ty, 1),
            Reduction::And => self.bits(ty, u64::MAX),
            _ => self.zero(ty),
        };
        let active = self.ballot(always);
        let key = self.binary(Op::And, ballot, active);
        self.for_each_group(key, ty, |builder, is_member| {
            let term = builder.select(is_member, value, neutral);
            builder.emit(Op::WaveReduce, ty, &[term, Value::NONE], Detail::Reduce(reduction, Scan::Exclusive))
        })
    }

    /// `QuadAll` with `Op::And`, and `QuadAny` with `Op::Or`.
    pub fn quad_vote(&mut self, op: Op, condition: Value) -> Value {
        (0..2).fold(condition, |vote, axis| {
            let neighbour = self.emit(Op::QuadSwap, vote.ty(), &[vote], Detail::Index(axis));
            self.binary(op, vote, neighbour)
        })
    }

    fn ballot(&mut self, condition: Value) -> Value {
        self.emit(Op::WaveBallot, BALLOT, &[condition], Detail::None)
    }

    /// Takes one trip for each distinct `key`. A lane keeps the `ty` that `trip` gives where it is told that it is
    /// a member, and leaves at the start of the next. Mesa 22 overwrites what a lane takes out in mid-trip.
    fn for_each_group(
        &mut self,
        key: Value,
        ty: Type,
        trip: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let (at_first, nothing) = (self.bool(false), self.zero(ty));
        let label = self.begin_loop(Hint::Keep);
        let (was_done, kept) =
            (self.parameter(Type::BOOL, Some(at_first)), self.parameter(ty, Some(nothing)));
        self.begin_if(was_done, Hint::None);
        self.exit(label, &[kept]);
        self.end();
        let first = self.unary(Op::WaveReadFirst, key);
        let equal = self.binary(Op::IEq, key, first);
        let mut is_done = self.unary(Op::All, equal);
        let answer = trip(self, is_done);
        // A helper pixel may never be the first lane.
        if self.module.profile.stage == Stage::Pixel {
            let is_helper = self.emit(Op::IsHelper, Type::BOOL, &[], Detail::None);
            is_done = self.binary(Op::Or, is_done, is_helper);
        }
        self.continue_loop(label, &[is_done, answer]);
        self.end();
        self.result(ty)
    }
}
