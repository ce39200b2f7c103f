//! Diagnostics to text.

use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Cause, Diagnostic, Location, Place, Severity, Style};

/// A span of more lines than this is shown by its first line alone.
const LINES_SHOWN: usize = 4;

pub(super) fn render(diagnostic: &Diagnostic, style: Style) -> String {
    match style {
        Style::Full => Renderer::plain().render(&[group(diagnostic)]),
        Style::Colored => Renderer::styled().render(&[group(diagnostic)]),
        Style::Short => short(diagnostic),
        Style::Fxc => fxc(diagnostic),
    }
}

fn short(diagnostic: &Diagnostic) -> String {
    let place = match (diagnostic.location(), &diagnostic.input) {
        (Some(location), _) => format!("{location}: "),
        (None, Some(input)) => format!("{input}: "),
        (None, None) => String::new(),
    };
    let code = diagnostic.code.map(|code| format!(" [X{code}]")).unwrap_or_default();
    format!("{place}{}: {}{code}", diagnostic.severity, diagnostic.message).replace(char::is_control, " ")
}

fn fxc(diagnostic: &Diagnostic) -> String {
    let place = match (diagnostic.location(), &diagnostic.input) {
        (Some(Location { file, line, column }), _) => format!("{file}({line},{column}): "),
        (None, Some(input)) => format!("{input}: "),
        (None, None) => String::new(),
    };
    let code = match diagnostic.severity {
        Severity::Note => String::new(),
        _ => format!(" X{:04}", diagnostic.code.unwrap_or(0)),
    };
    format!("{place}{}{code}: {}", diagnostic.severity, diagnostic.message).replace(char::is_control, " ")
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    };
    let mut title = level.primary_title(&diagnostic.message);
    if let Some(code) = diagnostic.code {
        title = title.id(format!("X{code}"));
    }
    let origin = diagnostic.input.as_ref().filter(|_| diagnostic.place.is_none());
    let bug = (diagnostic.cause == Cause::Internal).then_some("this is a bug in prismc, not in the shader");
    let notes = diagnostic.notes.iter().map(String::as_str).chain(bug);
    Group::with_title(title)
        .elements(origin.map(Origin::path))
        .elements(snippets(diagnostic))
        .elements(notes.map(|note| Level::NOTE.message(printable(note))))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))))
}

/// The renderer passes a note's control characters on to the terminal, and notes quote the input.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ")
}

/// A place to mark, and its label. The diagnostic's own place has none.
type Mark<'a> = (&'a Place, Option<&'a str>);

/// One snippet for each run of marks whose lines are numbered together.
fn snippets(diagnostic: &Diagnostic) -> Vec<Snippet<'_, Annotation<'_>>> {
    let primary = diagnostic.place.iter().map(|place| (place, None));
    let labels = diagnostic.labels.iter().map(|(place, label)| (place, Some(label.as_str())));
    let marks: Vec<Mark> = primary.chain(labels).collect();
    marks.chunk_by(|(one, _), (other, _)| numbered_together(one, other)).map(snippet).collect()
}

/// Whether two places lie in one text, with no `#line` between them.
fn numbered_together(one: &Place, other: &Place) -> bool {
    let text = &one.text;
    let (start, end) = (one.range.start.min(other.range.start), one.range.start.max(other.range.start));
    Arc::ptr_eq(text, &other.text)
        && one.file == other.file
        && line_breaks(text, start, end).count() == one.line.abs_diff(other.line) as usize
}

/// Only the marked stretch goes to the renderer, whose work grows with the text that it is given.
fn snippet<'a>(marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let places = || marks.iter().map(|(place, _)| *place);
    let first = places().min_by_key(|place| place.range.start).expect("a run has a mark");
    let text = &first.text;
    let last = places().map(shown_end).max().expect("a run has a mark");
    let start = first.line_start();
    let end = line_breaks(text, last, text.len()).next().map_or(text.len(), |end| end + 1);
    let annotations = marks.iter().map(|&(place, label)| {
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(place.range.start - start..shown_end(place) - start).label(label)
    });
    Snippet::source(&text[start..end])
        .path(&first.file)
        .line_start(first.line as usize)
        .annotations(annotations)
}

fn shown_end(place: &Place) -> usize {
    let text = &place.text;
    let mut breaks = line_breaks(text, place.range.start, place.range.end);
    match breaks.next() {
        Some(first) if breaks.nth(LINES_SHOWN - 2).is_some() => {
            text[..first].trim_end().len().max(place.range.start)
        }
        _ => place.range.end,
    }
}

fn line_breaks(text: &str, start: usize, end: usize) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\n', &text.as_bytes()[start..end]).map(move |offset| start + offset)
}
