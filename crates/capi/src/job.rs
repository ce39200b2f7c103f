//! The three things to do with a job.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use prismc::{Compiler, Error, Includes, Options, Output, Source};

use crate::include::{Callback, IncludeCallback};
use crate::result::{Outcome, Status};
use crate::{bytes, items, text};

/// `prismc_job`. A field that is added later must be read only if `struct_size` covers it.
#[repr(C)]
pub struct Job {
    pub struct_size: usize,
    pub name: *const c_char,
    pub data: *const c_void,
    pub size: usize,
    pub flags: *const *const c_char,
    pub flag_count: usize,
    pub include: Option<IncludeCallback>,
    pub user: *mut c_void,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_compile(job: *const Job, result: *mut *mut Outcome) -> Status {
    unsafe { run(job, result, Compiler::compile, |code| code) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_preprocess(job: *const Job, result: *mut *mut Outcome) -> Status {
    unsafe { run(job, result, Compiler::preprocess, String::into_bytes) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_reflect(job: *const Job, result: *mut *mut Outcome) -> Status {
    unsafe { run(job, result, Compiler::reflect, |reflection| reflection.to_json().into_bytes()) }
}

type Work<T> = fn(&mut Compiler, &Source, &Options, &mut dyn Includes) -> Result<Output<T>, Error>;

unsafe fn run<T>(
    job: *const Job,
    result: *mut *mut Outcome,
    work: Work<T>,
    to_bytes: fn(T) -> Vec<u8>,
) -> Status {
    let attempt = || match unsafe { read(job) } {
        Ok((source, flags, mut includes)) => {
            let output = Options::from_flags(&flags)
                .and_then(|options| work(&mut Compiler::new(), &source, &options, &mut includes));
            output.map_or_else(Outcome::of_error, |output| Outcome::of_output(output, to_bytes))
        }
        Err(fault) => Outcome::failure(Status::Usage, &format!("error: {fault}\n")),
    };
    let outcome = catch_unwind(AssertUnwindSafe(attempt));
    let outcome = outcome
        .unwrap_or_else(|_| Outcome::failure(Status::Internal, "error: prismc met a bug of its own\n"));
    let status = outcome.status;
    if !result.is_null() {
        unsafe { result.write(Box::into_raw(Box::new(outcome))) };
    }
    status
}

unsafe fn read(job: *const Job) -> Result<(Source, Vec<String>, Callback), &'static str> {
    if job.is_null() {
        return Err("the job is null");
    }
    let struct_size = unsafe { job.cast::<usize>().read() };
    if !(size_of::<Job>()..=LARGEST_JOB).contains(&struct_size) {
        return Err("`struct_size` is not the size of a `prismc_job`; start from `PRISMC_JOB_INIT`");
    }
    let whole = unsafe { std::slice::from_raw_parts(job.cast::<u8>(), struct_size) };
    if whole[size_of::<Job>()..].iter().any(|&byte| byte != 0) {
        return Err("the job sets a field of a later release of prismc");
    }
    let job = unsafe { &*job };
    let data = unsafe { bytes(job.data, job.size) }.ok_or("`data` is null, or `size` is impossible")?;
    let flags = unsafe { items(job.flags, job.flag_count) }
        .ok_or("`flags` is null, or `flag_count` is impossible")?;
    let flags = flags.iter().map(|&flag| unsafe { text(flag) }.map(Into::into).ok_or("a flag is null"));
    let source = Source::new(unsafe { text(job.name) }.unwrap_or("input".into()), data);
    Ok((source, flags.collect::<Result<_, _>>()?, Callback { function: job.include, user: job.user }))
}

/// No later release's `prismc_job` is larger.
const LARGEST_JOB: usize = 1024;
