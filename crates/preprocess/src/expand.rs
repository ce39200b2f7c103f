//! The macro expander: lexemes are pushed in, and tokens collect at the other end.
//!
//! Being pushed, it can be left in the middle of a call while the reader obeys a directive. An
//! expansion goes on the `pending` stack, to be read before any more input. The calls whose
//! arguments are still coming form a second stack, and take whatever would otherwise be output.
//!
//! FXC expands arguments while it reads them, so a macro can supply a comma or the closing
//! parenthesis. C first reads them all, and then pushes each through the expander alone.

use std::ops::Range;

use prismc_base::{Diagnostic, Error, Position, Result, Symbol};

use crate::lexer::{Lexeme, flag, lex};
use crate::macros::{Form, MacroId};
use crate::run::Run;
use crate::substitute::{self, Arguments};
use crate::{Rules, Token, TokenKind, limits, pragma};

/// A lexeme of this kind on the pending stack is a marker. Its text is the id of the macro whose
/// expansion ends there, or [`END_OF_ARGUMENT`].
const MARKER: TokenKind = TokenKind::End;
const END_OF_ARGUMENT: Symbol = Symbol(u32::MAX);

struct Call {
    name: Lexeme,
    callee: MacroId,
    parameters: usize,
    variadic: bool,
    /// The call's first entry in [`Expander::bounds`].
    first_bound: usize,
    /// The brackets that are open in the current argument, or `None` once the call's own has closed.
    depth: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Expander {
    pub output: Vec<Token>,
    /// Whether the operand of `defined` is left alone.
    pub in_condition: bool,
    after_defined: bool,
    /// In reverse order.
    pending: Vec<Lexeme>,
    /// The name of a macro with parameters, until the next lexeme tells whether it is called.
    candidate: Option<(Lexeme, MacroId)>,
    calls: Vec<Call>,
    /// The arguments of all `calls`, and where each starts and ends. Under C's rules a call's
    /// expanded arguments follow the written ones.
    arguments: Vec<Lexeme>,
    bounds: Vec<usize>,
    /// Where the input has come to.
    position: u32,
}

impl Expander {
    /// Takes in the cache's lexemes `range`, of a file that is at `base`.
    pub(crate) fn feed(&mut self, run: &mut Run, mut range: Range<usize>, base: u32) -> Result<()> {
        loop {
            if self.calls.is_empty() && self.candidate.is_none() && !self.in_condition {
                let lexemes = &run.cache.lexemes[range.clone()];
                let is_special =
                    |lexeme: &Lexeme| run.macros.get(lexeme.text).is_some() || lexeme.has(flag::UNFINISHED);
                let plain = lexemes.iter().position(is_special).unwrap_or(lexemes.len());
                self.output.extend(lexemes[..plain].iter().map(|lexeme| lexeme.moved(base).token()));
                range.start += plain;
            }
            let Some(index) = range.next() else { return Ok(()) };
            let lexeme = run.cache.lexemes[index].moved(base);
            self.feed_one(run, lexeme)?;
        }
    }

    pub(crate) fn feed_one(&mut self, run: &mut Run, lexeme: Lexeme) -> Result<()> {
        self.position = lexeme.start;
        self.step(run, lexeme)?;
        while let Some(lexeme) = self.pending.pop() {
            self.step(run, lexeme)?;
        }
        Ok(())
    }

    /// The name of a macro and its `(` can't have a directive between them.
    pub(crate) fn interrupt(&mut self, run: &mut Run) {
        if let Some((name, _)) = self.candidate.take() {
            self.deliver(run, name);
        }
    }

    /// Ends the input, or an argument that is expanded alone.
    pub(crate) fn finish(&mut self, run: &mut Run) {
        self.interrupt(run);
        self.after_defined = false;
        while let Some(call) = self.calls.pop_if(|call| call.depth.is_some()) {
            let message = format!("the call of the macro `{}` has no `)`", run.spelling(call.name));
            self.abandon(run, &call, Diagnostic::error(call.name.span(), message).with_code(1515));
        }
    }

    fn step(&mut self, run: &mut Run, mut lexeme: Lexeme) -> Result<()> {
        if lexeme.kind == MARKER {
            return self.reach_marker(run, lexeme);
        }
        if let Some((name, callee)) = self.candidate {
            // FXC wants the parenthesis on the line of the name.
            if lexeme.kind == TokenKind::OpenParen && !(run.follows_fxc() && lexeme.has(flag::STARTS_LINE)) {
                self.open_call(run, name, callee);
                return limits::CALL_DEPTH.check(self.calls.len(), name.span());
            }
            self.interrupt(run);
        }
        if self.in_condition && lexeme.kind == TokenKind::Name {
            lexeme.flags |= u8::from(self.after_defined) * flag::PAINTED;
            self.after_defined = lexeme.text == run.defined;
        }
        let is_collecting = self.calls.last().is_some_and(|call| call.depth.is_some());
        if !lexeme.has(flag::PAINTED)
            && let Some(id) = run.find_macro(lexeme.text, lexeme.span())?
        {
            if run.macros.list[id].active {
                lexeme.flags |= flag::PAINTED;
            } else if run.follows_fxc() || !is_collecting {
                return self.invoke(run, lexeme, id);
            }
        }
        if is_collecting {
            return self.collect(run, lexeme);
        }
        self.deliver(run, lexeme);
        Ok(())
    }

    fn reach_marker(&mut self, run: &mut Run, marker: Lexeme) -> Result<()> {
        if marker.text != END_OF_ARGUMENT {
            run.macros.list[MacroId(marker.text.0)].active = false;
            return Ok(());
        }
        self.finish(run);
        self.bounds.push(self.arguments.len());
        self.expand_next_argument(run)
    }

    #[inline]
    fn deliver(&mut self, run: &mut Run, lexeme: Lexeme) {
        if !self.calls.is_empty() {
            self.arguments.push(Lexeme { flags: lexeme.flags & !flag::STARTS_LINE, ..lexeme });
        } else if lexeme.has(flag::UNFINISHED) {
            self.output_unfinished(run, lexeme);
        } else {
            self.output.push(lexeme.token());
        }
    }

    #[cold]
    fn output_unfinished(&mut self, run: &mut Run, lexeme: Lexeme) {
        let spelling = run.spelling(lexeme).to_owned();
        if lexeme.has(flag::UNTERMINATED) {
            run.fault(Diagnostic::error(lexeme.span(), "the string has no closing quote").with_code(1005));
            let text = run.interner.intern(&format!("{}\"", spelling.trim_end()));
            self.output.push(Token { text, ..lexeme.token() });
            return;
        }
        let mut pieces = Vec::new();
        lex(&spelling, 0, Rules::Dxc, run.blank, run.interner, &mut pieces);
        pieces[0] = pieces[0].spaced_as(lexeme);
        let is_as_written = spelling.len() == (lexeme.end - lexeme.start) as usize;
        self.output.extend(pieces.iter().map(|piece| {
            let span = if is_as_written { piece.moved(lexeme.start).span() } else { lexeme.span() };
            Token { span, ..piece.token() }
        }));
    }

    fn invoke(&mut self, run: &mut Run, name: Lexeme, id: MacroId) -> Result<()> {
        let (kind, spelling) = match run.macros.list[id].form {
            Form::Object => return self.replace(run, name, id, self.bounds.len()),
            Form::Function { .. } | Form::Pragma => {
                self.candidate = Some((name, id));
                return Ok(());
            }
            Form::HasInclude => (TokenKind::Name, run.spelling(name).to_owned()),
            Form::Line => (TokenKind::Number, self.line(run, name).1.to_string()),
            Form::File => (TokenKind::String, substitute::quote(self.line(run, name).0)),
            Form::Counter => {
                run.counter += 1;
                (TokenKind::Number, (run.counter - 1).to_string())
            }
        };
        let text = run.interner.intern(&spelling);
        self.deliver(run, Lexeme { kind, text, ..name });
        Ok(())
    }

    /// What `__FILE__` and `__LINE__` give. In a macro's body that is where the outermost call ends.
    fn line<'run>(&self, run: &'run Run, name: Lexeme) -> (&'run str, u32) {
        let is_in_file = run.sources.outermost(name.span()) == name.span();
        run.sources.line(Position(if is_in_file { name.start } else { self.position })).unwrap_or_default()
    }

    fn open_call(&mut self, run: &Run, name: Lexeme, callee: MacroId) {
        let (parameters, variadic) = match run.macros.list[callee].form {
            Form::Function { parameters, variadic } => (parameters, variadic),
            _ => (1, false),
        };
        self.candidate = None;
        self.calls.push(Call {
            name,
            callee,
            parameters,
            variadic,
            first_bound: self.bounds.len(),
            depth: Some(0),
        });
        self.bounds.push(self.arguments.len());
    }

    /// Adds to the arguments of the innermost call. In FXC, brackets of all kinds hide commas.
    fn collect(&mut self, run: &mut Run, lexeme: Lexeme) -> Result<()> {
        use TokenKind::*;
        let Some(Call { depth: Some(depth), first_bound, parameters, variadic, .. }) = self.calls.last_mut()
        else {
            unreachable!("only an open call collects")
        };
        match lexeme.kind {
            CloseParen if *depth == 0 => return self.close_call(run),
            Comma if *depth == 0 && !(*variadic && self.bounds.len() - *first_bound == *parameters) => {
                self.bounds.push(self.arguments.len());
                return Ok(());
            }
            OpenParen => *depth += 1,
            CloseParen => *depth -= 1,
            OpenBracket | OpenBrace if run.follows_fxc() => *depth += 1,
            CloseBracket | CloseBrace if run.follows_fxc() => *depth = depth.saturating_sub(1),
            _ => {}
        }
        self.deliver(run, lexeme);
        Ok(())
    }

    fn close_call(&mut self, run: &mut Run) -> Result<()> {
        let call = self.calls.pop().expect("a call is open");
        self.bounds.push(self.arguments.len());
        if let Err(error) = self.check_arguments(run, &call) {
            self.abandon(run, &call, error);
            return Ok(());
        }
        self.bounds.resize(call.first_bound + call.parameters + 1, self.arguments.len());
        if run.follows_fxc() {
            return self.replace(run, call.name, call.callee, call.first_bound);
        }
        self.calls.push(Call { depth: None, ..call });
        self.expand_next_argument(run)
    }

    fn check_arguments(&self, run: &Run, call: &Call) -> Result<()> {
        let bounds = &self.bounds[call.first_bound..];
        let given =
            if call.parameters == 0 && bounds[0] == bounds[1] { bounds.len() - 2 } else { bounds.len() - 1 };
        if given != call.parameters && !(call.variadic && given + 1 == call.parameters) {
            let (name, wanted) = (run.spelling(call.name), call.parameters - usize::from(call.variadic));
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("the macro `{name}` takes {wanted} argument{plural}, not {given}");
            let error = Diagnostic::error(call.name.span(), message).with_code(1516);
            return Err(error.with_label(run.macros.list[call.callee].name, "it is defined here"));
        }
        if bounds.windows(2).any(|pair| pair[0] == pair[1]) {
            run.allow(call.name.span(), "an empty macro argument")?;
        }
        Ok(())
    }

    /// Of a call that can't be expanded, only the name is left.
    fn abandon(&mut self, run: &mut Run, call: &Call, error: Error) {
        run.fault(error);
        self.drop_arguments(call.first_bound);
        self.deliver(run, Lexeme { flags: call.name.flags | flag::PAINTED, ..call.name });
    }

    fn drop_arguments(&mut self, first_bound: usize) {
        if let Some(&start) = self.bounds.get(first_bound) {
            self.arguments.truncate(start);
            self.bounds.truncate(first_bound);
        }
    }

    /// Under C's rules, starts on the innermost call's next argument, or replaces the call.
    fn expand_next_argument(&mut self, run: &mut Run) -> Result<()> {
        let &Call { name, callee, parameters, first_bound, .. } =
            self.calls.last().expect("a call is closed");
        for index in self.bounds.len() - first_bound - 1 - parameters..parameters {
            let written = self.bounds[first_bound + index]..self.bounds[first_bound + index + 1];
            run.budget.spend(written.len(), name.span())?;
            if self.arguments[written.clone()].iter().any(|lexeme| run.macros.get(lexeme.text).is_some())
                && substitute::needs_expanded(run, callee, index, name.span())?
            {
                self.pending.push(Lexeme { kind: MARKER, text: END_OF_ARGUMENT, ..name });
                self.pending.extend(self.arguments[written].iter().rev());
                return Ok(());
            }
            self.arguments.extend_from_within(written);
            self.bounds.push(self.arguments.len());
        }
        self.calls.pop();
        self.replace(run, name, callee, first_bound)
    }

    /// Puts a macro's body, with the arguments from `first_bound` on, in the place of its call.
    fn replace(&mut self, run: &mut Run, name: Lexeme, id: MacroId, first_bound: usize) -> Result<()> {
        let arguments = Arguments { lexemes: &self.arguments, bounds: &self.bounds[first_bound..] };
        if run.macros.list[id].form == Form::Pragma {
            self.pending.extend(pragma::obey_operator(run, name, arguments.written(0)));
        } else {
            if !run.follows_fxc() {
                run.macros.list[id].active = true;
                self.pending.push(Lexeme { kind: MARKER, text: Symbol(id.0), ..name });
            }
            let first = self.pending.len();
            substitute::substitute(run, name, id, &arguments, &mut self.pending)?;
            self.pending[first..].reverse();
        }
        self.drop_arguments(first_bound);
        Ok(())
    }
}
