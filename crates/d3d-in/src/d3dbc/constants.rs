//! The `c`, `i` and `b` registers: defined by the shader, or else loaded from their buffers.

use std::collections::BTreeMap;

use prismc_base::Result;
use prismc_d3d::d3dbc::{ConstantTable, File, Opcode, Program, Register, Source};
use prismc_ir::{Constant, ConstantFile, Module, Op, Scalar, Storage, Type, Value, VariableId};

use super::{Lifter, VECTOR, each_declaration};
use crate::{reflection, require};

const INTEGERS: Type = Type::new(Scalar::I32, 4);
const FILES: [ConstantFile; 3] = [ConstantFile::Float, ConstantFile::Integer, ConstantFile::Bool];
/// The `c` registers that an index can reach in a vertex shader, and in a pixel shader.
const INDEXABLE: [u32; 2] = [256, 224];

pub(super) struct Constants {
    /// A `def` holds for the whole program, wherever it stands.
    defined: BTreeMap<(usize, u16), [u32; 4]>,
    /// The buffer of each of [`FILES`].
    buffers: [VariableId; 3],
    floats: u32,
    /// For indexing: the defined `c` registers from the first to the last, and which those are.
    tables: Option<[VariableId; 2]>,
}

/// A constant register's place in [`FILES`], and its number.
fn locate(register: Register) -> Option<(usize, u16)> {
    match register.file {
        File::Integer => Some((1, register.index)),
        File::Bool => Some((2, register.index)),
        _ => Some((0, register.constant()?)),
    }
}

impl Constants {
    pub(super) fn declare(
        module: &mut Module,
        program: &Program,
        table: Option<&ConstantTable>,
    ) -> Result<Self> {
        const DEFINITIONS: [Opcode; 3] = [Opcode::Def, Opcode::DefI, Opcode::DefB];
        let mut defined = BTreeMap::new();
        each_declaration(program, &DEFINITIONS, |definition, destination| {
            let place =
                locate(destination.register).filter(|place| DEFINITIONS[place.0] == definition.opcode);
            let words = std::array::from_fn(|lane| definition.words.get(lane).copied().unwrap_or(0));
            defined.extend(place.map(|place| (place, words)));
            require(place.is_some(), "this defines the wrong kind of register")
        })?;

        let mut counts = [1; 3];
        for instruction in &program.instructions {
            let rows = super::arithmetic::matrix(instruction.opcode).map_or(1, |(_, rows)| u16::from(rows));
            for (source, position) in instruction.sources.iter().zip(0..) {
                let Some((file, number)) = locate(source.register) else { continue };
                let rows = if position == 1 { rows } else { 1 };
                let last = (number..number + rows).rfind(|&row| !defined.contains_key(&(file, row)));
                let indexable = source.relative.map(|_| INDEXABLE[usize::from(program.version.is_pixel())]);
                counts[file] =
                    counts[file].max(last.map_or(0, |last| u32::from(last) + 1)).max(indexable.unwrap_or(0));
            }
        }
        let buffers = std::array::from_fn(|file| {
            let buffer = module.add_constant_file(FILES[file], counts[file]);
            if let (Storage::Resource(resource), Some(table)) = (&mut module.variables[buffer].storage, table)
            {
                resource.uniforms = reflection::from_table(table, FILES[file]);
            }
            buffer
        });
        Ok(Self { defined, buffers, floats: counts[0], tables: None })
    }
}

impl Lifter<'_> {
    /// `ps_1_x` holds its constants within [-1, 1].
    pub(super) fn float_constant(&mut self, number: u16, offset: Option<Value>) -> Value {
        let value = match offset {
            Some(offset) => self.indexed_constant(number, offset),
            None => self.constant_register(0, number, VECTOR),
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
        Ok(self.constant_register(1, source.register.index, INTEGERS))
    }

    pub(super) fn bool_constant(&mut self, number: u16) -> Value {
        if let Some(words) = self.state.constants.defined.get(&(2, number)) {
            return self.builder.bool(words[0] != 0);
        }
        let path = [number / 4, number % 4].map(|step| self.builder.u32(step.into()));
        let word = self.builder.load(Type::I32, self.state.constants.buffers[2], &path);
        self.builder.with_bits(Op::INe, word, 0)
    }

    fn constant_register(&mut self, file: usize, number: u16, ty: Type) -> Value {
        let (constants, builder) = (&self.state.constants, &mut self.builder);
        match constants.defined.get(&(file, number)) {
            Some(words) => builder.constant(Constant::from_lanes(ty, |lane| words[lane].into())),
            None => {
                let index = builder.u32(number.into());
                builder.load(ty, constants.buffers[file], &[index])
            }
        }
    }

    /// An index sees the defined registers too, and zero outside the file.
    fn indexed_constant(&mut self, number: u16, offset: Value) -> Value {
        let (constants, builder) = (&mut self.state.constants, &mut self.builder);
        let index = builder.with_bits(Op::IAdd, offset, number.into());
        let clamped = builder.with_bits(Op::UMin, index, (constants.floats - 1).into());
        let (is_inside, zero) = (builder.binary(Op::IEq, clamped, index), builder.zero(VECTOR));
        let loaded = builder.load(VECTOR, constants.buffers[0], &[clamped]);
        let loaded = builder.select(is_inside, loaded, zero);

        let mut numbers = constants.defined.range(..(1, 0)).map(|(place, _)| place.1);
        let Some(first) = numbers.next() else { return loaded };
        // The tables end with an undefined register, which stands for all outside them.
        let span = first..=numbers.next_back().unwrap_or(first) + 1;
        let [values, flags] = *constants.tables.get_or_insert_with(|| {
            [VECTOR, Type::I32].map(|ty| {
                let entry = |number| {
                    let words = constants.defined.get(&(0, number));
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
