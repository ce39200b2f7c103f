//! Turns branches into selects: all arms run, and the results are chosen afterwards.
//!
//! ```text
//! ^a = if %c                        %p = fmul %x, %x
//!     %p = fmul %x, %x              %q = and %c, %d
//!     discard %d                    discard %q
//!     exit ^a %p                    %r = select %c, %p, %x
//! else
//!     exit ^a %x
//! end
//! %r = result
//! ```
//!
//! It runs after exit lowering. A construct can be flattened if no jump leaves it, and all that it holds
//! is harmless where it wasn't meant to run. A `discard` is made harmless by a predicate.
//!
//! Like FXC, it flattens a branch that takes derivatives unless all pixels go the same way. Shaders rely
//! on that: they sample in such branches, where the neighbours' coordinates would be undefined.

use prismc_base::Id;
use prismc_ir::{
    Builder, Effect, Flags, Flattening, Function, Hint, Instruction, Label, Module, Op, Outline,
    ResourceKind, Storage, Target, Value, Values,
};

/// A branch is small up to this cost, which is about a count of instructions.
const SMALL: u32 = 12;

/// The function with its chosen constructs flattened, if there are any.
pub(crate) fn flatten(module: &mut Module, source: &Function, target: &Target) -> Option<Function> {
    let chosen = choose(module, source, target.flattening)?;
    let mut builder = Builder::for_copy(module, source);
    builder.target = Some(*target);
    let (values, outline) = (vec![Value::NONE; source.instructions.len()], Outline::new(source));
    let mut flattener = Flattener { builder, source, outline, values, open: Vec::new(), predicate: None };
    for (index, instruction) in source.instructions.iter().enumerate() {
        flattener.copy(index, instruction, chosen[index]);
    }
    Some(flattener.builder.finish())
}

/// What an open construct holds so far.
#[derive(Clone, Copy)]
struct Contents {
    label: usize,
    cost: u32,
    is_harmless: bool,
    has_derivative: bool,
    /// The outermost construct that a jump inside leaves.
    reach: usize,
}

/// For each opening marker, whether to flatten it. All that is inside such a construct goes with it.
fn choose(module: &Module, function: &Function, policy: Flattening) -> Option<Vec<bool>> {
    let instructions = &function.instructions;
    if policy == Flattening::Never || !instructions.iter().any(|it| matches!(it.op, Op::If | Op::Switch)) {
        return None;
    }
    let (mut chosen, mut varies) = (vec![false; instructions.len()], vec![false; instructions.len()]);
    let mut open = Vec::<Contents>::new();
    for (index, instruction) in instructions.iter().enumerate() {
        let operands = function.operands(instruction);
        varies[index] = is_source_of_variation(module, instruction, operands)
            || operands.iter().filter_map(|operand| operand.instruction()).any(|operand| varies[operand]);
        let mut own = Contents {
            label: index,
            cost: cost(module, function, instruction),
            is_harmless: is_harmless(function, instruction),
            has_derivative: instruction.op.effect() == Effect::Derivative,
            reach: instruction.label().map_or(index, Label::index),
        };
        if instruction.op.opens_construct() {
            open.push(own);
            continue;
        }
        if instruction.op == Op::End {
            own = open.pop().expect("constructs are balanced");
            let opener = &instructions[own.label];
            let is_wanted = match opener.hint() {
                Hint::Keep => false,
                _ if own.has_derivative && varies[own.label] => true,
                _ if policy == Flattening::Derivatives => false,
                Hint::Flatten => true,
                _ => opener.op == Op::If && own.cost <= SMALL,
            };
            chosen[own.label] = is_wanted && own.is_harmless && own.reach >= own.label;
            own.is_harmless &= opener.hint() != Hint::Keep;
        }
        if let Some(outer) = open.last_mut() {
            outer.cost = outer.cost.saturating_add(own.cost);
            outer.is_harmless &= own.is_harmless;
            outer.has_derivative |= own.has_derivative;
            outer.reach = outer.reach.min(own.reach);
        }
    }
    chosen.contains(&true).then_some(chosen)
}

/// Whether its value may differ between invocations even if its operands don't.
fn is_source_of_variation(module: &Module, instruction: &Instruction, operands: &[Value]) -> bool {
    let storage = || operands[0].variable().map(|root| &module.variables[root].storage);
    match instruction.op {
        Op::Load => !matches!(storage(), None | Some(Storage::Resource(_) | Storage::Table(_))),
        Op::Parameter | Op::Result => true,
        Op::InterpolateCentroid | Op::InterpolateSample | Op::InterpolateOffset => true,
        op => matches!(op.effect(), Effect::Convergent | Effect::Writes),
    }
}

fn is_harmless(function: &Function, instruction: &Instruction) -> bool {
    // The index that a branch guards may pick a descriptor that isn't there.
    let is_picked =
        |&operand: &Value| function.operands_if(operand, Op::Element).is_some_and(|it| !it[1].is_constant());
    match (instruction.op, instruction.op.effect()) {
        (Op::Loop | Op::Block | Op::LoadAddress | Op::RayGet, _) => false,
        (Op::Discard | Op::Exit | Op::Unreachable, _) => true,
        (_, Effect::Convergent | Effect::Writes | Effect::Terminator) => false,
        _ => !function.operands(instruction).iter().any(is_picked),
    }
}

fn cost(module: &Module, function: &Function, instruction: &Instruction) -> u32 {
    use Op::*;
    let is_buffer = |root: Value| {
        let resource = function.resource(root).and_then(|root| module.variables[root.variable].resource());
        resource.is_some_and(|resource| resource.kind == ResourceKind::StorageBuffer)
    };
    match instruction.op {
        Load if is_buffer(function.operands(instruction)[0]) => SMALL + 1,
        Sample | SampleLevel | SampleGradient | Gather | ImageLoad | Switch => SMALL + 1,
        Shuffle | Bitcast | FNeg | FAbs | Saturate | Load | Exit | If | Else | Result => 0,
        _ => 1,
    }
}

/// A construct that hasn't ended.
struct Open {
    source: Label,
    /// Its copy, unless it is flattened.
    copy: Option<Label>,
    /// The condition or the selector.
    decider: Value,
    /// When its start is reached.
    predicate: Option<Value>,
    /// When each exit to it is taken, and what that passes.
    arrivals: Vec<(Value, Values)>,
    /// Whether an exit inside leaves an enclosing construct.
    is_crossed: bool,
}

struct Flattener<'a> {
    builder: Builder<'a>,
    source: &'a Function,
    outline: Outline,
    values: Vec<Value>,
    open: Vec<Open>,
    /// Inside a flattened construct: when the current instruction was meant to run.
    predicate: Option<Value>,
}

impl Flattener<'_> {
    fn copy(&mut self, index: usize, instruction: &Instruction, is_chosen: bool) {
        let value = |operand: &Value| operand.instruction().map_or(*operand, |index| self.values[index]);
        let operands: Values = self.source.operands(instruction).iter().map(value).collect();
        (self.builder.position, self.builder.flags) = (instruction.position, Flags::empty());
        let depth = instruction.label().map(|label| self.open.partition_point(|open| open.source < label));
        match (instruction.op, self.predicate) {
            (Op::If | Op::Switch, predicate) if is_chosen || predicate.is_some() => {
                let predicate = predicate.unwrap_or_else(|| self.builder.bool(true));
                self.push(index, None, operands[0]);
                self.predicate = Some(match instruction.op {
                    Op::If => self.builder.binary(Op::And, operands[0], predicate),
                    _ => predicate,
                });
            }
            (Op::Else | Op::Case | Op::Default, Some(_)) => self.enter_arm(instruction.op, &operands),
            (Op::Exit, Some(predicate)) => {
                let (target, crossed) =
                    self.open[depth.expect("it has a target")..].split_first_mut().expect("it is open");
                target.arrivals.push((predicate, operands));
                crossed.iter_mut().for_each(|open| open.is_crossed = true);
            }
            (Op::End, Some(_)) => self.join(index),
            (Op::Discard, Some(predicate)) => {
                let condition = self.builder.binary(Op::And, predicate, operands[0]);
                self.builder.copy(instruction, &[condition]);
            }
            (Op::Parameter, Some(_)) => self.values[index] = operands[0],
            (Op::Unreachable, Some(_)) => {}
            (Op::Result, _) if self.values[index].is_present() => {}
            _ => self.keep(index, instruction, &operands, depth.and_then(|depth| self.open[depth].copy)),
        }
    }

    fn keep(&mut self, index: usize, instruction: &Instruction, operands: &[Value], target: Option<Label>) {
        match instruction.op {
            op if op.opens_construct() => {
                let copy = self.builder.copy_opening(instruction, operands);
                self.push(index, Some(copy), Value::NONE);
            }
            op if op.is_boundary() => {
                self.builder.copy_boundary(instruction, operands, target);
                self.open.pop_if(|_| op == Op::End);
            }
            _ => self.values[index] = self.builder.copy(instruction, operands),
        }
    }

    fn push(&mut self, index: usize, copy: Option<Label>, decider: Value) {
        let (source, predicate) = (Label::new(index), self.predicate);
        self.open.push(Open { source, copy, decider, predicate, arrivals: Vec::new(), is_crossed: false });
    }

    fn enter_arm(&mut self, marker: Op, constants: &[Value]) {
        let Open { source, decider, predicate, .. } = *self.open.last().expect("a construct is open");
        let builder = &mut self.builder;
        let mut matches_any = |constants: &mut dyn Iterator<Item = &Value>| {
            constants.fold(builder.bool(false), |any, &constant| {
                let equal = builder.binary(Op::IEq, decider, constant);
                builder.binary(Op::Or, equal, any)
            })
        };
        let tested = match marker {
            Op::Else => decider,
            Op::Case => matches_any(&mut constants.iter()),
            _ => {
                let cases = self.outline.markers(source).skip(1);
                matches_any(&mut cases.flat_map(|case| self.source.operands(&self.source.instructions[case])))
            }
        };
        let taken = if marker == Op::Case { tested } else { builder.unary(Op::Not, tested) };
        self.predicate = Some(predicate.map_or(taken, |outer| builder.binary(Op::And, outer, taken)));
    }

    /// Chooses the results of a flattened construct.
    fn join(&mut self, end: usize) {
        let Open { source, decider, predicate, mut arrivals, is_crossed, .. } =
            self.open.pop().expect("it is open");
        let builder = &mut self.builder;
        self.predicate = predicate;
        if is_crossed {
            let never = builder.bool(false);
            self.predicate =
                Some(arrivals.iter().fold(never, |any, arrival| builder.binary(Op::Or, arrival.0, any)));
        }
        if let (Op::If, [then, _]) = (self.source.instructions[source.index()].op, &mut arrivals[..]) {
            then.0 = decider;
        }
        let Some((_, last)) = arrivals.pop() else { return };
        for ((number, result), last) in self.source.receivers(end).enumerate().zip(last) {
            builder.flags = self.source.instructions[result].flags;
            self.values[result] =
                arrivals.iter().rfold(last, |otherwise, (taken, values)| match values[number] {
                    value if builder.is_undefined(value) => otherwise,
                    value if builder.is_undefined(otherwise) => value,
                    value => builder.select(*taken, value, otherwise),
                });
        }
    }
}
