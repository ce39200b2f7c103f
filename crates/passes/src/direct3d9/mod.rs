//! The rules of shader models 1 to 3, for what comes from HLSL. They run before [`run`](crate::run).
//!
//! Which registers a uniform gets depends on the code: on how much of it is read once loops are
//! unrolled, and on whether it counts a loop or decides a branch. SPIR-V has to bind as bytecode does,
//! so [`prepare`] decides all that without knowing the target.
//!
//! | Module | Its part |
//! |---|---|
//! | `returns`, `jumps` | Remove early returns, `switch` and `continue` |
//! | `unrolling`, `breaks` | Which loops stay loops; how one ends early where the profile can't break |
//! | `statics` | Loops and branches that `i` and `b` registers control |
//! | `reads`, `floats` | Uniforms and varyings, which hold only floats |
//! | `mirrors` | Local arrays that only copy a uniform |
//! | `constants`, `samplers` | FXC's choice of registers |
//! | `level9` | The same for a feature level, as a map from model 4's registers |
//! | `arrays` | Indexing, where the machine has none |
//! | `arithmetic`, `interpolators` | The machine's corner cases, and what it does between the stages, for other targets |
//!
//! Integers stay integers in the IR. An `UNCHECKED` conversion from a float says that the float is
//! whole already, and an `UNCHECKED` test against zero that it is 0 or 1.

mod arithmetic;
mod arrays;
mod breaks;
mod constants;
mod floats;
mod interpolators;
mod jumps;
pub mod level9;
mod mirrors;
mod reads;
mod returns;
mod samplers;
mod statics;
mod unrolling;

use prismc_base::{Diagnostics, Model, Profile, Result, Stage, Variant};
use prismc_ir::{Module, Resource, Target, VariableId};

use crate::copier::edit_entry;
pub use crate::counted::{Counted, MOST_TRIPS, Trips};
use crate::specialize::{Mode, specialize};
use crate::sweep::{sweep, sweep_again};
use crate::{Liveness, MOST_ROUNDS, bounds, check, must_unroll, rewrite};
pub use reads::number_at;
pub use statics::{LONG_BRANCH, takes_a_slot};

/// A target that changes nothing.
const NEUTRAL: Target = Target {
    expands: |_, _| false,
    spell_out_corner_cases: false,
    returns: true,
    fallthrough: true,
    nesting: usize::MAX,
    flattening: prismc_ir::Flattening::Never,
};

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub fxc_limits: bool,
    /// Whether the output is Direct3D 9's bytecode, which can index only a vertex shader's constants.
    pub for_bytecode: bool,
    /// Whether a stage may read fewer lanes of a varying than there are, as in Vulkan but in no shading language.
    pub widens_outputs: bool,
}

/// The control flow that a profile has.
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    /// How deep loops nest. Zero where there are no `i` and `b` registers.
    pub loop_depth: usize,
    /// Whether computed values can branch and break.
    pub is_dynamic: bool,
}

impl Flow {
    pub fn of(Profile { stage, model, variant }: Profile) -> Flow {
        let (loop_depth, is_dynamic) = match (stage, model, variant) {
            (_, Model(3, _), _) | (Stage::Vertex, _, Variant::A | Variant::Level9_3) => (4, true),
            (Stage::Vertex, Model(2.., _), _) => (1, false),
            _ => (0, false),
        };
        Flow { loop_depth, is_dynamic }
    }
}

/// Gives the uniforms and samplers their registers, and makes the code read those.
pub fn prepare(module: &mut Module, rules: Rules, diagnostics: &mut Diagnostics) -> Result<()> {
    shape(module, rules, diagnostics)?;
    constants::bind(module, rules)?;
    samplers::bind(module, rules)?;
    if rules.for_bytecode { arrays::remove_indexing(module, rules) } else { imitate(module, rules) }
}

fn imitate(module: &mut Module, rules: Rules) -> Result<()> {
    interpolators::sample_colours(module);
    if rules.widens_outputs {
        interpolators::widen_outputs(module);
    }
    edit_entry(module, |copier, index, operands| {
        Ok(arithmetic::replace(copier, index, operands)
            || interpolators::replace_store(copier, index, operands))
    })
}

/// Inlines, unrolls, and leaves only what is live.
fn shape(module: &mut Module, rules: Rules, diagnostics: &mut Diagnostics) -> Result<()> {
    if rules.fxc_limits {
        check::recursion(module)?;
    }
    rewrite(module, |module, _, function| Ok(jumps::simplify(module, function)))?;
    returns::unify(module);
    let (flow, fxc_limits) = (Flow::of(module.profile), rules.fxc_limits);
    let mut round = 0;
    let liveness = loop {
        round += 1;
        let mut again = specialize(
            module,
            Mode { target: &NEUTRAL, fxc_limits, reshape: true, expansion: crate::limits::EXPANSION },
        )?;
        let liveness = Liveness::new(module, &module.functions[module.entry]);
        let counts_only = flow.loop_depth > 0 && !flow.is_dynamic;
        if round == 1 && counts_only && breaks::defer(module, &liveness.outline)? {
            continue;
        }
        if round < MOST_ROUNDS {
            again |= liveness.request_unrolling(&mut module.functions[module.entry], fxc_limits);
            again |= unrolling::request(module, &liveness, flow, fxc_limits);
            // FXC bounds every loop where a profile has none, and in a feature level's vertex shader.
            let bounds_all = flow.loop_depth == 0 || module.profile.model >= Model(4, 0);
            let is_wanted = |hint| bounds_all || must_unroll(hint, fxc_limits);
            again |= bounds::infer(module, module.entry, &liveness.outline, is_wanted)?;
        }
        if !again || round == MOST_ROUNDS {
            break liveness;
        }
    };
    check::source_rules(module, std::slice::from_ref(&liveness), fxc_limits, diagnostics)?;
    unrolling::give_up(&mut module.functions[module.entry]);
    rewrite(module, |module, _, function| {
        // A sweep folds, which may leave a load without a reader.
        let swept = sweep(module, function, &liveness, &NEUTRAL)?;
        sweep_again(module, swept, &NEUTRAL)
    })
}

fn resource(module: &Module, id: VariableId) -> &Resource {
    module.variables[id].resource().expect("a handle is a resource's")
}

fn remove_dead_code(module: &mut Module) -> Result<()> {
    rewrite(module, |module, _, function| sweep(module, function, &Liveness::new(module, function), &NEUTRAL))
}
