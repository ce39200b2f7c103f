//! Function bodies that a file needn't read, because an earlier one has.
//!
//! Shaders start with the same headers, and call little of them. A body is *inert* if checking it reports
//! nothing, and leaves nothing behind that bears on other functions. After the same tokens it is inert again.
//! So a file that starts as an earlier one did can skip those inert bodies that nothing leads to, and
//! come out the same.

use std::ops::Range;

use prismc_base::{Id, Symbol};
use prismc_preprocess::{Token, TokenKind};

use super::Checker;
use super::functions::Ending;
use crate::syntax::Extent;
use crate::tree::FunctionId;

/// The sizes of all that a body can add to for good.
#[derive(PartialEq)]
pub(super) struct Traces([usize; 10]);

impl Checker<'_> {
    pub(super) fn traces(&self) -> Traces {
        Traces([
            self.diagnostics.len(),
            self.scopes.size(),
            self.program.buffers.len(),
            self.program.functions.len(),
            self.program.coherent_types.len(),
            self.templates.size(),
            self.graph.method_calls,
            self.graph.names_of_mutable_globals,
            self.graph.computed_statics,
            self.staged_registers,
        ])
    }

    /// Takes note of a body that has just been checked, if it is inert.
    pub(super) fn note_if_inert(&mut self, id: FunctionId, before: &Traces) {
        let (function, signature) = (&self.program[id], &self.signatures[id]);
        // Other functions can be reached without their names.
        let is_plain =
            signature.instantiation.is_none() && self.scopes.scopes[signature.scope].record.is_none();
        if is_plain
            && !function.changes_memory
            && signature.ending == Ending::Returns
            && self.traces() == *before
        {
            self.graph.inert.extend(self.syntax[signature.written].extent);
        }
    }
}

/// How many tokens two files start with alike, wherever they stand.
pub(super) fn common_start(tokens: &[Token], others: &[Token]) -> usize {
    let essence = |token: &Token| (token.kind, token.spaced, token.text);
    tokens.iter().zip(others).take_while(|(token, other)| essence(token) == essence(other)).count()
}

/// Those of the `inert` functions whose names neither the entry point nor any token that stays mentions.
pub(super) fn unreached(tokens: &[Token], inert: &[Extent], entry: Symbol, symbols: usize) -> Vec<Extent> {
    let mut mentions = Mentions { tokens, is_mentioned: vec![false; symbols] };
    mentions.is_mentioned[entry.index()] = true;
    let mut next = 0;
    for function in inert {
        mentions.add(next..function.name);
        mentions.add(function.name + 1..function.start);
        next = function.end;
    }
    mentions.add(next..tokens.len() as u32);
    // Only what follows a function can call it, unless a declaration has mentioned it.
    let mut unreached = Vec::new();
    for function in inert.iter().rev() {
        if mentions.is_mentioned[tokens[function.name as usize].text.index()] {
            mentions.add(function.start..function.end);
        } else {
            unreached.push(*function);
        }
    }
    unreached.reverse();
    unreached
}

struct Mentions<'a> {
    tokens: &'a [Token],
    /// By symbol.
    is_mentioned: Vec<bool>,
}

impl Mentions<'_> {
    fn add(&mut self, range: Range<u32>) {
        for token in &self.tokens[range.start as usize..range.end as usize] {
            self.is_mentioned[token.text.index()] |= token.kind == TokenKind::Name;
        }
    }
}
