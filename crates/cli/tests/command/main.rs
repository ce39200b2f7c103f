//! The command as users run it, in a folder of its own for each test.

mod completions;
mod dxc;
mod folder;
mod fxc;
mod includes;
mod listings;
mod outputs;
mod usage;
