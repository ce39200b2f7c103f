//! Gets a new thread off its parent's core.
//!
//! Linux may queue a new thread behind the one that started it, and take 20 ms to move it to an idle core.
//! That is a good part of a whole build. So the thread moves itself, once, and is then free to run anywhere.

#[cfg(target_os = "linux")]
use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Where a thread has run.
#[derive(Clone, Copy)]
pub(super) struct Core(#[cfg(target_os = "linux")] usize);

impl Core {
    pub(super) fn current() -> Self {
        Self(
            #[cfg(target_os = "linux")]
            sched_getcpu(),
        )
    }

    /// The calling thread stays where it is if the process has no other core.
    pub(super) fn leave(self) {
        #[cfg(target_os = "linux")]
        if let Ok(allowed) = sched_getaffinity(None)
            && sched_getcpu() == self.0
        {
            let mut others = allowed;
            others.unset(self.0);
            _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_has_left_is_not_pinned() {
        let allowed = sched_getaffinity(None).unwrap();
        Core::current().leave();
        assert_eq!(sched_getaffinity(None).unwrap(), allowed);
    }
}
