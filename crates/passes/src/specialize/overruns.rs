//! Constant indices that are out of bounds.
//!
//! FXC refuses one, unless it stands in an unrolled loop after a jump that a run-time test decides:
//!
//! ```text
//! float4 a[3];
//! [unroll] for (int i = 0; i < 4; ++i) { if (i >= count) break; sum += a[i]; }
//! ```
//!
//! An access to a local is judged at once, since it vanishes. Any other waits for the check of live
//! instructions, and a load that is excused carries `Flags::UNCHECKED` until then.

use std::ops::Range;

use prismc_base::Result;
use prismc_ir::{Data, Flags, Function, Instruction, Module, Op, Type, Value};

use super::Walker;
use crate::check;

impl Walker<'_, '_> {
    /// Gives the `ty` that an access past the end of a local has.
    #[cold]
    pub(super) fn overrun_local(&mut self, ty: Type) -> Result<Value> {
        match self.mode.fxc_limits {
            true if !self.trip_may_not_run() => Err(check::out_of_bounds(self.builder.position)),
            // An undefined number would be refused as one that was never assigned.
            true if !matches!(ty, Type::VOID | Type::HANDLE) => Ok(self.builder.zero(ty)),
            _ => Ok(self.builder.undefined(ty)),
        }
    }

    /// Excuses the loads among some instructions of the output.
    pub(super) fn excuse_overruns(&mut self, indices: Range<usize>) {
        for index in indices {
            let function = &mut self.builder.function;
            let load = &function.instructions[index];
            if load.op == Op::Load && is_unexcused_overrun(self.builder.module, function, load) {
                function.instructions[index].flags |= Flags::UNCHECKED;
            }
        }
    }
}

/// Of a load or a store.
pub(crate) fn is_unexcused_overrun(module: &Module, function: &Function, instruction: &Instruction) -> bool {
    if instruction.op == Op::Load && instruction.flags.contains(Flags::UNCHECKED) {
        return false;
    }
    let access = function.access(instruction).expect("it is a load or a store");
    let mut data = function.resource(access.root).map(|root| module.variables[root.variable].data);
    access.path.iter().any(|&step| {
        let (Some(outer), index) = (data, module.constants.splat(step)) else { return false };
        data = module.data.child(outer, index.unwrap_or(0));
        matches!(module.data[outer], Data::Array { length: length @ 1.., .. } if index >= Some(length.into()))
    })
}
