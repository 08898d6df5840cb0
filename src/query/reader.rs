//! What every answer is read from: one snapshot, and the log for the documents' own text.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use crate::error::Result;
use crate::platform::locked;
use crate::records::LabelSet;
use crate::store::Store;
use crate::view::{Decisions, Facts, Period, Snapshot};

/// Answers questions about one epoch of a store. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Reader {
    /// The epoch.
    pub(crate) snapshot: Arc<Snapshot>,
    log: Arc<Mutex<Store>>,
    /// Made when first needed, since most questions need none.
    decisions: Arc<OnceLock<Decisions>>,
    pub(super) period: Period,
    /// Something that the user should know about these answers.
    pub(crate) warning: Option<String>,
}

impl Reader {
    /// A reader of `snapshot`, whose documents are in `log`.
    pub(crate) fn new(
        snapshot: Arc<Snapshot>,
        log: Arc<Mutex<Store>>,
        warning: Option<String>,
    ) -> Self {
        Self { snapshot, log, decisions: Arc::default(), period: Period::default(), warning }
    }

    /// A reader whose answers rest on the evidence of `period` alone.
    pub fn during(&self, period: Period) -> Self {
        Self { period, ..self.clone() }
    }

    /// A reader whose snapshot has these `lessons`, and has not learned from them.
    pub(super) fn with_lessons(&self, lessons: LabelSet) -> Self {
        let snapshot = Snapshot { label_set: lessons.into(), ..(*self.snapshot).clone() };
        Self { snapshot: snapshot.into(), decisions: Arc::default(), ..self.clone() }
    }

    /// A reader that can hold the log for long, as an export does, without holding up others.
    pub(crate) fn with_own_connection(&self) -> Result<Self> {
        let log = Store::for_reading(&self.folder())?;
        Ok(Self { log: Arc::new(Mutex::new(log)), ..self.clone() })
    }

    /// What people have decided about pairs and facts.
    pub(super) fn decisions(&self) -> &Decisions {
        self.decisions.get_or_init(|| Decisions::of(&self.snapshot))
    }

    /// Sums the facts as they stood at the end of the reader's period.
    pub(crate) fn summing(&self) -> Facts<'_> {
        Facts::new(&self.snapshot, self.decisions(), self.period.end())
    }

    /// The log. Other readers wait while it is held.
    pub(crate) fn log(&self) -> MutexGuard<'_, Store> {
        locked(&self.log)
    }

    /// The store's folder.
    pub(crate) fn folder(&self) -> std::path::PathBuf {
        self.log().folder().into()
    }
}
