//! Profile names.

use std::fmt;
use std::str::FromStr;

use crate::{Diagnostic, Error, Format};

/// A shader stage and a shader model, parsed from a name such as `ps_5_0`.
///
/// `rootsig_1_0` and `rootsig_1_1` compile no shader, but the root signature in the macro that
/// [`Options::entry`](crate::Options::entry) names.
///
/// ```
/// let profile: prismc::Profile = "cs_5_1".parse()?;
/// assert_eq!(profile.to_string(), "cs_5_1");
/// assert!("fx_5_0".parse::<prismc::Profile>().is_err());
/// # Ok::<(), prismc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Shader(prismc_base::Profile),
    RootSignature(RootSignatureVersion),
}

/// A version of Direct3D 12's root signatures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RootSignatureVersion {
    /// What every release of Direct3D 12 reads.
    V1_0,
    /// Adds the flags of descriptors.
    #[default]
    V1_1,
}

pub(crate) const ROOT_SIGNATURE_VERSIONS: &[(&str, RootSignatureVersion)] =
    &[("rootsig_1_0", RootSignatureVersion::V1_0), ("rootsig_1_1", RootSignatureVersion::V1_1)];

impl Profile {
    /// The bytecode that Direct3D takes for it.
    pub fn bytecode(self) -> Format {
        match self.shader().map(|profile| profile.model.0) {
            Some(..4) => Format::D3dbc,
            Some(4 | 5) | None => Format::Dxbc,
            Some(_) => Format::Dxil,
        }
    }

    /// The version, if this is a profile of root signatures.
    pub fn root_signature(self) -> Option<RootSignatureVersion> {
        if let Kind::RootSignature(version) = self.0 { Some(version) } else { None }
    }

    pub(crate) fn shader(self) -> Option<prismc_base::Profile> {
        if let Kind::Shader(profile) = self.0 { Some(profile) } else { None }
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if let Some(&(_, version)) =
            ROOT_SIGNATURE_VERSIONS.iter().find(|row| row.0.eq_ignore_ascii_case(name))
        {
            return Ok(Self(Kind::RootSignature(version)));
        }
        let profile = prismc_base::Profile::parse(name).map_err(|error| Diagnostic::of_options(*error))?;
        Ok(Self(Kind::Shader(profile)))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Shader(profile) => profile.fmt(formatter),
            Kind::RootSignature(version) => formatter.write_str(ROOT_SIGNATURE_VERSIONS[version as usize].0),
        }
    }
}
