//! Shader models 1 to 3, and the same code inside a `_4_0_level_9_x` shader.
//!
//! `prismc_passes::direct3d9` has given the uniforms their registers. Here `select` turns the IR into
//! machine code of floats alone, and the machine's passes tighten that. Nothing so far knows which swizzles
//! a profile has, or how many constants one instruction may read. `placement` only steers the allocator
//! toward lanes that suit, and `encode` makes whatever it gets legal, by splitting and with scratch
//! registers. So a poor placement costs instructions, but is never wrong.
//!
//! | Module | Its part |
//! |---|---|
//! | `limits` | What each profile has, and the errors for what doesn't fit |
//! | `varyings`, `literals` | The registers of inputs and outputs; the constants that the code defines |
//! | `swizzles` | Which lanes one instruction can compute together |
//! | `phases` | The order of texture reads in `ps_2_0` |
//! | `table`, `level9` | What tells the application or the runtime where the uniforms lie |

mod encode;
mod level9;
mod limits;
mod literals;
mod operator;
mod phases;
mod placement;
mod select;
mod swizzles;
mod table;
mod varyings;

use limits::Limits;
use prismc_base::{Position, Result};
use prismc_d3d::d3dbc::{Instruction, Program, Version};
use prismc_ir::{Flattening, Module, Op, Target, Type};

use crate::machine::{Guide, allocate_guided};
pub use level9::write_level9;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The `D3DCOMPILE_*` flags, for the constant table.
    pub compile_flags: u32,
    /// Refuse what FXC refuses, even where it has a translation.
    pub fxc_limits: bool,
}

/// What the passes have to make of a module, after `prismc_passes::direct3d9`.
pub const TARGET: Target = Target {
    expands: lacks,
    spell_out_corner_cases: false,
    returns: false,
    fallthrough: false,
    // The selector decides, since here even a loop may have to run where its branch isn't taken.
    flattening: Flattening::Never,
    nesting: 256,
};

fn lacks(op: Op, _: Type) -> bool {
    use Op::*;
    matches!(op, Exp | Log | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Pow | FRem | IsNan)
        || matches!(op, Step | FClamp | SmoothStep | Length | Normalize | Cross | Reflect | Extract | Insert)
}

/// Writes a module that the passes have prepared for [`TARGET`].
pub fn write(module: &Module, options: Options) -> Result<Program> {
    let mut program = compile(module, options, None)?;
    program.instructions.insert(0, table::describe(module, options)?.to_comment(program.version)?);
    Ok(program)
}

/// Instructions, each with the place in the source that it comes from.
type Placed = Vec<(Instruction, Position)>;

/// `position_offset` is the constant that a vertex shader of a feature level adds to its position.
fn compile(module: &Module, options: Options, position_offset: Option<u16>) -> Result<Program> {
    let limits = Limits::of(module.profile)?;
    let attempt = |batch: Option<usize>| -> Result<Program> {
        let select::Selection { mut code, mut literals, varyings, samplers } =
            select::select(module, &limits, options, position_offset)?;
        code.optimize();
        limits.check_size(&code)?;
        if let Some(batch) = batch {
            phases::gather_reads(&mut code, batch);
        }
        let cost = |operation: &_, homes: &_| placement::cost(&limits, operation, homes);
        let allocation = allocate_guided(
            &mut code,
            &Guide { cost: &cost, plenty: limits.temporaries - encode::SCRATCHES },
        );
        limits.check_allocation(&code, &allocation)?;
        let body = encode::encode(&code, &allocation, &limits, &mut literals)?;
        limits.check(&body)?;

        let mut instructions = literals.definitions();
        instructions.extend(varyings.declarations(&code));
        instructions.extend(samplers);
        instructions.extend(body.into_iter().map(|(instruction, _)| instruction));
        Ok(Program { version: Version::of(module.profile), instructions })
    };
    attempt(None).or_else(|error| {
        let batches = phases::BATCHES.iter().filter(|_| limits.has_phases && phases::may_help(&error));
        batches.map(|&batch| attempt(Some(batch))).find(Result::is_ok).unwrap_or(Err(error))
    })
}
