//! `cargo xtask package`: what users get from a registry or from git works outside the checkout.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::finish;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Also install the last commit from its git URL, and let cargo build each package by itself
    #[arg(long)]
    thorough: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    for file in ["shaders/lit.hlsl", "shaders/lights.hlsli", "cargo/build.rs", "cargo/src/main.rs"] {
        fs::create_dir_all(scratch.join(file).with_file_name(""))?;
        fs::copy(crate::workspace().join("examples").join(file), scratch.join(file))?;
    }
    unpack_packages(scratch, arguments.thorough)?;
    install_and_compile(scratch, &["--path", &format!("prismc-cli-{VERSION}")])?;
    println!("the command works, installed from its packages");
    build_script(scratch)?;
    println!("the build script works, and runs again when an include changes");
    if arguments.thorough {
        fs::remove_dir_all(scratch.join(".cargo"))?;
        let url = format!("file://{}", crate::workspace().display());
        install_and_compile(scratch, &["--locked", "--git", &url, "prismc-cli"])?;
        println!("the command works, installed from git");
    }
    Ok(ExitCode::SUCCESS)
}

/// Afterwards cargo, when run under `scratch`, takes the packages for the registry's.
fn unpack_packages(scratch: &Path, verify: bool) -> Result<()> {
    let metadata = cargo(crate::workspace(), &["metadata", "--no-deps", "--format-version=1"])?.0;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let published = packages.iter().filter(|package| package["publish"].is_null());
    let names: Vec<&str> = published.filter_map(|package| package["name"].as_str()).collect();

    let mut arguments = vec!["package", "--allow-dirty"];
    arguments.extend((!verify).then_some("--no-verify"));
    arguments.extend(names.iter().flat_map(|name| ["--package", name]));
    cargo(crate::workspace(), &arguments)?;

    let mut patches = String::from("[patch.crates-io]\n");
    for name in names {
        let archive = crate::workspace().join(format!("target/package/{name}-{VERSION}.crate"));
        finish(Command::new("tar").arg("-xmzf").arg(archive).current_dir(scratch))?;
        patches += &format!("{name} = {{ path = \"{name}-{VERSION}\" }}\n");
    }
    fs::create_dir(scratch.join(".cargo"))?;
    Ok(fs::write(scratch.join(".cargo/config.toml"), patches)?)
}

fn install_and_compile(scratch: &Path, origin: &[&str]) -> Result<()> {
    cargo(scratch, &[&["install", "--debug", "--force", "--root", "installed"], origin].concat())?;
    let mut prismc = Command::new(scratch.join("installed/bin/prismc"));
    prismc.args(["compile", "shaders/lit.hlsl", "-T", "ps_5_0", "-E", "Pixel", "-o", "lit.spv"]);
    finish(prismc.current_dir(scratch))?;
    prismc_testkit::validate(&fs::read(scratch.join("lit.spv"))?)
}

fn build_script(scratch: &Path) -> Result<()> {
    let manifest = fs::read_to_string(crate::workspace().join("examples/cargo/Cargo.toml"))?;
    let from_registry =
        manifest.replace("path = \"../../crates/prismc\"", &format!("version = \"{VERSION}\""));
    fs::write(scratch.join("cargo/Cargo.toml"), from_registry)?;
    let run = || cargo(&scratch.join("cargo"), &["run"]);
    let (first, (_, unchanged)) = (run()?.0, run()?);
    ensure!(!unchanged.contains("Compiling"), "it was built again without a change:\n{unchanged}");
    let include = scratch.join("shaders/lights.hlsli");
    fs::write(&include, fs::read_to_string(&include)?.replace(" * falloff * falloff", ""))?;
    let (second, changed) = run()?;
    ensure!(changed.matches("Compiling").count() == 1 && second != first, "no single rebuild:\n{changed}");
    Ok(())
}

fn cargo(folder: &Path, arguments: &[&str]) -> Result<(String, String)> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.env("CARGO_TARGET_DIR", crate::workspace().join("target")).env("CARGO_PROFILE_DEV_DEBUG", "false");
    finish(cargo.args(arguments).env("CARGO_TERM_COLOR", "never").current_dir(folder))
}
