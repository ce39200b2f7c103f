//! The list of real compile jobs, and what Microsoft's compilers make of them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub(crate) struct Corpus {
    /// The folder that holds a checkout OWNER+NAME of each repository
    #[arg(value_name = "DIR")]
    checkouts: PathBuf,
    /// The list of jobs
    #[arg(long, default_value = "../shared/corpus/jobs.jsonl")]
    jobs: PathBuf,
    /// The tool that runs Microsoft's compilers
    #[arg(long, default_value = "../shared/tools/reference")]
    reference: PathBuf,
    /// Only these models
    #[arg(long, value_enum)]
    models: Option<Generation>,
    /// Only the jobs whose names hold this
    #[arg(long, default_value = "")]
    filter: String,
}

/// The `level_9` profiles count as Direct3D 9's.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Generation {
    #[value(name = "sm2-3")]
    Direct3d9,
    #[value(name = "sm4-5")]
    Direct3d11,
    #[value(name = "sm6")]
    Direct3d12,
}

#[derive(Clone)]
pub(crate) struct Job {
    /// Its line in the list, from 0. Its files are named for it.
    pub(crate) number: usize,
    pub(crate) name: String,
    pub(crate) profile: String,
    pub(crate) entry: String,
    pub(crate) source: String,
    /// All but the source and the profile.
    flags: Vec<String>,
}

impl Generation {
    pub(crate) const ALL: [(Generation, &str); 3] = [
        (Self::Direct3d9, "models 2 and 3"),
        (Self::Direct3d11, "models 4 and 5"),
        (Self::Direct3d12, "model 6"),
    ];
}

impl Job {
    pub(crate) fn generation(&self) -> Generation {
        match self.major() {
            _ if self.profile.contains("level_9") => Generation::Direct3d9,
            ..=b'3' => Generation::Direct3d9,
            b'4' | b'5' => Generation::Direct3d11,
            _ => Generation::Direct3d12,
        }
    }

    /// The name of its own bytecode for `--to`.
    pub(crate) fn bytecode(&self) -> &'static str {
        if self.major() < b'4' { "d3dbc" } else { "dxbc" }
    }

    /// They suit prismc and Microsoft's compilers alike.
    pub(crate) fn arguments(&self) -> Vec<String> {
        [&["-T".to_owned(), self.profile.clone()], &self.flags[..], std::slice::from_ref(&self.source)]
            .concat()
    }

    /// For the reference tool, with these flags added.
    pub(crate) fn microsoft_command(&self, flags: &[&str]) -> Vec<String> {
        let compiler = if self.generation() == Generation::Direct3d12 { "dxc" } else { "fxc" };
        [&[compiler], flags].concat().into_iter().map(String::from).chain(self.arguments()).collect()
    }

    pub(crate) fn file(&self, folder: &Path, extension: &str) -> String {
        folder.join(format!("{}.{extension}", self.number)).display().to_string()
    }

    /// As if `root` were the root of the file system.
    pub(crate) fn moved_under(&self, root: &Path) -> Job {
        let moved = |path: &str| format!("{}{path}", root.display());
        let flag =
            |flag: &String| flag.strip_prefix("-I").map_or(flag.clone(), |path| format!("-I{}", moved(path)));
        Job { source: moved(&self.source), flags: self.flags.iter().map(flag).collect(), ..self.clone() }
    }

    fn major(&self) -> u8 {
        self.profile.as_bytes()[3]
    }

    fn parse(number: usize, line: &str, checkouts: &Path) -> Option<Job> {
        let job: Value = serde_json::from_str(line).ok()?;
        let texts = |field: &str| job[field].as_array().into_iter().flatten().filter_map(Value::as_str);
        let checkout = checkouts.join(job["repo"].as_str()?.replace('/', "+"));
        let (path, entry, profile) =
            (job["path"].as_str()?, job["entry"].as_str()?, job["profile"].as_str()?);
        let mut flags = vec!["-E".to_owned(), entry.to_owned()];
        flags.extend(texts("defines").map(|define| format!("-D{define}")));
        flags.extend(texts("includes").map(|folder| format!("-I{}", checkout.join(folder).display())));
        for flag in texts("flags") {
            flags.extend(format!("-{flag}").split(' ').map(String::from));
        }
        let (name, source) =
            (format!("{number} {path} {entry} {profile}"), checkout.join(path).display().to_string());
        (profile.len() > 3).then(|| Job {
            number,
            name,
            profile: profile.to_owned(),
            entry: entry.to_owned(),
            source,
            flags,
        })
    }
}

impl Corpus {
    pub(crate) fn jobs(&self) -> Result<Vec<Job>> {
        let checkouts = self
            .checkouts
            .canonicalize()
            .with_context(|| format!("can't find {}", self.checkouts.display()))?;
        let mut jobs = Vec::new();
        for (number, line) in self.list()?.lines().enumerate() {
            let job = Job::parse(number, line, &checkouts)
                .with_context(|| format!("line {} is no job", number + 1))?;
            if self.models.is_none_or(|models| models == job.generation()) && job.name.contains(&self.filter)
            {
                ensure!(Path::new(&job.source).exists(), "can't find {}", job.source);
                jobs.push(job);
            }
        }
        ensure!(!jobs.is_empty(), "no job was chosen");
        Ok(jobs)
    }

    /// The folder with Microsoft's bytecode and listing of each job, as `bin` and `lst`. They are kept.
    pub(crate) fn microsoft_output(&self, jobs: &[Job]) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        self.list()?.hash(&mut hasher);
        let folder = crate::workspace().join(format!("target/corpus/microsoft-{:x}", hasher.finish()));
        fs::create_dir_all(&folder)?;
        let missing = jobs.iter().filter(|job| !Path::new(&job.file(&folder, "lst")).exists());
        let command = |job: &Job| {
            job.microsoft_command(&["-Fo", &job.file(&folder, "bin"), "-Fc", &job.file(&folder, "lst")])
        };
        self.ask_microsoft(missing.map(command), 1)?;
        Ok(folder)
    }

    /// For each command that succeeds, the least time of its repeats, in milliseconds.
    pub(crate) fn ask_microsoft(
        &self,
        commands: impl Iterator<Item = Vec<String>>,
        repeat: u32,
    ) -> Result<Vec<Option<f64>>> {
        self.ask_with_dll(None, commands, repeat)
    }

    /// The same, where a `dll` takes the place of Microsoft's d3dcompiler.
    pub(crate) fn ask_with_dll(
        &self,
        dll: Option<&Path>,
        commands: impl Iterator<Item = Vec<String>>,
        repeat: u32,
    ) -> Result<Vec<Option<f64>>> {
        let lines: String = commands
            .map(|command| format!("{}\n", json!({ "command": command, "repeat": repeat })))
            .collect();
        if lines.is_empty() {
            return Ok(Vec::new());
        }
        let mut input = tempfile::tempfile()?;
        input.write_all(lines.as_bytes())?;
        input.rewind()?;
        let output = Command::new(&self.reference)
            .envs(dll.map(|dll| ("REFERENCE_FXC_DLL", dll)))
            .arg("batch")
            .stdin(input)
            .output();
        let output = output.with_context(|| format!("can't start {}", self.reference.display()))?;
        ensure!(output.status.success(), "the reference failed: {}", String::from_utf8_lossy(&output.stderr));
        let time = |answer: Value| answer["microseconds"].as_f64().filter(|_| answer["status"] == "ok");
        let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        answers.map(|answer| Ok(time(answer?).map(|microseconds| microseconds / 1000.0))).collect()
    }

    fn list(&self) -> Result<String> {
        fs::read_to_string(&self.jobs).with_context(|| format!("can't read {}", self.jobs.display()))
    }
}
