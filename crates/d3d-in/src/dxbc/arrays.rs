//! Arrays of registers that the shader owns: `x#` and the immediate constant buffer.

use prismc_base::{Budget, Result, Span};
use prismc_d3d::code::{DataClass, Instruction, Opcode};
use prismc_ir::{Builder, Op, Scalar, Storage, Type, Value, VariableId};
use rustc_hash::FxHashMap;

use super::lanes::{self, Lane, Lanes};
use crate::{invalid, lanes_of, limits, require};

struct Array {
    length: u32,
    lanes: u8,
    /// Made at the first access, which decides the type.
    variable: Option<(VariableId, Type)>,
}

pub(super) struct Arrays<'a> {
    indexable: FxHashMap<u32, Array>,
    registers: Budget,
    immediate: &'a [[u32; 4]],
    /// The immediate constants as integers, and as floats.
    tables: [Option<VariableId>; 2],
}

impl Default for Arrays<'_> {
    fn default() -> Self {
        let registers = Budget::new(limits::ARRAY_REGISTERS);
        Self { indexable: FxHashMap::default(), registers, immediate: &[], tables: [None; 2] }
    }
}

impl<'a> Arrays<'a> {
    /// Each phase of a hull shader declares its arrays anew.
    pub(super) fn declare(&mut self, instruction: &'a Instruction) -> Result<()> {
        if let (Opcode::DclIndexableTemp, &[number, length, lanes, ..]) =
            (instruction.opcode, &instruction.words[..])
        {
            require(length > 0 && (1..=4).contains(&lanes), "the array is empty, or has over four lanes")?;
            self.registers.spend(length as usize, Span::NONE)?;
            self.indexable.insert(number, Array { length, lanes: lanes as u8, variable: None });
        } else if instruction.get() == Some(DataClass::ImmediateConstantBuffer) {
            (self.immediate, self.tables) = (instruction.words.as_chunks().0, [None; 2]);
            self.registers.spend(self.immediate.len(), Span::NONE)?;
        }
        Ok(())
    }

    /// Past the end, the buffer holds zeros.
    pub(super) fn load_immediate(
        &mut self,
        builder: &mut Builder<'_>,
        index: Value,
        wish: Option<Scalar>,
    ) -> Value {
        let rows = self.immediate;
        let guess = || rows.as_flattened().iter().take(64).copied().any(lanes::looks_like_float);
        let is_float = wish.map_or_else(guess, |scalar| scalar == Scalar::F32);
        let ty = Type::new(if is_float { Scalar::F32 } else { Scalar::I32 }, 4);
        let table = *self.tables[usize::from(is_float)].get_or_insert_with(|| {
            let values = rows.iter().chain(&[[0; 4]]).map(|row| lanes::constant(builder, row, ty.scalar));
            let storage = Storage::Table(values.collect());
            let leaf = builder.module.data.leaf(ty);
            let data = builder.module.data.array(leaf, rows.len() as u32 + 1);
            builder.module.add_variable("icb", data, storage)
        });
        let index = builder.with_bits(Op::UMin, index, rows.len() as u64);
        builder.load(ty, table, &[index])
    }

    pub(super) fn load(
        &mut self,
        builder: &mut Builder<'_>,
        number: u32,
        index: Value,
        wish: Option<Scalar>,
    ) -> Result<Value> {
        let (variable, ty, index) = self.locate(builder, number, index, wish.unwrap_or(Scalar::F32))?;
        Ok(builder.load(ty, variable, &[index]))
    }

    /// `values` has one lane for each of `mask`.
    pub(super) fn store(
        &mut self,
        builder: &mut Builder<'_>,
        number: u32,
        index: Value,
        mask: u8,
        values: &[Lane],
    ) -> Result<()> {
        let scalar = lanes::common_scalar(builder, values);
        let (variable, ty, index) = self.locate(builder, number, index, scalar)?;
        require(mask <= ty.mask(), "the array's registers don't have this lane")?;
        let mut whole = Lanes::from_elem(values[0], ty.lanes.into());
        lanes_of(mask).zip(values).for_each(|(lane, &value)| whole[usize::from(lane)] = value);
        let value = lanes::join(builder, &whole, ty.scalar);
        builder.store_lanes(variable, &[index], value, mask);
        Ok(())
    }

    /// Direct3D lets an access past the end give any value, but not crash, so the index is clamped.
    fn locate(
        &mut self,
        builder: &mut Builder<'_>,
        number: u32,
        index: Value,
        scalar: Scalar,
    ) -> Result<(VariableId, Type, Value)> {
        let array = self.indexable.get_mut(&number);
        let array = array.ok_or_else(|| invalid(format!("`x{number}` is not declared")))?;
        let (variable, ty) = *array.variable.get_or_insert_with(|| {
            let ty = Type::new(if scalar == Scalar::F32 { scalar } else { Scalar::I32 }, array.lanes);
            let leaf = builder.module.data.leaf(ty);
            let data = builder.module.data.array(leaf, array.length);
            (builder.module.add_variable(format!("x{number}"), data, Storage::Private), ty)
        });
        Ok((variable, ty, builder.with_bits(Op::UMin, index, (array.length - 1).into())))
    }
}
