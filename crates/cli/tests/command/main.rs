//! The command as users run it, in a folder of its own for each test.

mod folder;
mod includes;
mod listings;
mod outputs;
mod usage;
