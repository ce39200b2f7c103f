//! The programs and drivers that tests need: finding them, and installing Debian's where that is allowed.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

/// Something that must be on the machine.
pub(crate) struct Need {
    what: &'static str,
    packages: &'static [&'static str],
    is_present: fn() -> bool,
}

pub(crate) const VULKAN: &[Need] = &[
    Need { what: "spirv-val", packages: &["spirv-tools"], is_present: || on_path("spirv-val") },
    Need {
        what: "a Vulkan driver",
        packages: &["libvulkan1", "mesa-vulkan-drivers"],
        is_present: has_driver,
    },
];

/// For the tests that use the command's headers and depfiles as a user's build would.
pub(crate) const BUILD_TOOLS: &[Need] = &[
    Need { what: "CMake", packages: &["cmake"], is_present: || on_path("cmake") },
    Need { what: "Make", packages: &["make"], is_present: || on_path("make") },
    Need { what: "Ninja", packages: &["ninja-build"], is_present: || on_path("ninja") },
];

pub(crate) const GLSL: &[Need] =
    &[Need { what: "glslang", packages: &["glslang-tools"], is_present: || on_path("glslangValidator") }];

const CROSS_COMPILER: Need = Need {
    what: "MinGW",
    packages: &["gcc-mingw-w64-x86-64"],
    is_present: || on_path("x86_64-w64-mingw32-gcc"),
};

pub(crate) const MINGW: &[Need] = &[CROSS_COMPILER];

/// For the example that dispatches a kernel.
pub(crate) const VULKAN_HEADERS: &[Need] = &[Need {
    what: "Vulkan's headers",
    packages: &["libvulkan-dev"],
    is_present: || Path::new("/usr/include/vulkan/vulkan.h").exists(),
}];

/// For the program that checks our `libvkd3d-utils`.
pub(crate) const VKD3D: &[Need] = &[
    Need { what: "pkg-config", packages: &["pkg-config"], is_present: || on_path("pkg-config") },
    Need {
        what: "vkd3d's headers",
        packages: &["libvkd3d-dev", "libvulkan-dev"],
        is_present: || {
            ["vkd3d/vkd3d_utils.h", "vulkan/vulkan.h"]
                .iter()
                .all(|file| Path::new("/usr/include").join(file).exists())
        },
    },
];

pub(crate) const OPENCL: &[Need] = &[
    Need { what: "clang-15", packages: &["clang-15"], is_present: || on_path("clang-15") },
    Need { what: "llvm-spirv-15", packages: &["llvm-spirv-15"], is_present: || on_path("llvm-spirv-15") },
];

pub(crate) const WINE: &[Need] = &[
    Need { what: "Wine", packages: &["wine", "wine64"], is_present: || on_path("wine") },
    CROSS_COMPILER,
    Need {
        what: "xvfb-run",
        packages: &["xvfb", "xauth"],
        is_present: || on_path("xvfb-run") && on_path("xauth"),
    },
    Need { what: "an OpenGL driver", packages: &["libgl1", "libgl1-mesa-dri"], is_present: has_opengl },
];

fn has_opengl() -> bool {
    let folder = Path::new("/usr/lib/x86_64-linux-gnu");
    env::var_os("DISPLAY").is_some() || folder.join("libGL.so.1").exists() && folder.join("dri").exists()
}

fn has_driver() -> bool {
    env::var_os("VK_ICD_FILENAMES").is_some() || Path::new("/usr/share/vulkan/icd.d").exists()
}

pub(crate) fn on_path(program: &str) -> bool {
    let file = Path::new(program).with_extension(env::consts::EXE_EXTENSION);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// Installs what is missing, or fails with its name.
pub(crate) fn require(needs: &[Need]) -> Result<()> {
    let missing = || needs.iter().filter(|need| !(need.is_present)()).collect::<Vec<_>>();
    let packages: Vec<&str> = missing().iter().flat_map(|need| need.packages).copied().collect();
    if packages.is_empty() {
        return Ok(());
    }
    if may_install() {
        eprintln!("installing {}", packages.join(", "));
        // A stale mirror in the list fails `update` and may still leave `install` able to work.
        apt_get(&["update"]);
        apt_get(&[&["install", "--yes", "--no-install-recommends"], &packages[..]].concat());
    }
    let names: Vec<&str> = missing().iter().map(|need| need.what).collect();
    if !names.is_empty() {
        bail!(
            "this machine lacks {}\nOn Debian or Ubuntu, run: sudo apt-get install {}",
            names.join(" and "),
            packages.join(" ")
        );
    }
    Ok(())
}

/// Only root installs. Nobody is asked for a password.
fn may_install() -> bool {
    on_path("apt-get") && Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n")
}

/// Its outcome is judged by what is on the machine afterwards.
fn apt_get(arguments: &[&str]) {
    let mut command = Command::new("apt-get");
    command.arg("-qq").args(arguments).env("DEBIAN_FRONTEND", "noninteractive");
    if let Err(error) = command.stdin(Stdio::null()).stdout(Stdio::null()).status() {
        eprintln!("can't start apt-get: {error}");
    }
}
