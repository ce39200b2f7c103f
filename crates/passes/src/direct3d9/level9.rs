//! The Direct3D 9 side of a `_4_0_level_9_x` shader. The application binds as in model 4, and the
//! runtime copies from there to Direct3D 9's registers by a map.
//!
//! As in FXC, the buffers that are indexed come first and whole. A vertex shader's position offset
//! follows, and then the registers that are read of the other buffers, each converted from the first lane
//! that is read.

use std::cmp::Reverse;

use prismc_base::{Arena, Diagnostics, Result, Stage, sort, sort_by_key};
use prismc_ir::{ConstantFile, Module, Number, Register, Storage, VariableId};

use super::reads::{REGISTER, Read, number_at};
use super::{Rules, arrays, floats, resource, samplers, statics};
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
    let rules = Rules { fxc_limits, for_bytecode: true, widens_outputs: false };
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

fn register(module: &Module, id: VariableId) -> u32 {
    resource(module, id).register.index.expect("what is used has a register")
}

fn map_controls(module: &mut Module, map: &mut Map) -> Result<()> {
    let controls = statics::find(module);
    let word = |read: &Read| Word { buffer: register(module, read.buffer), offset: read.offset };
    [map.integers, map.bools] = [ConstantFile::Integer, ConstantFile::Bool].map(|file| {
        let words = controls.iter().filter(|control| control.file == file).map(|control| word(&control.read));
        let mut words: Vec<_> = words.collect();
        sort(&mut words);
        words.dedup();
        words
    });
    let target = |control: &statics::Control| {
        let words = if control.file == ConstantFile::Bool { &map.bools } else { &map.integers };
        words.partition_point(|&other| other < word(&control.read)) as u32
    };
    let registers: Vec<_> = controls.iter().map(target).collect();
    statics::redirect(module, &controls, &registers)
}

/// A register of a constant buffer. Their order is that of Direct3D 9's registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    /// Whether its buffer is never indexed, so that only what is read of it is copied.
    is_sparse: bool,
    buffer: u32,
    variable: VariableId,
    register: u32,
}

fn map_floats(module: &mut Module, rules: Rules, map: &mut Map) -> Result<()> {
    let reads = Read::all(module)?;
    let (mut is_sparse, mut reach) =
        (Arena::filled(true, module.variables.len()), Arena::filled(0, module.variables.len()));
    for read in &reads {
        is_sparse[read.buffer] &= read.indices.is_empty();
        reach[read.buffer] = u32::max(reach[read.buffer], read.last(module) + 1);
    }
    let source = |variable, row| Source {
        is_sparse: is_sparse[variable],
        buffer: register(module, variable),
        variable,
        register: row,
    };
    // Each register that is copied, with the lanes that are read of it.
    let (liveness, mut wanted) = (Liveness::new(module, &module.functions[module.entry]), Vec::new());
    for read in &reads {
        let lanes = if read.lane.is_some() { read.ty.mask() } else { liveness.lanes(read.instruction) };
        wanted.push((source(read.buffer, read.first()), lanes << (read.offset % REGISTER / 4)));
    }
    for id in module.variables.ids().filter(|&id| !is_sparse[id]) {
        wanted.extend((0..reach[id]).map(|row| (source(id, row), 0)));
    }
    let (mut lacks_offset, mut targets) = (module.profile.stage == Stage::Vertex, Vec::new());
    sort_by_key(&mut wanted, |wanted| wanted.0);
    for same in wanted.chunk_by(|left, right| left.0 == right.0) {
        if same[0].0.is_sparse && std::mem::take(&mut lacks_offset) {
            map.floats.push(None);
        }
        targets.push((same[0].0, map.floats.len() as u32));
        map.floats.push(Some(row(module, same[0].0, same.iter().fold(0, |lanes, wanted| lanes | wanted.1))));
    }
    map.floats.extend(lacks_offset.then_some(None));
    let target = |source: Source| targets[targets.partition_point(|target| target.0 < source)].1;
    let registers: Vec<_> = reads.iter().map(|read| target(source(read.buffer, read.first()))).collect();
    floats::redirect(module, rules, &reads, &registers, map.floats.len() as u32).map(drop)
}

fn row(module: &Module, Source { is_sparse, buffer, variable, register }: Source, lanes: u8) -> Row {
    let number = |lane: u32| {
        let (offset, mut uniforms) =
            (register * REGISTER + 4 * lane, resource(module, variable).uniforms.iter());
        let number = uniforms.find_map(|uniform| number_at(&uniform.ty, offset.checked_sub(uniform.offset)?));
        number.filter(|_| !is_sparse || lane >= lanes.trailing_zeros()).unwrap_or(Number::Float)
    };
    Row { buffer, register, numbers: [0, 1, 2, 3].map(number) }
}

fn map_samplers(module: &mut Module, rules: Rules, map: &mut Map) -> Result<()> {
    let pairs = samplers::find(module, rules)?;
    let (mut registers, mut numbers) =
        (vec![Register::default(); pairs.len()], Vec::from_iter(0..pairs.len()));
    let rank = |pair: samplers::Pair| (Reverse(resource(module, pair.image).count), pair.rank(module));
    sort_by_key(&mut numbers, |&number| rank(pairs[number].pair));
    for number in numbers {
        let (used, pair) = (&pairs[number], pairs[number].pair);
        registers[number].index = Some(map.samplers.len() as u32);
        let (image, sampler) = (register(module, pair.image), register(module, pair.sampler) + pair.element);
        let step = u32::from(resource(module, pair.image).paired_sampler == Some(pair.sampler));
        map.samplers.extend((0..used.reach()).map(|element| {
            used.elements.binary_search(&element).ok().map(|_| (image + element, sampler + step * element))
        }));
    }
    samplers::combine(module, &pairs, &registers)
}
