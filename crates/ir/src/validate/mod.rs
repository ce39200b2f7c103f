//! Checks the invariants that passes and back ends rely on.

mod structure;
mod types;

use prismc_base::{Diagnostic, Result};

use crate::Module;

/// An invariant that doesn't hold, in words.
type Check<T = ()> = std::result::Result<T, &'static str>;

fn require(condition: bool, otherwise: &'static str) -> Check {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// Checks each function's structure, the scope of its values, and the types of its instructions.
pub fn validate(module: &Module) -> Result<()> {
    for function in module.functions.values() {
        let fault = |index: usize, problem: &str| {
            let op = function.instructions.get(index).map_or("end", |instruction| instruction.op.name());
            Diagnostic::internal(format!("invalid IR in `{}`, at {index} ({op}): {problem}", function.name))
        };
        structure::check_markers(function).map_err(|(index, problem)| fault(index, problem))?;
        let mut scopes = structure::Scopes::new(module, function);
        for (index, instruction) in function.instructions.iter().enumerate() {
            let checked = scopes.check(index).and_then(|()| types::check(module, function, instruction));
            checked.map_err(|problem| fault(index, problem))?;
        }
    }
    Ok(())
}
