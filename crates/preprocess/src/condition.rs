//! The arithmetic of `#if`: unsigned and 32 bits wide in FXC, and as in C in DXC.

use prismc_base::{Diagnostic, Error, Result, Span};

use crate::run::{Run, syntax_error};
use crate::{Token, TokenKind, limits};

/// Tells whether the file that the tokens name can be included.
pub(crate) type HasInclude<'a> = dyn FnMut(&Run, &[Token], Span) -> Result<bool> + 'a;

/// Evaluates the expression at the start of `tokens`, whose macros are expanded. Returns its truth,
/// and the first token that is left over.
pub(crate) fn evaluate(
    run: &mut Run,
    tokens: &[Token],
    directive: Span,
    has_include: &mut HasInclude,
) -> Result<(bool, Option<Token>)> {
    let mut parser = Parser { run, tokens, last: directive, depth: 0, is_live: true, has_include };
    let value = parser.conditional()?;
    Ok((value.bits != 0, parser.tokens.first().copied()))
}

/// The value of an integer literal, wrapped to 64 bits, and whether it has the suffix `u`.
pub(crate) fn integer(spelling: &str) -> Option<(u64, bool)> {
    let number = spelling.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (16, &number[2..]),
        [b'0', b'b' | b'B', _, ..] => (2, &number[2..]),
        [b'0', ..] => (8, number),
        _ => (10, number),
    };
    let append = |value: u64, digit: char| {
        Some(value.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
    };
    Some((digits.chars().try_fold(0, append)?, spelling.contains(['u', 'U'])))
}

fn character(spelling: &str) -> Option<u64> {
    let inner = &spelling[1..spelling.len() - 1];
    match inner.as_bytes() {
        [b'\\', b'x', ..] => u64::from_str_radix(&inner[2..], 16).ok(),
        [b'\\', b'0'..=b'9', ..] => u64::from_str_radix(&inner[1..], 8).ok(),
        [b'\\', letter] if let Some(index) = b"abtnvfr".iter().position(|known| known == letter) => {
            Some(7 + index as u64)
        }
        bytes => bytes.last().map(|&byte| byte.into()),
    }
}

fn precedence(operator: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match operator {
        BarBar => 1,
        AmpersandAmpersand => 2,
        Bar => 3,
        Caret => 4,
        Ampersand => 5,
        EqualEqual | BangEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

struct Parser<'a, 'run, 'hook> {
    run: &'a mut Run<'run>,
    tokens: &'a [Token],
    last: Span,
    depth: usize,
    /// Whether the value matters. Where it doesn't, dividing by zero is no error.
    is_live: bool,
    has_include: &'a mut HasInclude<'hook>,
}

impl Parser<'_, '_, '_> {
    fn conditional(&mut self) -> Result<Value> {
        let condition = self.binary(1)?;
        if self.take(TokenKind::Question).is_none() {
            return Ok(condition);
        }
        let first = self.nested(condition.bits != 0, Self::conditional)?;
        self.expect(TokenKind::Colon, "`:`")?;
        let second = self.nested(condition.bits == 0, Self::conditional)?;
        let bits = if condition.bits != 0 { first.bits } else { second.bits };
        Ok(self.value(bits, first.is_unsigned || second.is_unsigned))
    }

    fn nested(&mut self, matters: bool, parse: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let was_live = self.is_live;
        (self.depth, self.is_live) = (self.depth + 1, was_live && matters);
        limits::CONDITION_DEPTH.check(self.depth, self.last)?;
        let value = parse(self);
        (self.depth, self.is_live) = (self.depth - 1, was_live);
        value
    }

    fn binary(&mut self, lowest: u8) -> Result<Value> {
        let mut left = self.unary()?;
        while let Some(&operator) = self.tokens.first()
            && let Some(level) = precedence(operator.kind).filter(|&level| level >= lowest)
        {
            self.take(operator.kind);
            let matters = match operator.kind {
                TokenKind::AmpersandAmpersand => left.bits != 0,
                TokenKind::BarBar => left.bits == 0,
                _ => true,
            };
            let right = self.nested(matters, |parser| parser.binary(level + 1))?;
            left = self.apply(operator, left, right)?;
        }
        Ok(left)
    }

    fn apply(&self, operator: Token, left: Value, right: Value) -> Result<Value> {
        use TokenKind::*;
        if matches!(operator.kind, Percent | ShiftLeft | ShiftRight) {
            self.run.allow(operator.span, "this operator in `#if`")?;
        }
        let is_shift = matches!(operator.kind, ShiftLeft | ShiftRight);
        let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
        let widen =
            |value: Value| if is_unsigned { i128::from(value.bits) } else { i128::from(value.bits as i64) };
        let (a, b) = (widen(left), widen(right));
        let truth = |holds: bool| Ok(self.value(holds.into(), false));
        let result = match operator.kind {
            Slash | Percent if b == 0 && self.is_live => {
                return Err(Diagnostic::error(operator.span, "division by zero in `#if`").with_code(1503));
            }
            Slash => a.checked_div(b).unwrap_or(0),
            Percent => a.checked_rem(b).unwrap_or(0),
            Star => a.wrapping_mul(b),
            Plus => a + b,
            Minus => a - b,
            ShiftLeft => a << right.bits.min(64),
            ShiftRight => a >> right.bits.min(64),
            Ampersand => a & b,
            Bar => a | b,
            Caret => a ^ b,
            Less => return truth(a < b),
            Greater => return truth(a > b),
            LessEqual => return truth(a <= b),
            GreaterEqual => return truth(a >= b),
            EqualEqual => return truth(a == b),
            BangEqual => return truth(a != b),
            AmpersandAmpersand => return truth(a != 0 && b != 0),
            _ => return truth(a != 0 || b != 0),
        };
        Ok(self.value(result as u64, is_unsigned))
    }

    fn unary(&mut self) -> Result<Value> {
        use TokenKind::*;
        let Some(token) = self.tokens.first().and_then(|first| self.take(first.kind)) else {
            return Err(self.expected("a value"));
        };
        let spelling = token.spelling(self.run.interner);
        match token.kind {
            Number if let Some((bits, has_suffix)) = integer(spelling) => {
                Ok(self.value(bits, has_suffix || bits > i64::MAX as u64))
            }
            Character if let Some(bits) = character(spelling) => Ok(self.value(bits, false)),
            Name => self.name(token).map(|holds| self.value(holds.into(), false)),
            OpenParen => {
                let value = self.nested(true, Self::conditional)?;
                self.expect(CloseParen, "`)`").map(|_| value)
            }
            Plus | Minus | Bang | Tilde => {
                let operand = self.nested(true, Self::unary)?;
                Ok(match token.kind {
                    Plus => operand,
                    Minus => self.value(operand.bits.wrapping_neg(), operand.is_unsigned),
                    Bang => self.value((operand.bits == 0).into(), false),
                    _ => {
                        self.run.allow(token.span, "this operator in `#if`")?;
                        self.value(!operand.bits, operand.is_unsigned)
                    }
                })
            }
            _ => Err(syntax_error(token.span, format!("expected an integer in `#if`, found `{spelling}`"))),
        }
    }

    /// A name that is no macro counts as 0. To FXC that holds for `true` as well.
    fn name(&mut self, name: Token) -> Result<bool> {
        match name.spelling(self.run.interner) {
            "defined" => {
                let is_enclosed = self.take(TokenKind::OpenParen).is_some();
                let operand = self.expect(TokenKind::Name, "the name of a macro")?;
                if is_enclosed {
                    self.expect(TokenKind::CloseParen, "`)`")?;
                }
                self.run.is_defined(operand.text, operand.span)
            }
            _ if self.run.follows_fxc() => Ok(false),
            query @ ("__has_include" | "__has_feature" | "__has_extension" | "__has_builtin"
            | "__has_attribute" | "__has_warning") => {
                // The others ask after parts of Clang, of which there are none here.
                let asks_for_file = query == "__has_include";
                self.expect(TokenKind::OpenParen, "`(`")?;
                let length =
                    self.tokens.iter().take_while(|token| token.kind != TokenKind::CloseParen).count();
                let operand = self.tokens.split_off(..length).unwrap_or_default();
                self.expect(TokenKind::CloseParen, "`)`")?;
                Ok(asks_for_file && (self.has_include)(self.run, operand, name.span)?)
            }
            other => Ok(other == "true"),
        }
    }

    fn value(&self, bits: u64, is_unsigned: bool) -> Value {
        if self.run.follows_fxc() {
            return Value { bits: u64::from(bits as u32), is_unsigned: true };
        }
        Value { bits, is_unsigned }
    }

    fn take(&mut self, kind: TokenKind) -> Option<Token> {
        let (&token, rest) = self.tokens.split_first().filter(|(token, _)| token.kind == kind)?;
        (self.tokens, self.last) = (rest, token.span);
        Some(token)
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Result<Token> {
        self.take(kind).ok_or_else(|| self.expected(what))
    }

    fn expected(&self, what: &str) -> Error {
        match self.tokens.first() {
            Some(token) => syntax_error(
                token.span,
                format!("expected {what}, found `{}`", token.spelling(self.run.interner)),
            ),
            None => syntax_error(self.last, format!("expected {what} before the end of the line")),
        }
    }
}
