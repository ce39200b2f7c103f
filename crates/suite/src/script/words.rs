//! Reading one line of a script: words, numbers and lists in parentheses. Commas count as spaces.

use anyhow::{Context, Result, bail, ensure};
use prismc_testkit::{Comparison, Format, Number};

use crate::condition::Condition;

#[derive(Clone, Copy)]
pub(super) struct Words<'a>(&'a str);

pub(crate) const COMPARISONS: &[(&str, Comparison)] = &[
    ("never", Comparison::Never),
    ("less equal", Comparison::LessEqual),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("greater equal", Comparison::GreaterEqual),
    ("greater", Comparison::Greater),
    ("not equal", Comparison::NotEqual),
    ("always", Comparison::Always),
];

const NUMBERS: [(&str, Number); 7] = [
    ("float", Number::Float),
    ("float-shadow", Number::Depth),
    ("sint", Number::Sint),
    ("uint", Number::Uint),
    ("typeless", Number::Uint),
    ("unorm", Number::Unorm),
    ("snorm", Number::Snorm),
];

fn is_space(character: char) -> bool {
    character.is_whitespace() || character == ','
}

impl<'a> Words<'a> {
    /// A comment or a semicolon ends the line.
    pub(super) fn new(line: &'a str) -> Self {
        Self(line.split(['%', '#', ';']).next().unwrap_or_default().trim_matches(is_space))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn finish(self) -> Result<()> {
        ensure!(self.is_empty(), "unexpected `{}`", self.0);
        Ok(())
    }

    pub(super) fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.0)
    }

    pub(super) fn word(&mut self) -> Result<&'a str> {
        let (word, rest) =
            self.0.split_at(self.0.find(|it| is_space(it) || it == '(').unwrap_or(self.0.len()));
        ensure!(!word.is_empty(), "a word or a number is missing");
        self.0 = rest.trim_start_matches(is_space);
        Ok(word)
    }

    /// Moves past the words of `phrase`, if they come next.
    pub(super) fn eat(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        let is_next = phrase.split(' ').all(|wanted| ahead.word().is_ok_and(|word| word == wanted));
        if is_next {
            *self = ahead;
        }
        is_next
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(phrase, _)| self.eat(phrase)).map(|choice| choice.1)
    }

    pub(super) fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.pick(choices).with_context(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            format!("`{}` is none of: {}", self.0, names.join(", "))
        })
    }

    /// What stands in the parentheses that come next.
    pub(super) fn group(&mut self) -> Result<Words<'a>> {
        let group = self.0.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let (inside, rest) = group.context("a list in parentheses is missing")?;
        self.0 = rest.trim_start_matches(is_space);
        Ok(Words::new(inside))
    }

    /// The condition after a mark such as `fail`. Without one, the mark always holds.
    pub(super) fn condition(&mut self) -> Result<Condition> {
        if self.0.starts_with('(') { Condition::parse(self.group()?.0) } else { Ok(Condition::always()) }
    }

    pub(super) fn count(&mut self) -> Result<u32> {
        Ok(integer(self.word()?)?.try_into()?)
    }

    pub(super) fn count_or(&mut self, default: u32) -> Result<u32> {
        if self.is_empty() { Ok(default) } else { self.count() }
    }

    pub(super) fn float(&mut self) -> Result<f32> {
        float(self.word()?)
    }

    pub(super) fn array<T, const N: usize>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let items = (0..N).map(|_| read(self)).collect::<Result<Vec<_>>>()?;
        Ok(items.try_into().ok().expect("there are N"))
    }

    /// Reads up to the end.
    pub(super) fn list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.is_empty()).then(|| read(self))).collect()
    }

    /// Reads a name such as `r32g32-float`.
    pub(super) fn format(&mut self) -> Result<Format> {
        let name = self.word()?;
        match name {
            "d32-float" => return Ok(Format::DEPTH),
            "unknown" => return Ok(Format::UINT),
            _ => {}
        }
        for (suffix, number) in NUMBERS {
            for (bits, channels) in
                [8, 16, 32, 64].into_iter().flat_map(|bits| (1..=4).map(move |it| (bits, it)))
            {
                let layout: String = "rgba".chars().take(channels).map(|it| format!("{it}{bits}")).collect();
                if name == format!("{layout}-{suffix}") {
                    return Ok(Format::new(number, bits, channels as u32));
                }
            }
        }
        bail!("unknown format `{name}`")
    }
}

/// Decimal, hexadecimal or octal, as in C.
pub(crate) fn integer(word: &str) -> Result<i128> {
    let digits = word.trim_start_matches(['-', '+']).trim_end_matches(['u', 'U', 'l', 'L']);
    let magnitude = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i128::from_str_radix(&digits[2..], 16),
        [b'0', _, ..] => i128::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let magnitude = magnitude.ok().with_context(|| format!("`{word}` is no integer"))?;
    Ok(if word.starts_with('-') { -magnitude } else { magnitude })
}

/// Read at the width of `T`, so that it is rounded once.
pub(crate) fn float<T: std::str::FromStr>(word: &str) -> Result<T> {
    let whole = || integer(word).ok()?.to_string().parse().ok();
    let number = word.parse().ok().or_else(whole).or_else(|| word.strip_suffix('f')?.parse().ok());
    number.with_context(|| format!("`{word}` is no number"))
}
