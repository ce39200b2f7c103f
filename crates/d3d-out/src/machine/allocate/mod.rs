//! Gives each cell a lane of a register.
//!
//! 1. The cells of one result, or of one variable, form a group.
//! 2. The groups on both sides of a copy merge so that the copy vanishes, if their lives allow it.
//! 3. The groups that one source reads merge. What doesn't fit is copied.
//! 4. Each group goes into the first register where it fits, in any order of lanes.

mod gather;
mod groups;
mod guided;
mod registers;

use arrayvec::ArrayVec;
use groups::{Group, GroupId, Groups, Rigidity};
pub(crate) use guided::{Guide, Homes};
use prismc_base::{Arena, Id};
use registers::Registers;

use super::liveness::{Life, Time, gather_time, lives};
use super::{Cell, Code, Kind, Lane, Opcode, Operation, Origin, Positions, Vector, partition};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Home {
    pub(crate) register: u32,
    pub(crate) lane: u8,
}

pub(crate) struct Allocation {
    pub(crate) homes: Arena<Cell, Home>,
    pub(crate) registers: u32,
    lives: Vec<[Life; 4]>,
    /// The operations that gathering added, in order. Lives are counted without them.
    added: Vec<usize>,
}

impl Allocation {
    /// The positions of a copy that have to move, in a set for each register that they come from. The
    /// destination's own goes first, before the others overwrite it.
    pub(crate) fn moves(&self, to: Vector, from: Vector) -> ArrayVec<Positions, 4> {
        let home = |lane: Lane| lane.cell().map(|cell| self.homes[cell]);
        let register = |lane: Lane| home(lane).map(|home| home.register);
        let moved = from.positions().filter(|&at| home(from[at]) != home(to[at]));
        let mut sets = partition(moved, |a, b| register(from[a]) == register(from[b]));
        if let Some(own) = sets.iter().position(|set| register(from[set[0]]) == register(to[0])) {
            (0..own).rev().for_each(|earlier| sets.swap(earlier, earlier + 1));
        }
        sets
    }

    /// The first operation that writes a register past so many.
    pub(crate) fn first_beyond<'c, O>(
        &self,
        operations: &'c [Operation<O>],
        registers: usize,
    ) -> Option<&'c Operation<O>> {
        if self.registers as usize <= registers {
            return None;
        }
        operations
            .iter()
            .find(|it| it.result.cells().any(|cell| self.homes[cell].register as usize >= registers))
    }

    /// Whether a register holds nothing just before, during and just after an operation.
    pub(crate) fn is_free(&self, register: u32, operation: usize) -> bool {
        let operation = operation - self.added.partition_point(|&added| added < operation);
        let during = Life::between(gather_time(operation), gather_time(operation + 1) - 1);
        self.lives.get(register as usize).is_none_or(|lanes| lanes.iter().all(|life| !life.overlaps(&during)))
    }
}

/// Afterwards the result of each operation lies in one register, and so does each source but a copy's.
pub(crate) fn allocate<O: Opcode>(code: &mut Code<O>) -> Allocation {
    let (groups, added) = form_groups(code);
    Allocation { added, ..place(groups) }
}

/// The same, with the fourth step led by costs.
pub(crate) fn allocate_guided<O: Opcode>(code: &mut Code<O>, guide: &Guide<O>) -> Allocation {
    let (groups, added) = form_groups(code);
    Allocation { added, ..guided::place(code, groups, guide) }
}

fn form_groups<O: Opcode>(code: &mut Code<O>) -> (Groups, Vec<usize>) {
    code.operations.retain(|operation| operation.kind != Kind::Removed);
    let mut groups = first_groups(code);
    for copy in code.operations.iter().filter(|operation| operation.kind == Kind::Copy) {
        coalesce(&mut groups, copy.result, copy.sources[0].lanes);
    }
    let added = gather::gather(code, &mut groups);
    (groups, added)
}

fn first_groups<O: Opcode>(code: &Code<O>) -> Groups {
    let mut lives = lives(code);
    let mut groups = Groups {
        groups: Vec::with_capacity(code.operations.len()).into(),
        seats: Arena::filled(None, code.origins.len()),
    };
    for operation in &code.operations {
        if operation.kind != Kind::Copy && operation.result.cells().next().is_some() {
            let rigidity = if operation.kind == Kind::Pair { Rigidity::Pairs } else { Rigidity::Free };
            groups.form(&mut operation.result.cells(), rigidity, &mut lives);
        }
    }
    for (first, &origin) in code.origins.iter().filter(|&(cell, &origin)| origin == Origin::Variable(cell.0))
    {
        let mut cells = (first.0..).map(Cell).take_while(|&cell| code.origins.get(cell) == Some(&origin));
        groups.form(&mut cells, Rigidity::Free, &mut lives);
    }
    groups
}

fn coalesce(groups: &mut Groups, result: Vector, source: Vector) {
    let pairs = || result.cells().zip(source.cells());
    for (to, from) in pairs() {
        let (to, from) = (groups.seat(to).group, groups.seat(from).group);
        if to != from {
            let seats = pairs().map(|(to, from)| [groups.seat(from), groups.seat(to)]);
            let wishes =
                seats.filter(|seats| seats[0].group == from).map(|seats| seats.map(|seat| seat.track));
            groups.merge(from, to, &wishes.collect::<ArrayVec<_, 4>>());
        }
    }
}

fn by_start(groups: &Arena<GroupId, Group>) -> impl Iterator<Item = (Time, GroupId)> + use<> {
    let start = |group: &Group| group.tracks.iter().filter_map(Life::start).min();
    let mut order: Vec<(Time, u32)> =
        groups.values().zip(0..).filter_map(|(group, number)| Some((start(group)?, number))).collect();
    order.sort_unstable();
    order.into_iter().map(|(start, number)| (start, GroupId::new(number as usize)))
}

fn place(Groups { mut groups, seats }: Groups) -> Allocation {
    let mut homes = Arena::filled(Home::default(), seats.len());
    let mut registers = Registers::default();
    for (start, id) in by_start(&groups) {
        let group = std::mem::take(&mut groups[id]);
        let (number, lanes) = registers.first_fit(&group, start);
        registers.occupy(number, lanes, group.tracks);
        for cell in group.cells {
            let track = seats[cell].expect("it is in a group").track;
            homes[cell] = Home { register: number as u32, lane: lanes[usize::from(track)] };
        }
    }
    Allocation { homes, registers: registers.lives.len() as u32, lives: registers.lives, added: Vec::new() }
}
