//! `ps_2_0` runs in four phases, each of texture reads and then arithmetic.
//!
//! A read is of order zero if it takes a `t` register into a fresh temporary. Any other is one above the
//! reads whose outcome lies in its coordinate's register, or in the register that it overwrites. So nine
//! taps of a blur that reuse one register are too dependent, and have to be read in batches.

use prismc_base::{Error, Position};
use prismc_d3d::d3dbc::{File, Opcode};
use smallvec::SmallVec;

use super::Placed;
use super::limits::{TOO_DEPENDENT, TOO_MANY_TEMPORARIES};
use super::operator::{Code, Operation};
use crate::machine::Kind;

pub(super) const HIGHEST_ORDER: u32 = 3;
/// The sizes of batch to try. Smaller ones take fewer registers and more phases.
pub(super) const BATCHES: [usize; 6] = [32, 10, 8, 6, 4, 3];

/// Whether another order of the code may avoid an error.
pub(super) fn may_help(error: &Error) -> bool {
    matches!(error.code, Some(TOO_DEPENDENT | TOO_MANY_TEMPORARIES))
}

/// The order of each read.
pub(super) fn orders(body: &Placed) -> Vec<(u32, Position)> {
    // For each temporary that has been written, the highest order that each of its lanes depends on.
    let (mut held, mut orders) = (Vec::<Option<[u32; 4]>>::new(), Vec::new());
    for (instruction, position) in body {
        let Some(destination) = instruction.destination.filter(|it| it.register.file == File::Temp) else {
            continue;
        };
        let highest =
            |index: u16| held.get(usize::from(index))?.map(|lanes| lanes.into_iter().fold(0, u32::max));
        let temporaries = instruction.sources.iter().filter(|source| source.register.file == File::Temp);
        let read = temporaries.filter_map(|source| highest(source.register.index)).max();
        let order = if matches!(instruction.opcode, Opcode::Tex | Opcode::TexKill) {
            let order = read.max(highest(destination.register.index)).map_or(0, |order| order + 1);
            orders.push((order, *position));
            order
        } else {
            read.unwrap_or(0)
        };
        if instruction.opcode != Opcode::TexKill {
            let register = usize::from(destination.register.index);
            held.resize(held.len().max(register + 1), None);
            let lanes = held[register].get_or_insert_default();
            super::swizzles::lanes_of(destination.mask).for_each(|lane| lanes[lane] = order);
        }
    }
    orders
}

fn is_read(operation: &Operation) -> bool {
    matches!(operation.opcode.opcode, Opcode::Tex | Opcode::TexKill)
}

/// Reorders straight code: what a batch of reads needs, then those reads, then all that waited for them.
pub(super) fn gather_reads(code: &mut Code, batch: usize) {
    let count = code.operations.len();
    let (mut feeders, mut phases, mut sizes) =
        (Vec::with_capacity(count), vec![None; count], Vec::<usize>::new());
    for (index, operation) in code.operations.iter().enumerate() {
        let lanes = operation
            .sources
            .iter()
            .flat_map(|source| source.lanes.iter())
            .filter(|_| operation.kind != Kind::Removed);
        let own: SmallVec<[usize; 4]> = lanes.filter_map(|&lane| Some(code.definition(lane)?.0)).collect();
        phases[index] = own.iter().filter_map(|&feeder| phases[feeder]).max();
        if is_read(operation) && operation.kind != Kind::Removed {
            let earliest = phases[index].map_or(0, |phase: usize| phase + 1);
            let phase = (earliest..)
                .find(|&phase| sizes.get(phase).is_none_or(|&size| size < batch))
                .expect("one has room");
            sizes.resize(sizes.len().max(phase + 1), 0);
            (sizes[phase], phases[index]) = (sizes[phase] + 1, Some(phase));
        }
        feeders.push(own);
    }

    let (mut order, mut is_placed) = (Vec::with_capacity(count), vec![false; count]);
    let mut place = |last: usize| {
        let mut pending = vec![last];
        while let Some(&index) = pending.last() {
            match feeders[index].iter().find(|&&feeder| !is_placed[feeder]) {
                Some(&feeder) => pending.push(feeder),
                None if std::mem::replace(&mut is_placed[index], true) => drop(pending.pop()),
                None => order.extend(pending.pop()),
            }
        }
    };
    let mut members = vec![(Vec::new(), Vec::new()); sizes.len()];
    for (index, phase) in phases.iter().enumerate().filter_map(|(index, phase)| Some((index, (*phase)?))) {
        let (reads, others) = &mut members[phase];
        if is_read(&code.operations[index]) { reads.push(index) } else { others.push(index) }
    }
    for (reads, others) in members {
        reads
            .iter()
            .flat_map(|&read| &feeders[read])
            .chain(&reads)
            .chain(&others)
            .for_each(|&index| place(index));
    }
    (0..count).for_each(place);
    code.operations = order.into_iter().map(|index| code.operations[index].clone()).collect();
}
