//! What to run, and what came of it.

use std::fmt;
use std::path::PathBuf;

use clap::ValueEnum;
use prismc_base::Model;
use prismc_testkit::Unsupported;
use serde::{Deserialize, Serialize};

use crate::TestFile;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub file: TestFile,
    pub models: Models,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Settings {
    /// The way from HLSL to the device
    #[arg(long, value_enum, default_value_t)]
    pub route: Route,
    /// What runs the shaders
    #[arg(long, value_enum, default_value_t)]
    pub api: Api,
    /// A further flag for the step that writes SPIR-V, such as -Zi
    #[arg(long = "spirv-flag", value_name = "FLAG", allow_hyphen_values = true)]
    pub spirv_flags: Vec<String>,
    /// Write each failing test's shaders here, with the commands that compile them
    #[arg(long, value_name = "FOLDER")]
    pub save: Option<PathBuf>,
    /// Build OpenCL kernels only with this `-O` [default: with 2 and with 0]
    #[arg(long, value_name = "LEVEL")]
    pub clang_level: Option<u8>,
    /// The tool that runs Microsoft's compilers [default: ../shared/tools/reference]
    #[arg(long, value_name = "PROGRAM")]
    pub reference: Option<PathBuf>,
}

/// A generation of shader models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Models {
    #[value(name = "sm2-3")]
    Legacy,
    #[value(name = "sm4-5")]
    Classic,
    #[value(name = "sm6")]
    Modern,
}

impl Models {
    /// The first and the last.
    pub(crate) fn range(self) -> (Model, Model) {
        match self {
            Models::Legacy => (Model(2, 0), Model(3, 0)),
            Models::Classic => (Model(4, 0), Model(5, 1)),
            Models::Modern => (Model(6, 0), Model(6, 8)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Route {
    /// HLSL to SPIR-V
    #[default]
    Direct,
    /// HLSL to our Direct3D bytecode, and that to SPIR-V
    Bytecode,
    /// HLSL to Microsoft's bytecode, and that to SPIR-V
    Microsoft,
    /// HLSL to SPIR-V, and that to SPIR-V again
    RoundTrip,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Api {
    /// Runs SPIR-V
    #[default]
    Vulkan,
    /// Wine's Direct3D 11, which runs the bytecode of models 4.0 to 5.0 as it is
    D3d11,
    /// Wine's Direct3D 9, likewise for models 2 and 3
    D3d9,
}

impl Settings {
    /// Whether shaders of these models have a way to the device.
    pub(crate) fn reaches(&self, models: Models) -> bool {
        let has_bytecode = matches!(self.route, Route::Bytecode | Route::Microsoft);
        match self.api {
            Api::Vulkan => (self.route, models) != (Route::Bytecode, Models::Modern),
            Api::D3d11 => has_bytecode && models == Models::Classic,
            Api::D3d9 => has_bytecode && models == Models::Legacy,
        }
    }
}

/// A value's name on the command line.
pub(crate) fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().into()
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", name_of(self.models), name_of(self.settings.route))?;
        match self.settings.api {
            Api::Vulkan => Ok(()),
            api => write!(formatter, " {}", name_of(api)),
        }
    }
}

/// One test's result.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Where the test starts.
    pub line: usize,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    Failed(String),
    Skipped(String),
}

/// The error of a test that can't be run, through no fault of the compiler's.
#[derive(Debug)]
pub(crate) struct Skip(pub(crate) String);

impl fmt::Display for Skip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Skip {}

pub(crate) fn is_skip(error: &anyhow::Error) -> bool {
    error.is::<Skip>() || error.is::<Unsupported>()
}

/// The first failure of two parts of a test, or without one the first skip.
pub(crate) fn worse(earlier: anyhow::Result<()>, later: anyhow::Result<()>) -> anyhow::Result<()> {
    match (earlier, later) {
        (Err(skip), Err(failure)) if is_skip(&skip) && !is_skip(&failure) => Err(failure),
        (earlier, later) => earlier.and(later),
    }
}

impl From<anyhow::Result<()>> for Verdict {
    fn from(result: anyhow::Result<()>) -> Self {
        match result {
            Ok(()) => Verdict::Passed,
            Err(error) if is_skip(&error) => Verdict::Skipped(error.root_cause().to_string()),
            Err(error) => Verdict::Failed(format!("{error:#}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn a_failure_outweighs_a_skip_on_either_side() {
        let (skip, failure) = (|| Err(anyhow!(Skip("skip".into()))), || Err(anyhow!("failure")));
        assert_eq!(Verdict::from(worse(skip(), failure())), Verdict::Failed("failure".into()));
        assert_eq!(Verdict::from(worse(failure(), skip())), Verdict::Failed("failure".into()));
        assert_eq!(Verdict::from(worse(skip(), Ok(()))), Verdict::Skipped("skip".into()));
    }
}
