//! The C API. `include/prismc.h` is its reference, and says what each function asks of its pointers.
//!
//! Options are the command's words, so a new option needs no new symbol.

#![expect(unsafe_code, reason = "C hands over raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "the header states each contract")]

mod include;
mod job;
mod result;

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};

pub use include::*;
pub use job::*;
pub use result::*;

#[unsafe(no_mangle)]
pub extern "C" fn prismc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// `pointer` is null or a C string.
unsafe fn text<'a>(pointer: *const c_char) -> Option<Cow<'a, str>> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// None if `data` and `count` can't be an array. Otherwise they must be one.
unsafe fn items<'a, T>(data: *const T, count: usize) -> Option<&'a [T]> {
    let is_possible = !data.is_null() && count <= isize::MAX as usize / size_of::<T>();
    if count == 0 {
        Some(&[])
    } else {
        is_possible.then(|| unsafe { std::slice::from_raw_parts(data, count) })
    }
}

unsafe fn bytes<'a>(data: *const c_void, size: usize) -> Option<&'a [u8]> {
    unsafe { items(data.cast(), size) }
}

/// A zero in the text would hide the rest of it.
fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("no zero is left")
}
