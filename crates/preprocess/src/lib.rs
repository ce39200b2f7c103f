//! Text to tokens.
//!
//! A file is first cut into text and directives (`outline`). Only the parts that a run reaches are
//! lexed (`lexer`), and they are kept for later runs (`cache`). `reader` walks the parts and obeys
//! the directives, and pushes the text through the macro expander (`expand`). Nothing recurses on
//! includes or macros.

mod cache;
mod condition;
mod expand;
mod include;
mod lexer;
mod limits;
mod line_breaks;
mod macros;
mod outline;
mod pragma;
mod reader;
mod run;
mod source_map;
mod stretch;
mod substitute;
mod text;
mod token;

use prismc_base::{Diagnostics, Interner, Position};

use crate::cache::Cache;
pub use crate::include::{Includes, SourceFile};
pub use crate::pragma::{Pragmas, WarningLevel};
pub use crate::source_map::{Expansion, Location, SourceMap};
pub use crate::token::{Token, TokenKind};

/// Whose preprocessor to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    /// Arguments are expanded as they are read, a macro that can reach itself is never expanded,
    /// and `#if` works on unsigned 32-bit numbers.
    #[default]
    Fxc,
    /// C's.
    Dxc,
    /// C's, but arguments are expanded before `##` pastes them: `-flegacy-macro-expansion`.
    DxcLegacy,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub rules: Rules,
    /// Names and values. A name may have parameters: `SQUARE(x)`.
    pub defines: &'a [(&'a str, &'a str)],
    /// Under [`Rules::Fxc`], refuse what FXC lacks, such as empty arguments and `<<` in `#if`.
    pub fxc_limits: bool,
    /// Under [`Rules::Fxc`], only warn of malformed directives and macro calls. `D3DPreprocess` too
    /// gives its text in spite of them, while `D3DCompile` fails.
    pub recover: bool,
    /// A macro to expand after the last line, into [`Preprocessed::final_macro`].
    pub final_macro: Option<&'a str>,
}

/// The result of a run. After an error it holds what was read until then.
pub struct Preprocessed {
    /// The last one is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub sources: SourceMap,
    pub pragmas: Pragmas,
    /// What [`Options::final_macro`] stands for, if it is defined.
    pub final_macro: Option<Vec<Token>>,
}

impl Preprocessed {
    /// What `#pragma warning` says of a warning. One without a place goes by the end of the input.
    pub fn warning_level(&self, code: u16, position: Position) -> WarningLevel {
        let position = self.sources.outermost(position.into()).start;
        self.pragmas.warning_level(code, self.sources.region_start(position), position)
    }
}

/// Keeps the files that it has lexed, so use one for many runs.
#[derive(Default)]
pub struct Preprocessor {
    interner: Interner,
    cache: Cache,
    /// The most bytes that one run has added.
    largest_run: usize,
}

impl Preprocessor {
    /// The symbols that `interner` already holds keep their numbers.
    pub fn new(interner: Interner) -> Self {
        Self { interner, ..Self::default() }
    }

    pub fn run(
        &mut self,
        source: &SourceFile,
        options: &Options,
        includes: &mut dyn Includes,
        diagnostics: &mut Diagnostics,
    ) -> Preprocessed {
        let before = self.bytes();
        let run = run::Run::new(&mut self.interner, &mut self.cache, options, diagnostics);
        let result = reader::read(run, source, includes);
        self.largest_run = self.largest_run.max(self.bytes() - before);
        result
    }

    pub fn interner(&self) -> &Interner {
        &self.interner
    }

    pub fn interner_mut(&mut self) -> &mut Interner {
        &mut self.interner
    }

    /// Whether it keeps so much that it should be [cleared](Self::clear) before the next run.
    pub fn is_overgrown(&self) -> bool {
        let (least, most) = limits::BYTES_KEPT.into_inner();
        self.bytes() > (limits::RUNS_KEPT * self.largest_run).clamp(least, most)
    }

    /// Forgets every file and every symbol.
    pub fn clear(&mut self) {
        *self = Self { cache: std::mem::take(&mut self.cache).cleared(), ..Self::default() };
    }

    fn bytes(&self) -> usize {
        self.cache.bytes() + self.interner.count() * limits::BYTES_PER_SYMBOL
    }
}
