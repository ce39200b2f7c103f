//! Places in the source.
//!
//! All files and macro expansions of one compilation share one address space, so that a token
//! carries two numbers and no file name. The preprocessor's source map turns them back into files,
//! lines, and chains of includes and macros.

/// An address in the compilation's source. Zero is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(pub u32);

/// From a first token's start to a last token's end.
///
/// The ends may lie in different macro expansions, so `end` can be below `start`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    /// For what has no place in a text: options, and binary input, whose messages name an offset.
    pub const NONE: Span = Span { start: Position(0), end: Position(0) };

    /// From the start of `self` to the end of `last`.
    #[inline]
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Position> for Span {
    fn from(position: Position) -> Span {
        Span { start: position, end: position }
    }
}

/// The texts that positions point into, for debug information.
pub trait SourceLines {
    /// Each file's path and text.
    fn texts(&self) -> Vec<(&str, &str)>;

    /// The path and the line where the user wrote the code.
    fn line(&self, position: Position) -> Option<(&str, u32)>;
}
