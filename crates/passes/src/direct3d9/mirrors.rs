//! A local array that only holds evenly spaced registers of one uniform needs no memory. Like FXC, a vertex
//! shader indexes the uniform instead.
//!
//! ```text
//! float4 local[2] = { u[1], u[3] }; local[i]        u[1 + 2 * i]
//! ```

use std::collections::BTreeMap;

use prismc_base::Stage;
use prismc_ir::{Data, Detail, Function, Module, Op, Storage, Value, VariableId};

use super::reads::{Index, REGISTER, Read};

/// The loads of such locals, as reads of their uniforms.
pub(super) fn reads(module: &Module, function: &Function) -> Vec<Read> {
    if module.profile.stage != Stage::Vertex {
        return Vec::new();
    }
    // What each local's elements are given. None once anything else is stored there.
    let mut elements = BTreeMap::<VariableId, Option<BTreeMap<u64, Read>>>::new();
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
        let given = elements.entry(id).or_insert(Some(BTreeMap::new()));
        let is_new = |(element, read)| Some(given.as_mut()?.insert(element, read).is_none());
        if stored(module, function, index).and_then(is_new) != Some(true) {
            *given = None;
        }
    }
    let mirror = |(id, given): (VariableId, Option<_>)| Some((id, spacing(module, id, given?)?));
    let mirrors: BTreeMap<_, _> = elements.into_iter().filter_map(mirror).collect();
    let read = |(instruction, id, path): (usize, VariableId, &[Value])| {
        let (first, length, stride) = mirrors.get(&id)?;
        let indices = [Index { value: path[0], length: *length, stride: *stride }][..].into();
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
fn spacing(module: &Module, local: VariableId, given: BTreeMap<u64, Read>) -> Option<(Read, u32, u32)> {
    let Data::Array { length, .. } = module.data[module.variables[local].data] else { return None };
    let (first, second) = (given.get(&0)?, given.get(&1)?);
    let stride = second.first().checked_sub(first.first())?;
    let is_in_step = |element: u32| {
        given.get(&element.into()).is_some_and(|read| {
            (read.buffer, read.member, read.number) == (first.buffer, first.member, first.number)
                && read.offset == first.offset + element * stride * REGISTER
        })
    };
    (0..length).all(is_in_step).then(|| (first.clone(), length, stride))
}
