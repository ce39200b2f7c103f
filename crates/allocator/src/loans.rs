//! Blocks of the system's, which are reused for as long as one compilation lasts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::{Class, FreeLists, SMALLEST, Supply};

/// For a library, which can't keep memory between calls: its host's threads come and go.
pub struct Loans;

thread_local! {
    static FREE: FreeLists = const { FreeLists::new() };
    static IS_RECYCLING: Cell<bool> = const { Cell::new(false) };
}

/// While one lives, its thread keeps the [`Loans`] that it frees.
pub struct Recycling {
    /// An include handler may compile too.
    is_nested: bool,
}

impl Recycling {
    pub fn start() -> Self {
        Self { is_nested: IS_RECYCLING.replace(true) }
    }
}

impl Drop for Recycling {
    fn drop(&mut self) {
        IS_RECYCLING.set(self.is_nested);
        for class in (0..=Loans::LARGEST.ilog2()).map(Class) {
            while let Some(block) = FREE.with(|lists| lists.take(class)) {
                // SAFETY: the system gave it out with this layout.
                unsafe { System.dealloc(block, layout_of(class)) };
            }
        }
    }
}

// SAFETY: each block is the system's, with the layout of its class.
unsafe impl Supply for Loans {
    const LARGEST: usize = 1 << 16;

    fn new_block(class: Class) -> *mut u8 {
        unsafe { System.alloc(layout_of(class)) }
    }

    #[inline]
    fn with_lists<T>(access: impl FnOnce(&FreeLists) -> T) -> T {
        FREE.with(access)
    }

    #[inline]
    unsafe fn release(block: *mut u8, class: Class) {
        if IS_RECYCLING.get() {
            FREE.with(|lists| unsafe { lists.keep(block, class) });
        } else {
            unsafe { System.dealloc(block, layout_of(class)) };
        }
    }
}

fn layout_of(class: Class) -> Layout {
    // SAFETY: the alignment is a power of two, and the size is small.
    unsafe { Layout::from_size_align_unchecked(class.size(), SMALLEST) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Recycler;

    #[test]
    fn blocks_are_reused_until_the_end_and_may_outlive_it() {
        let (heap, small, large) = (Recycler(Loans), Layout::new::<[u8; 100]>(), Layout::new::<[u8; 128]>());
        let recycling = Recycling::start();
        unsafe {
            let freed = heap.alloc(small);
            heap.dealloc(freed, small);
            let kept = heap.alloc(large);
            assert_eq!(kept, freed);
            heap.dealloc(heap.alloc(small), small);
            drop(recycling);
            heap.dealloc(kept, large);
        }
        assert_eq!(FREE.with(|lists| lists.take(Class(7))), None);
    }
}
