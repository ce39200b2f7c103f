//! Places groups for a machine on which it matters where a cell lies, because it has few swizzles or
//! wants some operands in certain lanes. Each group goes where its operations cost the least, given
//! the groups that start earlier. Such a machine has few registers, and costs are ignored past them.

use arrayvec::ArrayVec;
use prismc_base::Arena;
use smallvec::SmallVec;

use super::groups::{Arrangement, Group, GroupId, Groups};
use super::registers::{PACKED, Registers};
use super::{Allocation, Home, by_start};
use crate::machine::{Cell, Code, Opcode, Operation};

/// The homes that have been chosen so far.
pub(crate) type Homes = Arena<Cell, Option<Home>>;

pub(crate) struct Guide<'a, O> {
    /// How many more instructions an operation takes for where its cells lie.
    pub(crate) cost: &'a dyn Fn(&Operation<O>, &Homes) -> u32,
    /// Up to so many registers, one more is better than any cost.
    pub(crate) plenty: usize,
}

pub(super) fn place<O: Opcode>(code: &Code<O>, mut groups: Groups, guide: &Guide<O>) -> Allocation {
    let mut users = Arena::<GroupId, SmallVec<[u32; 4]>>::filled(SmallVec::new(), groups.groups.len());
    for (operation, index) in code.operations.iter().zip(0..) {
        for cell in
            operation.sources.iter().flat_map(|source| source.lanes.cells()).chain(operation.result.cells())
        {
            let users = &mut users[groups.seat(cell).group];
            users.extend((users.last() != Some(&index)).then_some(index));
        }
    }

    let (mut homes, mut registers) = (Homes::filled(None, groups.seats.len()), Registers::default());
    for (start, id) in by_start(&groups.groups) {
        let group = std::mem::take(&mut groups.groups[id]);
        let settle = |homes: &mut Homes, register: usize, lanes: Arrangement| {
            for &cell in &group.cells {
                let lane = lanes[usize::from(groups.seat(cell).track)];
                homes[cell] = Some(Home { register: register as u32, lane });
            }
        };
        let (number, lanes) = if registers.lives.len() > PACKED {
            registers.first_fit(&group, start)
        } else {
            cheapest(&group, &registers, guide.plenty, |number, lanes| {
                settle(&mut homes, number, lanes);
                users[id].iter().map(|&user| (guide.cost)(&code.operations[user as usize], &homes)).sum()
            })
        };
        settle(&mut homes, number, lanes);
        registers.occupy(number, lanes, group.tracks);
    }
    let homes = homes.values().map(|home| home.unwrap_or_default()).collect();
    Allocation { homes, registers: registers.lives.len() as u32, lives: registers.lives, added: Vec::new() }
}

/// The first of the registers and arrangements that cost the least.
fn cheapest(
    group: &Group,
    registers: &Registers,
    plenty: usize,
    mut cost: impl FnMut(usize, Arrangement) -> u32,
) -> (usize, Arrangement) {
    let tracks: ArrayVec<usize, 4> = (0..4).filter(|&track| group.tracks[track].start().is_some()).collect();
    let (empty, count) = (Default::default(), registers.lives.len());
    let (mut least, mut best) = (u32::MAX, (0, [0; 4]));
    for number in 0..=count {
        if number == count && number >= plenty && least != u32::MAX {
            break;
        }
        let mut fits: ArrayVec<Arrangement, 24> =
            group.fits(registers.lives.get(number).unwrap_or(&empty)).collect();
        // A scalar leaves the low lanes to vectors.
        if let [only] = tracks[..] {
            fits = (0..4)
                .rev()
                .filter_map(|lane| fits.iter().copied().find(|lanes| lanes[only] == lane))
                .collect();
        }
        let mut tried = ArrayVec::<u8, 24>::new();
        for lanes in fits {
            let key = tracks.iter().fold(0, |key, &track| key << 2 | lanes[track]);
            if tried.contains(&key) {
                continue;
            }
            tried.push(key);
            match cost(number, lanes) {
                0 => return (number, lanes),
                cost if cost < least => (least, best) = (cost, (number, lanes)),
                _ => {}
            }
        }
    }
    best
}
