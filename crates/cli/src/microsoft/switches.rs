//! Reading a command line by a tool's table of switches.
//!
//! A switch starts with `/` or `-`, and its value is joined to it or comes next. What the table lacks
//! may be a flag of the library. A whole name goes before a shorter one with a joined value, so
//! `/dumpbin` defines no macro.

use std::path::Path;

use prismc::Flag;

use super::Line;
use crate::arguments::only;
use crate::failure::Failure;
use crate::files::portable;
use crate::help::Row;
use crate::report::MessageFormat;

pub(crate) struct Tool {
    /// What its help puts before a switch's name.
    pub(super) lead: char,
    pub(super) ignores_case: bool,
    pub(super) messages: MessageFormat,
    /// Flags of the library that come before the user's.
    pub(super) defaults: &'static [&'static str],
    pub(super) switches: &'static [Switch],
    /// Checks the whole line, and fills in what follows from it.
    pub(super) complete: fn(&mut Line) -> Result<(), Failure>,
}

pub(super) struct Switch {
    name: &'static str,
    value: Value,
    action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    None,
    /// With its placeholder.
    Word(&'static str),
    Path(&'static str),
    /// The rest of the switch's own word.
    Suffix,
    /// The next word, if the line has another one to be the input.
    OptionalPath,
}

/// Each has a text for the help.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Set(&'static str, fn(&mut Line, String)),
    /// Passes the value to this flag of the library.
    Flag(&'static str),
    /// The output is right without it, for this reason.
    Accept(&'static str),
    /// It is passed over with a warning, for this reason.
    Warn(&'static str),
    Refuse(&'static str),
}

pub(super) const fn switch(name: &'static str, value: Value, action: Action) -> Switch {
    Switch { name, value, action }
}

impl Tool {
    pub(super) fn read(&self, mut words: &[String]) -> Result<Line, Failure> {
        let mut line = Line { options: prismc::Options::from_flags(self.defaults)?, ..Line::default() };
        let mut inputs = Vec::new();
        let mut optional = None;
        while let Some(word) = words.split_off_first() {
            let Some(body) = word.strip_prefix(['-', '/']).filter(|body| !body.is_empty()) else {
                inputs.push(portable(word));
                continue;
            };
            let exact = self.switches.iter().find(|switch| self.after(switch, body) == Some(""));
            let (switch, joined) = match (exact, self.library_flag(body), self.joined(body)) {
                (Some(switch), ..) => (switch, None),
                (None, Some(flag), _) => {
                    take_library_flag(flag, &mut words, &mut line)?;
                    continue;
                }
                (None, None, joined) if is_absolute_path(word, joined) => {
                    inputs.push(portable(word));
                    continue;
                }
                (None, None, Some((switch, value))) => (switch, Some(value)),
                (None, None, None) => {
                    let rows = self.rows();
                    return Err(Failure::unknown("option", word, rows.iter().map(|row| row.name.as_str())));
                }
            };
            let value = match switch.value {
                Value::Word(placeholder) | Value::Path(placeholder) => joined
                    .or_else(|| words.split_off_first().map(String::as_str))
                    .filter(|value| !value.is_empty())
                    .ok_or_else(|| Failure::usage(format!("`{word}` needs a value: {placeholder}")))?,
                Value::OptionalPath => {
                    optional = Some((switch, word, inputs.len()));
                    continue;
                }
                Value::None | Value::Suffix => "",
            };
            switch.apply(word, value, &mut line)?;
        }
        if let Some((switch, word, index)) = optional {
            let value = if inputs.len() > index.max(1) { inputs.remove(index) } else { String::new() };
            switch.apply(word, &value, &mut line)?;
        }
        line.input.clone_from(only("input file", &inputs)?);
        (self.complete)(&mut line)?;
        Ok(line)
    }

    /// The word as the library spells it, if it has the whole name of one of the library's flags and of
    /// no switch.
    fn library_flag(&self, body: &str) -> Option<String> {
        let name = body.split('=').next()?;
        let is_flag = Flag::all().any(|flag| flag.name[1..] == *name);
        (is_flag && self.switches.iter().all(|switch| switch.name != name)).then(|| format!("-{body}"))
    }

    /// What follows the switch's name, if `body` starts with that.
    fn after<'a>(&self, switch: &Switch, body: &'a str) -> Option<&'a str> {
        let (head, rest) = body.split_at_checked(switch.name.len())?;
        (head == switch.name || self.ignores_case && head.eq_ignore_ascii_case(switch.name)).then_some(rest)
    }

    /// The switch with the longest name that has a value joined to it.
    fn joined<'a>(&self, body: &'a str) -> Option<(&Switch, &'a str)> {
        let with_values =
            self.switches.iter().filter(|switch| !matches!(switch.value, Value::None | Value::OptionalPath));
        let candidates = with_values.filter_map(|switch| Some((switch, self.after(switch, body)?)));
        let (switch, value) = candidates.max_by_key(|(switch, _)| switch.name.len())?;
        Some((switch, value.strip_prefix([':', '=']).unwrap_or(value)))
    }

    pub(crate) fn rows(&self) -> Vec<Row> {
        let row = |switch: &Switch| Row {
            name: format!("{}{}", self.lead, switch.name),
            values: match switch.value {
                Value::None => vec![],
                Value::Word(placeholder) | Value::Path(placeholder) => vec![placeholder],
                Value::Suffix => vec!["…"],
                Value::OptionalPath => vec!["[FILE]"],
            },
            help: match switch.action {
                Action::Set(help, _) => help.to_owned(),
                Action::Flag(name) => {
                    Flag::all().find(|flag| flag.name == name).expect("the library has it").help.to_owned()
                }
                Action::Accept(reason) => format!("Accepted: {reason}"),
                Action::Warn(reason) => format!("Ignored with a warning: {reason}"),
                Action::Refuse(reason) => format!("Not supported: {reason}"),
            },
        };
        self.switches.iter().map(row).collect()
    }
}

impl Switch {
    fn apply(&self, word: &str, value: &str, line: &mut Line) -> Result<(), Failure> {
        let name = &word[..=self.name.len()];
        match self.action {
            Action::Set(_, set) if matches!(self.value, Value::Word(_)) => set(line, value.to_owned()),
            Action::Set(_, set) => set(line, portable(value)),
            Action::Flag(flag) => drop(line.options.take_flag(&mut &[flag, value][..])?),
            Action::Accept(_) => {}
            Action::Warn(reason) => line.warnings.push(format!("`{name}` is ignored: {reason}")),
            Action::Refuse(reason) => {
                return Err(Failure::Other(format!("`{name}` is not supported: {reason}")));
            }
        }
        Ok(())
    }
}

fn take_library_flag(flag: String, words: &mut &[String], line: &mut Line) -> Result<(), Failure> {
    let most_values = Flag::all().map(|flag| flag.values.len()).max().unwrap_or(0);
    let offered: Vec<&String> = std::iter::once(&flag).chain(words.iter().take(most_values)).collect();
    let mut left = &offered[..];
    if !line.options.take_flag(&mut left)? {
        return Err(Failure::usage(format!("`{flag}` takes no value")));
    }
    *words = &words[offered.len() - left.len() - 1..];
    Ok(())
}

/// Tells `/data/sky.hlsl` from `/Data=1`, and `/Include/sky.hlsl` from `/Include/common`.
fn is_absolute_path(word: &str, joined: Option<(&Switch, &str)>) -> bool {
    let Some(body) = word.strip_prefix('/') else { return false };
    match (body.split_once('/'), joined) {
        (None, _) => Path::new(word).is_file(),
        (Some((top, _)), Some((Switch { value: Value::Path(_), .. }, _))) => {
            Path::new("/").join(top).is_dir()
        }
        (Some((top, _)), Some(_)) => !top.contains('='),
        (Some(_), None) => true,
    }
}
