//! The way in: whole files, and what is remembered of the last few.
//!
//! A file often has many entry points, each compiled in a job of its own. Checking takes most of a job's
//! time and doesn't depend on the entry point, so it is done once for equal tokens and an equal dialect, mostly
//! for all stages. Files that only start alike share their [`inert`] functions.

use prismc_base::{Diagnostic, Diagnostics, Interner, Profile, Stage, Symbol};
use prismc_preprocess::Token;

use super::{Checker, Tables, inert};
use crate::Dialect;
use crate::syntax::{Extent, Syntax};
use crate::tree::{Entry, Program};
use crate::vocabulary::Vocabulary;

const FILES_KEPT: usize = 6;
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
    tokens: Vec<Token>,
    dialect: Dialect,
    heeds_stage: bool,
    /// In order.
    inert: Vec<Extent>,
    /// Dropped when another source comes, which then gets memory that is still in the processor's cache.
    trees: Option<Trees>,
}

struct Trees {
    /// The functions whose bodies they lack.
    skipped: Vec<Extent>,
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
        tokens: Vec<Token>,
        interner: &mut Interner,
        dialect: &Dialect,
        entry: &str,
        diagnostics: &mut Diagnostics,
    ) -> Option<(&Program, Entry)> {
        // A hull shader names a second entry point in a string, and so may need any body.
        let name = interner.intern(entry.rsplit("::").next().unwrap_or(entry));
        let root = (dialect.profile.stage != Stage::Hull).then_some(name);
        self.vocabulary.adopt(dialect, interner);
        self.recent.retain(|file| file.tokens.len() <= TOKENS_KEPT);
        let equal = self.recent.iter().rposition(|file| file.reads_alike(dialect) && file.tokens == tokens);
        let mut file = match equal.map(|index| self.recent.remove(index)) {
            Some(file) if file.has_trees_for(root) => file,
            // One that is back for another entry point is read whole, since more may follow.
            Some(_) => self.read(tokens, Vec::new(), interner, dialect, diagnostics)?,
            None => {
                let skipped =
                    root.map_or(Vec::new(), |root| self.skippable(&tokens, root, interner, dialect));
                self.read(tokens, skipped, interner, dialect, diagnostics)?
            }
        };
        let mut trees = file.trees.take()?;
        trees.warnings.iter().for_each(|warning| diagnostics.report(warning.clone().into()));
        let mut checker =
            Checker::new(&trees.syntax, trees.tables, &mut self.vocabulary, interner, dialect, diagnostics);
        let entry = checker.entry(entry).ok()?;
        checker.report_endings(&entry);
        trees.tables = checker.into_tables();
        let trees = self.recent.push_mut(file).trees.insert(trees);
        (!diagnostics.has_errors()).then_some((&trees.tables.program, entry))
    }

    fn skippable(
        &self,
        tokens: &[Token],
        entry: Symbol,
        interner: &Interner,
        dialect: &Dialect,
    ) -> Vec<Extent> {
        let alike = self.recent.iter().filter(|file| file.reads_alike(dialect));
        let shared = alike.filter(|file| !file.inert.is_empty()).map(|file| {
            let length = inert::common_start(tokens, &file.tokens);
            &file.inert[..file.inert.partition_point(|function| function.end as usize <= length)]
        });
        match shared.max_by_key(|shared| shared.len()) {
            None | Some([]) => Vec::new(),
            Some(shared) => inert::unreached(tokens, shared, entry, interner.count()),
        }
    }

    /// Reports only if there are errors.
    fn read(
        &mut self,
        tokens: Vec<Token>,
        skipped: Vec<Extent>,
        interner: &mut Interner,
        dialect: &Dialect,
        diagnostics: &mut Diagnostics,
    ) -> Option<File> {
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(FILES_KEPT));
        // One source ends at one place, whatever its macros and its profile.
        for file in self.recent.iter_mut().filter(|file| file.tokens.last() != tokens.last()) {
            file.trees = None;
        }
        let mut own = Diagnostics::default();
        let syntax =
            crate::parse::parse(&tokens, &skipped, interner, &mut self.vocabulary, dialect, &mut own);
        let has_parsed_cleanly = own.is_empty();
        let checked = syntax.map(|syntax| {
            let tables = Tables::for_syntax(&syntax, interner);
            let tables =
                Checker::new(&syntax, tables, &mut self.vocabulary, interner, dialect, &mut own).file();
            (syntax, tables)
        });
        let Some((syntax, mut tables)) = checked.filter(|_| !own.has_errors()) else {
            own.into_vec().into_iter().for_each(|diagnostic| diagnostics.report(diagnostic.into()));
            return None;
        };
        // Lowering looks through every body for the classes that are used through an interface.
        let has_classes = tables.program.types.structs.values().any(|class| !class.interfaces.is_empty());
        let mut inert = std::mem::take(&mut tables.graph.inert);
        inert.retain(|_| has_parsed_cleanly && !has_classes);
        let heeds_stage = tables.staged_registers > 0;
        let trees = Some(Trees { skipped, warnings: own.into_vec(), syntax, tables });
        Some(File { tokens, dialect: *dialect, heeds_stage, inert, trees })
    }
}

impl File {
    fn reads_alike(&self, dialect: &Dialect) -> bool {
        let staged = Dialect {
            profile: Profile { stage: dialect.profile.stage, ..self.dialect.profile },
            ..self.dialect
        };
        *dialect == if self.heeds_stage { self.dialect } else { staged }
    }

    /// Without a `root`, every body is needed.
    fn has_trees_for(&self, root: Option<Symbol>) -> bool {
        let is_needed =
            |function: &Extent| root.is_none_or(|root| self.tokens[function.name as usize].text == root);
        self.trees.as_ref().is_some_and(|trees| !trees.skipped.iter().any(is_needed))
    }
}
