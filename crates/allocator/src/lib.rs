//! Allocators that keep, for each thread, one list of free blocks for each power of two.
//!
//! A compilation makes thousands of short-lived vectors, and the next one makes much the same. The
//! system's allocator searches and coalesces for each, and between jobs gives pages back to the kernel
//! that it then faults in again. Here a block waits for the next request of its size.
//!
//! A [`Supply`] says where blocks come from: [`Chunks`] in a program, and [`Loans`] in a library.

#![expect(unsafe_code, reason = "an allocator has no safe interface")]

mod chunks;
mod loans;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

pub use chunks::Chunks;
pub use loans::{Loans, Recycling};

/// The size of the smallest block, and the alignment of all.
const SMALLEST: usize = 16;

/// The global allocator. It is never inlined, for there are thousands of places that free something.
pub struct Recycler<S>(pub S);

/// A source of blocks.
///
/// # Safety
///
/// A new block has its class's size, and is aligned to 16 bytes. Any thread can release it at any time.
pub unsafe trait Supply {
    /// What is larger comes from the system as it is asked for, and goes back there.
    const LARGEST: usize;

    /// Null if memory has run out.
    fn new_block(class: Class) -> *mut u8;

    /// Finds the free blocks of this thread.
    fn with_lists<T>(access: impl FnOnce(&FreeLists) -> T) -> T;

    /// # Safety
    ///
    /// The block is of this supply and class, and no longer in use.
    unsafe fn release(block: *mut u8, class: Class);
}

/// The logarithm of a block's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(u32);

impl Class {
    /// None if it is the system's to serve.
    #[inline]
    fn of<S: Supply>(size: usize, alignment: usize) -> Option<Class> {
        (size <= S::LARGEST && alignment <= SMALLEST).then(|| Class((size.max(SMALLEST) - 1).ilog2() + 1))
    }

    fn size(self) -> usize {
        1 << self.0
    }
}

/// By class. A free block starts with the address of the next.
///
/// It has no destructor, so it is there for as long as its thread allocates.
pub struct FreeLists([Cell<*mut u8>; 32]);

impl FreeLists {
    const fn new() -> Self {
        Self([const { Cell::new(ptr::null_mut()) }; _])
    }

    #[inline]
    fn take(&self, class: Class) -> Option<*mut u8> {
        let list = &self.0[class.0 as usize];
        let block = Some(list.get()).filter(|block| !block.is_null())?;
        // SAFETY: `keep` has written the address.
        list.set(unsafe { block.cast::<*mut u8>().read() });
        // The next block has often left the processor's cache since the last job. SAFETY: any address will do.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(list.get().cast());
        }
        Some(block)
    }

    /// # Safety
    ///
    /// The block is of this class, and no longer in use.
    #[inline]
    unsafe fn keep(&self, block: *mut u8, class: Class) {
        unsafe { block.cast::<*mut u8>().write(self.0[class.0 as usize].replace(block)) }
    }
}

// SAFETY: a block is either in use or in one thread's list. Whether a pointer is a block or the system's
// follows from its layout, which callers must keep.
unsafe impl<S: Supply> GlobalAlloc for Recycler<S> {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Class::of::<S>(layout.size(), layout.align()) {
            Some(class) => S::with_lists(|lists| lists.take(class)).unwrap_or_else(|| S::new_block(class)),
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Class::of::<S>(layout.size(), layout.align()) {
            Some(class) => unsafe { S::release(block, class) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if Class::of::<S>(layout.size(), layout.align()).is_none() {
            return unsafe { System.alloc_zeroed(layout) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| Class::of::<S>(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [old, new] if old == new => block,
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

    #[global_allocator]
    static ALLOCATOR: Recycler<Chunks> = Recycler(Chunks);

    #[test]
    fn a_class_is_the_least_power_of_two_that_fits() {
        let size = |size, alignment| Class::of::<Chunks>(size, alignment).map(Class::size);
        assert_eq!(
            [1, 16, 17, 32, 1 << 20].map(|wanted| size(wanted, 8)),
            [16, 16, 32, 32, 1 << 20].map(Some)
        );
        assert_eq!([size(Chunks::LARGEST + 1, 8), size(8, 32)], [None; 2]);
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
