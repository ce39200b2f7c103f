//! The order in which static variables get their first values.
//!
//! It is that of their declarations, but a variable comes early if an initializer needs it:
//!
//! ```text
//! float next();
//! static float first = next();
//! float next() { static float count = 3; return ++count; }
//! ```

use prismc_base::{Arena, sort_by_key};
use prismc_ir::{self as ir, Detail, Module};

use crate::tree::{Program, Variable, VariableId};

#[derive(Clone, Copy)]
pub(super) struct Initializer {
    pub(super) variable: VariableId,
    pub(super) memory: ir::VariableId,
    pub(super) function: ir::FunctionId,
}

enum Step {
    /// Looks for what a function needs.
    Visit(ir::FunctionId),
    Run(ir::FunctionId),
}

/// The functions of `initializers`, in the order in which they are to run.
pub(super) fn order(program: &Program, module: &Module, initializers: &[Initializer]) -> Vec<ir::FunctionId> {
    if initializers.len() < 2 {
        return initializers.iter().map(|initializer| initializer.function).collect();
    }
    let mut of_memory = Arena::filled(None, module.variables.len());
    let mut is_initializer = Arena::filled(false, module.functions.len());
    for initializer in initializers {
        of_memory[initializer.memory] = Some(initializer);
        is_initializer[initializer.function] = true;
    }
    let mut is_visited = Arena::filled(false, module.functions.len());
    let (mut steps, mut order) = (Vec::new(), Vec::new());
    let mut declared: Vec<_> = initializers.iter().collect();
    sort_by_key(&mut declared, |initializer| initializer.variable);
    for first in declared {
        steps.push(Step::Visit(first.function));
        while let Some(step) = steps.pop() {
            match step {
                Step::Run(id) => order.push(id),
                Step::Visit(id) if std::mem::replace(&mut is_visited[id], true) => {}
                Step::Visit(id) => {
                    steps.extend(is_initializer[id].then_some(Step::Run(id)));
                    for instruction in &module.functions[id].instructions {
                        if let Detail::Function(callee) = instruction.detail {
                            steps.push(Step::Visit(callee));
                        }
                    }
                    for named in module.functions[id].variables().filter_map(|memory| of_memory[memory]) {
                        if may_precede(&program[named.variable], &program[first.variable]) {
                            steps.push(Step::Visit(named.function));
                        }
                    }
                }
            }
        }
    }
    order
}

/// A global that is computed further down the file has to wait, since it may need `first` itself.
fn may_precede(named: &Variable, first: &Variable) -> bool {
    // Expressions are numbered as they are checked: a static member's at its definition, and an
    // instance's where it is first named.
    let is_earlier = named.initializer.is_none() || named.initializer < first.initializer;
    is_earlier || named.value.is_some() || named.is_in_function
}
