//! The syntax of effect files: techniques, passes, annotations and state blocks.
//!
//! FXC parses and checks all of it even when it compiles one entry point. DXC skips what is in braces.

use prismc_base::Diagnostic;
use prismc_preprocess::TokenKind;

use super::names::Role;
use super::{Parsed, Parser};
use crate::list::List;
use crate::syntax::{Declaration, DeclarationId, DeclarationKind, ExpressionId, ExpressionKind};
use crate::vocabulary::{Keyword, Word};

/// What a state block can call, with the least and the most arguments.
const STATE_FUNCTIONS: [(&str, usize, usize); 10] = [
    ("SetBlendState", 3, 3),
    ("SetDepthStencilState", 2, 2),
    ("SetRasterizerState", 1, 1),
    ("SetVertexShader", 1, 1),
    ("SetHullShader", 1, 1),
    ("SetDomainShader", 1, 1),
    ("SetGeometryShader", 1, 1),
    ("SetPixelShader", 1, 1),
    ("SetComputeShader", 1, 1),
    ("OMSetRenderTargets", 2, 9),
];

impl Parser<'_> {
    pub(super) fn group(&mut self) -> Parsed<DeclarationKind> {
        if self.dialect.refuses_as_dxc() {
            return Err(self.error(self.token.span, "DXC takes no effect groups"));
        }
        if self.peek(1) != TokenKind::Name {
            self.advance();
            return Err(self.expected("the name of the group"));
        }
        self.container(|parser| match parser.word {
            Word::Keyword(Keyword::VersionedTechnique) => parser.technique(),
            _ => Err(parser.expected("`technique10` or `technique11`")),
        })
    }

    pub(super) fn technique(&mut self) -> Parsed<DeclarationKind> {
        self.container(|parser| {
            if !parser.eat_keyword(Keyword::Pass) {
                return Err(parser.expected("`pass`"));
            }
            parser.eat(TokenKind::Name);
            Ok(DeclarationKind::Pass { annotations: parser.annotations()?, states: parser.state_block()? })
        })
    }

    /// A keyword, a name, annotations, and items in braces.
    fn container(&mut self, item: fn(&mut Self) -> Parsed<DeclarationKind>) -> Parsed<DeclarationKind> {
        self.advance();
        let name = if self.at(TokenKind::Name) { Some(self.name()?) } else { None };
        let annotations = self.annotations()?;
        let mark = self.syntax.bodies.mark();
        if self.dialect.is_fxc() {
            self.expect(TokenKind::OpenBrace)?;
            while !self.eat(TokenKind::CloseBrace) {
                let (span, kind) = (self.token.span, item(self)?);
                let declaration =
                    self.syntax.declarations.push(Declaration { kind, attributes: List::EMPTY, span });
                self.syntax.bodies.push(declaration);
                self.eat(TokenKind::Semicolon);
            }
        } else {
            self.skip_braces()?;
        }
        Ok(DeclarationKind::Technique { name, annotations, body: self.syntax.bodies.finish(mark) })
    }

    pub(super) fn annotations(&mut self) -> Parsed<List<DeclarationId>> {
        if !self.eat(TokenKind::Less) {
            return Ok(List::EMPTY);
        }
        let mark = self.syntax.bodies.mark();
        self.scoped(true, |parser| {
            while !parser.at(TokenKind::Greater) && !parser.at(TokenKind::GreaterEqual) {
                let declaration = parser.declaration(List::EMPTY)?;
                parser.syntax.bodies.push(declaration);
            }
            parser.close_angle()
        })?;
        Ok(self.syntax.bodies.finish(mark))
    }

    /// What `keyword` starts, if it starts an expression of an effect.
    pub(super) fn effect_expression(&mut self, keyword: Keyword) -> Parsed<Option<ExpressionKind>> {
        if self.dialect.strict
            && matches!(
                (keyword, self.peek(1)),
                (Keyword::SamplerState, TokenKind::OpenBrace) | (Keyword::Compile, TokenKind::Name)
            )
        {
            let message = format!("`-Ges` refuses Direct3D 9's `{}`", self.interner.text(self.token.text));
            self.fail(Diagnostic::error(self.token.span, message).with_code(3086));
        }
        Ok(Some(match (keyword, self.peek(1)) {
            (Keyword::SamplerState, TokenKind::OpenBrace) => {
                self.advance();
                ExpressionKind::States(self.states()?)
            }
            (Keyword::Asm, TokenKind::OpenBrace) => {
                self.advance();
                self.skip_braces()?;
                ExpressionKind::Compile(None)
            }
            (Keyword::Compile, TokenKind::Name) => {
                self.seek(self.position + 2);
                ExpressionKind::Compile(Some(self.nested(Self::postfix)?))
            }
            _ => return Ok(None),
        }))
    }

    /// One block after a variable, or a list of them in braces.
    pub(super) fn state_blocks(&mut self) -> Parsed<List<ExpressionId>> {
        if !self.dialect.is_fxc() {
            return self.skip_braces().map(|()| List::EMPTY);
        }
        let mark = self.syntax.operands.mark();
        let is_list = self.peek(1) == TokenKind::OpenBrace && self.eat(TokenKind::OpenBrace);
        loop {
            let block = self.state_block()?;
            self.syntax.operands.push(block);
            if !(is_list && self.eat(TokenKind::Comma)) {
                break;
            }
        }
        if is_list {
            self.expect(TokenKind::CloseBrace)?;
        }
        Ok(self.syntax.operands.finish(mark))
    }

    fn state_block(&mut self) -> Parsed<ExpressionId> {
        let (start, values) = (self.token.span, self.states()?);
        Ok(self.node(ExpressionKind::States(values), start))
    }

    fn states(&mut self) -> Parsed<List<ExpressionId>> {
        if !self.dialect.is_fxc() {
            return self.skip_braces().map(|()| List::EMPTY);
        }
        self.expect(TokenKind::OpenBrace)?;
        let mark = self.syntax.operands.mark();
        while !self.eat(TokenKind::CloseBrace) {
            let value = self.state()?;
            self.syntax.operands.push(value);
            self.expect(TokenKind::Semicolon)?;
        }
        Ok(self.syntax.operands.finish(mark))
    }

    /// `Name[0] = value` or `SetState(values)`. The name of a state is never checked.
    fn state(&mut self) -> Parsed<ExpressionId> {
        let name = self.name()?;
        if self.eat(TokenKind::OpenParen) {
            let arguments = self.arguments()?;
            let text = self.interner.text(name.text);
            let Some(&(_, least, most)) = STATE_FUNCTIONS.iter().find(|row| row.0 == text) else {
                return Err(self.error(name.span, format!("`{text}` is not a function that sets state")));
            };
            if !(least..=most).contains(&arguments.len()) {
                return Err(
                    self.error(name.span, format!("`{text}` doesn't take {} arguments", arguments.len()))
                );
            }
            return Ok(self.node(ExpressionKind::Initializer(arguments), name.span));
        }
        if self.eat(TokenKind::OpenBracket) {
            if !self.eat(TokenKind::Number) {
                return Err(self.expected("a number"));
            }
            self.expect(TokenKind::CloseBracket)?;
        }
        self.expect(TokenKind::Equal)?;
        if self.eat(TokenKind::Less) {
            let value = self.with_angles(true, Self::assignment)?;
            return self.close_angle().map(|()| value);
        }
        if self.role_at(self.position) == Role::Type
            && self.peek(1) == TokenKind::Semicolon
            && matches!(self.word, Word::Type(_))
        {
            return Err(self.expected("a value"));
        }
        self.initializer()
    }

    fn skip_braces(&mut self) -> Parsed<()> {
        self.expect(TokenKind::OpenBrace)?;
        let mut open = 1;
        while open > 0 {
            match self.advance().kind {
                TokenKind::OpenBrace => open += 1,
                TokenKind::CloseBrace => open -= 1,
                TokenKind::End => return Err(self.missing(TokenKind::CloseBrace)),
                _ => {}
            }
        }
        Ok(())
    }
}
