//! Code for a machine whose registers have four lanes, before its registers are chosen.
//!
//! The unit is the [`Cell`]: one lane of a temporary. A [`Source`] lists a cell, a literal or a lane of
//! a fixed register for each of its lanes, so swizzles and vector constructors cost nothing here. The
//! allocator puts the cells that are read together into one register, and copies only where it can't.
//!
//! ```text
//! a = dp3 v0.xyz, c0.xyz            dp3 r0.x, v0.xyzx, c0.xyzx
//! b = dp3 v0.xyz, c1.xyz            dp3 r0.y, v0.xyzx, c1.xyzx
//! c, d = mul (b, a), (2, 3)         mul o0.xy, r0.yxyy, l(2, 3, 0, 0)
//! o0.xy = (c, d)
//! ```
//!
//! One operation defines each cell, except for the cells of a *variable*, which carry values between
//! regions. Only [`Kind::Copy`] writes those, and only at the end of a block.
//!
//! Nothing here knows an instruction set. A back end describes its own through [`Opcode`].

mod allocate;
mod builder;
mod forward;
mod liveness;
mod modifiers;
mod prune;
mod vectorize;

use std::hash::Hash;
use std::ops::{Deref, DerefMut};

pub(crate) use allocate::{Allocation, Guide, Home, Homes, allocate, allocate_guided};
use arrayvec::ArrayVec;
pub(crate) use builder::Builder;
use prismc_base::{Arena, Position, id};
use smallvec::SmallVec;

/// What the shared passes need to know of an instruction.
pub(crate) trait Opcode: Copy + Eq + Hash {
    /// Names a register that isn't a temporary.
    type Register: Copy + Eq + Hash;

    /// Copies lanes. With a modifier or saturation, they are floats.
    const MOVE: Self;

    /// Whether the first two sources can trade places.
    fn is_commutative(self) -> bool;
    fn can_saturate(self) -> bool;
    /// Whether its result may go straight to an output.
    fn can_write(self, output: Self::Register) -> bool;
    /// Whether it hands the outputs to the next stage, as emitting a vertex does.
    fn consumes_outputs(self) -> bool;
    /// The value of one lane of a lanewise operation, if it takes no instruction.
    fn simplify(self, sources: &[(Lane, Modifier)], precise: bool) -> Option<Lane>;
}

/// The bits of the float 1.
pub(crate) const ONE: u32 = 1f32.to_bits();

id!(pub(crate) struct Cell);
id!(pub(crate) struct PlaceId);

/// A register that isn't a temporary, and the cells that are added to its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place<R> {
    pub(crate) register: R,
    pub(crate) indices: [Option<Cell>; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Lane {
    /// Any value will do.
    #[default]
    Unused,
    Cell(Cell),
    Fixed(PlaceId, u8),
    Literal(u32),
}

/// Where a lane is kept. One operand reads from one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bank {
    None,
    Temporaries,
    Fixed(PlaceId),
    Literals,
}

impl Lane {
    pub(crate) fn bank(self) -> Bank {
        match self {
            Lane::Unused => Bank::None,
            Lane::Cell(_) => Bank::Temporaries,
            Lane::Fixed(place, _) => Bank::Fixed(place),
            Lane::Literal(_) => Bank::Literals,
        }
    }

    pub(crate) fn cell(self) -> Option<Cell> {
        if let Lane::Cell(cell) = self { Some(cell) } else { None }
    }

    /// Which lane of its fixed register it is.
    pub(crate) fn fixed_lane(self) -> Option<u8> {
        if let Lane::Fixed(_, lane) = self { Some(lane) } else { None }
    }

    pub(crate) fn literal(self) -> Option<u32> {
        if let Lane::Literal(bits) = self { Some(bits) } else { None }
    }

    pub(crate) fn is_used(self) -> bool {
        self != Lane::Unused
    }
}

/// Up to four lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Vector {
    lanes: [Lane; 4],
    count: u8,
}

impl Vector {
    pub(crate) fn push(&mut self, lane: Lane) {
        self.lanes[usize::from(self.count)] = lane;
        self.count += 1;
    }

    pub(crate) fn map(mut self, mut change: impl FnMut(Lane) -> Lane) -> Vector {
        self.iter_mut().for_each(|lane| *lane = change(*lane));
        self
    }

    /// The same literal in each lane that this vector uses.
    pub(crate) fn filled(self, bits: u32) -> Vector {
        self.map(|lane| if lane.is_used() { Lane::Literal(bits) } else { lane })
    }

    pub(crate) fn map_literals(self, change: impl Fn(u32) -> u32) -> Vector {
        self.map(|lane| lane.literal().map_or(lane, |bits| Lane::Literal(change(bits))))
    }

    /// The lanes in a mask, with the others unused.
    pub(crate) fn masked(mut self, mask: u8) -> Vector {
        (0..4).filter(|at| mask >> at & 1 == 0).for_each(|at| self.lanes[at] = Lane::Unused);
        self
    }

    /// The positions of the lanes that it uses.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.len()).filter(|&at| self[at].is_used())
    }

    /// The lanes at some positions.
    pub(crate) fn pick(&self, positions: &[usize]) -> Vector {
        positions.iter().map(|&position| self[position]).collect()
    }

    pub(crate) fn used(&self) -> impl Iterator<Item = Lane> + '_ {
        self.iter().copied().filter(|lane| lane.is_used())
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.iter().filter_map(|lane| lane.cell())
    }

    /// Whether each lane that it uses is a literal that passes the test.
    pub(crate) fn all_literals(&self, test: impl Fn(u32) -> bool) -> bool {
        self.used().all(|lane| lane.literal().is_some_and(&test))
    }
}

impl Deref for Vector {
    type Target = [Lane];

    #[inline]
    fn deref(&self) -> &[Lane] {
        &self.lanes[..self.count.into()]
    }
}

impl DerefMut for Vector {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Lane] {
        &mut self.lanes[..self.count.into()]
    }
}

impl FromIterator<Lane> for Vector {
    #[inline]
    fn from_iter<Lanes: IntoIterator<Item = Lane>>(lanes: Lanes) -> Self {
        let mut vector = Vector::default();
        lanes.into_iter().for_each(|lane| vector.push(lane));
        vector
    }
}

impl From<Lane> for Vector {
    fn from(lane: Lane) -> Self {
        Vector::from_iter([lane])
    }
}

/// What is done to a source as it is read: first `absolute`, then `negate`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Modifier {
    pub(crate) absolute: bool,
    pub(crate) negate: bool,
}

/// How the lanes of a source relate to those of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    /// One lane for each lane of the result.
    Lanewise,
    /// The same lanes wherever the result goes, as in a dot product or a coordinate.
    Whole,
    /// One lane, for an operand that takes no more.
    Scalar,
    /// Two lanes that are the first or the second half of their register.
    Pair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    pub(crate) lanes: Vector,
    pub(crate) modifier: Modifier,
    pub(crate) reading: Reading,
}

impl Source {
    pub(crate) fn read(self, reading: Reading) -> Source {
        Source { reading, ..self }
    }

    /// What a lanewise operation reads for one position of its result.
    fn lane(&self, position: usize) -> Lane {
        self.lanes[if self.reading == Reading::Lanewise { position } else { 0 }]
    }
}

impl From<Vector> for Source {
    fn from(lanes: Vector) -> Self {
        Source { lanes, modifier: Modifier::default(), reading: Reading::Lanewise }
    }
}

impl From<Lane> for Source {
    fn from(lane: Lane) -> Self {
        Source::from(Vector::from(lane)).read(Reading::Scalar)
    }
}

/// The structure of the code. A `Break` leaves the innermost loop or switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    Switch,
    /// One label of a switch. Every switch has a default.
    Case,
    EndSwitch,
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Each lane depends on that lane of each source alone, so it can be split, merged and moved.
    Lanewise,
    /// Stays where it is, and goes if nothing reads its result.
    Value,
    /// Like a value, but its result is a [`Reading::Pair`].
    Pair,
    /// Like a value, but it writes all its lanes even if only one is read.
    Whole,
    /// A move to cells that vanishes if they can share their sources' lanes. Its source may span registers.
    Copy,
    /// A move to an output, which nothing reads back.
    Output,
    /// Must happen, in order.
    Effect,
    Flow(Flow),
    /// Takes the place of an operation that a pass has withdrawn.
    Removed,
}

#[derive(Clone, Debug)]
pub(crate) struct Operation<O> {
    pub(crate) opcode: O,
    pub(crate) kind: Kind,
    pub(crate) saturate: bool,
    pub(crate) precise: bool,
    /// Cells, or lanes of one fixed register.
    pub(crate) result: Vector,
    pub(crate) sources: SmallVec<[Source; 3]>,
    pub(crate) position: Position,
}

impl<O> Operation<O> {
    /// Computes only the lanes at some positions of the result, in that order.
    fn pick(&mut self, positions: &[usize]) {
        self.result = self.result.pick(positions);
        for source in self.sources.iter_mut().filter(|source| source.reading == Reading::Lanewise) {
            source.lanes = source.lanes.pick(positions);
        }
    }
}

/// Where a cell gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Origin {
    Operation(u32),
    /// The cells of one variable have the same number.
    Variable(u32),
}

pub(crate) struct Code<O: Opcode> {
    pub(crate) operations: Vec<Operation<O>>,
    pub(crate) places: Arena<PlaceId, Place<O::Register>>,
    origins: Arena<Cell, Origin>,
}

impl<O: Opcode> Code<O> {
    /// Runs the passes that come before allocation.
    pub(crate) fn optimize(&mut self) {
        let reads = prune::prune(self);
        modifiers::fold_saturation(self, &reads);
        forward::forward_outputs(self, &reads);
        vectorize::vectorize(self);
    }

    /// The index of the one operation that defines a lane, and the lane's position in its result.
    pub(crate) fn definition(&self, lane: Lane) -> Option<(usize, usize)> {
        let Origin::Operation(index) = self.origins[lane.cell()?] else { return None };
        let position = self.operations[index as usize].result.iter().position(|&result| result == lane)?;
        Some((index as usize, position))
    }

    /// For each fixed register, the mask of the lanes that the code reads or writes.
    pub(crate) fn touched_lanes(&self) -> Arena<PlaceId, u8> {
        let mut masks = Arena::filled(0, self.places.len());
        for operation in &self.operations {
            for &lane in
                operation.sources.iter().flat_map(|source| source.lanes.iter()).chain(operation.result.iter())
            {
                if let Lane::Fixed(place, lane) = lane {
                    masks[place] |= 1 << lane;
                }
            }
        }
        masks
    }

    /// Calls `visit` for each read of a cell, as a source or as an index.
    #[inline]
    pub(crate) fn for_each_read(&self, operation: &Operation<O>, mut visit: impl FnMut(Cell)) {
        let destination = operation.result.iter().filter(|lane| lane.cell().is_none());
        for &lane in operation.sources.iter().flat_map(|source| source.lanes.iter()).chain(destination) {
            match lane {
                Lane::Cell(cell) => visit(cell),
                Lane::Fixed(place, _) => {
                    self.places[place].indices.into_iter().flatten().for_each(&mut visit)
                }
                Lane::Unused | Lane::Literal(_) => {}
            }
        }
    }
}

/// Positions in a vector.
type Positions = ArrayVec<usize, 4>;

/// Sorts positions into the sets whose members are `alike`.
pub(crate) fn partition(
    positions: impl Iterator<Item = usize>,
    alike: impl Fn(usize, usize) -> bool,
) -> ArrayVec<Positions, 4> {
    let mut sets = ArrayVec::<Positions, 4>::new();
    for position in positions {
        match sets.iter_mut().find(|set| alike(set[0], position)) {
            Some(set) => set.push(position),
            None => sets.push(Positions::from_iter([position])),
        }
    }
    sets
}
