//! Microsoft's FXC and DXC, asked through the `reference batch` tool.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::cache;

/// The tool, which starts at the first question that the cache can't answer.
pub struct Reference {
    program: PathBuf,
    /// The tool's own text pins the compilers' versions, unless another DLL stands in for FXC.
    version: Vec<u8>,
    process: Option<Child>,
}

pub enum Answer {
    Bytecode(Vec<u8>),
    /// With the compiler's messages.
    Refused(String),
}

const ACCEPTED: u8 = b'+';
const REFUSED: u8 = b'-';

impl Reference {
    pub fn new(program: &Path) -> Result<Self> {
        let mut version = fs::read(program)
            .with_context(|| format!("can't find the reference compilers at {}", program.display()))?;
        if let Some(dll) = std::env::var_os("REFERENCE_FXC_DLL") {
            let dll = fs::read(dll).context("can't read REFERENCE_FXC_DLL")?;
            version.extend(xxhash_rust::xxh3::xxh3_128(&dll).to_le_bytes());
        }
        Ok(Self { program: program.into(), version, process: None })
    }

    /// `arguments` starts with `fxc` or `dxc`. `includes` are files beside the source, by relative path.
    pub fn compile(
        &mut self,
        arguments: &[String],
        source: &[u8],
        includes: &[(String, Vec<u8>)],
    ) -> Result<Answer> {
        let (version, line) = (self.version.clone(), arguments.join("\n"));
        let mut question = vec![&version, line.as_bytes(), source];
        question.extend(includes.iter().flat_map(|(name, text)| [name.as_bytes(), text]));
        let answer = cache::answer(&question, || self.ask(arguments, source, includes))?;
        Ok(match answer.split_first().context("an empty answer in the cache")? {
            (&ACCEPTED, bytecode) => Answer::Bytecode(bytecode.to_vec()),
            (_, messages) => Answer::Refused(String::from_utf8_lossy(messages).into_owned()),
        })
    }

    fn ask(
        &mut self,
        arguments: &[String],
        source: &[u8],
        includes: &[(String, Vec<u8>)],
    ) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("shader.hlsl"), folder.path().join("shader.bin"));
        fs::write(&input, source)?;
        for (name, text) in includes {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(path, text)?;
        }
        let mut command = arguments.to_vec();
        command.extend(["-Fo".into(), output.display().to_string(), input.display().to_string()]);
        let answer = self.exchange(&json!({ "command": command, "timeout": 100 }))?;
        let messages = answer["messages"].as_str().unwrap_or_default();
        match answer["status"].as_str().unwrap_or_default() {
            "ok" => Ok([&[ACCEPTED], &fs::read(output)?[..]].concat()),
            "error" => Ok([&[REFUSED], messages.as_bytes()].concat()),
            status => bail!("{} gave no answer: {status}", arguments[0]),
        }
    }

    fn exchange(&mut self, job: &Value) -> Result<Value> {
        let process = match &mut self.process {
            Some(process) => process,
            none => {
                let mut command = Command::new(&self.program);
                command.arg("batch").env_remove("DISPLAY").stdin(Stdio::piped()).stdout(Stdio::piped());
                none.insert(command.spawn().context("can't start the reference compilers")?)
            }
        };
        writeln!(process.stdin.as_mut().expect("it is piped"), "{job}")?;
        // The tool writes one line for each job, so the reader buffers nothing past it.
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
        serde_json::from_str(&line).context("the reference compilers stopped")
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.process.as_mut().map(Child::wait);
    }
}
