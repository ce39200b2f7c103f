//! Conditions such as `sm>=4 & !llvmpipe | sm<2`, where `&` binds tighter than `|`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use anyhow::{Context, Result, ensure};
use prismc_base::Model;

/// Alternatives, each a list of terms that must all hold.
#[derive(Clone, Debug)]
pub(crate) struct Condition(Vec<Vec<Term>>);

#[derive(Clone, Debug)]
enum Term {
    /// The shader model compares with this one in one of these ways.
    Model(&'static [Ordering], Model),
    Tag(String),
    Not(Box<Term>),
}

/// Longer spellings come first.
const RELATIONS: [(&str, &[Ordering]); 5] =
    [(">=", &[Greater, Equal]), ("<=", &[Less, Equal]), ("==", &[Equal]), (">", &[Greater]), ("<", &[Less])];

impl Condition {
    pub(crate) fn always() -> Self {
        Self(vec![Vec::new()])
    }

    pub(crate) fn never() -> Self {
        Self(Vec::new())
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let terms = |alternative: &str| alternative.split('&').map(Term::parse).collect();
        Ok(Self(text.split('|').map(terms).collect::<Result<_>>()?))
    }

    pub(crate) fn or(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// A tag that isn't among `tags` is false.
    pub(crate) fn holds(&self, model: Model, tags: &[String]) -> bool {
        self.0.iter().any(|terms| terms.iter().all(|term| term.holds(model, tags)))
    }
}

impl Term {
    fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        ensure!(!text.is_empty(), "a condition lacks a term");
        if let Some(rest) = text.strip_prefix('!') {
            return Ok(Term::Not(Box::new(Term::parse(rest)?)));
        }
        let comparison = text.strip_prefix("sm").and_then(|rest| {
            RELATIONS.iter().find_map(|(sign, orders)| Some((*orders, rest.trim().strip_prefix(sign)?)))
        });
        Ok(match comparison {
            Some((orders, model)) => Term::Model(orders, parse_model(model)?),
            None => Term::Tag(text.into()),
        })
    }

    fn holds(&self, model: Model, tags: &[String]) -> bool {
        match self {
            Term::Model(orders, bound) => orders.contains(&model.cmp(bound)),
            Term::Tag(tag) => tags.contains(tag),
            Term::Not(term) => !term.holds(model, tags),
        }
    }
}

/// Reads `4` or `4.1`.
pub(crate) fn parse_model(text: &str) -> Result<Model> {
    let (major, minor) = text.trim().split_once('.').unwrap_or((text.trim(), "0"));
    let model = major.parse().ok().zip(minor.parse().ok()).map(|(major, minor)| Model(major, minor));
    model.with_context(|| format!("`{text}` is no shader model"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str, model: Model) -> bool {
        Condition::parse(text).unwrap().holds(model, &["vulkan".into()])
    }

    #[test]
    fn and_binds_tighter_than_or() {
        assert!(holds("vulkan | metal & sm>=6", Model(4, 0)));
        assert!(!holds("metal | vulkan & sm>=6", Model(4, 0)));
    }

    #[test]
    fn models_compare_by_minor_number_too() {
        assert!(holds("sm<4.1 & !metal", Model(4, 0)));
        assert!(!holds("sm<4.1", Model(4, 1)));
        assert!(Condition::parse("sm>=four").is_err());
    }
}
