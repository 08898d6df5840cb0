//! Fits a model: weights from all pairs, the metric from the labelled ones, and calibration
//! from distances that a metric was not trained on.
//!
//! Invariant: under a model that is returned, every anchor has a finite length above zero.

use relflow_core::id::{FeatureId, PairId, fingerprint};
use relflow_core::settings::Learning;
use relflow_core::table::Table;
use serde::{Deserialize, Serialize};

use super::anchors::{Anchor, Anchors};
use super::calibrate::Sigmoid;
use super::constraints::{self, among};
use super::itml::{self, Constraint};
use super::model::Model;
use super::sketch::Sketches;
use super::space::Space;
use super::tuning::{Fitted, HeldOut, Tuning};
use super::vote::Ballot;

/// The metric is fitted on at most this many pairs. All labelled pairs vote.
const MOST_FITTED: usize = 1000;

/// A pair to learn from, with its counts.
#[derive(Clone, Debug)]
pub struct Example {
    /// The pair.
    pub pair: PairId,
    /// Its dimensions and their counts, which must not be empty.
    pub counts: (Vec<FeatureId>, Vec<i32>),
    /// Its label, unless it was only judged.
    pub relation: Option<String>,
}

/// What there is to learn from.
#[derive(Clone, Debug, Default)]
pub struct Teaching {
    /// The labelled and judged pairs.
    pub examples: Vec<Example>,
    /// Judgements on places in `examples`.
    pub judged: Vec<Constraint>,
    /// How many of the examples no person has given.
    pub exemplars: usize,
}

/// How a fit went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The labelled and judged pairs that have evidence.
    pub examples: usize,
    /// The constraints that ITML was given.
    pub constraints: usize,
    /// Those of them on two pairs with the same vector, which it skipped.
    pub skipped: usize,
    /// The share of labelled pairs that were classified rightly while held out, which a relation's
    /// only one cannot be. There is none until there are two relations, one with two labels.
    pub accuracy: Option<f64>,
    /// The u, l and γ that were used.
    pub aim: [f64; 3],
}

impl Model {
    /// Fits a model in `space`. Fails with the reason if the metric comes out unsound.
    pub fn learn(
        space: Space,
        learning: Learning,
        vectors: &Table<PairId, FeatureId>,
        teaching: &Teaching,
    ) -> Result<(Self, Fit), String> {
        let (model, fit) = Self::teach(space, learning, teaching)?;
        Ok((model.searchable(vectors, &Sketches::default()), fit))
    }

    /// The same in this model's space, which spares sketching the pairs that have not changed.
    pub fn relearn(
        &self,
        learning: Learning,
        vectors: &Table<PairId, FeatureId>,
        teaching: &Teaching,
    ) -> Result<(Self, Fit), String> {
        let (model, fit) = Self::teach(self.space.clone(), learning, teaching)?;
        Ok((model.searchable(vectors, &self.sketches), fit))
    }

    fn searchable(self, vectors: &Table<PairId, FeatureId>, earlier: &Sketches) -> Self {
        match &self.space.projection {
            Some(projection) => {
                Self { sketches: self.sketch_all(projection, vectors, earlier), ..self }
            }
            None => Self { summaries: self.summarise(vectors), ..self },
        }
    }

    /// The part of [`learn`](Self::learn) that depends on the labels. The model can place and
    /// classify pairs, but is slow to search.
    pub fn teach(
        space: Space,
        learning: Learning,
        teaching: &Teaching,
    ) -> Result<(Self, Fit), String> {
        let TrainingSet { anchors, relations, judged } = TrainingSet::new(&space, teaching);
        // Any prefix of the anchors is a stratified sample.
        let size = anchors.all.len().min(MOST_FITTED);
        let tuning = Tuning {
            profile: space.profile,
            learning,
            gram: anchors.gram(&space, size),
            labels: anchors.all[..size].iter().map(|anchor| anchor.relation).collect(),
            relations: relations.len(),
            judged,
        };
        let learning = tuning.choose();
        let points: Vec<_> = (0..size).collect();
        let Fitted { m, constraints, aim } = tuning.fit(learning, &points);
        // On its own training pairs the metric looks too good, so it is calibrated on others.
        let HeldOut { distances, ballots } = tuning.hold_out(learning, size);

        let fit = Fit {
            examples: anchors.all.len() - teaching.exemplars,
            aim: [aim.upper, aim.lower, aim.gamma],
            constraints: constraints.len(),
            skipped: constraints.iter().filter(|c| !itml::is_usable(tuning.gram.view(), c)).count(),
            accuracy: accuracy(&tuning, &ballots),
        };
        let mut model = Self {
            space,
            anchors,
            m,
            sigmoid: Sigmoid::fit(&distances),
            relations,
            ..Self::default()
        };
        let squared_length = |anchor: &Anchor| model.point(anchor.vector.clone()).squared_length;
        model.squared_lengths = model.anchors.all.iter().map(squared_length).collect();
        if !model.squared_lengths.iter().all(|square| square.is_finite() && *square > 0.0) {
            return Err("the learned metric is not positive definite; try a smaller gamma".into());
        }
        Ok((model, fit))
    }
}

/// The [accuracy](Fit::accuracy) of the held-out `ballots`.
fn accuracy(tuning: &Tuning, ballots: &[(Ballot, usize)]) -> Option<f64> {
    if ballots.is_empty() || tuning.relations < 2 {
        return None;
    }
    let is_right = |(ballot, truth): &&(Ballot, usize)| {
        ballot.verdict().is_some_and(|vote| vote.relation == *truth)
    };
    let right = ballots.iter().filter(is_right).count();
    // A relation's only pair has no ballot, and so counts as wrong.
    let labelled = tuning.labels.iter().flatten().count();
    Some(right as f64 / labelled as f64)
}

/// The examples, in an order that only their counts and labels decide.
struct TrainingSet {
    anchors: Anchors,
    /// The names of the relations, in alphabetical order.
    relations: Vec<String>,
    /// The judgements, on places among the anchors.
    judged: Vec<Constraint>,
}

impl TrainingSet {
    fn new(space: &Space, teaching: &Teaching) -> Self {
        let examples = &teaching.examples;
        let mut relations: Vec<_> =
            examples.iter().filter_map(|example| example.relation.clone()).collect();
        relations.sort();
        relations.dedup();
        let relation = |at: usize| relations.binary_search(examples[at].relation.as_ref()?).ok();

        // ITML depends on order, and the order in which labels arrived must not matter.
        let mut by_content: Vec<_> = (0..examples.len()).collect();
        by_content.sort_by_cached_key(|&at| {
            (fingerprint(&examples[at].counts), relation(at), examples[at].pair)
        });
        let strata: Vec<_> = by_content.iter().map(|&at| relation(at)).collect();
        let order: Vec<_> =
            constraints::stratified(&strata).into_iter().map(|at| by_content[at]).collect();

        let anchor = |&at: &usize| {
            let Example { pair, counts: (dimensions, counts), .. } = &examples[at];
            Anchor { pair: *pair, vector: space.vector(dimensions, counts), relation: relation(at) }
        };
        let anchors = Anchors::new(order.iter().map(anchor).collect());
        let mut judged = among(&teaching.judged, &order);
        judged.sort_unstable();
        Self { anchors, relations, judged }
    }
}
