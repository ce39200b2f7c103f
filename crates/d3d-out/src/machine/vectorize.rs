//! Merges narrow operations that do the same to lanes of the same registers.
//!
//! ```text
//! a = mul v0.x, c0.x          a, b = mul v0.xy, c0.xz
//! d = add a, 1                d, e = add (a, b), (1, 2)
//! b = mul v0.y, c0.z
//! e = add b, 2
//! ```
//!
//! The later operation moves up to the earlier. Its sources are ready there, since each comes from the
//! operation that feeds the earlier one. Each merge makes the readers of both results alike in turn.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use super::{Bank, Code, Flow, Kind, Lane, Modifier, Opcode, Operation, Origin, Reading, Source};

/// An operation moves up past at most so many others, or its result would take a lane for too long.
const FARTHEST: usize = 256;

/// What is known to be one register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Register {
    Cells(Origin),
    Other(Bank),
    /// A source that isn't read lanewise, so both operations must have the very same.
    Scalar(Lane),
}

#[derive(PartialEq, Eq, Hash)]
struct Shape<O> {
    region: usize,
    opcode: O,
    saturate: bool,
    precise: bool,
    sources: ArrayVec<(Register, Modifier), 4>,
}

pub(super) fn vectorize<O: Opcode>(code: &mut Code<O>) {
    // The latest operation of each shape that has room.
    let mut open = FxHashMap::with_capacity_and_hasher(code.operations.len(), Default::default());
    // Where each open region starts.
    let mut regions = vec![0];
    for index in 0..code.operations.len() {
        let operation = &code.operations[index];
        match operation.kind {
            Kind::Flow(Flow::If | Flow::Loop | Flow::Switch) => regions.push(index),
            Kind::Flow(Flow::Else | Flow::Case) => *regions.last_mut().expect("one is open") = index,
            Kind::Flow(Flow::EndIf | Flow::EndLoop | Flow::EndSwitch) => drop(regions.pop()),
            _ => {}
        }
        let Some(shape) = shape_of(code, operation, regions[regions.len() - 1]) else { continue };
        let earlier = open.entry(shape).or_insert(index);
        let width = code.operations[*earlier].result.len() + operation.result.len();
        if (1..=FARTHEST).contains(&(index - *earlier)) && width <= 4 {
            merge(code, *earlier, index);
        } else {
            *earlier = index;
        }
    }
}

fn shape_of<O: Opcode>(code: &Code<O>, operation: &Operation<O>, region: usize) -> Option<Shape<O>> {
    let Operation { opcode, saturate, precise, kind, result, .. } = *operation;
    if kind != Kind::Lanewise || result.len() == 4 || result[0].cell().is_none() {
        return None;
    }
    let register = |source: &Source| {
        if source.reading != Reading::Lanewise {
            return Some((Register::Scalar(source.lanes[0]), source.modifier));
        }
        let Some(first) = source.lanes[0].cell() else {
            return Some((Register::Other(source.lanes[0].bank()), source.modifier));
        };
        let origin = code.origins[first];
        source
            .lanes
            .cells()
            .all(|cell| code.origins[cell] == origin)
            .then_some((Register::Cells(origin), source.modifier))
    };
    Some(Shape {
        region,
        opcode,
        saturate,
        precise,
        sources: operation.sources.iter().map(register).collect::<Option<_>>()?,
    })
}

fn merge<O: Opcode>(code: &mut Code<O>, earlier: usize, later: usize) {
    let [into, from] = code.operations.get_disjoint_mut([earlier, later]).expect("they differ");
    from.kind = Kind::Removed;
    from.result.iter().for_each(|&lane| into.result.push(lane));
    from.result.cells().for_each(|cell| code.origins[cell] = Origin::Operation(earlier as u32));
    for (source, more) in
        into.sources.iter_mut().zip(&from.sources).filter(|pair| pair.1.reading == Reading::Lanewise)
    {
        more.lanes.iter().for_each(|&lane| source.lanes.push(lane));
    }
}
