//! The only way to make a function. It folds constants and simplifies as it goes.
//!
//! The builder folds only what is exact, unless [`Builder::inexact`] is set. After a terminator it
//! drops everything, nested constructs too, until the next region starts. So a front end needn't
//! track what is reachable.

mod bit_scans;
mod bytes;
mod control;
mod corner_cases;
mod expand;
mod lanes;
mod numbering;
mod simplify;
mod waves;

use prismc_base::Position;

use crate::{
    Constant, Detail, Effect, Flags, Function, Instruction, Module, Op, Scalar, Signature, Target, Type,
    Value, Values,
};
pub use control::Checkpoint;
use control::Open;
use numbering::Numbering;

pub struct Builder<'m> {
    pub module: &'m mut Module,
    pub function: Function,
    /// Given to each new instruction.
    pub position: Position,
    /// Given to each new instruction.
    pub flags: Flags,
    /// Whether folds may ignore NaN, infinity, the sign of zero and rounding.
    pub inexact: bool,
    /// Whether an op on an undefined value stays, so that a check can find it.
    pub keeps_undefined: bool,
    /// If set, ops that it lacks are expanded.
    pub target: Option<Target>,
    open: Vec<Open>,
    reachable: bool,
    numbering: Option<Numbering>,
}

impl<'m> Builder<'m> {
    /// A builder for a front end. It leaves value numbering to the passes.
    pub fn new(module: &'m mut Module, name: impl Into<String>) -> Self {
        let mut function = Function { name: name.into(), ..Function::default() };
        function.instructions.reserve(64);
        function.operands.reserve(128);
        let (position, flags) = (Position::default(), Flags::empty());
        Self {
            module,
            function,
            position,
            flags,
            inexact: false,
            keeps_undefined: false,
            target: None,
            open: vec![],
            reachable: true,
            numbering: None,
        }
    }

    /// A builder for a pass that copies `source`. It reuses a visible instruction that is equal to
    /// a new one.
    pub fn for_copy(module: &'m mut Module, source: &Function) -> Self {
        let mut builder = Self::new(module, source.name.as_str());
        builder.function.instructions.reserve(source.instructions.len());
        builder.function.operands.reserve(source.operands.len());
        builder.numbering = Some(Numbering::with_capacity(source.instructions.len()));
        builder
    }

    /// Returns, if the end is reachable, and hands over the function.
    pub fn finish(mut self) -> Function {
        assert!(self.open.is_empty(), "every construct is ended");
        self.return_values(&[]);
        self.function
    }

    /// Like [`finish`](Self::finish), for a front end that goes on with its next function.
    pub fn take(&mut self, name: &str) -> Function {
        assert!(self.open.is_empty(), "every construct is ended");
        self.return_values(&[]);
        self.reachable = true;
        let function = Function { name: name.into(), ..self.function.clone() };
        self.function.instructions.clear();
        self.function.operands.clear();
        function
    }

    /// Adds any instruction but a marker or a terminator, and returns its value.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value], detail: Detail) -> Value {
        if !self.reachable {
            return self.undefined(ty);
        }
        if let (true, &[left, right]) = (op.is_commutative(), operands)
            && left.is_constant()
            && !right.is_constant()
        {
            return self.emit(op, ty, &[right, left], detail);
        }
        if self.keeps_undefined
            && op.is_arithmetic()
            && operands.iter().any(|&operand| self.is_undefined(operand))
        {
            return self.add(op, ty, operands, detail);
        }
        self.simplify(op, ty, operands, detail)
            .or_else(|| self.legalize(op, ty, operands))
            .unwrap_or_else(|| self.add(op, ty, operands, detail))
    }

    fn legalize(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let target = self.target?;
        if (target.expands)(op, ty)
            && let Some(expansion) = self.expand(op, ty, operands)
        {
            return Some(expansion);
        }
        let spell_out = target.spell_out_corner_cases && !self.flags.contains(Flags::UNCHECKED);
        spell_out.then(|| self.spell_out_corner_cases(op, ty, operands))?
    }

    /// Adds an instruction like `model`, with its flags and position but other operands.
    pub fn copy(&mut self, model: &Instruction, operands: &[Value]) -> Value {
        (self.position, self.flags) = (model.position, model.flags);
        self.emit(model.op, model.ty, operands, model.detail)
    }

    /// Adds an op without a detail, whose operands imply its type.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        let first = operands[0].ty();
        let ty = match (op, op.signature()) {
            (Op::Select, _) => operands[1].ty(),
            (Op::Any | Op::All | Op::Extract, _) | (_, Signature::Measure(_)) => first.with_lanes(1),
            (_, Signature::FloatTest(_) | Signature::IntegerTest) => first.with_scalar(Scalar::Bool),
            _ => first,
        };
        self.emit(op, ty, operands, Detail::None)
    }

    pub fn unary(&mut self, op: Op, operand: Value) -> Value {
        self.apply(op, &[operand])
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.apply(op, &[left, right])
    }

    /// `left op number`, with the number in every lane of `left`'s type.
    pub fn with_float(&mut self, op: Op, left: Value, number: f64) -> Value {
        let right = self.float(left.ty(), number);
        self.binary(op, left, right)
    }

    /// `left op bits`, with the bits in every lane of `left`'s type.
    pub fn with_bits(&mut self, op: Op, left: Value, bits: u64) -> Value {
        let right = self.bits(left.ty(), bits);
        self.binary(op, left, right)
    }

    /// A conversion or a bit cast that keeps the count of lanes.
    pub fn convert(&mut self, op: Op, value: Value, scalar: Scalar) -> Value {
        self.emit(op, value.ty().with_scalar(scalar), &[value], Detail::None)
    }

    /// A scalar condition serves all lanes.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let condition = self.splat(condition, then.ty().lanes);
        self.apply(Op::Select, &[condition, then, otherwise])
    }

    /// Adds an instruction that has no value.
    pub fn effect(&mut self, op: Op, operands: &[Value], detail: Detail) {
        self.emit(op, Type::VOID, operands, detail);
    }

    pub fn load(&mut self, ty: Type, root: impl Into<Value>, path: &[Value]) -> Value {
        let mut operands = Values::from_slice(&[root.into()]);
        operands.extend_from_slice(path);
        self.emit(Op::Load, ty, &operands, Detail::None)
    }

    pub fn store(&mut self, root: impl Into<Value>, path: &[Value], value: Value) {
        self.store_lanes(root, path, value, value.ty().mask());
    }

    /// Writes only the lanes in `mask`. The value has the whole type of what the path reaches.
    pub fn store_lanes(&mut self, root: impl Into<Value>, path: &[Value], value: Value, mask: u8) {
        let mut operands = Values::from_slice(&[value, root.into()]);
        operands.extend_from_slice(path);
        self.effect(Op::Store, &operands, Detail::Mask(mask));
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        self.module.constants.intern(constant)
    }

    /// A constant with the same bits in every lane.
    pub fn bits(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(Constant::from_lanes(ty, |_| bits))
    }

    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.bits(ty, ty.scalar.encode_float(number))
    }

    pub fn u32(&mut self, number: u32) -> Value {
        self.bits(Type::I32, number.into())
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.bits(Type::BOOL, truth.into())
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.bits(ty, 0)
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.module.constants.undefined(ty)
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        let constant = self.module.constants.get(value);
        !value.is_present() || constant.is_some_and(|constant| constant.undefined == constant.ty.mask())
    }

    /// The bits of a scalar constant, or of a vector whose lanes agree.
    #[inline]
    pub fn known(&self, value: Value) -> Option<u64> {
        self.module.constants.splat(value)
    }

    /// Builds with `flags` added, and then restores the builder's own.
    pub fn with_flags<T>(&mut self, flags: Flags, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.flags;
        self.flags |= flags;
        let built = build(self);
        self.flags = outer;
        built
    }

    /// Adds the instruction as it is, unless numbering knows an equal one.
    fn add(&mut self, op: Op, ty: Type, operands: &[Value], detail: Detail) -> Value {
        let repeatable = match op.effect() {
            Effect::Pure | Effect::Derivative => true,
            Effect::Reads => {
                let root = self.function.resource(operands[0]);
                root.is_some_and(|root| self.module.variables[root.variable].is_read_only())
            }
            _ => false,
        };
        let Some(numbering) = self.numbering.as_mut().filter(|_| repeatable) else {
            return self.push(op, ty, operands, detail);
        };
        // A derivative is only equal to one in the same region.
        let earliest = match self.open.last() {
            Some(open) if op.effect() == Effect::Derivative => open.region,
            _ => 0,
        };
        let key = numbering::Key { op, ty, operands, detail, flags: self.flags };
        numbering.find_or_add(&mut self.function, key, earliest, self.position)
    }

    fn push(&mut self, op: Op, ty: Type, operands: &[Value], detail: Detail) -> Value {
        self.function.push((op, ty, detail), operands, self.flags, self.position)
    }
}
