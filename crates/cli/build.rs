//! Links the command so that it starts quickly on Linux.
//!
//! It lies at a fixed address, since relocating its tables would take 200 KB of the file and a sixth of each start.
//! It holds its own copy of the unwinder, since loading `libgcc_s` would take another tenth.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
