//! What a back end can take, as the passes need to know it.

use crate::{Op, Type};

#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Whether an op with this result type is to be replaced by [`Builder::expand`](crate::Builder::expand).
    pub expands: fn(Op, Type) -> bool,
    /// Whether the target leaves Direct3D's corner cases undefined.
    pub spell_out_corner_cases: bool,
    /// Whether an entry point may return before its end.
    pub returns: bool,
    /// Whether a case may fall through. If not, it gets a copy of the next.
    pub fallthrough: bool,
    pub flattening: Flattening,
    /// How deep constructs may nest.
    pub nesting: usize,
}

/// Which branches become selects, of those that can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flattening {
    Never,
    /// Those that take derivatives where pixels part ways, unless they ask to stay branches.
    Derivatives,
    /// Those, and the ones that are small or ask for it.
    Small,
}
