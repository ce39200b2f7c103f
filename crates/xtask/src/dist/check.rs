//! C programs that use the libraries as their users would.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{DLL, MINGW, source};
use crate::install;
use crate::process::finish;

const COMPILES: &str = "10000";

pub(super) fn run(dist: &Path, microsoft: Option<&Path>) -> Result<()> {
    [install::VULKAN, install::WINE, install::VKD3D].into_iter().try_for_each(install::require)?;
    let scratch = tempfile::tempdir()?;
    example(dist, scratch.path())?;
    println!("the C example works with the shared and the static library");
    vkd3d(dist, scratch.path())?;
    println!("a program that was linked with libvkd3d-utils runs on ours");
    windows(&dist.join(DLL), microsoft, scratch.path())
}

fn pkg_config(dist: Option<&Path>, arguments: &[&str]) -> Result<Vec<String>> {
    let mut command = Command::new("pkg-config");
    command.envs(dist.map(|dist| ("PKG_CONFIG_PATH", dist))).args(["--cflags", "--libs"]).args(arguments);
    shlex::split(&finish(&mut command)?.0).context("pkg-config's answer is malformed")
}

fn example(dist: &Path, scratch: &Path) -> Result<()> {
    let (examples, program, output) =
        (crate::workspace().join("examples"), scratch.join("compile"), scratch.join("lit.spv"));
    for (linking, query) in [(&[][..], &["prismc"][..]), (&["-static"], &["prismc", "--static"])] {
        let mut cc = Command::new("cc");
        cc.args(["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "c/compile.c", "-o"]).arg(&program);
        finish(cc.args(linking).args(pkg_config(Some(dist), query)?).current_dir(&examples))?;
        let mut compile = Command::new(&program);
        compile.arg("shaders/lit.hlsl").arg(&output).args(["-T", "ps_5_0", "-E", "Pixel"]);
        finish(compile.env("LD_LIBRARY_PATH", dist).current_dir(&examples))?;
        prismc_testkit::validate(&fs::read(&output)?)?;
        fs::remove_file(&output)?;
    }
    Ok(())
}

fn vkd3d(dist: &Path, scratch: &Path) -> Result<()> {
    let (file, program) = (source("d3dcompiler").join("tests/c/vkd3d.c"), scratch.join("vkd3d"));
    finish(
        Command::new("cc").arg(file).arg("-o").arg(&program).args(pkg_config(None, &["libvkd3d-utils"])?),
    )?;
    finish(Command::new(program).env("LD_LIBRARY_PATH", dist)).map(drop)
}

fn windows(ours: &Path, microsoft: Option<&Path>, scratch: &Path) -> Result<()> {
    let folder = source("d3dcompiler").join("tests/c");
    for name in ["transcript", "endurance"] {
        let mut gcc = Command::new(MINGW);
        gcc.args(["-Wall", "-Werror"])
            .arg(folder.join(name).with_extension("c"))
            .args(["-o", name, "-luuid", "-lpsapi"]);
        finish(gcc.current_dir(scratch))?;
    }
    // Wine takes its own DLL for any that has this name, unless it is told otherwise.
    fs::copy(ours, scratch.join(DLL))?;
    let wine = |arguments: &[&str]| {
        let mut wine = Command::new("wine");
        wine.env("WINEPREFIX", crate::workspace().join("target/wine"))
            .env("WINEDEBUG", "-all")
            .env_remove("DISPLAY");
        wine.env("WINEDLLOVERRIDES", "d3dcompiler_47=n;mscoree,mshtml,winedbg.exe=");
        finish(wine.args(arguments).current_dir(scratch)).map(|(output, _)| output.replace('\r', ""))
    };

    let expected = fs::read_to_string(folder.join("transcript.txt"))?;
    compare(&wine(&["transcript.exe", DLL])?, &expected, "transcript.txt")?;
    println!("the DLL answers as Microsoft's was seen to");
    print!("{}", wine(&["endurance.exe", DLL, COMPILES])?);
    if let Some(microsoft) = microsoft {
        const THEIRS: &str = "microsoft.dll";
        fs::copy(microsoft, scratch.join(THEIRS))?;
        compare(&wine(&["transcript.exe", THEIRS])?, &expected, "transcript.txt, for Microsoft's DLL,")?;
        compare(
            &wine(&["transcript.exe", DLL, THEIRS])?,
            &wine(&["transcript.exe", THEIRS, THEIRS])?,
            "Microsoft's DLL",
        )?;
        println!("both DLLs say the same of Microsoft's bytecode");
    }
    Ok(())
}

fn compare(found: &str, expected: &str, authority: &str) -> Result<()> {
    if let Some((line, (found, expected))) =
        (1..).zip(found.lines().zip(expected.lines())).find(|(_, (a, b))| a != b)
    {
        bail!("line {line} of the transcript is\n{found}\nwhere {authority} has\n{expected}");
    }
    ensure!(
        found.lines().count() == expected.lines().count() && found.ends_with("done\n"),
        "the transcript ends early"
    );
    Ok(())
}
