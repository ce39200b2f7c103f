//! Which HLSL a source is read as.

use prismc_base::{Model, Profile};

use crate::tree::{Majority, Scalar};

/// The language version. FXC's language comes before those that `-HV` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Fxc,
    V2016,
    V2017,
    V2018,
    V2021,
    V202x,
}

impl Version {
    /// What `-HV` calls it.
    pub fn name(self) -> &'static str {
        ["fxc", "2016", "2017", "2018", "2021", "202x"][self as usize]
    }
}

/// Every choice that changes what a source means, or whether it is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub profile: Profile,
    pub version: Version,
    /// `-Zpr` or `-Zpc`, until a `#pragma pack_matrix`.
    pub majority: Majority,
    /// `-enable-16bit-types`: `half` and the minimum precision types are 16 bits wide.
    pub native_16_bit: bool,
    /// `-Gec`: uniforms can be assigned to.
    pub backwards_compatible: bool,
    /// `-Ges`: the syntax of Direct3D 9 is refused.
    pub strict: bool,
    /// Refuse all that Microsoft's compiler for this version refuses, even where the meaning is clear.
    pub fxc_limits: bool,
}

impl Dialect {
    /// What Microsoft's compiler for `profile` takes when it is given no flags.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            version: if profile.model >= Model(6, 0) { Version::V2021 } else { Version::Fxc },
            majority: Majority::Column,
            native_16_bit: false,
            backwards_compatible: false,
            strict: false,
            fxc_limits: false,
        }
    }

    pub(crate) fn is_fxc(&self) -> bool {
        self.version == Version::Fxc
    }

    /// Whether to refuse something that has a clear meaning because FXC does.
    pub(crate) fn refuses_as_fxc(&self) -> bool {
        self.fxc_limits && self.is_fxc()
    }

    /// Whether to refuse something that has a clear meaning because DXC does.
    pub(crate) fn refuses_as_dxc(&self) -> bool {
        self.is_limited() && !self.is_fxc()
    }

    /// Whether to refuse what Microsoft's compiler for this version refuses. Model 6 has no other dialect
    /// than DXC's, so there it takes no flag.
    pub(crate) fn is_limited(&self) -> bool {
        self.fxc_limits || self.profile.model >= Model(6, 0)
    }

    /// Whether `&&`, `||` and `?:` take scalars and evaluate only the operands that they need.
    pub(crate) fn short_circuits(&self) -> bool {
        self.version >= Version::V2021
    }

    /// Whether a variable declared by a `for` lives on after the loop.
    pub(crate) fn leaks_loop_variables(&self) -> bool {
        self.version < Version::V2021
    }

    /// Whether a literal without a suffix takes its type from where it is used.
    pub(crate) fn has_weak_literals(&self) -> bool {
        self.version < Version::V202x
    }

    /// The type that the name of `scalar` stands for.
    pub(crate) fn native(&self, scalar: Scalar) -> Scalar {
        match scalar {
            Scalar::Half | Scalar::Min16Float | Scalar::Min10Float if self.native_16_bit => Scalar::Float16,
            Scalar::Min16Int | Scalar::Min12Int if self.native_16_bit => Scalar::Int16,
            Scalar::Min16Uint if self.native_16_bit => Scalar::Uint16,
            _ => scalar,
        }
    }
}
