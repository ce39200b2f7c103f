//! The parser's memory of which names are types and templates, and the look-ahead that uses it.
//!
//! What a namespace or a struct declares is remembered to the end of the file, since it may be named
//! again through a qualifier, a base or a `using`. What a function declares is forgotten with its block.
//! A wrong guess can't change a program's meaning: the checker finds a value where a type should be, or
//! the reverse, and says so.

use prismc_base::{Id, Interner, Symbol};
use prismc_preprocess::{Token, TokenKind};

use super::{Parsed, Parser};
use crate::syntax::Name;
use crate::tree::ObjectKind;
use crate::vocabulary::{BuiltinType, Keyword, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Undeclared,
    Value,
    Type,
    TypeTemplate,
    FunctionTemplate,
}

#[derive(Clone, Copy)]
struct Roles {
    /// The role that the bare name has here.
    current: Role,
    /// The last role other than `Value` that it had anywhere.
    qualified: Role,
}

pub(super) struct Names {
    roles: Vec<Roles>,
    shadowed: Vec<(Symbol, Role)>,
    /// Whether a block or a parameter list is open, so that types declared now are forgotten later.
    is_local: bool,
}

/// The built-in methods and functions that take template arguments.
const BUILTIN_TEMPLATES: [&str; 4] = ["Load", "Store", "RawBufferLoad", "RawBufferStore"];

impl Names {
    pub(super) fn new(interner: &mut Interner) -> Self {
        let templates = BUILTIN_TEMPLATES.map(|name| interner.intern(name));
        let mut roles =
            vec![Roles { current: Role::Undeclared, qualified: Role::Undeclared }; interner.count()];
        for name in templates {
            roles[name.index()].qualified = Role::FunctionTemplate;
        }
        Self { roles, shadowed: Vec::new(), is_local: false }
    }

    pub(super) fn declare(&mut self, name: Symbol, role: Role) {
        if self.is_local || role == Role::Value {
            self.declare_for_scope(name, role);
        } else if let Some(roles) = self.roles.get_mut(name.index()) {
            *roles = Roles { current: role, qualified: role };
        }
    }

    pub(super) fn declare_for_scope(&mut self, name: Symbol, role: Role) {
        if let Some(roles) = self.roles.get_mut(name.index())
            && roles.current != role
        {
            self.shadowed.push((name, std::mem::replace(&mut roles.current, role)));
        }
    }

    pub(super) fn current(&self, name: Symbol) -> Role {
        self.roles[name.index()].current
    }

    pub(super) fn qualified(&self, name: Symbol) -> Role {
        self.roles.get(name.index()).map_or(Role::Undeclared, |roles| roles.qualified)
    }
}

impl Parser<'_> {
    /// Forgets afterwards what `parse` declares for its scope.
    pub(super) fn scoped<T>(&mut self, is_local: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let (length, was_local) = (self.names.shadowed.len(), self.names.is_local);
        self.names.is_local |= is_local;
        let result = parse(self);
        for (name, role) in self.names.shadowed.drain(length..).rev() {
            self.names.roles[name.index()].current = role;
        }
        self.names.is_local = was_local;
        result
    }

    /// Takes the name that a declaration introduces.
    #[inline]
    pub(super) fn declared_name(&mut self, role: Role) -> Parsed<Name> {
        let Token { text, span, .. } = self.token;
        self.take_declared_name(role).map(|()| Name { text, span })
    }

    fn take_declared_name(&mut self, role: Role) -> Parsed<()> {
        if self.word != Word::Plain
            && self.dialect.is_limited()
            && self.word.is_reserved(self.interner.text(self.token.text), self.dialect)
        {
            let message = format!("`{}` is a reserved word", self.interner.text(self.token.text));
            return Err(self.error(self.token.span, message));
        }
        let name = self.name()?;
        self.names.declare(name.text, role);
        Ok(())
    }

    /// The role of the unqualified name at `position`, be it declared or built in.
    pub(super) fn role_at(&mut self, position: usize) -> Role {
        let token = self.token_at(position);
        if token.kind != TokenKind::Name {
            return Role::Undeclared;
        }
        match (self.names.current(token.text), self.word_of(token)) {
            (Role::Undeclared, Word::Type(builtin) | Word::SoftType(builtin)) => match builtin {
                BuiltinType::Numeric(_) | BuiltinType::Object(ObjectKind::Effect(_)) => Role::Type,
                _ => Role::TypeTemplate,
            },
            (Role::Undeclared, Word::PredeclaredType) => Role::Type,
            (role, _) => role,
        }
    }

    /// Looks past the path at `position`. Returns where it ends, and whether it is known as a type.
    pub(super) fn skip_path(&mut self, mut position: usize) -> Option<(usize, bool)> {
        let mut is_qualified = self.token_at(position).kind == TokenKind::ColonColon;
        position += usize::from(is_qualified);
        loop {
            let token = self.token_at(position);
            if token.kind != TokenKind::Name {
                return None;
            }
            let role = if is_qualified { self.names.qualified(token.text) } else { self.role_at(position) };
            position += 1;
            if role == Role::TypeTemplate && self.token_at(position).kind == TokenKind::Less {
                position = self.skip_template_arguments(position)?;
            }
            if self.token_at(position).kind != TokenKind::ColonColon {
                return Some((position, matches!(role, Role::Type | Role::TypeTemplate)));
            }
            (position, is_qualified) = (position + 1, true);
        }
    }

    /// The position after the `>` that closes the `<` at `position`, if one does so soon.
    pub(super) fn skip_template_arguments(&self, start: usize) -> Option<usize> {
        const REACH: usize = 1024;
        let (mut angles, mut parentheses) = (0, 0);
        for position in start..start + REACH {
            match self.token_at(position).kind {
                TokenKind::OpenParen => parentheses += 1,
                TokenKind::CloseParen if parentheses > 0 => parentheses -= 1,
                TokenKind::CloseParen | TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::End => break,
                TokenKind::Less if parentheses == 0 => angles += 1,
                TokenKind::Greater if parentheses == 0 => angles -= 1,
                TokenKind::ShiftRight if parentheses == 0 => angles -= 2,
                _ => {}
            }
            if angles <= 0 {
                return Some(position + 1);
            }
        }
        None
    }

    /// Whether a word that only a type can start with stands at `position`.
    pub(super) fn has_type_word_at(&mut self, position: usize) -> bool {
        let is_before_name =
            matches!(self.token_at(position + 1).kind, TokenKind::Name | TokenKind::ColonColon);
        match self.word_of(self.token_at(position)) {
            Word::Keyword(
                Keyword::Struct | Keyword::Void | Keyword::Unsigned | Keyword::Enum | Keyword::DeclaredType,
            ) => true,
            Word::Keyword(Keyword::Class | Keyword::Interface | Keyword::TypeName) | Word::Modifier(_) => {
                is_before_name
            }
            _ => false,
        }
    }

    /// Whether a type with no declarator stands at `position`, as in a cast or a template argument.
    pub(super) fn has_bare_type_at(&mut self, position: usize) -> bool {
        self.has_type_word_at(position)
            || self
                .skip_path(position)
                .is_some_and(|(end, is_type)| is_type && self.token_at(end).kind != TokenKind::OpenParen)
    }

    pub(super) fn at_declaration(&mut self) -> bool {
        match self.peek(1) {
            TokenKind::Name => self.at(TokenKind::Name) || self.at_qualified_declaration(),
            TokenKind::Less | TokenKind::ColonColon => self.at_qualified_declaration(),
            _ => self.has_type_word_at(self.position),
        }
    }

    fn at_qualified_declaration(&mut self) -> bool {
        self.has_type_word_at(self.position)
            || self
                .skip_path(self.position)
                .is_some_and(|(end, _)| self.token_at(end).kind == TokenKind::Name)
    }
}
