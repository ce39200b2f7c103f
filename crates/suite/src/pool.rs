//! Worker processes, and what happens when one dies or hangs.
//!
//! The test that was running fails. A new worker then runs the file again from its start, so that later
//! tests find the state that they expect, and leaves that test out.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail};

use crate::worker::{Event, MARK, Order};
use crate::{Job, Outcome, Verdict};

/// For one test. It is long because the first use of Microsoft's compilers installs them.
const PATIENCE: Duration = Duration::from_secs(120);

/// Threads may share it. It starts a worker for each one that runs a job.
#[derive(Default)]
pub struct Pool {
    idle: Mutex<Vec<Worker>>,
}

/// A job's results.
pub struct Results {
    pub outcomes: Vec<Outcome>,
    /// The words that held in conditions.
    pub tags: Vec<String>,
}

impl Pool {
    /// Fails only if no test could run, as without a driver.
    pub fn run(&self, job: &Job) -> Result<Results> {
        let mut order = Order { job: job.clone(), fatal: Vec::new() };
        let (mut verdicts, mut tags) = (BTreeMap::new(), Vec::new());
        loop {
            let idle = self.idle.lock().expect("nothing panics while it is held").pop();
            let mut worker = idle.map_or_else(Worker::start, Ok)?;
            worker.send(&order)?;
            let mut running = None;
            let death = loop {
                match worker.next_event() {
                    Ok(Event::Opened(opened)) => tags = opened,
                    Ok(Event::Started(line)) => running = Some(line),
                    Ok(Event::Finished(line, verdict)) => drop(verdicts.entry(line).or_insert(verdict)),
                    Ok(Event::Broken(message)) => bail!(message),
                    Ok(Event::Done) => {
                        self.idle.lock().expect("nothing panics while it is held").push(worker);
                        let outcomes = verdicts.into_iter().map(|(line, verdict)| Outcome { line, verdict });
                        return Ok(Results { outcomes: outcomes.collect(), tags });
                    }
                    Err(death) => break format!("{death:#}"),
                }
            };
            let Some(line) = running.filter(|line| !order.fatal.contains(line)) else { bail!(death) };
            verdicts.insert(line, Verdict::Failed(death));
            order.fatal.push(line);
        }
    }
}

struct Worker {
    process: Child,
    events: Receiver<Event>,
    /// Its standard error, since the job started.
    log: File,
}

impl Worker {
    fn start() -> Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = Command::new(env::current_exe()?);
        command.env(MARK, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone()?);
        let mut process = command.spawn().context("can't start a worker")?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let (sender, events) = mpsc::channel();
        thread::spawn(move || {
            // A driver may print lines of its own.
            let mut events = output
                .split(b'\n')
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_slice(&line).ok());
            events.try_for_each(|event| sender.send(event))
        });
        Ok(Self { process, events, log })
    }

    fn send(&mut self, order: &Order) -> Result<()> {
        self.log.set_len(0)?;
        self.log.rewind()?;
        Ok(writeln!(self.process.stdin.as_mut().expect("it is piped"), "{}", serde_json::to_string(order)?)?)
    }

    /// The error says how the worker ended.
    fn next_event(&mut self) -> Result<Event> {
        match self.events.recv_timeout(PATIENCE) {
            Ok(event) => Ok(event),
            Err(RecvTimeoutError::Timeout) => bail!("no end after {} seconds", PATIENCE.as_secs()),
            Err(RecvTimeoutError::Disconnected) => {
                let (status, mut log) = (self.process.wait()?, Vec::new());
                self.log.rewind()?;
                self.log.read_to_end(&mut log)?;
                let log = String::from_utf8_lossy(&log);
                let last_lines: Vec<_> = log.lines().skip(log.lines().count().saturating_sub(8)).collect();
                bail!("crashed with {status}\n{}", last_lines.join("\n"))
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
