//! One consistent state of a store: the view at an epoch, and the model to read it through.

use std::sync::Arc;

use relflow_core::id::{FeatureId, PairId, fingerprint};
use relflow_core::table::{Draft, Pack, Packer, Table, Unpacker, pack_fields};
use relflow_core::time::Time;
use relflow_method::metric::itml::Constraint;
use relflow_method::metric::{Example, Fit, Model, Point, Teaching};
use relflow_text::{Extractor, Matcher, Name, Standing, Statement};
use serde::{Deserialize, Serialize};

use super::ends::Ends;
use super::period::Period;
use super::tables::View;
use crate::records::{LabelSet, Settings};

/// A place in the store's log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// How many writes have been committed.
    pub epoch: u64,
    /// The last document version.
    pub version: i64,
    /// How many of the writes erased history, which replaying the log cannot redo.
    pub erasures: u64,
    /// The last row of clicks.
    #[serde(default)]
    pub clicks: i64,
}

/// What one refit produced, besides the clusters.
#[derive(Clone, Default)]
pub struct Generation {
    /// The weights, the metric and the calibration.
    pub model: Arc<Model>,
    /// Where drift compares statements.
    pub drift: Arc<relflow_drift::Space>,
    /// Counts refits; 0 before the first.
    pub number: u64,
    /// When it finished.
    pub time: Option<Time>,
    /// How the fit went.
    pub fit: Fit,
    /// Why the model is that of an earlier generation, if it is.
    pub failure: Option<String>,
    /// The [training_fingerprint](Snapshot::training_fingerprint) that it was fitted to.
    pub training_fingerprint: u64,
    /// How many snippets the store had.
    pub snippets: u64,
    /// The [turnover](Snapshot::turnover) at the time.
    pub turnover: u64,
}

pack_fields!(Generation { model, drift; number, time, fit, failure, training_fingerprint, snippets, turnover });

/// Everything that a query reads, apart from the documents' own text.
#[derive(Clone)]
pub struct Snapshot {
    /// How much of the log it reflects.
    pub position: Position,
    /// The store's settings.
    pub settings: Settings,
    /// The watchlist, with the labelled pairs.
    pub matcher: Arc<Matcher>,
    /// The labels and judgements.
    pub label_set: Arc<LabelSet>,
    /// The dataflow's outputs.
    pub view: View,
    /// The latest refit.
    pub generation: Generation,
    /// How many snippets have ever come or gone.
    pub turnover: u64,
    /// The steps that the latest epoch took.
    pub work: u64,
}

impl Pack for Snapshot {
    fn pack(&self, packer: &mut Packer<'_>) -> std::io::Result<()> {
        packer.value(&serde_json::to_string(&self.settings)?)?;
        packer.value(&(
            self.position,
            self.matcher.watchlist(),
            &self.label_set,
            self.turnover,
            self.work,
        ))?;
        self.view.pack(packer)?;
        self.generation.pack(packer)
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let settings = serde_json::from_str(&unpacker.value::<String>()?).ok()?;
        let (position, watchlist, label_set, turnover, work) = unpacker.value()?;
        let matcher = Matcher::new(watchlist).into();
        let view = unpacker.read()?;
        let generation = unpacker.read()?;
        Some(Self { position, settings, matcher, label_set, view, generation, turnover, work })
    }
}

impl Snapshot {
    /// The snapshot before the first write.
    pub fn empty(settings: Settings, matcher: Arc<Matcher>) -> Self {
        let model = Model::unfitted(settings.counting.profile).into();
        Self {
            position: Position::default(),
            settings,
            matcher,
            label_set: Arc::default(),
            view: View::default(),
            generation: Generation { model, ..Generation::default() },
            turnover: 0,
            work: 0,
        }
    }

    /// The current model.
    pub fn model(&self) -> &Model {
        &self.generation.model
    }

    /// Identifies what a refit learns from besides the counts: the labels, the settings, and
    /// which encoder has reached the labelled pairs.
    pub fn training_fingerprint(&self) -> u64 {
        let pairs =
            self.label_set.pairs().take(if self.view.encoded.size() > 0 { usize::MAX } else { 0 });
        let encoded = pairs.filter_map(|(a, b)| self.view.encoded.get(self.matcher.pair(a, b)));
        fingerprint(&(
            &self.label_set,
            self.settings.learning,
            encoded.map(|[model, _]| model).collect::<Vec<_>>(),
        ))
    }

    /// How many distinct snippets count.
    pub fn count_snippets(&self) -> u64 {
        let mut sum = 0;
        self.view.snippets.for_each(|_, _, count| sum += count[0] as u64);
        sum
    }

    /// The names of `pair`, in their commonest spelling.
    pub fn names(&self, pair: PairId) -> Option<[Name; 2]> {
        let spelled = |ends: &Ends| ends.spellings.map(|spelling| self.view.texts.get(spelling));
        let all = self.view.ends.row(pair.link());
        let (ends, _) = all.iter().max_by_key(|(ends, count)| (count, spelled(ends)))?;
        let order = if pair.is_reversed() { [1, 0] } else { [0, 1] };
        Some(order.map(|end| Name { id: ends.names[end], spelling: spelled(ends)[end].into() }))
    }

    /// The statements for `pair` within `period`, one for each wording.
    pub fn distinct(&self, pair: PairId, period: Period) -> Vec<Statement> {
        let mut statements = self.view.statements(pair);
        statements.retain(|statement| period.holds(statement));
        statements.sort_by(|a, b| (a.wording, &a.snippet).cmp(&(b.wording, &b.snippet)));
        statements.dedup_by_key(|statement| statement.wording);
        statements
    }

    /// The counts of `statements` in the dimensions that are kept now.
    pub fn count<'a>(
        &self,
        statements: impl IntoIterator<Item = &'a Statement>,
    ) -> (Vec<FeatureId>, Vec<i32>) {
        let (mut extractor, mut all) = (Extractor::new(self.settings.counting), Vec::new());
        for statement in statements {
            extractor.features(&statement.snippet, |feature| {
                all.extend(self.view.dimensions.get(feature.id))
            });
        }
        tally(all)
    }

    /// The counts of `pair` within `period`: the dataflow's where it has them, else those of the
    /// evidence. The second way serves past periods, mirrored pairs and thin discovered ones.
    pub fn counts(&self, pair: PairId, period: Period) -> (Vec<FeatureId>, Vec<i32>) {
        if period == Period::default() && self.view.snippets.total(pair) > 0 {
            self.view
                .vectors
                .with_row(pair, |dimensions, counts| (dimensions.into(), counts.into()))
        } else {
            let statements = self.distinct(pair, period);
            if self.is_mirrored(pair) {
                self.count_mirrored(&statements)
            } else {
                self.count(&statements)
            }
        }
    }

    /// Whether `pair` is only the reverse of one that was given.
    pub fn is_mirrored(&self, pair: PairId) -> bool {
        self.view.snippets.total(pair) == 0 && self.view.snippets.total(pair.reverse()) > 0
    }

    /// As [`count`](Self::count), but a feature that is kept only the other way round counts in
    /// the mirror image of that one's dimension. Mirrored pairs then compare as their originals do.
    fn count_mirrored(&self, statements: &[Statement]) -> (Vec<FeatureId>, Vec<i32>) {
        let (mut extractor, mut all) = (Extractor::new(self.settings.counting), Vec::new());
        for Statement { snippet, .. } in statements {
            // A snippet and its mirror image give their features in the same order.
            let [own, originals] = [snippet, &snippet.mirrored()].map(|snippet| {
                let mut dimensions = Vec::new();
                extractor.features(snippet, |feature| {
                    dimensions.push(self.view.dimensions.get(feature.id))
                });
                dimensions
            });
            let image = |original: FeatureId| {
                FeatureId::new(relflow_core::id::chain(original.0, 1), original.family())
            };
            all.extend(
                own.into_iter()
                    .zip(originals)
                    .filter_map(|(own, original)| own.or(original.map(image))),
            );
        }
        tally(all)
    }

    /// Where `pair` lies within `period`, if it has any kept feature there.
    pub fn point(&self, pair: PairId, period: Period) -> Option<Point> {
        let (dimensions, counts) = self.counts(pair, period);
        self.model().place(&dimensions, &counts)
    }

    /// The vectors within `period` of the pairs that had enough evidence then to count.
    pub fn vectors_during(&self, period: Period) -> Table<PairId, FeatureId> {
        let (mut vectors, least) = (Draft::default(), self.settings.counting.min_snippets as usize);
        self.view.evidence.for_each(|link, sightings, _| {
            for pair in [link, link.reverse()] {
                let needed = match sightings.iter().map(|sighting| sighting.standing(pair)).max() {
                    Some(Standing::Watched) => 1,
                    Some(Standing::Discovered) if sightings.len() >= least => least,
                    _ => continue,
                };
                let statements =
                    Some(self.distinct(pair, period)).filter(|all| all.len() >= needed);
                let (dimensions, counts) = self.count(statements.iter().flatten());
                dimensions
                    .into_iter()
                    .zip(counts)
                    .for_each(|(dimension, count)| vectors.push(pair, dimension, count));
            }
        });
        vectors.finish()
    }

    /// The label of `pair`, if it has just one and that holds at all times.
    pub fn label(&self, pair: PairId) -> Option<&str> {
        // Labelled pairs are watched, so most pairs need no search.
        let labels = self.label_set.labels.iter().take(if self.matcher.lists(pair) {
            usize::MAX
        } else {
            0
        });
        let mut own = labels.filter(|label| self.matcher.pair(&label.a, &label.b) == pair);
        let only =
            own.next().filter(|label| own.next().is_none() && label.from.or(label.until).is_none());
        only.map(|label| &*label.relation)
    }

    /// `label_set` with their counts. Pairs without evidence are left out.
    pub fn teaching(&self, label_set: &LabelSet) -> Teaching {
        let mut teaching = Teaching::default();
        let mut places = rustc_hash::FxHashMap::default();
        let add = |examples: &mut Vec<_>, pair, period, relation: Option<&String>| {
            let counts = Some(self.counts(pair, period)).filter(|counts| !counts.0.is_empty())?;
            examples.push(Example { pair, counts, relation: relation.cloned() });
            Some(examples.len() - 1)
        };
        for label in &label_set.labels {
            let pair = self.matcher.pair(&label.a, &label.b);
            let period = Period::between(label.from, label.until);
            let place = add(&mut teaching.examples, pair, period, Some(&label.relation));
            places.extend((period == Period::default()).then_some((pair, place)));
        }
        for judgement in &label_set.judgements {
            let [i, j] =
                [(&judgement.a, &judgement.b), (&judgement.c, &judgement.d)].map(|(a, b)| {
                    let pair = self.matcher.pair(a, b);
                    *places.entry(pair).or_insert_with(|| {
                        add(&mut teaching.examples, pair, Period::default(), None)
                    })
                });
            teaching.judged.extend(i.zip(j).map(|(i, j)| Constraint {
                i,
                j,
                similar: judgement.similar,
            }));
        }
        teaching
    }
}

fn tally(mut dimensions: Vec<FeatureId>) -> (Vec<FeatureId>, Vec<i32>) {
    dimensions.sort_unstable();
    dimensions.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as i32)).unzip()
}
