//! A file's parts, and the directives of `lit` and `FileCheck` in its comments.

use anyhow::{Context, Result, bail};
use prismc_base::Profile;

pub(super) struct File<'a>(&'a str);

/// What a `RUN:` line asks for.
pub(super) enum Command<'a> {
    Compile {
        profile: Profile,
        flags: Vec<String>,
        source: &'a str,
        output: &'a str,
    },
    Execute {
        pipeline: &'a str,
        shaders: Vec<&'a str>,
        is_checked: bool,
    },
    /// It tests something other than the shader's results, as this says.
    Foreign(&'static str),
}

impl<'a> File<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        File(text)
    }

    /// The text after the line `#--- NAME` or `//--- NAME`, up to the next such line.
    pub(super) fn part(&self, path: &str) -> Result<String> {
        let name = path.trim_start_matches("%t/");
        let title = |line: &'a str| Some(line.strip_prefix("#--- ").or(line.strip_prefix("//--- "))?.trim());
        let mut lines = self.0.lines();
        lines
            .find(|line| title(line) == Some(name))
            .with_context(|| format!("the file has no part `{name}`"))?;
        Ok(lines.take_while(|line| title(line).is_none()).flat_map(|line| [line, "\n"]).collect())
    }

    pub(super) fn mentions(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// The name and the rest of each line like `# NAME: rest`.
    pub(super) fn directives(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.lines().filter_map(|line| {
            let comment = line.trim_start().strip_prefix('#').or(line.trim_start().strip_prefix("//"))?;
            comment.split_once(':').map(|(name, rest)| (name.trim(), rest.trim()))
        })
    }

    pub(super) fn lines(&self, directive: &str) -> impl Iterator<Item = &'a str> {
        self.directives().filter(move |(name, _)| *name == directive).map(|(_, rest)| rest)
    }

    /// `holds` decides the conditions of `%if CONDITION %{ WORDS %} %else %{ WORDS %}`.
    pub(super) fn commands(&self, holds: impl Fn(&str) -> bool) -> Result<Vec<Command<'a>>> {
        let lines = self.lines("RUN").map(|line| words(line, &holds));
        lines
            .filter(|words| !matches!(words[..], [] | ["split-file", ..]))
            .map(|words| command(&words))
            .collect()
    }
}

fn words(mut line: &str, holds: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut words, mut taken) = (Vec::new(), false);
    while let Some((before, (inside, after))) =
        line.split_once("%{").and_then(|(a, b)| Some((a, b.split_once("%}")?)))
    {
        let (plain, condition) = before.split_once("%if").unzip();
        taken = condition.map_or(!taken, &holds);
        words.extend(plain.unwrap_or_default().split_whitespace());
        words.extend(inside.split_whitespace().filter(|_| taken));
        line = after;
    }
    words.extend(line.split_whitespace());
    words
}

fn command<'a>(words: &[&'a str]) -> Result<Command<'a>> {
    Ok(match *words {
        ["%dxc_target", ref arguments @ ..] => compilation(arguments)?,
        ["%offloader", pipeline, ref rest @ ..] => Command::Execute {
            pipeline,
            shaders: rest.iter().copied().take_while(|word| word.starts_with("%t")).collect(),
            is_checked: rest.contains(&"FileCheck"),
        },
        ["not", "%offloader", ..] => Command::Foreign("the messages of the suite's own runner"),
        ["obj2yaml", ..] => Command::Foreign("a DXIL container"),
        ["imgdiff", ..] => Command::Foreign("an image that the suite doesn't hold"),
        _ => bail!("unknown command `{}`", words.join(" ")),
    })
}

fn compilation<'a>(arguments: &[&'a str]) -> Result<Command<'a>> {
    let (mut profile, mut source, mut output, mut flags) = (None, None, None, Vec::new());
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-T" => profile = words.next().and_then(|name| Profile::parse(name).ok()),
            "-Fo" => output = words.next(),
            _ if word.starts_with("%t/") => source = Some(word),
            _ => flags.push(word.to_owned()),
        }
    }
    let (profile, (source, output)) =
        profile.zip(source.zip(output)).context("a compilation lacks its profile, source or output")?;
    Ok(Command::Compile { profile, flags, source, output })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_choose_words() {
        let line = "a %if Yes %{ b %} c %if No %{ d %} %else %{ e %} f";
        assert_eq!(words(line, |condition| condition.trim() == "Yes"), ["a", "b", "c", "e", "f"]);
    }
}
