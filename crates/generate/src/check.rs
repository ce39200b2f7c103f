//! A program as a test file, which the suite runner compiles and runs on any route.

use std::fs;

use anyhow::Result;
use prismc_suite::{Job, Kind, Models, Pool, Route, Settings, TestFile, Verdict};

use crate::{Flavour, Program};

/// How the errors for a profile's limits start.
const TOO_LARGE: &str = "this shader needs ";

/// Threads may share it. The running program must have called [`prismc_suite::serve_if_worker`].
pub struct Checker {
    pool: Pool,
    models: Models,
    settings: Settings,
}

impl Checker {
    pub fn new(models: Models, settings: Settings) -> Self {
        Self { pool: Pool::default(), models, settings }
    }

    /// A program with as much of HLSL as the route takes.
    pub fn program(&self, seed: u64) -> Program {
        let flavour = match (self.models, self.settings.route) {
            (Models::Legacy, _) => Flavour::direct3d_9(seed),
            (Models::Classic, Route::Microsoft) => Flavour::Fxc,
            (Models::Classic, _) => Flavour::Model5,
            (Models::Modern, _) => Flavour::Model6,
        };
        Program::new(flavour, seed)
    }

    pub fn check(&self, program: &Program) -> Result<Verdict> {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, self.test_file(program))?;
        let file = TestFile { path: file.path().into(), kind: Kind::Script };
        let results = self.pool.run(&Job { file, models: self.models, settings: self.settings.clone() })?;
        anyhow::ensure!(!results.outcomes.is_empty(), "this route has no way for these models");
        let mut verdicts = results.outcomes.into_iter().map(|outcome| outcome.verdict);
        Ok(match verdicts.find(|verdict| *verdict != Verdict::Passed).unwrap_or(Verdict::Passed) {
            Verdict::Failed(failure) if failure.contains(TOO_LARGE) => {
                Verdict::Skipped("it is too large for its profile".into())
            }
            verdict => verdict,
        })
    }

    /// The smallest program that is found to fail in the same way.
    pub fn shrink(&self, program: Program, failure: &str) -> Program {
        let is_alike =
            |verdict| matches!(verdict, Verdict::Failed(other) if kind_of(&other) == kind_of(failure));
        program.shrink(|smaller| self.check(smaller).is_ok_and(is_alike))
    }

    /// In the format of `docs/testing.md`.
    pub fn test_file(&self, program: &Program) -> String {
        let requirements = match program.flavour {
            Flavour::Direct3d9(profile) => {
                &format!("shader model >= {}.0\nshader model < 4.0\nprofile {profile}", &profile[3..4])
            }
            Flavour::Model5 | Flavour::Fxc => "shader model >= 5.0\nshader model < 6.0",
            Flavour::Model6 => "shader model >= 6.0\narguments: -HV 2018",
        };
        let beyond = if self.settings.route == Route::Microsoft { "" } else { "beyond-fxc\n" };
        let results = program.results().expect("a program that is checked has results");
        let body = if program.flavour.has_integers() {
            dispatched(program, &results)
        } else {
            drawn(program, &results)
        };
        format!("[require]\n{requirements}\n{beyond}\n{body}")
    }
}

/// What failures of one kind share: the first error, without numbers, names and places.
pub fn kind_of(failure: &str) -> String {
    let line =
        failure.lines().find(|line| line.contains("error")).or(failure.lines().next()).unwrap_or_default();
    let words =
        line.split_whitespace().filter(|word| !word.contains(|character: char| character.is_ascii_digit()));
    words.collect::<Vec<_>>().join(" ")
}

fn dispatched(program: &Program, results: &[[u32; 4]]) -> String {
    let data: String = program.inputs.iter().map(|[x, y, z, w]| format!("{x} {y} {z} {w}\n")).collect();
    let probe = |(index, [x, y, z, w]): (usize, &[u32; 4])| {
        format!("probe uav 0 ({index}) u32({x}, {y}, {z}, {w})\n")
    };
    let probes: String = results.iter().enumerate().map(probe).collect();
    let buffer = format!("[uav 0]\nstride 16\nsize (buffer, {})\n{data}", results.len());
    format!("{buffer}\n[compute shader]\n{program}\n[test]\ndispatch 1 1 1\n{probes}")
}

fn drawn(program: &Program, results: &[[u32; 4]]) -> String {
    let floats = |lanes: &[u32; 4], separator| lanes.map(|lane| format!("{}.0", lane as i32)).join(separator);
    let draw = |(input, result)| {
        format!(
            "uniform 0 float4 {}\ndraw quad\nprobe (0, 0) f32({})\n",
            floats(input, " "),
            floats(result, ", ")
        )
    };
    let draws: String = program.inputs.iter().zip(results).map(draw).collect();
    // Rounding takes away what interpolation adds.
    let shaders = match program.flavour.is_vertex() {
        true => format!(
            "[vertex shader]\n{program}\n[pixel shader]\nfloat4 main(float4 t : TEXCOORD) : COLOR {{ return floor(t + 0.5); }}\n"
        ),
        false => format!("[pixel shader]\n{program}"),
    };
    format!("[rtv 0]\nsize (2d, 2, 2)\n\n{shaders}\n[test]\n{draws}")
}
