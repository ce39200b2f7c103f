//! Pointers, and the instructions that go through them.

mod objects;

use prismc_base::{Result, Span, Stage};
use prismc_ir::{AtomicOp, Barrier, Builtin, Detail, Hint, Op, Scalar, Type, Value, Values};

pub(crate) use objects::{Memory, Pointer};

use self::objects::{Column, ColumnId, Home};
use super::operands::WRONG_RESULT;
use super::{Lifted, Lifter, Meaning, Number, Sign, reinterpret};
use crate::error::{invalid, require, unsupported};
use crate::limits;
use crate::llvm::{self, Numeric, TypeId, ValueId, ValueKind};

/// A pointer that can be followed.
#[derive(Clone, Copy)]
struct Target {
    column: ColumnId,
    index: Value,
    pointee: TypeId,
}

impl Target {
    fn new(lifter: &Lifter<'_, '_>, id: ValueId, lifted: Lifted) -> Result<Target> {
        match (lifted.meaning, lifter.source.values[id].ty) {
            (Meaning::Pointer(Pointer::At(column)), llvm::Type::Pointer(pointee)) => {
                Ok(Target { column, index: lifted.value, pointee })
            }
            _ => Err(invalid("a pointer leads to no variable")),
        }
    }

    fn of_operand(lifter: &mut Lifter<'_, '_>, operand: usize) -> Result<Target> {
        let lifted = lifter.operand(operand)?;
        Target::new(lifter, lifter.id(operand)?, lifted)
    }

    fn start(lifter: &mut Lifter<'_, '_>, column: ColumnId, pointee: TypeId) -> Target {
        Target { column, index: lifter.builder.u32(0), pointee }
    }

    /// The pointer as a value whose type is `ty`.
    fn lifted(self, source: &llvm::Module, ty: llvm::Type) -> Result<Lifted> {
        let fits =
            matches!(ty, llvm::Type::Pointer(pointee) if source.types[pointee] == source.types[self.pointee]);
        require(fits, "a pointer has the wrong type")?;
        Ok(Lifted { value: self.index, meaning: Meaning::Pointer(Pointer::At(self.column)) })
    }

    fn define(self, lifter: &mut Lifter<'_, '_>) -> Result<()> {
        let Lifted { value, meaning } = self.lifted(lifter.source, lifter.result_type())?;
        lifter.define_as(value, meaning)
    }

    /// Follows the indices of a `getelementptr`.
    fn offset(mut self, lifter: &mut Lifter<'_, '_>, indices: &[ValueId]) -> Result<Target> {
        let source = lifter.source;
        for (position, &id) in indices.iter().enumerate() {
            let whole = source.types[self.pointee];
            if position > 0 {
                self = self.part(lifter, source.types.part(whole, source.bits(id))?);
            }
            if position == 0 || matches!(whole, llvm::Type::Array { .. }) {
                let step = lifter.number_of(id)?;
                require(!step.numeric.float, "an index is not an integer")?;
                let step = step.resized(&mut lifter.builder, Scalar::I32, Sign::Signed);
                self.index = lifter.builder.binary(Op::IAdd, self.index, step);
            }
        }
        Ok(self)
    }

    /// One member of a struct, or the first element of an array.
    fn part(self, lifter: &mut Lifter<'_, '_>, part: llvm::Member) -> Target {
        let index = match lifter.source.types[self.pointee] {
            llvm::Type::Array { length, .. } => lifter.builder.with_bits(Op::IMul, self.index, length.into()),
            _ => self.index,
        };
        Target { column: ColumnId(self.column.0 + part.first_column), index, pointee: part.ty }
    }

    /// A cast may go to what the pointee starts with, or see one column in another shape or type of its width.
    fn cast(mut self, lifter: &mut Lifter<'_, '_>, ty: llvm::Type) -> Result<Lifted> {
        let types = &lifter.source.types;
        let llvm::Type::Pointer(wanted) = ty else { return Err(invalid("a pointer is cast to a number")) };
        if types[wanted] == llvm::Type::Number(Numeric::integer(8)) && types[self.pointee] != types[wanted] {
            return Ok(Lifted { value: self.index, meaning: Meaning::Pointer(Pointer::Bytes) });
        }
        while types[self.pointee] != types[wanted] {
            match (types.extent(self.pointee), types.extent(wanted), types.part(types[self.pointee], Some(0)))
            {
                (Some(from), Some(to), _)
                    if (from.columns, to.columns) == (1, 1) && from.scalars % to.scalars == 0 =>
                {
                    self.index =
                        lifter.builder.with_bits(Op::IMul, self.index, (from.scalars / to.scalars).into());
                    self.pointee = wanted;
                }
                (.., Ok(first)) => self = self.part(lifter, first),
                _ => return Err(unsupported("casts of a pointer to a type of another layout")),
            }
        }
        self.lifted(lifter.source, ty)
    }

    /// The variable and the path, for an access to a number of this type.
    fn resolve(self, lifter: &mut Lifter<'_, '_>, numeric: Numeric) -> Result<(Column, Values)> {
        let memory = &lifter.shader.memory;
        let column = memory.columns[self.column];
        require(column.stored.bits == numeric.bits, "a variable is accessed as a type of another size")?;

        require(column.home != Home::Shared || lifter.has_groups(), "this stage has no shared memory")?;
        Ok((column, memory.path(lifter.source, self.column, self.index, &mut lifter.builder)))
    }

    fn resolve_to_write(self, lifter: &mut Lifter<'_, '_>, numeric: Numeric) -> Result<(Column, Values)> {
        let is_writable = match lifter.shader.memory.columns[self.column].home {
            Home::Table => false,
            Home::Payload { .. } => lifter.builder.module.profile.stage == Stage::Amplification,
            _ => true,
        };
        require(is_writable, "a constant is written to")?;
        self.resolve(lifter, numeric)
    }

    fn read(self, lifter: &mut Lifter<'_, '_>, numeric: Numeric) -> Result<Value> {
        let (column, path) = self.resolve(lifter, numeric)?;
        let (stored, wanted) = (lifter.carrier(column.stored), lifter.carrier(numeric));
        let value = lifter.builder.load(stored, column.variable, &path);
        Ok(reinterpret(&mut lifter.builder, Number { value, numeric: column.stored }, wanted))
    }

    fn write(self, lifter: &mut Lifter<'_, '_>, number: Number) -> Result<()> {
        let (column, path) = self.resolve_to_write(lifter, number.numeric)?;
        let stored = lifter.carrier(column.stored);
        let value = reinterpret(&mut lifter.builder, number, stored);
        lifter.builder.store(column.variable, &path, value);
        Ok(())
    }

    /// One number of the pointee: an element of one of its columns, which has `length` elements in it.
    fn leaf(self, lifter: &mut Lifter<'_, '_>, column: u32, length: u32, element: u32) -> Target {
        let first = lifter.builder.with_bits(Op::IMul, self.index, length.into());
        let index = lifter.builder.with_bits(Op::IAdd, first, element.into());
        Target { column: ColumnId(self.column.0 + column), index, ..self }
    }
}

/// A global, or a constant expression on one that lies `depth` deep in another.
pub(super) fn constant_pointer(lifter: &mut Lifter<'_, '_>, id: ValueId, depth: usize) -> Result<Lifted> {
    limits::NESTING.check(depth, Span::NONE)?;
    let (source, llvm::Value { ty, kind }) = (lifter.source, lifter.source.values[id]);
    let operands = match kind {
        ValueKind::Global(index) => {
            let column = lifter.shader.memory.globals[index as usize];
            let column = column.ok_or_else(|| unsupported("variables that hold pointers or handles"))?;
            return Target::start(lifter, column, source.globals[index as usize].contents).lifted(source, ty);
        }
        ValueKind::Address(list) | ValueKind::Cast(list) => list.of(&source.operands).split_first(),
        _ => None,
    };
    let (&base, indices) = operands.ok_or_else(|| invalid("a pointer leads to no variable"))?;
    require(
        indices.iter().all(|&index| source.bits(index).is_some()),
        "a constant address has a variable index",
    )?;
    let lifted = constant_pointer(lifter, base, depth + 1)?;
    let base = Target::new(lifter, base, lifted)?;
    if let ValueKind::Cast(_) = kind {
        base.cast(lifter, ty)
    } else {
        base.offset(lifter, indices)?.lifted(source, ty)
    }
}

pub(super) fn allocate(lifter: &mut Lifter<'_, '_>) -> Result<()> {
    let (llvm::Type::Pointer(pointee), 1) = (lifter.result_type(), lifter.constant(0)?) else {
        return Err(unsupported("`alloca`s with a count"));
    };
    let column = lifter.shader.memory.add(lifter.source, "", pointee, Home::Local, lifter.builder.module)?;
    Target::start(lifter, column, pointee).define(lifter)
}

pub(super) fn address(lifter: &mut Lifter<'_, '_>) -> Result<()> {
    let base = Target::of_operand(lifter, 0)?;
    base.offset(lifter, &lifter.operands[1..])?.define(lifter)
}

pub(super) fn cast(lifter: &mut Lifter<'_, '_>) -> Result<()> {
    let Lifted { value, meaning } = Target::of_operand(lifter, 0)?.cast(lifter, lifter.result_type())?;
    lifter.define_as(value, meaning)
}

/// The first operand, which must point to a `ty`.
fn accessed(lifter: &mut Lifter<'_, '_>, ty: llvm::Type) -> Result<Target> {
    let target = Target::of_operand(lifter, 0)?;
    require(lifter.source.types[target.pointee] == ty, "a pointer has the wrong type").map(|()| target)
}

pub(super) fn load(lifter: &mut Lifter<'_, '_>) -> Result<()> {
    let ty @ llvm::Type::Number(numeric) = lifter.result_type() else {
        return Err(unsupported("loads of whole aggregates"));
    };
    let value = accessed(lifter, ty)?.read(lifter, numeric)?;
    lifter.define(value)
}

pub(super) fn store(lifter: &mut Lifter<'_, '_>) -> Result<()> {
    let (source, id) = (lifter.source, lifter.id(1)?);
    let target = accessed(lifter, source.values[id].ty)?;
    match source.values[id] {
        llvm::Value { ty: llvm::Type::Number(_), .. } => {
            let number = lifter.number(1)?;
            target.write(lifter, number)
        }
        // Before model 6.6, this is how DXC marks the ends of a lifetime.
        llvm::Value { kind: ValueKind::Undefined, .. } => Ok(()),
        _ => {
            let shapes = lifter.shader.memory.split(source, target.pointee)?;
            let columns =
                lifter.shader.memory.flatten(source, Some(id), target.pointee, &mut lifter.builder)?;
            for (((numeric, length), values), column) in shapes.into_iter().zip(columns).zip(0..) {
                for (value, element) in values.into_iter().zip(0..) {
                    target.leaf(lifter, column, length, element).write(lifter, Number { value, numeric })?;
                }
            }
            Ok(())
        }
    }
}

pub(super) fn atomic(lifter: &mut Lifter<'_, '_>, operator: u8) -> Result<()> {
    use AtomicOp::*;
    const SUBTRACT: u8 = 2;
    const OPERATORS: [Option<AtomicOp>; 11] = [
        Some(Exchange),
        Some(Add),
        Some(Add),
        Some(And),
        None,
        Some(Or),
        Some(Xor),
        Some(SMax),
        Some(SMin),
        Some(UMax),
        Some(UMin),
    ];
    let op = OPERATORS
        .get(usize::from(operator))
        .copied()
        .flatten()
        .ok_or_else(|| invalid("there is no such atomic operation"))?;
    let mut number = lifter.integer(1)?;
    require(number.numeric.bits >= 32, "an atomic operation has the wrong type")?;
    if operator == SUBTRACT {
        number.value = lifter.builder.unary(Op::INeg, number.value);
    }
    let old = modify(lifter, op, number, Value::NONE)?;
    lifter.define(old)
}

pub(super) fn compare_exchange(lifter: &mut Lifter<'_, '_>) -> Result<()> {
    let number = lifter.integer(2)?;
    let comparand = lifter.typed(1, number.numeric)?;
    let old = modify(lifter, AtomicOp::CompareExchange, number, comparand)?;
    let exchanged = lifter.builder.binary(Op::IEq, old, comparand);
    lifter.define_struct(&[old, exchanged])
}

fn modify(lifter: &mut Lifter<'_, '_>, op: AtomicOp, number: Number, comparand: Value) -> Result<Value> {
    let (column, path) =
        accessed(lifter, llvm::Type::Number(number.numeric))?.resolve_to_write(lifter, number.numeric)?;
    let is_shared = matches!(column.home, Home::Shared | Home::Payload { .. });
    let fits = is_shared && column.stored == number.numeric && matches!(number.numeric.bits, 32 | 64);
    require(fits, "an atomic operation isn't on a shared integer")?;
    let operands: Values =
        [number.value, comparand, column.variable.into()].into_iter().chain(path).collect();
    Ok(lifter.builder.emit(Op::Atomic, number.value.ty(), &operands, Detail::Atomic(op)))
}

impl Lifter<'_, '_> {
    /// Defines the result as a pointer to the payload that a mesh shader receives.
    pub(crate) fn define_payload(&mut self) -> Result<()> {
        let llvm::Type::Pointer(pointee) = self.result_type() else {
            return Err(invalid(WRONG_RESULT));
        };
        let column = self.shader.memory.payload(self.source, pointee, self.builder.module)?;
        Target::start(self, column, pointee).define(self)
    }

    /// The payload variable, holding what an operand points to. Unless that is the variable itself, the group's
    /// first thread copies it there.
    pub(crate) fn payload(&mut self, operand: usize) -> Result<Value> {
        let from = Target::of_operand(self, operand)?;
        let column = self.shader.memory.payload(self.source, from.pointee, self.builder.module)?;
        if column != from.column {
            self.builder.effect(Op::Barrier, &[], Detail::Barrier(Barrier::WAIT_GROUP | Barrier::SHARED));
            let thread = self.builder.module.builtin_input(Builtin::GroupIndex, Type::I32);
            let thread = self.builder.load(Type::I32, thread, &[]);
            let is_first = self.builder.with_bits(Op::IEq, thread, 0);
            self.builder.begin_if(is_first, Hint::None);
            let to = Target::start(self, column, from.pointee);
            for ((numeric, length), column) in
                self.shader.memory.split(self.source, from.pointee)?.into_iter().zip(0..)
            {
                for element in 0..length {
                    let value = from.leaf(self, column, length, element).read(self, numeric)?;
                    to.leaf(self, column, length, element).write(self, Number { value, numeric })?;
                }
            }
            self.builder.end();
        }
        Ok(self.shader.memory.columns[column].variable.into())
    }
}
