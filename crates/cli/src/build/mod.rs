//! `prismc build`: many jobs in one process.

mod affinity;
mod list;
mod permutations;
mod queue;
mod state;
mod words;

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::{fs, thread};

use prismc::Compiler;

use self::affinity::Core;
use self::list::{Job, List};
use self::queue::Queue;
use self::state::{Record, State};
use crate::arguments::Arguments;
use crate::failure::Failure;
use crate::files::{self, Files};
use crate::includes::Search;
use crate::job::{self, Task};
use crate::output;
use crate::report::Reporter;

/// As much as the main thread has on Linux.
const STACK_SIZE: usize = 8 << 20;

enum Outcome {
    Compiled(Option<Record>),
    UpToDate(Record),
    Failed,
}

pub(crate) fn run(arguments: Arguments, reporter: &Reporter) -> Result<(), Failure> {
    let path = &arguments.input;
    let bytes = files::read(path)?;
    let list = List::parse(&encoding_rs::UTF_8.decode(&bytes).0);
    let is_plain_file = Path::new(path).is_file() && !output::is_descriptor(path);
    let state_path = is_plain_file.then(|| format!("{path}.prismc-state"));
    let build = Build { list: path, state: State::load(state_path.as_deref()), reporter };
    let threads = arguments.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);

    let mut outcomes = Vec::new();
    for (line, failure) in &list.faults {
        build.report_fault(*line, failure);
        outcomes.push(Outcome::Failed);
    }
    reporter.start_progress(list.waves.iter().map(Vec::len).sum());
    outcomes.extend(list.waves.iter().flat_map(|wave| build.run_wave(wave, threads)));
    reporter.end_progress();
    finish(outcomes, state_path.as_deref(), reporter)
}

/// Saves the state, and sums up.
fn finish(outcomes: Vec<Outcome>, state_path: Option<&str>, reporter: &Reporter) -> Result<(), Failure> {
    let (mut compiled, mut up_to_date, mut failed) = (0, 0, 0);
    let mut records = Vec::new();
    for outcome in outcomes {
        let (count, record) = match outcome {
            Outcome::Compiled(record) => (&mut compiled, record),
            Outcome::UpToDate(record) => (&mut up_to_date, Some(record)),
            Outcome::Failed => (&mut failed, None),
        };
        *count += 1;
        records.extend(record);
    }
    if let Some(path) = state_path.filter(|_| compiled > 0)
        && let Err(Failure::Other(message)) = output::write(path, &state::serialize(&records))
    {
        reporter.line(&format!("warning: the next build can't skip these jobs: {message}"));
    }
    let summary = format!("{compiled} compiled, {up_to_date} up to date, {failed} failed");
    if failed > 0 {
        return Err(Failure::Other(summary));
    }
    reporter.line(&summary);
    Ok(())
}

struct Build<'a> {
    list: &'a str,
    state: State,
    reporter: &'a Reporter,
}

impl Build<'_> {
    /// Each thread, this one included, takes the next job until none is left.
    fn run_wave(&self, jobs: &[Job], threads: usize) -> Vec<Outcome> {
        let files = Files::default();
        let threads = threads.min(jobs.len());
        let queue = Queue::new(jobs.len(), threads);
        let work = |thread| {
            let mut compiler = Compiler::new();
            let taken = std::iter::from_fn(|| queue.next(thread));
            taken.map(|job| self.run_job(&jobs[job], &mut compiler, &files)).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let spawn = |thread| {
                let parent = Core::current();
                let other = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                    parent.leave();
                    work(thread)
                });
                // If it waits behind this thread, it needs a turn to leave.
                thread::yield_now();
                other.ok()
            };
            let others: Vec<_> = (1..threads).map_while(spawn).collect();
            let mut outcomes = work(0);
            outcomes
                .extend(others.into_iter().flat_map(|other| other.join().expect("jobs catch their panics")));
            outcomes
        })
    }

    fn run_job(&self, job: &Job, compiler: &mut Compiler, files: &Files) -> Outcome {
        self.reporter.advance(job.name());
        if let Some(record) = self.state.current(job, files) {
            return Outcome::UpToDate(record.clone());
        }
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.compile(job, compiler, files)));
        let failure = match result {
            Ok(Ok(record)) => return Outcome::Compiled(record),
            Ok(Err(Failure::Compiler(error))) => {
                self.reporter.diagnostics(&error.diagnostics, job.arguments.message_format);
                Failure::Other(format!("could not build `{}`", job.name()))
            }
            Ok(Err(failure)) => failure,
            Err(_) => {
                *compiler = Compiler::new();
                Failure::Other(format!("a bug in prismc stopped the build of `{}`", job.name()))
            }
        };
        self.report_fault(job.line, &failure);
        Outcome::Failed
    }

    fn compile(&self, job: &Job, compiler: &mut Compiler, files: &Files) -> Result<Option<Record>, Failure> {
        let mut search = Search::new(files, &job.arguments.include_folders);
        let code = job::produce(Task::Compile, &job.arguments, compiler, &mut search, self.reporter)?;
        // Folders are made only when they turn out to be missing, which spares most jobs the look.
        job::store(&job.arguments, &code, &search).or_else(|_| {
            job.written_files().try_for_each(create_folder_of)?;
            job::store(&job.arguments, &code, &search)
        })?;
        Ok(self.state.record(job, search.tried(), &code))
    }

    fn report_fault(&self, line: usize, failure: &Failure) {
        let (message, help) = match failure {
            Failure::Usage { message, help } => (message.as_str(), help.as_deref()),
            Failure::Other(message) => (message.as_str(), None),
            Failure::Compiler(error) => (error.diagnostics[0].message(), None),
        };
        self.reporter.error(Some(&format!("{}:{line}", self.list)), message, help);
    }
}

fn create_folder_of(path: &str) -> Result<(), Failure> {
    let folder = Path::new(path).parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).map_err(|error| Failure::file("write", path, &error))
}
