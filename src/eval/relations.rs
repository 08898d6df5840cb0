//! Cross-validates classification, for the paper's four methods and for relflow's own.
//!
//! All text feeds the counts and clusters, which know no label. A metric, its settings and its
//! calibration see only the labels of the other folds, and never those in the store.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Array2;
use relflow_core::id::{PairId, chain};
use relflow_core::settings::{Learning, Profile};
use relflow_method::cluster::{Clustering, Rule};
use relflow_method::metric::{Ballot, Example, Model, Point, Space, Teaching};
use relflow_reader::Sample;
use rustc_hash::FxHashSet;

use super::baselines::{self, Counts};
use super::scores::{MethodScore, Outcome, average_precision};
use crate::error::{Invalid, Missing, Result};
use crate::query::{Guess, Reader};
use crate::records::FoldLabel;
use crate::view::{Period, Snapshot};

/// How many folds are made when the file gives none.
const FOLDS: usize = 5;

/// With few labels for each relation, this many choices of them are tried on each fold.
const DRAWS: u64 = 3;

/// A user's labels on one clustering of a store. A label is referred to by its place among them.
pub struct Trial<'a> {
    pub(super) snapshot: Snapshot,
    pub(super) labels: &'a [FoldLabel],
    /// The pair of each label.
    pub(super) pairs: Vec<PairId>,
    pub(super) folds: Vec<Fold>,
    /// What relations are learned from besides the labels.
    pub(super) sample: Arc<Sample>,
}

/// The labels to learn from, and those to be tested on. No pair is in both.
pub(super) struct Fold {
    pub training: Vec<usize>,
    pub test: Vec<usize>,
}

/// A way to learn from labels.
pub(super) struct Method {
    space: Space,
    learning: Learning,
    /// One for each label.
    examples: Vec<Example>,
}

/// A training pair's distance, its place, and the place of its relation.
type Neighbour = (f64, usize, usize);

impl Method {
    /// The model that is learned from these labels.
    pub fn train(&self, training: &[usize]) -> Result<Model> {
        let mut examples: Vec<_> =
            training.iter().map(|&label| self.examples[label].clone()).collect();
        // A pair without evidence has no vector to learn from.
        examples.retain(|example| !example.counts.0.is_empty());
        let teaching = Teaching { examples, ..Teaching::default() };
        let (model, _) = Model::teach(self.space.clone(), self.learning, &teaching)
            .map_err(Invalid::FitFailed)?;
        Ok(model)
    }

    /// Whether a pair's relation is that of its facts, and not that of a vote.
    pub fn reads_facts(&self) -> bool {
        self.space.profile != Profile::Paper
    }

    /// Where `model` puts a label's pair, if that has evidence.
    pub fn place(&self, model: &Model, label: usize) -> Option<Point> {
        let (dimensions, counts) = &self.examples[label].counts;
        model.place(dimensions, counts)
    }

    /// The vector of each label's pair, as the baselines take it.
    fn vectors(&self) -> Vec<Counts> {
        let vector = |example: &Example| {
            let (dimensions, counts) = &example.counts;
            dimensions.iter().copied().zip(counts.iter().copied().map(f64::from)).collect()
        };
        self.examples.iter().map(vector).collect()
    }
}

/// The folds that `labels` name, or else five that they are dealt into.
fn folds(labels: &[FoldLabel], pairs: &[PairId]) -> Vec<Fold> {
    // Dealing in this order spreads each relation evenly, whatever the order of the file.
    let mut order: Vec<_> = (0..labels.len()).collect();
    order.sort_by_key(|&label| (&labels[label].label.relation, pairs[label]));

    let are_named = labels.iter().any(|label| label.fold.is_some());
    let mut tests = BTreeMap::<_, Vec<_>>::new();
    for (turn, &label) in order.iter().enumerate() {
        let name =
            if are_named { labels[label].fold.clone() } else { Some((turn % FOLDS).to_string()) };
        // Where others name their fold, a label that does not is only ever learned from.
        if let Some(name) = name {
            tests.entry(name).or_default().push(label);
        }
    }

    let mut folds = Vec::new();
    for test in tests.into_values() {
        // A pair that is listed twice, or in both orders, must not be learned for its own test.
        let held_out: FxHashSet<_> = test.iter().map(|&label| pairs[label].link()).collect();
        let mut training = order.clone();
        training.retain(|&label| !held_out.contains(&pairs[label].link()));
        folds.push(Fold { training, test });
    }
    folds
}

impl<'a> Trial<'a> {
    /// Clusters the store as `learning` says, and deals `labels` into folds unless they name theirs.
    pub fn new(reader: &Reader, labels: &'a [FoldLabel], learning: Learning) -> Result<Self> {
        let view = &reader.snapshot.view;
        // The store's own clusters may have another threshold, so the trial's copy gets new ones.
        let clustering = Clustering::exact(
            &view.patterns,
            Rule::of(reader.snapshot.settings.counting.profile, learning),
        );
        let moves = clustering.into_moves_from(&view.dimensions, &view.clusters);
        let mut snapshot = (*reader.snapshot).clone();
        snapshot.view = view.with_moves(&moves);
        snapshot.settings.learning = learning;

        let pair_of = |FoldLabel { label, .. }: &FoldLabel| snapshot.pair(&label.a, &label.b);
        let pairs: Vec<_> = labels.iter().map(pair_of).collect();
        if !pairs.iter().any(|pair| view.ends.total(pair.link()) > 0) {
            return Err(Missing::NoEvidenceForLabels.into());
        }
        let folds = folds(labels, &pairs);
        if folds.iter().any(|fold| fold.training.is_empty()) {
            return Err(Invalid::TooFewFolds.into());
        }
        let sample = Sample::of(&snapshot.view).into();
        Ok(Self { snapshot, labels, pairs, folds, sample })
    }

    pub(super) fn relation(&self, label: usize) -> &'a str {
        &self.labels[label].label.relation
    }

    /// The method of the store's own profile.
    pub(super) fn own_method(&self) -> Method {
        self.method(self.snapshot.settings.counting.profile)
    }

    fn method(&self, profile: Profile) -> Method {
        let mut examples = Vec::new();
        for (FoldLabel { label, .. }, &pair) in self.labels.iter().zip(&self.pairs) {
            let period = Period::between(label.from, label.until);
            let (dimensions, counts) = self.snapshot.counts(pair, period);
            // The paper's method knows patterns alone, whatever else the store has counted.
            let entries = dimensions.into_iter().zip(counts);
            let used = entries
                .filter(|(dimension, _)| profile == Profile::Default || dimension.is_pattern());
            let relation = Some(label.relation.clone());
            examples.push(Example { pair, counts: used.unzip(), relation });
        }
        Method {
            space: Space::fit(profile, &self.snapshot.view.vectors),
            learning: self.snapshot.settings.learning,
            examples,
        }
    }

    /// `labels` in the `draw`th of some orders that are random, but the same on every run.
    pub(super) fn shuffled(&self, labels: &[usize], draw: u64) -> Vec<usize> {
        let mut shuffled = labels.to_vec();
        shuffled.sort_by_key(|&label| chain(draw, self.pairs[label].0));
        shuffled
    }

    /// The folds with at most `shots` training labels of each relation, once for each draw.
    fn limited_folds(&self, shots: Option<usize>) -> Vec<Fold> {
        // Without a limit, every draw would choose the same labels.
        let draws = if shots.is_some() { DRAWS } else { 1 };
        let mut limited = Vec::new();
        for draw in 0..draws {
            for fold in &self.folds {
                let mut taken = BTreeMap::<_, usize>::new();
                let mut training = Vec::new();
                for label in self.shuffled(&fold.training, draw) {
                    let count = taken.entry(self.relation(label)).or_default();
                    if shots.is_none_or(|shots| *count < shots) {
                        *count += 1;
                        training.push(label);
                    }
                }
                limited.push(Fold { training, test: fold.test.clone() });
            }
        }
        limited
    }

    /// Each method's score, for each limit on the labels of a relation.
    pub fn scores(&self, limits: &[Option<usize>]) -> Result<Vec<MethodScore>> {
        let counts: Vec<_> =
            self.pairs.iter().map(|&pair| baselines::counts(&self.snapshot, pair)).collect();
        let paper = self.method(Profile::Paper);
        // These learn nothing, so their cosines serve every fold and limit.
        let unlearned = [
            ("vsm", baselines::vsm(&counts)),
            ("lra", baselines::lra(&self.snapshot, &counts)),
            // On vectors of length one, the cosine ranks as the Euclidean distance does.
            ("clusters", baselines::vsm(&paper.vectors())),
        ];
        let mut learned = vec![("clusters+itml", paper)];
        // Under the paper's profile, relflow's method is the paper's.
        if self.snapshot.settings.counting.profile == Profile::Default {
            learned.push(("relflow", self.own_method()));
        }

        let theta = self.snapshot.settings.learning.theta;
        let mut scores = Vec::new();
        for &shots in limits {
            let folds = self.limited_folds(shots);
            for (name, cosines) in &unlearned {
                let mut outcomes = Vec::new();
                for Fold { training, test } in &folds {
                    for &label in test {
                        outcomes.push(self.by_cosine(cosines, training, label));
                    }
                }
                scores.push(MethodScore::of(name, theta, shots, &outcomes));
            }
            for (name, method) in &learned {
                let mut outcomes = Vec::new();
                for Fold { training, test } in &folds {
                    let model = method.train(training)?;
                    let classifier = method.reads_facts().then(|| self.classifier(training));
                    for &label in test {
                        let guess = self.guess(method, &model, classifier.as_ref(), label);
                        outcomes.push(self.by_model(method, &model, guess, training, label));
                    }
                }
                scores.push(MethodScore::of(name, theta, shots, &outcomes));
            }
        }
        Ok(scores)
    }

    /// How `label` is classified by the paper's vote among its nearest `training` pairs.
    fn by_cosine(&self, cosines: &Array2<f64>, training: &[usize], label: usize) -> Outcome<'a> {
        let mut relations: Vec<_> = training.iter().map(|&other| self.relation(other)).collect();
        relations.sort_unstable();
        relations.dedup();

        let mut neighbours = Vec::new();
        for &other in training {
            let cosine = cosines[[label, other]];
            // One of the two has no evidence.
            if cosine.is_nan() {
                continue;
            }
            let relation = relations.partition_point(|&relation| relation < self.relation(other));
            neighbours.push((1.0 - cosine, other, relation));
        }
        let ballot = Ballot::count(Profile::Paper, relations.len(), neighbours.clone());
        let verdict = if neighbours.is_empty() { None } else { ballot.verdict() };
        Outcome {
            expected: self.relation(label),
            answer: verdict.map(|verdict| relations[verdict.relation].into()),
            confidence: None,
            average_precision: self.precision(neighbours, &relations, training, label),
        }
    }

    /// The outcome of the `guess` on `label`, and of its neighbours under `model`, which was learned
    /// from `training`.
    fn by_model(
        &self,
        method: &Method,
        model: &Model,
        guess: Guess,
        training: &[usize],
        label: usize,
    ) -> Outcome<'a> {
        let point = method.place(model, label);
        let neighbours = point.map(|point| model.neighbours(&point)).unwrap_or_default();
        Outcome {
            expected: self.relation(label),
            confidence: guess.confidence(),
            answer: guess.closest,
            average_precision: self.precision(neighbours, &model.relations, training, label),
        }
    }

    /// The average precision of the `neighbours` of `label`, the nearest first.
    fn precision(
        &self,
        mut neighbours: Vec<Neighbour>,
        relations: &[impl AsRef<str>],
        training: &[usize],
        label: usize,
    ) -> f64 {
        let expected = self.relation(label);
        neighbours.sort_by(|(one, ..), (other, ..)| one.total_cmp(other));
        let ranked =
            neighbours.iter().map(|&(.., relation)| relations[relation].as_ref() == expected);
        // Training pairs without evidence are no neighbours, and count as not found.
        let relevant = training.iter().filter(|&&other| self.relation(other) == expected).count();
        average_precision(ranked, relevant)
    }
}
