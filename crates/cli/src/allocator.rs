//! The command's allocator: for each thread, one list of free blocks for each power of two.
//!
//! A compilation makes thousands of short-lived vectors, and the next one makes much the same. The
//! system's allocator searches and coalesces for each, and between jobs gives pages back to the kernel
//! that it then faults in again. Here a block is kept for the next request of its size. None is ever
//! given back, so a thread holds the most that it has needed of each size.

#![expect(unsafe_code, reason = "an allocator has no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The size of the smallest block, and the alignment of all.
const SMALLEST: usize = 16;
/// What is larger comes from the system, and goes back there.
const LARGEST: usize = 1 << 20;
const CLASSES: usize = LARGEST.ilog2() as usize + 1;
/// What blocks are cut from.
const CHUNK: Layout = Layout::new::<[u128; 4 * LARGEST / 16]>();
const _: () = assert!(CHUNK.align() == SMALLEST);

#[global_allocator]
static ALLOCATOR: Recycler = Recycler;

struct Recycler;

/// It has no destructor, so it is there for as long as its thread allocates.
struct Heap {
    /// A free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// The start and the length of what is left of the latest chunk.
    uncut: Cell<(*mut u8, usize)>,
}

thread_local! {
    static HEAP: Heap = const {
        Heap { free: [const { Cell::new(ptr::null_mut()) }; CLASSES], uncut: Cell::new((ptr::null_mut(), 0)) }
    };
}

/// The logarithm of the size of the block for it, unless it is the system's to serve.
#[inline]
fn class(size: usize, alignment: usize) -> Option<usize> {
    (size <= LARGEST && alignment <= SMALLEST).then(|| (size.max(SMALLEST) - 1).ilog2() as usize + 1)
}

impl Heap {
    #[cold]
    fn cut(&self, size: usize) -> *mut u8 {
        let (start, length) = match self.uncut.get() {
            // SAFETY: a chunk's size isn't zero.
            (_, length) if length < size => (unsafe { System.alloc(CHUNK) }, CHUNK.size()),
            uncut => uncut,
        };
        if !start.is_null() {
            self.uncut.set((start.wrapping_add(size), length - size));
        }
        start
    }
}

// SAFETY: a block is as large as its class and aligned as a chunk is. It is either in use or in one
// thread's list, and since chunks are never freed, that needn't be the thread that cut it. Whether a
// pointer is a block or the system's follows from its layout, which callers must keep.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class(layout.size(), layout.align()) else {
            return unsafe { System.alloc(layout) };
        };
        HEAP.with(|heap| {
            let block = heap.free[class].get();
            if block.is_null() {
                return heap.cut(1 << class);
            }
            heap.free[class].set(unsafe { block.cast::<*mut u8>().read() });
            block
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class(layout.size(), layout.align()) {
            Some(class) => {
                HEAP.with(|heap| unsafe { block.cast::<*mut u8>().write(heap.free[class].replace(block)) })
            }
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if class(layout.size(), layout.align()).is_none() {
            return unsafe { System.alloc_zeroed(layout) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (class(layout.size(), layout.align()), class(size, layout.align())) {
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_the_least_power_of_two_that_fits() {
        assert_eq!([1, 16, 17, 32, LARGEST].map(|size| class(size, 8)), [4, 4, 5, 5, 20].map(Some));
        assert_eq!([class(LARGEST + 1, 8), class(8, 32)], [None; 2]);
    }

    #[test]
    fn contents_survive_growing_shrinking_and_a_change_of_thread() {
        let grow = |step: u32| Vec::from_iter((0..1_000_000).filter(|number| number % step == 0));
        let lists = std::thread::spawn(move || [1, 7, 5000].map(grow)).join().unwrap();
        for (mut list, step) in lists.into_iter().zip([1, 7, 5000]) {
            list.truncate(100);
            list.shrink_to_fit();
            assert!(list.into_iter().eq((0..100).map(|index| index * step)));
            assert_eq!(vec![0u32; 100].iter().sum::<u32>(), 0, "the block that was just freed is cleared");
        }
    }
}
