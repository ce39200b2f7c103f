//! The `c` registers and the varyings hold only floats. An integer there is a whole float, and a `bool`
//! is 0 or 1.

use prismc_base::{Result, Stage};
use prismc_ir::{
    Builder, ConstantFile, Data, Flags, Module, Number, Op, Scalar, Storage, Type, Value, VariableId,
};

use super::reads::{Index, REGISTER, Read};
use super::{Rules, arrays};
use crate::copier::{Copier, edit_entry};

/// Makes each read load from a new file of `length` registers, starting at its place in `registers`,
/// and makes the varyings floats. Returns the file.
pub(super) fn redirect(
    module: &mut Module,
    rules: Rules,
    reads: &[Read],
    registers: &[u32],
    length: u32,
) -> Result<VariableId> {
    let file = module.add_constant_file(ConstantFile::Float, length.max(1));
    let is_indexed = !rules.for_bytecode || module.profile.stage == Stage::Vertex;
    let (mut remaining, mut budget) = (reads.iter().zip(registers).peekable(), arrays::budget());
    retype_varyings(module);
    edit_entry(module, |copier, index, operands| {
        let Some((read, &register)) = remaining.next_if(|(read, _)| read.instruction == index) else {
            return Ok(convert_varying(copier, index, operands));
        };
        let indices: Vec<_> =
            read.indices.iter().map(|index| Index { value: copier.value(index.value), ..*index }).collect();
        let (lane, builder) = (read.lane.map(|lane| copier.value(lane)), &mut copier.builder);
        let floats = if is_indexed {
            let register = indices.iter().fold(builder.u32(register), |sum, index| {
                let whole = arrays::floor_index(builder, index.value, rules);
                let scaled = builder.with_bits(Op::IMul, whole, index.stride.into());
                builder.binary(Op::IAdd, scaled, sum)
            });
            load(builder, file, register, read)
        } else {
            budget.spend(indices.iter().map(|index| index.length as usize).product(), builder.position)?;
            choose(builder, file, register, &indices, read)
        };
        let floats = lane.map_or(floats, |lane| builder.binary(Op::Extract, floats, lane));
        let value = from_floats(builder, floats, read.number);
        copier.define(index, value);
        Ok(true)
    })?;
    Ok(file)
}

fn load(builder: &mut Builder, file: VariableId, register: Value, read: &Read) -> Value {
    let (vector, first) =
        (builder.load(Type::F32.with_lanes(4), file, &[register]), (read.offset % REGISTER / 4) as u8);
    builder.shuffle((first..first + read.ty.lanes).map(|lane| (vector, lane)))
}

fn choose(builder: &mut Builder, file: VariableId, register: u32, indices: &[Index], read: &Read) -> Value {
    let Some((index, inner)) = indices.split_first() else {
        let register = builder.u32(register);
        return load(builder, file, register, read);
    };
    arrays::choose(builder, index.value, index.length, |builder, element| {
        choose(builder, file, register + element * index.stride, inner, read)
    })
}

/// The value as the front end expects it in memory.
fn from_floats(builder: &mut Builder, floats: Value, number: Number) -> Value {
    let integers = floats.ty().with_scalar(Scalar::I32);
    match number.scalar() {
        Scalar::Bool => {
            let truth =
                builder.with_flags(Flags::UNCHECKED, |builder| builder.with_float(Op::FNe, floats, 0.0));
            let [zero, one] = [0, 1].map(|bits| builder.bits(integers, bits));
            builder.select(truth, one, zero)
        }
        Scalar::I32 => {
            builder.with_flags(Flags::UNCHECKED, |builder| builder.convert(Op::FToS, floats, Scalar::I32))
        }
        _ => floats,
    }
}

fn retype_varyings(module: &mut Module) {
    for variable in module.variables.values_mut() {
        let is_generated = matches!(&variable.storage, Storage::Input(varying) if varying.builtin.is_some());
        if let (Some(_), &Data::Leaf { ty: ty @ Type { scalar: Scalar::I32, .. }, .. }) =
            (variable.varying(), &module.data[variable.data])
            && !is_generated
        {
            variable.data = module.data.leaf(ty.with_scalar(Scalar::F32));
        }
    }
}

/// Replaces an access of integers in a varying that has become floats.
fn convert_varying(copier: &mut Copier, index: usize, operands: &[Value]) -> bool {
    let (instruction, builder) = (&copier.source.instructions[index], &mut copier.builder);
    let Some(id) = copier.source.access(instruction).and_then(|access| access.root.variable()) else {
        return false;
    };
    let variable = &builder.module.variables[id];
    let (Some(varying), &Data::Leaf { ty, .. }) = (variable.varying(), &builder.module.data[variable.data])
    else {
        return false;
    };
    let number = varying.number;
    match instruction.op {
        _ if ty.scalar != Scalar::F32 => false,
        Op::Load if instruction.ty != ty => {
            let floats = builder.load(ty, id, &[]);
            let value = from_floats(builder, floats, number);
            copier.define(index, value);
            true
        }
        Op::Store if operands[0].ty() != ty => {
            let floats = builder.convert(Op::SToF, operands[0], Scalar::F32);
            copier.copy(index, &[floats, id.into()]);
            true
        }
        _ => false,
    }
}
