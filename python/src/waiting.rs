//! Long calls, during which other Python threads run and Ctrl-C is heard.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;

/// How often Python is asked whether a signal has come.
const GLANCE: Duration = Duration::from_millis(50);

/// Does `work` on another thread. On Ctrl-C this returns at once, and raises the flag that `work` has.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> relflow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let flag = is_interrupted.clone();
    let (sender, outcomes) = channel();
    std::thread::Builder::new()
        .name("python".into())
        .spawn(move || drop(sender.send(work(&flag))))?;
    let outcome = py.detach(move || {
        loop {
            match outcomes.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                outcome => return PyResult::Ok(outcome.ok()),
            }
        }
    });
    match outcome.inspect_err(|_| is_interrupted.store(true, Ordering::Relaxed))? {
        Some(outcome) => {
            outcome.map_err(|error| exception(py, error.code(), error.reason(), &error.to_string()))
        }
        None => Err(exception(py, "internal", "internal", "relflow failed on this call")),
    }
}

/// The package's exception for an error.
pub fn exception(py: Python<'_>, code: &str, reason: &str, message: &str) -> PyErr {
    let made = py
        .import("relflow._errors")
        .and_then(|errors| errors.call_method1("error", (code, reason, message)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
