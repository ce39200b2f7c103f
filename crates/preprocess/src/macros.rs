//! The table of macros, and `#define`.

use std::ops::Range;

use prismc_base::{Arena, Budget, Diagnostic, Id, Interner, Result, Span, Symbol};

use crate::lexer::{Lexeme, flag};
use crate::run::{Run, syntax_error};
use crate::{Rules, TokenKind, limits};

prismc_base::id! {
    pub(crate) struct MacroId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Object,
    /// If it is variadic, its last parameter takes the remaining arguments.
    Function {
        parameters: usize,
        variadic: bool,
    },
    Line,
    File,
    Counter,
    Pragma,
    HasInclude,
}

/// The built-in macros, and whether FXC has them.
const BUILT_IN: [(&str, Form, bool); 5] = [
    ("__LINE__", Form::Line, true),
    ("__FILE__", Form::File, true),
    ("__COUNTER__", Form::Counter, false),
    ("_Pragma", Form::Pragma, false),
    ("__has_include", Form::HasInclude, false),
];

/// How far the search for a way from a macro back to itself has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cycle {
    Searching,
    Found,
    Absent,
}

pub(crate) struct Macro {
    pub form: Form,
    /// The cache's lexemes.
    pub body: Range<usize>,
    /// The name in the `#define` line, and the position of that line's file.
    pub name: Span,
    pub base: u32,
    /// Whether its expansion is being read.
    pub active: bool,
    /// Holds while the table's generation is this one.
    cycle: (u32, Cycle),
}

pub(crate) struct Macros {
    pub list: Arena<MacroId, Macro>,
    /// By symbol: the macro's id plus one, or zero.
    by_name: Vec<u32>,
    /// Counts the changes to the table.
    generation: u32,
    search_stack: Vec<(MacroId, Range<usize>)>,
}

impl Macros {
    pub(crate) fn new(rules: Rules, interner: &mut Interner) -> Self {
        let by_name = vec![0; interner.count()];
        let mut macros = Self { list: Arena::default(), by_name, generation: 1, search_stack: Vec::new() };
        for (name, form, in_fxc) in BUILT_IN {
            if in_fxc || rules != Rules::Fxc {
                macros.insert(interner.intern(name), form, 0..0, Span::NONE, 0);
            }
        }
        macros
    }

    #[inline]
    pub(crate) fn get(&self, name: Symbol) -> Option<MacroId> {
        self.by_name.get(name.index())?.checked_sub(1).map(MacroId)
    }

    fn insert(&mut self, symbol: Symbol, form: Form, body: Range<usize>, name: Span, base: u32) {
        if self.by_name.len() <= symbol.index() {
            self.by_name.resize(symbol.index() + 1, 0);
        }
        let id = self.list.push(Macro { form, body, name, base, active: false, cycle: (0, Cycle::Absent) });
        self.by_name[symbol.index()] = id.0 + 1;
        self.generation += 1;
    }

    pub(crate) fn remove(&mut self, name: Symbol) {
        if self.get(name).is_some_and(|id| self.list[id].name != Span::NONE) {
            self.by_name[name.index()] = 0;
            self.generation += 1;
        }
    }

    /// Whether following the names in bodies, from this macro's on, ever leads in a circle. FXC
    /// treats such a macro as undefined:
    ///
    /// ```text
    /// #define color input.color
    /// color    // stays `color`
    /// ```
    fn reaches_cycle(
        &mut self,
        start: MacroId,
        lexemes: &[Lexeme],
        budget: &mut Budget,
        span: Span,
    ) -> Result<bool> {
        let mut next = Some(start);
        loop {
            if let Some(id) = next {
                let Macro { cycle, body, .. } = &mut self.list[id];
                if cycle.0 != self.generation {
                    budget.spend(body.len(), span)?;
                    *cycle = (self.generation, Cycle::Searching);
                    self.search_stack.push((id, body.clone()));
                } else if cycle.1 != Cycle::Absent {
                    self.search_stack.drain(..).for_each(|(id, _)| self.list[id].cycle.1 = Cycle::Found);
                    return Ok(true);
                }
            }
            let Some((id, mut rest)) = self.search_stack.pop() else { return Ok(false) };
            next = rest.find_map(|index| self.get(lexemes[index].text));
            match next {
                Some(_) => self.search_stack.push((id, rest)),
                None => self.list[id].cycle.1 = Cycle::Absent,
            }
        }
    }
}

impl Run<'_> {
    /// The macro that a name stands for under the rules in force.
    #[inline]
    pub(crate) fn find_macro(&mut self, name: Symbol, span: Span) -> Result<Option<MacroId>> {
        let Some(id) = self.macros.get(name) else { return Ok(None) };
        let is_ignored = self.follows_fxc()
            && self.macros.reaches_cycle(id, &self.cache.lexemes, &mut self.budget, span)?;
        Ok((!is_ignored).then_some(id))
    }

    /// To FXC, `__LINE__` and `__FILE__` are no macros.
    pub(crate) fn is_defined(&mut self, name: Symbol, span: Span) -> Result<bool> {
        let found = self.find_macro(name, span)?;
        Ok(found.is_some_and(|id| !self.follows_fxc() || self.macros.list[id].name != Span::NONE))
    }

    /// Obeys a `#define` whose first lexeme, `name`, is followed by the cache's lexemes `rest`.
    pub(crate) fn define(&mut self, name: Lexeme, rest: Range<usize>, base: u32) -> Result<()> {
        let (form, body) = match self.cache.lexemes[rest.clone()].first() {
            Some(next) if next.kind == TokenKind::OpenParen && !next.has(flag::SPACED) => {
                self.function_form(rest, base)?
            }
            _ => (Form::Object, rest),
        };
        if let Some(earlier) = self.macros.get(name.text).map(|id| &self.macros.list[id]) {
            let lexemes = |range: &Range<usize>| {
                self.cache.lexemes[range.clone()].iter().map(|lexeme| (lexeme.kind, lexeme.text))
            };
            if earlier.name != Span::NONE
                && (earlier.form != form || lexemes(&earlier.body).ne(lexemes(&body)))
            {
                let message = format!("the macro `{}` is redefined", self.spelling(name));
                let warning = Diagnostic::warning(name.span(), message).with_code(1519);
                self.diagnostics.report(warning.with_label(earlier.name, "it was defined here"));
            }
        }
        self.macros.insert(name.text, form, body, name.span(), base);
        Ok(())
    }

    /// Reads the parameter list, and marks the parameters in the body that follows it.
    fn function_form(&mut self, line: Range<usize>, base: u32) -> Result<(Form, Range<usize>)> {
        let (parameters, variadic, body_start) = self.parameters(line.clone(), base)?;
        let cost = parameters.len() * line.len() / limits::COMPARISONS_PER_TOKEN;
        self.budget.spend(cost, self.cache.lexemes[line.start].moved(base).span())?;
        for lexeme in &mut self.cache.lexemes[body_start..line.end] {
            let position = parameters.iter().position(|&parameter| parameter == lexeme.text);
            lexeme.parameter = position.map_or(0, |position| position as u16 + 1);
        }
        Ok((Form::Function { parameters: parameters.len(), variadic }, body_start..line.end))
    }

    /// Returns the names, whether the last is variadic, and where the body starts.
    fn parameters(&mut self, line: Range<usize>, base: u32) -> Result<(Vec<Symbol>, bool, usize)> {
        use TokenKind::{CloseParen, Comma, Ellipsis, Name};
        let (mut names, mut variadic) = (Vec::new(), false);
        let mut previous = self.cache.lexemes[line.start].moved(base);
        for index in line.start + 1..line.end {
            let lexeme = self.cache.lexemes[index].moved(base);
            let span = lexeme.span();
            match (previous.kind, lexeme.kind) {
                (Name | Ellipsis, CloseParen) => return Ok((names, variadic, index + 1)),
                (TokenKind::OpenParen, CloseParen) => {
                    self.allow(span, "an empty parameter list")?;
                    return Ok((names, false, index + 1));
                }
                (Name, Comma) => {}
                (_, Ellipsis) if !variadic => {
                    self.allow(span, "variadic macros")?;
                    variadic = true;
                    names.extend((previous.kind != Name).then(|| self.interner.intern("__VA_ARGS__")));
                }
                (Name | Ellipsis, _) => {
                    return Err(syntax_error(span, "expected `,` or `)` after the parameter"));
                }
                (_, Name) => {
                    if names.contains(&lexeme.text) {
                        let message =
                            format!("the macro has two parameters named `{}`", self.spelling(lexeme));
                        self.fault(Diagnostic::error(span, message).with_code(1511));
                    }
                    names.push(lexeme.text);
                    limits::MACRO_PARAMETERS.check(names.len(), span)?;
                }
                _ => return Err(syntax_error(span, "expected the name of a macro parameter")),
            }
            previous = lexeme;
        }
        Err(syntax_error(previous.span(), "the macro's parameter list has no `)`"))
    }
}
