//! IR to IR: from what a front end wrote to what a back end can take.
//!
//! Each pass copies one function into another through the builder, which folds constants and numbers
//! values on the way. [`run`] is the whole schedule.

mod bounds;
mod cheap_loops;
mod check;
mod copier;
mod counted;
pub mod direct3d9;
mod exits;
pub mod fixed_state;
mod flatten;
mod limits;
mod mark;
mod registers;
mod specialize;
mod sweep;
mod trace;

use std::fmt::Write;

use prismc_base::{Diagnostics, Model, Result};
use prismc_ir::{Detail, Function, FunctionId, Hint, Module, Target};

pub use mark::Liveness;
use specialize::Mode;

/// One round finds the loops that must be unrolled, and the next unrolls them. More are only needed
/// where unrolling reveals that a value never changes, and that in turn bounds a loop.
const MOST_ROUNDS: usize = 4;

#[derive(Debug, Default)]
pub struct Options<'a> {
    /// Refuse what FXC can't compile.
    pub fxc_limits: bool,
    /// Whether a register that the source gave to an unused resource stays taken, as in FXC.
    pub reserve_unused_registers: bool,
    /// Whether two used resources may have one register, as `dxc -spirv` allows.
    pub share_registers: bool,
    /// Whether to unroll unasked the loops that get simpler by it, as FXC does.
    pub unrolls_cheap_loops: bool,
    /// Receives the module after each pass.
    pub dump_ir: Option<&'a mut String>,
    /// Receives each entry point after exit lowering, with its trampolines marked.
    pub dump_structure: Option<&'a mut String>,
}

/// Leaves the module as `docs/ir.md` promises to back ends.
pub fn run(
    module: &mut Module,
    target: &Target,
    options: &mut Options,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    options.passed("front end", module)?;
    if options.fxc_limits || module.profile.model >= Model(6, 0) {
        check::recursion(module)?;
    }
    let mode =
        Mode { target, fxc_limits: options.fxc_limits, reshape: true, expansion: limits::expansion(module) };

    let liveness = specialize_and_unroll(module, mode, options)?;
    check::source_rules(module, &liveness, options.fxc_limits, diagnostics)?;

    rewrite(module, |module, id, function| sweep::sweep(module, function, &liveness[id.0 as usize], target))?;
    options.passed("legalize", module)?;

    let lowered = lower_exits(module, mode, options)?;
    rewrite(module, |module, _, function| flatten_and_sweep(module, function, target, lowered))?;
    check::nesting(module, target)?;
    registers::assign(module, options)?;
    options.passed("sweep", module)
}

/// Specializes until no further loop is to be unrolled, and gives the liveness of each entry point.
fn specialize_and_unroll(
    module: &mut Module,
    mode: Mode<'_>,
    options: &mut Options,
) -> Result<Vec<Liveness>> {
    let mut liveness = Vec::new();
    for round in 1..=MOST_ROUNDS {
        let mut again = specialize::specialize(module, mode)?;
        options.passed("specialize", module)?;
        liveness = module.functions.values().map(|function| Liveness::new(module, function)).collect();
        if round == 1 && options.unrolls_cheap_loops {
            for (id, liveness) in module.functions.ids().zip(&liveness) {
                for marker in cheap_loops::find(module, &module.functions[id], liveness) {
                    module.functions[id].instructions[marker].detail = Detail::Hint(Hint::Unroll);
                    again = true;
                }
            }
        }
        for (function, liveness) in module.functions.values_mut().zip(&liveness) {
            again |= round < MOST_ROUNDS && liveness.request_unrolling(function, options.fxc_limits);
        }
        if round < MOST_ROUNDS && module.profile.model < Model(6, 0) {
            for (id, liveness) in module.functions.ids().zip(&liveness) {
                let is_wanted = |hint| must_unroll(hint, options.fxc_limits);
                again |= bounds::infer(module, id, &liveness.outline, is_wanted)?;
            }
        }
        if !again {
            break;
        }
    }
    Ok(liveness)
}

/// Tells whether any jump had to be lowered.
fn lower_exits(module: &mut Module, mode: Mode<'_>, options: &mut Options) -> Result<bool> {
    let mut lowered = false;
    rewrite(module, |module, _, function| {
        let lowering = exits::lower(module, function);
        if let Some(out) = &mut options.dump_structure {
            out.push_str(&exits::print(module, function, lowering.as_ref()));
        }
        lowered |= lowering.is_some();
        Ok(lowering.map_or_else(|| std::mem::take(function), |lowering| lowering.function))
    })?;
    if lowered {
        specialize::specialize(module, Mode { reshape: false, ..mode })?;
        options.passed("exit lowering", module)?;
    }
    Ok(lowered)
}

fn flatten_and_sweep(
    module: &mut Module,
    function: &mut Function,
    target: &Target,
    lowered: bool,
) -> Result<Function> {
    match flatten::flatten(module, function, target) {
        None if !lowered => sweep::sweep_again(module, std::mem::take(function), target),
        flattened => {
            let function = flattened.as_ref().unwrap_or(function);
            sweep::sweep(module, function, &Liveness::new(module, function), target)
        }
    }
}

/// Replaces each function with what `pass` makes of it.
fn rewrite(
    module: &mut Module,
    mut pass: impl FnMut(&mut Module, FunctionId, &mut Function) -> Result<Function>,
) -> Result<()> {
    for id in module.functions.ids() {
        let mut function = std::mem::take(&mut module.functions[id]);
        module.functions[id] = pass(module, id, &mut function)?;
    }
    Ok(())
}

/// Whether a loop has to be unrolled, where `[unroll]` is an order or only a wish.
fn must_unroll(hint: Hint, is_order: bool) -> bool {
    hint == Hint::MustUnroll || hint == Hint::Unroll && is_order
}

impl Options<'_> {
    fn passed(&mut self, pass: &str, module: &Module) -> Result<()> {
        if let Some(out) = &mut self.dump_ir {
            writeln!(out, "; after {pass}\n{module}").expect("strings grow");
        }
        if cfg!(debug_assertions) {
            prismc_ir::validate(module).map_err(|error| error.with_note(format!("after {pass}")))?;
        }
        Ok(())
    }
}
