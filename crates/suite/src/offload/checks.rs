//! Holds the buffers against `Results:`, and their printed form against `CHECK:` lines.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;

use super::file::File;
use super::numbers::Numbers;
use super::pipeline::{Expectation, Pipeline, Rule};

/// One of the pipeline's buffers, or one array of them.
pub(super) struct Contents {
    pub(super) bytes: Vec<Vec<u8>>,
    pub(super) counters: Vec<u32>,
}

pub(super) fn compare(pipeline: &Pipeline, contents: &[Contents], expectation: &Expectation) -> Result<()> {
    let (actual, expected) = (pipeline.buffer(&expectation.actual)?, pipeline.buffer(&expectation.expected)?);
    let format = pipeline.buffers[expected].format;
    let [actual, expected] = [actual, expected].map(|buffer| contents[buffer].bytes.concat());
    ensure!(actual.len() == expected.len(), "{}: the buffers differ in size", expectation.result);
    let pairs = format.decode(&actual).zip(format.decode(&expected)).enumerate();
    let wrong: Vec<_> =
        pairs.filter(|&(_, (got, wanted))| !expectation.accepts(format, got, wanted)).collect();
    let Some(&(index, (got, wanted))) = wrong.first() else { return Ok(()) };
    let [got, wanted] = [got, wanted].map(|bits| format!("{} ({bits:#x})", format.show(bits)));
    bail!(
        "{}: {}[{index}] is {got}, not {wanted}; {} numbers differ",
        expectation.result,
        expectation.actual,
        wrong.len()
    )
}

impl Expectation {
    fn accepts(&self, format: Numbers, got: u64, wanted: u64) -> bool {
        let [got_value, wanted_value] = [got, wanted].map(|bits| format.value(bits));
        let may_flush = self.denorm_mode.as_deref() != Some("Preserve") && format.is_denormal(wanted);
        match self.rule {
            _ if got == wanted => true,
            Rule::Exact => false,
            _ if got_value.is_nan() || wanted_value.is_nan() => got_value.is_nan() && wanted_value.is_nan(),
            _ if may_flush && got_value == 0.0 => true,
            _ if got_value.abs().max(wanted_value.abs()) <= self.zero_tolerance => true,
            Rule::LastPlaces => format.rank(got).abs_diff(format.rank(wanted)) <= self.last_places.into(),
            Rule::Epsilon => (got_value - wanted_value).abs() <= self.epsilon,
        }
    }
}

/// The buffers as the suite's own runner prints them, but that no list is folded.
pub(super) fn print(pipeline: &Pipeline, contents: &[Contents]) -> String {
    let mut text = String::new();
    let mut line = |key: &str, value: Option<String>| {
        value.into_iter().for_each(|value| writeln!(text, "{key} {value}").expect("strings grow"))
    };
    let list = |words: Vec<String>| format!("[ {} ]", words.join(", "));
    for (buffer, Contents { bytes, counters }) in pipeline.buffers.iter().zip(contents) {
        let mut lists = bytes
            .iter()
            .map(|it| list(buffer.format.decode(it).map(|bits| buffer.format.show(bits)).collect()));
        line("- Name:", Some(buffer.name.clone()));
        line("Format:", Some(format!("{:?}", buffer.format)));
        line("Channels:", buffer.channels.filter(|&channels| channels != 1).map(|it| it.to_string()));
        line("Stride:", buffer.stride.map(|it| it.to_string()));
        if bytes.len() == 1 {
            line("Counter:", counters.first().map(u32::to_string));
            line("Data:", lists.next());
        } else {
            line("ArraySize:", Some(bytes.len().to_string()));
            line("Counters:", counters.first().map(|_| list(counters.iter().map(u32::to_string).collect())));
            line("Data:", Some(String::new()));
            lists.for_each(|list| line("-", Some(list)));
        }
    }
    text
}

pub(super) fn match_lines(file: &File<'_>, printed: &str) -> Result<()> {
    let (mut rest, mut forbidden) = (printed, Vec::new());
    let mut lines =
        file.directives().filter_map(|(name, text)| Some((name.strip_prefix("CHECK")?, text))).peekable();
    ensure!(lines.peek().is_some(), "the file has no `CHECK` line");
    for (kind, text) in lines {
        let pattern = pattern(text)?;
        let most_lines = match kind {
            "" | "-LABEL" | "-DAG" => usize::MAX,
            "-NEXT" => 1,
            "-SAME" => 0,
            "-NOT" => {
                forbidden.push(pattern);
                continue;
            }
            _ => bail!("unknown directive `CHECK{kind}`"),
        };
        let found =
            pattern.find(rest).filter(|found| rest[..found.start()].matches('\n').count() <= most_lines);
        let found = found.with_context(|| format!("`{text}` is not in its place in:\n{printed}"))?;
        check_absent(&std::mem::take(&mut forbidden), &rest[..found.start()])?;
        if kind != "-DAG" {
            rest = &rest[found.end()..];
        }
    }
    check_absent(&forbidden, rest)
}

fn check_absent(patterns: &[Regex], text: &str) -> Result<()> {
    let found = patterns.iter().find(|pattern| pattern.is_match(text));
    found.map_or(Ok(()), |pattern| bail!("`{pattern}` must not occur in:\n{text}"))
}

/// Plain text, with regular expressions in double braces.
fn pattern(text: &str) -> Result<Regex> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let parts = text.split("{{").flat_map(|part| part.split("}}")).enumerate();
    let parts = parts
        .map(|(index, part)| if index % 2 == 0 { regex_lite::escape(part) } else { format!("({part})") });
    Ok(Regex::new(&parts.collect::<String>())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_must_match_in_order() {
        let matches = |checks| match_lines(&File::new(checks), "a: 1\nb: 2\nc: 3\n").is_ok();
        assert!(matches("# CHECK: a:   1\n# CHECK-NEXT: b: {{[0-9]}}\n# CHECK-NOT: a"));
        assert!(!matches("# CHECK: b\n# CHECK: a"));
        assert!(!matches("# CHECK: a\n# CHECK-NEXT: c"));
        assert!(!matches("# CHECK: a\n# CHECK-NOT: b\n# CHECK: c"));
    }
}
