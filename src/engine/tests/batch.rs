//! The whole method as one pass over the surviving documents, with maps and strings.
//! It shares with the engine only the reading of one document, the joins and the fitting of a model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_core::table::Table;
use relflow_core::validity::Validity;
use relflow_method::metric::{Example, Model, Point, Space, Teaching, exemplars};
use relflow_method::textbook::{algorithm_1, commonest};
use relflow_names::{Joins, Names};
use relflow_reading::{Coordinates, PairReading, STARTERS, SentenceReader, pair_bytes};
use relflow_text::{
    Extractor, LegalFamily, LocalName, MarkedSentence, Matcher, Name, Snippet, Standing, Watchlist,
};

use crate::records::{Document, Edition, EditionScanner, Label, Settings};

/// Everything that was written, in order.
#[derive(Default)]
pub struct Log {
    pub versions: Vec<Document>,
    pub watchlist: Watchlist,
    pub labels: Vec<Label>,
}

/// What one pass over a [`Log`] gives.
pub struct Batch {
    pub documents: usize,
    pub snippets: usize,
    pub names: BTreeMap<PairId, [String; 2]>,
    /// The kept patterns' counts, by their text.
    pub patterns: BTreeMap<String, BTreeMap<PairId, i32>>,
    ids: BTreeMap<String, FeatureId>,
    /// The counts of the kept features that are not patterns.
    context: Vec<(PairId, FeatureId, i32)>,
    matcher: Matcher,
    joins: Arc<Joins>,
}

/// What the documents hold for one ordered pair.
#[derive(Default)]
struct Evidence {
    is_watched: bool,
    /// One snippet for each wording.
    snippets: BTreeMap<u64, Worded>,
}

/// A snippet with its sentence's reading.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Worded {
    snippet: Snippet,
    sentence: TextId,
    slot: u8,
    reading: Vec<u8>,
}

impl Log {
    /// The current version of each document that has not been deleted.
    pub fn surviving(&self) -> Vec<&Document> {
        let mut current = BTreeMap::new();
        for version in &self.versions {
            let (latest, document) = current.entry(&version.id).or_insert((None, version));
            // An undated version always takes over, and a dated one unless it is older.
            if version.time.is_none() || version.time >= *latest {
                *latest = version.time.max(*latest);
                *document = version;
            }
        }
        current
            .into_values()
            .map(|(_, document)| document)
            .filter(|document| !document.deleted)
            .collect()
    }

    /// Counts the surviving documents, under the joins of `known`, which only a refit changes.
    pub fn count(&self, settings: Settings, known: &Names) -> Batch {
        let mut watchlist = self.watchlist.clone();
        watchlist.pairs.extend(self.labels.iter().map(|label| (label.a.clone(), label.b.clone())));
        let matcher = Matcher::new(watchlist);
        let surviving = self.surviving();
        let mut evidence = BTreeMap::<PairId, Evidence>::new();
        let mut names = BTreeMap::new();
        let reader = SentenceReader::default();
        for document in &surviving {
            let edition = Edition::new(0, document, Validity::current(None));
            let scan = EditionScanner::default().read(&matcher, &edition);
            let read = |sentence: &MarkedSentence| (sentence.id(), reader.read(sentence));
            let sentences = scan.sentences.iter().filter(|_| settings.counting.counts_readings());
            let readings: BTreeMap<_, _> = sentences.map(read).collect();
            for mut mention in scan.pairs {
                let year = Validity::current(document.time).year();
                let local = |at: usize| LocalName {
                    id: mention.names[at].id,
                    family: mention.families[at],
                    year,
                };
                let joined = known.joins.pair_of([0, 1].map(|at| known.joins.name_of(local(at))));
                for (name, id) in mention.names.iter_mut().zip(joined) {
                    if id != name.id {
                        *name = Name { id, spelling: known.spelling(id).into() };
                    }
                }
                let ids = mention.names.each_ref().map(|name| name.id);
                if ids[0] == ids[1] || ids.iter().any(|&id| known.joins.is_common_word(id)) {
                    continue;
                }
                for (a, b, snippet) in
                    [(0, 1, mention.snippet.clone()), (1, 0, mention.snippet.mirrored())]
                {
                    if mention.standing[a] != Standing::Uncounted {
                        let pair = PairId::new(mention.names[a].id, mention.names[b].id);
                        names.insert(
                            pair,
                            [a, b].map(|end| mention.names[end].spelling.to_string()),
                        );
                        let Evidence { is_watched, snippets } = evidence.entry(pair).or_default();
                        *is_watched |= mention.standing[a] == Standing::Watched;
                        // The least snippet stands for its wording, whichever came first.
                        let (sentence, slot) = (mention.sentence, mention.slot);
                        let reading =
                            readings.get(&sentence).map(|all| pair_bytes(all, slot).to_vec());
                        let own = Worded {
                            snippet,
                            sentence,
                            slot,
                            reading: reading.unwrap_or_default(),
                        };
                        let least = snippets.entry(own.snippet.wording()).or_insert(own.clone());
                        *least = own.min(least.clone());
                    }
                }
            }
        }
        evidence.retain(|_, Evidence { is_watched, snippets }| {
            *is_watched || snippets.len() >= settings.counting.min_snippets as usize
        });
        names.retain(|pair, _| evidence.contains_key(pair));

        let mut context = Vec::new();
        let mut counts = BTreeMap::<(FeatureId, String), BTreeMap<PairId, i32>>::new();
        for (&pair, Evidence { snippets, .. }) in &evidence {
            let mut sum = Coordinates::default();
            for Worded { snippet, reading, .. } in snippets.values() {
                if settings.counting.counts_readings() {
                    sum.add(&PairReading::of(reading).flipped_if(snippet.flipped), 1);
                }
                Extractor::new(settings.counting).features(snippet, |feature| {
                    let row = counts.entry((feature.id, feature.spell())).or_default();
                    *row.entry(pair).or_default() += 1;
                });
            }
            context.extend(sum.entries().map(|(dimension, value)| (pair, dimension, value)));
        }
        let snippets = evidence.values().map(|of_pair| of_pair.snippets.len()).sum();
        let mut batch = Batch {
            documents: surviving.len(),
            snippets,
            names,
            patterns: BTreeMap::new(),
            ids: BTreeMap::new(),
            context,
            matcher,
            joins: known.joins.clone(),
        };
        for ((id, text), row) in counts {
            if id.is_pattern() && row.values().sum::<i32>() >= settings.counting.min_count as i32 {
                batch.ids.insert(text.clone(), id);
                batch.patterns.insert(text, row);
            } else if !id.is_pattern() && row.len() >= 2 {
                batch.context.extend(row.into_iter().map(|(pair, count)| (pair, id, count)));
            }
        }
        batch
    }
}

impl Batch {
    /// The rows of `export counts`.
    pub fn counts(&self) -> BTreeSet<Vec<String>> {
        let rows = self.patterns.iter().flat_map(|(pattern, row)| {
            row.iter().map(|(pair, count)| {
                [&self.names[pair][..], &[pattern.clone(), count.to_string()]].concat()
            })
        });
        rows.collect()
    }

    /// The pair vectors, if each pattern is in the cluster that `cluster` gives, if any.
    pub fn vectors(
        &self,
        cluster: impl Fn(&str, FeatureId) -> Option<FeatureId>,
    ) -> Table<PairId, FeatureId> {
        let mut entries = self.context.clone();
        for (pattern, row) in &self.patterns {
            let Some(cluster) = cluster(pattern, self.ids[pattern]) else { continue };
            entries.extend(row.iter().map(|(&pair, &count)| (pair, cluster, count)));
        }
        Table::of(entries)
    }

    /// The first pattern of each pattern's cluster, the model, and each counted pair's point.
    pub fn refit(
        &self,
        settings: Settings,
        labels: &[Label],
    ) -> (BTreeMap<String, String>, Model, BTreeMap<PairId, Point>) {
        let founders = algorithm_1(
            &commonest(&self.patterns, settings.cluster_rule().most_patterns),
            settings.learning.theta,
        );
        let vectors = self.vectors(|pattern, _| Some(self.ids[founders.get(pattern)?]));
        let counts = |pair| vectors.row(pair).into_iter().unzip::<_, _, Vec<_>, Vec<_>>();
        let examples = labels.iter().map(|label| {
            let join = |Name { id, .. }| {
                self.joins.name_of(LocalName { id, family: LegalFamily::Unknown, year: 0 })
            };
            let [a, b] = self.joins.pair_of(self.matcher.names(&label.a, &label.b).map(join));
            let pair = PairId::new(a, b);
            Example { pair, counts: counts(pair), relation: Some(label.relation.clone()) }
        });
        let mut teaching = Teaching {
            examples: examples.filter(|example| !example.counts.0.is_empty()).collect(),
            ..Teaching::default()
        };
        // With no label to learn from, the pairs that surely state a starter stand in.
        if settings.counting.counts_readings() && teaching.examples.is_empty() {
            let dimensions: Vec<_> =
                (0..STARTERS.len() as u8).map(Coordinates::of_starter).collect();
            let chosen = exemplars(&vectors, &dimensions, |_| true).into_iter().zip(STARTERS);
            let groups = chosen.flat_map(|(pairs, starter)| {
                let reversed =
                    pairs.iter().filter(|_| !starter.is_symmetric).map(|pair| pair.reverse());
                [pairs.clone(), reversed.collect()].map(|pairs| {
                    let all = pairs.into_iter().map(|pair| Example {
                        pair,
                        counts: counts(pair),
                        relation: None,
                    });
                    all.filter(|example| !example.counts.0.is_empty()).collect()
                })
            });
            teaching.add_groups(groups.collect());
        }
        let (model, _) = Model::learn(
            Space::fit(settings.counting.profile, &vectors),
            settings.learning,
            &vectors,
            &teaching,
        )
        .unwrap();
        let point = |&pair: &PairId| {
            let (dimensions, counts) = counts(pair);
            Some((pair, model.place(&dimensions, &counts)?))
        };
        let points = self.names.keys().filter_map(point).collect();
        (founders, model, points)
    }
}
