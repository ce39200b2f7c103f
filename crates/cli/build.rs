//! Links the command at a fixed address on Linux.
//!
//! Its tables hold thousands of pointers. Relocating them would take 200 KB of the file, and a
//! sixth of each start.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
