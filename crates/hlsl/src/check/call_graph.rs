//! What is known only when every call is: which methods store to their object, which functions change
//! memory, and which the entry point reaches.

use prismc_base::{Arena, Diagnostic, Span, sort_by_key};

use super::Checker;
use super::functions::Ending;
use crate::list::List;
use crate::syntax::Extent;
use crate::tree::{Argument, Direction, Entry, FunctionId, Storage};

#[derive(Default)]
pub(super) struct CallGraph {
    pub(super) calls: Vec<Call>,
    /// How many default arguments have been filled in.
    pub(super) defaults_used: usize,
    pub(super) method_calls: usize,
    /// How often a variable has been named that all functions share, and that they can store to.
    pub(super) names_of_mutable_globals: usize,
    /// The static variables whose initializers may have to run, even if nothing names them.
    pub(super) computed_statics: usize,
    /// The functions whose bodies bear on no others, in order.
    pub(super) inert: Vec<Extent>,
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    /// The initializer of a global has none.
    pub(super) caller: Option<FunctionId>,
    pub(super) callee: FunctionId,
    pub(super) arguments: List<Argument>,
    pub(super) object: Option<Receiver>,
    pub(super) span: Span,
}

/// What a method is called on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Receiver {
    /// The caller's own object, or a part of it.
    This,
    Writable,
    /// A uniform, or a read-only buffer.
    ReadOnly,
    /// A value that is no place, or a constant. The method gets a copy.
    Temporary,
}

impl Checker<'_> {
    pub(super) fn finish_calls(&mut self) {
        let mut calls = std::mem::take(&mut self.graph.calls);
        self.settle_objects(&calls);
        self.settle_memory(&calls);
        sort_by_key(&mut calls, |call| call.caller);
        self.graph.calls = calls;
    }

    pub(super) fn report_endings(&mut self, entry: &Entry) {
        let mut is_reached = Arena::filled(false, self.program.functions.len());
        let mut pending: Vec<_> = [entry.function].into_iter().chain(entry.patch_constant_function).collect();
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut is_reached[function], true) {
                self.report_ending(function);
                let calls = &self.graph.calls;
                let first = calls.partition_point(|call| call.caller < Some(function));
                pending.extend(
                    calls[first..]
                        .iter()
                        .take_while(|call| call.caller == Some(function))
                        .map(|call| call.callee),
                );
            }
        }
    }

    /// FXC minds a missing `return` only in a function that runs, and only if it can't fold the path away.
    fn report_ending(&mut self, id: FunctionId) {
        let (name, span) = (self.text(self.program[id].name), self.program[id].span);
        let diagnostic = match self.signatures[id].ending {
            Ending::Returns => return,
            Ending::MayNotReturn => {
                Diagnostic::warning(span, format!("`{name}` may end without returning a value"))
            }
            Ending::NeverReturns => Diagnostic::error(span, format!("`{name}` never returns a value")),
        };
        self.fail(diagnostic.with_code(3507));
    }

    /// Passes by reference the objects of the methods that store to them, themselves or through others.
    fn settle_objects(&mut self, calls: &[Call]) {
        let mut stores = self.signatures.values().map(|signature| signature.stores_to_this).collect();
        let on_this: Vec<_> =
            calls.iter().filter(|call| call.object == Some(Receiver::This)).copied().collect();
        mark_callers(&on_this, &mut stores);
        for method in stores.ids().filter(|&id| stores[id]) {
            let this = self.program[self.program[method].parameters][0];
            self.program.variables[this].storage = Storage::Parameter(Direction::InOut);
        }
        for call in calls {
            match call.object.filter(|_| stores[call.callee]) {
                Some(Receiver::This | Receiver::Writable) => {
                    self.program.arguments[call.arguments][0].direction = Direction::InOut
                }
                Some(Receiver::ReadOnly) => {
                    let message = format!(
                        "`{}` stores to its object, which is read-only",
                        self.text(self.program[call.callee].name)
                    );
                    self.error(3547, call.span, message);
                }
                _ => {}
            }
        }
    }

    /// An object that a method stores to may be a global, unless it is the caller's own.
    fn settle_memory(&mut self, calls: &[Call]) {
        let mut changes: Arena<_, _> =
            self.program.functions.values().map(|function| function.changes_memory).collect();
        for call in calls.iter().filter(|call| call.object == Some(Receiver::Writable)) {
            if let (Some(caller), Direction::InOut) = (call.caller, self.program[call.arguments][0].direction)
            {
                changes[caller] = true;
            }
        }
        mark_callers(calls, &mut changes);
        for id in changes.ids() {
            self.program.functions[id].changes_memory = changes[id];
        }
    }
}

/// Marks each function that reaches a marked one through `calls`.
fn mark_callers(calls: &[Call], marks: &mut Arena<FunctionId, bool>) {
    let mut calls = calls.to_vec();
    sort_by_key(&mut calls, |call| call.callee);
    let mut pending: Vec<_> = marks.ids().filter(|&id| marks[id]).collect();
    while let Some(callee) = pending.pop() {
        let first = calls.partition_point(|call| call.callee < callee);
        let callers =
            calls[first..].iter().take_while(|call| call.callee == callee).filter_map(|call| call.caller);
        pending.extend(callers.filter(|&caller| !std::mem::replace(&mut marks[caller], true)));
    }
}
