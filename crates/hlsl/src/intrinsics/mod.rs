//! The built-in functions, and the methods of built-in objects.
//!
//! Each overload is a [`Row`] of [`table`]: a signature written as text, the scalars that its `T` may
//! be, where it exists, and the [`Action`] that lowering takes. The text is parsed, and the names are
//! hashed, when prismc itself is compiled.

mod action;
pub(crate) mod arithmetic;
mod fold;
mod index;
mod resolve;
mod row;
mod signature;
mod table;

use smallvec::SmallVec;

use crate::Dialect;
use crate::tree::{Direction, IntrinsicId, Object, TypeId};
pub(crate) use action::*;
pub(crate) use fold::fold;
pub(crate) use row::Row;

/// The methods that stand for `texture[coordinate]` on a read-only texture or typed buffer,
/// `texture.mips[level][coordinate]` and `texture.sample[index][coordinate]`.
pub(crate) const SUBSCRIPT: &str = "operator[]";
pub(crate) const MIPS: &str = "mips[][]";
pub(crate) const SAMPLE: &str = "sample[][]";

/// The rows of one name that a call may choose from. There is at least one.
#[derive(Clone, Debug)]
pub(crate) struct Overloads {
    rows: SmallVec<[IntrinsicId; 4]>,
    object: Option<Object>,
}

/// An argument, before any conversion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub ty: TypeId,
    /// Whether it is a literal that takes its type from the other arguments.
    pub is_weak: bool,
}

/// The overload that a call means.
#[derive(Clone, Debug)]
pub(crate) struct Resolution {
    pub intrinsic: IntrinsicId,
    /// One for each argument. What isn't `In` must be a place that can be stored to.
    pub parameters: SmallVec<[(TypeId, Direction); 8]>,
    pub result: TypeId,
}

/// The function called `name`, which has its namespace: `vk::RawBufferLoad`.
pub(crate) fn function(name: &str, dialect: &Dialect) -> Option<Overloads> {
    overloads(None, name, dialect)
}

pub(crate) fn method(object: Object, name: &str, dialect: &Dialect) -> Option<Overloads> {
    overloads(Some(object), name, dialect)
}

/// A name comes once for each of its overloads.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    names(None)
}

pub(crate) fn method_names(object: Object) -> impl Iterator<Item = &'static str> {
    names(Some(object)).filter(|name| !name.ends_with(']'))
}

fn names(object: Option<Object>) -> impl Iterator<Item = &'static str> {
    index::rows().filter(move |row| row.belongs_to(object)).map(|row| row.signature.name)
}

fn overloads(object: Option<Object>, name: &str, dialect: &Dialect) -> Option<Overloads> {
    let exists = |id: &IntrinsicId| id.row().belongs_to(object) && id.row().is_in(dialect);
    let rows: SmallVec<_> = index::named(name).filter(exists).collect();
    (!rows.is_empty()).then_some(Overloads { rows, object })
}
