//! Expressions, by precedence climbing.

use prismc_base::Span;
use prismc_preprocess::TokenKind;

use super::names::Role;
use super::{Parsed, Parser, literals};
use crate::list::List;
use crate::syntax::{Expression, ExpressionId, ExpressionKind, Link, Literal, Name, Path, TemplateArgument};
use crate::tree::{BinaryOperator, Modified, UnaryOperator};
use crate::vocabulary::{Keyword, Word};

/// The operator that a token stands for between operands, and how tightly it binds.
fn binary_operator(kind: TokenKind) -> Option<(BinaryOperator, u8)> {
    Some(match kind {
        TokenKind::Star => (BinaryOperator::Multiply, 10),
        TokenKind::Slash => (BinaryOperator::Divide, 10),
        TokenKind::Percent => (BinaryOperator::Remainder, 10),
        TokenKind::Plus => (BinaryOperator::Add, 9),
        TokenKind::Minus => (BinaryOperator::Subtract, 9),
        TokenKind::ShiftLeft => (BinaryOperator::ShiftLeft, 8),
        TokenKind::ShiftRight => (BinaryOperator::ShiftRight, 8),
        TokenKind::Less => (BinaryOperator::Less, 7),
        TokenKind::Greater => (BinaryOperator::Greater, 7),
        TokenKind::LessEqual => (BinaryOperator::LessEqual, 7),
        TokenKind::GreaterEqual => (BinaryOperator::GreaterEqual, 7),
        TokenKind::EqualEqual => (BinaryOperator::Equal, 6),
        TokenKind::BangEqual => (BinaryOperator::NotEqual, 6),
        TokenKind::Ampersand => (BinaryOperator::BitAnd, 5),
        TokenKind::Caret => (BinaryOperator::BitXor, 4),
        TokenKind::Bar => (BinaryOperator::BitOr, 3),
        TokenKind::AmpersandAmpersand => (BinaryOperator::And, 2),
        TokenKind::BarBar => (BinaryOperator::Or, 1),
        _ => return None,
    })
}

fn compound_operator(kind: TokenKind) -> Option<BinaryOperator> {
    Some(match kind {
        TokenKind::PlusEqual => BinaryOperator::Add,
        TokenKind::MinusEqual => BinaryOperator::Subtract,
        TokenKind::StarEqual => BinaryOperator::Multiply,
        TokenKind::SlashEqual => BinaryOperator::Divide,
        TokenKind::PercentEqual => BinaryOperator::Remainder,
        TokenKind::AmpersandEqual => BinaryOperator::BitAnd,
        TokenKind::BarEqual => BinaryOperator::BitOr,
        TokenKind::CaretEqual => BinaryOperator::BitXor,
        TokenKind::ShiftLeftEqual => BinaryOperator::ShiftLeft,
        TokenKind::ShiftRightEqual => BinaryOperator::ShiftRight,
        _ => return None,
    })
}

fn step_operator(kind: TokenKind) -> BinaryOperator {
    if kind == TokenKind::PlusPlus { BinaryOperator::Add } else { BinaryOperator::Subtract }
}

/// Whether `operator` can be followed by the token in the name of a method.
pub(super) fn is_overloadable(kind: TokenKind) -> bool {
    binary_operator(kind).is_some() || matches!(kind, TokenKind::Bang | TokenKind::Tilde)
}

/// Whether the token can come after an operand, but not start one.
fn only_follows_operand(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, CloseParen | CloseBracket | Comma | Semicolon | Dot | OpenBracket | Question | Colon)
        || binary_operator(kind).is_some() && !matches!(kind, Plus | Minus)
}

impl Parser<'_> {
    #[inline]
    pub(super) fn node(&mut self, kind: ExpressionKind, start: Span) -> ExpressionId {
        self.syntax.expressions.push(Expression { kind, span: self.span_from(start) })
    }

    /// An expression with commas.
    pub(super) fn expression(&mut self) -> Parsed<ExpressionId> {
        let start = self.token.span;
        let first = self.assignment()?;
        if !self.at(TokenKind::Comma) {
            return Ok(first);
        }
        let mark = self.syntax.operands.mark();
        self.syntax.operands.push(first);
        while self.eat(TokenKind::Comma) {
            let next = self.assignment()?;
            self.syntax.operands.push(next);
        }
        let operands = self.syntax.operands.finish(mark);
        Ok(self.node(ExpressionKind::Comma(operands), start))
    }

    /// An expression without commas.
    pub(super) fn assignment(&mut self) -> Parsed<ExpressionId> {
        self.nested(|parser| {
            let start = parser.token.span;
            let left = parser.binary(0)?;
            let operator = compound_operator(parser.token.kind);
            let kind = if parser.eat(TokenKind::Question) {
                let accept = parser.expression()?;
                parser.expect(TokenKind::Colon)?;
                ExpressionKind::Conditional { condition: left, accept, reject: parser.assignment()? }
            } else if operator.is_some() || parser.at(TokenKind::Equal) {
                parser.advance();
                ExpressionKind::Assign { operator, target: left, value: parser.assignment()? }
            } else {
                return Ok(left);
            };
            Ok(parser.node(kind, start))
        })
    }

    /// An expression, or a list in braces.
    pub(super) fn initializer(&mut self) -> Parsed<ExpressionId> {
        let start = self.token.span;
        if !self.eat(TokenKind::OpenBrace) {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.operands(TokenKind::CloseBrace, Self::initializer))?;
        Ok(self.node(ExpressionKind::Initializer(items), start))
    }

    /// The arguments after an opening parenthesis.
    pub(super) fn arguments(&mut self) -> Parsed<List<ExpressionId>> {
        self.with_angles(false, |parser| parser.operands(TokenKind::CloseParen, Self::assignment))
    }

    fn operands(
        &mut self,
        close: TokenKind,
        item: fn(&mut Self) -> Parsed<ExpressionId>,
    ) -> Parsed<List<ExpressionId>> {
        let mark = self.syntax.operands.mark();
        self.separated(close, |parser| item(parser).map(|operand| parser.syntax.operands.push(operand)))?;
        Ok(self.syntax.operands.finish(mark))
    }

    /// The expression after an opening bracket, and the closing one.
    pub(super) fn bracketed(&mut self, close: TokenKind) -> Parsed<ExpressionId> {
        let inner = self.with_angles(false, Self::expression)?;
        self.expect(close)?;
        Ok(inner)
    }

    /// Runs `parse` with `>` as a closing bracket, or as an operator.
    pub(super) fn with_angles<T>(&mut self, are_brackets: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_template_arguments, are_brackets);
        let result = parse(self);
        self.in_template_arguments = outer;
        result
    }

    /// The operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<ExpressionId> {
        let start = self.token.span;
        let first = self.unary()?;
        let mark = self.syntax.links.mark();
        while let Some((operator, precedence)) = binary_operator(self.token.kind)
            && precedence > floor
            && !(self.in_template_arguments
                && matches!(operator, BinaryOperator::Greater | BinaryOperator::ShiftRight))
        {
            self.advance();
            let operand = self.nested(|parser| parser.binary(precedence))?;
            self.syntax.links.push(Link { operator, operand });
        }
        if self.syntax.links.pending(mark).is_empty() {
            return Ok(first);
        }
        let links = self.syntax.links.finish(mark);
        Ok(self.node(ExpressionKind::Binary { first, links }, start))
    }

    fn unary(&mut self) -> Parsed<ExpressionId> {
        let (start, token) = (self.token.span, self.token.kind);
        let kind = match token {
            TokenKind::Plus | TokenKind::Minus | TokenKind::Bang | TokenKind::Tilde => {
                self.advance();
                let operator = match token {
                    TokenKind::Minus => Some(UnaryOperator::Negate),
                    TokenKind::Bang => Some(UnaryOperator::Not),
                    TokenKind::Tilde => Some(UnaryOperator::Complement),
                    _ => None,
                };
                ExpressionKind::Unary { operator, operand: self.nested(Self::unary)? }
            }
            TokenKind::PlusPlus | TokenKind::MinusMinus => {
                self.advance();
                let target = self.nested(Self::unary)?;
                ExpressionKind::Step { operator: step_operator(token), target, result: Modified::New }
            }
            TokenKind::OpenParen if self.at_cast() => {
                self.advance();
                let ty = self.bare_type()?;
                self.expect(TokenKind::CloseParen)?;
                ExpressionKind::Cast { ty, operand: self.nested(Self::unary)? }
            }
            TokenKind::Name if self.at_keyword(Keyword::SizeOf) => self.size_of()?,
            _ => return self.postfix(),
        };
        Ok(self.node(kind, start))
    }

    /// A name that isn't known as a type still starts a cast if an operand follows the parenthesis.
    fn at_cast(&mut self) -> bool {
        let inside = self.position + 1;
        self.has_type_word_at(inside)
            || self.skip_path(inside).is_some_and(|(end, is_type)| match self.token_at(end).kind {
                TokenKind::CloseParen => match self.token_at(end + 1).kind {
                    TokenKind::Number => true,
                    // Another namespace may have a value of the type's name.
                    next if only_follows_operand(next) => {
                        is_type && self.word_of(self.token_at(end - 1)) != Word::Plain
                    }
                    _ => is_type,
                },
                TokenKind::OpenBracket => is_type,
                _ => false,
            })
    }

    fn size_of(&mut self) -> Parsed<ExpressionKind> {
        self.needs(crate::Version::V2016, "`sizeof` expressions");
        self.advance();
        if !(self.at(TokenKind::OpenParen) && self.has_bare_type_at(self.position + 1)) {
            return Ok(ExpressionKind::SizeOf(TemplateArgument::Value(self.nested(Self::unary)?)));
        }
        self.advance();
        let ty = self.bare_type()?;
        self.expect(TokenKind::CloseParen)?;
        Ok(ExpressionKind::SizeOf(TemplateArgument::Type(ty)))
    }

    pub(super) fn postfix(&mut self) -> Parsed<ExpressionId> {
        let (start, depth) = (self.token.span, self.depth);
        let mut base = self.primary()?;
        loop {
            let kind = match self.token.kind {
                TokenKind::Dot => self.member(base)?,
                TokenKind::OpenBracket => {
                    self.advance();
                    ExpressionKind::Index { base, index: self.bracketed(TokenKind::CloseBracket)? }
                }
                TokenKind::OpenParen => {
                    self.advance();
                    ExpressionKind::Call { callee: base, arguments: self.arguments()? }
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    let operator = step_operator(self.advance().kind);
                    ExpressionKind::Step { operator, target: base, result: Modified::Old }
                }
                _ => break,
            };
            base = self.node(kind, start);
            self.deepen()?;
        }
        self.depth = depth;
        Ok(base)
    }

    fn member(&mut self, base: ExpressionId) -> Parsed<ExpressionKind> {
        self.advance();
        if self.peek(1) == TokenKind::ColonColon {
            return Ok(ExpressionKind::Member { base, member: self.path()? });
        }
        let is_marked = self.peek(1) == TokenKind::Name && self.eat_keyword(Keyword::Template);
        let member = if self.at_operator_name() { self.operator_name()? } else { self.name()? };
        let has_arguments = self.at(TokenKind::Less)
            && (is_marked
                || self.names.qualified(member.text) == Role::FunctionTemplate
                || self.at_type_argument())
            && self
                .skip_template_arguments(self.position)
                .is_some_and(|end| self.token_at(end).kind == TokenKind::OpenParen);
        let arguments = if has_arguments { Some(self.template_arguments()?) } else { None };
        Ok(ExpressionKind::Member { base, member: Path { arguments, ..member.into() } })
    }

    fn primary(&mut self) -> Parsed<ExpressionId> {
        let start = self.token.span;
        let kind = match (self.token.kind, self.word) {
            (TokenKind::Name, Word::Plain)
                if !matches!(self.peek(1), TokenKind::Less | TokenKind::ColonColon) =>
            {
                let name = Name { text: self.advance().text, span: start };
                return Ok(self
                    .syntax
                    .expressions
                    .push(Expression { kind: ExpressionKind::Name(name.into()), span: start }));
            }
            (TokenKind::OpenParen, _) => {
                self.advance();
                return self.bracketed(TokenKind::CloseParen);
            }
            (TokenKind::Number, _) => ExpressionKind::Literal(self.number()?),
            (TokenKind::Character, _) => ExpressionKind::Literal(self.character()),
            (TokenKind::String, _) => self.string(),
            (_, Word::Keyword(keyword)) if let Some(kind) = self.keyword_expression(keyword)? => kind,
            (TokenKind::Name | TokenKind::ColonColon, _) => ExpressionKind::Name(self.path()?),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.node(kind, start))
    }

    /// What `keyword` starts, or nothing if it is only a name here.
    fn keyword_expression(&mut self, keyword: Keyword) -> Parsed<Option<ExpressionKind>> {
        let kind = match keyword {
            Keyword::True | Keyword::False => {
                ExpressionKind::Literal(Literal::Bool(keyword == Keyword::True))
            }
            Keyword::Null if self.names.current(self.token.text) == Role::Undeclared => ExpressionKind::Null,
            Keyword::TypeName if self.peek(1) == TokenKind::Name => {
                self.advance();
                return Ok(None);
            }
            _ if keyword.is_hard() => return Err(self.expected("an expression")),
            _ => return self.effect_expression(keyword),
        };
        self.advance();
        Ok(Some(kind))
    }

    fn number(&mut self) -> Parsed<Literal> {
        let token = self.advance();
        let text = self.interner.text(token.text);
        let is_beyond_fxc = || {
            text.starts_with("0X")
                || text.starts_with("0b")
                || (text.ends_with(['f', 'h']) && !text.contains(['.', 'e', 'E', 'x']))
        };
        match literals::number(text).filter(|_| !(self.dialect.refuses_as_fxc() && is_beyond_fxc())) {
            Some(literal) => Ok(literal),
            None => Err(self.error(token.span, format!("`{text}` is not a valid number"))),
        }
    }

    fn character(&mut self) -> Literal {
        let (token, mut text) = (self.advance(), String::new());
        literals::unescape(self.interner.text(token.text), &mut text);
        let value = text.chars().fold(0u32, |value, character| value << 8 | character as u32).into();
        Literal::Integer { value, is_decimal: true, is_unsigned: false, longs: 0 }
    }

    fn string(&mut self) -> ExpressionKind {
        let mut text = String::new();
        while self.at(TokenKind::String) {
            let token = self.advance();
            if !literals::unescape(self.interner.text(token.text), &mut text) && self.dialect.refuses_as_dxc()
            {
                self.error(token.span, "an escape in this string doesn't fit in a byte");
            }
        }
        ExpressionKind::String(self.interner.intern(&text))
    }
}
