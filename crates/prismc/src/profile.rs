//! Profile names.

use std::fmt;
use std::str::FromStr;

use crate::{Diagnostic, Error, Format};

/// A shader stage and a shader model, parsed from a name such as `ps_5_0`.
///
/// ```
/// let profile: prismc::Profile = "cs_5_1".parse()?;
/// assert_eq!(profile.to_string(), "cs_5_1");
/// assert!("fx_5_0".parse::<prismc::Profile>().is_err());
/// # Ok::<(), prismc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile(pub(crate) prismc_base::Profile);

impl Profile {
    /// The bytecode that Direct3D takes for it.
    pub fn bytecode(self) -> Format {
        match self.0.model.0 {
            ..4 => Format::D3dbc,
            4 | 5 => Format::Dxbc,
            _ => Format::Dxil,
        }
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        prismc_base::Profile::parse(name).map(Self).map_err(|error| Diagnostic::of_options(*error).into())
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
