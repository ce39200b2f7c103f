//! Groups: the cells that will share a register, each on one of four tracks.
//!
//! The cells of one track will share a lane, so their lives never overlap. Which lane a track gets
//! stays open until the group is placed.

use prismc_base::{Arena, id};
use smallvec::SmallVec;

use crate::machine::Cell;
use crate::machine::liveness::Life;

id!(pub(super) struct GroupId);

/// For each track of one group, a track of another or a lane of a register.
pub(super) type Arrangement = [u8; 4];

/// The two that keep pairs whole come first.
const ARRANGEMENTS: [Arrangement; 24] = {
    let mut all = [[0, 1, 2, 3]; 24];
    all[1] = [2, 3, 0, 1];
    let (mut code, mut count) = (0u32, 2);
    while code < 256 {
        let lanes = [(code >> 6) as u8, (code >> 4 & 3) as u8, (code >> 2 & 3) as u8, (code & 3) as u8];
        let is_listed = matches!(lanes, [0, 1, 2, 3] | [2, 3, 0, 1]);
        if 1 << lanes[0] | 1 << lanes[1] | 1 << lanes[2] | 1 << lanes[3] == 15 && !is_listed {
            all[count] = lanes;
            count += 1;
        }
        code += 1;
    }
    all
};

/// For a track and where it goes, a bit for each of the [`ARRANGEMENTS`] that lead it there.
const LEADING: [[u32; 4]; 4] = {
    let (mut sets, mut index) = ([[0; 4]; 4], 0);
    while index < 4 * ARRANGEMENTS.len() {
        let (number, track) = (index / 4, index % 4);
        sets[track][ARRANGEMENTS[number][track] as usize] |= 1 << number;
        index += 1;
    }
    sets
};

/// How far a group's tracks may be rearranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rigidity {
    #[default]
    Free,
    /// Only its halves may trade places.
    Pairs,
}

#[derive(Default)]
pub(super) struct Group {
    pub(super) tracks: [Life; 4],
    pub(super) cells: SmallVec<[Cell; 4]>,
    rigidity: Rigidity,
}

impl Group {
    /// The ways to lay this group over some tracks so that no lives overlap.
    pub(super) fn fits(&self, tracks: &[Life; 4]) -> impl Iterator<Item = Arrangement> + use<> {
        let mut left: u32 = match self.rigidity {
            Rigidity::Free => (1 << ARRANGEMENTS.len()) - 1,
            Rigidity::Pairs => 0b11,
        };
        for (own, leading) in self.tracks.iter().zip(&LEADING) {
            if left != 0 && own.start().is_some() {
                for (other, leading) in tracks.iter().zip(leading) {
                    left &= if own.overlaps(other) { !leading } else { !0 };
                }
            }
        }
        std::iter::from_fn(move || {
            let next = ARRANGEMENTS.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*next)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Seat {
    pub(super) group: GroupId,
    pub(super) track: u8,
}

pub(super) struct Groups {
    pub(super) groups: Arena<GroupId, Group>,
    /// None for a cell that was pruned.
    pub(super) seats: Arena<Cell, Option<Seat>>,
}

impl Groups {
    pub(super) fn add_group(&mut self, rigidity: Rigidity) -> GroupId {
        self.groups.push(Group { rigidity, ..Group::default() })
    }

    /// Adds a group with one track for each cell, and takes their lives.
    pub(super) fn form(
        &mut self,
        cells: &mut dyn Iterator<Item = Cell>,
        rigidity: Rigidity,
        lives: &mut Arena<Cell, Life>,
    ) {
        let group = self.add_group(rigidity);
        for (cell, track) in cells.zip(0..) {
            self.sit(cell, Seat { group, track }, std::mem::take(&mut lives[cell]));
        }
    }

    pub(super) fn seat(&self, cell: Cell) -> Seat {
        self.seats[cell].expect("a cell that is read has a seat")
    }

    pub(super) fn keeps_pairs(&self, group: GroupId) -> bool {
        self.groups[group].rigidity >= Rigidity::Pairs
    }

    pub(super) fn is_free(&self, seat: Seat, life: &Life) -> bool {
        !self.groups[seat.group].tracks[usize::from(seat.track)].overlaps(life)
    }

    pub(super) fn sit(&mut self, cell: Cell, seat: Seat, life: Life) {
        let group = &mut self.groups[seat.group];
        group.tracks[usize::from(seat.track)].join(life);
        group.cells.push(cell);
        self.seats[cell] = Some(seat);
    }

    /// Makes two groups one, if they fit, and gives the one that is left. `wishes` are pairs of a track
    /// of each: at least one pair has to become one track, and as many as possible do.
    pub(super) fn merge(&mut self, a: GroupId, b: GroupId, wishes: &[[u8; 2]]) -> Option<GroupId> {
        let weight = |group: GroupId| (self.groups[group].rigidity, self.groups[group].cells.len());
        let swapped = weight(a) > weight(b);
        let (moved, kept) = if swapped { (b, a) } else { (a, b) };
        let granted = |to: &Arrangement| {
            let is_granted =
                |wish: &&[u8; 2]| to[usize::from(wish[usize::from(swapped)])] == wish[usize::from(!swapped)];
            wishes.iter().filter(is_granted).count()
        };
        let fits = self.groups[moved].fits(&self.groups[kept].tracks);
        let to = match wishes {
            [] => fits.into_iter().next()?,
            _ => fits.min_by_key(|to| wishes.len() - granted(to)).filter(|to| granted(to) > 0)?,
        };
        let Group { tracks, cells, .. } = std::mem::take(&mut self.groups[moved]);
        for (life, track) in tracks.into_iter().zip(to) {
            self.groups[kept].tracks[usize::from(track)].join(life);
        }
        for &cell in &cells {
            self.seats[cell] = Some(Seat { group: kept, track: to[usize::from(self.seat(cell).track)] });
        }
        self.groups[kept].cells.extend(cells);
        Some(kept)
    }
}
