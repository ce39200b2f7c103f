//! The constants that the code defines itself, packed into the registers that no uniform has.

use arrayvec::ArrayVec;
use prismc_base::{Position, Result};
use prismc_d3d::d3dbc::{File, Instruction, Register};
use prismc_ir::{ConstantFile, Data, Module, Variable};

use super::limits::{CONTROL_REGISTERS, Limits};
use super::swizzles::Wanted;

/// A value for each lane that matters, of an instruction or of a register.
pub(super) type Numbers = [Option<u32>; 4];

pub(super) struct Literals {
    /// For the `c` and for the `i` registers, whether each is taken.
    taken: [Vec<bool>; 2],
    floats: Vec<(u16, Numbers)>,
    counts: Vec<(u16, u32)>,
    /// Whether a vector has to lie in the lanes that read it.
    is_rigid: bool,
    /// The first place that needs a `c` register past the last.
    overflow: Option<Position>,
    most: usize,
}

impl Literals {
    pub(super) fn new(module: &Module, limits: &Limits, position_offset: Option<u16>) -> Literals {
        let mut taken = [Vec::new(), Vec::new(), Vec::new()];
        let mut take = |file: ConstantFile, first: u32, count: u32| {
            let (taken, end) = (&mut taken[file as usize], (first + count) as usize);
            taken.resize(taken.len().max(end), false);
            taken[first as usize..end].fill(true);
        };
        position_offset.inspect(|&register| take(ConstantFile::Float, register.into(), 1));
        for range in module
            .variables
            .values()
            .filter_map(Variable::resource)
            .flat_map(|resource| &resource.uniforms)
            .flat_map(|uniform| &uniform.ranges)
        {
            take(range.file, range.first, range.count);
        }
        let used = module.used_variables();
        for (_, variable) in module.variables.iter().filter(|&(id, _)| used[id] && limits.is_level_9()) {
            if let (Some(file), &Data::Array { length, .. }) =
                (constant_file(variable), &module.data[variable.data])
            {
                take(file, 0, length);
            }
        }
        let [floats, integers, _] = taken;
        let (is_rigid, most) = (!limits.has_every_swizzle, limits.constants as usize);
        Literals {
            taken: [floats, integers],
            floats: Vec::new(),
            counts: Vec::new(),
            is_rigid,
            overflow: None,
            most,
        }
    }

    /// Notes that the code reads the `c` registers up to `end`.
    pub(super) fn reach(&mut self, end: usize, position: Position) {
        if end > self.most {
            self.overflow.get_or_insert(position);
        }
    }

    pub(super) fn check(&self, limits: &Limits) -> Result<()> {
        let needed = self.taken[0].len() as u32;
        self.overflow.map_or(Ok(()), |position| {
            Err(limits.exceeded(position, "constant registers", limits.constants, needed).with_code(4507))
        })
    }

    fn take(&mut self, file: ConstantFile, count: usize) -> usize {
        let taken = &mut self.taken[file as usize];
        // Past the limit the shader is refused, so only the count matters.
        let starts = 0..if taken.len() > self.most && self.overflow.is_some() { 0 } else { taken.len() };
        let first = starts
            .into_iter()
            .find(|&first| !taken[first..].iter().take(count).any(|&is_taken| is_taken))
            .unwrap_or(taken.len());
        taken.resize(taken.len().max(first + count), false);
        taken[first..first + count].fill(true);
        first
    }

    /// Defines consecutive registers, and returns the first.
    pub(super) fn table(&mut self, rows: &[Numbers], position: Position) -> u16 {
        let first = self.take(ConstantFile::Float, rows.len());
        self.reach(first + rows.len(), position);
        let defined = (first..).zip(rows).take_while(|&(index, _)| index < self.most);
        self.floats.extend(defined.map(|(index, &row)| (index as u16, row)));
        first.min(self.most) as u16
    }

    /// A register that holds just these four.
    pub(super) fn whole(&mut self, numbers: [u32; 4], position: Position) -> u16 {
        let known = self.floats.iter().find(|(_, held)| *held == numbers.map(Some)).map(|&(index, _)| index);
        known.unwrap_or_else(|| self.table(&[numbers.map(Some)], position))
    }

    /// An `i` register for a loop of so many trips.
    pub(super) fn count(&mut self, trips: u32, limits: &Limits, position: Position) -> Result<Register> {
        let known = self.counts.iter().find(|count| count.1 == trips).map(|count| count.0);
        let index = known.unwrap_or_else(|| {
            let index = self.take(ConstantFile::Integer, 1) as u16;
            self.counts.push((index, trips));
            index
        });
        control_register(File::Integer, index.into(), limits, position)
    }

    /// One register that holds all that some sources read, with the lanes for each. None if none can.
    pub(super) fn place(
        &mut self,
        sources: &[Numbers],
        position: Position,
    ) -> Option<(u16, ArrayVec<Wanted, 4>)> {
        let fresh = self.fit([None; 4], sources)?;
        let filled = |numbers: &Numbers| numbers.iter().flatten().count();
        let mut best: Option<(usize, _, _)> = None;
        for (number, (_, held)) in self.floats.iter().enumerate() {
            let Some(fit) = self.fit(*held, sources) else { continue };
            let added = filled(&fit.0) - filled(held);
            if best.as_ref().is_none_or(|&(least, ..)| added < least) {
                best = Some((added, number, fit));
            }
            if added == 0 {
                break;
            }
        }
        let Some((_, number, (numbers, lanes))) = best else {
            return Some((self.table(&[fresh.0], position), fresh.1));
        };
        self.floats[number].1 = numbers;
        Some((self.floats[number].0, lanes))
    }

    /// What a register would hold with the sources added.
    fn fit(&self, mut held: Numbers, sources: &[Numbers]) -> Option<(Numbers, ArrayVec<Wanted, 4>)> {
        let is_rigid = |source: &Numbers| {
            self.is_rigid && source.iter().flatten().min() != source.iter().flatten().max()
        };
        for source in sources.iter().filter(|source| is_rigid(source)) {
            for (held, number) in held.iter_mut().zip(source).filter(|(_, number)| number.is_some()) {
                if held.is_some() && held != number {
                    return None;
                }
                *held = *number;
            }
        }
        let mut lanes = ArrayVec::new();
        for source in sources {
            let mut wanted = [None; 4];
            for (lane, number) in source.iter().enumerate().filter(|(_, number)| number.is_some()) {
                let found = held
                    .iter()
                    .position(|held| held == number)
                    .or_else(|| held.iter().rposition(Option::is_none))?;
                let found = if is_rigid(source) { lane } else { found };
                (held[found], wanted[lane]) = (*number, Some(found as u8));
            }
            lanes.push(wanted);
        }
        Some((held, lanes))
    }

    pub(super) fn definitions(&self) -> Vec<Instruction> {
        let float = |&(index, numbers): &(u16, Numbers)| {
            Instruction::define(
                Register::new(File::Constant, index),
                numbers.map(|number| number.unwrap_or(0)),
            )
        };
        let count = |&(index, trips): &(u16, u32)| {
            Instruction::define(Register::new(File::Integer, index), [trips, 0, 0, 0])
        };
        self.floats.iter().map(float).chain(self.counts.iter().map(count)).collect()
    }
}

/// Which file of registers a variable stands for, of those that the code reads.
pub(super) fn constant_file(variable: &Variable) -> Option<ConstantFile> {
    let buffer =
        variable.resource().filter(|resource| resource.kind == prismc_ir::ResourceKind::ConstantBuffer)?;
    ConstantFile::ALL.get(buffer.register.index? as usize).copied()
}

/// An `i` or a `b` register.
pub(super) fn control_register(
    file: File,
    index: u32,
    limits: &Limits,
    position: Position,
) -> Result<Register> {
    if index >= CONTROL_REGISTERS {
        let what = if file == File::Bool { "`b` registers" } else { "`i` registers" };
        return Err(limits.exceeded(position, what, CONTROL_REGISTERS, index + 1).with_code(4507));
    }
    Ok(Register::new(file, index as u16))
}
