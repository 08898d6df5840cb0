//! The stages of an ingest on their own, for the benchmarks.

use std::path::Path;

use super::dataflow::Reading;
use super::leader::Command;
use super::tracker::Tracker;
use super::workers::Workers;
use crate::document::{Edition, Validity};
use crate::settings::Settings;
use crate::text::Matcher;
use crate::view::Snapshot;
use crate::{Document, Engine, Options, Result, Watchlist};

/// Extracts and counts `documents` in the dataflow, with no store and no clusters, and returns
/// the number of kept patterns.
pub fn count(documents: &[Document], watched: &Watchlist, workers: usize) -> Result<usize> {
    let (settings, reserve) = (Settings::default(), Default::default());
    let workers = Workers::start(workers, settings.counting)?;
    let empty = Snapshot::empty(settings, Matcher::new(watched.clone()).into());
    let mut tracker = Tracker::new(workers, empty, reserve, false)?;
    for (document, version) in documents.iter().zip(1..) {
        let edition = Edition::new(version, document, Validity::current(document.time));
        tracker.read(vec![Reading { edition, sign: 1, outdated: false }])?;
    }
    tracker.count()?;
    Ok(tracker.snapshot.view.patterns.counts.count_keys())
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
    documents.chunks(20_000).try_for_each(|batch| engine.ingest(batch.to_vec()).map(drop))?;
    engine.ask(Command::Count)?;
    Ok(engine)
}
