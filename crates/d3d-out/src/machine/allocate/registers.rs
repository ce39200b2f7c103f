//! The registers so far, and when each of their lanes is taken. Groups arrive in the order of their starts.

use super::groups::{Arrangement, Group};
use crate::machine::liveness::{Life, Time};

/// Groups are packed into the gaps of this many registers. Beyond them the search would be slow, so a
/// group only tries the register that was used last, and those that are done with.
pub(super) const PACKED: usize = 32;
/// No machine has more, so code that needs them is only on its way to being refused.
const SEARCHED: usize = 4096;

#[derive(Default)]
pub(super) struct Registers {
    pub(super) lives: Vec<[Life; 4]>,
    /// When each is done with.
    ends: Vec<Time>,
    /// The one past the packed ones that was used last.
    latest: usize,
}

impl Registers {
    /// The first register where a group fits, which may be a new one, and the lanes of its tracks.
    pub(super) fn first_fit(&self, group: &Group, start: Time) -> (usize, Arrangement) {
        let count = self.lives.len();
        let numbers = (0..count.min(SEARCHED)).chain((self.latest >= SEARCHED).then_some(self.latest));
        let is_tried =
            |&number: &usize| number < PACKED || number == self.latest || self.ends[number] < start;
        let fit = |number: usize| Some((number, group.fits(&self.lives[number]).next()?));
        numbers.filter(is_tried).find_map(fit).unwrap_or((count, [0, 1, 2, 3]))
    }

    pub(super) fn occupy(&mut self, number: usize, lanes: Arrangement, tracks: [Life; 4]) {
        if number == self.lives.len() {
            self.lives.push(Default::default());
            self.ends.push(0);
        }
        if number >= PACKED {
            self.latest = number;
        }
        for (life, lane) in tracks.into_iter().zip(lanes) {
            self.ends[number] = self.ends[number].max(life.end().unwrap_or(0));
            self.lives[number][usize::from(lane)].join(life);
        }
    }
}
