//! One replacement of a macro: its parameters, `#` and `##`.

use prismc_base::{Result, Span};

use crate::lexer::{Lexeme, flag};
use crate::macros::{Form, MacroId};
use crate::run::Run;
use crate::{Rules, TokenKind, limits};

/// The arguments of a call, each between two neighbouring `bounds`. Under C's rules they come
/// twice, as written and then expanded. Under FXC's they were expanded as they were read.
pub(crate) struct Arguments<'a> {
    pub lexemes: &'a [Lexeme],
    pub bounds: &'a [usize],
}

impl Arguments<'_> {
    pub(crate) fn written(&self, index: usize) -> &[Lexeme] {
        &self.lexemes[self.bounds[index]..self.bounds[index + 1]]
    }

    fn expanded(&self, index: usize) -> &[Lexeme] {
        self.written(self.bounds.len() / 2 + index)
    }
}

/// Appends what the call that starts with `name` stands for to `result`.
pub(crate) fn substitute(
    run: &mut Run,
    name: Lexeme,
    id: MacroId,
    arguments: &Arguments,
    result: &mut Vec<Lexeme>,
) -> Result<()> {
    let definition = &run.macros.list[id];
    let (form, body) = (definition.form, definition.body.clone());
    run.budget.spend(body.len() + 2, name.span())?;
    let Some(last) = run.cache.lexemes[body.clone()].last() else { return Ok(()) };
    let defined = definition.name.to(last.moved(definition.base).span());
    let distance = run.sources.add_expansion(defined, name.span())?.wrapping_add(definition.base);

    let first = result.len();
    if form == Form::Object && run.follows_fxc() {
        // FXC pastes only in macros that have parameters.
        result.extend(run.cache.lexemes[body].iter().map(|lexeme| lexeme.moved(distance)));
    } else {
        let mut paster = Paster { result, operator: None, has_left_operand: false };
        let mut indices = body.clone();
        while let Some(index) = indices.next() {
            let lexeme = run.cache.lexemes[index].moved(distance);
            if lexeme.kind == TokenKind::Hash && form != Form::Object && !indices.is_empty() {
                let operand = run.cache.lexemes[indices.start];
                indices.start += 1;
                let string = match usize::from(operand.parameter).checked_sub(1) {
                    Some(parameter) => stringize(run, lexeme, arguments.written(parameter))?,
                    None => stringize(run, lexeme, &[operand])?,
                };
                paster.push(run, string)?;
            } else if let Some(parameter) = usize::from(lexeme.parameter).checked_sub(1) {
                let is_expanded = takes_expanded(run, &run.cache.lexemes[body.clone()], index - body.start);
                let argument =
                    if is_expanded { arguments.expanded(parameter) } else { arguments.written(parameter) };
                let is_variadic = form == Form::Function { parameters: parameter + 1, variadic: true };
                paster.push_argument(run, lexeme, argument, is_variadic)?;
            } else {
                paster.push(run, lexeme)?;
            }
        }
    }
    if let Some(lexeme) = result.get_mut(first) {
        *lexeme = lexeme.spaced_as(name);
    }
    Ok(())
}

/// Whether the parameter at `index` in `body` stands for the second, expanded copy of its argument.
fn takes_expanded(run: &Run, body: &[Lexeme], index: usize) -> bool {
    let kind = |index: usize| body.get(index).map(|lexeme| lexeme.kind);
    let (before, after) = (kind(index.wrapping_sub(1)), kind(index + 1));
    match run.options.rules {
        Rules::Fxc => false,
        _ if before == Some(TokenKind::Hash) => false,
        Rules::Dxc => ![before, after].contains(&Some(TokenKind::HashHash)),
        Rules::DxcLegacy => true,
    }
}

/// Whether the macro has any use for an argument's expansion. Making one without need could fail.
pub(crate) fn needs_expanded(run: &mut Run, id: MacroId, parameter: usize, call: Span) -> Result<bool> {
    let definition = &run.macros.list[id];
    let body = &run.cache.lexemes[definition.body.clone()];
    run.budget.spend(body.len() / limits::GLANCES_PER_TOKEN, call)?;
    let is_use = |index: usize| usize::from(body[index].parameter) == parameter + 1;
    Ok((0..body.len()).any(|index| is_use(index) && takes_expanded(run, body, index)))
}

/// Appends lexemes, and joins those that have `##` between them.
struct Paster<'a> {
    result: &'a mut Vec<Lexeme>,
    /// The `##` that waits for its right operand.
    operator: Option<Lexeme>,
    has_left_operand: bool,
}

impl Paster<'_> {
    #[inline]
    fn push(&mut self, run: &mut Run, lexeme: Lexeme) -> Result<()> {
        if lexeme.kind == TokenKind::HashHash {
            self.operator = Some(lexeme);
            return Ok(());
        }
        self.push_operand(run, lexeme)
    }

    #[inline]
    fn push_operand(&mut self, run: &mut Run, lexeme: Lexeme) -> Result<()> {
        if let Some(operator) = self.operator.take().filter(|_| self.has_left_operand) {
            return self.paste(run, operator, lexeme);
        }
        self.result.push(lexeme);
        self.has_left_operand = true;
        Ok(())
    }

    fn push_argument(
        &mut self,
        run: &mut Run,
        parameter: Lexeme,
        argument: &[Lexeme],
        is_variadic: bool,
    ) -> Result<()> {
        run.budget.spend(argument.len(), parameter.span())?;
        if argument.is_empty() {
            self.has_left_operand &= self.operator.take().is_some();
            // `, ## __VA_ARGS__` loses its comma when nothing follows.
            if is_variadic && self.has_left_operand {
                self.has_left_operand = self.result.pop_if(|last| last.kind == TokenKind::Comma).is_none();
            }
        }
        for (index, &lexeme) in argument.iter().enumerate() {
            let lexeme = if index == 0 { lexeme.spaced_as(parameter) } else { lexeme };
            // FXC also obeys a `##` that comes from an argument.
            if run.follows_fxc() { self.push(run, lexeme)? } else { self.push_operand(run, lexeme)? }
        }
        Ok(())
    }

    /// Two lexemes that don't make one are left side by side.
    fn paste(&mut self, run: &mut Run, operator: Lexeme, right: Lexeme) -> Result<()> {
        let left = self.result.pop().expect("there is a left operand");
        let text = [run.spelling(left), run.spelling(right)].concat();
        run.budget.spend(text.len() / limits::BYTES_PER_TOKEN, operator.span())?;
        let first = self.result.len();
        run.lex_made_up(&text, operator, self.result);
        match self.result.get_mut(first) {
            Some(lexeme) => *lexeme = lexeme.spaced_as(left),
            None => self.result.extend([left, right]),
        }
        Ok(())
    }
}

fn stringize(run: &mut Run, operator: Lexeme, operand: &[Lexeme]) -> Result<Lexeme> {
    let mut text = String::new();
    for (index, &lexeme) in operand.iter().enumerate() {
        if index > 0 && lexeme.has(flag::SPACED) {
            text.push(' ');
        }
        text.push_str(run.spelling(lexeme));
        run.budget.spend(1 + run.spelling(lexeme).len() / limits::BYTES_PER_TOKEN, operator.span())?;
    }
    Ok(Lexeme { kind: TokenKind::String, text: run.interner.intern(&quote(&text)), ..operator })
}

/// The string literal that stands for `text`.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// Undoes [`quote`]. Other backslashes stay, as in `"shaders\sky.hlsl"`.
pub(crate) fn unquote(literal: &str) -> String {
    let inner = literal.strip_prefix('"').unwrap_or(literal);
    let pieces = inner.strip_suffix('"').unwrap_or(inner).split("\\\\");
    pieces.map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
