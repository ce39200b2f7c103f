//! Calls of built-in functions and methods. A row's [`Action`] says which module builds it.

mod buffers;
mod pipeline;
mod rays;
mod tessellation;
pub(super) mod texels;
mod textures;
mod waves;

use prismc_base::{Diagnostic, Result, Span};
use prismc_ir::{self as ir, Detail, Value, Values};
use smallvec::SmallVec;

use super::anatomy::value_type;
use super::places::Place;
use super::{Lowering, error};
use crate::intrinsics::{Action, Arithmetic, Operands, Pipeline, Row, Texture};
use crate::tree::{Argument, Direction, Expression, IntrinsicId, Object, TypeId};

/// A call whose arguments have been evaluated.
struct Call {
    row: &'static Row,
    result: TypeId,
    span: Span,
    /// A method's object, and its type.
    receiver: Option<(Value, Object)>,
    inputs: SmallVec<[Input; 4]>,
    outputs: Vec<Output>,
}

struct Input {
    name: &'static str,
    ty: TypeId,
    leaves: Values,
}

/// An `out` or `inout` argument.
struct Output {
    name: &'static str,
    /// The parameter's type, which the place may lack.
    ty: TypeId,
    place: Place,
}

pub(super) fn call(
    cx: &mut Lowering,
    expression: &Expression,
    intrinsic: IntrinsicId,
    arguments: &[Argument],
) -> Result<Values> {
    let row = intrinsic.row();
    check_profile(cx, row, expression.span)?;
    if let Action::Pipeline(Pipeline::DispatchMesh) = row.action {
        return pipeline::dispatch_mesh(cx, arguments);
    }
    // Boxed, because the arguments may be calls that nest deeply.
    let (receiver, inputs, outputs) = (None, SmallVec::new(), Vec::new());
    let mut call =
        Box::new(Call { row, result: expression.ty, span: expression.span, receiver, inputs, outputs });
    call.evaluate(cx, arguments)?;
    call.build(cx)
}

fn check_profile(cx: &Lowering, row: &Row, span: Span) -> Result<()> {
    let (profile, name) = (cx.dialect.profile, row.signature.name);
    if !row.stages.is_empty() && !row.stages.contains(&profile.stage) {
        return Err(error(4532, span, format!("a {} shader can't call `{name}`", profile.stage.name())));
    }
    if matches!(row.action, Action::Texture(Texture::Legacy(..))) && !cx.follows_fxc() {
        let error = error(3523, span, format!("model 6 has no `{name}`"));
        return Err(error.with_help("declare a texture beside the sampler, and call its `Sample`"));
    }
    if cx.dialect.fxc_limits && profile.model < row.model {
        return Err(error(4532, span, format!("`{name}` needs shader model {}", row.model)));
    }
    Ok(())
}

impl Call {
    fn evaluate(&mut self, cx: &mut Lowering, arguments: &[Argument]) -> Result<()> {
        let (receiver, arguments) = arguments.split_at(self.row.is_method().into());
        if let [receiver] = receiver {
            let object = cx.program.types.object(receiver.passed).expect("only objects have methods");
            self.receiver = Some((cx.leaf(receiver.value)?, object));
        }
        let signature = &self.row.signature;
        let mut parameters = signature.parameters(self.receiver.map(|receiver| receiver.1));
        let mut early = cx.inputs_out_of_order(arguments)?.into_iter();
        for &Argument { value, passed: ty, direction } in arguments {
            let name = parameters.next().map_or("", |parameter| signature.name_of(parameter));
            match direction {
                Direction::In => {
                    let leaves = early.next_back().map_or_else(|| cx.evaluate(value), Ok)?;
                    self.inputs.push(Input { name, ty, leaves })
                }
                _ => self.outputs.push(Output { name, ty, place: cx.place(value)? }),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn build(&self, cx: &mut Lowering) -> Result<Values> {
        match self.row.action {
            Action::Arithmetic(arithmetic) => self.arithmetic(cx, arithmetic),
            Action::Direct(op) => {
                let (operands, ty) = (self.operands(), self.result_type(cx));
                let value = cx.builder.emit(op, ty, &operands, Detail::None);
                Ok(if ty == ir::Type::VOID { Values::new() } else { one(value) })
            }
            Action::Input(builtin) => {
                let ty = self.result_type(cx);
                let input = cx.builder.module.builtin_input(builtin, ty);
                Ok(one(cx.builder.load(ty, input, &[])))
            }
            Action::Texture(action) => textures::build(cx, self, action),
            Action::Buffer(action) => buffers::build(cx, self, action),
            Action::Atomic(op) => buffers::atomic(cx, self, op),
            Action::Wave(action) => Ok(waves::build(cx, self, action)),
            Action::Ray(action) => Ok(rays::build(cx, self, action)),
            Action::Pipeline(action) => pipeline::build(cx, self, action),
            Action::Unsupported(reason) => Err(Diagnostic::unsupported(
                self.span,
                format!("`{}` is not supported: {reason}", self.name()),
            )),
        }
    }

    fn arithmetic(&self, cx: &mut Lowering, arithmetic: Arithmetic) -> Result<Values> {
        let values: SmallVec<[Values; 3]> =
            self.inputs.iter().map(|input| Values::from_slice(&input.leaves)).collect();
        let (scalar, result) = (cx.scalar(self.inputs[0].ty), self.result_type(cx).scalar);
        let [first, second] = arithmetic.build(&mut cx.builder, Operands { values: &values, scalar, result });
        for (output, leaves) in self.outputs.iter().rev().zip([&second, &first]).rev() {
            output.write(cx, leaves)?;
        }
        Ok(if self.result == TypeId::VOID { Values::new() } else { first })
    }

    fn name(&self) -> &'static str {
        self.row.signature.name
    }

    fn object(&self) -> (Value, Object) {
        self.receiver.expect("the row is a method")
    }

    /// The object, and the first leaf of each input.
    fn operands(&self) -> Values {
        let receiver = self.receiver.map(|receiver| receiver.0);
        receiver.into_iter().chain(self.inputs.iter().map(|input| input.leaves[0])).collect()
    }

    /// The type of one row of a numeric result.
    fn result_type(&self, cx: &Lowering) -> ir::Type {
        let numeric = cx.program.types.numeric(self.result);
        numeric.map_or(ir::Type::VOID, |numeric| value_type(numeric.scalar, numeric.shape.columns()))
    }

    fn input(&self, name: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name == name)
    }

    /// A scalar, a vector or a handle; [`Value::NONE`] if the call has no such argument.
    fn value(&self, name: &str) -> Value {
        self.input(name).map_or(Value::NONE, |input| input.leaves[0])
    }

    /// An argument that has to be a constant.
    fn constant(&self, cx: &Lowering, name: &str) -> Result<u32> {
        let message = || format!("the `{name}` of `{}` must be a constant", self.name());
        let known = cx.builder.known(self.value(name));
        known.map(|bits| bits as u32).ok_or_else(|| Diagnostic::error(self.span, message()))
    }

    fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| output.name == name)
    }

    /// Writes an `out` argument, if the call has it.
    fn give(&self, cx: &mut Lowering, name: &str, value: Value) -> Result<()> {
        self.output(name).map_or(Ok(()), |output| output.write(cx, &[value]))
    }
}

impl Output {
    fn write(&self, cx: &mut Lowering, leaves: &[Value]) -> Result<()> {
        let types = &cx.program.types;
        if types.components(self.ty) > 1 && types.components(self.ty) < types.components(self.place.ty) {
            let part = cx.cast(self.place.clone(), self.ty)?;
            return cx.write(&part, leaves);
        }
        let leaves = cx.convert(leaves, self.ty, self.place.ty)?;
        cx.write(&self.place, &leaves)
    }
}

fn one(value: Value) -> Values {
    Values::from_slice(&[value])
}
