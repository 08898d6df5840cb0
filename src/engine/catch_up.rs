//! Reading a store that no engine of this process has open.

use std::path::Path;
use std::sync::{Arc, Mutex};

use super::handle::Engine;
use super::options::Options;
use crate::error::{Error, Result};
use crate::query::Reader;
use crate::records::NameRules;
use crate::store::{Checkpoint, Forgetting, Store};
use crate::view::{Position, Snapshot};

impl Reader {
    /// Reads the store in `folder` from its checkpoint.
    ///
    /// If the checkpoint is behind the log, it is first brought up to date, unless another process
    /// is writing: then the answers are those of that process's last checkpoint.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        open_reader(folder.as_ref(), Options::default())
    }
}

/// As [`Reader::open`], with the `options` for catching up.
pub fn open_reader(folder: &Path, options: Options) -> Result<Reader> {
    let log = Store::for_reading(folder)?;
    let saved = Checkpoint::of(&log)?.snapshot();
    let position = log.get::<Position>()?;
    let settings = log.get()?;
    let Forgetting { is_unfinished, .. } = log.get()?;
    let log = Arc::new(Mutex::new(log));

    let outdated = match saved {
        Some(saved) if saved.position == position && !is_unfinished => {
            return Ok(Reader::new(saved.into(), log, None));
        }
        outdated => outdated,
    };
    match Engine::open(folder, options.one_shot()) {
        Ok(engine) => {
            engine.encode_from_cache()?;
            engine.shut()
        }
        Err(Error::Locked(holder)) => {
            let snapshot =
                outdated.unwrap_or_else(|| Snapshot::empty(settings, NameRules::default()));
            let warning = format!("the latest writes by {holder} do not show yet");
            Ok(Reader::new(snapshot.into(), log, Some(warning)))
        }
        Err(error) => Err(error),
    }
}
