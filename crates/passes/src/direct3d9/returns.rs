//! Direct3D 9 can't return early, and can't write an output in a branch that is flattened. So the entry
//! point keeps its outputs in locals, and writes them once, at its end.
//!
//! ```text
//! if c { o = A; return }; o = B; return
//! ^b = block { if c { l = A; exit ^b }; l = B }; o = l; return
//! ```

use prismc_base::{Arena, Position};
use prismc_ir::{Detail, Module, Op, Storage, Type, VariableId};

use crate::copier::Copier;

/// The local that stands in for an output, the lanes that are stored to it, and where that last happens.
#[derive(Clone, Copy)]
struct StandIn {
    local: VariableId,
    ty: Type,
    mask: u8,
    position: Position,
}

pub(super) fn unify(module: &mut Module) {
    let entry = module.entry;
    let Some((_, body)) = module.functions[entry].instructions.split_last() else { return };
    if !body.iter().any(|instruction| instruction.op == Op::Return) {
        return;
    }
    let source = std::mem::take(&mut module.functions[entry]);
    let mut outputs = Arena::filled(None, module.variables.len());
    let mut copier = Copier::new(module, &source);
    let block = copier.builder.begin_block();
    for (index, instruction) in source.instructions.iter().enumerate() {
        let (operands, builder) = (copier.enter(index), &mut copier.builder);
        let is_output = |&id: &VariableId| matches!(builder.module.variables[id].storage, Storage::Output(_));
        match (instruction.op, &operands[..], instruction.detail) {
            (Op::Return, ..) => builder.exit(block, &[]),
            (Op::Store, &[value, root], Detail::Mask(mask))
                if let Some(id) = root.variable().filter(is_output) =>
            {
                let (ty, position) = (value.ty(), instruction.position);
                let stand_in = outputs[id].get_or_insert_with(|| StandIn {
                    local: builder.module.add_local(ty),
                    ty,
                    mask,
                    position,
                });
                (stand_in.mask, stand_in.position) = (stand_in.mask | mask, position);
                builder.store_lanes(stand_in.local, &[], value, mask);
            }
            _ => copier.copy(index, &operands),
        }
    }
    let mut builder = copier.builder;
    builder.end();
    for (output, &stand_in) in outputs.iter() {
        let Some(StandIn { local, ty, mask, position }) = stand_in else { continue };
        builder.position = position;
        let value = builder.load(ty, local, &[]);
        builder.store_lanes(output, &[], value, mask);
    }
    builder.return_values(&[]);
    module.functions[entry] = builder.finish();
}
