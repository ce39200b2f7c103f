//! The lengths of arrays that depend on specialization constants.

use prismc_ir::{Data, DataId, LengthStep, Op, Signature, Storage, Type, Value};
use spirv::Op as Spv;

use super::variables::specialization;
use crate::binary::{Id, Ids, Leaf};
use crate::code::core_op;
use crate::writer::Writer;

/// Declares each such length in a type, for its layout to find.
pub(super) fn declare(writer: &mut Writer<'_>, data: DataId) {
    let table = &writer.module.data;
    if !table.is_specialized(data) || writer.interface.layouts.lengths.contains_key(&data) {
        return;
    }
    match &table[data] {
        Data::Array { element, .. } => declare(writer, *element),
        Data::Struct { members, .. } => members.iter().for_each(|member| declare(writer, member.data)),
        _ => {}
    }
    let mut stack: Vec<(Id, Type)> = Vec::new();
    for &step in table.specialized_length(data) {
        let result = match step {
            LengthStep::Push(value) => push(writer, value),
            LengthStep::Apply(op) => apply(writer, op, &mut stack),
        };
        stack.push(result);
    }
    writer.interface.layouts.lengths.insert(data, stack.pop().map(|(id, _)| id));
}

fn push(writer: &mut Writer<'_>, value: Value) -> (Id, Type) {
    let module = writer.module;
    let Some(variable) = value.variable().map(|id| &module.variables[id]) else {
        return (writer.id(value), value.ty());
    };
    let (&Storage::Specialization { id, default }, &Data::Leaf { ty, signed }) =
        (&variable.storage, &module.data[variable.data])
    else {
        unreachable!("a length names only specialization constants")
    };
    let default = writer.known(default).unwrap_or(0);
    let constant = specialization(writer, id, &variable.name, Leaf::new(ty, signed), default);
    if !signed {
        return (constant, ty);
    }
    // A shader's constant can't be cast, but a sum may have either sign.
    let (unsigned, zero) = (writer.out.ty(ty), writer.out.splat(ty, 0));
    (writer.out.new_constant(Spv::SpecConstantOp, unsigned, &[Spv::IAdd as u32, constant, zero]), ty)
}

fn apply(writer: &mut Writer<'_>, op: Op, stack: &mut Vec<(Id, Type)>) -> (Id, Type) {
    let last = stack[stack.len() - 1].1;
    let (count, ty) = match op.signature() {
        Signature::Integer(count) | Signature::Bits(count) => (count, last),
        Signature::IntegerTest => (2, Type::BOOL),
        _ => (3, last),
    };
    let operands = stack.drain(stack.len() - usize::from(count)..).map(|(id, _)| id);
    let words: Ids =
        [core_op(op, last).expect("a length has only such ops") as u32].into_iter().chain(operands).collect();
    let result = writer.out.ty(ty);
    (writer.out.new_constant(Spv::SpecConstantOp, result, &words), ty)
}
