//! Starting threads, and turning their panics into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, JoinHandle};

use crate::error::Crash;

/// Runs `work` on a thread called `name`.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    thread::Builder::new().name(name.into()).spawn(work).expect("the system refused a thread")
}

/// Does `work`, and gives a panic in it as an error. The caller must not use again what `work`
/// may have left half changed.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Crash> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| Crash::caught(&*panic))
}
