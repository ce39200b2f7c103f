//! The IR's text form, validator and folds.

mod folding;
mod text;
mod validation;
