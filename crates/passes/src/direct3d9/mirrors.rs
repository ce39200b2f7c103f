//! A local array that only holds evenly spaced registers of one uniform needs no memory. Like FXC, a vertex
//! shader indexes the uniform instead.
//!
//! ```text
//! float4 local[2] = { u[1], u[3] }; local[i]        u[1 + 2 * i]
//! ```

use prismc_base::{Arena, Stage};
use prismc_ir::{Data, Detail, Function, Module, Op, Storage, Value, VariableId};

use super::reads::{Index, REGISTER, Read};

/// The loads of such locals, as reads of their uniforms, in the order of the code.
pub(super) fn reads(module: &Module, function: &Function) -> Vec<Read> {
    if module.profile.stage != Stage::Vertex {
        return Vec::new();
    }
    // What each local's elements are given. None once anything else is stored there.
    let mut elements = Arena::<VariableId, _>::filled(Some(Vec::new()), module.variables.len());
    let mut loads = Vec::new();
    for (index, instruction) in function.instructions.iter().enumerate() {
        let Some(access) = function.access(instruction) else { continue };
        let Some(id) = access.root.variable().filter(|&id| module.variables[id].storage == Storage::Local)
        else {
            continue;
        };
        if instruction.op == Op::Load {
            loads.push((index, id, access.path));
            continue;
        }
        match (&mut elements[id], stored(module, function, index)) {
            (Some(given), Some(element)) => given.push(element),
            (given, _) => *given = None,
        }
    }
    let mirrors: Arena<VariableId, _> =
        elements.iter().map(|(id, given)| spacing(module, id, given.as_ref()?)).collect();
    let read = |(instruction, id, path): (usize, VariableId, &[Value])| {
        let (first, length, stride) = mirrors[id]?;
        let indices = [Index { value: path[0], length, stride }][..].into();
        Some(Read { instruction, indices, lane: path.get(1).copied(), ..first.clone() })
    };
    loads.into_iter().filter_map(read).collect()
}

/// The element that an instruction fills, and the fixed read that it is filled from.
fn stored(module: &Module, function: &Function, index: usize) -> Option<(u64, Read)> {
    let instruction = &function.instructions[index];
    let (Op::Store, &[value, _, element]) = (instruction.op, function.operands(instruction)) else {
        return None;
    };
    let read = Read::of(module, function, value.instruction()?).ok()??;
    let is_whole = instruction.detail == Detail::Mask(value.ty().mask());
    (is_whole && read.indices.is_empty() && read.lane.is_none())
        .then_some((module.constants.splat(element)?, read))
}

/// The read of the first element, the length, and the registers from one element to the next.
fn spacing<'r>(module: &Module, local: VariableId, given: &'r [(u64, Read)]) -> Option<(&'r Read, u32, u32)> {
    let Data::Array { length, .. } = module.data[module.variables[local].data] else { return None };
    let read = |element| given.iter().find(|stored| stored.0 == element).map(|stored| &stored.1);
    let (first, second) = (read(0)?, read(1).filter(|_| given.len() == length as usize)?);
    let stride = second.first().checked_sub(first.first())?;
    let mut is_missing = vec![true; given.len()];
    let is_in_step = |(element, read): &(u64, Read)| {
        is_missing.get_mut(*element as usize).is_some_and(std::mem::take)
            && (read.buffer, read.member, read.number) == (first.buffer, first.member, first.number)
            && u64::from(read.offset) == u64::from(first.offset) + element * u64::from(stride * REGISTER)
    };
    given.iter().all(is_in_step).then_some((first, length, stride))
}
