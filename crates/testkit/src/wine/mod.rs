//! Devices on Wine's Direct3D 9 and 11, which read bytecode with no code of ours.
//!
//! Each is a small C program, built with MinGW, that serves [`Message`]s on its standard input. A message
//! is its size and then its items; the first is the command's name. An item is a word, or a blob: a size,
//! and bytes padded to a word. The reply is an `HRESULT`, a size and so many bytes. Wine needs a display.

mod d3d11;
mod d3d9;
mod dxgi;

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub use self::d3d9::Direct3d9;
pub use self::d3d11::Direct3d11;
use crate::{cache, to_bytes, to_words};

const PROTOCOL: &str = include_str!("protocol.h");
const COMPILER: &str = "x86_64-w64-mingw32-gcc";

struct Server {
    process: Child,
    /// Holds the program.
    _folder: TempDir,
}

impl Server {
    fn start(source: &str, library: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join("server.exe");
        fs::write(
            &program,
            cache::answer(&[source.as_bytes(), PROTOCOL.as_bytes()], || build(source, library))?,
        )?;
        // Two that start at once would both create the prefix.
        let turn = fs::File::create(cache::folder().join("wine.lock"))?;
        turn.lock()?;
        let mut command = Command::new("wine");
        command.arg(program).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env("WINEPREFIX", cache::folder().canonicalize()?.join("wine")).env("WINEDEBUG", "-all");
        // No offers to install Mono or Gecko, and no debugger after a crash.
        command.env("WINEDLLOVERRIDES", "mscoree=;mshtml=;winedbg.exe=;winemenubuilder.exe=");
        let mut server = Self { process: command.spawn().context("can't start wine")?, _folder: folder };
        server.send(Message::new("open"))?;
        Ok(server)
    }

    /// If the server has crashed, this process ends too, so that whoever watches it sees a driver's crash.
    fn send(&mut self, message: Message) -> Result<Vec<u8>> {
        let (status, reply) = self.exchange(&message.bytes).expect("Wine keeps running");
        ensure!(status >> 31 == 0, "Direct3D answers `{}` with {status:#010x}", message.name);
        Ok(reply)
    }

    /// For a command that makes an object, whose number is the reply.
    fn create(&mut self, message: Message) -> Result<u32> {
        Ok(to_words(&self.send(message)?)[0])
    }

    fn exchange(&mut self, bytes: &[u8]) -> std::io::Result<(u32, Vec<u8>)> {
        let input = self.process.stdin.as_mut().expect("it is piped");
        input.write_all(&[&(bytes.len() as u32).to_le_bytes(), bytes].concat())?;
        let (output, mut header) = (self.process.stdout.as_mut().expect("it is piped"), [0; 8]);
        output.read_exact(&mut header)?;
        let header = to_words(&header);
        let mut reply = vec![0; header[1] as usize];
        output.read_exact(&mut reply)?;
        Ok((header[0], reply))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}

fn build(source: &str, library: &str) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("protocol.h"), PROTOCOL)?;
    fs::write(folder.path().join("server.c"), source)?;
    let mut command = Command::new(COMPILER);
    command.args(["-O1", "-Wall", "-Wextra", "-Werror", "-o", "server.exe", "server.c", "-l", library]);
    let output = command.current_dir(&folder).output().with_context(|| format!("can't start {COMPILER}"))?;
    ensure!(output.status.success(), "{COMPILER}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(fs::read(folder.path().join("server.exe"))?)
}

struct Message {
    name: &'static str,
    bytes: Vec<u8>,
}

impl Message {
    fn new(name: &'static str) -> Self {
        Self { name, bytes: Vec::new() }.text(name)
    }

    fn words(mut self, words: &[u32]) -> Self {
        self.bytes.extend(to_bytes(words));
        self
    }

    fn blob(self, bytes: &[u8]) -> Self {
        let mut message = self.words(&[bytes.len() as u32]);
        message.bytes.extend(bytes);
        message.bytes.resize(message.bytes.len().next_multiple_of(4), 0);
        message
    }

    fn text(self, text: &str) -> Self {
        self.blob(&[text.as_bytes(), &[0]].concat())
    }

    /// A Direct3D structure whose fields are all words.
    fn fields(self, fields: &[u32]) -> Self {
        self.blob(&to_bytes(fields))
    }
}
