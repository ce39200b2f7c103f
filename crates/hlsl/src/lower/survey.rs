//! What one scan over all expressions tells before anything is lowered.

use std::cell::OnceCell;

use prismc_base::Arena;

use super::uniforms::is_interface;
use crate::tree::{
    Contents, Direction, Entry, ExpressionId, ExpressionKind, Program, Reshape, Storage, Type, TypeId,
    VariableId,
};

pub(super) struct Survey {
    /// The last expression in the source that stores to the variable.
    last_store: Arena<VariableId, Option<ExpressionId>>,
    last_interface_store: OnceCell<Option<ExpressionId>>,
    /// The classes whose objects are used through an interface.
    pub(super) classes: Vec<TypeId>,
}

impl Survey {
    pub(super) fn new(program: &Program, entry: &Entry) -> Survey {
        let last_store = Arena::filled(None, program.variables.len());
        let mut survey = Survey { last_store, last_interface_store: OnceCell::new(), classes: Vec::new() };
        for (id, expression) in program.expressions.iter() {
            match expression.kind {
                ExpressionKind::Assign { target, .. } | ExpressionKind::Modify { target, .. } => {
                    survey.note_store(program, target, id);
                }
                ExpressionKind::Call { arguments, .. } | ExpressionKind::Intrinsic { arguments, .. } => {
                    for argument in program[arguments].iter().filter(|found| found.direction != Direction::In)
                    {
                        survey.note_store(program, argument.value, id);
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

    /// Whether anything stores to the variable, its initializer aside. If not, it needs no memory.
    pub(super) fn is_written(&self, variable: VariableId) -> bool {
        self.last_store[variable].is_some()
    }

    pub(super) fn is_written_after(&self, variable: VariableId, expression: ExpressionId) -> bool {
        self.last_store[variable] > Some(expression)
    }

    /// Whether a variable that holds an interface is stored to after that expression, or anywhere.
    pub(super) fn assigns_interface(&self, program: &Program, after: Option<ExpressionId>) -> bool {
        *self.last_interface_store.get_or_init(|| {
            let holds =
                |id: VariableId| program.types.contents(program[id].ty).contains(Contents::INTERFACES);
            self.last_store.iter().filter_map(|(id, store)| store.filter(|_| holds(id))).max()
        }) > after
    }

    fn note_store(&mut self, program: &Program, target: ExpressionId, store: ExpressionId) {
        if let Some(variable) = root(program, target) {
            self.last_store[variable] = Some(store);
        }
    }

    fn note_class(&mut self, program: &Program, class: TypeId) {
        if !program.types.contents(class).contains(Contents::INTERFACES) && !self.classes.contains(&class) {
            self.classes.push(class);
        }
    }
}

/// The variable that a place is a part of.
pub(super) fn root(program: &Program, mut place: ExpressionId) -> Option<VariableId> {
    loop {
        place = match program[place].kind {
            ExpressionKind::Variable(variable) => return Some(variable),
            // A store into a resource leaves the variable that names it as it was.
            ExpressionKind::Index { base, .. } if program.types.object(program[base].ty).is_some() => {
                return None;
            }
            ExpressionKind::Field { base, .. }
            | ExpressionKind::Bits { base, .. }
            | ExpressionKind::Index { base, .. }
            | ExpressionKind::Swizzle { base, .. }
            | ExpressionKind::Convert { operand: base, .. } => base,
            _ => return None,
        };
    }
}

/// Whether evaluating an expression may do more than give a value.
pub(super) fn has_effects(program: &Program, expression: ExpressionId) -> bool {
    any_part(program, expression, &mut |kind| match *kind {
        ExpressionKind::Assign { .. } | ExpressionKind::Modify { .. } | ExpressionKind::Call { .. } => true,
        ExpressionKind::Intrinsic { arguments, .. } => program[arguments].iter().any(|argument| {
            program.types.object(argument.passed).is_some() || argument.direction != Direction::In
        }),
        _ => false,
    })
}

/// Whether `test` holds for an expression or for any within it. Constants aren't tested.
pub(super) fn any_part(
    program: &Program,
    expression: ExpressionId,
    test: &mut dyn FnMut(&ExpressionKind) -> bool,
) -> bool {
    use ExpressionKind::*;
    let kind = &program[expression].kind;
    let operands: &[_] = match *kind {
        Constant(_) | Effect | Previous => return false,
        Variable(_) => return test(kind),
        Call { arguments, .. } | Intrinsic { arguments, .. } => {
            return test(kind) || program[arguments].iter().any(|it| any_part(program, it.value, test));
        }
        Field { base, .. } | Bits { base, .. } | Swizzle { base, .. } | Contents(base) | Heap(base) => {
            &[base]
        }
        Convert { operand, .. } | Unary { operand, .. } => &[operand],
        Index { base: left, index: right } | Binary { left, right, .. } => &[left, right],
        Assign { target, value } | Modify { target, value, .. } => &[target, value],
        Select { condition, accept, reject } | Conditional { condition, accept, reject } => {
            &[condition, accept, reject]
        }
        Construct(operands) | Chain(operands) => &program[operands],
    };
    test(kind) || operands.iter().any(|&operand| any_part(program, operand, test))
}
