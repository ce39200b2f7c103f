//! What is known only when every call is: which methods store to their object, and which functions the
//! entry point reaches.

use prismc_base::{Arena, Diagnostic, Span};

use super::Checker;
use super::functions::Ending;
use crate::list::List;
use crate::order::sorted_by_key;
use crate::tree::{Argument, Direction, Entry, FunctionId, Storage};

#[derive(Default)]
pub(super) struct CallGraph {
    pub(super) calls: Vec<Call>,
    /// How many default arguments have been filled in.
    pub(super) defaults_used: usize,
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
        let calls = std::mem::take(&mut self.graph.calls);
        self.settle_objects(&calls);
        self.graph.calls = sorted_by_key(&calls, |call| call.caller.map_or(0, |caller| caller.0 + 1));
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
        let on_this: Vec<_> = calls.iter().filter(|call| call.object == Some(Receiver::This)).collect();
        let on_this = sorted_by_key(&on_this, |call| call.callee.0);
        let mut pending: Vec<_> = self
            .signatures
            .iter()
            .filter(|(_, signature)| signature.stores_to_this)
            .map(|(id, _)| id)
            .collect();
        while let Some(method) = pending.pop() {
            let this = self.program[self.program[method].parameters][0];
            self.program.variables[this].storage = Storage::Parameter(Direction::InOut);
            let first = on_this.partition_point(|call| call.callee < method);
            for caller in on_this[first..]
                .iter()
                .take_while(|call| call.callee == method)
                .filter_map(|call| call.caller)
            {
                if !std::mem::replace(&mut self.signatures[caller].stores_to_this, true) {
                    pending.push(caller);
                }
            }
        }
        for call in calls {
            match call.object.filter(|_| self.signatures[call.callee].stores_to_this) {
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
}
