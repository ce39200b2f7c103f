//! Characters to lexemes. The lexer knows nothing of directives, and never fails.

use std::ops::RangeInclusive;

use memchr::{memchr, memchr3};
use prismc_base::{Interner, Position, Span, Symbol};

use crate::stretch::stretch_end;
use crate::{Rules, Token, TokenKind};

/// A token with what the preprocessor must know of it besides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub flags: u8,
    /// In a macro's body, the parameter that the name stands for, counted from 1. Otherwise 0.
    pub parameter: u16,
    /// For punctuation, a symbol that names no macro, so that one look-up serves every kind.
    pub text: Symbol,
    /// Offsets in the file while the lexeme is in the cache, and positions afterwards.
    pub start: u32,
    pub end: u32,
}

pub(crate) mod flag {
    pub(crate) const SPACED: u8 = 1;
    pub(crate) const STARTS_LINE: u8 = 2;
    /// A name that is never to be expanded again.
    pub(crate) const PAINTED: u8 = 4;
    /// A name such as `a::b` or `::b`, which FXC's preprocessor takes for one.
    pub(crate) const QUALIFIED: u8 = 8;
    /// A string without its closing quote.
    pub(crate) const UNTERMINATED: u8 = 16;
    /// The flags of a lexeme that can't be handed to the parser as it is.
    pub(crate) const UNFINISHED: u8 = QUALIFIED | UNTERMINATED;
}

impl Lexeme {
    #[inline]
    pub(crate) fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(crate) fn span(self) -> Span {
        Span { start: Position(self.start), end: Position(self.end) }
    }

    #[inline]
    pub(crate) fn moved(self, distance: u32) -> Self {
        Self { start: self.start.wrapping_add(distance), end: self.end.wrapping_add(distance), ..self }
    }

    /// Takes on the spacing of `other`.
    #[inline]
    pub(crate) fn spaced_as(self, other: Lexeme) -> Self {
        Self { flags: self.flags & !flag::SPACED | other.flags & flag::SPACED, ..self }
    }

    #[inline]
    pub(crate) fn token(self) -> Token {
        Token { kind: self.kind, spaced: self.has(flag::SPACED), text: self.text, span: self.span() }
    }
}

/// Lexes `text` from `offset` to its end. `blank` is the text that punctuation gets.
pub(crate) fn lex(
    text: &str,
    mut offset: usize,
    rules: Rules,
    blank: Symbol,
    interner: &mut Interner,
    lexemes: &mut Vec<Lexeme>,
) {
    let bytes = text.as_bytes();
    loop {
        let (start, mut flags) = skip_blanks(bytes, offset);
        if start == bytes.len() {
            return;
        }
        let (mut kind, mut end) = scan(text, start, rules, &mut flags);
        let symbol = if may_hold_splice(bytes, kind, start, end, rules) {
            let spelling;
            (kind, end, spelling) = scan_across_splices(text, start, end, rules);
            if kind.spelling().is_none() { interner.intern(&spelling) } else { blank }
        } else if has_text(kind) {
            interner.intern_part(text, start..end)
        } else {
            blank
        };
        lexemes.push(Lexeme {
            kind,
            flags,
            parameter: 0,
            text: symbol,
            start: start as u32,
            end: end as u32,
        });
        offset = end;
    }
}

#[inline]
fn has_text(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Name | Number | String | Character | Stray)
}

/// The byte at `offset`, or 0 past the end.
#[inline]
fn at(bytes: &[u8], offset: usize) -> u8 {
    bytes.get(offset).copied().unwrap_or(0)
}

/// Skips white space, comments and line splices. Returns the flags that they give the next lexeme.
#[inline(always)]
pub(crate) fn skip_blanks(bytes: &[u8], from: usize) -> (usize, u8) {
    let (mut offset, mut starts_line) = (from + usize::from(at(bytes, from) == b' '), 0);
    while let Some(&byte) = bytes.get(offset).filter(|&&byte| MAY_BE_BLANK[byte as usize]) {
        let next = at(bytes, offset + 1);
        offset = if byte == b'\n' || (byte, next) == (b'\r', b'\n') {
            starts_line = flag::STARTS_LINE;
            stretch_end(bytes, offset + 1, [b' '..=b' ', b'\t'..=b'\r'])
        } else if is_space(byte) {
            stretch_end(bytes, offset + 1, [b' '..=b' '])
        } else {
            match (byte, next) {
                (b'/', b'/') => line_end(bytes, offset),
                (b'/', b'*') => block_comment_end(bytes, offset).unwrap_or(bytes.len()),
                _ if let Some(end) = splice_end(bytes, offset) => end,
                _ => break,
            }
        };
    }
    (offset, if offset > from { starts_line | flag::SPACED } else { 0 })
}

/// An array of the `value` for each `byte`.
macro_rules! by_byte {
    (|$byte:ident| $value:expr) => {{
        let mut $byte = u8::MAX;
        let mut table = [$value; 256];
        while $byte > 0 {
            $byte -= 1;
            table[$byte as usize] = $value;
        }
        table
    }};
}

const MAY_BE_BLANK: [bool; 256] = by_byte!(|byte| is_space(byte) || matches!(byte, b'\n' | b'/' | b'\\'));
/// The punctuation that each byte is on its own.
const ALONE: [Option<TokenKind>; 256] =
    by_byte!(|byte| if let Some((kind, _)) = punctuation(byte, 0, 0) { Some(kind) } else { None });

/// White space within a line. Old editors end a file with control-Z, and C strings with a zero.
#[inline]
pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0x1a | 0)
}

/// If a backslash and a line break start at `offset`, their end.
fn splice_end(bytes: &[u8], offset: usize) -> Option<usize> {
    match bytes[offset..] {
        [b'\\', b'\n', ..] => Some(offset + 2),
        [b'\\', b'\r', b'\n', ..] => Some(offset + 3),
        _ => None,
    }
}

pub(crate) fn is_spliced(bytes: &[u8], line_break: usize) -> bool {
    matches!(bytes[..line_break], [.., b'\\'] | [.., b'\\', b'\r'])
}

/// The first line break from `offset` on that no backslash joins.
pub(crate) fn line_end(bytes: &[u8], mut offset: usize) -> usize {
    while let Some(distance) = memchr(b'\n', &bytes[offset..]) {
        if !is_spliced(bytes, offset + distance) {
            return offset + distance;
        }
        offset += distance + 1;
    }
    bytes.len()
}

pub(crate) fn block_comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut offset = start + 3;
    loop {
        offset += memchr(b'/', bytes.get(offset..)?)? + 1;
        if bytes[offset - 2] == b'*' {
            return Some(offset);
        }
    }
}

/// The end of the string that opens at `start`, or as the error the end of its line.
pub(crate) fn string_end(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let mut offset = start + 1;
    while let Some(distance) = bytes.get(offset..).and_then(|rest| memchr3(b'"', b'\\', b'\n', rest)) {
        offset += distance;
        match bytes[offset] {
            b'"' => return Ok(offset + 1),
            b'\n' => return Err(offset),
            _ => offset = splice_end(bytes, offset).unwrap_or(offset + 2),
        }
    }
    Err(bytes.len())
}

#[inline]
fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

const OF_NAMES: [RangeInclusive<u8>; 4] = [b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9', b'_'..=b'_'];

pub(crate) fn name_end(bytes: &[u8], offset: usize) -> usize {
    stretch_end(bytes, offset, OF_NAMES)
}

/// The kind and the end of the lexeme at `start`.
#[inline(always)]
fn scan(text: &str, start: usize, rules: Rules, flags: &mut u8) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let qualifies = |offset| {
        at(bytes, offset) == b':'
            && rules == Rules::Fxc
            && at(bytes, offset + 1) == b':'
            && starts_name(at(bytes, offset + 2))
    };
    let (first, second) = (bytes[start], at(bytes, start + 1));
    if let Some(kind) = ALONE[first as usize]
        && !may_join(first, second)
    {
        return (kind, start + 1);
    }
    if starts_name(first) || qualifies(start) {
        let mut end = stretch_end(bytes, start, OF_NAMES);
        while qualifies(end) {
            *flags |= flag::QUALIFIED;
            end = name_end(bytes, end + 2);
        }
        return (TokenKind::Name, end);
    }
    match first {
        b'0'..=b'9' => (TokenKind::Number, number_end(bytes, start)),
        b'.' if second.is_ascii_digit() => (TokenKind::Number, number_end(bytes, start)),
        b'"' => {
            let end = string_end(bytes, start).unwrap_or_else(|end| {
                *flags |= flag::UNTERMINATED;
                end
            });
            (TokenKind::String, end)
        }
        b'\'' if let Some(end) = character_end(bytes, start) => (TokenKind::Character, end),
        _ if let Some((kind, length)) = punctuation(first, second, at(bytes, start + 2)) => {
            (kind, start + length)
        }
        _ => (TokenKind::Stray, text.ceil_char_boundary(start + 1)),
    }
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let digits_end =
        |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_end(start);
    if at(bytes, end) == b'.' {
        match at(bytes, end + 1) {
            b'#' if starts_name(at(bytes, end + 2)) => return name_end(bytes, end + 2),
            next if starts_name(next) && !b"efhl".contains(&next.to_ascii_lowercase()) => return end,
            _ => end = digits_end(end + 1),
        }
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    name_end(bytes, end)
}

fn character_end(bytes: &[u8], start: usize) -> Option<usize> {
    let end = match bytes[start + 1..] {
        [b'\\', b'0'..=b'9' | b'x', ..] => name_end(bytes, start + 2),
        [b'\\', b' '..=b'~', ..] => start + 3,
        [b' '..=b'&' | b'('..=b'~', ..] => start + 2,
        _ => return None,
    };
    (at(bytes, end) == b'\'').then_some(end + 1)
}

/// Holds wherever punctuation and the next byte start one lexeme.
#[inline]
fn may_join(first: u8, second: u8) -> bool {
    (second == first) | (second == b'=') | (second == b'>') | (first == b'.') & second.is_ascii_digit()
}

const fn punctuation(first: u8, second: u8, third: u8) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    Some(match (first, second) {
        (b'(', _) => (OpenParen, 1),
        (b')', _) => (CloseParen, 1),
        (b'[', _) => (OpenBracket, 1),
        (b']', _) => (CloseBracket, 1),
        (b'{', _) => (OpenBrace, 1),
        (b'}', _) => (CloseBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b':', b':') => (ColonColon, 2),
        (b':', _) => (Colon, 1),
        (b'.', b'.') if third == b'.' => (Ellipsis, 3),
        (b'.', _) => (Dot, 1),
        (b'#', b'#') => (HashHash, 2),
        (b'#', _) => (Hash, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'=') => (PlusEqual, 2),
        (b'+', _) => (Plus, 1),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'=') => (MinusEqual, 2),
        (b'-', b'>') => (Arrow, 2),
        (b'-', _) => (Minus, 1),
        (b'*', b'=') => (StarEqual, 2),
        (b'*', _) => (Star, 1),
        (b'/', b'=') => (SlashEqual, 2),
        (b'/', _) => (Slash, 1),
        (b'%', b'=') => (PercentEqual, 2),
        (b'%', _) => (Percent, 1),
        (b'&', b'&') => (AmpersandAmpersand, 2),
        (b'&', b'=') => (AmpersandEqual, 2),
        (b'&', _) => (Ampersand, 1),
        (b'|', b'|') => (BarBar, 2),
        (b'|', b'=') => (BarEqual, 2),
        (b'|', _) => (Bar, 1),
        (b'^', b'=') => (CaretEqual, 2),
        (b'^', _) => (Caret, 1),
        (b'!', b'=') => (BangEqual, 2),
        (b'!', _) => (Bang, 1),
        (b'=', b'=') => (EqualEqual, 2),
        (b'=', _) => (Equal, 1),
        (b'<', b'<') if third == b'=' => (ShiftLeftEqual, 3),
        (b'<', b'<') => (ShiftLeft, 2),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', _) => (Less, 1),
        (b'>', b'>') if third == b'=' => (ShiftRightEqual, 3),
        (b'>', b'>') => (ShiftRight, 2),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'>', _) => (Greater, 1),
        _ => return None,
    })
}

/// In C a lexeme goes on past a backslash and a line break. In FXC only a string does.
#[inline]
fn may_hold_splice(bytes: &[u8], kind: TokenKind, start: usize, end: usize, rules: Rules) -> bool {
    if kind == TokenKind::String {
        return bytes[start..end].contains(&b'\n');
    }
    at(bytes, end) == b'\\' && rules != Rules::Fxc && splice_end(bytes, end).is_some()
}

/// Scans again with the splices taken out. Returns the kind, the end in `text`, and the spelling.
#[cold]
fn scan_across_splices(text: &str, start: usize, end: usize, rules: Rules) -> (TokenKind, usize, String) {
    const LOOKAHEAD: usize = 256;
    let (mut joined, mut ends, mut offset) = (String::new(), Vec::new(), start);
    while let Some(character) = text[offset..].chars().next().filter(|_| offset < end + LOOKAHEAD) {
        offset = splice_end(text.as_bytes(), offset).unwrap_or_else(|| {
            joined.push(character);
            ends.resize(joined.len(), offset + character.len_utf8());
            offset + character.len_utf8()
        });
    }
    let (kind, length) = scan(&joined, 0, rules, &mut 0);
    joined.truncate(length);
    (kind, ends[length - 1], joined)
}
