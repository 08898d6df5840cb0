//! Long calls, during which other Python threads run and Ctrl-C is heard.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;
use relflow::internal::error::{Error, Result};
use relflow::internal::platform::{Stop, guarded, spawn};

/// How often Python is asked whether a signal has come.
const GLANCE: Duration = Duration::from_millis(50);

/// Does `work` on another thread. On Ctrl-C this returns at once, and `work` gets its stop.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Stop) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let stop = Stop::default();
    let own = stop.clone();
    let (sender, outcomes) = channel();
    spawn("python", move || {
        drop(sender.send(guarded(|| work(&own)).unwrap_or_else(|crash| Err(Error::Crashed(crash)))))
    });
    let outcome = py.detach(move || {
        loop {
            match outcomes.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                outcome => return PyResult::Ok(outcome.unwrap_or(Err(Error::Stopped))),
            }
        }
    });
    outcome.inspect_err(|_| stop.raise())?.map_err(|error| exception(py, &error))
}

/// The package's exception for `error`.
fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let report = error.report();
    let made = py
        .import("relflow._errors")
        .and_then(|own| own.call_method1("error", (report.code, report.reason, report.message)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
