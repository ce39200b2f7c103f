//! `cargo xtask bench`: prismc beside other compilers on the corpus, in one run.
//!
//! Ours is the time of a whole `prismc build -j 1` process that has nothing cached, with its reading
//! and writing. A peer's is the sum of the times around its compile calls. The tenth of the jobs
//! that the peer takes longest over is left out on both sides.

mod glslang;
mod sharing;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use self::glslang::Glslang;
use crate::corpus::jobs::{Corpus, Generation, Job};
use crate::measure::{Choice, Program, Time, milliseconds, write_list};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    /// vkd3d-compiler, to time beside our translation of Microsoft's bytecode
    #[arg(long, value_name = "PROGRAM")]
    vkd3d: Option<PathBuf>,
    /// The folder with glslang's `bin` and `lib`, to time it too
    #[arg(long, value_name = "PREFIX")]
    glslang: Option<PathBuf>,
    /// Our d3dcompiler_47.dll, to time in the place of Microsoft's
    #[arg(long)]
    dll: Option<PathBuf>,
    /// A job's time is the least of this many runs, or half as many for Microsoft's compilers. A whole build is seldom
    /// undisturbed, and gets four times as many
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    prismc: Choice,
}

struct Bench {
    arguments: Arguments,
    prismc: Program,
    scratch: tempfile::TempDir,
    folders: Cell<u32>,
}

/// A job, and the peer's time for it in milliseconds.
type Timed<'a> = (&'a Job, f64);

/// A job's arguments on some route, less the output.
type Route<'a> = &'a dyn Fn(&Job) -> Vec<String>;

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let all = arguments.corpus.jobs()?;
    let bench = Bench {
        prismc: arguments.prismc.program()?,
        arguments,
        scratch: tempfile::tempdir_in(crate::workspace().join("target"))?,
        folders: Cell::new(0),
    };
    if let Some(prefix) = &bench.arguments.glslang {
        bench.beside_glslang(&Glslang::open(prefix)?, &all)?;
    }
    for (generation, title) in Generation::ALL {
        let jobs: Vec<Job> = all.iter().filter(|job| job.generation() == generation).cloned().collect();
        if !jobs.is_empty() {
            println!("\n{} jobs of {title}", jobs.len());
            bench.generation(&jobs)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Bench {
    /// Nothing is deleted until the end, for ext4 is slow to make files where it has just deleted some.
    fn new_folder(&self) -> Result<PathBuf> {
        let folder = self.scratch.path().join(self.folders.replace(self.folders.get() + 1).to_string());
        Ok(fs::create_dir(&folder).map(|()| folder)?)
    }

    fn beside_glslang(&self, glslang: &Glslang, jobs: &[Job]) -> Result<()> {
        let (folder, mut timed) = (self.new_folder()?, Vec::new());
        for job in jobs {
            let preprocess = [vec!["preprocess".to_owned()], line(job, &Job::arguments, &folder)].concat();
            self.prismc.output(&preprocess)?;
            let time =
                glslang.time(&job.file(&folder, "out"), &job.profile, &job.entry, self.arguments.runs)?;
            timed.extend(time.map(|time| (job, time)));
        }
        println!("\n{} jobs that glslang accepts", timed.len());
        self.route("HLSL to SPIR-V", &timed, &Job::arguments).map(drop)
    }

    fn generation(&self, jobs: &[Job]) -> Result<()> {
        let commands = jobs.iter().map(|job| job.microsoft_command(&[]));
        let times = self.arguments.corpus.ask_microsoft(commands, self.arguments.runs.div_ceil(2))?;
        let times: Vec<f64> =
            times.into_iter().collect::<Option<_>>().context("Microsoft's compiler refused a job")?;
        let timed: Vec<Timed> = jobs.iter().zip(times).collect();
        self.route("HLSL to SPIR-V", &timed, &Job::arguments)?;
        if jobs[0].generation() != Generation::Direct3d12 {
            let compiled = self.route("HLSL to bytecode", &timed, &|job| {
                [job.arguments(), vec![format!("--to={}", job.bytecode())]].concat()
            })?;
            self.arguments
                .dll
                .iter()
                .try_for_each(|dll| self.through_dll(&dll.canonicalize()?, &compiled))?;
        }
        let theirs = self.arguments.corpus.microsoft_output(jobs)?;
        let translate = |job: &Job| vec![job.file(&theirs, "bin")];
        let (accepted, _) = self.accepted("Microsoft's bytecode to SPIR-V", &timed, &translate)?;
        if !accepted.is_empty() {
            let time = milliseconds(self.build(&accepted, &translate)?.wall);
            println!("    {time:.1} ms, or {:.3} ms a job", time / accepted.len() as f64);
            self.worst_job(&accepted, &translate)?;
            if let Some(vkd3d) = &self.arguments.vkd3d {
                self.beside_vkd3d(&Program::at(vkd3d)?, &accepted, &theirs)?;
            }
        }
        Ok(())
    }

    /// Gives the jobs that compile.
    fn route<'a>(&self, title: &str, jobs: &[Timed<'a>], route: Route) -> Result<Vec<Timed<'a>>> {
        let (jobs, depfiles) = self.accepted(title, jobs, route)?;
        if jobs.is_empty() {
            return Ok(jobs);
        }
        self.beside_peer("all jobs", &jobs, route)?;
        self.on_two_cores(&without_slowest_tenth(&jobs), route)?;
        self.beside_peer("jobs that share no file", &sharing::disjoint(&jobs, &depfiles)?, route)?;
        let copy = |(job, _): &Timed| sharing::with_own_copies(job, &depfiles, &self.new_folder()?);
        let copies = jobs.iter().map(copy).collect::<Result<Vec<_>>>()?;
        let copies: Vec<Timed> = copies.iter().zip(jobs.iter().map(|&(_, time)| time)).collect();
        self.beside_peer("all jobs, each with copies of its files", &copies, route)?;
        self.worst_job(&jobs, route)?;
        Ok(jobs)
    }

    /// Both DLLs are timed by the same program, under Wine.
    fn through_dll(&self, dll: &Path, jobs: &[Timed]) -> Result<()> {
        let jobs = without_slowest_tenth(jobs);
        let commands = jobs.iter().map(|(job, _)| job.microsoft_command(&[]));
        let times =
            self.arguments.corpus.ask_with_dll(Some(dll), commands, self.arguments.runs.div_ceil(2))?;
        let ours: f64 = times.into_iter().sum::<Option<_>>().context("our DLL refused a job")?;
        let theirs: f64 = jobs.iter().map(|(_, time)| time).sum();
        println!(
            "  Our DLL ({} timed): {ours:.1} ms beside {theirs:.0} ms: {:.1} times as fast",
            jobs.len(),
            theirs / ours
        );
        Ok(())
    }

    /// The jobs that compile, and the folder with their depfiles.
    fn accepted<'a>(
        &self,
        title: &str,
        jobs: &[Timed<'a>],
        route: Route,
    ) -> Result<(Vec<Timed<'a>>, PathBuf)> {
        let folder = self.new_folder()?;
        let line = |&(job, _): &Timed| {
            [line(job, route, &folder), vec![format!("--depfile={}", job.file(&folder, "d"))]].concat()
        };
        self.prismc.output(&["build", &write_list(&folder, jobs.iter().map(line))?])?;
        let compiles = |(job, _): &Timed| Path::new(&job.file(&folder, "out")).exists();
        let accepted: Vec<Timed> = jobs.iter().copied().filter(compiles).collect();
        println!("  {title}: {} compile", accepted.len());
        Ok((accepted, folder))
    }

    fn beside_peer(&self, title: &str, jobs: &[Timed], route: Route) -> Result<()> {
        let jobs = without_slowest_tenth(jobs);
        let (ours, theirs) = (self.build(&jobs, route)?, jobs.iter().map(|(_, time)| time).sum::<f64>());
        let (wall, processor) = (milliseconds(ours.wall), milliseconds(ours.processor));
        println!(
            "    {title} ({} timed): {wall:.1} ms ({processor:.1} on the processor) beside {theirs:.0} ms: {:.1} times as fast",
            jobs.len(),
            theirs / wall
        );
        Ok(())
    }

    /// The speed of a shared core drifts, and two are less often at their best than one. So this takes the median
    /// gain of runs that follow each other. Two processes that share nothing show what the machine allows.
    fn on_two_cores(&self, jobs: &[Timed], route: Route) -> Result<()> {
        let prismc = &self.prismc;
        let seconds = |command: [String; 3]| {
            time_build(prismc, 1, || Ok(command.clone())).map(|time| time.wall.as_secs_f64())
        };
        let (mut threads, mut processes) = (Vec::new(), Vec::new());
        for _ in 0..self.builds() {
            let [alone, threaded, left, right] =
                [1, 2, 1, 1].map(|threads| self.command(jobs, route, threads));
            let (alone, threaded) = (seconds(alone?)?, seconds(threaded?)?);
            let (left, right) = thread::scope(|scope| {
                let other = scope.spawn(|| seconds(left?));
                (right.and_then(seconds), other.join().expect("timing doesn't panic"))
            });
            threads.push(alone / threaded);
            processes.push(alone / left? + alone / right?);
        }
        let [threads, processes] = [threads, processes].map(|mut gains| {
            gains.sort_by(f64::total_cmp);
            gains[gains.len() / 2]
        });
        println!(
            "    -j 2 is {threads:.2} times as fast as -j 1; two processes together do {processes:.2} times as much as one"
        );
        Ok(())
    }

    fn builds(&self) -> u32 {
        4 * self.arguments.runs
    }

    fn build(&self, jobs: &[Timed], route: Route) -> Result<Time> {
        time_build(&self.prismc, self.builds(), || self.command(jobs, route, 1))
    }

    /// The arguments of a build into a new folder.
    fn command(&self, jobs: &[Timed], route: Route, threads: u32) -> Result<[String; 3]> {
        let folder = self.new_folder()?;
        let list = write_list(&folder, jobs.iter().map(|(job, _)| line(job, route, &folder)))?;
        Ok(["build".to_owned(), list, format!("-j{threads}")])
    }

    /// Each job as a process of its own.
    fn worst_job(&self, jobs: &[Timed], route: Route) -> Result<()> {
        let (mut slowest, mut largest) = ((0.0, ""), (0.0, ""));
        for (job, _) in jobs {
            let arguments = [["compile", "-o", "/dev/null"].map(String::from).into(), route(job)].concat();
            let time = milliseconds(self.prismc.time(2, || Ok(&arguments))?.processor);
            for (worst, amount) in [(&mut slowest, time), (&mut largest, self.prismc.megabytes(&arguments)?)]
            {
                if amount > worst.0 {
                    *worst = (amount, &job.name);
                }
            }
        }
        println!(
            "    slowest: {:.1} ms, job {}\n    largest: {:.1} MB, job {}",
            slowest.0, slowest.1, largest.0, largest.1
        );
        Ok(())
    }

    /// vkd3d-compiler takes one job a process, so both are timed that way, on the jobs that both accept.
    fn beside_vkd3d(&self, vkd3d: &Program, jobs: &[Timed], inputs: &Path) -> Result<()> {
        let time =
            |program: &Program, arguments: &[&str]| program.time(self.arguments.runs, || Ok(arguments));
        let starts = [time(&self.prismc, &["--version"])?, time(vkd3d, &["--version"])?];
        let (mut count, mut sums) = (0, [0.0; 2]);
        for (job, _) in jobs {
            let input = job.file(inputs, "bin");
            let kind = match (job.generation(), job.bytecode()) {
                (Generation::Direct3d12, _) => "dxbc-dxil",
                (_, "dxbc") => "dxbc-tpf",
                (_, other) => other,
            };
            let theirs = time(vkd3d, &["-x", kind, "-o", "/dev/null", &input])?;
            if theirs.succeeded {
                count += 1;
                for (index, time) in
                    [time(&self.prismc, &["compile", "-o", "/dev/null", &input])?, theirs].iter().enumerate()
                {
                    sums[index] += milliseconds(time.processor) - milliseconds(starts[index].processor);
                }
            }
        }
        println!(
            "    a process a job, less its start ({count} jobs): {:.1} ms beside vkd3d's {:.1} ms",
            sums[0], sums[1]
        );
        Ok(())
    }
}

fn time_build(prismc: &Program, runs: u32, command: impl Fn() -> Result<[String; 3]>) -> Result<Time> {
    let time = prismc.time(runs, command)?;
    ensure!(time.succeeded, "a build failed that had succeeded before");
    Ok(time)
}

fn line(job: &Job, route: Route, folder: &Path) -> Vec<String> {
    [route(job), vec!["-o".to_owned(), job.file(folder, "out")]].concat()
}

fn without_slowest_tenth<'a>(jobs: &[Timed<'a>]) -> Vec<Timed<'a>> {
    let mut jobs = jobs.to_vec();
    jobs.sort_by(|one, other| one.1.total_cmp(&other.1));
    jobs.truncate(jobs.len() - jobs.len() / 10);
    jobs.sort_by_key(|(job, _)| job.number);
    jobs
}
