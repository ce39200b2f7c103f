//! Cuts the program into routines, and makes a function of each.
//!
//! A hull shader has up to three kinds of phase. The control point phase is the entry point. The
//! patch constant function calls every instance of every fork and join phase, in order.

use prismc_base::{Result, Span, Stage};
use prismc_d3d::code::{Class, File, Instruction, Opcode};
use prismc_ir::{Builder, Function, FunctionId, Module, Storage, Type, VariableId};
use rustc_hash::FxHashMap;

use super::signatures::Side;
use super::temps::Mark;
use super::{Code, Lifter, Registers};
use crate::{invalid, limits, require};

/// The subroutines, by phase and label.
type Labels = FxHashMap<(usize, u32), FunctionId>;

/// What a routine's instructions depend on besides the declarations.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    /// The signature that `o#` belongs to.
    pub(super) outputs: Side,
    /// In the control point phase, the input with the point's number.
    pub(super) control_point: Option<VariableId>,
    /// In a fork or join phase, the variable with the instance's number.
    pub(super) instance: Option<VariableId>,
    pub(super) is_subroutine: bool,
    phase: usize,
    labels: &'a Labels,
}

impl Context<'_> {
    pub(super) fn subroutine(&self, label: u32) -> Result<FunctionId> {
        let found = self.labels.get(&(self.phase, label)).copied();
        found.ok_or_else(|| invalid(format!("there is no subroutine `label{label}`")))
    }
}

struct Routine<'a> {
    /// What starts it: a label or a phase. The main program has no such thing.
    head: Option<Opcode>,
    body: &'a [Instruction],
    id: FunctionId,
    /// The index of the routine that starts its phase.
    phase: usize,
}

pub(super) fn lift<'a>(module: &mut Module, registers: &mut Registers<'a>, code: Code<'a>) -> Result<()> {
    let (routines, labels) = cut(module, code)?;
    let mut main = Context {
        outputs: Side::Output,
        control_point: None,
        instance: None,
        is_subroutine: false,
        phase: 0,
        labels: &labels,
    };
    let mut instance = None;
    if code.program.stage == Stage::Hull {
        main.control_point = Some(registers.signatures.special(module, File::OutputControlPointId, false)?.0);
        let data = module.data.leaf(Type::I32);
        instance = Some(module.add_variable("instance", data, Storage::Private));
    }
    let patch = Context { outputs: Side::Patch, control_point: None, instance, ..main };

    for routine in &routines {
        let context = Context {
            is_subroutine: routine.head == Some(Opcode::Label),
            phase: routine.phase,
            ..if routines[routine.phase].is_patch_phase() { patch } else { main }
        };
        let mut lifter = Lifter::new(module, registers, context, code);
        let mut rest = routine.body;
        while let Some((instruction, after)) = rest.split_first() {
            lifter.instruction(instruction, after).map_err(|error| code.place(instruction).locate(error))?;
            rest = after;
        }
        let end = routine.body.last().map_or(code.start, |last| code.place(last));
        module.functions[routine.id] = lifter.finish().map_err(|error| end.locate(error))?;
    }

    if let Some(instance) = instance {
        match routines.iter().find(|routine| routine.head == Some(Opcode::HsControlPointPhase)) {
            Some(phase) => module.entry = phase.id,
            None => {
                let mut lifter = Lifter::new(module, registers, main, code);
                lifter.pass_control_point();
                let function = lifter.finish()?;
                module.functions[module.entry] = function;
            }
        }
        let function = patch_constants(module, &routines, instance, code)?;
        module.patch_constants = Some(module.functions.push(function));
    }
    Ok(())
}

impl Routine<'_> {
    fn is_patch_phase(&self) -> bool {
        matches!(self.head, Some(Opcode::HsForkPhase | Opcode::HsJoinPhase))
    }
}

fn cut<'a>(module: &mut Module, code: Code<'a>) -> Result<(Vec<Routine<'a>>, Labels)> {
    let is_head = |instruction: &Instruction| instruction.opcode.row().class == Class::Section;
    let mut bodies = code.program.instructions.split(is_head);
    let body = bodies.next().unwrap_or_default();
    let mut routines = vec![Routine { head: None, body, id: module.entry, phase: 0 }];
    let (mut labels, mut phase) = (Labels::default(), 0);
    for (head, body) in code.program.instructions.iter().filter(|each| is_head(each)).zip(bodies) {
        let id = module.functions.push(Function::default());
        let fits = if head.opcode == Opcode::Label {
            let is_new = labels.insert((phase, head.operands[0].values[0]), id).is_none();
            require(is_new, "the label is defined twice")
        } else {
            phase = routines.len();
            require(code.program.stage == Stage::Hull, "only a hull shader has phases")
        };
        fits.map_err(|error| code.place(head).locate(error))?;
        routines.push(Routine { head: Some(head.opcode), body, id, phase });
    }
    Ok((routines, labels))
}

fn patch_constants(
    module: &mut Module,
    routines: &[Routine<'_>],
    instance: VariableId,
    code: Code<'_>,
) -> Result<Function> {
    let mut builder = Builder::new(module, "patch_constants");
    for phase in routines.iter().filter(|routine| routine.is_patch_phase()) {
        let counts =
            |each: &&Instruction| matches!(each.opcode, Opcode::DclForkInstances | Opcode::DclJoinInstances);
        let mut instances = 1;
        if let Some(declaration) = phase.body.iter().find(counts) {
            instances = declaration.words[0];
            let fits = limits::PHASE_INSTANCES.check(instances as usize, Span::NONE);
            fits.map_err(|error| code.place(declaration).locate(error))?;
        }
        for number in 0..instances {
            let number = builder.u32(number);
            builder.store(instance, &[], number);
            builder.call(phase.id, &[]);
        }
    }
    Ok(builder.finish())
}

impl<'a, 'm> Lifter<'a, 'm> {
    fn new(
        module: &'m mut Module,
        registers: &'m mut Registers<'a>,
        context: Context<'m>,
        code: Code<'_>,
    ) -> Self {
        registers.temps.forget_since(Mark::default());
        let builder = Builder::new(module, if context.is_subroutine { "subroutine" } else { "main" });
        let refactors = code.refactors;
        Self { builder, registers, context, open: Vec::new(), pending: Default::default(), refactors }
    }

    fn finish(mut self) -> Result<Function> {
        require(self.open.is_empty(), "the code ends inside an `if`, a `loop` or a `switch`")?;
        self.settle_for_return();
        Ok(self.builder.finish())
    }
}
