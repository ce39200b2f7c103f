//! Runs files of shader tests through the compiler and on a device. `docs/testing.md` has the formats.
//!
//! [`find`] lists the files. A [`Job`] is one of them at one generation of shader models, by one route. A
//! [`Pool`] runs jobs in worker processes, so that a crash or a hang costs one test. A [`Report`] holds the
//! verdicts against the [`KnownFailures`].
//!
//! A worker is the running program, started again, so its `main` must first call [`serve_if_worker`].

mod bits;
mod case;
mod condition;
mod file;
mod inputs;
mod job;
mod known;
mod offload;
mod piglit;
mod pool;
mod report;
mod run;
mod script;
mod toolchain;
mod worker;

use std::path::Path;

pub use file::{Kind, TestFile, find};
pub use inputs::Input;
pub use job::{Api, Job, Models, Outcome, Route, Settings, Verdict};
pub use known::KnownFailures;
pub use pool::{Pool, Results};
pub use report::Report;
pub use worker::serve_if_worker;

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}
