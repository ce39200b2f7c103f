//! The `c`, `i` and `b` registers: defined by the shader, or else loaded from their buffers.

use prismc_base::Result;
use prismc_d3d::d3dbc::{ConstantTable, File, Opcode, Program, Register, Source};
use prismc_ir::{Constant, ConstantFile, Module, Op, Scalar, Storage, Type, Value, VariableId};

use super::{Lifter, VECTOR, each_declaration};
use crate::{invalid, reflection, require};

const INTEGERS: Type = Type::new(Scalar::I32, 4);
/// The `c` registers that an index can reach in a vertex shader, and in a pixel shader.
const INDEXABLE: [u32; 2] = [256, 224];

pub(super) struct Constants {
    defined: Definitions,
    /// The buffer of each [`ConstantFile`].
    buffers: [VariableId; 3],
    floats: u32,
    /// The lowest `c` register that is defined.
    first_defined: Option<u16>,
    /// For indexing: the defined `c` registers from the first to the last, and which those are.
    tables: Option<[VariableId; 2]>,
}

/// For each [`ConstantFile`], its registers up to the last that is defined. A `def` holds for the whole
/// program, wherever it stands.
#[derive(Default)]
struct Definitions([Vec<Option<[u32; 4]>>; 3]);

impl Definitions {
    fn get(&self, file: ConstantFile, number: u16) -> Option<[u32; 4]> {
        *self.0[file as usize].get(usize::from(number))?
    }

    fn set(&mut self, file: ConstantFile, number: u16, words: [u32; 4]) {
        let (registers, number) = (&mut self.0[file as usize], usize::from(number));
        registers.resize(registers.len().max(number + 1), None);
        registers[number] = Some(words);
    }
}

/// A constant register's file, and its number there.
fn locate(register: Register) -> Option<(ConstantFile, u16)> {
    match register.file {
        File::Integer => Some((ConstantFile::Integer, register.index)),
        File::Bool => Some((ConstantFile::Bool, register.index)),
        _ => Some((ConstantFile::Float, register.constant()?)),
    }
}

impl Constants {
    pub(super) fn declare(
        module: &mut Module,
        program: &Program,
        table: Option<&ConstantTable>,
    ) -> Result<Self> {
        const DEFINITIONS: [Opcode; 3] = [Opcode::Def, Opcode::DefI, Opcode::DefB];
        let mut defined = Definitions::default();
        each_declaration(program, &DEFINITIONS, |definition, destination| {
            let place = locate(destination.register)
                .filter(|place| DEFINITIONS[place.0 as usize] == definition.opcode);
            let words = std::array::from_fn(|lane| definition.words.get(lane).copied().unwrap_or(0));
            let (file, number) = place.ok_or_else(|| invalid("this defines the wrong kind of register"))?;
            defined.set(file, number, words);
            Ok(())
        })?;

        let mut counts = [1; 3];
        for instruction in &program.instructions {
            let rows = super::arithmetic::matrix(instruction.opcode).map_or(1, |(_, rows)| u16::from(rows));
            for (source, position) in instruction.sources.iter().zip(0..) {
                let Some((file, number)) = locate(source.register) else { continue };
                let rows = if position == 1 { rows } else { 1 };
                let last = (number..number + rows).rfind(|&row| defined.get(file, row).is_none());
                let indexable = source.relative.map(|_| INDEXABLE[usize::from(program.version.is_pixel())]);
                let count: &mut u32 = &mut counts[file as usize];
                *count = (*count).max(last.map_or(0, |last| u32::from(last) + 1)).max(indexable.unwrap_or(0));
            }
        }
        let buffers = std::array::from_fn(|file| {
            let buffer = module.add_constant_file(ConstantFile::ALL[file], counts[file]);
            if let (Storage::Resource(resource), Some(table)) = (&mut module.variables[buffer].storage, table)
            {
                resource.uniforms = reflection::from_table(table, ConstantFile::ALL[file]);
            }
            buffer
        });
        let first_defined =
            defined.0[ConstantFile::Float as usize].iter().position(Option::is_some).map(|it| it as u16);
        Ok(Self {
            defined,
            first_defined,
            buffers,
            floats: counts[ConstantFile::Float as usize],
            tables: None,
        })
    }
}

impl Lifter<'_> {
    /// `ps_1_x` holds its constants within [-1, 1].
    pub(super) fn float_constant(&mut self, number: u16, offset: Option<Value>) -> Value {
        let value = match offset {
            Some(offset) => self.indexed_constant(number, offset),
            None => self.constant_register(ConstantFile::Float, number, VECTOR),
        };
        if !self.state.version.is_pixel() || self.state.version.model.0 > 1 {
            return value;
        }
        let (low, high) = (self.builder.float(VECTOR, -1.0), self.builder.float(VECTOR, 1.0));
        self.builder.apply(Op::FClamp, &[value, low, high])
    }

    /// A loop's count, start and step.
    pub(super) fn integer_constant(&mut self, source: &Source) -> Result<Value> {
        require(source.register.file == File::Integer, "a loop needs an `i` register")?;
        Ok(self.constant_register(ConstantFile::Integer, source.register.index, INTEGERS))
    }

    pub(super) fn bool_constant(&mut self, number: u16) -> Value {
        if let Some(words) = self.state.constants.defined.get(ConstantFile::Bool, number) {
            return self.builder.bool(words[0] != 0);
        }
        let path = [number / 4, number % 4].map(|step| self.builder.u32(step.into()));
        let word =
            self.builder.load(Type::I32, self.state.constants.buffers[ConstantFile::Bool as usize], &path);
        self.builder.with_bits(Op::INe, word, 0)
    }

    fn constant_register(&mut self, file: ConstantFile, number: u16, ty: Type) -> Value {
        let (constants, builder) = (&self.state.constants, &mut self.builder);
        match constants.defined.get(file, number) {
            Some(words) => builder.constant(Constant::from_lanes(ty, |lane| words[lane].into())),
            None => {
                let index = builder.u32(number.into());
                builder.load(ty, constants.buffers[file as usize], &[index])
            }
        }
    }

    /// An index sees the defined registers too, and zero outside the file.
    fn indexed_constant(&mut self, number: u16, offset: Value) -> Value {
        let (constants, builder) = (&mut self.state.constants, &mut self.builder);
        let index = builder.with_bits(Op::IAdd, offset, number.into());
        let clamped = builder.with_bits(Op::UMin, index, (constants.floats - 1).into());
        let (is_inside, zero) = (builder.binary(Op::IEq, clamped, index), builder.zero(VECTOR));
        let loaded = builder.load(VECTOR, constants.buffers[ConstantFile::Float as usize], &[clamped]);
        let loaded = builder.select(is_inside, loaded, zero);

        let floats = &constants.defined.0[ConstantFile::Float as usize];
        let Some(first) = constants.first_defined else { return loaded };
        // The tables end with an undefined register, which stands for all outside them.
        let span = first..=floats.len() as u16;
        let [values, flags] = *constants.tables.get_or_insert_with(|| {
            [VECTOR, Type::I32].map(|ty| {
                let entry = |number| {
                    let words = constants.defined.get(ConstantFile::Float, number);
                    let lane = |lane: usize| {
                        words.map_or(0, |words| if ty == VECTOR { words[lane].into() } else { 1 })
                    };
                    builder.constant(Constant::from_lanes(ty, lane))
                };
                let storage = Storage::Table(span.clone().map(entry).collect());
                let leaf = builder.module.data.leaf(ty);
                let data = builder.module.data.array(leaf, span.len() as u32);
                builder.module.add_variable("", data, storage)
            })
        });
        let place = builder.with_bits(Op::ISub, index, first.into());
        let place = builder.with_bits(Op::UMin, place, span.len() as u64 - 1);
        let (value, flag) =
            (builder.load(VECTOR, values, &[place]), builder.load(Type::I32, flags, &[place]));
        let is_defined = builder.with_bits(Op::INe, flag, 0);
        builder.select(is_defined, value, loaded)
    }
}
