//! IR to SPIR-V for Vulkan. `docs/vulkan.md` says what an application sees.
//!
//! The module is written in one pass over the code. A type, a constant, a variable or a capability is
//! declared when the code first needs it, so nothing unused is declared, and the order is always the same.
//!
//! Every integer value is unsigned, and the op gives the sign. A signed type appears only where the
//! application can see it, in buffers, varyings and images, and values are cast on their way in and out.
//!
//! | Module | Its job |
//! |---|---|
//! | `binary` | Words, ids and sections. It knows only the IR's types |
//! | `interface` | Variables: their layouts, bindings, locations and built-ins |
//! | `code` | Instructions |
//! | `stage` | The entry point: its execution modes, and what surrounds its code |

mod binary;
mod code;
mod debug;
mod interface;
mod options;
mod stage;
mod writer;

use prismc_base::{Result, SourceLines, Stage};
use prismc_ir::{Module, Op, Target, Type};

pub use code::RASTERIZER_SAMPLES_ID;
pub use interface::Placement;
pub use options::{Bindings, Conventions, Native, Options, Pin, Shift, Version};

/// What the passes must make of `module` for [`write`].
pub fn target(module: &Module) -> Target {
    Target {
        expands,
        spell_out_corner_cases: true,
        // These have code after the entry point's own.
        returns: module.profile.stage != Stage::Hull && !stage::has_ordered_views(module),
        fallthrough: true,
        flattening: prismc_ir::Flattening::Never,
        nesting: 1000,
    }
}

fn expands(op: Op, ty: Type) -> bool {
    match op {
        Op::Rcp | Op::FMulLegacy | Op::Step | Op::IsResident => true,
        Op::BitCount | Op::BitReverse | Op::FindLow | Op::UFindHigh | Op::SFindHigh => ty.scalar.bits() != 32,
        Op::UBitExtract | Op::SBitExtract | Op::BitInsert => ty.scalar.bits() != 32,
        _ => false,
    }
}

/// Writes a module that has been through the passes. Given its `source`, it gets debug information.
pub fn write(module: &Module, options: &Options, source: Option<&dyn SourceLines>) -> Result<Vec<u8>> {
    let mut writer = writer::Writer::new(module, options, source)?;
    let entry = stage::write_entry_point(&mut writer)?;
    writer.out.finish(entry, options)
}
