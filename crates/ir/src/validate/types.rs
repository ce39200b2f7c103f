//! The types of one instruction's operands and result.

use super::{Check, require};
use crate::{
    Access, Data, Detail, Function, Instruction, Module, Op, ResourceKind, Scalar, Signature, Type, Value,
};

pub(super) fn check(module: &Module, function: &Function, instruction: &Instruction) -> Check {
    let (ty, operands) = (instruction.ty, function.operands(instruction));
    let first = operands.first().map_or(Type::VOID, |operand| operand.ty());
    let alike = operands.iter().all(|operand| operand.ty() == first);
    let is_bits = first.scalar.is_integer() || first.scalar == Scalar::Bool;
    let is_number = |ty: Type, float: bool| if float { ty.scalar.is_float() } else { ty.scalar.is_integer() };
    let fits = match instruction.op.signature() {
        Signature::Float(_) | Signature::Geometric(_) => alike && ty == first && ty.scalar.is_float(),
        Signature::Integer(_) => alike && ty == first && ty.scalar.is_integer(),
        Signature::Bits(_) => alike && ty == first && is_bits,
        Signature::FloatTest(_) => alike && ty == first.with_scalar(Scalar::Bool) && first.scalar.is_float(),
        Signature::IntegerTest => alike && ty == first.with_scalar(Scalar::Bool) && is_bits,
        Signature::Measure(_) => alike && ty == first.with_lanes(1) && ty.scalar.is_float(),
        Signature::Convert(from, to) => {
            ty.lanes == first.lanes && is_number(first, from) && is_number(ty, to)
        }
        Signature::Special(..) => {
            if let Some(access) = function.access(instruction) {
                return check_access(module, function, instruction, access);
            }
            check_image(module, function, instruction)?;
            special_fits(instruction, operands, first)
        }
    };
    require(fits, "wrong types")
}

fn special_fits(instruction: &Instruction, operands: &[Value], first: Type) -> bool {
    let ty = instruction.ty;
    let is_index = |ty: Type| ty.scalar.is_integer() && ty.lanes == 1;
    let size = |ty: Type| ty.scalar.bits() * u32::from(ty.lanes);
    match (instruction.op, instruction.detail) {
        (Op::If | Op::Discard | Op::WaveAny | Op::WaveAll | Op::WaveBallot, _) => first == Type::BOOL,
        (Op::Switch, _) => is_index(first),
        (Op::Case, _) => operands.iter().all(|value| value.is_constant() && is_index(value.ty())),
        (Op::Shuffle, Detail::Lanes(lanes)) => {
            let has_lane =
                |(source, lane): (&Value, u8)| source.ty().scalar == ty.scalar && lane < source.ty().lanes;
            operands.len() == ty.lanes.into() && operands.iter().zip(lanes).all(has_lane)
        }
        (Op::Shuffle, _) => false,
        (Op::Extract, _) => ty == first.with_lanes(1) && is_index(operands[1].ty()),
        (Op::Insert, _) => ty == first && is_index(operands[1].ty()) && operands[2].ty() == ty.with_lanes(1),
        (Op::Select, _) => {
            first == ty.with_scalar(Scalar::Bool) && operands[1..].iter().all(|arm| arm.ty() == ty)
        }
        (
            Op::Precise
            | Op::NonUniform
            | Op::WaveReadFirst
            | Op::WaveRead
            | Op::WaveReduce
            | Op::QuadRead
            | Op::QuadSwap,
            _,
        ) => ty == first,
        (Op::Bitcast, _) => size(ty) == size(first) && ty.scalar.bits() > 1,
        (Op::Any | Op::All, _) => ty == Type::BOOL && first.scalar == Scalar::Bool,
        (Op::Element, _) => ty == Type::HANDLE && first == Type::HANDLE && operands[1].ty() == Type::I32,
        (Op::Declare, _) => operands[0].variable().is_some(),
        _ => true,
    }
}

/// Follows the path of a load, a store or an atomic, where its root is known.
fn check_access(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
    access: Access<'_>,
) -> Check {
    let mut ty = instruction.ty;
    if instruction.op == Op::Store {
        ty = function.operands(instruction)[0].ty();
        let masked = matches!(instruction.detail, Detail::Mask(mask) if mask != 0 && mask <= ty.mask());
        require(masked, "wrong mask")?;
    }
    let Some(root) = function.resource(access.root) else { return Ok(()) };
    let variable = &module.variables[root.variable];
    require(instruction.op == Op::Load || !variable.is_read_only(), "the variable is read-only")?;
    let mut data = variable.data;
    if module.data[data] == Data::Opaque {
        return require(
            instruction.op == Op::Atomic && access.path.len() == 2,
            "the variable has no contents",
        );
    }
    require(access.path.iter().all(|step| step.ty() == Type::I32), "a step of the path is no `i32`")?;
    let mut path = access.path;
    loop {
        match (&module.data[data], path) {
            (Data::Words { .. }, [_, _]) => return require(ty.scalar.bits() > 1, "wrong type for words"),
            (Data::Leaf { ty: leaf, .. }, []) => {
                return require(
                    *leaf == ty || *leaf == Type::HANDLE && ty == Type::VOID,
                    "wrong type for the leaf",
                );
            }
            (Data::Leaf { ty: leaf, .. }, [_]) => {
                return require(leaf.with_lanes(1) == ty, "wrong type for a lane");
            }
            (Data::Array { element, .. }, [_, ..]) => data = *element,
            (Data::Struct { .. }, [step, ..]) => {
                let member = module.constants.splat(*step).and_then(|index| module.data.child(data, index));
                data = member.ok_or("no such member")?;
            }
            _ => return Err("the path doesn't reach a leaf"),
        }
        path = &path[1..];
    }
}

/// Checks a coordinate against its image, where that is known.
fn check_image(module: &Module, function: &Function, instruction: &Instruction) -> Check {
    let operands = function.operands(instruction);
    let (coordinate, is_float) = match instruction.op {
        Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather | Op::QueryLevel => {
            (operands[2], true)
        }
        Op::ImageLoad | Op::ImageStore => (operands[1], false),
        _ => return Ok(()),
    };
    let Some(root) = function.resource(operands[0]).filter(|_| coordinate.is_present()) else {
        return Ok(());
    };
    let resource = module.variables[root.variable].resource();
    let resource =
        resource.filter(|found| matches!(found.kind, ResourceKind::Image | ResourceKind::CombinedImage));
    let image = resource.ok_or("the operand is no image")?.image;
    // A cube's texels are addressed by face, in which the layer is included.
    let has_layer = image.arrayed
        && instruction.op != Op::QueryLevel
        && (is_float || image.dimension != crate::Dimension::Cube);
    let ty = coordinate.ty();
    let fits = ty.lanes == image.dimension.axes() + u8::from(has_layer) && ty.scalar.is_float() == is_float;
    require(fits, "the coordinate doesn't fit the image")
}
