//! The command as users run it, in a folder of its own for each test.

mod build;
mod build_systems;
mod compile;
mod completions;
mod diagnostics;
mod dxc;
mod folder;
mod fxc;
mod includes;
mod listings;
mod outputs;
mod reflect;
mod usage;
