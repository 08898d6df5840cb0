//! What the reader learns from: the sentences of a view, and the lessons of a snapshot.

use std::collections::BTreeMap;
use std::sync::Arc;

use relflow_core::id::{NameId, PairId};
use relflow_core::table::SHARDS;
use relflow_reader::{Candidate, Corpus, LabelledPair, Lessons};
use relflow_reading::Starter;
use relflow_text::Sighting;
use rustc_hash::FxHashSet;

use super::period::Period;
use super::snapshot::Snapshot;
use super::tables::View;
use crate::records::Label;

impl View {
    fn candidate(&self, names: [NameId; 2], sighting: &Sighting) -> Candidate {
        let pair = PairId::new(names[0], names[1]);
        let snippet = sighting.snippet(pair, self.texts.get(sighting.text).into());
        let reading = self.reading_bytes(sighting).into();
        Candidate { names, snippet, document: sighting.document, reading }
    }
}

/// The reader learns from the current documents alone, so that history changes no model.
impl Corpus for View {
    fn draw(&self, part: usize, parts: usize, greatest: u64) -> Vec<Candidate> {
        let mut drawn = Vec::new();
        for shard in (part..SHARDS).step_by(parts) {
            self.evidence.for_each_in_shard(shard, |link, sightings, _| {
                let Some(names) = self.ends.get(link) else { return };
                let is_drawn = |sighting: &&Sighting| {
                    let key = Candidate::key_of(names, sighting.is_flipped(link), sighting.text);
                    sighting.validity.is_current() && !sighting.is_withheld() && key <= greatest
                };
                drawn.extend(
                    sightings
                        .iter()
                        .filter(is_drawn)
                        .map(|sighting| self.candidate(names, sighting)),
                );
            });
        }
        drawn
    }

    fn size(&self) -> usize {
        self.sightings.unsigned_abs() as usize
    }
}

impl Snapshot {
    /// The lessons of each taught relation, with the sentences that each label meets.
    pub fn lessons(&self) -> Vec<Lessons> {
        let label_set = &self.label_set;
        let untaught = |name: &str| {
            let settings = label_set.settings(name);
            let types = [settings.a_type, settings.b_type].map(|required| required?.name_type());
            let used = label_set.starters.iter().filter(|used| used.relation == name);
            Lessons {
                name: name.into(),
                starters: used.filter_map(|used| Starter::place(&used.starter)).collect(),
                symmetric: settings.symmetric,
                types,
                ..Lessons::default()
            }
        };
        let mut all: BTreeMap<_, _> =
            label_set.taught().into_iter().map(|name| (name, untaught(name))).collect();

        let mut unrelated = Vec::new();
        for label in self.examples(label_set) {
            let pair = self.labelled_pair(label);
            match all.get_mut(&*label.relation) {
                Some(lessons) => lessons.positives.push(pair),
                None => unrelated.push(pair),
            }
        }
        for rejection in &label_set.rejections {
            if let Some(lessons) = all.get_mut(&*rejection.relation) {
                lessons.rejected.push(self.labelled_pair(rejection));
            }
        }
        for taught in &label_set.phrases {
            if let Some(lessons) = all.get_mut(&*taught.relation) {
                lessons.phrases.push(taught.phrase.clone());
            }
        }

        // Two labels may come to be about one pair by a merge, and a relation wins over `none`.
        let link = |pair: &LabelledPair| PairId::new(pair.names[0], pair.names[1]).link();
        let related_links: FxHashSet<_> =
            all.values().flat_map(|lessons| &lessons.positives).map(link).collect();
        unrelated.retain(|pair| !related_links.contains(&link(pair)));
        let unrelated: Arc<[_]> = unrelated.into();
        all.into_values()
            .map(|lessons| Lessons { unrelated: unrelated.clone(), ..lessons })
            .collect()
    }

    fn labelled_pair(&self, label: &Label) -> LabelledPair {
        let names = self.names_in(label);
        let period = Period::between(label.from, label.until);
        let sentences =
            self.view.evidence.with_row(PairId::new(names[0], names[1]).link(), |sightings, _| {
                let within = sightings
                    .iter()
                    .filter(|seen| period.covers(seen.validity.from(), seen.validity));
                within.map(|sighting| self.view.candidate(names, sighting)).collect()
            });
        LabelledPair::new(names, sentences)
    }
}
