//! The `STAT` chunk: counts of instructions by kind, and a copy of a few declarations.

use std::ops::{Index, IndexMut};

use prismc_base::{Model, Result};

use crate::code::{
    Class, Control, ControlPoints, DataClass, File, Instruction, Interpolation, Opcode, Primitive, Program,
    SystemName,
};
use crate::{Chunk, Tag};

/// The chunk's words, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Instructions,
    Temps,
    Definitions,
    Declarations,
    FloatInstructions,
    IntInstructions,
    UintInstructions,
    StaticFlow,
    DynamicFlow,
    MacroInstructions,
    TempArrayRegisters,
    ArrayInstructions,
    Cuts,
    Emits,
    Samples,
    Loads,
    ComparisonSamples,
    BiasSamples,
    GradientSamples,
    Moves,
    Selects,
    Conversions,
    BitwiseInstructions,
    InputPrimitive,
    OutputTopology,
    MaxOutputVertices,
    Gathers,
    LodQueries,
    /// The last word before model 5.
    RunsPerSample,
    GsInstances,
    ControlPoints,
    OutputPrimitive,
    Partitioning,
    Domain,
    Barriers,
    Atomics,
    Stores,
}

const WORDS: usize = Statistic::Stores as usize + 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statistics([u32; WORDS]);

impl Statistics {
    /// Counts as FXC does. It takes its moves and branches from an earlier form of the program, so
    /// those can differ a little.
    pub fn of(program: &Program) -> Statistics {
        let mut statistics = Statistics([0; WORDS]);
        for section in program.instructions.split(|each| each.opcode.row().class == Class::Section) {
            let registers = section.iter().filter(|each| each.opcode.declares_varying()).count();
            statistics.raise(Statistic::Declarations, registers as u32);
            for instruction in section {
                match instruction.opcode.row().class {
                    Class::Declaration => statistics.declare(instruction),
                    _ => statistics.count(instruction),
                }
            }
        }
        statistics
    }

    fn declare(&mut self, instruction: &Instruction) {
        let words = &instruction.words;
        let field = instruction.controls >> ControlPoints::MASK.trailing_zeros();
        match instruction.opcode {
            Opcode::DclTemps => self.raise(Statistic::Temps, words[0]),
            Opcode::DclIndexableTemp => self.add(Statistic::TempArrayRegisters, words[1]),
            Opcode::CustomData if instruction.get() == Some(DataClass::ImmediateConstantBuffer) => {
                self.add(Statistic::Definitions, words.len() as u32 / 4);
            }
            Opcode::DclInputPrimitive => self[Statistic::InputPrimitive] = field,
            Opcode::DclOutputTopology => self[Statistic::OutputTopology] = field,
            Opcode::DclMaxOutputVertices => self[Statistic::MaxOutputVertices] = words[0],
            Opcode::DclGsInstances => self[Statistic::GsInstances] = words[0],
            Opcode::DclInputControlPoints => self[Statistic::ControlPoints] = field,
            Opcode::DclOutputControlPoints => {
                let patch = Primitive::Patch(self[Statistic::ControlPoints] as u8);
                self[Statistic::InputPrimitive] = patch.code();
                self[Statistic::ControlPoints] = field;
            }
            Opcode::DclOutputPrimitive => self[Statistic::OutputPrimitive] = field,
            Opcode::DclPartitioning => self[Statistic::Partitioning] = field,
            Opcode::DclDomain => self[Statistic::Domain] = field,
            Opcode::DclInputPs | Opcode::DclInputPsSgv | Opcode::DclInputPsSiv => {
                let per_sample = matches!(
                    instruction.get(),
                    Some(Interpolation::Sample | Interpolation::NoPerspectiveSample)
                );
                let is_sample_index = words.first() == Some(&(SystemName::SampleIndex as u32));
                self.raise(Statistic::RunsPerSample, (per_sample || is_sample_index).into());
            }
            _ => {}
        }
    }

    fn count(&mut self, instruction: &Instruction) {
        self.add(Statistic::Instructions, 1);
        let uses = |file| instruction.operands.iter().any(|operand| operand.file == file);
        let statistic = match instruction.opcode.row().class {
            Class::Move if uses(File::IndexableTemp) => Statistic::ArrayInstructions,
            Class::Move => Statistic::Moves,
            Class::Float => Statistic::FloatInstructions,
            Class::Int => Statistic::IntInstructions,
            Class::Uint => Statistic::UintInstructions,
            Class::Rounding => {
                self.add(Statistic::FloatInstructions, 1);
                Statistic::Conversions
            }
            Class::Conversion => Statistic::Conversions,
            Class::Select => Statistic::Selects,
            Class::StaticFlow => Statistic::StaticFlow,
            Class::DynamicFlow => Statistic::DynamicFlow,
            Class::Emit => Statistic::Emits,
            Class::Cut => Statistic::Cuts,
            Class::Sample => Statistic::Samples,
            Class::Compare => Statistic::ComparisonSamples,
            Class::Bias => Statistic::BiasSamples,
            Class::Gradient => Statistic::GradientSamples,
            Class::Gather => Statistic::Gathers,
            Class::LodQuery => Statistic::LodQueries,
            Class::Load | Class::Store if uses(File::GroupShared) => return,
            Class::Load => Statistic::Loads,
            Class::Store => Statistic::Stores,
            Class::Atomic => Statistic::Atomics,
            Class::Barrier => Statistic::Barriers,
            Class::Declaration | Class::Section | Class::Arithmetic | Class::Other => return,
        };
        self.add(statistic, 1);
    }

    fn raise(&mut self, statistic: Statistic, least: u32) {
        self[statistic] = self[statistic].max(least);
    }

    fn add(&mut self, statistic: Statistic, amount: u32) {
        self[statistic] = self[statistic].saturating_add(amount);
    }

    /// Words that the chunk lacks are zero.
    pub fn read(chunk: &Chunk<'_>) -> Result<Statistics> {
        let mut reader = chunk.reader();
        let mut words = [0; WORDS];
        for word in words.iter_mut().take(reader.remaining() / 4) {
            *word = reader.word()?;
        }
        Ok(Statistics(words))
    }

    pub fn write(&self, model: Model) -> Chunk<'static> {
        let words = if model.0 >= 5 { WORDS } else { Statistic::RunsPerSample as usize + 1 };
        Chunk::new(Tag::STAT, self.0.map(u32::to_le_bytes)[..words].concat())
    }
}

impl Index<Statistic> for Statistics {
    type Output = u32;

    fn index(&self, statistic: Statistic) -> &u32 {
        &self.0[statistic as usize]
    }
}

impl IndexMut<Statistic> for Statistics {
    fn index_mut(&mut self, statistic: Statistic) -> &mut u32 {
        &mut self.0[statistic as usize]
    }
}
