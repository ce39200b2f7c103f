//! Deals jobs out to threads.
//!
//! Neighbours in a list mostly share their files, and a compiler reuses what it has read and checked.
//! So each thread works through a stretch of its own, and then takes the far half of the longest.

use std::ops::Range;
use std::sync::Mutex;

pub(super) struct Queue {
    /// For each thread, the jobs that are left to it.
    stretches: Mutex<Vec<Range<usize>>>,
}

impl Queue {
    pub(super) fn new(jobs: usize, threads: usize) -> Self {
        let stretch = |thread| thread * jobs / threads..(thread + 1) * jobs / threads;
        Self { stretches: Mutex::new((0..threads).map(stretch).collect()) }
    }

    pub(super) fn next(&self, thread: usize) -> Option<usize> {
        let mut stretches = self.stretches.lock().expect("nothing panics while it holds the lock");
        if stretches[thread].is_empty() {
            let longest = stretches.iter_mut().max_by_key(|stretch| stretch.len())?;
            let middle = longest.start.midpoint(longest.end);
            stretches[thread] = middle..std::mem::replace(&mut longest.end, middle);
        }
        stretches[thread].next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_is_done_takes_over_what_the_others_have_left() {
        let queue = Queue::new(9, 2);
        assert_eq!([queue.next(1), queue.next(0)], [Some(4), Some(0)]);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.next(0))), [1, 2, 3, 7, 8, 6, 5]);
        assert_eq!(queue.next(1), None);
    }
}
