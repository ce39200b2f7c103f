//! Tokens to the unchecked tree, by recursive descent.
//!
//! The parser looks up no names. Where the grammar is ambiguous, as in `(a) - b` and `a < b > (c)`, it
//! goes by its own short memory of which names are types and templates: see [`names`].
//!
//! After an error it skips to the end of the statement or declaration and goes on, but it returns no
//! tree: checking half a program would only repeat the complaint in other words.

mod declarations;
mod effects;
mod expressions;
pub(crate) mod literals;
mod names;
mod statements;
mod types;

use std::borrow::Cow;

use prismc_base::{Diagnostic, Diagnostics, Error, Interner, Span};
use prismc_preprocess::{Token, TokenKind};

use crate::limits::NESTING;
use crate::syntax::{Extent, Name, Syntax};
use crate::tree::Majority;
use crate::vocabulary::{Keyword, Vocabulary, Word};
use crate::{Dialect, Reported};
use names::Names;

type Parsed<T> = Result<T, Reported>;
/// The order that each `#pragma pack_matrix` sets, after the index of the token that it stood before.
type Packings = Vec<(usize, Option<Majority>)>;

/// The bodies of the `skipped` functions, which are in order, are left empty.
pub(crate) fn parse(
    tokens: &[Token],
    skipped: &[Extent],
    interner: &mut Interner,
    vocabulary: &mut Vocabulary,
    dialect: &Dialect,
    diagnostics: &mut Diagnostics,
) -> Option<Syntax> {
    let (tokens, packings) = take_out_pragmas(tokens);
    let mut parser = Parser {
        tokens: &tokens,
        packings,
        skipped,
        position: 0,
        token: *tokens.first()?,
        word: Word::Plain,
        depth: 0,
        has_failed: false,
        in_template_arguments: false,
        names: Names::new(interner),
        syntax: Syntax::for_tokens(tokens.len()),
        interner,
        vocabulary,
        dialect,
        diagnostics,
    };
    parser.seek(0);
    parser.syntax.file = parser.declarations_until(TokenKind::End);
    (!parser.has_failed).then_some(parser.syntax)
}

fn take_out_pragmas(tokens: &[Token]) -> (Cow<'_, [Token]>, Packings) {
    let packing = |token: &Token| match token.kind {
        TokenKind::PackRowMajor => Some(Some(Majority::Row)),
        TokenKind::PackColumnMajor => Some(Some(Majority::Column)),
        TokenKind::PackDefault => Some(None),
        _ => None,
    };
    if tokens.iter().all(|token| packing(token).is_none()) {
        return (tokens.into(), Vec::new());
    }
    let (mut kept, mut packings) = (Vec::with_capacity(tokens.len()), Vec::new());
    for token in tokens {
        match packing(token) {
            Some(majority) => packings.push((kept.len(), majority)),
            None => kept.push(*token),
        }
    }
    (kept.into(), packings)
}

struct Parser<'a> {
    tokens: &'a [Token],
    packings: Packings,
    /// Those that are still to come.
    skipped: &'a [Extent],
    position: usize,
    /// The token at `position`, or the second half of it if it was a `>>`.
    token: Token,
    /// What `token` is, if it is a name.
    word: Word,
    depth: usize,
    has_failed: bool,
    /// Whether a `>` ends the expression.
    in_template_arguments: bool,
    names: Names,
    syntax: Syntax,
    interner: &'a mut Interner,
    vocabulary: &'a mut Vocabulary,
    dialect: &'a Dialect,
    diagnostics: &'a mut Diagnostics,
}

impl Parser<'_> {
    #[inline]
    fn seek(&mut self, position: usize) {
        self.position = position.min(self.tokens.len() - 1);
        self.token = self.tokens[self.position];
        self.word = self.word_of(self.token);
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        self.seek(self.position + 1);
        token
    }

    #[inline]
    fn word_of(&mut self, token: Token) -> Word {
        if token.kind == TokenKind::Name {
            self.vocabulary.word(token.text, self.interner)
        } else {
            Word::Plain
        }
    }

    #[inline]
    fn token_at(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    #[inline]
    fn peek(&self, distance: usize) -> TokenKind {
        self.token_at(self.position + distance).kind
    }

    fn peek_word(&mut self, distance: usize) -> Word {
        self.word_of(self.token_at(self.position + distance))
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn at_keyword(&self, keyword: Keyword) -> bool {
        matches!(self.word, Word::Keyword(found) if found == keyword)
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Any name that isn't a hard keyword.
    #[inline]
    fn name(&mut self) -> Parsed<Name> {
        if !self.at(TokenKind::Name) || matches!(self.word, Word::Keyword(keyword) if keyword.is_hard()) {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        Ok(Name { text: token.text, span: token.span })
    }

    /// From `start` to the last token taken.
    #[inline]
    fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    fn packing(&self) -> Option<Majority> {
        self.pragmas_passed().checked_sub(1).and_then(|last| self.packings[last].1)
    }

    fn pragmas_passed(&self) -> usize {
        self.packings.partition_point(|&(position, _)| position <= self.position)
    }

    /// Counts one more level of the tree, until the enclosing [`nested`](Self::nested) ends.
    #[inline]
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= NESTING.maximum {
            return Ok(());
        }
        let reported = self.fail(NESTING.exceeded(self.token.span));
        self.seek(usize::MAX);
        Err(reported)
    }

    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    /// Parses items and their commas up to `close`, and takes that too.
    fn separated(&mut self, close: TokenKind, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            let has_comma = self.eat(TokenKind::Comma);
            if !has_comma || (close == TokenKind::CloseBrace && self.at(close)) {
                return self.expect(close);
            }
        }
    }

    /// Skips what is left of the statement or declaration that began at `start`.
    fn recover(&mut self, start: usize) {
        if self.diagnostics.is_full() {
            return self.seek(usize::MAX);
        }
        let count =
            |kind| self.tokens[start..self.position].iter().filter(|token| token.kind == kind).count();
        let mut open = count(TokenKind::OpenBrace).saturating_sub(count(TokenKind::CloseBrace));
        loop {
            match self.token.kind {
                TokenKind::End => return,
                TokenKind::CloseBrace if open == 0 && self.position > start => return,
                TokenKind::CloseBrace if open <= 1 => break,
                TokenKind::CloseBrace => open -= 1,
                TokenKind::OpenBrace => open += 1,
                TokenKind::Semicolon if open == 0 => break,
                _ => {}
            }
            self.advance();
        }
        self.advance();
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Reported {
        // Once the input has run out, every enclosing construct would complain of it.
        if !(self.has_failed && self.at(TokenKind::End)) {
            self.diagnostics.report(error);
        }
        self.has_failed = true;
        Reported
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.fail(Diagnostic::error(span, message).with_code(3000))
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Reported {
        let message = format!("expected {what}, found {}", self.found());
        self.error(self.token.span, message)
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Reported {
        let what = format!("`{}`", kind.spelling().unwrap_or_default());
        if kind != TokenKind::Semicolon || self.position == 0 {
            return self.expected(&what);
        }
        let message = format!("expected {what} after this, found {}", self.found());
        self.error(self.tokens[self.position - 1].span, message)
    }

    fn found(&self) -> String {
        match self.token.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Stray => "a character that HLSL has no use for".into(),
            TokenKind::Name | TokenKind::Number | TokenKind::String | TokenKind::Character => {
                format!("`{}`", self.interner.text(self.token.text))
            }
            kind => format!("`{}`", kind.spelling().unwrap_or_default()),
        }
    }

    /// Refuses the current token, under Microsoft's limits, in a version that lacks `feature`.
    fn needs(&mut self, version: crate::Version, feature: &str) {
        if self.dialect.is_limited() && self.dialect.version < version {
            self.error(self.token.span, format!("{feature} need `-HV {}` or later", version.name()));
        }
    }
}
