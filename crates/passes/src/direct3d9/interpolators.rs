//! What Direct3D 9 does between the stages, for a target that passes varyings on as they are.

use prismc_base::{Model, Stage};
use prismc_ir::{Data, Detail, Module, Op, Sampling, Scalar, Storage, Type, Value};

use crate::copier::Copier;
use crate::fixed_state::is_named;

const WHOLE: Type = Type::F32.with_lanes(4);

/// From model 2 on, colours are sampled at the centroid.
pub(super) fn sample_colours(module: &mut Module) {
    let is_sampled = module.profile.stage == Stage::Pixel && module.profile.model >= Model(2, 0);
    for variable in module.variables.values_mut().filter(|_| is_sampled) {
        if let Storage::Input(varying) = &mut variable.storage
            && is_named(varying, "COLOR")
        {
            varying.sampling = Sampling::Centroid;
        }
    }
}

/// A pixel shader may declare more lanes than the vertex shader does, so each output gets all four.
pub(super) fn widen_outputs(module: &mut Module) {
    for variable in module.variables.values_mut() {
        if matches!(&variable.storage, Storage::Output(varying) if varying.builtin.is_none())
            && matches!(module.data[variable.data], Data::Leaf { ty: Type { scalar: Scalar::F32, .. }, .. })
        {
            variable.data = module.data.leaf(WHOLE);
        }
    }
}

/// Replaces a store to a vertex shader's output. Before model 3 it clamps a colour, and the lanes that
/// [`widen_outputs`] has added get those of (0, 0, 0, 1).
pub(super) fn replace_store(copier: &mut Copier, index: usize, operands: &[Value]) -> bool {
    let (instruction, builder) = (&copier.source.instructions[index], &mut copier.builder);
    let (Op::Store, Detail::Mask(mut mask), &[mut value, root]) =
        (instruction.op, instruction.detail, operands)
    else {
        return false;
    };
    let Some(variable) = root.variable().map(|id| &builder.module.variables[id]) else { return false };
    let (Storage::Output(varying), &Data::Leaf { ty, .. }) =
        (&variable.storage, &builder.module.data[variable.data])
    else {
        return false;
    };
    if is_named(varying, "COLOR") && builder.module.profile.model < Model(3, 0) && ty.scalar.is_float() {
        value = builder.unary(Op::Saturate, value);
    }
    if ty == WHOLE {
        let (given, [zero, one]) = (value.ty(), [0.0, 1.0].map(|number| builder.float(Type::F32, number)));
        let filler = |lane| (if lane == 3 { one } else { zero }, 0);
        value =
            builder.shuffle((0..4).map(|lane| if lane < given.lanes { (value, lane) } else { filler(lane) }));
        mask |= WHOLE.mask() & !given.mask();
    }
    builder.store_lanes(root, &[], value, mask);
    true
}
