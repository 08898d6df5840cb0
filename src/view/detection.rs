//! Drift for a question: what the links' owners found at the last refit, and a new test of the links
//! whose evidence has changed since.
//!
//! Invariant: each link is tested in its own order, whichever order a question uses.

use std::sync::Arc;

use rayon::prelude::*;
use relflow_core::id::PairId;
use relflow_core::table::SHARDS;
use relflow_core::time::Time;
use relflow_drift::Detector;
use relflow_text::Sighting;
use rustc_hash::FxHashMap;

use super::decisions::Decisions;
use super::detected::{Detected, Kept, Summary};
use super::facts::Facts;
use super::history::{LinkHistory, is_followed};
use super::link_facts::LinkFacts;
use super::period::Period;
use super::snapshot::Snapshot;

/// Which events are looked for.
#[derive(Clone, Copy)]
pub struct DriftSearch {
    /// The accepted chance of a false change for one pair.
    pub sensitivity: f64,
    /// Nothing after its end is read, and links without news in it may be passed over.
    pub period: Period,
}

/// The events of some links of one snapshot.
pub struct Detections<'a> {
    /// What holds for every link that is not `fresh`, if anything does.
    kept: Option<&'a Kept>,
    fresh: FxHashMap<PairId, Arc<Detected>>,
}

impl Detections<'_> {
    /// Gives each link with its events, in no particular order.
    pub fn for_each(&self, mut each: impl FnMut(PairId, &[Summary])) {
        for (&link, detected) in &self.fresh {
            each(link, &detected.summaries);
        }
        if let Some(kept) = self.kept {
            kept.summaries.for_each(|link, summaries, _| {
                if !self.fresh.contains_key(&link) {
                    each(link, summaries);
                }
            });
        }
    }

    /// The events of `link`.
    pub fn of(&self, link: PairId) -> Arc<Detected> {
        let at_refit = || self.kept.map(|kept| kept.at_refit(link)).unwrap_or_default().into();
        self.fresh.get(&link).cloned().unwrap_or_else(at_refit)
    }
}

impl Snapshot {
    /// The events of at least the followed links that are `wanted`.
    pub fn detections(
        &self,
        decisions: &Decisions,
        search: DriftSearch,
        wanted: impl Fn(PairId) -> bool + Sync,
    ) -> Detections<'_> {
        let Some(kept) = self.kept_for(search) else {
            let is_wanted =
                |link, sightings: &[Sighting]| has_news(sightings, search.period) && wanted(link);
            let all = self.detect_where(decisions, search, is_wanted);
            let fresh = all.into_iter().map(|(link, detected)| (link, detected.into())).collect();
            return Detections { kept: None, fresh };
        };
        let calendar = self.view.calendar(None);
        let detector = Detector { calendar: &calendar, sensitivity: search.sensitivity };
        let facts = Facts::new(self, decisions, None);
        let mut fresh = FxHashMap::default();
        self.untested.for_each(|link, _, changes| {
            let detected = match wanted(link) && self.follows(link) {
                true => kept.after(link, changes[0], || facts.detect(&detector, link)),
                // What the refit found on it may no longer hold.
                false if kept.summaries.get(link).is_some() => Arc::default(),
                false => return,
            };
            fresh.insert(link, detected);
        });
        Detections { kept: Some(kept), fresh }
    }

    /// The events of `link` alone, followed or not.
    pub fn detections_of(
        &self,
        decisions: &Decisions,
        search: DriftSearch,
        link: PairId,
    ) -> Detections<'_> {
        let is_settled = self.untested.total(link) == 0 && self.follows(link);
        let detected = match self.kept_for(search).filter(|_| is_settled) {
            Some(kept) => kept.at_refit(link),
            None => {
                let end = search.period.end();
                let calendar = self.view.calendar(end);
                let detector = Detector { calendar: &calendar, sensitivity: search.sensitivity };
                Facts::new(self, decisions, end).detect(&detector, link)
            }
        };
        Detections { kept: None, fresh: [(link, detected.into())].into_iter().collect() }
    }

    /// What the last refit found, if that answers `search`.
    fn kept_for(&self, search: DriftSearch) -> Option<&Kept> {
        let kept = &*self.generation.drift;
        let fits = kept.sensitivity == search.sensitivity;
        (fits && search.period.end().is_none()).then_some(kept)
    }

    fn detect_where(
        &self,
        decisions: &Decisions,
        DriftSearch { sensitivity, period }: DriftSearch,
        wanted: impl Fn(PairId, &[Sighting]) -> bool + Sync,
    ) -> Vec<(PairId, Detected)> {
        let calendar = self.view.calendar(period.end());
        let detector = Detector { calendar: &calendar, sensitivity };
        let in_shard = |shard| {
            let mut links = Vec::new();
            self.view.evidence.for_each_in_shard(shard, |link, sightings, _| {
                if wanted(link, sightings) && is_followed(link, sightings, self.settings.counting) {
                    links.push(link);
                }
            });
            let facts = Facts::new(self, decisions, period.end());
            let all = links.into_iter().map(|link| (link, facts.detect(&detector, link)));
            all.filter(|(_, detected)| !detected.summaries.is_empty()).collect::<Vec<_>>()
        };
        (0..SHARDS).into_par_iter().flat_map_iter(in_shard).collect()
    }
}

impl LinkFacts<'_> {
    /// The events that `detector` finds on `link`.
    pub fn detect(&self, detector: &Detector<'_>, link: PairId) -> Detected {
        let history = LinkHistory::of(self, link, self.by_own_claims(link));
        Detected::new(&detector.events(history.borrow()), &history.statements)
    }
}

/// Whether one of `sightings` came or went during `period`. Every finding is dated by one that did.
fn has_news(sightings: &[Sighting], period: Period) -> bool {
    let is_within =
        |time: Time| Some(time) >= period.since && period.end().is_none_or(|end| time <= end);
    let times =
        sightings.iter().flat_map(|sighting| [sighting.validity.from(), sighting.validity.until()]);
    times.flatten().any(is_within)
}
