//! OpenCL kernels through the whole compiler. Those that test memory and control flow are in `tests/shaders/opencl`.

mod conversions;
mod example;
mod floats;
mod formulas;
mod integers;
mod interface;

use std::io::Write;

use prismc::{Compiler, Error, NoIncludes, Options, Output, Source};

/// OpenCL C as SPIR-V. `level` is clang's flag.
fn build(source: &str, level: &str) -> Source {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}").unwrap();
    Source::new("kernel.spv", prismc_testkit::clang(file.path(), &[level]).unwrap())
}

fn compile(module: &Source, flags: &[&str]) -> Result<Output, Error> {
    Compiler::new().compile(module, &Options::from_flags(flags).unwrap(), &mut NoIncludes)
}
