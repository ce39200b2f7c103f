//! Builds code lane by lane. A lane that has been computed before isn't computed again, and an
//! operation whose source spans banks becomes one operation for each.

use arrayvec::ArrayVec;
use prismc_base::{Arena, Position};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    Cell, Code, Flow, Kind, Lane, Modifier, Opcode, Operation, Origin, Place, PlaceId, Positions, Source,
    Vector, partition,
};

const USUAL_PLACES: usize = 56;

/// All that makes two lanes equal.
#[derive(PartialEq, Eq, Hash)]
struct Key<O> {
    opcode: O,
    saturate: bool,
    precise: bool,
    /// Each [`packed`].
    sources: [u64; 4],
}

/// A word is quicker to hash and to compare.
fn packed(lane: Lane, Modifier { absolute, negate }: Modifier) -> u64 {
    let (tag, number) = match lane {
        Lane::Unused => (0, 0),
        Lane::Cell(cell) => (1, cell.0),
        Lane::Literal(bits) => (2, bits),
        Lane::Fixed(place, lane) => (3 + u64::from(lane), place.0),
    };
    tag << 34 | u64::from(absolute) << 33 | u64::from(negate) << 32 | u64::from(number)
}

pub(crate) struct Builder<O: Opcode> {
    pub(super) code: Code<O>,
    /// Given to each new operation.
    pub(crate) position: Position,
    /// Given to each new operation.
    pub(crate) precise: bool,
    places: FxHashMap<Place<O::Register>, PlaceId>,
    /// Each lane that has been computed, with the region that did it.
    known: FxHashMap<Key<O>, (Cell, usize)>,
    /// For each region so far, whether it is still open.
    regions: Vec<bool>,
    /// The open regions, outermost first.
    open: Vec<usize>,
}

impl<O: Opcode> Builder<O> {
    /// `size` is about how many operations there will be.
    pub(crate) fn new(size: usize) -> Self {
        let origins = Vec::with_capacity(2 * size).into();
        Builder {
            code: Code { operations: Vec::with_capacity(size), places: Arena::default(), origins },
            position: Position::default(),
            precise: false,
            places: FxHashMap::with_capacity_and_hasher(USUAL_PLACES, Default::default()),
            known: FxHashMap::with_capacity_and_hasher(2 * size, Default::default()),
            regions: vec![true],
            open: vec![0],
        }
    }

    pub(crate) fn finish(self) -> Code<O> {
        self.code
    }

    pub(crate) fn place(&mut self, register: O::Register, indices: [Option<Cell>; 3]) -> PlaceId {
        let place = Place { register, indices };
        *self.places.entry(place).or_insert_with(|| self.code.places.push(place))
    }

    /// Whether reading a lane reads one of some cells.
    fn reads_any(&self, lane: Lane, test: impl Fn(Cell) -> bool) -> bool {
        match lane {
            Lane::Cell(cell) => test(cell),
            Lane::Fixed(place, _) => self.code.places[place].indices.into_iter().flatten().any(test),
            Lane::Unused | Lane::Literal(_) => false,
        }
    }

    /// New cells for copies to write: one for each lane in `mask`, out of `count`.
    pub(crate) fn variable(&mut self, count: u8, mask: u8) -> Vector {
        let origin = Origin::Variable(self.code.origins.len() as u32);
        let lane = |lane: u8| match mask >> lane & 1 {
            0 => Lane::Unused,
            _ => Lane::Cell(self.code.origins.push(origin)),
        };
        (0..count).map(lane).collect()
    }

    /// Computes each lane that the first source uses. Any other source may be a scalar.
    pub(crate) fn lanewise(&mut self, opcode: O, sources: &[Source]) -> Vector {
        self.number(opcode, false, sources)
    }

    /// Clamps floats to [0, 1].
    pub(crate) fn saturate(&mut self, source: Source) -> Vector {
        self.number(O::MOVE, true, &[source])
    }

    fn number(&mut self, opcode: O, saturate: bool, sources: &[Source]) -> Vector {
        let mut result = sources[0].lanes;
        let precise = self.precise;
        let read = |position: usize| -> ArrayVec<_, 4> {
            sources.iter().map(|source| (source.lane(position), source.modifier)).collect()
        };
        let used = (0..result.len()).filter(|&position| result[position].is_used());
        for set in partition(used, |a, b| same_banks(sources, a, b)) {
            // To simplify only some lanes would scatter the result and save nothing.
            let simple = |&position: &usize| opcode.simplify(&read(position), precise).filter(|_| !saturate);
            if let Some(lanes) = set.iter().map(simple).collect::<Option<Vector>>() {
                set.iter().zip(lanes.iter()).for_each(|(&position, &lane)| result[position] = lane);
                continue;
            }
            let (origin, region) = (self.next_origin(), self.region());
            let key = |position: usize| {
                let mut key = Key { opcode, saturate, precise, sources: [0; 4] };
                for (number, source) in sources.iter().enumerate() {
                    key.sources[number] = packed(source.lane(position), source.modifier);
                }
                if opcode.is_commutative() && key.sources[0] > key.sources[1] {
                    key.sources.swap(0, 1);
                }
                key
            };
            // The same goes for reusing only some.
            let is_known =
                |&position: &usize| self.known.get(&key(position)).is_some_and(|known| self.regions[known.1]);
            let (reuses, mut fresh) = (set.len() == 1 || set.iter().all(is_known), Positions::new());
            for position in set {
                let next = (self.code.origins.next_id(), region);
                let known = self.known.entry(key(position)).or_insert(next);
                if *known == next || !self.regions[known.1] || !reuses && self.code.origins[known.0] != origin
                {
                    *known = next;
                    self.code.origins.push(origin);
                    fresh.push(position);
                }
                result[position] = Lane::Cell(known.0);
            }
            if !fresh.is_empty() {
                let operation = self.push(opcode, Kind::Lanewise, result, sources);
                operation.saturate = saturate;
                operation.pick(&fresh);
            }
        }
        result
    }

    /// Adds an operation as it is, with a result of `count` lanes.
    pub(crate) fn compute(&mut self, opcode: O, kind: Kind, count: usize, sources: &[Source]) -> Vector {
        let origin = self.next_origin();
        let result = (0..count).map(|_| Lane::Cell(self.code.origins.push(origin))).collect();
        self.push(opcode, kind, result, sources);
        result
    }

    pub(crate) fn effect(&mut self, opcode: O, sources: &[Source]) {
        self.push(opcode, Kind::Effect, Vector::default(), sources);
    }

    /// Adds an effect on lanes of a fixed register, and gives its index.
    pub(crate) fn write(&mut self, opcode: O, destination: Vector, sources: &[Source]) -> usize {
        self.push(opcode, Kind::Effect, destination, sources);
        self.code.operations.len() - 1
    }

    /// Takes back an effect.
    pub(crate) fn withdraw(&mut self, index: usize) {
        let operation = &mut self.code.operations[index];
        (operation.kind, operation.result, operation.sources) =
            (Kind::Removed, Vector::default(), SmallVec::new());
    }

    /// Whether the operations that define some lanes do the same to the same banks, so that they may merge.
    pub(crate) fn are_computed_alike(&self, lanes: Vector) -> bool {
        let operation = |lane| self.code.definition(lane).map(|(index, _)| &self.code.operations[index]);
        let banks = |operation: &Operation<O>| -> ArrayVec<_, 4> {
            operation.sources.iter().map(|source| source.lanes[0].bank()).collect()
        };
        let mut shapes = lanes.used().map(|lane| operation(lane).map(|it| (it.opcode, banks(it))));
        shapes.next().is_none_or(|first| shapes.all(|shape| shape == first))
    }

    /// About how many registers some lanes will lie in. Results that fit into one are taken to share it.
    pub(crate) fn spread(&self, lanes: Vector) -> usize {
        let origin = |at: usize| lanes[at].cell().map(|cell| self.code.origins[cell]);
        let alike = |a: usize, b: usize| lanes[a].bank() == lanes[b].bank() && origin(a) == origin(b);
        if lanes.first().is_some_and(|lane| lane.is_used()) && (1..lanes.len()).all(|at| alike(0, at)) {
            return 1;
        }
        let sets = partition(lanes.positions(), alike);
        let widths = sets.iter().filter_map(|set| match origin(set[0])? {
            Origin::Operation(index) => Some(self.code.operations[index as usize].result.len()),
            Origin::Variable(_) => Some(set.len()),
        });
        let (count, width) = widths.fold((0, 0), |(count, sum), width| (count + 1, sum + width));
        if count > 0 && width <= 4 { sets.len() - count + 1 } else { sets.len() }
    }

    /// Moves to each lane that `destination` uses. The moves needn't happen at once.
    pub(crate) fn assign(&mut self, kind: Kind, destination: Vector, source: Source) {
        let is_moved = |&position: &usize| {
            let (to, from) = (destination[position], source.lanes[position]);
            // A copy of nothing still ends the life of what the variable held.
            to.is_used() && to != from && (from.is_used() || kind == Kind::Copy)
        };
        let both = [destination.into(), source];
        for set in partition((0..destination.len()).filter(is_moved), |a, b| same_banks(&both, a, b)) {
            self.push(O::MOVE, kind, destination, &[source]).pick(&set);
        }
    }

    /// Copies to variables, each pair from its second vector to its first, as if all happened at once.
    /// What an earlier copy would overwrite is set aside first.
    pub(crate) fn copy_at_once(&mut self, copies: &mut [(Vector, Vector)]) {
        let mut overwritten = FxHashSet::default();
        for (to, from) in copies.iter_mut() {
            let moved = (0..to.len()).filter(|&at| to[at].is_used() && to[at] != from[at]);
            overwritten.extend(moved.clone().filter_map(|at| to[at].cell()));
            let is_lost = |&at: &usize| self.reads_any(from[at], |cell| overwritten.contains(&cell));
            let lost = moved.filter(is_lost).fold(0, |mask, at| mask | 1 << at);
            let saved = self.lanewise(O::MOVE, &[Source::from(from.masked(lost))]);
            (0..from.len()).filter(|at| lost >> at & 1 == 1).for_each(|at| from[at] = saved[at]);
        }
        copies.iter().for_each(|&(to, from)| self.assign(Kind::Copy, to, from.into()));
    }

    /// Computes a repeated lane again for each of its places, for a reader that takes no swizzle.
    pub(crate) fn repeat(&mut self, mut vector: Vector) -> Vector {
        let is_repeated = |&lane: &Lane| vector.iter().filter(|&&other| other == lane).count() > 1;
        let repeated = vector.used().filter(is_repeated).find_map(|lane| self.code.definition(lane));
        let Some((index, _)) = repeated.filter(|found| self.code.operations[found.0].kind == Kind::Lanewise)
        else {
            return vector;
        };
        let (mut operation, origin) = (self.code.operations[index].clone(), self.next_origin());
        let (mut picked, mut result) = (Positions::new(), Vector::default());
        for lane in vector.iter_mut() {
            if let Some(position) = operation.result.iter().position(|own| own == lane) {
                *lane = Lane::Cell(self.code.origins.push(origin));
                picked.push(position);
                result.push(*lane);
            }
        }
        operation.pick(&picked);
        self.code.operations.push(Operation { result, ..operation });
        vector
    }

    /// The fixed register that a lane lies in.
    pub(crate) fn register(&self, lane: Lane) -> Option<O::Register> {
        if let Lane::Fixed(place, _) = lane { Some(self.code.places[place].register) } else { None }
    }

    /// A lane as a cell, as an index must be.
    pub(crate) fn cell(&mut self, lane: Lane) -> Cell {
        let moved = || self.lanewise(O::MOVE, &[Vector::from(lane).into()])[0].cell();
        lane.cell().or_else(moved).expect("a move gives a cell")
    }

    pub(crate) fn flow(&mut self, flow: Flow, opcode: O, sources: &[Source]) {
        use Flow::*;
        self.push(opcode, Kind::Flow(flow), Vector::default(), sources);
        if matches!(flow, Else | Case | EndIf | EndLoop | EndSwitch) {
            self.regions[self.open.pop().expect("a construct is open")] = false;
        }
        if matches!(flow, Else | Case | If | Loop | Switch) {
            self.open.push(self.regions.len());
            self.regions.push(true);
        }
    }

    /// The region that new operations go to.
    pub(crate) fn region(&self) -> usize {
        self.open[self.open.len() - 1]
    }

    /// Whether new operations may read what a region has computed.
    pub(crate) fn is_open(&self, region: usize) -> bool {
        self.regions[region]
    }

    /// The sources of a vector, if `opcode` computes each lane that it uses, with the same modifiers and
    /// without saturation. What is `precise` only matches if `exact` says that the caller keeps its value.
    pub(crate) fn sources_of<const N: usize>(
        &self,
        vector: Vector,
        opcode: O,
        exact: bool,
    ) -> Option<[Source; N]> {
        let mut found = None;
        for (position, &lane) in vector.iter().enumerate().filter(|(_, lane)| lane.is_used()) {
            let (index, from) = self.code.definition(lane)?;
            let operation = &self.code.operations[index];
            let is_plain = operation.kind == Kind::Lanewise && !operation.saturate;
            if operation.opcode != opcode || !is_plain || !exact && (operation.precise || self.precise) {
                return None;
            }
            let blank =
                |number: usize| Source { modifier: operation.sources[number].modifier, ..vector.into() };
            let sources: &mut [Source; N] = found.get_or_insert_with(|| std::array::from_fn(blank));
            for (source, model) in sources.iter_mut().zip(&operation.sources) {
                if source.modifier != model.modifier {
                    return None;
                }
                source.lanes[position] = model.lane(from);
            }
        }
        found
    }

    fn next_origin(&self) -> Origin {
        Origin::Operation(self.code.operations.len() as u32)
    }

    fn push(&mut self, opcode: O, kind: Kind, result: Vector, sources: &[Source]) -> &mut Operation<O> {
        let Builder { position, precise, .. } = *self;
        let sources = SmallVec::from_slice(sources);
        self.code.operations.push_mut(Operation {
            opcode,
            kind,
            saturate: false,
            precise,
            result,
            sources,
            position,
        })
    }
}

fn same_banks(sources: &[Source], a: usize, b: usize) -> bool {
    sources.iter().all(|source| source.lane(a).bank() == source.lane(b).bank())
}
