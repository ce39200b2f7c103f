//! A scanner for listings and root signatures. It skips white space, and ignores letter case.

use std::fmt::Display;

use prismc_base::{Diagnostic, Error, Position, Result, Span};

use crate::Keyword;
use crate::text::LANES;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    rest: &'a str,
    /// The address of the end of `rest`.
    end: u32,
}

impl<'a> Cursor<'a> {
    /// `start` is the address of the text's first byte.
    pub(crate) fn new(text: &'a str, start: Position) -> Self {
        Self { rest: text, end: start.0.saturating_add(text.len() as u32) }
    }

    /// A cursor for each line, without its line break.
    pub(crate) fn lines(mut self) -> impl Iterator<Item = Cursor<'a>> + Clone {
        std::iter::from_fn(move || {
            let line = self.rest.split_inclusive('\n').next()?;
            let start = self.position();
            self.rest = &self.rest[line.len()..];
            Some(Cursor::new(line.trim_end(), start))
        })
    }

    fn position(&self) -> Position {
        Position(self.end - self.rest.len() as u32)
    }

    /// What is left, from its first character that isn't white space.
    #[inline(never)]
    pub(crate) fn rest(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        self.rest
    }

    /// The span of the next word, or else of the next character.
    pub(crate) fn span(&self) -> Span {
        let mut after = *self;
        let character = after.rest().chars().next().map_or(0, char::len_utf8);
        let start = after.position();
        Span { start, end: Position(start.0 + after.word().len().max(character) as u32) }
    }

    #[cold]
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Diagnostic::error(self.span(), message)
    }

    #[cold]
    pub(crate) fn expected(&self, what: impl Display) -> Error {
        let Span { start, end } = self.span();
        match &self.rest.trim_start()[..(end.0 - start.0) as usize] {
            "" => self.error(format!("expected {what}, but nothing follows")),
            found => self.error(format!("expected {what}, but found `{found}`")),
        }
    }

    /// Whether only white space or a comment is left.
    pub(crate) fn is_finished(&mut self) -> bool {
        self.rest().is_empty() || self.rest.starts_with("//")
    }

    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.is_finished() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Takes `text` if it comes next, with no white space before it.
    pub(crate) fn eat_joined(&mut self, text: &str) -> bool {
        let found = self.rest.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
        if found {
            self.rest = &self.rest[text.len()..];
        }
        found
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        self.rest();
        self.eat_joined(text)
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    /// Takes the characters that come next and pass a test, with no white space before them.
    pub(crate) fn take_joined(&mut self, mut test: impl FnMut(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|next| !test(next)).unwrap_or(self.rest.len()));
        taken
    }

    pub(crate) fn take(&mut self, test: impl FnMut(char) -> bool) -> &'a str {
        self.rest();
        self.take_joined(test)
    }

    /// Letters, digits and underscores. It may be empty.
    pub(crate) fn word(&mut self) -> &'a str {
        self.take(is_in_word)
    }

    /// Takes the rest of the word that it is in, as a cursor of its own.
    pub(crate) fn split_word(&mut self) -> Cursor<'a> {
        let start = self.position();
        Cursor::new(self.take_joined(is_in_word), start)
    }

    /// A cursor that ends before the first `stop`.
    pub(crate) fn before(&self, stop: char) -> Cursor<'a> {
        Cursor::new(self.rest.split(stop).next().unwrap_or_default(), self.position())
    }

    /// Everything up to white space.
    pub(crate) fn field(&mut self) -> &'a str {
        self.take(|next| !next.is_whitespace())
    }

    /// Takes the longest of the names that comes next, and returns the value that goes with it.
    pub(crate) fn longest<T>(&mut self, names: impl IntoIterator<Item = (T, &'a str)>) -> Option<T> {
        self.rest();
        let (value, name) =
            names.into_iter().filter(|(_, name)| { *self }.eat_joined(name)).max_by_key(|row| row.1.len())?;
        self.eat_joined(name);
        Some(value)
    }

    /// The same for the names of so many numbers, of which the first wins a tie.
    #[inline(never)]
    fn longest_numbered(&mut self, count: usize, name: fn(usize) -> &'static str) -> Option<usize> {
        self.longest((0..count).rev().map(|number| (number, name(number))))
    }

    pub(crate) fn eat_keyword<K: Keyword>(&mut self) -> Option<K> {
        self.longest_numbered(K::ALL.len(), |number| K::ALL[number].name()).map(|number| K::ALL[number])
    }

    pub(crate) fn keyword<K: Keyword>(&mut self) -> Result<K> {
        self.eat_keyword().ok_or_else(|| self.expected_one(K::SUBJECT))
    }

    #[cold]
    fn expected_one(&self, subject: &str) -> Error {
        let article = if subject.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
        self.expected(format_args!("{article} {subject}"))
    }

    /// A decimal or hexadecimal integer. A negative one is in two's complement.
    pub(crate) fn integer(&mut self) -> Result<u32> {
        let start = *self;
        let negative = self.eat("-");
        let radix = if self.eat("0x") { 16 } else { 10 };
        match u32::from_str_radix(self.take_joined(|next| next.is_digit(radix)), radix) {
            Ok(value) if !negative => Ok(value),
            Ok(value) if value <= 1 << 31 => Ok(value.wrapping_neg()),
            _ => Err(start.expected("a 32-bit integer")),
        }
    }

    /// An integer up to `maximum`.
    pub(crate) fn small_integer(&mut self, maximum: u32) -> Result<u32> {
        let start = *self;
        let value = self.integer().ok().filter(|&value| value <= maximum);
        value.ok_or_else(|| start.expected(format_args!("a number from 0 to {maximum}")))
    }

    pub(crate) fn half_word(&mut self) -> Result<u16> {
        self.small_integer(u16::MAX.into()).map(|number| number as u16)
    }

    /// The lanes that the next letters name, in their order.
    pub(crate) fn lanes(&mut self) -> impl Iterator<Item = u8> + Clone + use<'a> {
        let letters = self.take_joined(|next| LANES.contains(&next)).chars();
        letters.filter_map(|letter| Some(LANES.iter().position(|&lane| lane == letter)? as u8))
    }

    pub(crate) fn mask(&mut self) -> u8 {
        self.lanes().fold(0, |mask, lane| mask | 1 << lane)
    }

    /// Bytes between quotes, with Rust's escapes.
    pub(crate) fn string(&mut self) -> Result<Vec<u8>> {
        self.expect("\"")?;
        let mut bytes = Vec::new();
        loop {
            bytes.extend(self.take_joined(|next| next != '"' && next != '\\').bytes());
            if !self.eat_joined("\\") {
                return self.expect("\"").map(|()| bytes);
            }
            let escapes =
                [(b'\n', "n"), (b'\r', "r"), (b'\t', "t"), (b'\\', "\\"), (b'"', "\""), (b'\'', "'")];
            bytes.push(match self.longest(escapes) {
                Some(byte) => byte,
                None => self.expect("x").and_then(|()| self.hex_byte())?,
            });
        }
    }

    pub(crate) fn hex_byte(&mut self) -> Result<u8> {
        let digits =
            self.rest().get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let byte = byte.ok_or_else(|| self.expected("two hexadecimal digits"))?;
        self.rest = &self.rest[2..];
        Ok(byte)
    }
}

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
