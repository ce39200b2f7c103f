//! The state of a translation, and the checked reading of the current instruction's operands.

use prismc_base::{Budget, Result, Span, Stage};
use prismc_ir::{Builder, Scalar, Signature, Type, Value, Values};

use crate::annotations::{Annotations, Target};
use crate::binary::{Id, Instruction, Operands};
use crate::calls::Calls;
use crate::error::{invalid, require, require_types, unsupported};
use crate::interface::Interface;
use crate::limits;
use crate::sections::{EntryPoint, Sections};
use crate::tables::Tables;
use crate::types::{LeafTypes, Shape, Types};
use crate::values::{Definition, Definitions};

/// So many of these cost as much of the budget as an instruction does.
const OPERANDS_PER_UNIT: usize = 8;
const NAME_BYTES_PER_UNIT: usize = 32;

pub(crate) struct Context<'a, 'm> {
    pub(crate) builder: Builder<'m>,
    pub(crate) sections: &'a Sections<'a>,
    pub(crate) annotations: &'a Annotations,
    pub(crate) entry: &'a EntryPoint<'a>,
    pub(crate) types: Types,
    pub(crate) values: Definitions,
    pub(crate) interface: Interface,
    pub(crate) tables: Tables,
    pub(crate) calls: Calls<'a>,
    /// What an error is about.
    pub(crate) instruction: Instruction<'a>,
    pub(crate) operands: Operands<'a>,
    /// The type of the current instruction's result.
    pub(crate) result: Id,
    /// The lane that a kernel's vectors stand for, while an instruction is lifted lane by lane.
    pub(crate) lane: Option<u32>,
    #[cfg(feature = "opencl")]
    pub(crate) kernel: crate::opencl::Kernel,
    budget: Budget,
}

impl<'a, 'm> Context<'a, 'm> {
    pub(crate) fn new(builder: Builder<'m>, sections: &'a Sections<'a>, entry: &'a EntryPoint<'a>) -> Self {
        Self {
            builder,
            sections,
            annotations: &sections.annotations,
            entry,
            types: Types::new(sections.bound, sections.is_kernel),
            values: Definitions::new(sections.bound),
            interface: Interface::new(entry),
            tables: Tables::find(sections),
            calls: Calls::default(),
            instruction: entry.instruction,
            operands: entry.instruction.operands,
            result: 0,
            lane: None,
            #[cfg(feature = "opencl")]
            kernel: Default::default(),
            budget: Budget::new(limits::EXPANDED),
        }
    }

    #[inline]
    pub(crate) fn begin(&mut self, instruction: Instruction<'a>) -> Result<()> {
        (self.instruction, self.operands) = (instruction, instruction.operands);
        self.spend(1 + instruction.operands.0.len() / OPERANDS_PER_UNIT)?;
        limits::EXPANDED.check(self.builder.next_index(), Span::NONE)
    }

    #[inline]
    pub(crate) fn spend(&mut self, amount: usize) -> Result<()> {
        self.budget.spend(amount, Span::NONE)
    }

    /// The name for a new variable. Many may share one, so each pays for its copy.
    pub(crate) fn name(&mut self, target: impl Into<Target>) -> Result<&'a str> {
        let name = self.annotations.name(target);
        self.spend(name.len() / NAME_BYTES_PER_UNIT).map(|()| name)
    }

    pub(crate) fn require_stage(&self, stages: &[Stage]) -> Result<()> {
        match stages.contains(&self.entry.stage) {
            true => Ok(()),
            false => Err(invalid(format!("a {} shader can't have this", self.entry.stage.name()))),
        }
    }

    pub(crate) fn leaf_types(&mut self, ty: Id) -> Result<LeafTypes> {
        self.spend(self.types.parts(ty)? - 1)?;
        let mut types = LeafTypes::new();
        self.types.push_leaf_types(ty, &mut types)?;
        Ok(types)
    }

    /// The type of the result, which must be a scalar or a vector.
    #[inline]
    pub(crate) fn result_type(&self) -> Result<Type> {
        self.types.leaf(self.result)
    }

    /// The next operand's type and leaves.
    pub(crate) fn aggregate(&mut self) -> Result<(Id, Values)> {
        let id = self.operands.word()?;
        let Definition { ty, ref pointer, .. } = *self.values.get(id)?;
        if self.types.is_logical_pointer(ty) {
            return Err(unsupported("a variable pointer"));
        }
        if pointer.is_some_and(|pointer| pointer.needs_matrix_layout(&self.types)) {
            return Err(unsupported("passing on a pointer into a row-major matrix"));
        }
        self.spend(self.types.parts(ty)? - 1)?;
        Ok((ty, self.values.leaves(&mut self.builder, id)?))
    }

    /// The leaves of the next operand, which must be of type `wanted`.
    pub(crate) fn aggregate_of(&mut self, wanted: Id) -> Result<Values> {
        let (ty, leaves) = self.aggregate()?;
        self.types.require_same(ty, wanted)?;
        Ok(leaves)
    }

    /// The next operand, a scalar or a vector.
    #[inline]
    pub(crate) fn value(&mut self) -> Result<Value> {
        let id = self.operands.word()?;
        let ty = self.values.get(id)?.ty;
        let leaf = match self.lane {
            Some(lane) if matches!(self.types.shape(ty)?, Shape::Lanes { .. }) => lane as usize,
            _ => self.types.leaf(ty).map(|_| 0)?,
        };
        Ok(self.values.some_leaves(&mut self.builder, id, leaf..leaf + 1)?[0])
    }

    pub(crate) fn value_of(&mut self, ty: Type) -> Result<Value> {
        self.value_that(|found| found == ty)
    }

    pub(crate) fn float(&mut self) -> Result<Value> {
        self.value_that(|ty| ty.scalar.is_float())
    }

    pub(crate) fn integer(&mut self) -> Result<Value> {
        self.value_that(|ty| ty.scalar.is_integer())
    }

    pub(crate) fn value_that(&mut self, fits: impl FnOnce(Type) -> bool) -> Result<Value> {
        let value = self.value()?;
        require_types(fits(value.ty())).map(|()| value)
    }

    /// The next operands, which with the result must fit a signature that isn't special.
    pub(crate) fn operands_of(&mut self, signature: Signature) -> Result<Values> {
        let (result, first) = (self.result_type()?, self.value()?);
        let (ty, scalar) = (first.ty(), first.ty().scalar);
        let is_number = |scalar: Scalar, float| if float { scalar.is_float() } else { scalar.is_integer() };
        let (count, fits) = match signature {
            Signature::Float(count) | Signature::Geometric(count) => {
                (count, scalar.is_float() && result == ty)
            }
            Signature::Integer(count) => (count, scalar.is_integer() && result == ty),
            Signature::Bits(count) => (count, !scalar.is_float() && result == ty),
            Signature::FloatTest(count) => {
                (count, scalar.is_float() && result == ty.with_scalar(Scalar::Bool))
            }
            Signature::IntegerTest => (2, !scalar.is_float() && result == ty.with_scalar(Scalar::Bool)),
            Signature::Measure(count) => (count, scalar.is_float() && result == ty.with_lanes(1)),
            Signature::Convert(from, to) => {
                (1, is_number(scalar, from) && is_number(result.scalar, to) && result.lanes == ty.lanes)
            }
            Signature::Special(..) => unreachable!("a special op reads its own operands"),
        };
        require_types(fits)?;
        std::iter::once(Ok(first)).chain((1..count).map(|_| self.value_of(ty))).collect()
    }

    /// The next operand, a scalar integer of any width, as an `i32`.
    pub(crate) fn index(&mut self) -> Result<Value> {
        let value = self.value_that(|ty| ty.scalar.is_integer() && ty.lanes == 1)?;
        Ok(self.builder.convert(prismc_ir::Op::SConvert, value, Type::I32.scalar))
    }

    /// The next operand, an integer that no specialization changes.
    pub(crate) fn constant(&mut self) -> Result<u32> {
        let value = self.value_that(|ty| ty.scalar.is_integer() && ty.lanes == 1)?;
        let bits = self
            .builder
            .known(value)
            .ok_or_else(|| unsupported("an operand here that isn't a plain constant"))?;
        require(bits <= u32::MAX.into(), "a constant is too large").map(|()| bits as u32)
    }

    /// Gives `id` its leaves, which must be those of the result's type.
    pub(crate) fn define(&mut self, id: Id, leaves: Values) -> Result<()> {
        let fits = |leaf: &Value, ty: Type| leaf.ty() == ty || ty == Type::HANDLE && !leaf.is_present();
        let types = self.leaf_types(self.result)?;
        require_types(
            leaves.len() == types.len() && leaves.iter().zip(types).all(|(leaf, ty)| fits(leaf, ty)),
        )?;
        self.values.define(&mut self.builder, (self.result, id), leaves, None)
    }
}
