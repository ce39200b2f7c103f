//! Static control flow: a loop that counts up to an `int` uniform reads an `i` register, and a branch on
//! a `bool` uniform reads a `b` register. Any other use of those uniforms reads a `c` register.
//!
//! As in FXC, a short branch becomes selects unless `[branch]` or `register(b#)` asks otherwise.

use prismc_base::{Id, Result};
use prismc_ir::{
    Class, ConstantFile, Effect, Function, Hint, Label, Module, Number, Op, Outline, Scalar, Type, Value,
    VariableId,
};

use super::Flow;
use super::reads::{REGISTER, Read};
use crate::copier::edit_entry;
use crate::counted::{Counted, Trips};

/// A branch with more instructions is worth taking.
pub const LONG_BRANCH: usize = 32;

/// An `if` whose condition is to come from a register.
pub(super) struct Control {
    test: usize,
    pub(super) file: ConstantFile,
    pub(super) read: Read,
    /// Compares a loop's counter with the register, or a `b` register with zero.
    comparison: Op,
    counter: Option<Value>,
}

pub fn takes_a_slot(op: Op) -> bool {
    !matches!(op, Op::Shuffle | Op::Load) && !matches!(op.effect(), Effect::Structure | Effect::Terminator)
}

/// The read that gives `value`, if it is a `bool` uniform or an element of an array of those.
fn bool_uniform(module: &Module, function: &Function, value: Value) -> Option<Read> {
    let read = Read::of(module, function, value.instruction()?).ok()??;
    let is_scalar = read.uniform(module).ty.class == Class::Scalar;
    (is_scalar && read.indices.is_empty() && read.number == Number::Bool).then_some(read)
}

/// The same for a loop's bound, which may also be the first lane of a vector, as an `i` register has it.
fn count_uniform(module: &Module, function: &Function, bound: Value) -> Option<Read> {
    let (whole, 0) = function.lane_source(bound, 0) else { return None };
    let read = Read::of(module, function, whole.instruction()?).ok()??;
    let uniform = read.uniform(module);
    let is_first = read.lane.is_none() && (read.offset - uniform.offset).is_multiple_of(REGISTER);
    let is_count = uniform.ty.class == Class::Scalar || uniform.ty.class == Class::Vector && is_first;
    (is_count && read.indices.is_empty() && matches!(read.number, Number::Int | Number::Uint)).then_some(read)
}

pub(super) fn is_count(module: &Module, function: &Function, bound: Value) -> bool {
    count_uniform(module, function, bound).is_some()
}

/// In the order of the code.
pub(super) fn find(module: &Module) -> Vec<Control> {
    let function = &module.functions[module.entry];
    let has_constructs = function.instructions.iter().any(|instruction| instruction.op.opens_construct());
    if Flow::of(module.profile).loop_depth == 0 || !has_constructs {
        return Vec::new();
    }
    let outline = Outline::new(function);
    let control = |(index, instruction): (usize, &prismc_ir::Instruction)| match instruction.op {
        Op::Loop => count(module, function, &outline, Label::new(index)),
        Op::If if instruction.hint() != Hint::Flatten => {
            branch(module, function, &outline, Label::new(index))
        }
        _ => None,
    };
    function.instructions.iter().enumerate().filter_map(control).collect()
}

fn count(module: &Module, function: &Function, outline: &Outline, label: Label) -> Option<Control> {
    let Counted { trips: Trips::UpTo(bound), test, exit, counter, .. } =
        Counted::find(module, function, outline, label)?
    else {
        return None;
    };
    let read = count_uniform(module, function, bound)?;
    let [stays, leaves] =
        if counter.ty().scalar.is_float() { [Op::FLt, Op::FGe] } else { [Op::SLt, Op::SGe] };
    let comparison = if exit == test.index() + 1 { leaves } else { stays };
    Some(Control {
        test: test.index(),
        file: ConstantFile::Integer,
        read,
        comparison,
        counter: Some(counter),
    })
}

fn branch(module: &Module, function: &Function, outline: &Outline, label: Label) -> Option<Control> {
    let marker = &function.instructions[label.index()];
    let comparison = function.definition(function.operands(marker)[0])?;
    let (Op::INe | Op::IEq, &[value, zero]) = (comparison.op, function.operands(comparison)) else {
        return None;
    };
    let read = bool_uniform(module, function, value).filter(|_| module.constants.splat(zero) == Some(0))?;
    let arms = &function.instructions[label.index()..outline.end(label)];
    let is_worth_it = marker.hint() == Hint::Keep
        || read.uniform(module).bool_register.is_some()
        || arms
            .iter()
            .any(|instruction| matches!(instruction.op, Op::Loop | Op::SampleLevel | Op::SampleGradient))
        || arms.iter().filter(|instruction| takes_a_slot(instruction.op)).count() > LONG_BRANCH;
    let (test, file, comparison) = (label.index(), ConstantFile::Bool, comparison.op);
    is_worth_it.then_some(Control { test, file, read, comparison, counter: None })
}

/// Makes each control read the register that stands at its place in `registers`.
pub(super) fn redirect(module: &mut Module, controls: &[Control], registers: &[u32]) -> Result<()> {
    if controls.is_empty() {
        return Ok(());
    }
    let mut declare = |file| -> Option<VariableId> {
        let taken = controls.iter().zip(registers).filter(|(control, _)| control.file == file);
        Some(module.add_constant_file(file, taken.map(|(_, register)| register + 1).max()?))
    };
    let files = [declare(ConstantFile::Integer), declare(ConstantFile::Bool)];
    let mut remaining = controls.iter().zip(registers).peekable();
    edit_entry(module, |copier, index, _| {
        let Some((control, &register)) = remaining.next_if(|(control, _)| control.test == index) else {
            return Ok(false);
        };
        let counter = control.counter.map(|counter| copier.value(counter));
        let (builder, is_bool) = (&mut copier.builder, control.file == ConstantFile::Bool);
        let (element, lane) = if is_bool { (register / 4, register % 4) } else { (register, 0) };
        let (file, element) = (files[usize::from(is_bool)].expect("it was declared"), builder.u32(element));
        let vector = builder.load(Type::new(Scalar::I32, 4), file, &[element]);
        let value = builder.lane(vector, lane as u8);
        let condition = match counter {
            Some(counter) if counter.ty().scalar.is_float() => {
                let bound = builder.convert(Op::SToF, value, counter.ty().scalar);
                builder.binary(control.comparison, counter, bound)
            }
            Some(counter) => builder.binary(control.comparison, counter, value),
            None => builder.with_bits(control.comparison, value, 0),
        };
        copier.labels[index] = builder.begin_if(condition, Hint::Keep);
        Ok(true)
    })?;
    super::remove_dead_code(module)
}
