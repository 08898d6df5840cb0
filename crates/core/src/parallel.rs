//! Spreads one pass over several cores.
//!
//! Invariant: results are taken in the order of their parts, so that nothing computed from them
//! depends on the number of cores.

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
pub fn threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min(MOST_THREADS.load(Ordering::Relaxed))
}

/// Does `one` and `other` side by side, if there is a second core. `one` stays on this thread.
pub fn both<A, B: Send>(one: impl FnOnce() -> A, other: impl Fn() -> B + Sync) -> (A, B) {
    std::thread::scope(|scope| {
        let start = || std::thread::Builder::new().spawn_scoped(scope, &other).ok();
        let thread = (threads() > 1).then(start).flatten();
        let first = one();
        let second = match thread {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => other(),
        };
        (first, second)
    })
}

/// Does `work` on each of `0..parts`, which together take about so many `steps`, and gives the
/// results to `take` in that order, whatever the number of cores. Few results wait at a time.
pub fn in_order<R: Send>(
    parts: usize,
    steps: usize,
    work: impl Fn(usize) -> R + Sync,
    mut take: impl FnMut(R),
) {
    if steps < SMALL || threads() == 1 {
        for part in 0..parts {
            take(work(part));
        }
        return;
    }
    let cores = threads();
    let work = &work;
    std::thread::scope(|scope| {
        let start_thread = |first: usize| {
            // With room for one result, a thread cannot run far ahead and fill the memory.
            let (sender, results) = sync_channel(1);
            let run = move || {
                for part in (first..parts).step_by(cores) {
                    if sender.send(work(part)).is_err() {
                        break;
                    }
                }
            };
            // A failure drops the sender, which is noticed below.
            std::thread::Builder::new().spawn_scoped(scope, run).ok();
            results
        };
        let threads: Vec<_> = (0..cores.min(parts)).map(start_thread).collect();
        for part in 0..parts {
            // If the system has refused a thread, its parts are done here.
            let result = threads[part % cores].recv().unwrap_or_else(|_| work(part));
            take(result);
        }
    });
}
