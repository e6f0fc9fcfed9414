//! Keeps compilation from taking the running thread's time.

/// Whether the two threads have to share a core.
pub(super) fn is_only_one() -> bool {
    std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1)
}

/// One of the host's cores.
#[derive(Clone, Copy)]
pub(super) struct Core(#[cfg(target_os = "linux")] usize);

#[cfg(target_os = "linux")]
impl Core {
    pub fn current() -> Core {
        Core(rustix::thread::sched_getcpu())
    }

    /// Moves this thread off the core. Linux often wakes a thread on its waker's core, and leaves
    /// it there for longer than a short run takes.
    pub fn leave(self) {
        use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

        let Ok(allowed) = sched_getaffinity(None) else { return };
        let mut others = allowed;
        if self.0 < CpuSet::MAX_CPU {
            others.unset(self.0);
        }
        // A refusal, as when there is no other core, costs only speed.
        let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
    }
}

#[cfg(not(target_os = "linux"))]
impl Core {
    pub fn current() -> Core {
        Core()
    }

    pub fn leave(self) {}
}
