//! The name in an `#include`, and the caller's part in finding the file.

use std::io;
use std::sync::Arc;

use prismc_base::{Diagnostic, Position, Result, Span};

use crate::run::{Run, syntax_error};
use crate::{Token, TokenKind};

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// What messages call the file.
    pub path: Arc<str>,
    /// The same for every path that leads to the file. `#pragma once` goes by it.
    pub identity: Arc<str>,
    pub text: Arc<str>,
}

impl SourceFile {
    /// A file whose path is its identity.
    pub fn new(path: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        let path = path.into();
        Self { identity: path.clone(), path, text: text.into() }
    }
}

/// Supplies included files.
pub trait Includes {
    /// The file that `"name"` or `<name>` stands for. The name is as written, and `includers` are
    /// the open files, the outermost first.
    fn include(&mut self, name: &str, is_angled: bool, includers: &[SourceFile]) -> io::Result<SourceFile>;
}

/// The operand of `#include`.
pub(crate) struct HeaderName {
    name: String,
    is_angled: bool,
    pub span: Span,
}

impl HeaderName {
    /// Reads `"name"` or `<name>`, in which a backslash is no escape. Returns the length as well.
    pub(crate) fn from_text(text: &str, start: u32) -> Option<(Self, usize)> {
        let is_angled = text.starts_with('<');
        let (name, _) = text.strip_prefix(['"', '<'])?.split_once(if is_angled { '>' } else { '"' })?;
        let (length, start) = (name.len() + 2, Position(start));
        let span = Span { start, end: Position(start.0 + length as u32) };
        Some((Self { name: name.into(), is_angled, span }, length))
    }

    /// Reads a name that macros have made.
    pub(crate) fn from_tokens(run: &Run, tokens: &[Token], span: Span) -> Result<Self> {
        let text: String = tokens.iter().map(|token| token.spelling(run.interner)).collect();
        let opens =
            tokens.first().is_some_and(|token| matches!(token.kind, TokenKind::String | TokenKind::Less));
        match Self::from_text(&text, 0) {
            Some((name, length)) if opens && length == text.len() => Ok(Self { span, ..name }),
            _ => Err(syntax_error(span, "expected \"file\" or <file>")),
        }
    }

    pub(crate) fn load(&self, includes: &mut dyn Includes, includers: &[SourceFile]) -> Result<SourceFile> {
        includes.include(&self.name, self.is_angled, includers).map_err(|error| {
            let code = if error.kind() == std::io::ErrorKind::Unsupported { 1505 } else { 1507 };
            Diagnostic::error(self.span, format!("can't include `{}`: {error}", self.name)).with_code(code)
        })
    }
}
