//! `#include`, answered by the caller.

use std::ffi::{CString, c_char, c_int, c_void};
use std::{io, ptr};

use prismc::{Include, Includes, NoIncludes, Source};

use crate::{bytes, c_string, text};

pub type IncludeCallback = unsafe extern "C" fn(user: *mut c_void, include: *mut Request);

/// `prismc_include`.
pub struct Request {
    name: CString,
    is_angled: bool,
    /// Innermost first.
    includers: Vec<CString>,
    answer: io::Result<Source>,
}

pub(crate) struct Callback {
    pub(crate) function: Option<IncludeCallback>,
    pub(crate) user: *mut c_void,
}

impl Includes for Callback {
    fn find(&mut self, include: &Include<'_>) -> io::Result<Source> {
        let Some(function) = self.function else { return NoIncludes.find(include) };
        let mut request = Request {
            name: c_string(include.name),
            is_angled: include.angled,
            includers: include.includers.iter().rev().map(|source| c_string(source.name())).collect(),
            answer: Err(io::Error::new(io::ErrorKind::NotFound, "the callback provided no file")),
        };
        unsafe { function(self.user, &mut request) };
        request.answer
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_include_name(include: *const Request) -> *const c_char {
    unsafe { include.as_ref() }.map_or(ptr::null(), |include| include.name.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_include_is_angled(include: *const Request) -> c_int {
    unsafe { include.as_ref() }.is_some_and(|include| include.is_angled).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_include_includer(include: *const Request, depth: usize) -> *const c_char {
    let includer = unsafe { include.as_ref() }.and_then(|include| include.includers.get(depth));
    includer.map_or(ptr::null(), |name| name.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_include_provide(
    include: *mut Request,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) {
    let Some(include) = (unsafe { include.as_mut() }) else { return };
    let name = unsafe { text(name) }.unwrap_or_else(|| include.name.to_string_lossy());
    let data = unsafe { bytes(data, size) }
        .ok_or_else(|| io::Error::other("its data is null, or its size is impossible"));
    include.answer = data.map(|data| Source::new(name, data));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_include_fail(include: *mut Request, reason: *const c_char) {
    if let Some(include) = unsafe { include.as_mut() } {
        include.answer =
            Err(io::Error::other(unsafe { text(reason) }.unwrap_or("the callback failed".into())));
    }
}
