//! What shaders run on: Debian's lavapipe, conda-forge's, which is years newer, or Wine's Direct3D.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use prismc_suite::Api;

use crate::install::{self, on_path};

const DRIVERS: &str = "VK_ICD_FILENAMES";
const RUNTIME_FOLDER: &str = "XDG_RUNTIME_DIR";
const PACKAGES: [&str; 3] = ["mesa-lavapipe", "libvulkan-loader", "spirv-tools"];

/// Installs what is missing. If the driver needs another environment, this runs the whole developer
/// command again in that, and gives its status.
pub(crate) fn provide(api: Api, wants_newest: bool) -> Result<Option<ExitCode>> {
    install::require(if api == Api::Vulkan { install::VULKAN } else { install::WINE })?;
    let mut command;
    if api != Api::Vulkan && env::var_os("DISPLAY").is_none() {
        command = Command::new("xvfb-run");
        command.arg("--auto-servernum").arg(env::current_exe()?);
    } else if api == Api::Vulkan
        && wants_newest
        && let Some(environment) = newest()?
    {
        command = Command::new(env::current_exe()?);
        command.envs(environment);
    } else {
        return Ok(None);
    }
    let status = command.args(env::args_os().skip(1)).status()?;
    Ok(Some(crate::status(status.success())))
}

/// The environment that selects conda-forge's packages, once they are installed. None if the user has chosen a driver, or
/// has no `micromamba`.
fn newest() -> Result<Option<[(&'static str, OsString); 3]>> {
    if env::var_os(DRIVERS).is_some() || !on_path("micromamba") {
        return Ok(None);
    }
    let cache =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let prefix = cache.context("there is no home folder")?.join("prismc/lavapipe");
    let manifest = prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH));
    if !manifest.exists() {
        eprintln!("installing {} into {}", PACKAGES.join(", "), prefix.display());
        let mut command = Command::new("micromamba");
        command.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(&prefix);
        let status =
            command.args(PACKAGES).stdin(Stdio::null()).status().context("can't start micromamba")?;
        ensure!(
            status.success() && manifest.exists(),
            "micromamba failed; set {DRIVERS} to use another driver"
        );
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([prefix.join("bin")].into_iter().chain(env::split_paths(&path)))?;
    // Without a runtime folder this driver makes one, and crashes if another process makes it first.
    let runtime = env::var_os(RUNTIME_FOLDER).unwrap_or_else(|| prefix.into());
    Ok(Some([(DRIVERS, manifest.into()), ("PATH", path), (RUNTIME_FOLDER, runtime)]))
}
