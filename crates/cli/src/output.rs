//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::failure::Failure;

/// The name of standard input or output.
pub(crate) const STANDARD_STREAM: &str = "-";

pub(crate) fn is_standard_output(path: &str) -> bool {
    path == STANDARD_STREAM || path == "/dev/stdout"
}

pub(crate) fn write(path: &str, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_output(path) {
        let mut stream = io::stdout().lock();
        let written = stream.write_all(bytes).and_then(|()| stream.flush());
        return written.map_err(|error| Failure::Other(format!("can't write to standard output: {error}")));
    }
    write_file(Path::new(path), bytes).map_err(|error| Failure::file("write", path, &error))
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(existing) if existing.is_file() => replace(path, bytes),
        // A link stays a link. Those under these two folders stand for open descriptors.
        Ok(_) if path.is_file() && !path.starts_with("/dev") && !path.starts_with("/proc") => {
            replace(&path.canonicalize()?, bytes)
        }
        Ok(_) => fs::File::options().append(true).create(true).open(path)?.write_all(bytes),
        Err(_) => replace(path, bytes),
    }
}

/// Writes beside the file and renames, so that nobody ever sees a part of it.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut draft =
        tempfile::Builder::new().prefix(".prismc-").make_in(folder, |path| fs::File::create_new(path))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}
