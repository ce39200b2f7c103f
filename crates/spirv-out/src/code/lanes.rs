//! Shuffles, each in as few instructions as SPIR-V allows.

use prismc_ir::{Detail, Function, Instruction, Op, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use crate::Version;
use crate::binary::{Id, Ids};
use crate::writer::Writer;

pub(super) fn shuffle(writer: &mut Writer<'_>, instruction: &Instruction, sources: &[Value]) -> Id {
    let Detail::Lanes(lanes) = instruction.detail else { unreachable!("a shuffle has lanes") };
    let (ty, first) = (instruction.ty, sources[0]);
    let second = sources.iter().copied().find(|&source| source != first).unwrap_or(first);
    let is_pair = sources.iter().all(|&source| source == first || source == second);
    if is_pair && [ty, first.ty(), second.ty()].iter().all(|ty| ty.lanes > 1) {
        let mut operands = writer.ids(&[first, second]);
        let place =
            |(&source, lane): (&Value, u8)| if source == first { lane } else { lane + first.ty().lanes };
        operands.extend(sources.iter().zip(lanes).map(place).map(u32::from));
        return writer.out.emit(Spv::VectorShuffle, ty, &operands);
    }
    if let Some((vector, place)) = as_insertion(sources, lanes) {
        let operands = [lane(writer, sources[place], lanes[place]), writer.id(vector), place as u32];
        return writer.out.emit(Spv::CompositeInsert, ty, &operands);
    }
    let (mut parts, mut place) = (Ids::new(), 0);
    while let Some(&source) = sources.get(place) {
        let run = sources[place..].iter().take_while(|&&next| next == source).count();
        let picked = &lanes[place..place + run];
        if run == 1 || source.ty().lanes == 1 || source.is_constant() {
            parts.push(lane(writer, source, lanes[place]));
            place += 1;
            continue;
        }
        let mut part = writer.id(source);
        if !picked.iter().copied().eq(0..source.ty().lanes) {
            let operands: Ids =
                [part, part].into_iter().chain(picked.iter().map(|&lane| lane.into())).collect();
            part = writer.out.emit(Spv::VectorShuffle, ty.with_lanes(run as u8), &operands);
        }
        parts.push(part);
        place += run;
    }
    writer.out.construct(ty, &parts)
}

/// The vector and the place, if a shuffle replaces one lane of a vector.
fn as_insertion(sources: &[Value], lanes: [u8; 4]) -> Option<(Value, usize)> {
    let vector = *sources
        .iter()
        .find(|source| sources.len() > 1 && usize::from(source.ty().lanes) == sources.len())?;
    let is_replaced = |&place: &usize| (sources[place], usize::from(lanes[place])) != (vector, place);
    let replaced: SmallVec<[usize; 4]> = (0..sources.len()).filter(is_replaced).collect();
    if let [place] = *replaced { Some((vector, place)) } else { None }
}

pub(super) fn lane(writer: &mut Writer<'_>, value: Value, lane: u8) -> Id {
    if let Some(constant) = writer.module.constants.get(value) {
        return writer.out.scalar(constant.ty.scalar, constant.bits[usize::from(lane)]);
    }
    // A scalar is at hand, and a shuffle of it may never have been written.
    match writer.function.lane_source(value, lane) {
        (source, _) if source.ty().lanes == 1 => writer.id(source),
        _ => {
            let id = writer.id(value);
            writer.out.lane(id, value.ty(), lane)
        }
    }
}

/// The scalar that is in every lane of a vector.
fn splatted(function: &Function, value: Value) -> Option<Value> {
    let sources = function.operands_if(value, Op::Shuffle)?;
    (sources[0].ty().lanes == 1 && sources.iter().all(|&source| source == sources[0])).then_some(sources[0])
}

/// The operand that an instruction takes as one scalar for all lanes: its place, and the scalar.
pub(super) fn scalar_operand(writer: &Writer<'_>, instruction: &Instruction) -> Option<(usize, Value)> {
    let places: &[usize] = match instruction.op {
        Op::FMul => &[1, 0],
        Op::Select if writer.out.version >= Version::V1_4 => &[0],
        _ => return None,
    };
    let operands = writer.function.operands(instruction);
    places.iter().find_map(|&place| Some((place, splatted(writer.function, operands[place])?)))
}

/// Marks the splats that needn't be written, because all their users take the scalar.
pub(super) fn absorbed_splats(writer: &Writer<'_>) -> Vec<bool> {
    let function = writer.function;
    let mut absorbed: Vec<bool> = function.instructions.iter().map(|it| it.op == Op::Shuffle).collect();
    for instruction in &function.instructions {
        let taken = scalar_operand(writer, instruction).map(|(place, _)| place);
        for (place, operand) in function.operands(instruction).iter().enumerate() {
            if let Some(index) = operand.instruction().filter(|_| Some(place) != taken) {
                absorbed[index] = false;
            }
        }
    }
    absorbed
}
