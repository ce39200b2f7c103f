//! Lifts a function's blocks, in place of each call to it.

use std::rc::Rc;

use prismc_base::{Result, Span, Stage};
use prismc_graph_in::{Block, Locals, Reader};
use prismc_ir::{Builder, Hint, Label, Type, Value, Values};
use rustc_hash::FxHashMap;
use spirv::Op;

use crate::binary::{Id, Operands};
use crate::blocks::{BasicBlock, Body};
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::pointers::{Place, Pointer, Root};
use crate::types::Shape;
use crate::values::Scope;
use crate::{lift, limits};

#[derive(Default)]
pub(crate) struct Calls<'a> {
    bodies: FxHashMap<Id, Rc<Body<'a>>>,
    /// The functions that are being lifted, outermost first.
    active: Vec<Id>,
    count: u32,
}

/// Only a kernel has `arguments`.
pub(crate) fn lift_entry_point(context: &mut Context<'_, '_>, arguments: Vec<Values>) -> Result<()> {
    context.begin(context.entry.instruction)?;
    let body = body(context, context.entry.function)?;
    let fits = body.parameters.len() == arguments.len() && context.types.shape(body.result)? == Shape::Void;
    require(fits, "an entry point returns nothing, and only a kernel has parameters")?;
    expand(context, &body, arguments.into_iter().map(|leaves| (leaves, None)).collect(), None)
}

/// `argument` reads the next operand, for the parameter with some type and id.
pub(crate) fn lift_call(
    context: &mut Context<'_, '_>,
    argument: fn(&mut Context<'_, '_>, (Id, Id)) -> Result<Argument>,
) -> Result<Values> {
    let function = context.operands.word()?;
    if context.calls.active.contains(&function) {
        return Err(unsupported("recursion"));
    }
    limits::CALL_DEPTH.check(context.calls.active.len(), Span::NONE)?;
    let body = body(context, function)?;
    context.types.require_same(context.result, body.result)?;
    require(context.operands.0.len() == body.parameters.len(), "the count of arguments is wrong")?;
    let arguments =
        body.parameters.iter().map(|&parameter| argument(context, parameter)).collect::<Result<_>>()?;

    let (call, results) = (context.instruction, context.leaf_types(body.result)?);
    let label = context.builder.begin_block();
    let returns = |(block, code): (Block, &BasicBlock<'_>)| {
        body.plan.is_reachable(block) && matches!(code.terminator.op, Op::Return | Op::ReturnValue)
    };
    // The builder drops what follows a call that never returns, but the caller's blocks still need their values.
    if !body.blocks.iter().any(returns) {
        let builder = &mut context.builder;
        let (never, undefined) =
            (builder.bool(false), results.iter().map(|&ty| builder.undefined(ty)).collect::<Values>());
        builder.begin_if(never, Hint::None);
        builder.exit(label, &undefined);
        builder.end();
    }
    expand(context, &body, arguments, Some(label))?;
    context.builder.end();
    (context.instruction, context.result) = (call, body.result);
    Ok(results.into_iter().map(|ty| context.builder.result(ty)).collect())
}

/// The graph of each function that was lifted, in the order of their ids.
pub(crate) fn graphviz(context: &Context<'_, '_>) -> Result<String> {
    let name = |id: Id| format!("%{id} {}", context.annotations.name(id)).trim_end().to_string();
    let bodies = (0..context.sections.bound).filter_map(|id| context.calls.bodies.get(&id));
    let draw = |body: &Rc<Body<'_>>| {
        prismc_graph_in::graphviz(&body.graph, &name(body.id), &|block| name(body.blocks[block].label))
    };
    bodies.map(draw).collect()
}

/// Leaves the current instruction as it is, unless it fails.
fn body<'a>(context: &mut Context<'a, '_>, function: Id) -> Result<Rc<Body<'a>>> {
    if let Some(body) = context.calls.bodies.get(&function) {
        return Ok(body.clone());
    }
    let current = (context.instruction, context.operands);
    let body = Rc::new(Body::new(context, function)?);
    (context.instruction, context.operands) = current;
    context.calls.bodies.insert(function, body.clone());
    Ok(body)
}

pub(crate) type Argument = (Values, Option<Pointer>);

pub(crate) fn argument(context: &mut Context<'_, '_>, (ty, _): (Id, Id)) -> Result<Argument> {
    if !context.types.is_logical_pointer(ty) {
        return Ok((context.aggregate_of(ty)?, None));
    }
    let place = Place::operand(context)?;
    require(place.pointer.root != Root::Address, "a physical pointer stands for a logical one")?;
    Ok((place.path, Some(place.pointer)))
}

/// A return leaves the block `exit`, or without one the shader.
fn expand<'a>(
    context: &mut Context<'a, '_>,
    body: &Body<'a>,
    arguments: Vec<Argument>,
    exit: Option<Label>,
) -> Result<()> {
    context.calls.count += 1;
    context.calls.active.push(body.id);
    context.spend(body.blocks.len())?;
    let locals = body.plan.add_locals(context.builder.module);
    let scope = Scope { call: context.calls.count, locals, plan: body.plan.clone(), block: Block(0) };
    let outer = context.values.scope.replace(scope);
    for (&parameter, (leaves, pointer)) in body.parameters.iter().zip(arguments) {
        context.values.define(&mut context.builder, parameter, leaves, pointer)?;
    }
    body.plan.lift(locals, &mut Expansion { context, body, locals, exit })?;
    context.values.scope = outer;
    context.calls.active.pop();
    Ok(())
}

struct Expansion<'e, 'a, 'm> {
    context: &'e mut Context<'a, 'm>,
    body: &'e Body<'a>,
    locals: Locals,
    exit: Option<Label>,
}

impl Expansion<'_, '_, '_> {
    /// Makes the terminator of `block` the current instruction.
    fn enter(&mut self, block: Block) -> Result<()> {
        self.context.values.scope.as_mut().expect("a function is being lifted").block = block;
        self.context.begin(self.body.blocks[block].terminator)
    }
}

impl<'m> Reader<'m> for Expansion<'_, '_, 'm> {
    fn builder(&mut self) -> &mut Builder<'m> {
        &mut self.context.builder
    }

    fn code(&mut self, block: Block) -> Result<()> {
        self.enter(block)?;
        let (context, block) = (&mut *self.context, &self.body.blocks[block]);
        for phi in &self.body.phis[block.phis.clone()] {
            context.begin(phi.instruction)?;
            let locals = phi.locals.clone().zip(context.leaf_types(phi.ty)?);
            let leaves =
                locals.map(|(local, ty)| context.builder.load(ty, self.locals.get(local), &[])).collect();
            context.values.define(&mut context.builder, (phi.ty, phi.id), leaves, None)?;
        }
        let mut code = block.code.iter().filter(|instruction| instruction.op != Op::Phi);
        code.try_for_each(|&instruction| lift::instruction(context, instruction))
    }

    fn edge(&mut self, from: Block, to: Block) -> Result<()> {
        self.enter(from)?;
        let inputs = self.body.inputs(from, to);
        require(
            inputs.len() == self.body.blocks[to].phis.len(),
            "a phi of a target has no value for this block",
        )?;
        for input in inputs {
            let phi = &self.body.phis[input.phi];
            self.context.instruction = phi.instruction;
            self.context.operands = Operands(&phi.instruction.operands.0[input.operand..]);
            self.context.spend(1)?;
            for (leaf, local) in self.context.aggregate_of(phi.ty)?.into_iter().zip(phi.locals.clone()) {
                if leaf.is_present() {
                    self.context.builder.store(self.locals.get(local), &[], leaf);
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self, block: Block) -> Result<()> {
        self.enter(block)?;
        let context = &mut *self.context;
        match context.instruction.op {
            op @ (Op::Return | Op::ReturnValue) => {
                let is_void = context.types.shape(self.body.result)? == Shape::Void;
                require(is_void == (op == Op::Return), "the return doesn't fit the function's type")?;
                let results = if is_void { Values::new() } else { context.aggregate_of(self.body.result)? };
                match self.exit {
                    Some(label) => context.builder.exit(label, &results),
                    None => context.builder.return_values(&[]),
                }
            }
            Op::Kill | Op::TerminateInvocation => {
                context.require_stage(&[Stage::Pixel])?;
                context.builder.terminate_invocation();
            }
            Op::EmitMeshTasksEXT => lift::dispatch_mesh(context)?,
            Op::Unreachable => context.builder.unreachable(),
            _ => return Err(invalid("the block doesn't end with a terminator")),
        }
        Ok(())
    }

    fn condition(&mut self, block: Block) -> Result<Value> {
        self.enter(block)?;
        match self.context.instruction.op {
            Op::Switch => self.context.value_that(|ty| ty.scalar.is_integer() && ty.lanes == 1),
            _ => self.context.value_of(Type::BOOL),
        }
    }

    fn case_bits(&self, block: Block, arm: u32) -> u64 {
        self.body.blocks[block].cases[arm as usize - 1]
    }

    fn selection_hint(&self, block: Block) -> Hint {
        self.body.blocks[block].hint(Op::SelectionMerge)
    }

    fn loop_hint(&self, header: Block) -> Hint {
        self.body.blocks[header].hint(Op::LoopMerge)
    }
}
