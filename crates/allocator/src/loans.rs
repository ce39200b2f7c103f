//! Blocks of the system's, which are reused during a compilation. The process keeps some for the next one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::{Mutex, Once};

use crate::{Class, FreeLists, SMALLEST, Supply};

/// What is kept between compilations. A heap gives its pages back when all is freed, and faulting them in again
/// would take a third of each.
const STOCK_BYTES: usize = 4 << 20;
/// Each compilation goes through the whole stock, which one large shader mustn't fill with small blocks.
const STOCK_OF_A_SIZE: usize = 512;

/// For a library, whose host's threads come and go, and so can't keep memory.
pub struct Loans;

/// Free blocks that belong to no thread. Nobody waits for them.
struct Stock(FreeLists);

// SAFETY: they are the system's blocks, which any thread may use.
unsafe impl Send for Stock {}

static STOCK: Mutex<Stock> = Mutex::new(Stock(FreeLists::new()));

unsafe extern "C" {
    /// In a shared library, the function runs when that is unloaded.
    safe fn atexit(function: extern "C" fn()) -> c_int;
}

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
        static RELEASE: Once = Once::new();
        RELEASE.call_once(|| _ = atexit(release_stock));
        let is_nested = IS_RECYCLING.replace(true);
        if !is_nested {
            FREE.with(swap_with_stock);
        }
        Self { is_nested }
    }
}

impl Drop for Recycling {
    fn drop(&mut self) {
        if !self.is_nested {
            IS_RECYCLING.set(false);
            let kept = FREE.with(|lists| thin_out(lists, STOCK_BYTES));
            swap_with_stock(&kept);
            thin_out(&kept, 0);
        }
    }
}

extern "C" fn release_stock() {
    let lists = FreeLists::new();
    swap_with_stock(&lists);
    thin_out(&lists, 0);
}

fn swap_with_stock(lists: &FreeLists) {
    if let Ok(stock) = STOCK.try_lock() {
        lists.0.iter().zip(&stock.0.0).for_each(|(one, other)| one.swap(other));
    }
}

/// Empties `lists`. The smallest blocks, up to so many bytes, are the result, and the others go back to the system.
fn thin_out(lists: &FreeLists, mut bytes: usize) -> FreeLists {
    let kept = FreeLists::new();
    for class in (0..=Loans::LARGEST.ilog2()).map(Class) {
        for (index, block) in std::iter::from_fn(|| lists.take(class)).enumerate() {
            // SAFETY: it is free, and the system gave it out with this layout.
            if let Some(left) = bytes.checked_sub(class.size()).filter(|_| index < STOCK_OF_A_SIZE) {
                bytes = left;
                unsafe { kept.keep(block, class) };
            } else {
                unsafe { System.dealloc(block, layout_of(class)) };
            }
        }
    }
    kept
}

// SAFETY: each block is the system's, with the layout of its class.
unsafe impl Supply for Loans {
    const LARGEST: usize = 1 << 20;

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
    fn blocks_are_reused_and_a_bounded_stock_goes_to_the_next_thread() {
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

        let (recycling, largest) = (Recycling::start(), Class(Loans::LARGEST.ilog2()));
        let blocks = [(); 9].map(|()| unsafe { heap.alloc(layout_of(largest)) });
        blocks.into_iter().for_each(|block| unsafe { heap.dealloc(block, layout_of(largest)) });
        drop(recycling);
        let count_stock = move || {
            let _recycling = Recycling::start();
            let count = |class| std::iter::from_fn(|| FREE.with(|lists| lists.take(class))).count();
            [Class(7), largest].map(count)
        };
        assert_eq!(std::thread::spawn(count_stock).join().unwrap(), [1, STOCK_BYTES / Loans::LARGEST - 1]);
    }
}
