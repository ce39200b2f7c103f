//! What a call gives back.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use prismc::{Cause, Diagnostic, Error, Output};

use crate::c_string;

/// `prismc_status`.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    Input = 1,
    Usage = 2,
    Limit = 3,
    Unsupported = 4,
    Internal = 5,
}

/// `prismc_result`.
pub struct Outcome {
    pub(crate) status: Status,
    /// Vulkan takes SPIR-V as aligned words.
    words: Vec<u32>,
    size: usize,
    messages: CString,
}

impl Outcome {
    pub(crate) fn of_output<T>(output: Output<T>, to_bytes: fn(T) -> Vec<u8>) -> Self {
        let mut bytes = to_bytes(output.code);
        let size = bytes.len();
        bytes.resize((size + 1).next_multiple_of(4), 0);
        let words = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        Self { status: Status::Ok, words, size, messages: c_string(&render(&output.diagnostics)) }
    }

    pub(crate) fn of_error(error: Error) -> Self {
        let status = match error.cause() {
            Cause::Options => Status::Usage,
            Cause::Limit => Status::Limit,
            Cause::Unsupported => Status::Unsupported,
            Cause::Internal => Status::Internal,
            _ => Status::Input,
        };
        Self::failure(status, &render(&error.diagnostics))
    }

    pub(crate) fn failure(status: Status, messages: &str) -> Self {
        Self { status, words: Vec::new(), size: 0, messages: c_string(messages) }
    }
}

fn render(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect::<Vec<_>>().join("\n")
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_result_data(result: *const Outcome, size: *mut usize) -> *const c_void {
    let output = unsafe { result.as_ref() }.filter(|result| result.status == Status::Ok);
    if !size.is_null() {
        unsafe { size.write(output.map_or(0, |output| output.size)) };
    }
    output.map_or(ptr::null(), |output| output.words.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_result_messages(result: *const Outcome) -> *const c_char {
    unsafe { result.as_ref() }.map_or(c"".as_ptr(), |result| result.messages.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn prismc_result_free(result: *mut Outcome) {
    if !result.is_null() {
        drop(unsafe { Box::from_raw(result) });
    }
}
