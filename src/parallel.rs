//! Sharing the cores: spreading one pass over all of them, and letting queries go first.

use std::sync::mpsc::sync_channel;

/// A pass of fewer steps than this is not worth a thread.
const SMALL: usize = 200_000;

/// Does `work` on each of `0..parts`, which together take about so many `steps`, and gives the
/// results to `take` in that order, whatever the number of cores. Few results wait at a time.
pub fn in_order<R: Send>(
    parts: usize,
    steps: usize,
    work: impl Fn(usize) -> R + Sync,
    take: impl FnMut(R),
) {
    if steps < SMALL {
        return (0..parts).map(work).for_each(take);
    }
    let (cores, work) = (std::thread::available_parallelism().map_or(1, usize::from), &work);
    std::thread::scope(|scope| {
        let start = |first| {
            let (done, results) = sync_channel(1);
            let share = move || (first..parts).step_by(cores).try_for_each(|p| done.send(work(p)));
            std::thread::Builder::new().spawn_scoped(scope, share).ok();
            results
        };
        let helpers: Vec<_> = (0..cores.min(parts)).map(start).collect();
        // If the system has refused a thread, its parts are done here.
        (0..parts).map(|p| helpers[p % cores].recv().unwrap_or_else(|_| work(p))).for_each(take);
    });
}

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
