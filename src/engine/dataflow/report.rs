//! What one worker produces in a tick, sorted into a change to the view.

use std::sync::Arc;

use relflow_clicks::{Edge, Graph, Step};
use relflow_core::id::{DayId, DocumentId, FeatureId, NameId, PairId, TextId, WordId};
use relflow_core::settings::Counting;
use relflow_core::table::{Draft, Table, Texts};
use relflow_method::cluster::Patterns;
use relflow_text::{Extractor, PairMention, Sighting, Snippet};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::records::Edition;
use crate::view::{ClaimsDraft, Counted, NamesDraft, View};

/// What one worker produced in one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The change to the view.
    pub change: View,
    /// How many snippets came or went.
    pub turnover: u64,
    /// How many records the operators handled.
    pub work: u64,
    /// How many bytes of text were read.
    pub read: usize,
    /// The worker's own tables, if it was asked for them.
    pub counted: Counted,
}

/// A [`Report`] in the making. The last field of each tuple is how many copies come or go.
#[derive(Default)]
pub struct Outputs {
    /// Whether the worker's own tables are wanted.
    pub dump: bool,
    read: usize,
    documents: i64,
    days: Vec<(DayId, u8, i32)>,
    set_aside: Vec<(DocumentId, i64, i32)>,
    evidence: Vec<(PairId, Sighting, i32)>,
    ends: Vec<(PairId, [NameId; 2], i32)>,
    pub names: NamesDraft,
    words: Draft<WordId, u32>,
    pub claims: ClaimsDraft,
    texts: Vec<(TextId, Arc<str>, i32)>,
    pub snippets: Vec<(PairId, Snippet, i32)>,
    pub patterns: Draft<FeatureId, PairId>,
    pub crossings: Vec<(FeatureId, PairId, i32)>,
    pub assigned: Table<FeatureId, FeatureId>,
    pub vectors: Draft<PairId, FeatureId>,
    pub edges: Draft<TextId, Edge>,
    pub walk: Draft<TextId, Step>,
}

impl Outputs {
    /// Notes a document version that comes or goes, with its `words`.
    pub fn add_edition(&mut self, edition: &Edition, words: &[WordId], sign: i32) {
        self.read += edition.size();
        for &word in words {
            self.words.push(word, edition.version as u32, sign);
        }
        if edition.validity.is_current() {
            self.documents += i64::from(sign);
        }
        if let Some(from) = edition.validity.from() {
            self.days.push((DayId::new(from.day()), 0, sign));
        }
    }

    /// Notes that a version which comes or goes cannot be read.
    pub fn set_aside(&mut self, edition: &Edition, sign: i32) {
        self.set_aside.push((edition.document, edition.version, sign));
    }

    /// Notes evidence that comes or goes.
    pub fn add_sighting(&mut self, mention: PairMention, sighting: Sighting, sign: i32) {
        let link = mention.link();
        self.evidence.push((link, sighting, sign));
        self.ends.push((link, mention.names.map(|name| name.id), sign));
        self.texts.push((sighting.text, mention.snippet.text, sign));
    }

    /// The finished report.
    pub fn report(mut self, counting: Counting) -> Report {
        let unclustered = self.crossings.iter().filter(|(feature, ..)| !feature.is_pattern());
        let mut dimensions: Table<_, _> =
            unclustered.map(|&(feature, _, sign)| (feature, feature, sign)).collect();
        dimensions.stack(&self.assigned);
        let patterns = self.crossings.iter().filter(|(feature, ..)| feature.is_pattern());
        let dated =
            self.evidence.iter().filter(|(_, sighting, _)| sighting.validity.from().is_some());

        let change = View {
            dated: dated.map(|&(.., sign)| i64::from(sign)).sum(),
            sightings: self.evidence.iter().map(|&(.., sign)| i64::from(sign)).sum(),
            kept_patterns: patterns.map(|&(.., sign)| i64::from(sign)).sum(),
            dimensions,
            snippets: self.snippets.iter().map(|&(pair, _, sign)| (pair, 0, sign)).collect(),
            patterns: Patterns { texts: self.spell(counting), counts: self.patterns.finish() },
            evidence: Table::of(self.evidence),
            ends: Table::of(self.ends),
            names: self.names.finish(),
            words: self.words.finish(),
            claims: self.claims.finish(),
            texts: Texts::of(self.texts),
            vectors: self.vectors.finish(),
            days: Table::of(self.days),
            set_aside: Table::of(self.set_aside),
            clicks: Graph {
                edges: self.edges.finish(),
                walk: self.walk.finish(),
                ..Graph::default()
            },
            documents: self.documents,
            ..View::default()
        };
        Report {
            change,
            turnover: self.snippets.len() as u64,
            read: self.read,
            ..Report::default()
        }
    }

    /// The texts of the patterns that have come to be kept. Counting works on hashes alone, so
    /// the new snippets that caused the crossings are read a second time.
    fn spell(&self, counting: Counting) -> Texts<FeatureId> {
        let mut texts = Vec::new();
        let mut causes = Draft::default();
        for &(pattern, pair, sign) in
            self.crossings.iter().filter(|(feature, ..)| feature.is_pattern())
        {
            if sign > 0 {
                causes.push(pair, pattern, 1);
            } else {
                // Taking a text back needs only its id.
                texts.push((pattern, String::new(), -1));
            }
        }
        let causes = causes.finish();

        let mut extractor = Extractor::new(counting);
        for of_one_pair in self.snippets.chunk_by(|(one, ..), (other, ..)| one == other) {
            let (pair, ..) = of_one_pair[0];
            let mut wanted: FxHashSet<_> =
                causes.with_row(pair, |patterns, _| patterns.iter().copied().collect());
            for (_, snippet, _) in of_one_pair.iter().filter(|&&(.., sign)| sign > 0) {
                if wanted.is_empty() {
                    break;
                }
                extractor.patterns(snippet, |pattern| {
                    if wanted.remove(&pattern.id) {
                        texts.push((pattern.id, pattern.spell(), 1));
                    }
                });
            }
        }
        Texts::of(texts)
    }
}
