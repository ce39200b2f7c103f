//! The operands and the result of the instruction at hand. Each way to get at one checks its type.

use prismc_base::{Result, Span, Stage};
use prismc_graph_in::Block;
use prismc_ir::{Builder, Constant, Scalar, Type, Value, Values};

use super::{Lifted, Lifter, Meaning, Number, Sign, arithmetic, memory, resize};
use crate::error::{invalid, require, unsupported};
use crate::interface::Precision;
use crate::limits;
use crate::llvm::{self, Numeric, Opcode, ValueId, ValueKind};

const WRONG_OPERAND: &str = "an operand has the wrong type";
pub(super) const WRONG_RESULT: &str = "a result has the wrong type";

impl<'a> Lifter<'a, '_> {
    #[inline]
    pub(crate) fn carrier(&self, numeric: Numeric) -> Type {
        self.shader.interface.precision.carrier(numeric)
    }

    /// Whether the stage runs in groups, which have shared memory and can wait for each other.
    pub(crate) fn has_groups(&self) -> bool {
        matches!(self.builder.module.profile.stage, Stage::Compute | Stage::Amplification | Stage::Mesh)
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.operands.len()
    }

    #[inline]
    pub(crate) fn id(&self, index: usize) -> Result<ValueId> {
        self.operands.get(index).copied().ok_or_else(|| invalid("an operand is missing"))
    }

    #[inline]
    pub(crate) fn operand(&mut self, index: usize) -> Result<Lifted> {
        self.value(self.id(index)?)
    }

    /// An operand that has the type of `model`.
    pub(super) fn operand_like(&mut self, index: usize, model: ValueId) -> Result<Lifted> {
        self.value_like(self.id(index)?, model)
    }

    pub(super) fn value_like(&mut self, id: ValueId, model: ValueId) -> Result<Lifted> {
        require(self.source.values[id].ty == self.source.values[model].ty, WRONG_OPERAND)?;
        self.value(id)
    }

    pub(super) fn value(&mut self, id: ValueId) -> Result<Lifted> {
        let llvm::Value { ty, kind } = self.source.values[id];
        match (kind, ty) {
            (ValueKind::Computed(block), _) => self.frame.fetch(&mut self.builder, id, block),
            (ValueKind::Argument, _) => self.frame.fetch(&mut self.builder, id, Block(0)),
            (ValueKind::Bits(bits), llvm::Type::Number(numeric)) => {
                let value = constant(&mut self.builder, self.shader.interface.precision, numeric, bits);
                Ok(Lifted { value, meaning: Meaning::Number })
            }
            (ValueKind::Undefined, _) => {
                let ty = self.shader.interface.precision.value_carrier(ty);
                Ok(Lifted { value: self.builder.undefined(ty), meaning: Meaning::Undefined })
            }
            (_, llvm::Type::Pointer(_)) => memory::constant_pointer(self, id, 0),
            (ValueKind::Expression(opcode, operands), _) => {
                self.expression(id, opcode, operands.of(&self.source.operands))
            }
            _ => Err(unsupported("operands that are whole aggregates")),
        }
    }

    #[cold]
    fn expression(&mut self, id: ValueId, opcode: Opcode, operands: &'a [ValueId]) -> Result<Lifted> {
        limits::NESTING.check(self.depth, Span::NONE)?;
        self.shader.instructions.spend(1, Span::NONE)?;
        let outer = (self.operands, self.result, self.depth);
        (self.operands, self.result, self.depth) = (operands, Some(id), self.depth + 1);
        let lifted = arithmetic::compute(self, opcode);
        (self.operands, self.result, self.depth) = outer;
        lifted
    }

    #[inline]
    pub(crate) fn number(&mut self, index: usize) -> Result<Number> {
        self.number_of(self.id(index)?)
    }

    #[inline]
    pub(super) fn number_of(&mut self, id: ValueId) -> Result<Number> {
        let llvm::Type::Number(numeric) = self.source.values[id].ty else {
            return Err(invalid(WRONG_OPERAND));
        };
        Ok(Number { value: self.value(id)?.value, numeric })
    }

    pub(crate) fn integer(&mut self, index: usize) -> Result<Number> {
        let number = self.number(index)?;
        require(!number.numeric.float, WRONG_OPERAND).map(|()| number)
    }

    pub(crate) fn float(&mut self, index: usize) -> Result<Number> {
        let number = self.number(index)?;
        require(number.numeric.float, WRONG_OPERAND).map(|()| number)
    }

    #[inline]
    pub(crate) fn typed(&mut self, index: usize, numeric: Numeric) -> Result<Value> {
        let number = self.number(index)?;
        require(number.numeric == numeric, WRONG_OPERAND).map(|()| number.value)
    }

    /// An integer of any width, as an `i32`.
    pub(crate) fn word(&mut self, index: usize) -> Result<Value> {
        Ok(self.integer(index)?.resized(&mut self.builder, Scalar::I32, Sign::Unsigned))
    }

    /// `lanes` operands of one type, from `first` on.
    pub(crate) fn vector(&mut self, first: usize, lanes: u8, numeric: Numeric) -> Result<Value> {
        let parts = (first..)
            .take(lanes.into())
            .map(|index| self.typed(index, numeric))
            .collect::<Result<Values>>()?;
        Ok(self.builder.concatenate(&parts))
    }

    /// The bits of an operand that must be a constant.
    #[inline]
    pub(crate) fn constant(&self, index: usize) -> Result<u64> {
        self.source.bits(self.id(index)?).ok_or_else(|| invalid("an operand that must be a constant isn't"))
    }

    /// One of `choices`, by a constant operand.
    pub(crate) fn choice<T: Copy>(&self, index: usize, choices: &[T]) -> Result<T> {
        let choice = choices.get(self.constant(index)? as usize);
        choice.copied().ok_or_else(|| invalid("a constant operand is out of range"))
    }

    pub(crate) fn is_undefined(&self, index: usize) -> bool {
        self.operands.get(index).is_some_and(|&id| self.source.values[id].kind == ValueKind::Undefined)
    }

    #[inline]
    pub(crate) fn result_type(&self) -> llvm::Type {
        self.result.map_or(llvm::Type::Void, |result| self.source.values[result].ty)
    }

    #[inline]
    pub(crate) fn result_numeric(&self) -> Result<Numeric> {
        match self.result_type() {
            llvm::Type::Number(numeric) => Ok(numeric),
            _ => Err(invalid(WRONG_RESULT)),
        }
    }

    #[inline]
    pub(crate) fn define(&mut self, value: Value) -> Result<()> {
        require(value.ty() == self.carrier(self.result_numeric()?), WRONG_RESULT)?;
        self.define_as(value, Meaning::Number)
    }

    /// Defines the result from a value of any scalar type: see [`resize`].
    pub(crate) fn define_resized(&mut self, value: Value, sign: Sign) -> Result<()> {
        let scalar = self.carrier(self.result_numeric()?).scalar;
        let value = resize(&mut self.builder, value, scalar, sign);
        self.define(value)
    }

    #[inline]
    pub(crate) fn define_as(&mut self, value: Value, meaning: Meaning) -> Result<()> {
        let ty = self.shader.interface.precision.value_carrier(self.result_type());
        let result = self.result.filter(|_| value.ty() == ty).ok_or_else(|| invalid(WRONG_RESULT))?;
        self.frame.define(&mut self.builder, result, Lifted { value, meaning });
        Ok(())
    }

    /// The type of one field of a result that is a struct, and whether anything extracts it.
    pub(crate) fn field(&self, index: u8) -> Result<(Numeric, bool)> {
        if let (Some(result), llvm::Type::Fields(count)) = (self.result, self.result_type())
            && index < count
            && let llvm::Value { ty: llvm::Type::Number(numeric), kind } =
                self.source.values[ValueId(result.0 + 1 + u32::from(index))]
        {
            return Ok((numeric, kind != ValueKind::Unused));
        }
        Err(invalid(WRONG_RESULT))
    }

    /// Defines each field that is extracted as what `make` gives for its index and type, resized.
    pub(crate) fn define_fields(
        &mut self,
        mut make: impl FnMut(&mut Builder<'_>, u8, Type) -> Result<Value>,
    ) -> Result<()> {
        let (Some(result), llvm::Type::Fields(count)) = (self.result, self.result_type()) else {
            return Err(invalid(WRONG_RESULT));
        };
        for index in 0..count {
            if let (numeric, true) = self.field(index)? {
                let ty = self.carrier(numeric);
                let value = make(&mut self.builder, index, ty)?;
                let value = resize(&mut self.builder, value, ty.scalar, Sign::Unsigned);
                let field = ValueId(result.0 + 1 + u32::from(index));
                self.frame.define(&mut self.builder, field, Lifted { value, meaning: Meaning::Number });
            }
        }
        Ok(())
    }

    /// Defines the fields of the result as the lanes of a vector.
    pub(crate) fn define_lanes(&mut self, vector: Value) -> Result<()> {
        let lanes: Values = (0..vector.ty().lanes).map(|lane| self.builder.lane(vector, lane)).collect();
        self.define_struct(&lanes)
    }

    /// Defines the fields of the result, in order.
    pub(crate) fn define_struct(&mut self, fields: &[Value]) -> Result<()> {
        self.define_fields(|_, index, _| {
            fields.get(usize::from(index)).copied().ok_or_else(|| invalid("a result has too many fields"))
        })
    }
}

#[inline]
pub(super) fn constant(
    builder: &mut Builder<'_>,
    precision: Precision,
    numeric: Numeric,
    bits: u64,
) -> Value {
    match precision.carrier(numeric) {
        Type::F32 if numeric.bits == 16 => {
            let half = Constant::from_lanes(Type::new(Scalar::F16, 1), |_| bits);
            builder.float(Type::F32, half.float(0))
        }
        ty => builder.bits(ty, bits),
    }
}
