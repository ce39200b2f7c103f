//! Declarations. One grammar serves files, structs and blocks; the checker says what may stand where.

use prismc_base::Diagnostic;
use prismc_preprocess::TokenKind;

use super::expressions::is_overloadable;
use super::names::Role;
use super::{Parsed, Parser};
use crate::Version;
use crate::list::List;
use crate::syntax::{
    Attribute, Binding, Declaration, DeclarationId, DeclarationKind, Declarator, Extent, Function, Name,
    Parameter, Path, Tail, TemplateParameter, TypeId,
};
use crate::tree::{BufferKind, Semantic};
use crate::vocabulary::{Keyword, Word};

impl Parser<'_> {
    /// Declarations up to `close`, which is left for the caller.
    pub(super) fn declarations_until(&mut self, close: TokenKind) -> List<DeclarationId> {
        let mark = self.syntax.bodies.mark();
        while !self.at(close) && !self.at(TokenKind::End) {
            let start = self.position;
            if self.eat(TokenKind::Semicolon) || self.skip_ignored() {
                continue;
            }
            match self.attributes().and_then(|attributes| self.declaration(attributes)) {
                Ok(declaration) => self.syntax.bodies.push(declaration),
                Err(_) => self.recover(start),
            }
        }
        self.syntax.bodies.finish(mark)
    }

    /// Skips `public:` and its like, an explicit instantiation, and what an effect may put before a buffer.
    fn skip_ignored(&mut self) -> bool {
        let word = self.word;
        let length = match word {
            Word::Keyword(Keyword::Access)
                if self.peek(1) == TokenKind::Colon && !self.dialect.is_limited() =>
            {
                2
            }
            Word::Keyword(Keyword::Single)
                if matches!(
                    self.peek_word(1),
                    Word::Keyword(Keyword::ConstantBuffer | Keyword::TextureBuffer)
                ) && self.role_at(self.position) != Role::Type
                    && !self.dialect.refuses_as_dxc() =>
            {
                1
            }
            Word::Keyword(Keyword::Template)
                if self.peek(1) == TokenKind::Name && !self.dialect.refuses_as_fxc() =>
            {
                self.tokens[self.position..]
                    .iter()
                    .take_while(|token| token.kind != TokenKind::Semicolon)
                    .count()
            }
            Word::Modifier(_)
                if matches!(
                    self.peek_word(1),
                    Word::Keyword(Keyword::ConstantBuffer | Keyword::TextureBuffer)
                ) && self.interner.text(self.token.text) == "shared" =>
            {
                1
            }
            _ => return false,
        };
        self.seek(self.position + length);
        true
    }

    pub(super) fn declaration(&mut self, attributes: List<Attribute>) -> Parsed<DeclarationId> {
        self.declaration_of(attributes, false)
    }

    fn declaration_of(&mut self, attributes: List<Attribute>, is_template: bool) -> Parsed<DeclarationId> {
        let span = self.token.span;
        self.nested(|parser| {
            let word = parser.word;
            let kind = match word {
                Word::Keyword(keyword) if let Some(kind) = parser.declaration_by(keyword, is_template)? => {
                    kind
                }
                _ => parser.variables_or_function(is_template)?,
            };
            Ok(parser.syntax.declarations.push(Declaration { kind, attributes, span }))
        })
    }

    /// What `keyword` starts, or nothing if it only starts a type.
    #[inline(never)]
    fn declaration_by(&mut self, keyword: Keyword, is_template: bool) -> Parsed<Option<DeclarationKind>> {
        let kind = match keyword {
            Keyword::Typedef => {
                self.advance();
                let ty = self.ty()?;
                let first = self.declared_name(Role::Type)?.into();
                Ok(DeclarationKind::Typedef { ty, declarators: self.declarators(first, Role::Type)? })
            }
            Keyword::Namespace => self.namespace(),
            Keyword::ConstantBuffer => self.buffer(BufferKind::Constant),
            Keyword::TextureBuffer => self.buffer(BufferKind::Texture),
            Keyword::Template => self.scoped(false, Self::template),
            Keyword::Using => self.using(if is_template { Role::TypeTemplate } else { Role::Type }),
            Keyword::StaticAssert => self.static_assert(),
            Keyword::Technique | Keyword::VersionedTechnique => self.technique(),
            Keyword::Group => self.group(),
            Keyword::Operator => {
                Err(self.fail(Diagnostic::unsupported(self.token.span, "HLSL has no conversion operators")))
            }
            _ => return Ok(None),
        };
        kind.map(Some)
    }

    fn braced_declarations(&mut self) -> Parsed<List<DeclarationId>> {
        self.expect(TokenKind::OpenBrace)?;
        let body = self.declarations_until(TokenKind::CloseBrace);
        self.expect(TokenKind::CloseBrace).map(|()| body)
    }

    /// From the keyword, or from the `::` in `namespace a::b`.
    fn namespace(&mut self) -> Parsed<DeclarationKind> {
        let span = self.advance().span;
        let name = if self.at(TokenKind::OpenBrace) && !self.dialect.refuses_as_fxc() {
            None
        } else {
            Some(self.name()?)
        };
        let body = if self.at(TokenKind::ColonColon) {
            let kind = self.nested(Self::namespace)?;
            let inner = self.syntax.declarations.push(Declaration { kind, attributes: List::EMPTY, span });
            self.syntax.bodies.add([inner])
        } else {
            self.scoped(false, Self::braced_declarations)?
        };
        Ok(DeclarationKind::Namespace { name, body })
    }

    fn buffer(&mut self, kind: BufferKind) -> Parsed<DeclarationKind> {
        self.advance();
        let (name, tail) = (self.name()?, self.tail()?);
        if !tail.annotations.is_empty() && self.dialect.refuses_as_dxc() {
            self.error(name.span, "DXC takes no annotations on a buffer");
        }
        Ok(DeclarationKind::Buffer { kind, name, tail, body: self.braced_declarations()? })
    }

    fn template(&mut self) -> Parsed<DeclarationKind> {
        self.needs(Version::V2021, "templates");
        self.advance();
        self.expect(TokenKind::Less)?;
        let mark = self.syntax.template_parameters.mark();
        self.separated(TokenKind::Greater, Self::template_parameter)?;
        let parameters = self.syntax.template_parameters.finish(mark);
        let attributes = self.attributes()?;
        if matches!(self.word, Word::Keyword(Keyword::Struct | Keyword::Class))
            && self.peek(1) == TokenKind::Name
            && self.peek(2) != TokenKind::Name
        {
            self.names.declare(self.token_at(self.position + 1).text, Role::TypeTemplate);
        }
        Ok(DeclarationKind::Template { parameters, declaration: self.declaration_of(attributes, true)? })
    }

    fn template_parameter(&mut self) -> Parsed<()> {
        let is_template = self.eat_keyword(Keyword::Template);
        if is_template {
            let end = self
                .skip_template_arguments(self.position)
                .ok_or_else(|| self.expected("a list of template parameters"))?;
            self.seek(end);
        }
        let is_type = matches!(self.word, Word::Keyword(Keyword::TypeName | Keyword::Class))
            && !matches!(self.peek(2), TokenKind::ColonColon | TokenKind::Less);
        let ty = if is_type {
            self.advance();
            None
        } else {
            Some(self.ty()?)
        };
        let name = if self.at(TokenKind::Name) { self.name()? } else { self.no_name() };
        self.names.declare_for_scope(
            name.text,
            if is_template {
                Role::TypeTemplate
            } else if is_type {
                Role::Type
            } else {
                Role::Value
            },
        );
        let default = if self.eat(TokenKind::Equal) { Some(self.template_argument()?) } else { None };
        self.syntax.template_parameters.push(TemplateParameter { name, ty, is_template, default });
        Ok(())
    }

    fn no_name(&mut self) -> Name {
        Name { text: self.interner.intern(""), span: self.token.span }
    }

    fn using(&mut self, role: Role) -> Parsed<DeclarationKind> {
        self.needs(Version::V2016, "`using` declarations");
        self.advance();
        let kind = if self.eat_keyword(Keyword::Namespace) {
            DeclarationKind::UsingNamespace(self.path()?)
        } else if self.peek(1) == TokenKind::Equal {
            let name = self.declared_name(role)?.into();
            self.advance();
            let (dimensions, tail, states) = Default::default();
            let ty = self.bare_type()?;
            let declarators = self.syntax.declarators.add([Declarator {
                name,
                dimensions,
                tail,
                states,
                initializer: None,
            }]);
            DeclarationKind::Typedef { ty, declarators }
        } else {
            DeclarationKind::Using(self.path()?)
        };
        self.expect(TokenKind::Semicolon).map(|()| kind)
    }

    fn static_assert(&mut self) -> Parsed<DeclarationKind> {
        self.needs(Version::V2016, "static assertions");
        self.advance();
        self.expect(TokenKind::OpenParen)?;
        let condition = self.assignment()?;
        let message = if self.eat(TokenKind::Comma) { Some(self.assignment()?) } else { None };
        self.expect(TokenKind::CloseParen)?;
        self.expect(TokenKind::Semicolon).map(|()| DeclarationKind::StaticAssert { condition, message })
    }

    fn variables_or_function(&mut self, is_template: bool) -> Parsed<DeclarationKind> {
        let ty = self.ty()?;
        if self.eat(TokenKind::Semicolon) {
            return Ok(DeclarationKind::Variables { ty, declarators: List::EMPTY });
        }
        let name = self.declarator_name(is_template)?;
        if self.at(TokenKind::OpenParen) {
            return self.scoped(true, |parser| parser.function(ty, name));
        }
        Ok(DeclarationKind::Variables { ty, declarators: self.declarators(name, Role::Value)? })
    }

    fn declarator_name(&mut self, is_template: bool) -> Parsed<Path> {
        if self.at_operator_name() {
            return self.operator_name().map(Path::from);
        }
        if self.at(TokenKind::Colon) && !self.dialect.is_fxc() {
            return Ok(self.no_name().into());
        }
        match self.peek(1) {
            TokenKind::ColonColon => self.path(),
            TokenKind::Less if is_template => self.path(),
            // An overload of a template leaves its name a template's.
            TokenKind::OpenParen if self.role_at(self.position) == Role::FunctionTemplate => {
                self.name().map(Path::from)
            }
            _ => self
                .declared_name(if is_template { Role::FunctionTemplate } else { Role::Value })
                .map(Path::from),
        }
    }

    pub(super) fn at_operator_name(&self) -> bool {
        self.at_keyword(Keyword::Operator) && !matches!(self.peek(1), TokenKind::Semicolon | TokenKind::Comma)
    }

    pub(super) fn operator_name(&mut self) -> Parsed<Name> {
        self.needs(Version::V2021, "operator overloads");
        let start = self.advance().span;
        let spelling = match (self.token.kind, self.peek(1)) {
            (TokenKind::OpenParen, TokenKind::CloseParen)
            | (TokenKind::OpenBracket, TokenKind::CloseBracket) => {
                [self.advance().kind.spelling(), self.advance().kind.spelling()]
            }
            (kind, _) if is_overloadable(kind) => [self.advance().kind.spelling(), None],
            _ => return Err(self.expected("an operator that HLSL lets one overload")),
        };
        let text =
            self.interner.intern(&format!("operator{}", String::from_iter(spelling.into_iter().flatten())));
        Ok(Name { text, span: self.span_from(start) })
    }

    #[inline(always)]
    fn declarators(&mut self, mut name: Path, role: Role) -> Parsed<List<Declarator>> {
        let mark = self.syntax.declarators.mark();
        loop {
            let declarator = self.declarator(name)?;
            if self.syntax.declarators.pending(mark).is_empty() && self.eat(TokenKind::Semicolon) {
                return Ok(self.syntax.declarators.add([declarator]));
            }
            self.syntax.declarators.push(declarator);
            if !self.eat(TokenKind::Comma) {
                break;
            }
            name = self.declared_name(role)?.into();
        }
        self.expect(TokenKind::Semicolon)?;
        Ok(self.syntax.declarators.finish(mark))
    }

    /// The variable that a condition declares.
    pub(super) fn condition_variable(&mut self) -> Parsed<(DeclarationId, Name)> {
        let (ty, name) = (self.ty()?, self.declared_name(Role::Value)?);
        let declarator = self.declarator(name.into())?;
        if declarator.initializer.is_none() {
            return Err(self.missing(TokenKind::Equal));
        }
        let kind = DeclarationKind::Variables { ty, declarators: self.syntax.declarators.add([declarator]) };
        Ok((
            self.syntax.declarations.push(Declaration { kind, attributes: List::EMPTY, span: name.span }),
            name,
        ))
    }

    #[inline(always)]
    fn declarator(&mut self, name: Path) -> Parsed<Declarator> {
        let (dimensions, tail) = (self.dimensions()?, self.tail()?);
        let mut declarator = Declarator { name, dimensions, tail, states: List::EMPTY, initializer: None };
        if self.at(TokenKind::OpenBrace) {
            declarator.states = self.state_blocks()?;
        } else if self.eat(TokenKind::Equal) {
            declarator.initializer = Some(self.initializer()?);
        }
        Ok(declarator)
    }

    #[inline(never)]
    fn function(&mut self, return_type: TypeId, name: Path) -> Parsed<DeclarationKind> {
        let (name_position, pragmas) = (self.position - 1, self.pragmas_passed());
        // Among the tokens as they came.
        let index = |position: usize| (position + pragmas) as u32;
        self.advance();
        if self.peek(1) == TokenKind::CloseParen {
            self.eat_keyword(Keyword::Void);
        }
        let mark = self.syntax.parameters.mark();
        self.separated(TokenKind::CloseParen, Self::parameter)?;
        let parameters = self.syntax.parameters.finish(mark);
        // Whether a method stores to its object is found out from its body.
        if self.at(TokenKind::Name)
            && self.interner.text(self.token.text) == "const"
            && !self.dialect.is_fxc()
        {
            self.advance();
        }
        if self.at(TokenKind::OpenBracket) && !self.dialect.refuses_as_fxc() {
            self.syntax.types[return_type].dimensions = self.dimensions()?;
        }
        let tail = self.tail()?;
        let start = self.position;
        let skipped = self.skipped.split_first().filter(|(next, _)| next.start == index(start));
        let body = match skipped {
            Some((next, rest)) => {
                self.skipped = rest;
                self.seek(start + (next.end - next.start) as usize);
                Some(List::EMPTY)
            }
            None if self.eat(TokenKind::Semicolon) => None,
            None => Some(self.block()?),
        };
        let is_plain = self.tokens[name_position].text == name.name.text
            && self.packings.partition_point(|pragma| pragma.0 <= name_position) == pragmas
            && self.packings.get(pragmas).is_none_or(|next| next.0 >= self.position);
        let extent = Extent { name: index(name_position), start: index(start), end: index(self.position) };
        Ok(DeclarationKind::Function(self.syntax.functions.push(Function {
            return_type,
            name,
            parameters,
            tail,
            body,
            extent: (body.is_some() && is_plain).then_some(extent),
            is_skipped: skipped.is_some(),
        })))
    }

    fn parameter(&mut self) -> Parsed<()> {
        let (attributes, ty) = (self.attributes()?, self.ty()?);
        let has_name = self.at(TokenKind::Name) || self.dialect.refuses_as_fxc();
        let name = if has_name { self.declared_name(Role::Value)? } else { self.no_name() };
        let declarator = self.declarator(name.into())?;
        self.syntax.parameters.push(Parameter { attributes, ty, declarator });
        Ok(())
    }

    #[inline(always)]
    fn tail(&mut self) -> Parsed<Tail> {
        if self.at(TokenKind::Colon) || self.at(TokenKind::Less) {
            self.some_tail()
        } else {
            Ok(Tail::default())
        }
    }

    fn some_tail(&mut self) -> Parsed<Tail> {
        let mut tail = Tail::default();
        let mark = self.syntax.bindings.mark();
        while self.eat(TokenKind::Colon) {
            match (self.token.kind, self.word, self.peek(1)) {
                (_, Word::Keyword(Keyword::Register), TokenKind::OpenParen) => self.register()?,
                (_, Word::Keyword(Keyword::PackOffset), TokenKind::OpenParen) => self.pack_offset()?,
                // Which stages of a ray pipeline use a field of its payload.
                (TokenKind::Name, _, TokenKind::OpenParen)
                    if matches!(self.interner.text(self.token.text), "read" | "write") =>
                {
                    self.seek(self.position + 2);
                    self.arguments()?;
                }
                (TokenKind::Name, _, next) if ends_semantic(next) => {
                    let token = self.advance();
                    tail.semantic = Some(Semantic { text: token.text, span: token.span });
                }
                _ => {
                    self.needs(Version::V2021, "bit fields");
                    tail.bit_width = Some(self.assignment()?);
                }
            }
        }
        tail.bindings = self.syntax.bindings.finish(mark);
        tail.annotations = self.annotations()?;
        Ok(tail)
    }

    fn register(&mut self) -> Parsed<()> {
        let start = self.advance().span;
        self.advance();
        let mut parts = [None; 3];
        for part in &mut parts {
            let name = self.name()?;
            let subscript = if self.eat(TokenKind::OpenBracket) {
                Some(self.bracketed(TokenKind::CloseBracket)?)
            } else {
                None
            };
            *part = Some((name, subscript));
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::CloseParen)?;
        self.syntax.bindings.push(Binding::Register { parts, span: self.span_from(start) });
        Ok(())
    }

    fn pack_offset(&mut self) -> Parsed<()> {
        let start = self.advance().span;
        self.advance();
        let register = self.name()?;
        let component = if self.eat(TokenKind::Dot) { Some(self.name()?) } else { None };
        self.expect(TokenKind::CloseParen)?;
        self.syntax.bindings.push(Binding::PackOffset { register, component, span: self.span_from(start) });
        Ok(())
    }
}

/// Whether a name before this token is a semantic, not the start of a bit field's width.
fn ends_semantic(kind: TokenKind) -> bool {
    kind == TokenKind::Less
        || !(is_overloadable(kind) || matches!(kind, TokenKind::ColonColon | TokenKind::OpenParen))
}
