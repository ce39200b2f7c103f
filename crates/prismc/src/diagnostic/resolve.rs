//! Spans to places, and what `#pragma warning` makes of a warning.

use prismc_base::Span;
use prismc_preprocess::{Preprocessed, SourceMap, WarningLevel};

use super::{Diagnostic, Place, Severity};
use crate::Source;

/// Of a longer chain of macros or includes, only this many links at each end are shown.
const CHAIN_ENDS: usize = 4;

/// The texts of `#pragma message`, and then the reports that the pragmas let through.
pub(crate) fn resolve(
    reports: Vec<prismc_base::Diagnostic>,
    text: &Preprocessed,
    input: &Source,
) -> Vec<Diagnostic> {
    let messages = text.pragmas.messages.iter().map(|(span, message)| {
        let report = *prismc_base::Diagnostic::warning(*span, message);
        Diagnostic { severity: Severity::Note, ..with_places(report, &text.sources, input) }
    });
    let mut diagnostics: Vec<Diagnostic> = messages.collect();
    for report in reports {
        let code = report.code.filter(|_| report.severity == prismc_base::Severity::Warning);
        let level = code.map_or(WarningLevel::Default, |code| text.warning_level(code, report.span.start));
        let is_repeated = || diagnostics.iter().any(|earlier| earlier.code == code);
        if level == WarningLevel::Disabled || level == WarningLevel::Once && is_repeated() {
            continue;
        }
        let mut diagnostic = with_places(report, &text.sources, input);
        if level == WarningLevel::Error {
            diagnostic.make_error("`#pragma warning`");
        }
        diagnostics.push(diagnostic);
    }
    diagnostics
}

fn with_places(mut report: prismc_base::Diagnostic, sources: &SourceMap, input: &Source) -> Diagnostic {
    let (span, mut labels) = (report.span, std::mem::take(&mut report.labels));
    let mut macros = sources.macro_chain(span);
    let hidden = shorten(&mut macros, "macros");
    labels.extend(
        macros.iter().rev().map(|step| (step.inside, format!("in the expansion of `{}`", step.name))),
    );

    let mut includers = sources.include_chain(span);
    let hidden_includers = shorten(&mut includers, "includes");
    let includers = includers.iter().filter_map(|includer| sources.line(includer.start));
    report.notes.extend(hidden);
    report.notes.extend(includers.map(|(file, line)| format!("included from {file}:{line}")));
    report.notes.extend(hidden_includers);

    let labels =
        labels.into_iter().filter_map(|(span, label)| Some((place(span, sources)?, label))).collect();
    Diagnostic { place: place(span, sources), labels, ..Diagnostic::without_places(report, Some(input)) }
}

/// Cuts the middle out of a long chain, and gives a note that says so.
fn shorten<T>(chain: &mut Vec<T>, links: &str) -> Option<String> {
    let hidden = chain.len().checked_sub(2 * CHAIN_ENDS).filter(|&hidden| hidden > 1)?;
    chain.drain(CHAIN_ENDS..CHAIN_ENDS + hidden);
    Some(format!("{hidden} more {links} in the middle of the chain are not shown"))
}

fn place(span: Span, sources: &SourceMap) -> Option<Place> {
    let location = sources.resolve(span)?;
    let text = location.file.text.clone();
    let range = text.floor_char_boundary(location.bytes.start)..text.ceil_char_boundary(location.bytes.end);
    Some(Place { text, range, file: location.path.to_owned(), line: location.line })
}
