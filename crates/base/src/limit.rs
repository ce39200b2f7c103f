//! Stated limits. Each crate declares its own, and `docs/limits.md` lists them.

use crate::{Diagnostic, Error, Result, Span};

/// The most of something that prismc takes on.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// A plural that reads well after a number: "nested includes".
    pub subject: &'static str,
    pub maximum: usize,
}

impl Limit {
    pub const fn new(subject: &'static str, maximum: usize) -> Self {
        Self { subject, maximum }
    }

    #[inline]
    pub fn check(&self, amount: usize, span: impl Into<Span>) -> Result<()> {
        if amount > self.maximum { Err(self.exceeded(span.into())) } else { Ok(()) }
    }

    #[cold]
    pub fn exceeded(&self, span: Span) -> Error {
        Diagnostic::limit(span, format!("exceeded the limit of {} {}", self.maximum, self.subject))
    }
}

/// A running total that is held to a [`Limit`].
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    limit: Limit,
    spent: usize,
}

impl Budget {
    pub const fn new(limit: Limit) -> Self {
        Self { limit, spent: 0 }
    }

    #[inline]
    pub fn spend(&mut self, amount: usize, span: impl Into<Span>) -> Result<()> {
        self.spent = self.spent.saturating_add(amount);
        self.limit.check(self.spent, span)
    }

    pub fn spent(&self) -> usize {
        self.spent
    }
}
