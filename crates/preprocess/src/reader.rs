//! Walks the parts of the open files: obeys the directives, and feeds the text to the expander.

use std::ops::Range;
use std::sync::Arc;

use prismc_base::{Budget, Cause, Diagnostic, Position, Result, Span};
use rustc_hash::FxHashSet;

use crate::cache::FileId;
use crate::expand::Expander;
use crate::include::HeaderName;
use crate::lexer::{Lexeme, skip_blanks};
use crate::outline::PartKind;
use crate::pragma::{self, Effect};
use crate::run::{Run, syntax_error};
use crate::source_map::COMMAND_LINE;
use crate::substitute::unquote;
use crate::{Includes, Preprocessed, SourceFile, Token, TokenKind, condition, limits};

pub(crate) fn read(run: Run, source: &SourceFile, includes: &mut dyn Includes) -> Preprocessed {
    let mut reader = Reader {
        run,
        includes,
        open_files: Vec::new(),
        includers: Vec::new(),
        read_once: FxHashSet::default(),
        inclusions: Budget::new(limits::INCLUDES),
        text: Expander::default(),
        operands: Expander::default(),
        end: Position::default(),
    };
    reader.text.output.reserve(reader.run.cache.latest_length.next_power_of_two());
    let final_macro = reader.read_all(source).unwrap_or_else(|error| {
        reader.run.diagnostics.report(error);
        None
    });
    let Reader { run, text: Expander { output: mut tokens, .. }, end, .. } = reader;
    tokens.push(Token { kind: TokenKind::End, spaced: true, text: run.blank, span: end.into() });
    run.cache.latest_length = tokens.len();
    Preprocessed { tokens, sources: run.sources, pragmas: run.pragmas, final_macro }
}

struct Reader<'a, 'run> {
    run: Run<'run>,
    includes: &'a mut dyn Includes,
    /// Two stacks of one height.
    open_files: Vec<OpenFile>,
    includers: Vec<SourceFile>,
    /// The identities of the files with `#pragma once`.
    read_once: FxHashSet<Arc<str>>,
    inclusions: Budget,
    text: Expander,
    /// Expands the operands of directives, which can stand in the middle of a call in the text.
    operands: Expander,
    /// The end of the main file.
    end: Position,
}

struct OpenFile {
    id: FileId,
    base: u32,
    next_part: usize,
    conditionals: Vec<Conditional>,
}

struct Conditional {
    opening: Span,
    progress: Progress,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// No branch has been taken yet.
    Seeking,
    Taking,
    Done,
    /// The `#if` didn't parse. FXC then reads every branch.
    Malformed,
}

/// The part that is being obeyed.
struct Directive {
    kind: PartKind,
    /// The `#` and the name.
    span: Span,
    /// What follows them, as bytes of the file and as the cache's lexemes.
    content: Range<usize>,
    lexemes: Range<usize>,
    base: u32,
    branch_end: usize,
    hides_branch: bool,
}

impl Reader<'_, '_> {
    fn read_all(&mut self, source: &SourceFile) -> Result<Option<Vec<Token>>> {
        self.open(source.clone(), Span::NONE)?;
        self.end = Position(self.file().base + source.text.trim_end().len() as u32);
        if !self.run.options.defines.is_empty() {
            self.open(command_line(self.run.options.defines), Span::NONE)?;
        }
        while let Some(file) = self.open_files.last_mut().filter(|_| !self.run.diagnostics.is_full()) {
            let (id, base, index) = (file.id, file.base, file.next_part);
            let Some(part) = self.run.cache.files[id].parts.get(index).cloned() else {
                self.close();
                continue;
            };
            file.next_part += 1;
            let span = Span { start: Position(base + part.start), end: Position(base + part.content.start) };
            let lexemes = self.run.cache.lex(id, index, self.run.blank, self.run.interner);
            self.run.budget.spend(lexemes.len() + 1, span)?;
            if part.kind == PartKind::Text {
                self.text.feed(&mut self.run, lexemes, base)?;
                self.text.interrupt(&mut self.run);
                if std::mem::take(&mut self.run.pragmas.said_once) {
                    self.read_only_once();
                }
                continue;
            }
            let content = part.content.start as usize..part.content.end as usize;
            let (branch_end, hides_branch) = (part.branch_end as usize, part.hides_branch);
            self.obey(&Directive {
                kind: part.kind,
                span,
                content,
                lexemes,
                base,
                branch_end,
                hides_branch,
            })?;
        }
        self.text.finish(&mut self.run);
        self.expand_final_macro()
    }

    fn expand_final_macro(&mut self) -> Result<Option<Vec<Token>>> {
        let Some(text) = self.run.options.final_macro.map(|name| self.run.interner.intern(name)) else {
            return Ok(None);
        };
        let Some(id) = self.run.find_macro(text, Span::NONE)? else { return Ok(None) };
        let Span { start: Position(start), end: Position(end) } = self.run.macros.list[id].name;
        let mut expander = Expander::default();
        expander.feed_one(
            &mut self.run,
            Lexeme { kind: TokenKind::Name, flags: 0, parameter: 0, text, start, end },
        )?;
        expander.finish(&mut self.run);
        Ok(Some(expander.output))
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open_files.last_mut().expect("a file is being read")
    }

    fn source(&self) -> &SourceFile {
        self.includers.last().expect("a file is being read")
    }

    fn open(&mut self, source: SourceFile, cause: Span) -> Result<()> {
        limits::INCLUDE_DEPTH.check(self.open_files.len(), cause)?;
        limits::SOURCE_BYTES.check(source.text.len(), cause)?;
        let id = self.run.cache.file(&source, self.run.options.rules);
        let base = self.run.sources.add_inclusion(&source, cause)?;
        self.run.pragmas.resume_at(Position(base));
        self.open_files.push(OpenFile { id, base, next_part: 0, conditionals: Vec::new() });
        self.includers.push(source);
        Ok(())
    }

    fn read_only_once(&mut self) {
        let identity = self.source().identity.clone();
        self.read_once.insert(identity);
    }

    fn close(&mut self) {
        let file = self.open_files.pop().expect("a file is being read");
        self.includers.pop();
        for conditional in file.conditionals {
            self.run.fault(
                Diagnostic::error(conditional.opening, "this conditional has no `#endif`").with_code(1502),
            );
        }
        if let Some(includer) = self.open_files.last()
            && let Some(next) = self.run.cache.files[includer.id].parts.get(includer.next_part)
        {
            self.run.pragmas.resume_at(Position(includer.base + next.start));
        }
    }

    /// Fails only if the run can't go on.
    fn obey(&mut self, directive: &Directive) -> Result<()> {
        let span = directive.span;
        let outcome = match directive.kind {
            PartKind::If | PartKind::IfDefined | PartKind::IfNotDefined => self.open_conditional(directive),
            PartKind::ElseIf | PartKind::Else => self.next_branch(directive),
            PartKind::EndIf => self.close_conditional(directive),
            PartKind::Define => self.macro_name(directive).and_then(|name| {
                self.run.define(name, directive.lexemes.start + 1..directive.lexemes.end, directive.base)
            }),
            PartKind::Undefine => {
                self.lone_macro_name(directive).map(|name| self.run.macros.remove(name.text))
            }
            PartKind::Include => match self.header_name(directive) {
                Ok(name) => return self.include(&name),
                Err(error) => Err(error),
            },
            PartKind::Line | PartKind::Nameless => self.line(directive),
            PartKind::Error | PartKind::Warning => self.report_message(directive),
            PartKind::Pragma => self.pragma(directive),
            PartKind::OpenComment => Err(Diagnostic::error(span, "the comment has no `*/`").with_code(1001)),
            PartKind::Unknown | PartKind::Text => {
                Err(Diagnostic::error(span, "unknown preprocessor directive").with_code(1504))
            }
        };
        match outcome {
            Err(error) if error.cause == Cause::Input => self.run.fault(error),
            outcome => return outcome,
        }
        Ok(())
    }

    fn lexeme(&self, directive: &Directive, index: usize) -> Option<Lexeme> {
        self.run.cache.lexemes[directive.lexemes.clone()]
            .get(index)
            .map(|lexeme| lexeme.moved(directive.base))
    }

    fn expand_operands(&mut self, directive: &Directive) -> Result<()> {
        self.operands.output.clear();
        self.operands.in_condition = matches!(directive.kind, PartKind::If | PartKind::ElseIf);
        self.operands.feed(&mut self.run, directive.lexemes.clone(), directive.base)?;
        self.operands.finish(&mut self.run);
        Ok(())
    }

    /// Complains of what follows a complete directive, which is obeyed all the same.
    fn report_excess(&mut self, excess: Option<Span>) {
        let Some(span) = excess else { return };
        match self.run.allow(span, "more on the line of this directive") {
            Ok(()) => {
                self.run.diagnostics.report(Diagnostic::warning(span, "the rest of the directive is ignored"))
            }
            Err(error) => self.run.fault(error),
        }
    }

    fn macro_name(&mut self, directive: &Directive) -> Result<Lexeme> {
        match self.lexeme(directive, 0) {
            Some(name) if name.kind == TokenKind::Name && name.text != self.run.defined => Ok(name),
            other => {
                Err(syntax_error(other.map_or(directive.span, Lexeme::span), "expected the name of a macro"))
            }
        }
    }

    fn lone_macro_name(&mut self, directive: &Directive) -> Result<Lexeme> {
        let name = self.macro_name(directive)?;
        self.report_excess(self.lexeme(directive, 1).map(Lexeme::span));
        Ok(name)
    }

    fn holds(&mut self, directive: &Directive) -> Result<bool> {
        match directive.kind {
            PartKind::Else => Ok(true),
            PartKind::If | PartKind::ElseIf => self.evaluate(directive),
            kind => {
                let name = self.lone_macro_name(directive)?;
                Ok(self.run.is_defined(name.text, name.span())? == (kind == PartKind::IfDefined))
            }
        }
    }

    fn evaluate(&mut self, directive: &Directive) -> Result<bool> {
        self.expand_operands(directive)?;
        let tokens = &self.operands.output;
        if let Some(name) = self.lexeme(directive, 0).filter(|_| tokens.is_empty()) {
            let error = Diagnostic::error(name.span(), "the condition expands to nothing").with_code(1518);
            self.run.diagnostics.report(error.with_help("`#ifdef` tests whether a macro is defined"));
            return Ok(false);
        }
        let mut has_include = |run: &Run, operand: &[Token], span| {
            let name = HeaderName::from_tokens(run, operand, span)?;
            self.inclusions.spend(1, span)?;
            Ok(name.load(self.includes, &self.includers).is_ok())
        };
        let (holds, excess) = condition::evaluate(&mut self.run, tokens, directive.span, &mut has_include)?;
        if let Some(token) = excess {
            let message = format!("expected an operator, found `{}`", token.spelling(self.run.interner));
            self.run.fault(syntax_error(token.span, message));
        }
        Ok(holds)
    }

    fn open_conditional(&mut self, directive: &Directive) -> Result<()> {
        let holds = self.holds(directive);
        let progress = match holds {
            Ok(true) => Progress::Taking,
            Ok(false) => Progress::Seeking,
            Err(_) => Progress::Malformed,
        };
        self.file().conditionals.push(Conditional { opening: directive.span, progress, has_else: false });
        self.enter_branch(directive, progress);
        holds.map(drop)
    }

    /// A branch that follows `#else` is ignored: reading or skipping goes on as before.
    fn next_branch(&mut self, directive: &Directive) -> Result<()> {
        let Some(conditional) = self.file().conditionals.last_mut() else {
            let code = if directive.kind == PartKind::Else { 1509 } else { 1508 };
            return Err(Diagnostic::error(directive.span, "this branch has no `#if`").with_code(code));
        };
        let (before, follows_else) = (conditional.progress, conditional.has_else);
        conditional.has_else |= directive.kind == PartKind::Else;
        let (progress, outcome) = match before {
            _ if follows_else => (
                before,
                Err(Diagnostic::error(directive.span, "no branch can follow `#else`").with_code(1514)),
            ),
            Progress::Seeking => match self.holds(directive) {
                Ok(true) => (Progress::Taking, Ok(())),
                other => (Progress::Seeking, other.map(drop)),
            },
            Progress::Taking | Progress::Done => (Progress::Done, Ok(())),
            Progress::Malformed => (before, Ok(())),
        };
        self.enter_branch(directive, progress);
        outcome
    }

    fn enter_branch(&mut self, directive: &Directive, progress: Progress) {
        let file = self.file();
        file.conditionals.last_mut().expect("the branch has a conditional").progress = progress;
        if matches!(progress, Progress::Seeking | Progress::Done) {
            file.next_part = directive.branch_end;
            if directive.hides_branch {
                let message = "skipping this branch is not supported, since FXC would obey a conditional within a comment";
                let help = "start that comment on a line of its own, not on a directive's";
                self.run.diagnostics.report(Diagnostic::unsupported(directive.span, message).with_help(help));
            }
        }
    }

    fn close_conditional(&mut self, directive: &Directive) -> Result<()> {
        self.report_excess(self.lexeme(directive, 0).map(Lexeme::span));
        let stray = || Diagnostic::error(directive.span, "this `#endif` has no `#if`").with_code(1510);
        self.file().conditionals.pop().map(drop).ok_or_else(stray)
    }

    fn header_name(&mut self, directive: &Directive) -> Result<HeaderName> {
        let text = &self.source().text[..directive.content.end];
        let start = skip_blanks(text.as_bytes(), directive.content.start).0;
        if let Some((name, length)) = HeaderName::from_text(&text[start..], directive.base + start as u32) {
            let rest = skip_blanks(text.as_bytes(), start + length).0;
            let excess = (rest < text.len()).then(|| Position(directive.base + rest as u32).into());
            self.report_excess(excess);
            return Ok(name);
        }
        self.run.allow(directive.span, "`#include` without \"file\" or <file>")?;
        self.expand_operands(directive)?;
        HeaderName::from_tokens(&self.run, &self.operands.output, directive.span)
    }

    fn include(&mut self, name: &HeaderName) -> Result<()> {
        self.inclusions.spend(1, name.span)?;
        let source = name.load(self.includes, &self.includers)?;
        if self.read_once.contains(&source.identity) { Ok(()) } else { self.open(source, name.span) }
    }

    /// Obeys `#line 12 "path"`, or the marker `# 12 "path" 1` that other preprocessors write.
    fn line(&mut self, directive: &Directive) -> Result<()> {
        let is_marker = directive.kind == PartKind::Nameless;
        if is_marker {
            self.run.allow(directive.span, "a directive without a name")?;
        }
        self.expand_operands(directive)?;
        let mut operands = self.operands.output.iter().peekable();
        let spelling = |token: &Token| token.spelling(self.run.interner);
        // To DXC the number is decimal, even after a zero.
        let number = |text: &str| match self.run.follows_fxc() {
            true => condition::integer(text).map(|(line, _)| line as u32),
            false => text.parse().ok(),
        };
        let line = match operands.next() {
            None if is_marker => return Ok(()),
            Some(token) if let Some(line) = number(spelling(token)) => line,
            other => {
                return Err(syntax_error(
                    other.map_or(directive.span, |token| token.span),
                    "expected a line number",
                ));
            }
        };
        let path = operands
            .next_if(|token| token.kind == TokenKind::String)
            .map(|path| unquote(spelling(path)).into());
        let excess = operands.next().filter(|_| !is_marker).map(|token| token.span);
        self.report_excess(excess);
        self.run.sources.add_line_mark(Position(directive.base + directive.content.end as u32), line, path);
        Ok(())
    }

    fn report_message(&mut self, directive: &Directive) -> Result<()> {
        let text = self.source().text[directive.content.clone()].replace('\r', "").replace("\\\n", "");
        let diagnostic = if directive.kind == PartKind::Error {
            Diagnostic::error(directive.span, format!("#error {}", text.trim()).trim_end())
        } else {
            self.run.allow(directive.span, "`#warning`")?;
            Diagnostic::warning(directive.span, format!("#warning {}", text.trim()).trim_end())
        };
        self.run.diagnostics.report(diagnostic);
        Ok(())
    }

    fn pragma(&mut self, directive: &Directive) -> Result<()> {
        let mut lexemes: Vec<_> = (0..).map_while(|index| self.lexeme(directive, index)).collect();
        // The one pragma in which DXC expands macros.
        if !self.run.follows_fxc()
            && lexemes.first().is_some_and(|&name| self.run.spelling(name) == "pack_matrix")
        {
            let (name, end) = (lexemes[0], lexemes[lexemes.len() - 1].end);
            self.expand_operands(directive)?;
            let expanded = |&Token { kind, text, .. }| Lexeme { kind, text, end, ..name };
            lexemes.truncate(1);
            lexemes.extend(self.operands.output.iter().skip(1).map(expanded));
        }
        match pragma::obey(&mut self.run, &lexemes) {
            Effect::None => {}
            Effect::Once => self.read_only_once(),
            Effect::Pack(lexeme) => self.text.feed_one(&mut self.run, lexeme)?,
            Effect::Repeat(line) => self.run.pragmas.lines.push((self.text.output.len(), line)),
        }
        Ok(())
    }
}

/// The caller's defines as a file.
fn command_line(defines: &[(&str, &str)]) -> SourceFile {
    let mut text = String::with_capacity(40 * defines.len());
    for &(name, value) in defines {
        text.push_str("#define ");
        for part in [name, " ", value, " "] {
            match memchr::memchr2(b'\n', b'\r', part.as_bytes()) {
                Some(_) => text.push_str(&part.replace(['\n', '\r'], " ")),
                None => text.push_str(part),
            }
        }
        // A value's last backslash mustn't join two lines.
        text.push_str(if text.trim_end().ends_with('\\') { "//\n" } else { "\n" });
    }
    SourceFile::new(COMMAND_LINE, text)
}
