//! What one scan over all expressions tells before anything is lowered.

use prismc_base::Arena;

use super::uniforms::is_interface;
use crate::tree::{
    Contents, Direction, Entry, ExpressionId, ExpressionKind, Program, Reshape, Storage, Type, TypeId,
    VariableId,
};

pub(super) struct Survey {
    /// Whether anything stores to the variable, its initializer aside. If not, it needs no memory.
    pub(super) written: Arena<VariableId, bool>,
    /// The classes whose objects are used through an interface.
    pub(super) classes: Vec<TypeId>,
}

impl Survey {
    pub(super) fn new(program: &Program, entry: &Entry) -> Survey {
        let written = Arena::filled(false, program.variables.len());
        let mut survey = Survey { written, classes: Vec::new() };
        for expression in program.expressions.values() {
            match expression.kind {
                ExpressionKind::Assign { target, .. } | ExpressionKind::Modify { target, .. } => {
                    survey.note_store(program, target);
                }
                ExpressionKind::Call { arguments, .. } | ExpressionKind::Intrinsic { arguments, .. } => {
                    for argument in program[arguments].iter().filter(|found| found.direction != Direction::In)
                    {
                        survey.note_store(program, argument.value);
                        if matches!(program.types.get(argument.passed), Type::Interface(_)) {
                            survey.note_class(program, program[argument.value].ty);
                        }
                    }
                }
                ExpressionKind::Convert { operand, reshape: Reshape::Interface } => {
                    survey.note_class(program, program[operand].ty);
                }
                _ => {}
            }
        }
        let globals =
            program.variables.iter().filter(|(_, variable)| matches!(variable.storage, Storage::Uniform(_)));
        let parameters = program[program[entry.function].parameters].iter().copied();
        if globals.map(|(id, _)| id).chain(parameters).any(|id| is_interface(program, id)) {
            let classes = program.types.structs.iter().filter(|(_, class)| !class.interfaces.is_empty());
            let classes = classes.filter_map(|(id, _)| program.types.find(Type::Struct(id)));
            classes.for_each(|class| survey.note_class(program, class));
        }
        survey
    }

    fn note_store(&mut self, program: &Program, mut target: ExpressionId) {
        loop {
            target = match program[target].kind {
                ExpressionKind::Variable(variable) => return self.written[variable] = true,
                // A store into a resource leaves the variable that names it as it was.
                ExpressionKind::Index { base, .. } if program.types.object(program[base].ty).is_some() => {
                    return;
                }
                ExpressionKind::Field { base, .. }
                | ExpressionKind::Bits { base, .. }
                | ExpressionKind::Index { base, .. }
                | ExpressionKind::Swizzle { base, .. }
                | ExpressionKind::Convert { operand: base, .. } => base,
                _ => return,
            };
        }
    }

    fn note_class(&mut self, program: &Program, class: TypeId) {
        if !program.types.contents(class).contains(Contents::INTERFACES) && !self.classes.contains(&class) {
            self.classes.push(class);
        }
    }
}

/// Whether evaluating an expression may do more than give a value.
pub(super) fn has_effects(program: &Program, expression: ExpressionId) -> bool {
    let any = |operands: &[ExpressionId]| operands.iter().any(|&operand| has_effects(program, operand));
    use ExpressionKind::*;
    match program[expression].kind {
        Constant(_) | Effect | Variable(_) | Previous => false,
        Assign { .. } | Modify { .. } | Call { .. } => true,
        Field { base, .. } | Bits { base, .. } | Swizzle { base, .. } | Contents(base) | Heap(base) => {
            any(&[base])
        }
        Convert { operand, .. } | Unary { operand, .. } => any(&[operand]),
        Index { base: left, index: right } | Binary { left, right, .. } => any(&[left, right]),
        Select { condition, accept, reject } | Conditional { condition, accept, reject } => {
            any(&[condition, accept, reject])
        }
        Construct(operands) | Chain(operands) => any(&program[operands]),
        Intrinsic { arguments, .. } => program[arguments].iter().any(|argument| {
            let is_object = program.types.object(argument.passed).is_some();
            is_object || argument.direction != Direction::In || any(&[argument.value])
        }),
    }
}
