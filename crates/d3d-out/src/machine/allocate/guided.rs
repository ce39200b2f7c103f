//! Places groups for a machine on which it matters where a cell lies, because it has few swizzles or
//! wants some operands in certain lanes. Each group goes where its operations cost the least, given
//! the groups that start earlier.

use prismc_base::Arena;
use smallvec::SmallVec;

use super::groups::{Arrangement, GroupId, Groups};
use super::{Allocation, Home, by_start};
use crate::machine::liveness::Life;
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

    let (mut homes, mut registers) = (Homes::filled(None, groups.seats.len()), Vec::<[Life; 4]>::new());
    for (_, id) in by_start(&groups.groups) {
        let group = std::mem::take(&mut groups.groups[id]);
        let settle = |homes: &mut Homes, register: usize, lanes: Arrangement| {
            for &cell in &group.cells {
                let lane = lanes[usize::from(groups.seat(cell).track)];
                homes[cell] = Some(Home { register: register as u32, lane });
            }
        };
        let tracks: SmallVec<[usize; 4]> =
            (0..4).filter(|&track| group.tracks[track].start().is_some()).collect();
        let (empty, mut best) = (Default::default(), (u32::MAX, 0, [0; 4]));
        for number in 0..=registers.len() {
            if best.0 == 0 || number == registers.len() && number >= guide.plenty && best.0 != u32::MAX {
                break;
            }
            let mut tried = SmallVec::<[u8; 24]>::new();
            let mut fits: SmallVec<[Arrangement; 24]> =
                group.fits(registers.get(number).unwrap_or(&empty)).collect();
            // A scalar leaves the low lanes to vectors.
            if let [only] = tracks[..] {
                fits.sort_by_key(|lanes| !lanes[only]);
            }
            for lanes in fits {
                let key = tracks.iter().fold(0, |key, &track| key << 2 | lanes[track]);
                if best.0 == 0 || tried.contains(&key) {
                    continue;
                }
                tried.push(key);
                settle(&mut homes, number, lanes);
                let cost =
                    users[id].iter().map(|&user| (guide.cost)(&code.operations[user as usize], &homes)).sum();
                best = if cost < best.0 { (cost, number, lanes) } else { best };
            }
        }
        let (_, number, lanes) = best;
        settle(&mut homes, number, lanes);
        registers.resize_with(registers.len().max(number + 1), Default::default);
        for (life, lane) in group.tracks.into_iter().zip(lanes) {
            registers[number][usize::from(lane)].join(life);
        }
    }
    let homes = homes.values().map(|home| home.unwrap_or_default()).collect();
    Allocation { homes, registers: registers.len() as u32, lives: registers, added: Vec::new() }
}
