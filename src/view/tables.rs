//! The dataflow's outputs, as tables.
//!
//! Invariant: every table is a sum of changes, so the order in which they are added plays no part.

use bytes::Bytes;
use relflow_clicks::Graph;
use relflow_core::id::{DayId, DocumentId, FeatureId, NameId, PairId, TextId};
use relflow_core::table::{Pack, Packer, SHARDS, Table, TableBuilder, Texts, pack_fields};
use relflow_facts::{Claim, FactModel, Scratch};
use relflow_method::cluster::{Moves, Patterns, Tag};
use relflow_names::Names;
use relflow_reading::{PairReading, pair_bytes};
use relflow_text::{Sighting, encoded_dimension, family_of};
use serde::{Deserialize, Serialize};

use super::claims::Claims;
use super::words::WordIndex;

/// What an encoding was made from: the hashes of the model's name, and of the pair's evidence.
pub type Stamp = [u64; 2];

/// The encoded part of a pair's vector; by default, none.
#[derive(Default)]
pub struct Encoding {
    /// The pair.
    pub pair: PairId,
    /// What it was made from.
    pub stamp: Option<Stamp>,
    /// Its coordinates.
    pub values: Vec<i32>,
}

/// The dataflow's outputs. A change to them has the same shape, and is added on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// For each link, every sentence that has named both, in any version of any document.
    pub evidence: Table<PairId, Sighting>,
    /// For each link, its two names, counted by sighting.
    pub ends: Table<PairId, [NameId; 2]>,
    /// The names, whether they are in a pair or not.
    pub names: Names,
    /// The versions by their words.
    pub words: WordIndex,
    /// What the sentences claim.
    pub claims: Claims,
    /// The snippets that `evidence` refers to.
    pub texts: Texts<TextId>,
    /// The reading of each sentence that `evidence` refers to.
    pub readings: Texts<TextId>,
    /// For each counted pair, its number of distinct snippets, under the value 0.
    pub snippets: Table<PairId, u8>,
    /// The kept patterns.
    pub patterns: Patterns,
    /// For each kept feature, the dimension that it counts in: a pattern's cluster if it is in one,
    /// and for any other feature itself.
    pub dimensions: Table<FeatureId, FeatureId>,
    /// The clusters.
    pub clusters: Table<FeatureId, Tag>,
    /// For each counted pair, its count in each dimension.
    pub vectors: Table<PairId, FeatureId>,
    /// For each pair whose vector has an encoded part, what that was made from.
    pub encoded: Table<PairId, Stamp>,
    /// For each day, its number of dated document versions, under the value 0.
    pub days: Table<DayId, u8>,
    /// For each document, the versions on which extraction failed.
    pub set_aside: Table<DocumentId, i64>,
    /// The click graph.
    pub clicks: Graph,
    /// How many sightings there are.
    pub sightings: i64,
    /// How many are in current versions.
    pub current_sightings: i64,
    /// How many sightings have a date.
    pub dated: i64,
    /// How many patterns are kept.
    pub kept_patterns: i64,
    /// How many editions have ever come or gone.
    pub editions_read: u64,
    /// How many readings have ever been made.
    pub sentences_read: u64,
    /// How many documents are current.
    pub documents: i64,
}

pack_fields!(View { evidence, ends, names, words, claims, texts, readings, snippets, patterns, dimensions, clusters, vectors, encoded, days, set_aside, clicks; sightings, current_sightings, dated, kept_patterns, editions_read, sentences_read, documents });

impl View {
    /// Adds a change.
    pub fn add(&mut self, change: &Self) {
        self.evidence.add(&change.evidence);
        self.ends.add(&change.ends);
        self.names.add(&change.names);
        self.words.add(&change.words);
        self.claims.add(&change.claims);
        self.texts.add(&change.texts);
        self.readings.add(&change.readings);
        self.snippets.add(&change.snippets);
        self.patterns.counts.add(&change.patterns.counts);
        self.patterns.texts.add(&change.patterns.texts);
        self.dimensions.add(&change.dimensions);
        self.clusters.add(&change.clusters);
        self.vectors.add(&change.vectors);
        self.encoded.add(&change.encoded);
        self.days.add(&change.days);
        self.set_aside.add(&change.set_aside);
        self.clicks.add(&change.clicks);
        self.sightings += change.sightings;
        self.current_sightings += change.current_sightings;
        self.dated += change.dated;
        self.kept_patterns += change.kept_patterns;
        self.editions_read += change.editions_read;
        self.sentences_read += change.sentences_read;
        self.documents += change.documents;
    }

    /// Gives what `model` claims of the sightings in one shard of a `change` that has been added,
    /// or of the view itself: each claim with its link's names and its count.
    pub fn claim(
        &self,
        change: &Self,
        shard: usize,
        model: &FactModel,
        mut each: impl FnMut([NameId; 2], Claim, i32),
    ) {
        if model.relations().is_empty() {
            return;
        }
        let mut scratch = Scratch::default();
        change.evidence.for_each_in_shard(shard, |link, sightings, counts| {
            let Some(names) = self.names_of(change, link) else { return };
            for (sighting, &count) in sightings.iter().zip(counts) {
                if sighting.is_withheld() {
                    continue;
                }
                let text = || self.texts.get(sighting.text);
                let note = |claim| each(names, claim, count);
                model.claims(&mut scratch, link, sighting, self.reading(sighting), text, note);
            }
        });
    }

    /// What the sentence of `sighting` says of its two names, in the order of its snippet's text.
    pub fn reading(&self, sighting: &Sighting) -> PairReading {
        PairReading::of(self.reading_bytes(sighting))
    }

    /// The same as it is kept.
    pub(super) fn reading_bytes(&self, sighting: &Sighting) -> &[u8] {
        pair_bytes(self.readings.bytes(sighting.sentence), sighting.slot)
    }

    /// The names of a `link` in a `change` that has been added. The view lacks them once their last
    /// sighting has gone, and the change if it only edits one.
    pub fn names_of(&self, change: &Self, link: PairId) -> Option<[NameId; 2]> {
        change.ends.get(link).or_else(|| self.ends.get(link))
    }

    /// This view as it will be once the dataflow has applied `moves`. Patterns that are no longer
    /// kept may still count in the old vectors, so the clusters' part of them is made anew.
    pub fn with_moves(&self, moves: &Moves) -> Self {
        let mut moved = self.clone();
        moved.dimensions.add(&moves.members);
        moved.clusters.add(&moves.tags);
        moved.vectors = self.vectors.filter(|_, dimension| !dimension.is_pattern());
        let mut builder = TableBuilder::default();
        for shard in 0..SHARDS {
            self.patterns.counts.for_each_in_shard(shard, |pattern, pairs, counts| {
                let Some(cluster) = moved.dimensions.get(pattern) else { return };
                for (&pair, &count) in pairs.iter().zip(counts) {
                    builder.push(pair, cluster, count);
                }
            });
            // A builder of everything would take several times the memory of the table.
            if shard % 8 == 7 {
                moved.vectors.add(&builder.finish());
            }
        }
        moved.vectors.compact();
        moved
    }

    /// Puts these encoded parts in place of the pairs' earlier ones. A pair that does not count
    /// gets none. Gives the change to the vectors.
    pub fn encode(&mut self, encodings: Vec<Encoding>) -> Table<PairId, FeatureId> {
        let mut vectors = TableBuilder::default();
        let mut stamps = TableBuilder::default();
        for Encoding { pair, stamp, values } in encodings {
            if let Some(old) = self.encoded.get(pair) {
                stamps.push(pair, old, -1);
                for (dimension, count) in self.vectors.row(pair) {
                    if family_of(dimension).is_encoded() {
                        vectors.push(pair, dimension, -count);
                    }
                }
            }
            if let Some(stamp) = stamp.filter(|_| self.snippets.total(pair) > 0) {
                stamps.push(pair, stamp, 1);
                for (place, &value) in values.iter().enumerate() {
                    vectors.push(pair, encoded_dimension(place), value);
                }
            }
        }
        let change = vectors.finish();
        self.vectors.add(&change);
        self.encoded.add(&stamps.finish());
        change
    }

    /// The encodings that remove the encoded parts of the pairs that `change`, which has been
    /// added, left without snippets. The encoder only ever looks at pairs that count.
    pub fn orphaned_encodings(&self, change: &Self) -> Vec<Encoding> {
        if self.encoded.size() == 0 {
            return Vec::new();
        }
        let orphans =
            change.snippets.keys().into_iter().filter(|&pair| self.snippets.total(pair) == 0);
        orphans.map(|pair| Encoding { pair, ..Encoding::default() }).collect()
    }

    /// Leaves the text of erased documents in no layer.
    pub fn purge(&mut self) {
        self.texts.purge();
        self.readings.purge();
        self.patterns.texts.purge();
        self.names.purge();
    }

    /// The columns of its large tables, in the parts that users are told of.
    pub fn parts(&self) -> [(&'static str, Vec<Bytes>); 8] {
        fn of(tables: &impl Pack) -> Vec<Bytes> {
            Packer::of(tables).unwrap_or_default().columns
        }
        [
            ("evidence", [of(&self.evidence), of(&self.ends), of(&self.texts)].concat()),
            ("names", of(&self.names)),
            ("words", of(&self.words)),
            ("claims", [of(&self.readings), of(&self.claims)].concat()),
            ("patterns", of(&self.patterns)),
            ("clusters", [of(&self.dimensions), of(&self.clusters)].concat()),
            ("vectors", of(&self.vectors)),
            ("clicks", of(&self.clicks)),
        ]
    }

    /// Merges the layers of the tables that are read whole.
    pub fn compact(&mut self) {
        self.vectors.compact();
        self.dimensions.compact();
        self.patterns.counts.compact();
    }
}
