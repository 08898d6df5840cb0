//! The single-writer lock. The system releases it when its process ends, however that happens.
//!
//! Invariant: only the system's lock on the file counts. The file's text just names the holder.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::private;
use crate::error::{Error, Result};

/// Whoever looks at the lock holds it for an instant, so a writer tries this often, with this pause.
const ATTEMPTS: usize = 5;
const PAUSE: Duration = Duration::from_millis(10);

/// The right to write to one store.
pub struct Lock {
    folder: PathBuf,
    file: File,
    /// The process that took it.
    process: u32,
}

impl Drop for Lock {
    /// Closing the file would not do while a forked child has a copy of it.
    fn drop(&mut self) {
        if self.process == std::process::id() {
            self.file.unlock().ok();
        }
    }
}

impl Lock {
    /// The file in which a running engine says where it listens.
    pub const SERVER: &str = "server.json";

    /// Whether some process holds the lock of the store in `folder`.
    pub fn is_held(folder: &Path) -> bool {
        File::open(folder.join("lock")).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// Takes the lock, making the folder if need be, or says who holds it.
    pub fn take(folder: &Path) -> Result<Self> {
        private::make_folder(folder).map_err(Error::at(folder))?;
        let path = folder.join("lock");
        // Not truncated on opening, which would wipe out the name of whoever holds the lock.
        let mut file = private::options(&path)
            .append(true)
            .create(true)
            .open(&path)
            .map_err(Error::at(&path))?;
        let mut outcome = file.try_lock();
        for _ in 1..ATTEMPTS {
            if let Err(TryLockError::WouldBlock) = outcome {
                std::thread::sleep(PAUSE);
                outcome = file.try_lock();
            }
        }
        match outcome {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(Error::at(path)(error)),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(path).ok().filter(|holder| !holder.is_empty());
                return Err(Error::Locked(holder.unwrap_or_else(|| "another process".into())));
            }
        }
        // Whatever engine left this has ended.
        fs::remove_file(folder.join(Self::SERVER)).ok();
        let holder = format!("process {} ({})", std::process::id(), command());
        // A full disk must not keep the store from opening, so the holder may go unnamed.
        file.set_len(0).and_then(|()| file.write_all(holder.as_bytes())).ok();
        Ok(Self { folder: folder.into(), file, process: std::process::id() })
    }

    /// The store's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

/// This program and its command. The arguments are left out, since they may be ids or keys.
fn command() -> String {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let is_command = |two: &&[String]| {
        two[0] != "--store" && two[1].bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let command = words.windows(2).find(is_command).map(|two| &*two[1]);
    words.first().map(String::as_str).into_iter().chain(command).collect::<Vec<_>>().join(" ")
}
