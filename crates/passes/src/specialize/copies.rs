//! Indexes a local array at its source, where it is only a copy.
//!
//! `Frame frame = constants; return frame.lights[i];` copies every light. If each element is the same
//! computation on consecutive elements of read-only memory, that computation is done once, for `i`. No load
//! from the local array is left, so the copy dies.
//!
//! `i` may differ between lanes, so it must not come to index push constants or to pick a resource.

use prismc_ir::{Builder, Data, Effect, Flags, Instruction, Op, ResourceKind, Type, Value, Values};

/// A transposition and a conversion may lie between the source and the copy.
const DEEPEST: u32 = 2;

/// What `elements[index]` is, if the elements follow a pattern.
pub(super) fn element(builder: &mut Builder<'_>, elements: &[Value], index: Value) -> Option<Value> {
    generalize(builder, elements, index, DEEPEST)
}

/// The same for handles, which have to be elements of one array of resources.
pub(super) fn handle(builder: &mut Builder<'_>, handles: &[Value], index: Value) -> Option<Value> {
    let array = builder.function.resource(*handles.first()?)?.variable;
    let place = |&handle| builder.function.resource(handle).filter(|found| found.variable == array)?.index;
    let places: Vec<Value> = handles.iter().map(place).collect::<Option<_>>()?;
    let place = count_up(builder, &places, index).unwrap_or_else(|| {
        places.iter().zip(0..).skip(1).fold(places[0], |other, (&place, number)| {
            let is_chosen = builder.with_bits(Op::IEq, index, number);
            builder.select(is_chosen, place, other)
        })
    });
    Some(builder.with_flags(Flags::NON_UNIFORM, |builder| builder.binary(Op::Element, array.into(), place)))
}

fn generalize(builder: &mut Builder<'_>, elements: &[Value], index: Value, depth: u32) -> Option<Value> {
    if are_equal(elements) {
        return elements.first().copied();
    }
    let function = &builder.function;
    let model = *function.definition(elements[0])?;
    let shape =
        |found: &Instruction| (found.op, found.ty, found.detail, found.flags, function.operands(found).len());
    let alike =
        |&element| function.definition(element).filter(|found| shape(found) == shape(&model)).copied();
    let definitions: Vec<Instruction> = elements.iter().map(alike).collect::<Option<_>>()?;
    let mut operands = Values::from_slice(function.operands(&model));
    let column = |builder: &Builder<'_>, place: usize| -> Vec<Value> {
        definitions.iter().map(|found| builder.function.operands(found)[place]).collect()
    };
    if model.op == Op::Load {
        let root = &builder.module.variables[function.resource(operands[0])?.variable];
        let is_pushed = root.resource().is_some_and(|resource| resource.kind == ResourceKind::PushConstants);
        let mut data =
            (root.is_read_only() && !is_pushed && are_equal(&column(builder, 0))).then_some(root.data);
        for place in 1..operands.len() {
            let (outer, steps) = (data?, column(builder, place));
            data = builder.module.data.child(outer, builder.known(steps[0]).unwrap_or(0));
            if !are_equal(&steps) {
                let is_array = matches!(builder.module.data[outer], Data::Array { .. });
                operands[place] = count_up(builder, &steps, index).filter(|_| is_array)?;
            }
        }
        data?;
    } else if model.op.effect() == Effect::Pure && model.ty != Type::HANDLE && depth > 0 {
        for place in 0..operands.len() {
            operands[place] = generalize(builder, &column(builder, place), index, depth - 1)?;
        }
    } else {
        return None;
    }
    Some(builder.with_flags(model.flags, |builder| builder.emit(model.op, model.ty, &operands, model.detail)))
}

/// `numbers[index]`, if they are consecutive constants.
fn count_up(builder: &mut Builder<'_>, numbers: &[Value], index: Value) -> Option<Value> {
    let start = builder.known(numbers[0])?;
    let is_run = numbers.iter().zip(start..).all(|(&number, wanted)| builder.known(number) == Some(wanted));
    is_run.then(|| builder.with_bits(Op::IAdd, index, start))
}

fn are_equal(values: &[Value]) -> bool {
    values.iter().all(|&value| value == values[0])
}
