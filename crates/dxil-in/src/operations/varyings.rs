//! Inputs and outputs. An access names an element of a signature, a row that may vary, and a column.

use prismc_base::{Result, Stage};
use prismc_ir::{Builder, Builtin, Detail, Hint, Op, Scalar, Type, Value, Values, VariableId};

use crate::error::{invalid, require};
use crate::interface::{Element, Interface, Side};
use crate::lift::{Lifter, Sign};
use crate::llvm::Numeric;

struct Cell {
    element: Element,
    row: Value,
    column: u8,
}

impl Cell {
    fn of(call: &mut Lifter<'_, '_>, side: Side) -> Result<Cell> {
        let element = call.shader.interface.signatures.of(side).get(call.constant(1)? as usize);
        let &element = element.ok_or_else(|| invalid("the signature has no such element"))?;
        let (row, column) = (call.word(2)?, call.constant(3)?);
        require(column < element.ty.lanes.into(), "the element has no such column")?;
        Ok(Cell { element, row, column: column as u8 })
    }

    /// The rows that it may be in, each with the condition for that. Past the end is no row.
    fn candidates(&self, builder: &mut Builder<'_>) -> smallvec::SmallVec<[(VariableId, Option<Value>); 1]> {
        let Cell { element, row, .. } = *self;
        match builder.known(row) {
            Some(row) => {
                (row < element.rows.into()).then(|| (element.row(row as u32), None)).into_iter().collect()
            }
            None => (0..element.rows)
                .map(|each| (element.row(each), Some(builder.with_bits(Op::IEq, row, each.into()))))
                .collect(),
        }
    }

    /// Defines the result as the cell of the right row, of those that `read` gives.
    fn define(
        &self,
        call: &mut Lifter<'_, '_>,
        mut read: impl FnMut(&mut Builder<'_>, VariableId) -> Value,
    ) -> Result<()> {
        let builder = &mut call.builder;
        let mut chosen = None;
        for (variable, condition) in self.candidates(builder) {
            let row = read(builder, variable);
            let cell = builder.lane(row, self.column);
            chosen = Some(
                condition
                    .zip(chosen)
                    .map_or(cell, |(condition, other)| builder.select(condition, cell, other)),
            );
        }
        let value = chosen.unwrap_or_else(|| builder.zero(self.element.ty.with_lanes(1)));
        call.define_resized(value, Sign::of(self.element.signed))
    }

    fn store(&self, call: &mut Lifter<'_, '_>, path: &[Value]) -> Result<()> {
        let (number, ty, builder) = (call.number(4)?, self.element.ty, &mut call.builder);
        let value = if ty.scalar == Scalar::Bool && !number.numeric.float {
            let bits = number.extended(builder, Sign::Unsigned);
            builder.with_bits(Op::INe, bits, 0)
        } else {
            number.resized(builder, ty.scalar, Sign::of(self.element.signed))
        };
        let row = builder.splat(value, ty.lanes);
        for (variable, condition) in self.candidates(builder) {
            let guard = condition.map(|condition| builder.begin_if(condition, Hint::None));
            builder.store_lanes(variable, path, row, 1 << self.column);
            if guard.is_some() {
                builder.end();
            }
        }
        Ok(())
    }

    /// The path to the vertex or the primitive that an operand names, where the element has one for each.
    fn path(&self, call: &mut Lifter<'_, '_>, operand: usize) -> Result<Values> {
        self.element.arrayed.then(|| call.word(operand)).into_iter().collect()
    }
}

pub(super) fn load(call: &mut Lifter<'_, '_>, side: Side) -> Result<()> {
    let cell = Cell::of(call, side)?;
    let path = cell.path(call, 4)?;
    cell.define(call, |builder, variable| builder.load(cell.element.ty, variable, &path))
}

pub(super) fn store(call: &mut Lifter<'_, '_>, side: Side) -> Result<()> {
    let cell = Cell::of(call, side)?;
    let path = cell.path(call, 5)?;
    cell.store(call, &path)
}

/// A hull shader writes its own control point.
pub(super) fn store_output(call: &mut Lifter<'_, '_>) -> Result<()> {
    let (cell, builder) = (Cell::of(call, Side::Output)?, &mut call.builder);
    let point = (builder.module.profile.stage == Stage::Hull)
        .then(|| builtin(builder, Builtin::InvocationId, Type::I32));
    cell.store(call, point.as_slice())
}

/// The body of a hull shader that has no function for its control points.
pub(crate) fn pass_control_point(builder: &mut Builder<'_>, interface: &Interface) -> Result<()> {
    let point = builtin(builder, Builtin::InvocationId, Type::I32);
    for (input, output) in
        interface.signatures.of(Side::Input).iter().zip(interface.signatures.of(Side::Output))
    {
        require(
            (input.ty, input.rows) == (output.ty, output.rows),
            "control points that pass through change their type",
        )?;
        for row in 0..input.rows {
            let value = builder.load(input.ty, input.row(row), &[point]);
            builder.store(output.row(row), &[point], value);
        }
    }
    Ok(())
}

/// Reads an input somewhere else than where its declaration says.
pub(super) fn evaluate(call: &mut Lifter<'_, '_>, op: Op) -> Result<()> {
    let cell = Cell::of(call, Side::Input)?;
    let Element { ty, builtin, .. } = cell.element;
    require(
        matches!(builtin, None | Some(Builtin::Barycentrics | Builtin::ClipDistance | Builtin::CullDistance)),
        "a system value has no other place",
    )?;
    require(ty.scalar.is_float() || op == Op::AttributeAtVertex, "an integer is never interpolated")?;
    let place = match op {
        Op::InterpolateCentroid => None,
        // Sixteenths of a pixel, in the low four bits.
        Op::InterpolateOffset => {
            let (offset, builder) = (call.vector(4, 2, Numeric::I32)?, &mut call.builder);
            let topmost = builder.with_bits(Op::Shl, offset, 28);
            let sixteenths = builder.with_bits(Op::SShr, topmost, 28);
            let sixteenths = builder.convert(Op::SToF, sixteenths, Scalar::F32);
            Some(builder.with_float(Op::FMul, sixteenths, 1.0 / 16.0))
        }
        _ => Some(call.word(4)?),
    };
    cell.define(call, |builder, variable| {
        let operands: Values = std::iter::once(variable.into()).chain(place).collect();
        builder.emit(op, ty, &operands, Detail::None)
    })
}

fn builtin(builder: &mut Builder<'_>, builtin: Builtin, ty: Type) -> Value {
    let variable = builder.module.builtin_input(builtin, ty);
    builder.load(ty, variable, &[])
}

pub(super) fn scalar(call: &mut Lifter<'_, '_>, which: Builtin) -> Result<()> {
    let value = builtin(&mut call.builder, which, Type::I32);
    call.define(value)
}

/// One lane of a system value that has three.
pub(super) fn axis(call: &mut Lifter<'_, '_>, which: Builtin, scalar: Scalar) -> Result<()> {
    let (vector, lane) =
        (builtin(&mut call.builder, which, Type::new(scalar, 3)), call.choice(1, &[0, 1, 2])?);
    let value = call.builder.lane(vector, lane);
    call.define(value)
}
