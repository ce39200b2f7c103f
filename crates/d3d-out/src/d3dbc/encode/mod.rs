//! Spells allocated operations as instructions that the profile allows.
//!
//! One operation may take several. Its lanes are split where no swizzle serves them all. A source is
//! first moved to a *scratch* register, one that is free just then, if the instruction reads another
//! constant or input already, or needs it in other lanes. A result goes through one if it may not be
//! written where it belongs.

mod merge;
mod operands;

use arrayvec::ArrayVec;
use prismc_base::{Position, Result};
use prismc_d3d::d3dbc::{self, Comparison, File, Instruction, Opcode, Register, Relative, ResultFlags};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Placed;
use super::limits::Limits;
use super::literals::Literals;
use super::operator::{Code, Operation, Operator};
use super::placement::{channel, swizzles};
use super::swizzles::{Swizzles, Wanted, align_terms, lanes_of, read_mask};
use crate::machine::{self, Allocation, Cell, Kind, Lane, Reading};
use operands::{Held, Operand, Operands};

/// How many scratch registers are rarely exceeded.
pub(super) const SCRATCHES: usize = 2;

/// The last two operands of model 2's `sincos`: the coefficients that Direct3D prescribes.
const SINCOS_COEFFICIENTS: [[f32; 4]; 2] =
    [[-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68], [-0.020_833_334, -0.125, 1.0, 0.5]];

pub(super) fn encode(
    code: &Code,
    allocation: &Allocation,
    limits: &Limits,
    literals: &mut Literals,
) -> Result<Placed> {
    let mut encoder = Encoder {
        code,
        allocation,
        limits,
        literals,
        body: Vec::with_capacity(code.operations.len()),
        index: 0,
        position: Position::default(),
        busy: SmallVec::new(),
        held: Vec::new(),
        clashes: operands::count_clashes(code),
        indices: code.places.values().filter_map(|place| place.indices[0]).collect(),
        addresses: [None; 4],
        siblings: Vec::new(),
    };
    for (index, operation) in code.operations.iter().enumerate() {
        (encoder.index, encoder.position) = (index, operation.position);
        encoder.busy.clear();
        encoder.operation(operation);
    }
    encoder.literals.check(limits)?;
    Ok(encoder.body)
}

struct Encoder<'a> {
    code: &'a Code,
    allocation: &'a Allocation,
    limits: &'a Limits,
    literals: &'a mut Literals,
    body: Placed,
    /// Of the current operation.
    index: usize,
    position: Position,
    /// The scratch registers that it has taken.
    busy: SmallVec<[Register; 3]>,
    /// The copies that scratch registers still hold.
    held: Vec<Held>,
    clashes: FxHashMap<Register, u32>,
    /// The cells that index constants.
    indices: FxHashSet<Cell>,
    /// What each lane of `a0` holds.
    addresses: [Option<Cell>; 4],
    /// The indices that one operation of this block has computed together.
    siblings: Vec<ArrayVec<Cell, 4>>,
}

impl Encoder<'_> {
    fn operation(&mut self, operation: &Operation) {
        match operation.kind {
            Kind::Flow(_) => return self.flow(operation),
            Kind::Copy => self.copy(operation),
            _ => self.compute(operation),
        }
        let indices: ArrayVec<_, 4> =
            operation.result.cells().filter(|cell| self.indices.contains(cell)).collect();
        // A variable that is an index has a new value.
        self.addresses = self.addresses.map(|held| held.filter(|held| !indices.contains(held)));
        self.siblings.extend((indices.len() > 1 && operation.kind != Kind::Copy).then_some(indices));
    }

    fn flow(&mut self, operation: &Operation) {
        let Operator { opcode, controls } = operation.opcode;
        let mut sources = self.operands(operation, &[]);
        self.share_ports(&mut sources);
        let spell = |source: &Operand| match source.register.file {
            File::Bool if source.modifier.negate => {
                d3dbc::Source { modifier: d3dbc::Modifier::Not, ..source.register.whole() }
            }
            File::Bool | File::Integer => source.register.whole(),
            _ => source.spell(Swizzles::Replicated, 0xf),
        };
        let instruction =
            Instruction { controls, ..Instruction::new(opcode, None, sources.iter().map(spell)) };
        (self.held, self.addresses, self.siblings) = Default::default();
        match (opcode, &mut self.body[..]) {
            (Opcode::Nop, _) => {}
            (Opcode::EndIf, [.., (test, _), (jump, _)])
                if (test.opcode, jump.opcode) == (Opcode::IfC, Opcode::Break) =>
            {
                test.opcode = Opcode::BreakC;
                self.body.pop();
            }
            (Opcode::EndIf, [.., (last, _)]) if last.opcode == Opcode::Else => *last = instruction,
            (Opcode::Else, [.., (test, _)]) if test.opcode == Opcode::If => {
                let modifier = &mut test.sources[0].modifier;
                *modifier = if *modifier == d3dbc::Modifier::Not {
                    d3dbc::Modifier::None
                } else {
                    d3dbc::Modifier::Not
                };
            }
            (Opcode::Else, [.., (test, _)]) if test.opcode == Opcode::IfC => {
                *test = test
                    .clone()
                    .with(super::select::opposite(test.get::<Comparison>().expect("it compares")));
            }
            _ => self.body.push((instruction, self.position)),
        }
    }

    /// A copy's source may span registers.
    fn copy(&mut self, operation: &Operation) {
        let (to, from) = (operation.result, operation.sources[0].lanes);
        for part in self.allocation.moves(to, from) {
            let sources = [machine::Source { lanes: from.pick(&part), ..operation.sources[0] }][..].into();
            self.compute(&Operation { result: to.pick(&part), sources, ..*operation });
        }
    }

    fn compute(&mut self, operation: &Operation) {
        let (destination, lanes, is_scalar) = self.destination(operation);
        let channels: Option<ArrayVec<u8, 4>> =
            (0..lanes.len()).map(|position| channel(operation, position)).collect();
        let written = channels.as_ref().unwrap_or(&lanes);
        let mask = written.iter().fold(0, |mask, lane| mask | 1 << lane);
        let mut sources = self.operands(operation, written);
        if is_scalar {
            let lanewise = sources
                .iter_mut()
                .zip(&operation.sources)
                .filter(|(_, source)| source.reading == Reading::Lanewise);
            lanewise.for_each(|(source, _)| source.wanted = [source.wanted[0]; 4]);
        }
        self.arrange(operation, &mut sources);

        let Some(destination) = destination else {
            return self.push(Instruction::new(
                operation.opcode.opcode,
                Some(sources[0].register.mask(0xf)),
                [],
            ));
        };
        let is_clobbered = |(number, source): (usize, &Operand)| {
            operation.opcode.clobbers(number) && source.register == destination
        };
        let is_direct = *written == lanes && !sources.iter().enumerate().any(is_clobbered);
        let mask = if is_scalar { 0xf } else { mask };
        if is_direct && self.emit(operation, destination, mask, &sources) {
            return;
        }
        let scratch = self.scratch();
        self.emit(operation, scratch, mask, &sources);
        let mut wanted = [is_scalar.then_some(0); 4];
        lanes.iter().zip(written).for_each(|(&lane, &from)| wanted[usize::from(lane)] = Some(from));
        self.mov(destination, Operand::new(scratch, wanted));
    }

    /// The register, the lane for each position of the result, and whether it is a scalar output.
    fn destination(&self, operation: &Operation) -> (Option<Register>, ArrayVec<u8, 4>, bool) {
        let lane =
            |&lane: &Lane| lane.fixed_lane().or(lane.cell().map(|cell| self.allocation.homes[cell].lane));
        let lanes = operation.result.iter().filter_map(lane).collect();
        match operation.result.first() {
            Some(&Lane::Cell(cell)) => (Some(self.temporary(cell)), lanes, false),
            Some(&Lane::Fixed(place, _)) => {
                let fixed = self.code.places[place].register;
                (Some(fixed.register), lanes, fixed.is_scalar)
            }
            _ => (None, lanes, false),
        }
    }

    /// Moves the sources that the instruction can't read where they lie.
    fn arrange(&mut self, operation: &Operation, sources: &mut Operands) {
        if let (Opcode::Dp3 | Opcode::Dp4, false) = (operation.opcode.opcode, self.limits.has_every_swizzle) {
            [sources[0].wanted, sources[1].wanted] =
                align_terms([sources[0].wanted, sources[1].wanted], operation.sources[0].lanes.len());
        }
        for (number, source) in sources
            .iter_mut()
            .enumerate()
            .filter(|&(number, _)| operation.sources[number].reading == Reading::Whole)
        {
            let allowed = swizzles(self.limits, operation, number);
            let is_readable = match (operation.opcode.opcode, source.register.file) {
                (_, File::Temp) => true,
                (Opcode::TexKill, _) => false,
                (_, file) => file == File::TEXTURE || !operation.opcode.samples() || self.limits.model() == 3,
            };
            if !is_readable || allowed.find(source.wanted, 0xf).is_none() {
                let scratch = self.scratch();
                self.mov(scratch, source.unmodified());
                let in_place = std::array::from_fn(|lane| source.wanted[lane].map(|_| lane as u8));
                *source = source.moved(scratch, in_place);
            }
        }
        self.share_ports(sources);
    }

    /// Emits an operation in as many parts as its swizzles need. Emits nothing, and says so, if each order
    /// of the parts would overwrite a source too early.
    fn emit(&mut self, operation: &Operation, destination: Register, mask: u8, sources: &[Operand]) -> bool {
        let is_lanewise = |number: usize| {
            operation.sources[number].reading == Reading::Lanewise
                && sources[number].register.file != File::Sampler
        };
        let lanewise = || (0..sources.len()).filter(|&number| is_lanewise(number));
        let wanted: ArrayVec<Wanted, 4> = lanewise().map(|number| sources[number].wanted).collect();
        let allowed = |number: usize| swizzles(self.limits, operation, number);
        let mut parts = lanewise()
            .next()
            .map_or(ArrayVec::from_iter([mask]), |first| allowed(first).split(mask, &wanted));
        let own = || lanewise().filter(|&number| sources[number].register == destination);
        let reads = |part: u8| own().fold(0, |read, number| read | read_mask(sources[number].wanted, part));
        for done in 0..parts.len() {
            let is_safe = |&next: &usize| {
                (done..parts.len()).all(|other| other == next || reads(parts[other]) & parts[next] == 0)
            };
            let Some(next) = (done..parts.len()).find(is_safe) else { return false };
            parts.swap(done, next);
        }

        let mut instructions = SmallVec::<[Instruction; 1]>::new();
        for part in parts {
            let spell = |(number, source): (usize, &Operand)| match source.register.file {
                File::Sampler => source.register.whole(),
                _ => source.spell(allowed(number), if is_lanewise(number) { part } else { 0xf }),
            };
            let mut written = destination.mask(part);
            written.flags.set(ResultFlags::SATURATE, operation.saturate);
            let Operator { opcode, controls } = operation.opcode;
            instructions.push(Instruction {
                controls,
                ..Instruction::new(opcode, Some(written), sources.iter().enumerate().map(spell))
            });
        }
        for mut instruction in instructions {
            if instruction.opcode == Opcode::SinCos {
                self.complete_sincos(&mut instruction);
            }
            self.push(instruction);
        }
        true
    }

    fn complete_sincos(&mut self, instruction: &mut Instruction) {
        instruction.destination.iter_mut().for_each(|destination| destination.mask = 0b11);
        for coefficients in SINCOS_COEFFICIENTS.iter().filter(|_| self.limits.model() < 3) {
            let register = self.literals.whole(coefficients.map(f32::to_bits), self.position);
            instruction.sources.push(Register::new(File::Constant, register).whole());
        }
    }

    /// Moves each lane that the source wants, to another register.
    fn mov(&mut self, destination: Register, source: Operand) {
        let source = self.alone(source);
        let mask = (0..4).filter(|&lane| source.wanted[lane].is_some()).map(|lane| 1 << lane).sum();
        let allowed = self.limits.swizzles();
        for part in allowed.split(mask, &[source.wanted]) {
            self.push(Instruction::new(
                Opcode::Mov,
                Some(destination.mask(part)),
                [source.spell(allowed, part)],
            ));
        }
    }

    fn push(&mut self, instruction: Instruction) {
        let written = instruction.destination.map(|destination| destination.register);
        self.held.retain(|held| Some(held.scratch) != written);
        if !merge::merge(&mut self.body, &instruction, self.limits.swizzles()) {
            self.body.push((instruction, self.position));
        }
    }

    fn temporary(&self, cell: Cell) -> Register {
        Register::new(File::Temp, self.allocation.homes[cell].register as u16)
    }

    /// The allocator prefers low registers, so a copy in a high one lasts longer.
    fn scratch(&mut self) -> Register {
        let count = self.allocation.registers;
        let free =
            (0..count).rev().chain(count..).filter(|&register| self.allocation.is_free(register, self.index));
        let scratch =
            free.map(|index| Register::new(File::Temp, index as u16)).find(|free| !self.busy.contains(free));
        let scratch = scratch.expect("there is no last register");
        self.busy.push(scratch);
        scratch
    }

    /// Loads `a0` if it doesn't hold the index yet, and with it the indices that were computed alongside.
    fn address(&mut self, index: Cell) -> Relative {
        if let Some(lane) = self.addresses.iter().position(|&held| held == Some(index)) {
            return Relative::address(lane as u8);
        }
        // Model 1 has one lane, which a plain move rounds.
        let is_model_1 = self.limits.model() == 1;
        let siblings =
            self.siblings.iter().rfind(|siblings| siblings.contains(&index)).filter(|_| !is_model_1);
        let (cells, mut wanted) = (siblings.cloned().unwrap_or(ArrayVec::from_iter([index])), [None; 4]);
        for (lane, &cell) in cells.iter().enumerate() {
            (self.addresses[lane], wanted[lane]) = (Some(cell), Some(self.allocation.homes[cell].lane));
        }
        let (mask, opcode) = ((1 << cells.len()) - 1, if is_model_1 { Opcode::Mov } else { Opcode::MovA });
        let source = Operand::new(self.temporary(index), wanted).spell(Swizzles::Every, mask);
        self.push(Instruction::new(opcode, Some(Register::new(File::Address, 0).mask(mask)), [source]));
        Relative::address(lanes_of(mask).find(|&lane| cells[lane] == index).expect("it is among them") as u8)
    }
}
