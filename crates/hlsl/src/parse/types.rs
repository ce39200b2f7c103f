//! Paths, template arguments, and types, with the structs and enums that they define.

use prismc_preprocess::{Token, TokenKind};

use super::names::Role;
use super::{Parsed, Parser};
use crate::list::List;
use crate::spelling::suggest;
use crate::syntax::{
    Enumerator, ExpressionId, Name, Path, Qualifier, Record, TemplateArgument, Type, TypeId, TypeKind,
};
use crate::tree::{Modifiers, OBJECTS};
use crate::vocabulary::{Keyword, MODIFIERS, Word};
use crate::{Reported, Version};
use prismc_base::Diagnostic;

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn path(&mut self) -> Parsed<Path> {
        if !matches!(self.peek(1), TokenKind::Less | TokenKind::ColonColon) && self.at(TokenKind::Name) {
            return self.name().map(Path::from);
        }
        self.long_path()
    }

    #[inline(never)]
    fn long_path(&mut self) -> Parsed<Path> {
        self.nested(|parser| {
            let mut qualifier =
                if parser.eat(TokenKind::ColonColon) { Qualifier::Global } else { Qualifier::None };
            loop {
                let path = parser.segment(qualifier)?;
                if !parser.eat(TokenKind::ColonColon) {
                    return Ok(path);
                }
                parser.deepen()?;
                qualifier = Qualifier::Path(parser.syntax.paths.push(path));
            }
        })
    }

    fn segment(&mut self, qualifier: Qualifier) -> Parsed<Path> {
        let is_qualified = qualifier != Qualifier::None;
        if is_qualified && self.at_operator_name() {
            return Ok(Path { qualifier, name: self.operator_name()?, arguments: None });
        }
        let is_marked = is_qualified && self.eat_keyword(Keyword::Template);
        let unqualified_role = self.role_at(self.position);
        let name = self.name()?;
        let role = if is_qualified { self.names.qualified(name.text) } else { unqualified_role };
        let has_arguments = self.at(TokenKind::Less)
            && (is_marked
                || matches!(role, Role::TypeTemplate | Role::FunctionTemplate)
                || self.at_type_argument());
        let arguments = if has_arguments { Some(self.template_arguments()?) } else { None };
        Ok(Path { qualifier, name, arguments })
    }

    /// Whether the `<` here is followed by what no comparison can be.
    pub(super) fn at_type_argument(&mut self) -> bool {
        matches!(self.peek(2), TokenKind::Greater | TokenKind::Comma)
            && self.role_at(self.position + 1) == Role::Type
    }

    pub(super) fn template_arguments(&mut self) -> Parsed<List<TemplateArgument>> {
        self.expect(TokenKind::Less)?;
        let mark = self.syntax.template_arguments.mark();
        let mut has_more = !self.at(TokenKind::Greater) && !self.at(TokenKind::ShiftRight);
        while has_more {
            let argument = self.template_argument()?;
            self.syntax.template_arguments.push(argument);
            has_more = self.eat(TokenKind::Comma);
        }
        self.close_angle()?;
        Ok(self.syntax.template_arguments.finish(mark))
    }

    pub(super) fn template_argument(&mut self) -> Parsed<TemplateArgument> {
        if self.has_bare_type_at(self.position) {
            self.bare_type().map(TemplateArgument::Type)
        } else {
            self.with_angles(true, Self::assignment).map(TemplateArgument::Value)
        }
    }

    /// Takes a `>`, even from the front of a longer token.
    pub(super) fn close_angle(&mut self) -> Parsed<()> {
        self.token.kind = match self.token.kind {
            TokenKind::ShiftRight if !self.dialect.refuses_as_fxc() => TokenKind::Greater,
            TokenKind::GreaterEqual => TokenKind::Equal,
            _ => return self.expect(TokenKind::Greater),
        };
        Ok(())
    }

    /// A type with no declarator, which therefore has its array dimensions itself.
    pub(super) fn bare_type(&mut self) -> Parsed<TypeId> {
        let ty = self.ty()?;
        self.syntax.types[ty].dimensions = self.dimensions()?;
        Ok(ty)
    }

    #[inline(always)]
    pub(super) fn dimensions(&mut self) -> Parsed<List<Option<ExpressionId>>> {
        if self.at(TokenKind::OpenBracket) { self.some_dimensions() } else { Ok(List::EMPTY) }
    }

    fn some_dimensions(&mut self) -> Parsed<List<Option<ExpressionId>>> {
        let mark = self.syntax.dimensions.mark();
        while self.peek(1) != TokenKind::OpenBracket && self.eat(TokenKind::OpenBracket) {
            let length = if self.eat(TokenKind::CloseBracket) {
                None
            } else {
                Some(self.bracketed(TokenKind::CloseBracket)?)
            };
            self.syntax.dimensions.push(length);
        }
        Ok(self.syntax.dimensions.finish(mark))
    }

    /// Most types are one word before a name.
    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        let is_one_word = matches!(self.word, Word::Plain | Word::Type(_))
            && self.at(TokenKind::Name)
            && self.peek(1) == TokenKind::Name
            && self.peek_word(1) == Word::Plain;
        if !is_one_word {
            return self.any_type();
        }
        let Token { text, span, .. } = self.advance();
        let (kind, modifiers) = (TypeKind::Named(Name { text, span }.into()), Modifiers::empty());
        let (dimensions, packing) = (List::EMPTY, self.packing());
        Ok(self.syntax.types.push(Type { kind, modifiers, is_unsigned: false, dimensions, packing, span }))
    }

    #[inline(never)]
    fn any_type(&mut self) -> Parsed<TypeId> {
        let mut modifiers = Modifiers::empty();
        self.modifiers(&mut modifiers);
        let start = self.token.span;
        let is_unsigned = self.eat_keyword(Keyword::Unsigned);
        let kind = if is_unsigned
            && !self.dialect.refuses_as_fxc()
            && !matches!(self.role_at(self.position), Role::Type | Role::TypeTemplate)
        {
            TypeKind::Int
        } else {
            self.nested(Self::type_kind)?
        };
        let span = self.span_from(start);
        if !self.dialect.refuses_as_fxc() {
            self.modifiers(&mut modifiers);
        }
        let (dimensions, packing) = (List::EMPTY, self.packing());
        Ok(self.syntax.types.push(Type { kind, modifiers, is_unsigned, dimensions, packing, span }))
    }

    fn modifiers(&mut self, modifiers: &mut Modifiers) {
        while let Word::Modifier(row) = self.word
            && self.has_type_word_at(self.position)
            && (self.names.current(self.token.text) != Role::Type
                || self.dialect.refuses_as_dxc() && MODIFIERS[row as usize].1 == Modifiers::PRECISE)
        {
            let (name, modifier, _) = MODIFIERS[row as usize];
            if modifiers.intersects(modifier) && self.dialect.refuses_as_fxc() {
                self.error(self.token.span, format!("`{name}` is given twice"));
            }
            *modifiers |= modifier;
            self.advance();
        }
    }

    fn type_kind(&mut self) -> Parsed<TypeKind> {
        let is_before_name = self.peek(1) == TokenKind::Name;
        let kind = match self.word {
            Word::Keyword(Keyword::Void) => TypeKind::Void,
            Word::Keyword(Keyword::Auto) if !self.dialect.refuses_as_fxc() => TypeKind::Auto,
            Word::Keyword(keyword @ (Keyword::Struct | Keyword::Class | Keyword::Interface)) => {
                return self.record(keyword == Keyword::Interface);
            }
            Word::Keyword(Keyword::DeclaredType) => {
                self.needs(crate::Version::V2016, "`__decltype` types");
                self.advance();
                self.expect(TokenKind::OpenParen)?;
                return self.bracketed(TokenKind::CloseParen).map(TypeKind::Of);
            }
            Word::Keyword(Keyword::Enum) => return self.enumeration(),
            Word::Keyword(Keyword::TypeName) if is_before_name => {
                self.advance();
                return self.path().map(TypeKind::Named);
            }
            _ if self.at(TokenKind::Name) || self.at(TokenKind::ColonColon) => {
                let path = self.path()?;
                return if self.at(TokenKind::Less) {
                    Err(self.not_a_template(path))
                } else {
                    Ok(TypeKind::Named(path))
                };
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(kind)
    }

    #[cold]
    fn not_a_template(&mut self, path: Path) -> Reported {
        let (text, span) = (self.interner.text(path.name.text), path.name.span);
        let error = match crate::check::unsupported_type(text) {
            Some(message) => Diagnostic::unsupported(span, message),
            None => suggest(
                Diagnostic::error(span, format!("there is no template `{text}`")).with_code(3000),
                text,
                OBJECTS.iter().map(|row| row.0),
            ),
        };
        self.fail(error)
    }

    /// A struct, a class or an interface.
    fn record(&mut self, is_interface: bool) -> Parsed<TypeKind> {
        let start = self.advance().span;
        self.attributes()?;
        let is_declared =
            matches!(self.peek(1), TokenKind::OpenBrace | TokenKind::Colon | TokenKind::Semicolon);
        let role =
            if self.role_at(self.position) == Role::TypeTemplate { Role::TypeTemplate } else { Role::Type };
        let name = match self.token.kind {
            TokenKind::OpenBrace | TokenKind::Colon => None,
            _ if is_declared => Some(self.declared_name(role)?.into()),
            _ => Some(self.path()?),
        };
        if let Some(name) = name
            && !self.at(TokenKind::OpenBrace)
            && !self.at(TokenKind::Colon)
        {
            return Ok(TypeKind::Tagged(name));
        }
        let bases = self.bases()?;
        self.expect(TokenKind::OpenBrace)?;
        let members = self.scoped(false, |parser| parser.declarations_until(TokenKind::CloseBrace));
        self.expect(TokenKind::CloseBrace)?;
        let span = name.map_or(start, |name| name.name.span);
        Ok(TypeKind::Record(self.syntax.records.push(Record { name, is_interface, bases, members, span })))
    }

    fn bases(&mut self) -> Parsed<List<TypeId>> {
        let mark = self.syntax.bases.mark();
        let mut has_more = self.eat(TokenKind::Colon);
        while has_more {
            if !self.dialect.is_limited() {
                self.eat_keyword(Keyword::Access);
            }
            let base = self.ty()?;
            self.syntax.bases.push(base);
            has_more = self.eat(TokenKind::Comma);
        }
        Ok(self.syntax.bases.finish(mark))
    }

    fn enumeration(&mut self) -> Parsed<TypeKind> {
        self.needs(Version::V2017, "enums");
        self.advance();
        let scoped = self.eat_keyword(Keyword::Class) || self.eat_keyword(Keyword::Struct);
        if self.at(TokenKind::Name) && !matches!(self.peek(1), TokenKind::OpenBrace | TokenKind::Colon) {
            return self.path().map(TypeKind::Named);
        }
        let name = if self.at(TokenKind::Name) { Some(self.declared_name(Role::Type)?) } else { None };
        let underlying = if self.eat(TokenKind::Colon) { Some(self.ty()?) } else { None };
        self.expect(TokenKind::OpenBrace)?;
        let mark = self.syntax.enumerators.mark();
        self.separated(TokenKind::CloseBrace, |parser| {
            let name = if scoped { parser.name()? } else { parser.declared_name(Role::Value)? };
            let value = if parser.eat(TokenKind::Equal) { Some(parser.assignment()?) } else { None };
            parser.syntax.enumerators.push(Enumerator { name, value });
            Ok(())
        })?;
        Ok(TypeKind::Enum { name, scoped, underlying, enumerators: self.syntax.enumerators.finish(mark) })
    }
}
