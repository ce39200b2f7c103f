//! Options in the spelling of a command line. Tables drive reading, help and completion.

mod fixed_state;
mod general;
mod vulkan;

use prismc_base::Span;

use crate::{Diagnostic, Error, Options};

/// A flag that sets something in [`Options`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flag {
    /// Its spelling, dashes included.
    pub name: &'static str,
    /// A placeholder for each value that it takes. One that holds `|` lists all the choices.
    pub values: &'static [&'static str],
    /// What it does, in a line.
    pub help: &'static str,
    apply: Apply,
}

type Apply = fn(&mut Options, &[&str]) -> Result<(), Refusal>;

enum Refusal {
    /// The values don't fit their placeholders.
    Value,
    Explained(Error),
}

impl Options {
    /// Reads the flags of `prismc compile`, less those that name files.
    ///
    /// ```
    /// let options = prismc::Options::from_flags(&["-T", "ps_5_0", "-DFOG=1", "-Zpr"])?;
    /// assert_eq!(options.matrix_order, prismc::MatrixOrder::RowMajor);
    /// # Ok::<(), prismc::Error>(())
    /// ```
    pub fn from_flags(mut words: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut options = Self::default();
        while let Some(word) = words.first() {
            if !options.take_flag(&mut words)? {
                return Err(wrong_usage(format!("unknown flag `{}`", word.as_ref())));
            }
        }
        Ok(options)
    }

    /// If `words` starts with a [`Flag`], applies it and moves past it and its values. This is for
    /// command lines that have flags of their own as well.
    pub fn take_flag(&mut self, words: &mut &[impl AsRef<str>]) -> Result<bool, Error> {
        let Some((word, rest)) = words.split_first() else { return Ok(false) };
        let Some((flag, joined)) = Flag::all().find_map(|flag| Some((flag, flag.read(word.as_ref())?)))
        else {
            return Ok(false);
        };
        let expected = || flag.values.join(" ");
        let Some((apart, rest)) = rest.split_at_checked(flag.values.len() - joined.iter().len()) else {
            return Err(wrong_usage(format!("`{}` needs a value: {}", flag.name, expected())));
        };
        let values: Vec<&str> = joined.into_iter().chain(apart.iter().map(AsRef::as_ref)).collect();
        (flag.apply)(self, &values).map_err(|refusal| match refusal {
            Refusal::Explained(error) => error,
            Refusal::Value => {
                wrong_usage(format!("`{}` takes {}, not `{}`", flag.name, expected(), values.join(" ")))
            }
        })?;
        *words = rest;
        Ok(true)
    }
}

impl Flag {
    /// Every flag, in the order of the command's help.
    pub fn all() -> impl Iterator<Item = &'static Flag> {
        [general::FLAGS, vulkan::FLAGS, fixed_state::FLAGS].into_iter().flatten()
    }

    /// If `word` is this flag, the value that is joined to it, if any. A name of one or two letters
    /// takes its value straight after it, and a longer one after `=`.
    fn read<'a>(&self, word: &'a str) -> Option<Option<&'a str>> {
        match word.strip_prefix(self.name)? {
            "" => Some(None),
            _ if self.values.is_empty() => None,
            joined if self.name.len() <= "-HV".len() => {
                Some(Some(joined.strip_prefix('=').unwrap_or(joined)))
            }
            joined => joined.strip_prefix('=').map(Some),
        }
    }
}

fn wrong_usage(message: String) -> Error {
    Diagnostic::of_options(*prismc_base::Diagnostic::error(Span::NONE, message)).into()
}

const fn flag(name: &'static str, values: &'static [&'static str], help: &'static str, apply: Apply) -> Flag {
    Flag { name, values, help, apply }
}

fn set<T>(option: &mut T, value: T) -> Result<(), Refusal> {
    *option = value;
    Ok(())
}

fn choose<T: Copy>(value: &str, choices: &[(&str, T)]) -> Result<T, Refusal> {
    let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    choice.map(|&(_, choice)| choice).ok_or(Refusal::Value)
}

fn number(value: &str) -> Result<u32, Refusal> {
    value.parse().map_err(|_| Refusal::Value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    #[test]
    fn values_may_be_joined_or_apart() {
        let joined = ["-Tps_5_0", "-DA=1", "-HV2018", "--to=dxbc", "-fspv-target-env=vulkan1.1"];
        let apart =
            ["-T", "ps_5_0", "-D", "A", "-HV", "2018", "--to", "dxbc", "-fspv-target-env", "vulkan1.1"];
        assert_eq!(Options::from_flags(&joined).unwrap(), Options::from_flags(&apart).unwrap());
    }

    #[test]
    fn every_listed_choice_is_accepted() {
        for flag in Flag::all().filter(|flag| flag.values.len() == 1 && flag.values[0].contains('|')) {
            for choice in flag.values[0].split('|') {
                assert!(Options::from_flags(&[flag.name, choice]).is_ok(), "{} {choice}", flag.name);
            }
        }
    }

    #[test]
    fn wrong_flags_are_the_options_fault() {
        let lines: [&[&str]; 6] = [
            &["-Zprx"],
            &["-T"],
            &["--to", "gif"],
            &["-D=1"],
            &["-fvk-b-shift", "1"],
            &["-fvk-t-shift", "-1", "0"],
        ];
        for words in lines {
            assert_eq!(Options::from_flags(words).unwrap_err().cause(), Cause::Options, "{words:?}");
        }
    }
}
