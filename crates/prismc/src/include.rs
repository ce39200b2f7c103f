//! How `#include` reaches the caller's files.

use std::io;

use crate::Source;

/// Finds the files that `#include` names. prismc itself opens none.
///
/// A closure will do:
///
/// ```
/// use prismc::{Include, Source};
///
/// let common = Source::new("common.hlsli", "static const float PI = 3.14159265;");
/// let mut includes = |include: &Include| match include.name {
///     "common.hlsli" => Ok(common.clone()),
///     _ => Err(std::io::ErrorKind::NotFound.into()),
/// };
/// # let _: &mut dyn prismc::Includes = &mut includes;
/// ```
pub trait Includes {
    /// Returns the file, or the reason that the diagnostic is to give.
    ///
    /// Return a clone of the same [`Source`] whenever a file is asked for again, in this compilation
    /// or another: work that was done on it is then shared.
    fn find(&mut self, include: &Include<'_>) -> io::Result<Source>;
}

impl<F: FnMut(&Include<'_>) -> io::Result<Source>> Includes for F {
    fn find(&mut self, include: &Include<'_>) -> io::Result<Source> {
        self(include)
    }
}

/// One `#include` directive.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Include<'a> {
    /// The name as it is written, with any backslashes.
    pub name: &'a str,
    /// Whether the name stands between `<` and `>`.
    pub angled: bool,
    /// The files that are open, from the main source to the one that holds the directive.
    pub includers: &'a [Source],
}

/// Refuses every `#include`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn find(&mut self, _: &Include<'_>) -> io::Result<Source> {
        Err(io::Error::new(io::ErrorKind::NotFound, "this compilation has no includes"))
    }
}
