//! Splits IR text into words, strings and punctuation. Commas are white space.

use prismc_base::{Diagnostic, Error, Result, Span};

pub(crate) struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.+-".contains(character)
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// Moves to the next token on this line.
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', ',']);
        if self.rest.starts_with(';') {
            self.rest = self.rest.trim_start_matches(|character| character != '\n');
        }
    }

    /// The next word or character, without taking it. Empty at the end of the text.
    pub(crate) fn peek(&mut self) -> &'a str {
        self.skip_space();
        let word = self.rest.len() - self.rest.trim_start_matches(is_word_character).len();
        &self.rest[..if word > 0 { word } else { self.rest.chars().next().map_or(0, char::len_utf8) }]
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.rest = &self.rest[token.len()..];
        }
        found
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(&format!("`{token}`"))) }
    }

    pub(crate) fn at_line_end(&mut self) -> bool {
        matches!(self.peek(), "\n" | "")
    }

    /// Moves to the next line that has a token, and tells whether there is one.
    pub(crate) fn next_line(&mut self) -> bool {
        while self.eat("\n") {}
        !self.rest.is_empty()
    }

    pub(crate) fn word(&mut self) -> Result<&'a str> {
        self.word_as("a word", Some)
    }

    pub(crate) fn word_as<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let word = self.peek();
        let value = Some(word).filter(|word| word.starts_with(is_word_character)).and_then(read);
        let value = value.ok_or_else(|| self.error(what))?;
        self.rest = &self.rest[word.len()..];
        Ok(value)
    }

    /// A quoted string, in which `\` and two hex digits is a character.
    pub(crate) fn string(&mut self) -> Result<String> {
        self.expect("\"")?;
        let (quoted, rest) = self.rest.split_once('"').ok_or_else(|| self.error("a closing quote"))?;
        let mut pieces = quoted.split('\\');
        let mut string = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let code = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            string.push(code.ok_or_else(|| self.error("two hex digits"))?.into());
            string.push_str(&piece[2..]);
        }
        self.rest = rest;
        Ok(string)
    }

    pub(crate) fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(crate) fn error(&mut self, expected: &str) -> Error {
        let found = self.peek();
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        Diagnostic::error(Span::NONE, format!("line {line}: expected {expected}, found {found:?}"))
    }
}
