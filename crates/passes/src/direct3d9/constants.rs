//! Gives each uniform its constant registers, as FXC does.
//!
//! A uniform takes only as many as reach the last that is read, or all if `a0` indexes it. One with a
//! `register` reserves its whole size, even unused. The others go to the first gap, longest first and then
//! in the order of declaration.

use std::cmp::Reverse;

use prismc_base::{Arena, Diagnostic, Result, sort_by_key};
use prismc_ir::{ConstantFile, ConstantRange, Module, Storage, Uniform, VariableId};

use super::reads::{REGISTER, Read};
use super::{Rules, floats, statics};
use crate::registers::Taken;

/// What software vertex processing has, which is the most of any device.
const MOST_REGISTERS: u32 = 8192;

/// A buffer, and which of its uniforms.
type Member = (VariableId, usize);

pub(super) fn bind(module: &mut Module, rules: Rules) -> Result<()> {
    let controls = statics::find(module);
    let mut registers = vec![0; controls.len()];
    for file in [ConstantFile::Bool, ConstantFile::Integer] {
        let (places, reads): (Vec<usize>, Vec<Read>) = (controls.iter().enumerate())
            .filter(|(_, control)| control.file == file)
            .map(|(place, control)| (place, control.read.clone()))
            .unzip();
        places
            .into_iter()
            .zip(allocate(module, file, &reads)?)
            .for_each(|(place, register)| registers[place] = register);
    }
    statics::redirect(module, &controls, &registers)?;

    let reads = Read::all(module)?;
    let registers = allocate(module, ConstantFile::Float, &reads)?;
    let mut bound = Vec::new();
    for (_, uniform) in uniforms(module).filter(|(_, uniform)| !uniform.ranges.is_empty()) {
        let float = uniform.ranges.iter().find(|range| range.file == ConstantFile::Float);
        bound.push(Uniform { offset: float.map_or(0, |range| range.first * REGISTER), ..uniform.clone() });
    }
    let ranges =
        bound.iter().flat_map(|uniform| &uniform.ranges).filter(|range| range.file == ConstantFile::Float);
    let length = ranges.map(|range| range.first + range.count).max().unwrap_or(0);
    let file = floats::redirect(module, rules, &reads, &registers, length)?;
    for id in module.variables.ids() {
        if let Storage::Resource(resource) = &mut module.variables[id].storage {
            resource.uniforms = if id == file { std::mem::take(&mut bound) } else { Vec::new() };
        }
    }
    Ok(())
}

fn uniforms(module: &Module) -> impl Iterator<Item = (Member, &Uniform)> {
    let resources = module.variables.iter().filter_map(|(id, variable)| Some((id, variable.resource()?)));
    resources.flat_map(|(id, resource)| {
        resource.uniforms.iter().enumerate().map(move |(member, uniform)| ((id, member), uniform))
    })
}

fn given_register(uniform: &Uniform, file: ConstantFile) -> Option<u32> {
    [uniform.float_register, uniform.integer_register, uniform.bool_register][file as usize]
}

/// Adds a range to each uniform that is read, and returns the register of each read.
fn allocate(module: &mut Module, file: ConstantFile, reads: &[Read]) -> Result<Vec<u32>> {
    let start = |module: &Module, read: &Read| read.uniform(module).offset / REGISTER;
    let counts =
        module.variables.values().map(|variable| variable.resource().map_or(0, |it| it.uniforms.len()));
    // A uniform that isn't read keeps a count of zero.
    let mut ranges: Arena<VariableId, _> =
        counts.map(|count| vec![ConstantRange { file, first: 0, count: 0 }; count]).collect();
    for read in reads {
        let range = &mut ranges[read.buffer][read.member];
        range.count = range.count.max(read.last(module) + 1 - start(module, read));
    }

    let (mut taken, mut given, mut waiting) = (Taken::default(), Vec::new(), Vec::new());
    for (member, uniform) in uniforms(module) {
        match (
            given_register(uniform, file),
            Some(&mut ranges[member.0][member.1]).filter(|range| range.count > 0),
        ) {
            (Some(first), range) => {
                taken.take(first.into(), u64::from(first) + u64::from(uniform.ty.size.div_ceil(REGISTER)));
                if let Some(range) = range {
                    range.first = first;
                    given.push((*range, &uniform.name, member));
                }
            }
            (None, Some(range)) => waiting.push((range.count, member)),
            (None, None) => {}
        }
    }
    sort_by_key(&mut given, |(range, ..)| range.first);
    let position = |member: Member| {
        let read = reads.iter().find(|read| (read.buffer, read.member) == member).expect("it is read");
        module.functions[module.entry].instructions[read.instruction].position
    };
    if let Some(&(_, name, member)) = given.last().filter(|last| last.0.first >= MOST_REGISTERS) {
        return Err(Diagnostic::error(position(member), format!("`{name}` lies past the last register"))
            .with_code(4507));
    }
    if let Some([first, second]) = given.array_windows().find(|[a, b]| b.0.first < a.0.first + a.0.count) {
        let message = format!("`{}` and `{}` are both used, and their registers overlap", first.1, second.1);
        return Err(Diagnostic::error(position(second.2), message).with_code(4500));
    }
    sort_by_key(&mut waiting, |&(count, _)| Reverse(count));
    for (count, (buffer, member)) in waiting {
        let first = taken.first_gap(count.into());
        taken.take(first, first + u64::from(count));
        ranges[buffer][member].first = first as u32;
    }

    let register = |read: &Read| ranges[read.buffer][read.member].first + read.first() - start(module, read);
    let registers = reads.iter().map(register).collect();
    for (variable, ranges) in module.variables.values_mut().zip(ranges.values()) {
        let Storage::Resource(resource) = &mut variable.storage else { continue };
        for (uniform, &range) in resource.uniforms.iter_mut().zip(ranges) {
            uniform.ranges.extend((range.count > 0).then_some(range));
        }
    }
    Ok(registers)
}
