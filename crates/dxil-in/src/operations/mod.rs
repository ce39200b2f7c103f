//! The `dx.op` calls. The first operand is the opcode, so the others count from one, as in DXIL's documentation.

mod buffers;
mod handles;
mod math;
mod rays;
mod stages;
mod table;
mod textures;
mod varyings;
mod waves;

use prismc_base::Result;

pub(crate) use stages::dispatched_payload;
pub(crate) use varyings::pass_control_point;

use crate::error::{invalid, unsupported};
use crate::lift::Lifter;

const NO_FORM: &str = "it has no form for this type";

pub(crate) fn lift(call: &mut Lifter<'_, '_>) -> Result<()> {
    let opcode = call.constant(0)?;
    let operation = table::operation(opcode).ok_or_else(|| match opcode {
        141..=161 | 213 => unsupported("the operations of ray pipelines"),
        174..=177 => unsupported("sampler feedback operations"),
        238..=243 | 246..=253 => unsupported("the operations of work graphs"),
        _ => unsupported(format_args!("operations such as number {opcode}")),
    })?;
    let stage = call.builder.module.profile.stage;
    let lifted = match operation.is_allowed_in(stage) {
        true => (operation.lift)(call),
        false => Err(invalid(format!("{} shaders don't have this operation", stage.name()))),
    };
    lifted.map_err(|mut error| {
        error.message = format!("`{}`: {}", operation.name, error.message);
        error
    })
}

/// Whether an operation can tell which other lanes run it.
pub(crate) fn is_convergent(opcode: u64) -> bool {
    table::operation(opcode).is_some_and(|operation| operation.is_convergent())
}
