//! The parts of HLSL that a program may use.

use crate::program::Kind;

/// Which compilers and profiles a program is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    /// A compute shader of model 5, with all that has a clear meaning there.
    Model5,
    /// The same, less what FXC refuses or is known to get wrong.
    Fxc,
    /// A compute shader of model 6, where a case may fall through to the next.
    Model6,
    /// A small pixel shader of model 3, with floats alone and no index that varies.
    Model3,
}

impl Flavour {
    /// The kind of inputs, results and counters.
    pub(crate) fn word(self) -> Kind {
        if self == Flavour::Model3 { Kind::Float } else { Kind::Uint }
    }

    pub(crate) fn kinds(self) -> &'static [Kind] {
        match self {
            Flavour::Model3 => &[Kind::Float, Kind::Float, Kind::Float, Kind::Bool],
            _ => &[
                Kind::Uint,
                Kind::Uint,
                Kind::Uint,
                Kind::Int,
                Kind::Int,
                Kind::Float,
                Kind::Float,
                Kind::Bool,
            ],
        }
    }

    /// Whether there are integers, and with them switches and indices that vary.
    pub(crate) fn has_integers(self) -> bool {
        self != Flavour::Model3
    }

    /// Whether a `continue` or a `return` may leave a switch in a loop, a switch may have only a
    /// default, and a store may index a vector or a matrix at run time.
    pub(crate) fn goes_beyond_fxc(self) -> bool {
        matches!(self, Flavour::Model5 | Flavour::Model6)
    }
}
