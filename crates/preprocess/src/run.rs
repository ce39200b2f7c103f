//! What the directives and the macro expander share during one run.

use prismc_base::{Budget, Diagnostic, Diagnostics, Error, Interner, Severity, Span, Symbol};

use crate::cache::Cache;
use crate::lexer::{self, Lexeme};
use crate::macros::Macros;
use crate::{Options, Pragmas, Rules, SourceMap, limits};

/// FXC's number for a directive that doesn't parse.
const SYNTAX_ERROR: u16 = 1500;

pub(crate) struct Run<'a> {
    pub interner: &'a mut Interner,
    pub cache: &'a mut Cache,
    pub options: &'a Options<'a>,
    pub diagnostics: &'a mut Diagnostics,
    pub macros: Macros,
    pub sources: SourceMap,
    pub pragmas: Pragmas,
    pub budget: Budget,
    /// The empty string, and the word `defined`.
    pub blank: Symbol,
    pub defined: Symbol,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        interner: &'a mut Interner,
        cache: &'a mut Cache,
        options: &'a Options,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            blank: interner.intern(""),
            defined: interner.intern("defined"),
            macros: Macros::new(options.rules, interner),
            interner,
            cache,
            options,
            diagnostics,
            sources: SourceMap::default(),
            pragmas: Pragmas::default(),
            budget: Budget::new(limits::TOKENS),
            counter: 0,
        }
    }

    #[inline]
    pub(crate) fn follows_fxc(&self) -> bool {
        self.options.rules == Rules::Fxc
    }

    /// Reports a mistake that FXC reads past.
    pub(crate) fn fault(&mut self, mut error: Error) {
        if self.options.recover && self.follows_fxc() {
            error.severity = Severity::Warning;
        }
        self.diagnostics.report(error);
    }

    /// Fails if `feature`, which FXC lacks, is to be refused.
    pub(crate) fn allow(&self, span: Span, feature: &str) -> Result<(), Error> {
        if self.options.fxc_limits && self.follows_fxc() {
            return Err(syntax_error(span, format!("FXC doesn't accept {feature}")));
        }
        Ok(())
    }

    /// Lexes text that the preprocessor has made up. Every lexeme gets the place of `origin`.
    pub(crate) fn lex_made_up(&mut self, text: &str, origin: Lexeme, lexemes: &mut Vec<Lexeme>) {
        let first = lexemes.len();
        lexer::lex(text, 0, self.options.rules, self.blank, self.interner, lexemes);
        for lexeme in &mut lexemes[first..] {
            (lexeme.start, lexeme.end) = (origin.start, origin.end);
        }
    }

    pub(crate) fn spelling(&self, lexeme: Lexeme) -> &str {
        lexeme.token().spelling(self.interner)
    }
}

pub(crate) fn syntax_error(span: impl Into<Span>, message: impl Into<String>) -> Error {
    Diagnostic::error(span, message).with_code(SYNTAX_ERROR)
}
