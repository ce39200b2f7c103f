//! Sources as registers, and the rule that one instruction reads one constant and one input.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use prismc_d3d::d3dbc::{self, File, Register, Relative};
use rustc_hash::FxHashMap;

use super::Encoder;
use crate::d3dbc::literals::Numbers;
use crate::d3dbc::operator::{Code, Operation};
use crate::d3dbc::swizzles::{Swizzles, Wanted, lanes_of, read_mask};
use crate::machine::{Cell, Lane, Modifier, Reading, Source};

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) register: Register,
    index: Option<Cell>,
    /// Set once `a0` holds the index.
    relative: Option<Relative>,
    pub(super) wanted: Wanted,
    pub(super) modifier: Modifier,
}

pub(super) type Operands = ArrayVec<Operand, 4>;

/// A copy of some lanes of a constant or an input.
pub(super) struct Held {
    pub(super) scratch: Register,
    original: Register,
    mask: u8,
}

impl Operand {
    pub(super) fn new(register: Register, wanted: Wanted) -> Operand {
        Operand { register, index: None, relative: None, wanted, modifier: Modifier::default() }
    }

    pub(super) fn unmodified(self) -> Operand {
        Operand { modifier: Modifier::default(), ..self }
    }

    /// The same source, once it has been copied.
    pub(super) fn moved(self, register: Register, wanted: Wanted) -> Operand {
        Operand { modifier: self.modifier, ..Operand::new(register, wanted) }
    }

    pub(super) fn spell(&self, allowed: Swizzles, mask: u8) -> d3dbc::Source {
        let modifier = match (self.modifier.absolute, self.modifier.negate) {
            (false, false) => d3dbc::Modifier::None,
            (false, true) => d3dbc::Modifier::Negate,
            (true, false) => d3dbc::Modifier::Absolute,
            (true, true) => d3dbc::Modifier::NegateAbsolute,
        };
        let lanes = allowed.find(self.wanted, mask).expect("the lanes have been split or moved");
        d3dbc::Source { relative: self.relative, modifier, ..self.register.swizzle(lanes) }
    }

    fn port(&self) -> (Register, Option<Cell>) {
        (self.register, self.index)
    }
}

/// How often each register is read beside another of its file, or a constant beside a literal. A copy of the
/// one that does so most will serve most often.
pub(super) fn count_clashes(code: &Code) -> FxHashMap<Register, u32> {
    let mut clashes = FxHashMap::default();
    for operation in &code.operations {
        let port = |source: &Source| match source.lanes.used().next()? {
            Lane::Fixed(place, _) => Some(code.places[place].register.register),
            Lane::Literal(_) => Some(Register::new(File::Constant, u16::MAX)),
            _ => None,
        };
        let ports: ArrayVec<Register, 4> = operation.sources.iter().filter_map(port).collect();
        for own in &ports {
            if ports.iter().any(|other| other.file == own.file && other != own) {
                *clashes.entry(*own).or_default() += 1;
            }
        }
    }
    clashes
}

impl Encoder<'_> {
    /// `written` is the lane that computes each position of the result.
    pub(super) fn operands(&mut self, operation: &Operation, written: &[u8]) -> Operands {
        let (mut operands, mut literals) = (Operands::new(), ArrayVec::<(usize, Numbers), 4>::new());
        for source in &operation.sources {
            let mut lanes = [Lane::Unused; 4];
            match source.reading {
                Reading::Lanewise => written
                    .iter()
                    .zip(source.lanes.iter())
                    .for_each(|(&at, &lane)| lanes[usize::from(at)] = lane),
                Reading::Scalar => lanes = [source.lanes[0]; 4],
                Reading::Whole | Reading::Pair => lanes[..source.lanes.len()].copy_from_slice(&source.lanes),
            }
            let wanted = lanes
                .map(|lane| lane.fixed_lane().or(lane.cell().map(|cell| self.allocation.homes[cell].lane)));
            let (register, index) = match source.lanes.used().next() {
                Some(Lane::Cell(cell)) => (self.temporary(cell), None),
                Some(Lane::Fixed(place, _)) => {
                    (self.code.places[place].register.register, self.code.places[place].indices[0])
                }
                _ => {
                    literals.push((operands.len(), lanes.map(Lane::literal)));
                    (Register::new(File::Constant, 0), None)
                }
            };
            operands.push(Operand { index, modifier: source.modifier, ..Operand::new(register, wanted) });
        }
        if !literals.is_empty() && !self.place_literals(&literals, &mut operands) {
            literals.chunks(1).for_each(|one| _ = self.place_literals(one, &mut operands));
        }
        operands
    }

    /// Tells whether one register can hold them all.
    fn place_literals(&mut self, literals: &[(usize, Numbers)], operands: &mut Operands) -> bool {
        let numbers: ArrayVec<Numbers, 4> = literals.iter().map(|literal| literal.1).collect();
        let Some((register, lanes)) = self.literals.place(&numbers, self.position) else { return false };
        for (&(number, _), wanted) in literals.iter().zip(lanes) {
            (operands[number].register.index, operands[number].wanted) = (register, wanted);
        }
        true
    }

    /// Leaves one register of each file to be read directly, and loads `a0` for it.
    pub(super) fn share_ports(&mut self, sources: &mut Operands) {
        for file in [File::Constant, File::Input, File::TEXTURE] {
            let readers: ArrayVec<usize, 4> =
                (0..sources.len()).filter(|&number| sources[number].register.file == file).collect();
            if readers.len() < 2 {
                continue;
            }
            let reads = |number: usize| {
                readers.iter().filter(|&&other| sources[other].port() == sources[number].port()).count()
            };
            let worth = |&number: &usize| {
                let source = &sources[number];
                let clashes = Reverse(self.clashes.get(&source.register));
                (self.copy_of(source).is_none(), reads(number), source.index.is_some(), clashes)
            };
            let kept = sources[readers.iter().copied().max_by_key(worth).expect("there are several")].port();
            // Model 2 reads a constant at most twice.
            let mut left = if file == File::Constant && self.limits.model() == 2 { 2 } else { 4 };
            for number in readers {
                if sources[number].port() == kept && left > 0 {
                    left -= 1;
                } else {
                    sources[number] = self.borrow(sources[number]);
                }
            }
        }
        for source in sources {
            source.relative = source.index.map(|index| self.address(index));
        }
    }

    fn copy_of(&self, source: &Operand) -> Option<Register> {
        let serves = |held: &&Held| {
            held.original == source.register && read_mask(source.wanted, 0xf) & !held.mask == 0
        };
        self.held.iter().find(serves).map(|held| held.scratch).filter(|_| source.index.is_none())
    }

    /// The same source in a scratch register.
    fn borrow(&mut self, source: Operand) -> Operand {
        let scratch =
            self.copy_of(&source).inspect(|&scratch| self.busy.push(scratch)).unwrap_or_else(|| {
                // All of a constant or an attribute is there to be copied, and may serve again.
                let mask = if source.register.file == File::Constant || !self.limits.is_pixel() {
                    0xf
                } else {
                    read_mask(source.wanted, 0xf)
                };
                let (scratch, mut in_place) = (self.scratch(), [None; 4]);
                lanes_of(mask).for_each(|lane| in_place[lane] = Some(lane as u8));
                self.mov(scratch, Operand { wanted: in_place, ..source.unmodified() });
                self.held.extend(source.index.is_none().then_some(Held {
                    scratch,
                    original: source.register,
                    mask,
                }));
                scratch
            });
        source.moved(scratch, source.wanted)
    }

    /// Makes a source ready for an instruction that reads nothing else.
    pub(super) fn alone(&mut self, source: Operand) -> Operand {
        Operand { relative: source.index.map(|index| self.address(index)), ..source }
    }
}
