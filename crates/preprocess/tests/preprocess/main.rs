//! The preprocessor through its public interface. Results under FXC's rules are what FXC gives.

mod conditionals;
mod includes;
mod lexing;
mod limits;
mod macros;
mod places;

use std::io;

use prismc_base::{Diagnostic, Diagnostics, Severity};
use prismc_preprocess::{Includes, Options, Preprocessed, Preprocessor, Rules, SourceFile};

/// Paths and texts. The first is the main file. Letter case doesn't matter in a path.
#[derive(Clone, Copy)]
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn include(&mut self, name: &str, _: bool, _: &[SourceFile]) -> io::Result<SourceFile> {
        let &(path, text) = self
            .0
            .iter()
            .find(|file| file.0.eq_ignore_ascii_case(name))
            .ok_or(io::Error::other("not found"))?;
        Ok(SourceFile::new(path, text))
    }
}

struct Outcome {
    /// The tokens' spellings, with a space between each two.
    words: String,
    text: String,
    diagnostics: Vec<Diagnostic>,
    preprocessed: Preprocessed,
}

impl Outcome {
    fn errors(&self) -> Vec<&str> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        errors.map(|error| error.message.as_str()).collect()
    }
}

fn run_in(preprocessor: &mut Preprocessor, files: &[(&str, &str)], options: &Options) -> Outcome {
    let mut diagnostics = Diagnostics::default();
    let source = SourceFile::new(files[0].0, files[0].1);
    let preprocessed = preprocessor.run(&source, options, &mut Files(files), &mut diagnostics);
    let interner = preprocessor.interner();
    let words: Vec<_> = preprocessed.tokens.iter().map(|token| token.spelling(interner)).collect();
    let (words, text) = (words.join(" ").trim_end().to_owned(), preprocessed.to_text(interner));
    Outcome { words, text, diagnostics: diagnostics.into_vec(), preprocessed }
}

fn run_files(files: &[(&str, &str)], options: &Options) -> Outcome {
    run_in(&mut Preprocessor::default(), files, options)
}

fn run(source: &str, rules: Rules) -> Outcome {
    run_files(&[("main.hlsl", source)], &Options { rules, ..Options::default() })
}

/// Checks each source's tokens, and that its text output gives them again.
#[track_caller]
fn check(rules: Rules, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let outcome = run(source, rules);
        assert_eq!((outcome.words.as_str(), outcome.errors()), (*expected, vec![]), "{rules:?}:\n{source}");
        assert_eq!(run(&outcome.text, rules).words, *expected, "{rules:?}:\n{}", outcome.text);
    }
}

#[track_caller]
fn check_both(cases: &[(&str, &str)]) {
    check(Rules::Fxc, cases);
    check(Rules::Dxc, cases);
}

/// Checks sources that don't compile, but that give these tokens and a warning with `recover`.
#[track_caller]
fn check_faults(cases: &[(&str, u16, &str)]) {
    for &(source, code, expected) in cases {
        assert!(!run(source, Rules::Fxc).errors().is_empty(), "{source}");
        let outcome = run_files(&[("main.hlsl", source)], &Options { recover: true, ..Options::default() });
        assert_eq!((outcome.words.as_str(), outcome.errors()), (expected, vec![]), "{source}");
        assert_eq!(outcome.diagnostics[0].code, Some(code), "{source}");
    }
}
