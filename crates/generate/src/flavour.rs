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
    /// A small shader for this profile of Direct3D 9, with floats alone.
    Direct3d9(&'static str),
}

/// Each has rules of its own for swizzles, selects or control flow.
const DIRECT3D_9: [&str; 8] =
    ["ps_3_0", "ps_2_b", "vs_3_0", "ps_2_a", "ps_3_0", "vs_2_a", "ps_2_b", "vs_2_0"];

impl Flavour {
    /// The profiles take turns.
    pub(crate) fn direct3d_9(seed: u64) -> Flavour {
        Flavour::Direct3d9(DIRECT3D_9[seed as usize % DIRECT3D_9.len()])
    }

    /// Whether a computed value may end a loop.
    pub(crate) fn has_dynamic_loops(self) -> bool {
        !matches!(self, Flavour::Direct3d9("ps_2_a" | "ps_2_b" | "vs_2_0"))
    }

    pub(crate) fn is_vertex(self) -> bool {
        matches!(self, Flavour::Direct3d9(profile) if profile.starts_with("vs"))
    }

    /// The kind of inputs, results and counters.
    pub(crate) fn word(self) -> Kind {
        if self.has_integers() { Kind::Uint } else { Kind::Float }
    }

    pub(crate) fn kinds(self) -> &'static [Kind] {
        match self {
            Flavour::Direct3d9(_) => &[Kind::Float, Kind::Float, Kind::Float, Kind::Bool],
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

    pub(crate) fn has_integers(self) -> bool {
        !matches!(self, Flavour::Direct3d9(_))
    }

    /// In FXC's dialect, a signed constant that overflows is the least `int`.
    pub(crate) fn wraps_constants(self) -> bool {
        self == Flavour::Model6
    }

    /// Whether a `continue` or a `return` may leave a switch in a loop, a switch may have only a
    /// default, and a store may index a vector or a matrix at run time.
    pub(crate) fn goes_beyond_fxc(self) -> bool {
        matches!(self, Flavour::Model5 | Flavour::Model6)
    }
}
