//! Constructs and jumps.
//!
//! A region that is still reachable when the next starts gets its natural terminator, without
//! values: `Continue` in a loop, and `Exit` elsewhere.

use prismc_base::Id;

use super::Builder;
use crate::{Detail, Flags, FunctionId, Hint, Instruction, Label, Op, Type, Value};

/// A construct that hasn't ended.
pub(super) struct Open {
    label: Label,
    op: Op,
    /// The index of the marker that started the current region.
    pub(super) region: usize,
    exited: bool,
    has_default: bool,
}

/// The label of a construct that began in unreachable code, and so was never added.
const DROPPED: Label = Label(u32::MAX);

/// A point to which a builder can go back.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    instructions: usize,
    operands: usize,
    open: usize,
}

impl Builder<'_> {
    /// Whether what is added now can run.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// The index that the next instruction gets.
    pub fn next_index(&self) -> usize {
        self.function.instructions.len()
    }

    pub fn begin_if(&mut self, condition: Value, hint: Hint) -> Label {
        self.begin(Op::If, &[condition], Detail::Hint(hint))
    }

    pub fn begin_else(&mut self) {
        self.divide(Op::Else, &[]);
    }

    pub fn begin_loop(&mut self, hint: Hint) -> Label {
        self.begin(Op::Loop, &[], Detail::Hint(hint))
    }

    pub fn begin_continuing(&mut self) {
        self.divide(Op::Continuing, &[]);
    }

    pub fn begin_switch(&mut self, selector: Value, hint: Hint) -> Label {
        let label = self.begin(Op::Switch, &[selector], Detail::Hint(hint));
        self.reachable = false;
        label
    }

    /// Starts the case for some constants or, given none, the default.
    pub fn begin_case(&mut self, constants: &[Value]) {
        self.divide(if constants.is_empty() { Op::Default } else { Op::Case }, constants);
    }

    pub fn begin_block(&mut self) -> Label {
        self.begin(Op::Block, &[], Detail::None)
    }

    /// Closes the innermost construct, adding an empty `Else` or `Default` if it lacks one.
    pub fn end(&mut self) {
        match *self.innermost() {
            Open { op: Op::If, label, region, .. } if region == label.index() => self.begin_else(),
            Open { op: Op::Switch, has_default: false, .. } => self.begin_case(&[]),
            _ => {}
        }
        self.divide(Op::End, &[]);
        if !self.open.pop().expect("a construct is open").exited {
            self.unreachable();
        }
    }

    /// Withdraws the innermost construct, a block that no jump targets, and keeps its contents.
    pub fn dissolve_block(&mut self) {
        let open = self.open.pop().expect("a block is open");
        if let Some(marker) = self.function.instructions.get_mut(open.label.index()) {
            marker.op = Op::Nop;
        }
    }

    /// Adds a `Parameter`. `initial` is its operand, where it has one.
    pub fn parameter(&mut self, ty: Type, initial: Option<Value>) -> Value {
        self.emit(Op::Parameter, ty, initial.as_slice(), Detail::None)
    }

    /// Adds a `Result`, after [`end`](Self::end) or [`call`](Self::call).
    pub fn result(&mut self, ty: Type) -> Value {
        self.emit(Op::Result, ty, &[], Detail::None)
    }

    pub fn call(&mut self, function: FunctionId, arguments: &[Value]) {
        self.effect(Op::Call, arguments, Detail::Function(function));
    }

    pub fn exit(&mut self, label: Label, results: &[Value]) {
        if self.reachable {
            let depth = self.open.binary_search_by_key(&label, |open| open.label);
            self.open[depth.expect("an exit's target encloses it")].exited = true;
        }
        self.terminate(Op::Exit, results, Detail::Label(label));
    }

    /// `if (condition) exit`.
    pub fn exit_if(&mut self, condition: Value, label: Label) {
        self.begin_if(condition, Hint::None);
        self.exit(label, &[]);
        self.end();
    }

    pub fn continue_loop(&mut self, label: Label, parameters: &[Value]) {
        self.terminate(Op::Continue, parameters, Detail::Label(label));
    }

    pub fn fallthrough(&mut self, parameters: &[Value]) {
        self.terminate(Op::Fallthrough, parameters, Detail::None);
    }

    pub fn return_values(&mut self, results: &[Value]) {
        self.terminate(Op::Return, results, Detail::None);
    }

    pub fn terminate_invocation(&mut self) {
        self.terminate(Op::Terminate, &[], Detail::None);
    }

    pub fn unreachable(&mut self) {
        self.terminate(Op::Unreachable, &[], Detail::None);
    }

    /// Opens a construct like the one that `model` opens.
    pub fn copy_opening(&mut self, model: &Instruction, operands: &[Value]) -> Label {
        match model.op {
            Op::Switch => self.begin_switch(operands[0], model.hint()),
            op => self.begin(op, operands, model.detail),
        }
    }

    /// Adds a dividing marker, a closing one or a terminator like `model`. A jump goes to `target`.
    pub fn copy_boundary(&mut self, model: &Instruction, operands: &[Value], target: Option<Label>) {
        match (model.op, target) {
            (Op::End, _) => self.end(),
            (op, _) if op.divides_construct() => self.divide(op, operands),
            (Op::Exit, Some(target)) => self.exit(target, operands),
            (op, _) => self.terminate(op, operands, target.map_or(Detail::None, Detail::Label)),
        }
    }

    /// Marks a reachable point.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            instructions: self.next_index(),
            operands: self.function.operands.len(),
            open: self.depth(),
        }
    }

    /// Forgets all that was added since `checkpoint`, whose region must still be open. A construct
    /// that a forgotten `Exit` targeted still counts as reached at its end.
    pub fn rewind(&mut self, checkpoint: Checkpoint) {
        self.function.instructions.truncate(checkpoint.instructions);
        self.function.operands.truncate(checkpoint.operands);
        self.open.truncate(checkpoint.open);
        self.reachable = true;
        if let Some(numbering) = &mut self.numbering {
            numbering.forget_from(checkpoint.instructions);
        }
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("a construct is open")
    }

    fn begin(&mut self, op: Op, operands: &[Value], detail: Detail) -> Label {
        let label = if self.reachable { Label::new(self.next_index()) } else { DROPPED };
        if self.reachable {
            self.push_control(op, operands, detail);
        }
        self.open.push(Open { label, op, region: label.index(), exited: false, has_default: false });
        label
    }

    /// Ends the current region with a marker.
    fn divide(&mut self, marker: Op, operands: &[Value]) {
        let Open { label, op, region, .. } = *self.innermost();
        if label == DROPPED {
            return;
        }
        if op == Op::Loop {
            self.continue_loop(label, &[]);
        } else {
            self.exit(label, &[]);
        }
        if let Some(numbering) = &mut self.numbering {
            numbering.forget_from(region);
        }
        let index = self.next_index();
        let open = self.innermost();
        open.region = index;
        open.has_default |= marker == Op::Default;
        self.push_control(marker, operands, Detail::Label(label));
        self.reachable = true;
    }

    fn terminate(&mut self, op: Op, operands: &[Value], detail: Detail) {
        if std::mem::take(&mut self.reachable) {
            self.push_control(op, operands, detail);
        }
    }

    fn push_control(&mut self, op: Op, operands: &[Value], detail: Detail) {
        self.function.push((op, Type::VOID, detail), operands, Flags::empty(), self.position);
    }
}
