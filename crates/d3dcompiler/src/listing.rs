//! Disassembly.

use std::ffi::{c_char, c_void};

use prismc::{Listing, Source};

use crate::blob::{Blob, produce};
use crate::com::{Status, bytes, text};

winapi! {
    /// Listings have one form, whatever the flags.
    #[unsafe(no_mangle)]
    pub fn D3DDisassemble(data: *const c_void, size: usize, _flags: u32, comment: *const c_char, listing: *mut *mut Blob) -> Status {
        let make = || {
            let shader = Source::new("", unsafe { bytes(data, size) }?);
            let mut listing = prismc::disassemble(&shader, Listing::Microsoft).map_err(|_| Status::FAIL)?;
            // The comment follows the three lines that name the compiler.
            let heading: usize = listing.split_inclusive('\n').take(3).take_while(|line| line.starts_with("//")).map(str::len).sum();
            listing.insert_str(heading, &unsafe { text(comment) }.unwrap_or_default());
            Ok((listing + "\0").into_bytes())
        };
        unsafe { produce(listing, make) }
    }
}
