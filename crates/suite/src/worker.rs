//! The process that compiles and draws. It reads an [`Order`] a line, and answers with [`Event`]s.

use std::io::{self, BufRead};
use std::sync::Mutex;
use std::{env, panic, process};

use anyhow::Result;
use prismc_testkit::{Device, Direct3d9, Direct3d11, Vulkan};
use serde::{Deserialize, Serialize};

use crate::file::read_text;
use crate::job::name_of;
use crate::toolchain::Toolchain;
use crate::{Api, Job, Kind, Verdict, offload, piglit, run};

/// Set in a worker's environment.
pub(crate) const MARK: &str = "PRISMC_SUITE_WORKER";

#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) job: Job,
    /// The lines of the tests that killed an earlier worker.
    pub(crate) fatal: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Event {
    /// With the device's tags.
    Opened(Vec<String>),
    Started(usize),
    Finished(usize, Verdict),
    Done,
    /// Nothing can run here.
    Broken(String),
}

/// In a worker, this serves and never returns.
pub fn serve_if_worker() {
    if env::var_os(MARK).is_none() {
        return;
    }
    panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        *LAST_PANIC.lock().expect("nothing panics while it is held") = panic.to_string();
    }));
    if let Err(error) = serve() {
        send(&Event::Broken(format!("{error:#}")));
    }
    process::exit(0);
}

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Its place and message.
pub(crate) fn last_panic() -> String {
    LAST_PANIC.lock().expect("nothing panics while it is held").clone()
}

fn send(event: &Event) {
    println!("{}", serde_json::to_string(event).expect("events are plain data"));
}

fn serve() -> Result<()> {
    let (mut devices, mut toolchains) = (Vec::new(), Vec::new());
    for line in io::stdin().lock().lines() {
        let Order { job, fatal } = serde_json::from_str(&line?)?;
        let device = find_or_add(&mut devices, &job.settings.api, || open(job.settings.api))?;
        let toolchain =
            find_or_add(&mut toolchains, &job.settings, || Ok(Toolchain::new(job.settings.clone())))?;
        let mut session = Session { job: &job, device: &mut **device, toolchain, fatal: &fatal };
        send(&Event::Opened(session.tags()));
        match job.file.kind {
            Kind::Offload => offload::run_file(&read_text(&job.file.path)?, &mut session)?,
            Kind::Piglit => piglit::run_file(&read_text(&job.file.path)?, &mut session)?,
            Kind::Script | Kind::Case => match job.file.script() {
                Ok(script) => run::run_script(&script, &mut session)?,
                Err(error) => session.finish(1, Err(error))?,
            },
        }
        device.reset()?;
        send(&Event::Done);
    }
    Ok(())
}

fn open(api: Api) -> Result<Box<dyn Device>> {
    Ok(match api {
        Api::Vulkan => Box::new(Vulkan::open()?),
        Api::D3d11 => Box::new(Direct3d11::open()?),
        Api::D3d9 => Box::new(Direct3d9::open()?),
    })
}

fn find_or_add<'a, K: Clone + PartialEq, V>(
    list: &'a mut Vec<(K, V)>,
    key: &K,
    make: impl FnOnce() -> Result<V>,
) -> Result<&'a mut V> {
    let index = list.iter().position(|(other, _)| other == key).unwrap_or(list.len());
    if index == list.len() {
        list.push((key.clone(), make()?));
    }
    Ok(&mut list[index].1)
}

/// What the tests of one job run with, and report to.
pub(crate) struct Session<'a> {
    pub(crate) job: &'a Job,
    pub(crate) device: &'a mut dyn Device,
    pub(crate) toolchain: &'a mut Toolchain,
    fatal: &'a [usize],
}

impl Session<'_> {
    /// The words that hold in conditions: the device's, and the route's name.
    pub(crate) fn tags(&self) -> Vec<String> {
        self.device.tags().into_iter().chain([name_of(self.job.settings.route)]).collect()
    }

    /// False if the test must not be run again.
    pub(crate) fn start(&mut self, line: usize) -> bool {
        self.toolchain.start_test();
        send(&Event::Started(line));
        !self.fatal.contains(&line)
    }

    pub(crate) fn finish(&mut self, line: usize, result: Result<()>) -> Result<()> {
        let mut verdict = Verdict::from(result);
        if let (Verdict::Failed(message), Some(folder)) = (&mut verdict, &self.job.settings.save) {
            let name = self.job.file.path.file_stem().unwrap_or_default().display();
            *message +=
                &self.toolchain.save(&folder.join(format!("{name}-{line}-{}", name_of(self.job.models))))?;
        }
        send(&Event::Finished(line, verdict));
        Ok(())
    }
}
