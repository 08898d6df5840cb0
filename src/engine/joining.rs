//! Puts other joins of names in force, and moves the sightings that they touch to their new links.
//!
//! The view has each sighting with its document's own names, its text and its reading, so no
//! document is read again.

use std::sync::Arc;

use relflow_core::id::{NameId, PairId};
use relflow_names::{Findings, Joins};
use relflow_text::Sighting;

use super::dataflow::{Control, SightingChange};
use super::tracker::Tracker;
use crate::error::Result;
use crate::view::View;

/// One tick takes about this many sightings from their links or to others.
#[cfg(not(test))]
const CHANGES_A_TICK: usize = 40_000;
/// Few in tests, so that it takes several.
#[cfg(test)]
const CHANGES_A_TICK: usize = 4;

impl Tracker {
    /// Joins names as a refit has found, but for what people have decided.
    pub fn adopt_findings(&mut self, findings: Findings) -> Result<()> {
        self.join_names(Joins::new(findings, &self.snapshot.matcher))
    }

    /// Puts `joins` in force.
    pub(super) fn join_names(&mut self, joins: Joins) -> Result<()> {
        if joins == *self.snapshot.view.names.joins {
            return Ok(());
        }
        // Recovery replays the ticks under way, which must find the old joins until then.
        self.count()?;
        let before = self.snapshot.view.clone();
        let joins = Arc::new(joins);
        self.snapshot.view.names.joins = joins.clone();
        self.snapshot.lesson_names = Arc::default();
        self.workers.control(|_| Control::Join(joins.clone()));

        let mut changes = Vec::new();
        for (link, names) in links_of(&before, &before.names.joins.changed_by(&joins)) {
            for (sighting, count) in before.evidence.row(link) {
                let filed = joins.file(sighting);
                if filed != (names, sighting) {
                    changes.push(change(&before, (names, sighting), -count));
                    changes.push(change(&before, filed, count));
                }
            }
            if changes.len() >= CHANGES_A_TICK {
                self.refile(std::mem::take(&mut changes))?;
            }
        }
        self.refile(changes)?;
        self.absorb_down_to(0)
    }

    fn refile(&mut self, changes: Vec<SightingChange>) -> Result<()> {
        if !changes.is_empty() {
            let mut shares = changes.chunks(changes.len().div_ceil(self.workers.peers));
            self.workers.control(|_| Control::Refile(shares.next().unwrap_or_default().into()));
        }
        self.absorb_down_to(1)
    }
}

/// The links that have one of `names`, which ascend, each with both of its own.
fn links_of(view: &View, names: &[NameId]) -> Vec<(PairId, [NameId; 2])> {
    let mut links = Vec::new();
    if !names.is_empty() {
        view.ends.for_each(|link, ends, _| {
            let is_touched = ends[0].iter().any(|name| names.binary_search(name).is_ok());
            links.extend(is_touched.then_some((link, ends[0])));
        });
    }
    links
}

fn change(view: &View, (names, sighting): ([NameId; 2], Sighting), sign: i32) -> SightingChange {
    let reading = view.readings.bytes(sighting.sentence);
    SightingChange {
        names,
        sighting,
        text: view.texts.get(sighting.text).into(),
        reading: (!reading.is_empty()).then(|| reading.into()),
        sign,
    }
}
