//! Indexing at run time. Only a vertex shader's constants have that, so all else becomes selects.

use prismc_base::{Budget, Limit, Result, Stage};
use prismc_ir::{Builder, Data, DataId, Flags, Module, Op, Scalar, Storage, Type, Value, Values};

use super::Rules;
use crate::copier::edit_entry;

const SELECTS: Limit = Limit::new("elements chosen among by indices that Direct3D 9 can't take", 1 << 15);

pub(super) fn budget() -> Budget {
    Budget::new(SELECTS)
}

/// Replaces the loads and stores that index a local or a table. The next pass forwards what is left.
pub(super) fn remove_indexing(module: &mut Module, rules: Rules) -> Result<()> {
    let is_array = |id| matches!(module.variables[id].storage, Storage::Local | Storage::Table(_));
    if !module.functions[module.entry].variables().any(is_array) {
        return Ok(());
    }
    let mut budget = budget();
    edit_entry(module, |copier, index, operands| {
        let (instruction, builder) = (&copier.source.instructions[index], &mut copier.builder);
        let Some(access) = copier.source.access(instruction) else { return Ok(false) };
        let (root, path) = (access.root, &operands[operands.len() - access.path.len()..]);
        let Some(variable) = root.variable().map(|id| &builder.module.variables[id]) else {
            return Ok(false);
        };
        let (data, is_table) = (variable.data, matches!(variable.storage, Storage::Table(_)));
        if !is_table && variable.storage != Storage::Local || path.iter().all(|step| step.is_constant()) {
            return Ok(false);
        }
        if is_table && builder.module.profile.stage == Stage::Vertex {
            let value = read_table(builder, instruction.ty, root, data, path, rules);
            copier.define(index, value);
            return Ok(true);
        }
        budget.spend(builder.module.data.leaves(data) as usize, instruction.position)?;
        if instruction.op == Op::Load {
            let value = load(builder, instruction.ty, root, data, &mut path.into(), 0);
            copier.define(index, value);
            return Ok(true);
        }
        let Data::Array { length, .. } = builder.module.data[data] else {
            unreachable!("a local is an array")
        };
        for element in 0..length {
            let (is_hit, element) =
                (builder.with_bits(Op::IEq, path[0], element.into()), builder.u32(element));
            let old = builder.load(operands[0].ty(), root, &[element]);
            let new = builder.select(is_hit, operands[0], old);
            builder.effect(Op::Store, &[new, root, element], instruction.detail);
        }
        Ok(true)
    })
}

/// A load of a whole vector by rounded indices, and then of its lane.
fn read_table(
    builder: &mut Builder,
    ty: Type,
    root: Value,
    mut data: DataId,
    path: &[Value],
    rules: Rules,
) -> Value {
    let mut steps = Values::new();
    for &step in path {
        if let Data::Leaf { ty, .. } = builder.module.data[data] {
            let vector = builder.load(ty, root, &steps);
            return builder.binary(Op::Extract, vector, step);
        }
        data = builder.module.data.child(data, builder.known(step).unwrap_or(0)).expect("the path is valid");
        steps.push(floor_index(builder, step, rules));
    }
    builder.load(ty, root, &steps)
}

/// Loads with every step from `depth` on made constant. `data` is what the earlier steps reach.
fn load(
    builder: &mut Builder,
    ty: Type,
    root: Value,
    data: DataId,
    path: &mut Values,
    depth: usize,
) -> Value {
    let Some(&step) = path.get(depth) else { return builder.load(ty, root, path) };
    match (&builder.module.data[data], builder.known(step)) {
        (&Data::Leaf { ty, .. }, _) => {
            let vector = builder.load(ty, root, &path[..depth]);
            builder.binary(Op::Extract, vector, step)
        }
        (&Data::Array { element, length, .. }, None) => {
            let chosen = choose(builder, step, length, |builder, index| {
                path[depth] = builder.u32(index);
                load(builder, ty, root, element, path, depth + 1)
            });
            path[depth] = step;
            chosen
        }
        (_, known) => {
            let child = builder.module.data.child(data, known.unwrap_or(0)).expect("the path is valid");
            load(builder, ty, root, child, path, depth + 1)
        }
    }
}

/// The `element` that `index` picks. Past either end, the nearest.
pub(super) fn choose(
    builder: &mut Builder,
    index: Value,
    length: u32,
    mut element: impl FnMut(&mut Builder, u32) -> Value,
) -> Value {
    // A float reaches a positive whole number just when its whole part does.
    let float = float_of(builder, index);
    (1..length).fold(element(builder, 0), |chosen, number| {
        let is_reached = match float {
            Some(float) => builder.with_float(Op::FGe, float, number.into()),
            None => builder.with_bits(Op::SGe, index, number.into()),
        };
        let value = element(builder, number);
        builder.select(is_reached, value, chosen)
    })
}

/// As in FXC, a float that is used as an index is rounded down, which is cheaper than toward zero.
pub(super) fn floor_index(builder: &mut Builder, index: Value, rules: Rules) -> Value {
    let (source, lane) = builder.function.lane_source(index, 0);
    let is_whole =
        builder.function.definition(source).is_none_or(|found| found.flags.contains(Flags::UNCHECKED));
    match float_of(builder, source).filter(|_| rules.for_bytecode && !is_whole) {
        Some(floats) => {
            let floors = builder.unary(Op::Floor, floats);
            let wholes = builder
                .with_flags(Flags::UNCHECKED, |builder| builder.convert(Op::FToS, floors, Scalar::I32));
            builder.lane(wholes, lane)
        }
        None => index,
    }
}

/// The floats that an integer was converted from.
fn float_of(builder: &Builder, integer: Value) -> Option<Value> {
    [Op::FToS, Op::FToU].iter().find_map(|&op| Some(builder.function.operands_if(integer, op)?[0]))
}
