//! Command lines.
//!
//! Microsoft's spellings (`-Zpr`, `-DFOG=1`, `-fvk-b-shift 4 all`) fit no general parser. The library
//! reads the flags that are compiler options, and this module the ones that concern files and the
//! process.

use std::fmt::Display;
use std::num::NonZero;

use prismc::{Flag, Options};

use crate::failure::Failure;
use crate::files::portable;
use crate::help::Row;
use crate::report::MessageFormat;

/// What a command line says. Each command takes only some of the flags.
#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) input: String,
    pub(crate) output: Option<String>,
    pub(crate) include_folders: Vec<String>,
    pub(crate) depfile: Option<String>,
    pub(crate) message_format: Option<MessageFormat>,
    pub(crate) threads: Option<NonZero<usize>>,
    pub(crate) is_exact: bool,
    pub(crate) options: Options,
}

/// The words that one command takes.
pub(crate) struct Syntax {
    /// What its one plain word is.
    pub(crate) input: &'static str,
    pub(crate) flags: &'static [CommandFlag],
    /// Whether it takes the library's flags too.
    pub(crate) compiles: bool,
}

/// A flag with one value or none.
pub(crate) struct CommandFlag {
    name: &'static str,
    value: Option<&'static str>,
    help: &'static str,
    /// Gives nothing for a value that doesn't fit.
    apply: fn(&mut Arguments, &str) -> Option<()>,
}

pub(crate) const OUTPUT: CommandFlag = CommandFlag {
    name: "-o",
    value: Some("OUTPUT"),
    help: "The file to write; `-` is standard output",
    apply: |arguments, value| path(value).map(|path| arguments.output = Some(path)),
};

pub(crate) const INCLUDE: CommandFlag = CommandFlag {
    name: "-I",
    value: Some("DIR"),
    help: "Look for includes in this folder too",
    apply: |arguments, value| path(value).map(|path| arguments.include_folders.push(path)),
};

pub(crate) const DEPFILE: CommandFlag = CommandFlag {
    name: "--depfile",
    value: Some("FILE"),
    help: "Write the files that were read, for Make and Ninja",
    apply: |arguments, value| path(value).map(|path| arguments.depfile = Some(path)),
};

pub(crate) const MESSAGE_FORMAT: CommandFlag = CommandFlag {
    name: "--message-format",
    value: Some("full|short|fxc"),
    help: "Show the source with each message, or give one line as GCC or FXC does [default: full]",
    apply: |arguments, value| {
        MessageFormat::named(value).map(|format| arguments.message_format = Some(format))
    },
};

pub(crate) const THREADS: CommandFlag = CommandFlag {
    name: "-j",
    value: Some("N"),
    help: "How many jobs run at once [default: one for each core]",
    apply: |arguments, value| value.parse().ok().map(|threads| arguments.threads = Some(threads)),
};

pub(crate) const EXACT: CommandFlag = CommandFlag {
    name: "--exact",
    value: None,
    help: "Print a form that assembles to the same bytes",
    apply: |arguments, _| {
        arguments.is_exact = true;
        Some(())
    },
};

/// The one word that is no flag.
pub(crate) fn only<'a, T: Display>(what: &str, words: &'a [T]) -> Result<&'a T, Failure> {
    match words {
        [word] => Ok(word),
        [] => Err(Failure::usage(format!("no {what} was given"))),
        [first, second, ..] => {
            Err(Failure::usage(format!("expected one {what}, but found `{first}` and `{second}`")))
        }
    }
}

fn path(value: &str) -> Option<String> {
    (!value.is_empty()).then(|| portable(value))
}

impl Syntax {
    pub(crate) fn parse(&self, mut words: &[impl AsRef<str>]) -> Result<Arguments, Failure> {
        let mut arguments = Arguments::default();
        let mut inputs = Vec::new();
        while let Some((word, rest)) = words.split_first() {
            let word = word.as_ref();
            if word == "--" {
                inputs.extend(rest.iter().map(AsRef::as_ref));
                break;
            } else if word == "-" || !word.starts_with('-') {
                inputs.push(word);
                words = rest;
            } else if let Some((flag, joined)) =
                self.flags.iter().find_map(|flag| Some((flag, flag.read(word)?)))
            {
                words = rest;
                flag.take_value(joined, &mut words, &mut arguments)?;
            } else if !(self.compiles && arguments.options.take_flag(&mut words)?) {
                return Err(Failure::unknown("flag", word, self.rows().iter().map(|row| row.name.as_str())));
            }
        }
        Ok(Arguments { input: portable(only(self.input, &inputs)?), ..arguments })
    }

    pub(crate) fn rows(&self) -> Vec<Row> {
        let row = |name: &str, values: &[&'static str], help: &str| Row {
            name: name.into(),
            values: values.into(),
            help: help.into(),
        };
        let own = self.flags.iter().map(|flag| row(flag.name, flag.value.as_slice(), flag.help));
        let library = Flag::all().filter(|_| self.compiles);
        own.chain(library.map(|flag| row(flag.name, flag.values, flag.help))).collect()
    }
}

impl CommandFlag {
    /// If `word` is this flag, the value that is joined to it, if any.
    fn read<'a>(&self, word: &'a str) -> Option<Option<&'a str>> {
        match word.strip_prefix(self.name)? {
            "" => Some(None),
            _ if self.value.is_none() => None,
            joined if self.name.starts_with("--") => joined.strip_prefix('=').map(Some),
            joined => Some(Some(joined)),
        }
    }

    fn take_value<'a>(
        &self,
        joined: Option<&'a str>,
        words: &mut &'a [impl AsRef<str>],
        arguments: &mut Arguments,
    ) -> Result<(), Failure> {
        let (name, expected) = (self.name, self.value.unwrap_or_default());
        let value = match self.value {
            Some(_) => joined.or_else(|| words.split_off_first().map(AsRef::as_ref)),
            None => Some(""),
        };
        let value = value.ok_or_else(|| Failure::usage(format!("`{name}` needs a value: {expected}")))?;
        (self.apply)(arguments, value)
            .ok_or_else(|| Failure::usage(format!("`{name}` takes {expected}, not `{value}`")))
    }
}
