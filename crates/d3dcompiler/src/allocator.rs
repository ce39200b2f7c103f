//! The library's allocator, which reuses small blocks for as long as one compilation lasts.
//!
//! A compilation makes thousands of short-lived vectors, and Wine's heap is slow over each. Unlike the command,
//! a library can't keep memory between calls, for its host's threads come and go.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The size of the smallest block, and the alignment of all.
const SMALLEST: usize = 16;
const LARGEST: usize = 1 << 16;

#[global_allocator]
static ALLOCATOR: Recycler = Recycler;

struct Recycler;

thread_local! {
    static IS_RECYCLING: Cell<bool> = const { Cell::new(false) };
    /// For each power of two, a list of free blocks. A free block starts with the address of the next.
    static FREE: [Cell<*mut u8>; LARGEST.ilog2() as usize + 1] = const { [const { Cell::new(ptr::null_mut()) }; _] };
}

/// While one lives, its thread keeps the blocks that it frees.
pub(crate) struct Recycling {
    /// An include handler may compile too.
    is_nested: bool,
}

impl Recycling {
    pub(crate) fn start() -> Self {
        Self { is_nested: IS_RECYCLING.replace(true) }
    }
}

impl Drop for Recycling {
    fn drop(&mut self) {
        IS_RECYCLING.set(self.is_nested);
        for class in 0..=LARGEST.ilog2() as usize {
            while let Some(block) = take(class) {
                // SAFETY: the system gave it out with this layout.
                unsafe { System.dealloc(block, layout_of(class)) };
            }
        }
    }
}

/// The logarithm of the size of the block for it, unless it is asked of the system as it is.
fn class(size: usize, alignment: usize) -> Option<usize> {
    (size <= LARGEST && alignment <= SMALLEST)
        .then(|| size.max(SMALLEST).next_power_of_two().ilog2() as usize)
}

fn layout_of(class: usize) -> Layout {
    // SAFETY: the alignment is a power of two, and the size is small.
    unsafe { Layout::from_size_align_unchecked(1 << class, SMALLEST) }
}

fn take(class: usize) -> Option<*mut u8> {
    FREE.with(|free| {
        let block = Some(free[class].get()).filter(|block| !block.is_null())?;
        // SAFETY: it is in a list.
        free[class].set(unsafe { block.cast::<*mut u8>().read() });
        Some(block)
    })
}

// SAFETY: each block is the system's, with the layout of its class, so any thread can free it at any time.
// Its class follows from its layout, which callers must keep.
unsafe impl GlobalAlloc for Recycler {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match class(layout.size(), layout.align()) {
            Some(class) => take(class).unwrap_or_else(|| unsafe { System.alloc(layout_of(class)) }),
            None => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class(layout.size(), layout.align()) {
            Some(class) if IS_RECYCLING.get() => {
                FREE.with(|free| unsafe { block.cast::<*mut u8>().write(free[class].replace(block)) })
            }
            class => unsafe { System.dealloc(block, class.map_or(layout, layout_of)) },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_reused_until_the_end_and_may_outlive_it() {
        let recycling = Recycling::start();
        let first = vec![1u8; 100];
        let freed = first.as_ptr();
        drop(first);
        let kept = vec![2u8; 128];
        assert_eq!(kept.as_ptr(), freed);
        drop(vec![3u8; 100]);
        drop(recycling);
        assert_eq!(take(7), None);
        std::thread::spawn(move || assert_eq!(kept, [2; 128])).join().unwrap();
    }
}
