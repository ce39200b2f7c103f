//! Statements and attributes.

use prismc_preprocess::TokenKind;

use super::{Parsed, Parser};
use crate::list::List;
use crate::syntax::{
    Arm, Attribute, ExpressionId, ExpressionKind, Name, Statement, StatementId, StatementKind,
};
use crate::vocabulary::{Keyword, Word};

impl Parser<'_> {
    /// Statements in braces.
    pub(super) fn block(&mut self) -> Parsed<List<StatementId>> {
        self.expect(TokenKind::OpenBrace)?;
        let mark = self.syntax.blocks.mark();
        self.scoped(true, |parser| {
            while !parser.at(TokenKind::CloseBrace) && !parser.at(TokenKind::End) {
                let start = parser.position;
                match parser.statement() {
                    Ok(statement) => parser.syntax.blocks.push(statement),
                    Err(_) => parser.recover(start),
                }
            }
        });
        self.expect(TokenKind::CloseBrace)?;
        Ok(self.syntax.blocks.finish(mark))
    }

    fn statement(&mut self) -> Parsed<StatementId> {
        let attributes = self.attributes()?;
        self.statement_with(attributes)
    }

    fn statement_with(&mut self, attributes: List<Attribute>) -> Parsed<StatementId> {
        let span = self.token.span;
        let kind = self.nested(|parser| parser.statement_kind(attributes))?;
        Ok(self.syntax.statements.push(Statement { kind, attributes, span }))
    }

    #[inline(always)]
    fn statement_kind(&mut self, attributes: List<Attribute>) -> Parsed<StatementKind> {
        let word = self.word;
        match (self.token.kind, word) {
            (TokenKind::OpenBrace, _) => self.block().map(StatementKind::Block),
            (_, Word::Keyword(Keyword::If)) if self.at_declaring_if() => {
                self.scoped(true, |parser| parser.declaring_if(attributes))
            }
            (_, Word::Keyword(Keyword::If)) => {
                let condition = self.header()?;
                self.ladder(attributes, condition)
            }
            (_, Word::Keyword(Keyword::For)) if self.dialect.leaks_loop_variables() => self.for_loop(),
            (_, Word::Keyword(Keyword::For)) => self.scoped(true, Self::for_loop),
            (_, Word::Keyword(Keyword::While)) => {
                let condition = Some(self.header()?);
                Ok(StatementKind::For { start: None, condition, step: None, body: self.statement()? })
            }
            (_, Word::Keyword(Keyword::Do)) => self.do_loop(),
            (_, Word::Keyword(Keyword::Switch)) => {
                Ok(StatementKind::Switch { selector: self.header()?, body: self.block()? })
            }
            (_, Word::Keyword(keyword @ (Keyword::Case | Keyword::Default))) => {
                self.advance();
                let value = if keyword == Keyword::Case { Some(self.assignment()?) } else { None };
                self.expect(TokenKind::Colon).map(|()| StatementKind::Label(value))
            }
            (_, Word::Keyword(Keyword::Break)) => self.jump(StatementKind::Break),
            (_, Word::Keyword(Keyword::Continue)) => self.jump(StatementKind::Continue),
            (_, Word::Keyword(Keyword::Discard)) => self.jump(StatementKind::Discard),
            (_, Word::Keyword(Keyword::Return)) => {
                self.advance();
                self.optional_expression(TokenKind::Semicolon).map(StatementKind::Return)
            }
            _ if self.at_keyword(Keyword::StaticAssert) || self.at_declaration() => {
                self.declaration(attributes).map(StatementKind::Declaration)
            }
            _ => Ok(self
                .optional_expression(TokenKind::Semicolon)?
                .map_or(StatementKind::Empty, StatementKind::Expression)),
        }
    }

    fn jump(&mut self, kind: StatementKind) -> Parsed<StatementKind> {
        self.advance();
        self.expect(TokenKind::Semicolon).map(|()| kind)
    }

    /// A keyword and the expression in parentheses after it.
    fn header(&mut self) -> Parsed<ExpressionId> {
        self.advance();
        self.expect(TokenKind::OpenParen)?;
        self.bracketed(TokenKind::CloseParen)
    }

    fn optional_expression(&mut self, close: TokenKind) -> Parsed<Option<ExpressionId>> {
        if self.eat(close) { Ok(None) } else { self.bracketed(close).map(Some) }
    }

    fn at_declaring_if(&mut self) -> bool {
        let has_names = (self.peek(2), self.peek(3)) == (TokenKind::Name, TokenKind::Name);
        has_names && !self.dialect.refuses_as_fxc()
    }

    /// `if (int n = f()) …` is a block that declares `n` and then tests it.
    fn declaring_if(&mut self, attributes: List<Attribute>) -> Parsed<StatementKind> {
        self.advance();
        self.expect(TokenKind::OpenParen)?;
        let (declaration, name) = self.condition_variable()?;
        self.expect(TokenKind::CloseParen)?;
        let condition = self.node(ExpressionKind::Name(name.into()), name.span);
        let kinds = [StatementKind::Declaration(declaration), self.ladder(attributes, condition)?];
        let statements = kinds.map(|kind| {
            self.syntax.statements.push(Statement { kind, attributes: List::EMPTY, span: name.span })
        });
        Ok(StatementKind::Block(self.syntax.blocks.add(statements)))
    }

    /// An `if` from its first condition on, with all its `else if`s, which therefore don't nest.
    fn ladder(
        &mut self,
        mut attributes: List<Attribute>,
        mut condition: ExpressionId,
    ) -> Parsed<StatementKind> {
        let mark = self.syntax.arms.mark();
        let otherwise = loop {
            let arm = Arm { attributes, condition, body: self.statement()? };
            self.syntax.arms.push(arm);
            if !self.eat_keyword(Keyword::Else) {
                break None;
            }
            attributes = self.attributes()?;
            if !self.at_keyword(Keyword::If) || self.at_declaring_if() {
                break Some(self.statement_with(attributes)?);
            }
            condition = self.header()?;
        };
        Ok(StatementKind::If { arms: self.syntax.arms.finish(mark), otherwise })
    }

    fn for_loop(&mut self) -> Parsed<StatementKind> {
        self.advance();
        self.expect(TokenKind::OpenParen)?;
        let start = self.statement()?;
        let Statement { kind, span, .. } = self.syntax[start];
        if !matches!(
            kind,
            StatementKind::Empty | StatementKind::Expression(_) | StatementKind::Declaration(_)
        ) {
            return Err(self.error(span, "a `for` starts with a declaration or an expression"));
        }
        let condition = self.optional_expression(TokenKind::Semicolon)?;
        let step = self.optional_expression(TokenKind::CloseParen)?;
        Ok(StatementKind::For { start: Some(start), condition, step, body: self.statement()? })
    }

    fn do_loop(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let body = self.statement()?;
        if !self.at_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = self.header()?;
        self.expect(TokenKind::Semicolon).map(|()| StatementKind::Do { body, condition })
    }

    /// Any number of `[name(arguments)]` and `[[space::name(arguments)]]`.
    #[inline(always)]
    pub(super) fn attributes(&mut self) -> Parsed<List<Attribute>> {
        if self.at(TokenKind::OpenBracket) { self.some_attributes() } else { Ok(List::EMPTY) }
    }

    fn some_attributes(&mut self) -> Parsed<List<Attribute>> {
        let mark = self.syntax.attributes.mark();
        while self.eat(TokenKind::OpenBracket) {
            let is_double = !self.dialect.refuses_as_fxc() && self.eat(TokenKind::OpenBracket);
            self.separated(TokenKind::CloseBracket, Self::attribute)?;
            if is_double {
                self.expect(TokenKind::CloseBracket)?;
            }
        }
        Ok(self.syntax.attributes.finish(mark))
    }

    fn attribute(&mut self) -> Parsed<()> {
        let (mut namespace, mut name) = (None, self.name()?);
        if self.eat(TokenKind::ColonColon) {
            let last = self.name()?;
            (namespace, name) = (Some(name.text), Name { text: last.text, span: name.span.to(last.span) });
        }
        let arguments = if self.eat(TokenKind::OpenParen) { self.arguments()? } else { List::EMPTY };
        self.syntax.attributes.push(Attribute { namespace, name, arguments });
        Ok(())
    }
}
