//! The way in: whole files, and the last few that were checked.
//!
//! A file often has many entry points, each compiled in a job of its own. Checking takes most of a job's
//! time and doesn't depend on the entry point, so it is done once for equal tokens and an equal dialect.

use prismc_base::{Diagnostic, Diagnostics, Interner};
use prismc_preprocess::Token;

use super::{Checker, Tables};
use crate::Dialect;
use crate::syntax::Syntax;
use crate::tree::{Entry, Program};
use crate::vocabulary::Vocabulary;

const FILES_KEPT: usize = 4;
/// A longer file is dropped at the next call.
const TOKENS_KEPT: usize = 100_000;

/// Checks files whose symbols all come from one interner. Earlier calls never change a result.
#[derive(Default)]
pub struct Files {
    vocabulary: Vocabulary,
    /// The latest is last.
    recent: Vec<File>,
}

/// A file without errors.
struct File {
    /// Empty if it isn't to be kept.
    tokens: Vec<Token>,
    dialect: Dialect,
    warnings: Vec<Diagnostic>,
    syntax: Syntax,
    tables: Tables,
}

impl Files {
    /// Parses and checks a whole file, and finds the entry point named `entry`.
    ///
    /// The tokens end with `End`. There is a result exactly if no error was reported.
    pub fn check(
        &mut self,
        tokens: &[Token],
        interner: &mut Interner,
        dialect: &Dialect,
        entry: &str,
        diagnostics: &mut Diagnostics,
    ) -> Option<(&Program, Entry)> {
        self.vocabulary.adopt(dialect, interner);
        let mut file =
            match self.recent.iter().rposition(|file| file.dialect == *dialect && file.tokens == tokens) {
                Some(index) => self.recent.remove(index),
                None => self.read(tokens, interner, dialect, diagnostics)?,
            };
        file.warnings.iter().for_each(|warning| diagnostics.report(warning.clone().into()));
        let mut checker =
            Checker::new(&file.syntax, file.tables, &mut self.vocabulary, interner, dialect, diagnostics);
        let entry = checker.entry(entry).ok()?;
        checker.report_endings(&entry);
        file.tables = checker.into_tables();
        self.recent.push(file);
        self.recent.last().filter(|_| !diagnostics.has_errors()).map(|file| (&file.tables.program, entry))
    }

    /// Reports only if there are errors.
    fn read(
        &mut self,
        tokens: &[Token],
        interner: &mut Interner,
        dialect: &Dialect,
        diagnostics: &mut Diagnostics,
    ) -> Option<File> {
        self.recent.retain(|file| !file.tokens.is_empty());
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(FILES_KEPT));
        let mut own = Diagnostics::default();
        let checked =
            crate::parse::parse(tokens, interner, &mut self.vocabulary, dialect, &mut own).map(|syntax| {
                let tables = Tables::for_syntax(&syntax, interner);
                let tables =
                    Checker::new(&syntax, tables, &mut self.vocabulary, interner, dialect, &mut own).file();
                (syntax, tables)
            });
        let Some((syntax, tables)) = checked.filter(|_| !own.has_errors()) else {
            own.into_vec().into_iter().for_each(|diagnostic| diagnostics.report(diagnostic.into()));
            return None;
        };
        let tokens = if tokens.len() <= TOKENS_KEPT { tokens.to_vec() } else { Vec::new() };
        Some(File { tokens, dialect: *dialect, warnings: own.into_vec(), syntax, tables })
    }
}
