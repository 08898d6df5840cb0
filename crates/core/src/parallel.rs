//! Spreads one pass over several cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;

/// A pass of fewer steps than this is not worth a thread.
const SMALL: usize = 200_000;

/// The most threads that one pass may use.
static MOST_THREADS: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Has every later pass in this process use at most so many `threads`.
pub fn limit_threads(threads: usize) {
    MOST_THREADS.store(threads.max(1), Ordering::Relaxed);
}

/// How many threads a pass uses: one for each core, unless that is limited.
fn threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min(MOST_THREADS.load(Ordering::Relaxed))
}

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
    let (cores, work) = (threads(), &work);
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
