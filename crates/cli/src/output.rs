//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::failure::Failure;

/// The name of standard input or output.
pub(crate) const STANDARD_STREAM: &str = "-";

pub(crate) fn is_standard_output(path: &str) -> bool {
    path == STANDARD_STREAM || path == "/dev/stdout"
}

/// Whether what is written there overwrites nothing, so that several outputs may share it.
pub(crate) fn is_shareable(path: &str) -> bool {
    is_standard_output(path) || path == "/dev/stderr" || path == "/dev/null"
}

/// Whether it stands for something that a process has open, even if that is a plain file.
pub(crate) fn is_descriptor(path: &str) -> bool {
    ["/dev/std", "/dev/fd/", "/proc/"].iter().any(|start| path.starts_with(start))
}

pub(crate) fn write(path: &str, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_output(path) {
        return write_stream(&mut io::stdout(), bytes).map_err(|error| stream_failure("output", &error));
    }
    let written =
        if is_descriptor(path) { append(Path::new(path), bytes) } else { write_file(Path::new(path), bytes) };
    written.map_err(|error| Failure::file("write", path, &error))
}

/// To standard output, unless that `is_taken`. A dump is a by-product, so a reader that has seen enough
/// of it doesn't fail the job.
pub(crate) fn print_dump(dump: &str, is_taken: bool) -> Result<(), Failure> {
    if dump.is_empty() {
        return Ok(());
    }
    let (stream, name): (&mut dyn Write, _) =
        if is_taken { (&mut io::stderr(), "error") } else { (&mut io::stdout(), "output") };
    match write_stream(stream, dump.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(stream_failure(name, &error)),
        _ => Ok(()),
    }
}

fn write_stream(stream: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(bytes).and_then(|()| stream.flush())
}

fn stream_failure(name: &str, error: &io::Error) -> Failure {
    Failure::Other(format!("can't write to standard {name}: {error}"))
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(existing) if existing.is_file() => replace(path, bytes),
        // A link stays a link, also one that leads to no file yet.
        Ok(existing) if existing.is_symlink() && (path.is_file() || !path.try_exists()?) => {
            write_file(&path.with_file_name("").join(path.read_link()?), bytes)
        }
        Ok(_) => append(path, bytes),
        #[cfg(target_os = "linux")]
        Err(_) if create(path, bytes).is_ok() => Ok(()),
        Err(_) => replace(path, bytes),
    }
}

/// For a device, a pipe or a descriptor, which can't be replaced.
fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::File::options().append(true).open(path)?.write_all(bytes)
}

/// Writes a file that has no name until it is whole, which most file systems allow. A draft with a name is made under the
/// folder's lock, for which the threads of a build would queue.
#[cfg(target_os = "linux")]
fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::os::fd::AsRawFd;
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = fs::File::from(open(path.with_file_name("."), flags, Mode::from(0o666))?);
    file.write_all(bytes)?;
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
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
