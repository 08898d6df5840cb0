//! Threads that the engine cannot go on without.

use std::thread::{self, JoinHandle};

/// Ends the process if the thread that holds it panics. Timely's other workers would wait for
/// that thread for ever, and everything acknowledged is in the store.
pub struct Vital;

impl Drop for Vital {
    fn drop(&mut self) {
        if thread::panicking() {
            let name = thread::current().name().unwrap_or("unnamed").to_owned();
            let message =
                format!("error: the engine thread {name} failed; nothing acknowledged is lost\n");
            std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).ok();
            std::process::exit(1);
        }
    }
}

/// Runs `work` on a vital thread.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let guarded = move || {
        let _vital = Vital;
        work()
    };
    thread::Builder::new().name(name.into()).spawn(guarded).expect("the system refused a thread")
}
