//! What drift reads of the whole store: the calendar, the drift space and the links to follow.
//!
//! Invariant: all three follow from the view alone, not from the order in which it was written.

use relflow_core::id::{PairId, chain};
use relflow_core::time::Time;
use relflow_drift::{Calendar, SAMPLE, Space};
use relflow_text::{Snippet, Standing};
use rustc_hash::FxHashSet;

use super::snapshot::Snapshot;
use super::tables::View;

impl View {
    /// How many dated document versions there are, day by day.
    pub fn calendar(&self) -> Calendar {
        let mut days = Vec::new();
        self.days.for_each(|day, _, count| days.push((day.number(), count[0] as u64)));
        Calendar::new(days)
    }

    /// How many sightings have a date.
    pub fn dated_sightings(&self) -> u64 {
        self.dated.unsigned_abs()
    }

    /// Fits a drift space to the dated evidence up to `until`, superseded or not. The sample
    /// follows from the snippets' texts and times alone.
    pub fn drift_space(&self, until: Option<Time>) -> Space {
        let mut dated = Vec::new();
        self.evidence.for_each(|_, sightings, _| {
            for sighting in sightings {
                if let Some(from) = sighting.validity.from()
                    && until.is_none_or(|until| from <= until)
                {
                    dated.push((chain(sighting.text.0, from.0 as u64), sighting.text));
                }
            }
        });
        // The smallest hashes are a random sample that is the same on every run.
        dated.sort_unstable();
        let snippet = |text| Snippet { text: self.texts.get(text).into(), flipped: false };
        let sample: Vec<_> = dated.iter().take(SAMPLE).map(|&(_, text)| snippet(text)).collect();
        Space::fit(&sample, dated.len() as u64)
    }
}

impl Snapshot {
    /// Whether drift follows `link`: it is watched, or has had the sentences that a discovered
    /// pair needs.
    pub fn follows(&self, link: PairId) -> bool {
        self.view.evidence.with_row(link, |sightings, _| {
            let is_watched = |pair| {
                sightings.iter().any(|sighting| sighting.standing(pair) == Standing::Watched)
            };
            if is_watched(link) || is_watched(link.reverse()) {
                return true;
            }
            // Superseded sentences count too, so that a pair's withdrawal can be found.
            let texts: FxHashSet<_> = sightings.iter().map(|sighting| sighting.text).collect();
            texts.len() >= self.settings.counting.min_snippets as usize
        })
    }

    /// Every link that drift follows.
    pub fn followed_links(&self) -> Vec<PairId> {
        let mut links = Vec::new();
        self.view.evidence.for_each(|link, _, _| {
            if self.follows(link) {
                links.push(link);
            }
        });
        links
    }
}
