//! Carries out a file's commands.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use prismc_testkit::{Shader, Unsupported};

use super::execute::{Addressing, HEAP_FLAGS, execute};
use super::file::{Command, File};
use super::pipeline::Pipeline;
use super::{checks, features};
use crate::Route;
use crate::job::Skip;
use crate::script::Code;
use crate::toolchain::{Files, Request};
use crate::worker::Session;

pub(super) fn run(file: &File<'_>, session: &mut Session) -> Result<()> {
    let commands = file.commands(features::on_vulkan)?;
    let addressing = addressing(file, session.job.settings.route);
    let (mut compiled, mut is_checked_at_all) = (HashMap::new(), false);
    for command in commands {
        match command {
            Command::Compile { profile, flags, source, output } => {
                let code = Code::Hlsl(file.part(source)?.into_bytes());
                let (flags, spirv_flags) = sort_flags(flags, addressing, file.mentions("HeapIndex"));
                let request = Request {
                    code,
                    profile,
                    flags,
                    spirv_flags,
                    is_held_to_fxc: false,
                    includes: Files::default(),
                };
                compiled.insert(
                    output,
                    Shader::new(profile.stage, session.toolchain.build(&request)?.code.clone()),
                );
            }
            Command::Execute { pipeline, shaders, is_checked } => {
                if let Some(condition) = features::lacking(file, session.device) {
                    bail!(Unsupported(format!("what `{}` asks for", condition.trim())));
                }
                let is_rooted = file.mentions("RootParameters:") || file.mentions("StaticSampler(");
                ensure!(!is_rooted, Skip("the file binds through a root signature".into()));
                let pipeline = Pipeline::parse(&file.part(pipeline)?)?;
                let shader =
                    |name| compiled.get(name).cloned().with_context(|| format!("nothing makes `{name}`"));
                let shaders = shaders.into_iter().map(shader).collect::<Result<_>>()?;
                let contents = execute(&pipeline, shaders, addressing, session.device)?;
                pipeline
                    .results
                    .iter()
                    .try_for_each(|result| checks::compare(&pipeline, &contents, result))?;
                if is_checked {
                    checks::match_lines(file, &checks::print(&pipeline, &contents))?;
                }
                is_checked_at_all |= is_checked || !pipeline.results.is_empty();
            }
            Command::Foreign(subject) => bail!(Skip(format!("the file goes on to test {subject}"))),
        }
    }
    ensure!(is_checked_at_all, Skip("the file expects no result".into()));
    Ok(())
}

/// A file's Vulkan bindings are those that `dxc -spirv` gives. Where it has none, or says that they don't
/// fit that compiler, the registers count, under Direct3D's conventions.
fn addressing(file: &File<'_>, route: Route) -> Addressing {
    let fits_dxc =
        file.mentions("VulkanBinding") && (file.mentions("vk::") || !features::fails_with_dxc(file));
    let has_registers = !file.mentions("RootParameters:");
    if route == Route::Microsoft || has_registers && !fits_dxc {
        Addressing::Registers
    } else {
        Addressing::Bindings
    }
}

/// Gives those for the compiler that reads the HLSL, and those for the step that writes SPIR-V.
fn sort_flags(given: Vec<String>, addressing: Addressing, has_heaps: bool) -> (Vec<String>, Vec<String>) {
    let (mut late, mut early): (Vec<_>, Vec<_>) =
        given.into_iter().partition(|flag| flag.ends_with("reconvergence"));
    match addressing {
        Addressing::Bindings => early.push("--conventions=dxc".into()),
        Addressing::Registers => early.retain(|flag| !flag.starts_with("-fvk") && !flag.starts_with("-fspv")),
    }
    late.extend(HEAP_FLAGS.iter().filter(|_| has_heaps).map(|&flag| flag.into()));
    (early, late)
}
