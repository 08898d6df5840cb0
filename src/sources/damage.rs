//! Keeps a damaged file from ending the process.

use std::io;

use crate::platform::guarded;

/// What `read` gives. The crates that it calls panic on some damaged files.
pub fn carefully<T, E: ToString>(read: impl FnOnce() -> Result<T, E>) -> io::Result<T> {
    let outcome = guarded(read).map_err(|_| io::Error::other("it is damaged"))?;
    outcome.map_err(|cause| io::Error::other(cause.to_string()))
}
