//! What drift reads of the whole store.

use relflow_core::id::{PairId, chain};
use relflow_core::time::Time;
use relflow_drift::{Calendar, SAMPLE, Space};
use relflow_text::{Snippet, Standing};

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
                let from = sighting
                    .validity
                    .from()
                    .filter(|&from| until.is_none_or(|until| from <= until));
                dated.extend(
                    from.map(|from| (chain(sighting.text.0, from.0 as u64), sighting.text)),
                );
            }
        });
        dated.sort_unstable();
        let sample = dated
            .iter()
            .take(SAMPLE)
            .map(|&(_, text)| Snippet { text: self.texts.get(text).into(), flipped: false });
        Space::fit(&sample.collect::<Vec<_>>(), dated.len() as u64)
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
            let wordings = || {
                sightings
                    .iter()
                    .map(|sighting| sighting.text)
                    .collect::<rustc_hash::FxHashSet<_>>()
                    .len()
            };
            is_watched(link)
                || is_watched(link.reverse())
                || wordings() >= self.settings.counting.min_snippets as usize
        })
    }

    /// Every link that drift follows.
    pub fn followed_links(&self) -> Vec<PairId> {
        let mut links = Vec::new();
        self.view.evidence.for_each(|link, _, _| links.extend(self.follows(link).then_some(link)));
        links
    }
}
