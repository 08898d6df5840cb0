//! Lets queries go first, by lowering the priority of other threads.

/// Work that lets queries go first, with how far its priority is lowered.
#[derive(Clone, Copy)]
pub enum Work {
    /// Makes epochs.
    Stream = 4,
    /// Lets that go first too: refits, checkpoints, alerts and learning.
    Chore = 10,
}

/// Lowers the priority of this thread, and of those it starts, below that of the process.
/// Only Linux has such a thing for one thread.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn give_way(work: Work) {
    #[cfg(target_os = "linux")]
    if let Ok(usual) = rustix::process::getpriority_process(Some(rustix::process::getpid())) {
        rustix::process::setpriority_process(Some(rustix::thread::gettid()), usual + work as i32)
            .ok();
    }
}

/// Does `work` so that the threads which it starts [give way](give_way), and this one does not.
pub fn giving_way<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let lowly = || {
        give_way(Work::Stream);
        work()
    };
    let outcome = std::thread::scope(|scope| scope.spawn(lowly).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
