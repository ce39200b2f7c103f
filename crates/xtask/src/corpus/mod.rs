//! `cargo xtask corpus`: real shaders compile, on every route, to output that others accept.
//!
//! The files stay in target/corpus, named for each job's number.

pub(crate) mod jobs;
mod listing;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Output};

use anyhow::{Context, Result, ensure};
use prismc_suite::Api;
use rayon::prelude::*;

use self::jobs::{Corpus, Generation, Job};
use crate::measure::{Choice, Program, write_list};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    /// Only this route
    #[arg(long, value_enum)]
    route: Option<Route>,
    /// Then run each job's SPIR-V from every route, and compare the results
    #[arg(long, conflicts_with = "route")]
    run: bool,
    #[command(flatten)]
    prismc: Choice,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Route {
    /// HLSL to SPIR-V
    Direct,
    /// HLSL to bytecode, which is compared with FXC's and translated to SPIR-V
    Bytecode,
    /// Microsoft's bytecode to SPIR-V, and through exact disassembly and assembly
    Microsoft,
    /// HLSL to WGSL, GLSL and MSL, only when asked for. It gives shares, not failures
    Naga,
}

struct Run {
    corpus: Corpus,
    prismc: Program,
    summary: Vec<String>,
    has_failures: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.run
        && let Some(status) = crate::driver::provide(Api::Vulkan, true)?
    {
        return Ok(status);
    }
    let all = arguments.corpus.jobs()?;
    let is_naga = arguments.route == Some(Route::Naga);
    let prismc = arguments.prismc.program_with(if is_naga { "naga" } else { "" })?;
    let mut run = Run { corpus: arguments.corpus, prismc, summary: Vec::new(), has_failures: false };
    let is_chosen = |route| arguments.route.is_none_or(|chosen| chosen == route);
    for (generation, title) in Generation::ALL {
        let jobs: Vec<Job> = all.iter().filter(|job| job.generation() == generation).cloned().collect();
        if jobs.is_empty() {
            continue;
        }
        run.summary.push(format!("\n{} jobs of {title}", jobs.len()));
        let folder = crate::workspace().join("target/corpus").join(title.replace(' ', "-"));
        if is_chosen(Route::Direct) {
            run.make_spirv("HLSL to valid SPIR-V", &jobs, &folder.join("direct"), Job::arguments)?;
        }
        if is_chosen(Route::Bytecode) && generation != Generation::Direct3d12 {
            run.bytecode(&jobs, &folder)?;
        }
        if is_chosen(Route::Microsoft) {
            run.microsoft(&jobs, &folder)?;
        }
        if arguments.run {
            run.execute(&jobs, &folder)?;
        }
        if is_naga {
            run.shading_languages(&jobs, &folder)?;
        }
    }
    println!("{}", run.summary.join("\n"));
    Ok(crate::status(!run.has_failures || is_naga))
}

impl Run {
    fn bytecode(&mut self, jobs: &[Job], folder: &Path) -> Result<()> {
        let (ours, theirs) = (folder.join("bytecode"), self.corpus.microsoft_output(jobs)?);
        let to_bytecode =
            |job: &Job| [job.arguments(), vec!["--to".to_owned(), job.bytecode().to_owned()]].concat();
        let compiled = self.build("HLSL to bytecode", jobs, &ours, to_bytecode, |_| Ok(()))?;
        let read_back = |job: &Job| vec![job.file(&ours, "bin")];
        self.make_spirv("our bytecode to valid SPIR-V", &compiled, &folder.join("read-back"), read_back)?;

        let disassemble = |job: &Job| {
            vec!["fxc-dis".to_owned(), "-Fo".to_owned(), job.file(&ours, "lst"), job.file(&ours, "bin")]
        };
        let answers = self.corpus.ask_microsoft(compiled.iter().map(disassemble), 1)?;
        let results = answers.into_iter().map(|answer| answer.map(drop).context("it doesn't")).collect();
        let listed = self.tally("Microsoft's disassembler reads ours", &compiled, results);
        self.compare(&listed, &ours, &theirs)?;
        if jobs[0].generation() == Generation::Direct3d9 {
            self.retarget(jobs, &folder.join("model-2"))?;
        }
        Ok(())
    }

    /// Differences are figures to watch, not failures.
    fn compare(&mut self, jobs: &[Job], ours: &Path, theirs: &Path) -> Result<()> {
        let (mut alike, mut ratios) = (0, Vec::new());
        for job in jobs {
            let [ours, theirs] = [ours, theirs].map(|folder| fs::read(job.file(folder, "lst")));
            let [ours, theirs] = [ours?, theirs?].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            match listing::first_difference(&ours, &theirs) {
                Some(difference) => println!("{}: the listing has {difference}", job.name),
                None => alike += 1,
            }
            ratios.push((
                f64::from(listing::slots(&ours).max(1)) / f64::from(listing::slots(&theirs).max(1)),
                &job.name,
            ));
        }
        ratios.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mean = (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        self.summary.push(format!("  listing comments equal FXC's: {alike} of {}", jobs.len()));
        self.summary.push(format!("  instructions over FXC's: {mean:.3} (geometric mean); the worst:"));
        self.summary.extend(ratios.iter().take(5).map(|(ratio, name)| format!("    {ratio:.2}  {name}")));
        Ok(())
    }

    fn retarget(&mut self, jobs: &[Job], folder: &Path) -> Result<()> {
        let retargeted = |job: &Job| {
            let mut job = job.clone();
            job.profile = job.profile[..3].to_owned() + "2_0";
            job
        };
        let jobs: Vec<Job> = jobs.iter().map(retargeted).collect();
        let answers = self.corpus.ask_microsoft(jobs.iter().map(|job| job.microsoft_command(&[])), 1)?;
        let fitting: Vec<Job> =
            jobs.into_iter().zip(answers).filter_map(|(job, answer)| answer.map(|_| job)).collect();
        let arguments = |job: &Job| [job.arguments(), vec!["--to=d3dbc".to_owned()]].concat();
        self.build("fit model 2, of those that FXC fits", &fitting, folder, arguments, |_| Ok(())).map(drop)
    }

    fn microsoft(&mut self, jobs: &[Job], folder: &Path) -> Result<()> {
        let theirs = self.corpus.microsoft_output(jobs)?;
        let folder = folder.join("microsoft");
        self.make_spirv("Microsoft's bytecode to valid SPIR-V", jobs, &folder, |job| {
            vec![job.file(&theirs, "bin")]
        })?;
        if jobs[0].generation() != Generation::Direct3d12 {
            let results = jobs.iter().map(|job| self.round_trip(job, &theirs, &folder)).collect();
            self.tally("survive exact disassembly and assembly", jobs, results);
        }
        Ok(())
    }

    fn round_trip(&self, job: &Job, theirs: &Path, folder: &Path) -> Result<()> {
        let (original, text, again) =
            (job.file(theirs, "bin"), job.file(folder, "asm"), job.file(folder, "again"));
        self.attempt(&["disassemble", "--exact", &original, "-o", &text])?;
        self.attempt(&["assemble", &text, "-o", &again])?;
        ensure!(fs::read(original)? == fs::read(again)?, "the bytes differ");
        Ok(())
    }

    /// Differences are to be looked into, and are no failures: made-up data can lead to what Direct3D leaves open.
    /// A driver may crash or hang on it too, so each job has a process of its own.
    fn execute(&mut self, jobs: &[Job], folder: &Path) -> Result<()> {
        let xtask = std::env::current_exe()?;
        let compare = |job: &Job| {
            let modules =
                ["microsoft", "read-back", "direct"].map(|route| job.file(&folder.join(route), "bin"));
            let modules = Vec::from_iter(modules.iter().filter(|module| Path::new(module).exists()));
            let mut command = Command::new("timeout");
            command.arg("20").arg(&xtask).arg("compare").args(&modules);
            let output = (modules.len() > 1).then(|| command.output()).transpose()?;
            Ok(output.filter(|output| output.status.code() != Some(crate::compare::SKIPPED.into())))
        };
        let outputs = jobs.par_iter().map(compare).collect::<Result<Vec<_>>>()?;
        let verdict = |Output { status, stdout, stderr }| {
            let text = String::from_utf8_lossy(&[stdout, stderr].concat()).replace('\n', "; ");
            ensure!(status.success(), "{text}{status}");
            Ok(())
        };
        let ran = jobs.iter().zip(outputs).filter_map(|(job, output)| Some((job.clone(), verdict(output?))));
        let (ran, results): (Vec<_>, _) = ran.unzip();
        let had_failures = self.has_failures;
        self.tally("same results on every route, of those that can run", &ran, results);
        self.has_failures = had_failures;
        Ok(())
    }

    fn shading_languages(&mut self, jobs: &[Job], folder: &Path) -> Result<()> {
        ["wgsl", "glsl", "msl"].into_iter().try_for_each(|language| {
            let arguments = |job: &Job| [job.arguments(), vec![format!("--to={language}")]].concat();
            self.build(&format!("HLSL to {language}"), jobs, &folder.join(language), arguments, |_| Ok(()))
                .map(drop)
        })
    }

    fn make_spirv(
        &mut self,
        title: &str,
        jobs: &[Job],
        folder: &Path,
        arguments: impl Fn(&Job) -> Vec<String>,
    ) -> Result<()> {
        self.build(title, jobs, folder, arguments, prismc_testkit::validate).map(drop)
    }

    /// Builds each job's `bin`, and gives the jobs whose output is accepted.
    fn build(
        &mut self,
        title: &str,
        jobs: &[Job],
        folder: &Path,
        arguments: impl Fn(&Job) -> Vec<String>,
        accept: impl Fn(&[u8]) -> Result<()>,
    ) -> Result<Vec<Job>> {
        let line = |job: &Job| [arguments(job), vec!["-o".to_owned(), job.file(folder, "bin")]].concat();
        self.prismc.output(&["build", &write_list(folder, jobs.iter().map(line))?])?;
        let result = |job: &Job| {
            let path = job.file(folder, "bin");
            // Alone, a job tells why it failed, even if it took the whole build with it.
            if !Path::new(&path).exists() {
                self.attempt(
                    &[vec!["compile".to_owned(), "--message-format=short".to_owned()], line(job)].concat(),
                )?;
            }
            accept(&fs::read(path)?)
        };
        let results = jobs.iter().map(result).collect();
        Ok(self.tally(title, jobs, results))
    }

    fn attempt(&self, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Result<()> {
        let output = self.prismc.output(arguments)?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let errors = messages.lines().filter(|line| !line.is_empty() && !line.contains(": warning: "));
        ensure!(output.status.success(), "{}", errors.take(2).collect::<Vec<_>>().join(" / "));
        Ok(())
    }

    /// Names the jobs that failed, counts the others, and gives them.
    fn tally(&mut self, title: &str, jobs: &[Job], results: Vec<Result<()>>) -> Vec<Job> {
        let mut passed = Vec::new();
        for (job, result) in jobs.iter().zip(results) {
            match result {
                Ok(()) => passed.push(job.clone()),
                Err(error) => println!(
                    "{}: {title}: {}",
                    job.name,
                    error.to_string().lines().next().unwrap_or_default()
                ),
            }
        }
        self.summary.push(format!("  {title}: {} of {}", passed.len(), jobs.len()));
        self.has_failures |= passed.len() < jobs.len();
        passed
    }
}
