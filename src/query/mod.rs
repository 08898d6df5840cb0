//! Answers, from one snapshot and the log's documents.

mod aliases;
mod clicks;
mod clusters;
mod drift;
mod evidence;
mod export;
mod names;
mod request;
mod similar;
mod status;
mod suggest;

pub use aliases::Alias;
pub use clicks::{NearWord, Scored, SimilarQuery};
pub use clusters::{Cluster, Tie};
pub use drift::{Bucket, Drift, DriftFilter, Every, Findings, Found};
pub use evidence::{Cue, Explanation, Sentence};
pub use export::{Export, Row};
pub use names::{Counterpart, Watched};
pub use request::{Answer, Pair, Query};
pub use similar::{Analogy, Classification, Neighbour, Similarity};
pub use status::{Health, Status};
pub use suggest::Suggestion;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::engine::locked;
use crate::store::{Checkpoint, Store};
use crate::view::{Period, Position, Snapshot};
use crate::{Engine, Error, Options, Result};

/// Answers questions about one epoch of a store. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Reader {
    pub(crate) snapshot: Arc<Snapshot>,
    log: Arc<Mutex<Store>>,
    period: Period,
    /// Something that the user should know about these answers.
    pub(crate) warning: Option<String>,
}

impl Reader {
    /// Reads the store in `folder` from its checkpoint, without starting an engine.
    ///
    /// If the checkpoint is behind the log, it is first brought up to date, unless another
    /// process is writing: then the answers are those of that process's last checkpoint.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let log = Store::for_reading(folder.as_ref())?;
        let (saved, position) = (Checkpoint::of(&log)?.snapshot(), log.get::<Position>()?);
        let settings = log.get()?;
        let read =
            |saved: Snapshot, warning| Self::new(saved.into(), Mutex::new(log).into(), warning);
        let saved = match saved {
            Some(saved) if saved.position == position => return Ok(read(saved, None)),
            behind => behind,
        };
        match (Engine::open(folder, Options::default().one_shot()), saved) {
            (Ok(engine), _) => engine.encode_from_cache().and_then(|()| engine.shut()),
            (Err(Error::Locked(holder)), saved) => {
                let saved = saved.unwrap_or_else(|| Snapshot::empty(settings, Arc::default()));
                Ok(read(saved, Some(format!("the latest writes by {holder} do not show yet"))))
            }
            (Err(error), _) => Err(error),
        }
    }

    pub(crate) fn new(
        snapshot: Arc<Snapshot>,
        log: Arc<Mutex<Store>>,
        warning: Option<String>,
    ) -> Self {
        Self { snapshot, log, period: Period::default(), warning }
    }

    /// A reader whose answers rest on the evidence of `period` alone.
    pub fn during(&self, period: Period) -> Self {
        Self { period, ..self.clone() }
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, Store> {
        locked(&self.log)
    }
}
