//! Vulkan shaders and OpenCL kernels through the whole compiler.

mod damage;
mod entry_points;
mod glsl;
mod graphs;
mod kernels;
mod limits;
mod words;

use prismc::{Compiler, Error, NoIncludes, Options, Output, Source};

fn compile(module: &[u8], options: &Options) -> Result<Output, Error> {
    Compiler::new().compile(&Source::new("input.spv", module), options, &mut NoIncludes)
}

fn translate(module: &[u8]) -> Vec<u8> {
    compile(module, &Options::default()).unwrap().code
}

fn with_flags(flags: &[&str]) -> Options {
    Options::from_flags(flags).unwrap()
}
