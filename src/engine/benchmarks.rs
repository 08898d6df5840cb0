//! The stages of an ingest on their own, for the benchmarks.

use relflow_core::validity::Validity;
use relflow_text::Watchlist;

use super::command::LeaderCommand;
use super::dataflow::EditionChange;
use super::handle::Engine;
use super::tracker::Tracker;
use super::workers::Workers;
use crate::error::Result;
use crate::records::{Document, Edition, NameRules, Settings};
use crate::store::{Custody, FileSpillStore, ResumeState};
use crate::view::Snapshot;

/// Extracts and counts `documents` in the dataflow, with no store and no clusters, and returns
/// the number of kept patterns.
pub fn count(documents: &[Document], watched: &Watchlist, workers: usize) -> Result<usize> {
    let mut settings = Settings::default();
    settings.counting.read_all = false;
    let workers = Workers::start(
        workers,
        settings.counting,
        FileSpillStore::shared(Custody::of(None), settings.budget()),
    )?;
    let empty =
        Snapshot::empty(settings, NameRules { watchlist: watched.clone(), ..NameRules::default() });
    let mut tracker = Tracker::new(workers, empty, ResumeState::default(), false)?;
    for (document, version) in documents.iter().zip(1..) {
        let edition = Edition::new(version, document, Validity::current(document.time));
        tracker.read(EditionChange::new(edition, 1))?;
    }
    tracker.count()?;
    Ok(tracker.snapshot.view.kept_patterns as usize)
}

/// Waits until `engine` has counted what it was told, and does nothing else.
pub fn await_counts(engine: &Engine) -> Result<()> {
    engine.ask(LeaderCommand::Count)
}
