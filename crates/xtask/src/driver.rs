//! conda-forge's lavapipe and SPIR-V tools, which are years newer than Debian's.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::install::on_path;

const DRIVERS: &str = "VK_ICD_FILENAMES";
const PACKAGES: [&str; 3] = ["mesa-lavapipe", "libvulkan-loader", "spirv-tools"];

/// The environment that selects them, once they are installed. None if the user has chosen a driver, or
/// has no `micromamba`.
pub(crate) fn newest() -> Result<Option<[(&'static str, OsString); 2]>> {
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
    Ok(Some([(DRIVERS, manifest.into()), ("PATH", path)]))
}
