//! Spells allocated machine code as instructions.

mod peephole;

use arrayvec::ArrayVec;
use prismc_base::Model;
use prismc_d3d::Keyword;
use prismc_d3d::code::{self, File, Instruction, Opcode, Operand, Precise, Relative, ResultFlags, Selection};

use super::Interface;
use super::operator::{Code, Operation, Operator, Register};
use crate::machine::{Allocation, Kind, Lane, Modifier, Reading, Source, Vector};

pub(super) fn encode(interface: &Interface<'_>, code: &Code, allocation: &Allocation) -> Vec<Instruction> {
    let encoder = Encoder { interface, code, allocation, model: interface.module.profile.model };
    let mut instructions = Vec::with_capacity(code.operations.len() + 1);
    for operation in &code.operations {
        match operation.kind {
            Kind::Copy => encoder.copy(operation, &mut instructions),
            _ => peephole::append(&mut instructions, encoder.instruction(operation)),
        }
    }
    peephole::append(&mut instructions, Instruction::new(Opcode::Ret, []));
    instructions
}

struct Encoder<'a> {
    interface: &'a Interface<'a>,
    code: &'a Code,
    allocation: &'a Allocation,
    model: Model,
}

impl Encoder<'_> {
    /// One move for each register that a copy reads.
    fn copy(&self, copy: &Operation, instructions: &mut Vec<Instruction>) {
        let (to, from) = (copy.result, copy.sources[0].lanes);
        for set in self.allocation.moves(to, from) {
            let (result, sources) = (to.pick(&set), smallvec::smallvec![from.pick(&set).into()]);
            peephole::append(
                instructions,
                self.instruction(&Operation { result, sources, precise: false, ..*copy }),
            );
        }
    }

    fn instruction(&self, operation: &Operation) -> Instruction {
        let Operator { opcode, second, texel_offset, controls } = operation.opcode;
        let (result, kinds) = (operation.result, opcode.row().kinds());
        let mut instruction = Instruction::new(opcode, []);
        instruction.controls = controls;
        instruction.texel_offset = Some(texel_offset).filter(|&offset| offset != [0; 3]);

        let lanes: ArrayVec<u8, 4> = result.iter().map(|&lane| self.lane(lane)).collect();
        if let Some(&first) = result.first() {
            let (register, mask) =
                (self.register(first), lanes.iter().fold(0, |mask, lane| mask | 1 << lane));
            let selection = if is_scalar(register.file) { Selection::Scalar } else { Selection::Mask(mask) };
            instruction.operands.push(register.select(selection));
            if kinds.len() > 1 + operation.sources.len() {
                instruction.operands.insert(usize::from(!second), Operand::NULL);
            }
            if operation.saturate {
                instruction.set(ResultFlags::SATURATE);
            }
            if operation.precise && self.model >= Model(5, 0) && operation.kind != Kind::Effect {
                instruction.set(Precise(mask));
            }
        }
        for (source, &kind) in operation.sources.iter().zip(&kinds[instruction.operands.len()..]) {
            let operand = self.source(opcode, source, kind, &lanes);
            if self.model == Model(5, 0) && matches!(operand.file, File::Resource | File::Uav) {
                self.interface.bindings.describe_access(&operand, &mut instruction);
            }
            instruction.operands.push(operand);
        }
        instruction
    }

    /// `written` is the register's lane for each lane of the result.
    fn source(&self, opcode: Opcode, source: &Source, kind: code::Kind, written: &[u8]) -> Operand {
        let mut placed = [Lane::Unused; 4];
        match source.reading {
            Reading::Lanewise => written
                .iter()
                .zip(source.lanes.iter())
                .for_each(|(&to, &lane)| placed[usize::from(to)] = lane),
            Reading::Whole => placed[..source.lanes.len()].copy_from_slice(&source.lanes),
            Reading::Scalar => placed[0] = source.lanes[0],
            Reading::Pair => placed = [0, 1, 0, 1].map(|at| source.lanes[at]),
        }
        let is_single =
            source.reading == Reading::Scalar || source.reading == Reading::Lanewise && written.len() == 1;
        let first = source.lanes.used().next().unwrap_or(Lane::Literal(0));
        if first.literal().is_some() {
            let bits = |lane: Lane| lane.literal().map_or(0, |bits| modify(bits, source.modifier, kind));
            return match source.reading {
                Reading::Pair => {
                    Operand { file: File::DoubleLiteral, ..double(source.lanes, source.modifier) }
                }
                _ if is_single => Operand::scalar(bits(first)),
                _ => Operand::vector(placed.map(bits)),
            };
        }
        let mut operand = self.register(first);
        operand.modifier = match source.modifier {
            Modifier { absolute: false, negate: false } => code::Modifier::None,
            Modifier { absolute: false, negate: true } => code::Modifier::Negate,
            Modifier { absolute: true, negate: false } => code::Modifier::Absolute,
            Modifier { absolute: true, negate: true } => code::Modifier::NegateAbsolute,
        };
        let picks_channel = || self.model >= Model(5, 0) && opcode.name().starts_with("gather4");
        match operand.file {
            file if is_scalar(file) => operand.select(Selection::Scalar),
            File::Sampler if picks_channel() => operand.lane(self.lane(first)),
            _ if kind == code::Kind::Register && source.reading == Reading::Scalar => operand,
            _ if kind != code::Kind::Register && is_single => operand.lane(self.lane(first)),
            _ => operand.swizzle(placed.map(|lane| self.lane(if lane.is_used() { lane } else { first }))),
        }
    }

    /// The register that holds a lane.
    fn register(&self, lane: Lane) -> Operand {
        let place = match lane {
            Lane::Cell(cell) => return Operand::new(File::Temp, &[self.allocation.homes[cell].register]),
            Lane::Fixed(place, _) => self.code.places[place],
            Lane::Unused | Lane::Literal(_) => unreachable!("it is in no register"),
        };
        let Register { file, dimensions, indices, precision, non_uniform, .. } = place.register;
        let home = |cell| self.allocation.homes[cell];
        let relative = place
            .indices
            .map(|cell| cell.map(home).map(|home| Relative::temp(home.register as u16, home.lane)));
        Operand { precision, non_uniform, relative, ..Operand::new(file, &indices[..dimensions.into()]) }
    }

    fn lane(&self, lane: Lane) -> u8 {
        match lane {
            Lane::Cell(cell) => self.allocation.homes[cell].lane,
            Lane::Fixed(_, lane) => lane,
            Lane::Unused | Lane::Literal(_) => unreachable!("it is in no register"),
        }
    }
}

/// Whether the registers of a file have only one lane.
fn is_scalar(file: File) -> bool {
    use File::*;
    matches!(file, PrimitiveId | OutputControlPointId | OutputCoverage | OutputStencilReference)
        || matches!(file, OutputDepth | OutputDepthGreaterEqual | OutputDepthLessEqual)
}

fn modify(bits: u32, modifier: Modifier, kind: code::Kind) -> u32 {
    match kind {
        code::Kind::Int | code::Kind::Uint if modifier.negate => bits.wrapping_neg(),
        _ => modifier.apply(bits),
    }
}

/// A literal double, twice.
fn double(words: Vector, modifier: Modifier) -> Operand {
    let [low, high] = [0, 1].map(|at| words[at].literal().expect("both words are literals"));
    Operand::vector([low, modifier.apply(high), low, modifier.apply(high)])
}
