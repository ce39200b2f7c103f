//! Shader stages, shader models, and the profile names that pair them.

use std::fmt;

use crate::{Diagnostic, Result, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Compute,
    Amplification,
    Mesh,
}

/// Each stage, the prefix of its profiles, its name, and the first model that has it.
const STAGES: [(Stage, &str, &str, Model); 8] = [
    (Stage::Vertex, "vs", "vertex", Model(1, 1)),
    (Stage::Hull, "hs", "hull", Model(5, 0)),
    (Stage::Domain, "ds", "domain", Model(5, 0)),
    (Stage::Geometry, "gs", "geometry", Model(4, 0)),
    (Stage::Pixel, "ps", "pixel", Model(1, 1)),
    (Stage::Compute, "cs", "compute", Model(4, 0)),
    (Stage::Amplification, "as", "amplification", Model(6, 5)),
    (Stage::Mesh, "ms", "mesh", Model(6, 5)),
];

impl Stage {
    /// What the names of the stage's profiles start with: `ps`.
    pub fn prefix(self) -> &'static str {
        STAGES[self as usize].1
    }

    pub fn name(self) -> &'static str {
        STAGES[self as usize].2
    }

    pub fn from_prefix(prefix: &str) -> Option<Stage> {
        STAGES.iter().find(|row| row.1 == prefix).map(|row| row.0)
    }
}

/// A shader model, as major and minor number: `model >= Model(5, 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Model(pub u8, pub u8);

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}

/// What a profile's name says beyond its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Plain,
    /// `vs_2_a` and `ps_2_a`.
    A,
    /// `ps_2_b`.
    B,
    Level9_1,
    Level9_3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub stage: Stage,
    pub model: Model,
    pub variant: Variant,
}

impl Profile {
    pub const fn new(stage: Stage, model: Model) -> Self {
        Self { stage, model, variant: Variant::Plain }
    }

    /// Reads a name such as `ps_5_0`, in any letter case.
    pub fn parse(name: &str) -> Result<Profile> {
        let lowercase = name.to_ascii_lowercase();
        let (prefix, version) = lowercase.split_once('_').unwrap_or_default();
        let unsupported = |what: &str, help: &str| {
            let message = format!("{what} such as `{name}` are not supported");
            Diagnostic::unsupported(Span::NONE, message).with_help(help)
        };
        let one_entry = "compile one entry point with its stage's profile, as in `-T ps_5_0 -E NAME`";
        match prefix {
            "fx" => Err(unsupported("effect profiles", one_entry)),
            "lib" => Err(unsupported("library profiles", one_entry)),
            _ => Self::from_parts(prefix, version).ok_or_else(|| {
                Diagnostic::error(Span::NONE, format!("`{name}` is not a shader profile"))
                    .with_code(3506)
                    .with_help("a profile is a stage and a model, such as `vs_4_0`, `ps_5_0` or `cs_5_1`")
            }),
        }
    }

    fn from_parts(prefix: &str, version: &str) -> Option<Profile> {
        let stage = Stage::from_prefix(prefix)?;
        let (model, variant) = match (stage, version) {
            (Stage::Vertex | Stage::Pixel, "2_a") => (Model(2, 0), Variant::A),
            (Stage::Pixel, "2_b") => (Model(2, 0), Variant::B),
            (Stage::Vertex | Stage::Pixel, "4_0_level_9_1") => (Model(4, 0), Variant::Level9_1),
            (Stage::Vertex | Stage::Pixel, "4_0_level_9_3") => (Model(4, 0), Variant::Level9_3),
            _ => match *version.as_bytes() {
                [major @ b'1'..=b'6', b'_', minor @ b'0'..=b'9'] => {
                    (Model(major - b'0', minor - b'0'), Variant::Plain)
                }
                _ => return None,
            },
        };
        let last_minor = match model.0 {
            1 if stage == Stage::Pixel => 4,
            2 | 3 => 0,
            6 => 8,
            _ => 1,
        };
        let exists = model >= STAGES[stage as usize].3 && model.1 <= last_minor;
        exists.then_some(Profile { stage, model, variant })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, Model(major, minor)) = (self.stage.prefix(), self.model);
        match self.variant {
            Variant::Plain => write!(formatter, "{prefix}_{major}_{minor}"),
            Variant::A => write!(formatter, "{prefix}_{major}_a"),
            Variant::B => write!(formatter, "{prefix}_{major}_b"),
            Variant::Level9_1 => write!(formatter, "{prefix}_{major}_{minor}_level_9_1"),
            Variant::Level9_3 => write!(formatter, "{prefix}_{major}_{minor}_level_9_3"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    #[test]
    fn names_print_as_they_parse() {
        for name in ["vs_1_1", "ps_1_4", "ps_2_b", "vs_4_0_level_9_3", "cs_4_1", "hs_5_1", "ms_6_5"] {
            assert_eq!(Profile::parse(name).unwrap().to_string(), name);
        }
    }

    #[test]
    fn profiles_that_never_existed_are_refused() {
        for name in ["", "ps", "hs_4_0", "vs_2_b", "ps_3_1", "ms_6_0", "ps_7_0", "gs_4_0_level_9_1"] {
            assert_eq!(Profile::parse(name).unwrap_err().cause, Cause::Input, "{name}");
        }
    }

    #[test]
    fn effects_are_refused_as_unsupported() {
        assert_eq!(Profile::parse("fx_5_0").unwrap_err().cause, Cause::Unsupported);
    }
}
