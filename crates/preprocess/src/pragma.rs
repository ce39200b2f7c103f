//! `#pragma` and `_Pragma`. A malformed one is ignored, except that DXC refuses a malformed `pack_matrix`.

use std::collections::BTreeMap;

use prismc_base::{Diagnostic, Position, Span};

use crate::TokenKind;
use crate::condition::integer;
use crate::lexer::{Lexeme, flag};
use crate::run::{Run, syntax_error};
use crate::substitute::unquote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Default,
    Disabled,
    /// Reported only the first time.
    Once,
    Error,
}

const LEVELS: [(&str, WarningLevel); 4] = [
    ("default", WarningLevel::Default),
    ("disable", WarningLevel::Disabled),
    ("once", WarningLevel::Once),
    ("error", WarningLevel::Error),
];

enum WarningChange {
    Set(u16, WarningLevel),
    Push,
    Pop,
}

/// What the pragmas of a run have said, other than `pack_matrix`.
#[derive(Default)]
pub struct Pragmas {
    /// The texts of `#pragma message`. They are no warnings, and can't become errors.
    pub messages: Vec<(Span, String)>,
    warning_changes: Vec<WarningChange>,
    /// How many of the changes are in force, from a position in a file on.
    changes_in_force: BTreeMap<Position, usize>,
    /// Whether the text that was just read had `_Pragma("once")`.
    pub(crate) said_once: bool,
    /// The lines that text output must repeat, each with the index of the token that follows it.
    pub(crate) lines: Vec<(usize, String)>,
}

impl Pragmas {
    /// Notes that reading goes on at `position`, after a pragma or a change of file.
    pub(crate) fn resume_at(&mut self, position: Position) {
        if !self.warning_changes.is_empty() {
            self.changes_in_force.insert(position, self.warning_changes.len());
        }
    }

    /// `file_start` is the position of the file that `position` is in.
    pub(crate) fn warning_level(&self, code: u16, file_start: Position, position: Position) -> WarningLevel {
        let in_force = match self.changes_in_force.range(file_start..=position).next_back() {
            _ if position == Position::default() => self.warning_changes.len(),
            latest => latest.map_or(0, |(_, &count)| count),
        };
        let (mut level, mut saved) = (WarningLevel::Default, Vec::new());
        for change in &self.warning_changes[..in_force] {
            match *change {
                WarningChange::Set(changed, new) if changed == code => level = new,
                WarningChange::Set(..) => {}
                WarningChange::Push => saved.push(level),
                WarningChange::Pop => level = saved.pop().unwrap_or(level),
            }
        }
        level
    }

    /// Obeys one of the `;`-separated clauses of `#pragma warning`.
    fn change_warnings(&mut self, clause: &[&str]) {
        match clause {
            ["push", ..] => self.warning_changes.push(WarningChange::Push),
            ["pop"] => self.warning_changes.push(WarningChange::Pop),
            [name, ":", codes @ ..] if let Some(&(_, level)) = LEVELS.iter().find(|row| row.0 == *name) => {
                let codes = codes.iter().filter_map(|code| u16::try_from(integer(code)?.0).ok());
                self.warning_changes.extend(codes.map(|code| WarningChange::Set(code, level)));
            }
            _ => {}
        }
    }
}

/// What is left for the caller to do about a pragma.
pub(crate) enum Effect {
    None,
    Once,
    /// Pass this lexeme on to the parser.
    Pack(Lexeme),
    /// Repeat this line in text output.
    Repeat(String),
}

pub(crate) fn obey(run: &mut Run, lexemes: &[Lexeme]) -> Effect {
    let (Some(&first), Some(last)) = (lexemes.first(), lexemes.last()) else { return Effect::None };
    let span = first.span().to(last.span());
    let words: Vec<_> = lexemes.iter().map(|lexeme| lexeme.token().spelling(run.interner)).collect();
    let pack = |kind| Effect::Pack(Lexeme { kind, text: run.blank, ..first });
    match words[..] {
        ["once"] => return Effect::Once,
        ["pack_matrix", "(", "row_major", ")"] => return pack(TokenKind::PackRowMajor),
        ["pack_matrix", "(", "column_major", ")"] => return pack(TokenKind::PackColumnMajor),
        ["pack_matrix", "(", ")"] if run.follows_fxc() => return pack(TokenKind::PackDefault),
        ["pack_matrix", "(", "row_major" | "column_major", ")", ..] if !run.follows_fxc() => {
            let message = "this pragma is ignored, because more follows its `)`";
            run.diagnostics.report(Diagnostic::warning(span, message));
        }
        ["pack_matrix", ..] if !run.follows_fxc() => {
            let message = "expected `pack_matrix(row_major)` or `pack_matrix(column_major)`";
            run.diagnostics.report(syntax_error(span, message));
        }
        ["warning", "(", ref clauses @ .., ")"] => {
            clauses.split(|&word| word == ";").for_each(|clause| run.pragmas.change_warnings(clause));
            run.pragmas.resume_at(run.sources.outermost(span).start);
        }
        ["message", ref operands @ ..] => {
            let strings = operands.iter().filter(|word| word.starts_with('"'));
            run.pragmas.messages.push((span, strings.map(|string| unquote(string)).collect()));
            return Effect::None;
        }
        ["pack_matrix" | "warning" | "def" | "ruledisable", ..] => {}
        [name, ..] if run.follows_fxc() => {
            let message = format!("the unknown pragma `{name}` is ignored");
            run.diagnostics.report(Diagnostic::warning(first.span(), message).with_code(3568));
        }
        _ => {}
    }
    let spaced =
        |(lexeme, word): (&Lexeme, &&str)| [if lexeme.has(flag::SPACED) { " " } else { "" }, word].concat();
    let line: String = lexemes.iter().zip(&words).map(spaced).collect();
    Effect::Repeat(format!("#pragma {}", line.trim_start()))
}

/// Obeys `_Pragma(operand)`, and returns what to pass on to the parser.
pub(crate) fn obey_operator(run: &mut Run, name: Lexeme, operand: &[Lexeme]) -> Option<Lexeme> {
    let &[string @ Lexeme { kind: TokenKind::String, .. }] = operand else {
        run.fault(syntax_error(name.span(), "`_Pragma` takes one string"));
        return None;
    };
    let mut lexemes = Vec::new();
    run.lex_made_up(&unquote(run.spelling(string)), name, &mut lexemes);
    match obey(run, &lexemes) {
        Effect::Pack(lexeme) => return Some(lexeme),
        Effect::Once => run.pragmas.said_once = true,
        Effect::None | Effect::Repeat(_) => {}
    }
    None
}
