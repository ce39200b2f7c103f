//! Swizzles, splats and vector construction, which are all one op: `Shuffle`.

use super::Builder;
use crate::{Constant, Detail, Flags, Op, Value};

impl Builder<'_> {
    /// A scalar or a vector from one to four `(source, lane)` pairs.
    pub fn shuffle(&mut self, sources: impl IntoIterator<Item = (Value, u8)>) -> Value {
        let (mut gathered, mut count) = ([(Value::NONE, 0); 4], 0);
        for source in sources {
            gathered[count] = source;
            count += 1;
        }
        self.shuffle_of(&mut gathered[..count])
    }

    fn shuffle_of(&mut self, sources: &mut [(Value, u8)]) -> Value {
        for source in &mut *sources {
            *source = self.function.lane_source(source.0, source.1);
        }
        let first = sources[0].0;
        let ty = first.ty().with_lanes(sources.len() as u8);
        if first.ty() == ty && sources.iter().zip(0..).all(|(&source, lane)| source == (first, lane)) {
            return first;
        }
        if !self.reachable {
            return self.undefined(ty);
        }

        // All constant lanes come from one constant, in which they already stand in place.
        if sources.iter().any(|source| source.0.is_constant()) {
            let mut merged = Constant { ty, bits: [0; 4], undefined: 0 };
            for (place, &(value, lane)) in sources.iter().enumerate() {
                if let Some(constant) = self.module.constants.get(value) {
                    merged.bits[place] = constant.bits[usize::from(lane)];
                    merged.undefined |= (constant.undefined >> lane & 1) << place;
                }
            }
            let merged = self.constant(merged);
            if sources.iter().all(|source| source.0.is_constant()) {
                return merged;
            }
            for (source, place) in sources.iter_mut().zip(0..).filter(|(source, _)| source.0.is_constant()) {
                *source = (merged, place);
            }
        }

        let (mut operands, mut lanes) = ([Value::NONE; 4], [0; 4]);
        for (place, &source) in sources.iter().enumerate() {
            (operands[place], lanes[place]) = source;
        }
        let flags = std::mem::replace(&mut self.flags, Flags::empty());
        let value = self.add(Op::Shuffle, ty, &operands[..sources.len()], Detail::Lanes(lanes));
        self.flags = flags;
        value
    }

    pub fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        self.shuffle(lanes.iter().map(|&lane| (value, lane)))
    }

    pub fn lane(&mut self, value: Value, lane: u8) -> Value {
        self.shuffle([(value, lane)])
    }

    /// The first `count` lanes.
    pub fn truncate(&mut self, value: Value, count: u8) -> Value {
        self.shuffle((0..count).map(|lane| (value, lane)))
    }

    /// A scalar in each of `count` lanes. A vector is returned as it is.
    pub fn splat(&mut self, value: Value, count: u8) -> Value {
        if value.ty().lanes > 1 { value } else { self.shuffle((0..count).map(|_| (value, 0))) }
    }

    /// The lanes of all the parts, in order.
    pub fn concatenate(&mut self, parts: &[Value]) -> Value {
        self.shuffle(parts.iter().flat_map(|&part| (0..part.ty().lanes).map(move |lane| (part, lane))))
    }

    /// The lanes of `new` that are in `mask`, and the others of `old`.
    pub fn blend(&mut self, old: Value, new: Value, mask: u8) -> Value {
        self.shuffle((0..old.ty().lanes).map(|lane| (if mask >> lane & 1 == 1 { new } else { old }, lane)))
    }
}
