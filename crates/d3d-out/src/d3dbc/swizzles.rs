//! Which lanes one instruction can compute together. `ps_2_0` and `ps_2_b` have only eight swizzles.

use arrayvec::ArrayVec;
use prismc_base::sort_by_key;

/// For each lane of an instruction, the lane that it takes from a register, if it matters.
pub(super) type Wanted = [Option<u8>; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Swizzles {
    Every,
    Few,
    /// One lane for all.
    Replicated,
    /// The identity.
    None,
}

const FEW: [[u8; 4]; 8] =
    [[0, 1, 2, 3], [0; 4], [1; 4], [2; 4], [3; 4], [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]];

/// The write masks, the widest first.
const MASKS: [u8; 15] = [15, 7, 11, 13, 14, 3, 12, 5, 6, 9, 10, 1, 2, 4, 8];

pub(super) fn lanes_of(mask: u8) -> impl Iterator<Item = usize> + Clone {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}

/// The lanes of the register that are read for those in `mask`.
pub(super) fn read_mask(wanted: Wanted, mask: u8) -> u8 {
    lanes_of(mask).filter_map(|lane| wanted[lane]).fold(0, |read, lane| read | 1 << lane)
}

impl Swizzles {
    /// A swizzle that gives what is wanted in the lanes of `mask`.
    pub(super) fn find(self, wanted: Wanted, mask: u8) -> Option<[u8; 4]> {
        // A byte for each lane: what it must be, and whether that matters.
        let (mut asked, mut matters) = (0, 0);
        for lane in lanes_of(mask) {
            if let Some(from) = wanted[lane] {
                asked |= u32::from(from) << (8 * lane);
                matters |= 0xff << (8 * lane);
            }
        }
        let gives = |swizzle: &[u8; 4]| u32::from_le_bytes(*swizzle) & matters == asked;
        let named = match self {
            Swizzles::Every | Swizzles::Few => &FEW[..],
            Swizzles::Replicated => &FEW[1..5],
            Swizzles::None => &FEW[..1],
        };
        let any = || {
            let filler = lanes_of(mask).find_map(|lane| wanted[lane]).unwrap_or(0);
            (self == Swizzles::Every).then(|| wanted.map(|from| from.unwrap_or(filler)))
        };
        named.iter().copied().find(gives).or_else(any)
    }

    /// Splits `mask` so that each part has a swizzle for every source.
    pub(super) fn split(self, mut mask: u8, sources: &[Wanted]) -> ArrayVec<u8, 4> {
        let mut parts = ArrayVec::new();
        while mask != 0 {
            let fits = |&part: &u8| {
                part & !mask == 0 && sources.iter().all(|&wanted| self.find(wanted, part).is_some())
            };
            let part = MASKS.into_iter().find(fits).expect("one lane can be replicated");
            parts.push(part);
            mask &= !part;
        }
        parts
    }
}

/// Reorders the terms of a dot product so that `ps_2_0` has a swizzle for as many sources as can be.
pub(super) fn align_terms(sources: [Wanted; 2], terms: usize) -> [Wanted; 2] {
    let reorder = |order: [usize; 4]| sources.map(|wanted| order.map(|term| wanted[term]));
    let misfits = |sources: &[Wanted; 2]| {
        sources.iter().filter(|&&wanted| Swizzles::Few.find(wanted, 0xf).is_none()).count()
    };
    // Sorting by the lanes of one source makes that one the identity, if anything does.
    let sorted = sources.map(|wanted| {
        let mut order = [0, 1, 2, 3];
        sort_by_key(&mut order[..terms], |&term| wanted[term]);
        reorder(order)
    });
    [sources, sorted[0], sorted[1]].into_iter().min_by_key(misfits).expect("there are three")
}
