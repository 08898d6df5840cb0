//! The stages of an ingest on their own, for the benchmarks.

use std::path::Path;

use relflow_core::validity::Validity;
use relflow_text::Watchlist;

use super::command::Command;
use super::dataflow::EditionChange;
use super::handle::Engine;
use super::options::Options;
use super::tracker::Tracker;
use super::workers::Workers;
use crate::error::Result;
use crate::records::{Document, Edition, NameRules, Settings};
use crate::store::{Custody, FileShelf, ResumeState};
use crate::view::Snapshot;

/// Extracts and counts `documents` in the dataflow, with no store and no clusters, and returns
/// the number of kept patterns.
pub fn count(documents: &[Document], watched: &Watchlist, workers: usize) -> Result<usize> {
    let settings = Settings::default();
    let workers = Workers::start(
        workers,
        settings.counting,
        FileShelf::shared(Custody::of(None), settings.budget()),
    )?;
    let empty = Snapshot::empty(settings, NameRules::watching(watched.clone()));
    let mut tracker = Tracker::new(workers, empty, ResumeState::default(), false)?;
    for (document, version) in documents.iter().zip(1..) {
        let edition = Edition::new(version, document, Validity::current(document.time));
        tracker.read(vec![EditionChange::new(edition, 1)])?;
    }
    tracker.count()?;
    Ok(tracker.snapshot.view.kept_patterns as usize)
}

/// Stores and counts `documents` as `ingest` does, and stops where the refit would start.
pub fn ingest(
    folder: &Path,
    documents: &[Document],
    watched: &Watchlist,
    workers: usize,
) -> Result<Engine> {
    let engine = Engine::open(folder, Options::default().workers(workers).one_shot())?;
    engine.watch(watched.clone())?;
    for batch in documents.chunks(20_000) {
        engine.ingest(batch.to_vec())?;
    }
    engine.ask(Command::Count)?;
    Ok(engine)
}
