//! What an operation asks of the lanes that its cells lie in, and what it costs if they lie elsewhere.

use arrayvec::ArrayVec;
use prismc_d3d::d3dbc::Opcode;

use super::limits::Limits;
use super::operator::Operation;
use super::swizzles::{Swizzles, Wanted, align_terms};
use crate::machine::{Home, Homes, Kind, Lane, Reading};

/// The swizzles that a source of an operation may have.
pub(super) fn swizzles(limits: &Limits, operation: &Operation, source: usize) -> Swizzles {
    let operator = operation.opcode;
    match operation.sources[source].reading {
        Reading::Scalar => Swizzles::Replicated,
        _ if operator.is_scalar() => Swizzles::Replicated,
        // An effect is a `texkill`, or model 2's move to a colour.
        _ if operation.kind == Kind::Effect || operator.samples() && limits.model() < 3 => Swizzles::None,
        _ => limits.swizzles(),
    }
}

/// The lane in which the instruction leaves a position of its result, unless the write mask decides.
pub(super) fn channel(operation: &Operation, position: usize) -> Option<u8> {
    match operation.sources.get(1).map(|sampler| sampler.lanes) {
        Some(sampler) if operation.opcode.samples() => sampler[position].fixed_lane(),
        _ => (operation.kind == Kind::Whole).then_some(position as u8),
    }
}

/// The instructions that `encode` would add, as far as the homes are known.
pub(super) fn cost(limits: &Limits, operation: &Operation, homes: &Homes) -> u32 {
    let home = |lane: Lane| lane.cell().and_then(|cell| homes[cell]);
    let lane_of = |lane: Lane| lane.fixed_lane().or(home(lane).map(|home| home.lane));
    let register =
        |lanes: &[Lane]| lanes.iter().find_map(|&lane| home(lane)).map(|Home { register, .. }| register);
    let (result, destination) = (operation.result, register(&operation.result));
    if operation.kind == Kind::Copy
        && result
            .iter()
            .zip(operation.sources[0].lanes.iter())
            .all(|(&to, &from)| home(to).is_some() && home(to) == home(from))
    {
        return 0;
    }
    let is_copy_of_cells = operation.kind == Kind::Copy
        && destination.is_some()
        && register(&operation.sources[0].lanes).is_some();
    let is_misplaced = |position: usize| {
        channel(operation, position).zip(lane_of(result[position])).is_some_and(|(a, b)| a != b)
    };
    let is_clobbered = |source: usize| {
        operation.opcode.clobbers(source)
            && destination.is_some()
            && register(&operation.sources[source].lanes) == destination
    };
    let mut cost = u32::from(is_copy_of_cells)
        + u32::from((0..result.len()).any(is_misplaced) || (0..operation.sources.len()).any(is_clobbered));

    let by_position = |lanes: &[Lane]| -> Wanted {
        std::array::from_fn(|position| lanes.get(position).and_then(|&lane| lane_of(lane)))
    };
    let mut sources: ArrayVec<Wanted, 4> =
        operation.sources.iter().map(|source| by_position(&source.lanes)).collect();
    if let (Opcode::Dp3 | Opcode::Dp4, false) = (operation.opcode.opcode, limits.has_every_swizzle) {
        sources =
            ArrayVec::from_iter(align_terms([sources[0], sources[1]], operation.sources[0].lanes.len()));
    }
    if matches!(operation.kind, Kind::Lanewise | Kind::Copy | Kind::Output) {
        let is_split = !limits.has_every_swizzle && !operation.opcode.is_scalar() && result.len() > 1;
        return cost + if is_split { extra_parts(by_position(&result), &sources, result.len()) } else { 0 };
    }
    for (number, &wanted) in
        sources.iter().enumerate().filter(|&(number, _)| operation.sources[number].reading == Reading::Whole)
    {
        if swizzles(limits, operation, number).find(wanted, 0xf).is_none() {
            cost +=
                if limits.has_every_swizzle { 1 } else { Swizzles::Few.split(0xf, &[wanted]).len() as u32 };
        }
    }
    cost
}

/// A result that has no home yet is taken to get the better of its natural lanes and those of a source.
fn extra_parts(result: Wanted, sources: &[Wanted], count: usize) -> u32 {
    let parts = |result: Wanted| {
        let mask = result[..count].iter().try_fold(0u8, |mask, &lane| Some(mask | 1 << lane?))?;
        let by_lane = |wanted: &Wanted| {
            std::array::from_fn(|lane| wanted[result.iter().position(|&own| own == Some(lane as u8))?])
        };
        let sources: ArrayVec<Wanted, 4> = sources.iter().map(by_lane).collect();
        (mask.count_ones() as usize == count).then(|| Swizzles::Few.split(mask, &sources).len() as u32 - 1)
    };
    let natural = std::array::from_fn(|position| (position < count).then_some(position as u8));
    parts(result).or_else(|| sources.iter().copied().chain([natural]).filter_map(parts).min()).unwrap_or(0)
}
