//! Compiles a shader into `OUT_DIR`, and again whenever a file that it reads changes.

use std::error::Error;
use std::path::Path;
use std::{env, fs, io};

use prismc::{Compiler, Include, Options, Source, Style};

fn read(path: &Path) -> io::Result<Source> {
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(Source::new(path.to_string_lossy(), fs::read(path)?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new("../shaders");
    let options = Options::from_flags(&["-T", "ps_5_0", "-E", "Pixel"])?;
    let mut includes = |include: &Include| read(&folder.join(include.name));
    let output = Compiler::new().compile(&read(&folder.join("lit.hlsl"))?, &options, &mut includes)?;
    for warning in &output.diagnostics {
        println!("cargo::warning={}", warning.render(Style::Short));
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("lit.frag.spv"), output.code)?)
}
