//! `cargo xtask compare`: translations of one shader give the same results.
//!
//! A real shader comes with no expected result. So each module runs on the same made-up data, and all that it writes
//! is compared with what the first wrote.

mod data;
mod stages;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use prismc::reflection::Reflection;
use prismc::{Compiler, NoIncludes, Options, Source};
use prismc_testkit::{Device, Handle, Region, Shape, Unsupported, Vulkan, to_words};

use self::data::Data;
use self::stages::Scaffold;

/// The status if the shader can't be run here.
pub(crate) const SKIPPED: u8 = 77;
/// Compilers round differently, and a driver's filters have eight bits.
const TOLERANCE: f32 = 0.01;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// SPIR-V files of a vertex, pixel or compute shader, with the same bindings and locations. The first gives the
    /// expected results, and the last the types of the data, which bytecode doesn't have
    #[arg(required = true, num_args = 2..)]
    modules: Vec<PathBuf>,
    /// How many sets of data to try
    #[arg(long, default_value_t = 6)]
    seeds: u64,
}

/// Something that a shader can write.
struct Written {
    name: String,
    handle: Handle,
    shape: Shape,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    match compare(&arguments) {
        Err(error) if error.is::<Unsupported>() => {
            println!("{error}");
            Ok(SKIPPED.into())
        }
        result => result.map(crate::status),
    }
}

fn compare(Arguments { modules: paths, seeds }: &Arguments) -> Result<bool> {
    let read = |path: &PathBuf| fs::read(path).with_context(|| format!("can't read {}", path.display()));
    let modules = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
    let reflect = |module| {
        let source = Source::new("module", module);
        Ok(Compiler::new().reflect(&source, &Options::default(), &mut NoIncludes)?.code)
    };
    let reflections = modules.iter().rev().map(reflect).collect::<Result<Vec<Reflection>>>()?;
    let (scaffold, mut device) = (Scaffold::new(&reflections)?, Vulkan::open()?);
    let mut results = Vec::new();
    for module in &modules {
        let run = |seed| {
            let mut data = Data::new(&mut device, seed);
            let bindings = data.bind(reflections.iter().flat_map(|reflection| &reflection.resources))?;
            let pass = scaffold.pass(module, bindings, &mut data)?;
            let written = data.written;
            device.run(&pass)?;
            written.into_iter().map(|it| Ok((read_back(&mut device, &it)?, it.name))).collect()
        };
        results.push((0..*seeds).map(run).collect::<Result<Vec<Vec<_>>>>()?);
    }
    let mut agree = true;
    for (path, result) in paths.iter().zip(&results).skip(1) {
        let pairs = (0..).zip(results[0].iter().zip(result));
        let mut pairs =
            pairs.flat_map(|(seed, (one, other))| one.iter().zip(other).map(move |it| (seed, it)));
        let difference = pairs.find_map(|(seed, ((one, name), (other, _)))| {
            difference(one, other).map(|difference| format!("with seed {seed}, {name} {difference}"))
        });
        difference.iter().for_each(|difference| println!("{}: {difference}", path.display()));
        agree &= difference.is_none();
    }
    Ok(agree)
}

fn read_back(device: &mut Vulkan, &Written { handle, shape, .. }: &Written) -> Result<Vec<u32>> {
    let Shape::Image(image) = shape else { return Ok(to_words(&device.read_buffer(handle)?)) };
    let [width, height, depth] = image.size;
    let slice = |z| device.read_image(handle, Region { x: 0, y: 0, z, width, height });
    Ok(to_words(&(0..depth * image.layers).map(slice).collect::<Result<Vec<_>>>()?.concat()))
}

fn difference(expected: &[u32], found: &[u32]) -> Option<String> {
    let mut places = (0..expected.len()).filter(|&place| !is_near(expected[place], found[place]));
    let place = places.next()?;
    let [expected, found] =
        [expected, found].map(|it| format!("{:#x} ({})", it[place], f32::from_bits(it[place])));
    Some(format!("has {found} for {expected} in word {place}, and differs in {} more", places.count()))
}

/// A word that is no normal float is taken for an integer. Where made-up data has led to an infinity or NaN, as in
/// `pow(0, -1)`, Vulkan mostly leaves the result open.
fn is_near(expected: u32, found: u32) -> bool {
    let [x, y] = [expected, found].map(f32::from_bits);
    let is_close = (x - y).abs() <= TOLERANCE * x.abs().min(y.abs()).max(0.1);
    let is_open = x.is_infinite() || x.is_nan() && !(-0x10000..0).contains(&expected.cast_signed());
    expected == found || is_open || is_close && !x.is_subnormal() && !y.is_subnormal()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_may_differ_a_little_and_integers_not_at_all() {
        let floats = |numbers: [f32; 3]| numbers.map(f32::to_bits);
        assert_eq!(difference(&floats([100.0, 0.0, f32::NAN]), &floats([100.5, -1e-5, 3.0])), None);
        assert!(
            difference(&floats([1.0, 2.0, 3.0]), &floats([1.0, 2.1, f32::INFINITY]))
                .unwrap()
                .ends_with("1 more")
        );
        assert!(difference(&[u32::MAX], &[u32::MAX - 1]).is_some());
        assert!(difference(&[7, 0], &[7, 1]).unwrap().contains("word 1"));
    }
}
