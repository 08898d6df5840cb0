//! Cross-validates classification, for the paper's four methods and for relflow's own.
//!
//! All text feeds the counts and clusters, which know no label. A metric, its settings and its
//! calibration see only the labels of the other folds, and never those in the store.

use std::collections::BTreeMap;

use ndarray::Array2;
use relflow_core::id::{PairId, chain};
use relflow_core::settings::{Learning, Profile};
use relflow_method::cluster::Clustering;
use relflow_method::metric::{Ballot, Example, Model, Point, Space, Teaching};

use super::baselines;
use super::scores::{Outcome, Score, average_precision};
use crate::error::{Error, Invalid, Missing, Result};
use crate::query::Reader;
use crate::records::FoldLabel;
use crate::view::{Period, Snapshot};

/// How many folds are made when the file gives none.
const FOLDS: usize = 5;

/// With few labels for each relation, this many choices of them are tried on each fold.
const DRAWS: u64 = 3;

/// Cases on one clustering of a store.
pub struct Trial<'a> {
    snapshot: Snapshot,
    pub(super) cases: &'a [FoldLabel],
    pub(super) pairs: Vec<PairId>,
    /// Each fold's training and test cases.
    pub(super) folds: Vec<[Vec<usize>; 2]>,
}

/// A way to learn from cases.
pub(super) struct Method {
    space: Space,
    learning: Learning,
    examples: Vec<Example>,
}

impl Method {
    /// The model that these cases teach.
    pub fn teach(&self, training: &[usize]) -> Result<Model> {
        let examples = training.iter().map(|&case| self.examples[case].clone());
        let examples = examples.filter(|example| !example.counts.0.is_empty()).collect();
        let taught = Model::teach(
            self.space.clone(),
            self.learning,
            &Teaching { examples, judged: Vec::new() },
        );
        Ok(taught.map_err(Invalid::FitFailed)?.0)
    }

    /// Where `model` puts a case, if that has evidence.
    pub fn place(&self, model: &Model, case: usize) -> Option<Point> {
        model.place(&self.examples[case].counts.0, &self.examples[case].counts.1)
    }
}

impl<'a> Trial<'a> {
    /// Clusters the store as `learning` says, and deals `cases` into folds unless they name theirs.
    pub fn new(reader: &Reader, cases: &'a [FoldLabel], learning: Learning) -> Result<Self> {
        let (view, mut snapshot) = (&reader.snapshot.view, (*reader.snapshot).clone());
        let moves = Clustering::exact(&view.patterns, learning.theta)
            .into_moves_from(&view.dimensions, &view.clusters);
        (snapshot.view, snapshot.settings.learning) = (view.with_moves(&moves), learning);
        let pairs: Vec<_> =
            cases.iter().map(|case| snapshot.matcher.pair(&case.label.a, &case.label.b)).collect();
        if !pairs.iter().any(|pair| view.ends.total(pair.link()) > 0) {
            return Err(Error::NotFound(Missing::NoEvidenceForLabels));
        }
        let mut order: Vec<_> = (0..cases.len()).collect();
        order.sort_by_key(|&case| (&cases[case].label.relation, pairs[case]));
        let is_given = cases.iter().any(|c| c.fold.is_some());
        let mut tests = BTreeMap::<_, Vec<_>>::new();
        for (turn, &case) in order.iter().enumerate() {
            let fold =
                if is_given { cases[case].fold.clone() } else { Some((turn % FOLDS).to_string()) };
            fold.into_iter().for_each(|fold| tests.entry(fold).or_default().push(case));
        }
        // A pair that is listed twice, or in both orders, must not teach its own test.
        let folds = tests.into_values().map(|test| {
            let held: rustc_hash::FxHashSet<_> =
                test.iter().map(|&case| pairs[case].link()).collect();
            [
                order.iter().copied().filter(|&case| !held.contains(&pairs[case].link())).collect(),
                test,
            ]
        });
        let folds: Vec<[Vec<_>; 2]> = folds.collect();
        if folds.iter().any(|[training, _]| training.is_empty()) {
            return Err(Error::Invalid(Invalid::TooFewFolds));
        }
        Ok(Self { snapshot, cases, pairs, folds })
    }

    pub(super) fn relation(&self, case: usize) -> &'a str {
        &self.cases[case].label.relation
    }

    /// The method of the store's own profile.
    pub(super) fn own(&self) -> Method {
        self.method(self.snapshot.settings.counting.profile)
    }

    fn method(&self, profile: Profile) -> Method {
        let example = |(FoldLabel { label, .. }, &pair): (&FoldLabel, &PairId)| {
            let (dimensions, counts) =
                self.snapshot.counts(pair, Period::between(label.from, label.until));
            let entries = dimensions.into_iter().zip(counts);
            let counts =
                entries.filter(|entry| profile == Profile::Default || entry.0.is_pattern());
            Example { pair, counts: counts.unzip(), relation: Some(label.relation.clone()) }
        };
        Method {
            space: Space::fit(profile, &self.snapshot.view.vectors),
            learning: self.snapshot.settings.learning,
            examples: self.cases.iter().zip(&self.pairs).map(example).collect(),
        }
    }

    /// At most `shots` of the `training` cases of each relation, as the `draw`th choice has it.
    pub(super) fn few(&self, training: &[usize], shots: usize, draw: u64) -> Vec<usize> {
        let (mut drawn, mut taken) = (training.to_vec(), BTreeMap::<_, usize>::new());
        drawn.sort_by_key(|&case| chain(draw, self.pairs[case].0));
        drawn.retain(|&case| {
            *taken.entry(self.relation(case)).and_modify(|n| *n += 1).or_insert(1) <= shots
        });
        drawn
    }

    /// Each method's score, for each limit on the labels of a relation.
    pub fn scores(&self, limits: &[Option<usize>]) -> Result<Vec<Score>> {
        let counts: Vec<_> =
            self.pairs.iter().map(|&pair| baselines::counts(&self.snapshot, pair)).collect();
        let paper = self.method(Profile::Paper);
        let clusters =
            paper.examples.iter().map(|Example { counts: (dimensions, counts), .. }| {
                dimensions.iter().copied().zip(counts.iter().map(|&count| count.into())).collect()
            });
        let fixed = [
            ("vsm", baselines::vsm(&counts)),
            ("lra", baselines::lra(&self.snapshot, &counts)),
            // On vectors of length one, the cosine ranks as the Euclidean distance does.
            ("clusters", baselines::vsm(&clusters.collect::<Vec<_>>())),
        ];
        let has_more = self.snapshot.settings.counting.profile == Profile::Default;
        let learned = [Some(("clusters+itml", paper)), has_more.then(|| ("relflow", self.own()))];
        let (theta, mut scores) = (self.snapshot.settings.learning.theta, Vec::new());
        for &shots in limits {
            let draws = 0..shots.map_or(1, |_| DRAWS);
            let splits = draws.flat_map(|draw| {
                let few = move |training| self.few(training, shots.unwrap_or(usize::MAX), draw);
                self.folds.iter().map(move |[training, test]| (few(training), test))
            });
            let splits: Vec<_> = splits.collect();
            for (name, cosines) in &fixed {
                let outcomes = splits.iter().flat_map(|(training, test)| {
                    test.iter().map(|&case| self.by_cosine(cosines, training, case))
                });
                scores.push(Score::of(name, theta, shots, &outcomes.collect::<Vec<_>>()));
            }
            for (name, method) in learned.iter().flatten() {
                let mut outcomes = Vec::new();
                for (training, test) in &splits {
                    let model = method.teach(training)?;
                    outcomes.extend(
                        test.iter().map(|&case| self.by_model(method, &model, training, case)),
                    );
                }
                scores.push(Score::of(name, theta, shots, &outcomes));
            }
        }
        Ok(scores)
    }

    fn by_cosine(&self, cosines: &Array2<f64>, training: &[usize], case: usize) -> Outcome<'a> {
        let mut relations: Vec<_> = training.iter().map(|&other| self.relation(other)).collect();
        relations.sort_unstable();
        relations.dedup();
        let neighbours =
            training.iter().filter(|&&other| !cosines[[case, other]].is_nan()).map(|&other| {
                let relation =
                    relations.partition_point(|&relation| relation < self.relation(other));
                (1.0 - cosines[[case, other]], other, relation)
            });
        let neighbours: Vec<_> = neighbours.collect();
        let verdict =
            Ballot::count(Profile::Paper, relations.len(), neighbours.clone()).verdict(1.0);
        let answer =
            verdict.filter(|_| !neighbours.is_empty()).map(|v| relations[v.relation].into());
        Outcome { answer, ..self.ranked(neighbours, &relations, training, case) }
    }

    pub(super) fn by_model(
        &self,
        method: &Method,
        model: &Model,
        training: &[usize],
        case: usize,
    ) -> Outcome<'a> {
        let point = method.place(model, case);
        let verdict = point.as_ref().and_then(|point| model.classify(point)).map(|found| found.0);
        let neighbours = point.map(|point| model.neighbours(&point)).unwrap_or_default();
        Outcome {
            answer: verdict.map(|verdict| model.relations[verdict.relation].clone()),
            confidence: verdict.map(|verdict| verdict.confidence),
            ..self.ranked(neighbours, &model.relations, training, case)
        }
    }

    /// The outcome of `case` as far as the order of its `neighbours` tells.
    fn ranked(
        &self,
        mut neighbours: Vec<(f64, usize, usize)>,
        relations: &[impl AsRef<str>],
        training: &[usize],
        case: usize,
    ) -> Outcome<'a> {
        let truth = self.relation(case);
        neighbours.sort_by(|one, other| one.0.total_cmp(&other.0));
        let ranked = neighbours.iter().map(|neighbour| relations[neighbour.2].as_ref() == truth);
        let relevant = training.iter().filter(|&&other| self.relation(other) == truth).count();
        Outcome {
            truth,
            answer: None,
            confidence: None,
            average_precision: average_precision(ranked, relevant),
        }
    }
}
