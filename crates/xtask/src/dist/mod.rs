//! `cargo xtask dist`: the C libraries, in target/dist.
//!
//! Each is a static library from cargo, which the C compiler then links with its name and its list of exports. For
//! Windows that takes MinGW in place of Microsoft's SDK.

mod check;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use crate::install;
use crate::process::finish;

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const MINGW: &str = "x86_64-w64-mingw32-gcc";
const DLL: &str = "d3dcompiler_47.dll";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Then build C programs against them, and run those
    #[arg(long)]
    check: bool,
    /// The cargo profile
    #[arg(long, default_value = "release")]
    profile: String,
    /// Compare the DLL's answers with those of this one
    #[arg(long, value_name = "DLL", requires = "check")]
    microsoft: Option<PathBuf>,
}

pub(crate) fn run(Arguments { check, profile, microsoft }: Arguments) -> Result<ExitCode> {
    ensure!(cfg!(target_os = "linux"), "this runs on Linux; docs/c-api.md says how to build elsewhere");
    install::require(install::MINGW)?;
    let dist = crate::workspace().join("target/dist");
    fs::create_dir_all(&dist)?;

    let (archive, folder) = (static_library("capi", &profile, None)?, source("capi"));
    link_shared(&archive, &folder, &dist, "libprismc.so.0")?;
    fs::copy(archive, dist.join("libprismc.a"))?;
    fs::copy(folder.join("include/prismc.h"), dist.join("prismc.h"))?;
    let description = fs::read_to_string(folder.join("link/prismc.pc.in"))?;
    fs::write(dist.join("prismc.pc"), description.replace("@VERSION@", env!("CARGO_PKG_VERSION")))?;

    link_shared(
        &static_library("d3dcompiler", &profile, None)?,
        &source("d3dcompiler"),
        &dist,
        "libvkd3d-utils.so.1",
    )?;
    link_dll(&static_library("d3dcompiler", &profile, Some(WINDOWS))?, &dist)?;
    println!("the libraries are in {}", dist.display());
    if check {
        check::run(&dist, microsoft.as_deref())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn source(name: &str) -> PathBuf {
    crate::workspace().join("crates").join(name)
}

fn static_library(name: &str, profile: &str, target: Option<&str>) -> Result<PathBuf> {
    let output = crate::workspace().join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["rustc", "--lib", "--crate-type=staticlib", "--profile", profile, "--target-dir"])
        .arg(&output);
    cargo.args(target.map(|target| format!("--target={target}"))).current_dir(source(name));
    if target.is_some() {
        // Unlike `RUSTFLAGS`, this takes a path with spaces.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", windows_sysroot()?.display()));
    }
    ensure!(cargo.status().context("can't start cargo")?.success(), "prismc-{name} doesn't build");
    let file = if target.is_some() { format!("prismc_{name}.lib") } else { format!("libprismc_{name}.a") };
    Ok(output
        .join(target.unwrap_or_default())
        .join(if profile == "dev" { "debug" } else { profile })
        .join(file))
}

/// Where the standard library for Windows is, after getting it from conda-forge or else from rustup.
fn windows_sysroot() -> Result<PathBuf> {
    let rustc =
        |argument| finish(Command::new("rustc").arg(argument)).map(|(output, _)| output.trim().to_owned());
    let version = rustc("--version")?.split(' ').nth(1).unwrap_or_default().to_owned();
    let (own, fetched) = (
        PathBuf::from(rustc("--print=sysroot")?),
        crate::workspace().join(format!("target/windows-{version}")),
    );
    let found =
        || [&own, &fetched].into_iter().find(|root| root.join("lib/rustlib").join(WINDOWS).exists()).cloned();

    let (mut rustup, mut micromamba) = (Command::new("rustup"), Command::new("micromamba"));
    rustup.args(["target", "add", WINDOWS]);
    micromamba
        .args(["create", "--yes", "--quiet", "--no-deps", "--channel=conda-forge", "--prefix"])
        .arg(&fetched);
    micromamba.arg(format!("rust-std-{WINDOWS}={version}"));
    let mut failures = String::new();
    for mut installer in [micromamba, rustup] {
        if found().is_none()
            && let Err(error) = finish(&mut installer)
        {
            failures += &format!("\n{error:#}");
        }
    }
    found().with_context(|| format!("can't get Rust's standard library for {WINDOWS}{failures}"))
}

/// Also makes the name without a version, which is the one that linkers look for.
fn link_shared(archive: &Path, source: &Path, dist: &Path, name: &str) -> Result<()> {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-s", "-o"])
        .arg(dist.join(name))
        .arg(format!("-Wl,-soname,{name},--gc-sections,--no-undefined"));
    cc.args(["-Wl,--version-script=link/exports.map", "-Wl,--whole-archive"]).arg(archive);
    finish(cc.args(["-Wl,--no-whole-archive", "-lpthread", "-ldl", "-lm"]).current_dir(source))?;
    finish(Command::new("ln").arg("-sf").arg(name).arg(Path::new(name).with_extension("")).current_dir(dist))
        .map(drop)
}

fn link_dll(archive: &Path, dist: &Path) -> Result<()> {
    let (scratch, folder) = (tempfile::tempdir()?, source("d3dcompiler").join("link"));
    let imports = scratch.path().join("libimports.a");
    finish(
        Command::new("x86_64-w64-mingw32-dlltool")
            .arg("-d")
            .arg(folder.join("msvcrt.def"))
            .arg("-l")
            .arg(&imports)
            .current_dir(scratch.path()),
    )?;
    let mut gcc = Command::new(MINGW);
    gcc.args([
        "-shared",
        "-s",
        "-O2",
        "-static-libgcc",
        "-Wl,--no-insert-timestamp",
        "exports.def",
        "runtime.c",
        "-o",
    ])
    .arg(dist.join(DLL));
    finish(
        gcc.args([archive, &imports])
            .args(["-lntdll", "-luserenv", "-lws2_32", "-ldbghelp"])
            .current_dir(folder),
    )
    .map(drop)
}
