//! Blocks that are cut from large chunks, and never given back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

use crate::{Class, FreeLists, SMALLEST, Supply};

/// Enough for a run that compiles nothing. Even one small shader is quicker with a huge page than with small ones.
const FIRST_CHUNK: usize = 1 << 16;
const HUGE_PAGE: usize = 1 << 21;

/// For a program. A thread holds the most that it has needed of each size.
pub struct Chunks;

thread_local! {
    static FREE: FreeLists = const { FreeLists::new() };
    /// The start and the length of what is left of the latest chunk.
    static UNCUT: Cell<(*mut u8, usize)> = const { Cell::new((ptr::null_mut(), 0)) };
}

// SAFETY: chunks are aligned, and sizes are multiples of that alignment. Since no chunk is freed, the
// thread that keeps a block needn't be the one that cut it.
unsafe impl Supply for Chunks {
    const LARGEST: usize = HUGE_PAGE / 2;

    #[cold]
    fn new_block(class: Class) -> *mut u8 {
        let size = class.size();
        let (start, length) = match UNCUT.get() {
            uncut @ (_, length) if length >= size => uncut,
            (start, _) if start.is_null() && size <= FIRST_CHUNK => chunk(FIRST_CHUNK, SMALLEST),
            _ => chunk(2 * HUGE_PAGE, HUGE_PAGE),
        };
        if !start.is_null() {
            UNCUT.set((start.wrapping_add(size), length - size));
        }
        start
    }

    #[inline]
    fn with_lists<T>(access: impl FnOnce(&FreeLists) -> T) -> T {
        FREE.with(access)
    }

    #[inline]
    unsafe fn release(block: *mut u8, class: Class) {
        FREE.with(|lists| unsafe { lists.keep(block, class) });
    }
}

fn chunk(size: usize, alignment: usize) -> (*mut u8, usize) {
    // SAFETY: both are small powers of two.
    let start = unsafe { System.alloc(Layout::from_size_align_unchecked(size, alignment)) };
    // Faulting small pages in takes a tenth of a build's time.
    #[cfg(target_os = "linux")]
    if alignment == HUGE_PAGE && !start.is_null() {
        // SAFETY: the range is ours, and the advice changes no content. It does no harm if it is refused.
        unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
    }
    (start, size)
}
