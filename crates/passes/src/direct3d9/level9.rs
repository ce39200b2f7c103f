//! The Direct3D 9 side of a `_4_0_level_9_x` shader. The application binds as in model 4, and the
//! runtime copies from there to Direct3D 9's registers by a map.
//!
//! As in FXC, the buffers that are indexed come first and whole. A vertex shader's position offset
//! follows, and then the registers that are read of the other buffers, each converted from the first lane
//! that is read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use prismc_base::{Diagnostics, Result, Stage};
use prismc_ir::{ConstantFile, Module, Number, Register, Resource, Storage, VariableId};

use super::reads::{REGISTER, Read, number_at};
use super::{Rules, arrays, floats, samplers, statics};
use crate::Liveness;

/// Each list is in the order of its Direct3D 9 registers.
#[derive(Debug, Default)]
pub struct Map {
    /// None stands for the position offset.
    pub floats: Vec<Option<Row>>,
    pub integers: Vec<Word>,
    pub bools: Vec<Word>,
    /// The `t` and the `s` register. None for an element of an array that isn't sampled.
    pub samplers: Vec<Option<(u32, u32)>>,
}

/// One register of a constant buffer.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub buffer: u32,
    pub register: u32,
    pub numbers: [Number; 4],
}

/// One scalar of a constant buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word {
    pub buffer: u32,
    pub offset: u32,
}

/// `module` is as the front end left it, and `finished` is the same after the passes for model 4.
pub fn prepare(module: &mut Module, finished: &Module, fxc_limits: bool) -> Result<Map> {
    let rules = Rules { fxc_limits, for_bytecode: true };
    // The passes for model 4 have reported the same warnings.
    super::shape(module, rules, &mut Diagnostics::default())?;
    for (variable, model) in module.variables.values_mut().zip(finished.variables.values()) {
        if let (Storage::Resource(resource), Some(model)) = (&mut variable.storage, model.resource()) {
            resource.register = model.register;
        }
    }
    crate::registers::assign(module, &crate::Options::default())?;

    let mut map = Map::default();
    map_controls(module, &mut map)?;
    map_floats(module, rules, &mut map)?;
    map_samplers(module, rules, &mut map)?;
    arrays::remove_indexing(module, rules)?;
    Ok(map)
}

fn resource(module: &Module, id: VariableId) -> &Resource {
    module.variables[id].resource().expect("a handle is a resource's")
}

fn register(module: &Module, id: VariableId) -> u32 {
    resource(module, id).register.index.expect("what is used has a register")
}

fn map_controls(module: &mut Module, map: &mut Map) -> Result<()> {
    let controls = statics::find(module);
    let word = |read: &Read| Word { buffer: register(module, read.buffer), offset: read.offset };
    [map.integers, map.bools] = [ConstantFile::Integer, ConstantFile::Bool].map(|file| {
        let words = controls.iter().filter(|control| control.file == file).map(|control| word(&control.read));
        words.collect::<BTreeSet<_>>().into_iter().collect()
    });
    let target = |control: &statics::Control| {
        let words = if control.file == ConstantFile::Bool { &map.bools } else { &map.integers };
        words.partition_point(|&other| other < word(&control.read)) as u32
    };
    let registers: Vec<_> = controls.iter().map(target).collect();
    statics::redirect(module, &controls, &registers)
}

fn map_floats(module: &mut Module, rules: Rules, map: &mut Map) -> Result<()> {
    let reads = Read::all(module)?;
    let indexed: BTreeSet<_> =
        reads.iter().filter(|read| !read.indices.is_empty()).map(|read| read.buffer).collect();
    let key =
        |read: &Read, row| (!indexed.contains(&read.buffer), register(module, read.buffer), read.buffer, row);
    let mut targets = BTreeMap::new();
    for read in &reads {
        let first = if indexed.contains(&read.buffer) { 0 } else { read.first() };
        for row in (first..=read.last(module)).rev() {
            if targets.insert(key(read, row), 0).is_some() {
                break;
            }
        }
    }
    let (liveness, mut wanted) =
        (Liveness::new(module, &module.functions[module.entry]), BTreeMap::<_, u8>::new());
    for read in &reads {
        let lanes = if read.lane.is_some() { read.ty.mask() } else { liveness.lanes(read.instruction) };
        *wanted.entry(key(read, read.first())).or_default() |= lanes << (read.offset % REGISTER / 4);
    }
    let mut lacks_offset = module.profile.stage == Stage::Vertex;
    for (&(is_sparse, buffer, id, register), target) in &mut targets {
        if is_sparse && std::mem::take(&mut lacks_offset) {
            map.floats.push(None);
        }
        let number = |lane: u32| {
            let offset = register * REGISTER + 4 * lane;
            let mut uniforms = resource(module, id).uniforms.iter();
            let number =
                uniforms.find_map(|uniform| number_at(&uniform.ty, offset.checked_sub(uniform.offset)?));
            number
                .filter(|_| !is_sparse || lane >= wanted[&(is_sparse, buffer, id, register)].trailing_zeros())
        };
        *target = map.floats.len() as u32;
        map.floats.push(Some(Row {
            buffer,
            register,
            numbers: [0, 1, 2, 3].map(|lane| number(lane).unwrap_or(Number::Float)),
        }));
    }
    map.floats.extend(lacks_offset.then_some(None));
    let registers: Vec<_> = reads.iter().map(|read| targets[&key(read, read.first())]).collect();
    floats::redirect(module, rules, &reads, &registers, map.floats.len() as u32).map(drop)
}

fn map_samplers(module: &mut Module, rules: Rules, map: &mut Map) -> Result<()> {
    let (pairs, mut targets) = (samplers::find(module, rules)?, BTreeMap::new());
    let mut order: Vec<_> = pairs.iter().collect();
    order.sort_by_key(|(pair, _)| (Reverse(resource(module, pair.image).count), pair.rank(module)));
    for (&pair, elements) in order {
        targets.insert(pair, Register { index: Some(map.samplers.len() as u32), ..Register::default() });
        let (image, sampler) = (register(module, pair.image), register(module, pair.sampler) + pair.element);
        let step = u32::from(resource(module, pair.image).paired_sampler == Some(pair.sampler));
        map.samplers.extend((0..samplers::reach(elements)).map(|element| {
            elements.contains(&element).then_some((image + element, sampler + step * element))
        }));
    }
    samplers::combine(module, &pairs, |pair| targets[&pair])
}
