//! Fits a model: weights from all pairs, the metric from the labelled ones, and calibration
//! from distances that a metric was not trained on.

use relflow_core::id::{FeatureId, PairId, fingerprint};
use relflow_core::settings::{Learning, Profile};
use relflow_core::table::Table;
use serde::{Deserialize, Serialize};

use super::calibrate::Sigmoid;
use super::constraints::{self, among};
use super::itml::{self, Constraint};
use super::model::{Anchor, Anchors, Model};
use super::space::Space;
use super::support::Support;
use super::tuning::Tuning;
use super::vote::{Ballot, fit_reach, fit_sharpness};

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
    /// Fits a model. Fails with the reason if the metric comes out unsound.
    pub fn learn(
        profile: Profile,
        learning: Learning,
        vectors: &Table<PairId, FeatureId>,
        teaching: &Teaching,
    ) -> Result<(Self, Fit), String> {
        let (mut model, fit) = Self::teach(Space::fit(profile, vectors), learning, teaching)?;
        model.summaries = model.summarise(vectors);
        Ok((model, fit))
    }

    /// The part of [`learn`](Self::learn) that depends on the labels. The model can place and
    /// classify pairs, but is slow to search.
    pub fn teach(
        space: Space,
        learning: Learning,
        teaching: &Teaching,
    ) -> Result<(Self, Fit), String> {
        let (anchors, relations, judged) = anchors(&space, teaching);
        let (profile, size) = (space.profile, anchors.all.len().min(MOST_FITTED));
        let gram = anchors.gram(&space, size);
        let labels: Vec<_> = anchors.all[..size].iter().map(|anchor| anchor.relation).collect();
        let tuning = Tuning { profile, learning, gram, labels, relations: relations.len(), judged };
        let learning = tuning.choose();
        let (m, constraints, aim) = tuning.fit(learning, &(0..size).collect::<Vec<_>>());
        let (distances, ballots) = tuning.hold_out(learning, size);
        let is_right = |(ballot, truth): &&(Ballot, usize)| {
            ballot.verdict(1.0).is_some_and(|v| v.relation == *truth)
        };
        let labelled = tuning.labels.iter().flatten().count();
        let fit = Fit {
            examples: anchors.all.len(),
            aim: [aim.upper, aim.lower, aim.gamma],
            constraints: constraints.len(),
            skipped: constraints.iter().filter(|c| !itml::is_usable(tuning.gram.view(), c)).count(),
            accuracy: (!ballots.is_empty() && relations.len() > 1)
                .then(|| ballots.iter().filter(is_right).count() as f64 / labelled as f64),
        };
        let (sigmoid, sharpness) = (Sigmoid::fit(&distances), fit_sharpness(&ballots));
        let mut model = Self {
            space,
            anchors,
            m,
            sigmoid,
            sharpness,
            reach: fit_reach(&ballots),
            support: Support::fit(tuning.gram.view(), &tuning.labels, relations.len()),
            relations,
            ..Self::default()
        };
        model.masses =
            model.anchors.all.iter().map(|a| model.point(a.vector.clone()).mass).collect();
        if !model.masses.iter().all(|mass| mass.is_finite() && *mass > 0.0) {
            return Err("the learned metric is not positive definite; try a smaller gamma".into());
        }
        Ok((model, fit))
    }
}

/// The examples as anchors in an order that only their counts and labels decide, the names of
/// the relations, and the judgements on the new places.
fn anchors(space: &Space, teaching: &Teaching) -> (Anchors, Vec<String>, Vec<Constraint>) {
    let examples = &teaching.examples;
    let mut relations: Vec<_> =
        examples.iter().filter_map(|example| example.relation.clone()).collect();
    relations.sort();
    relations.dedup();
    let relation = |at: usize| relations.binary_search(examples[at].relation.as_ref()?).ok();
    let mut by_content: Vec<_> = (0..examples.len()).collect();
    by_content.sort_by_cached_key(|&at| {
        (fingerprint(&examples[at].counts), relation(at), examples[at].pair)
    });
    let strata: Vec<_> = by_content.iter().map(|&at| relation(at)).collect();
    let order: Vec<_> =
        constraints::stratified(&strata).into_iter().map(|at| by_content[at]).collect();
    let anchors = order.iter().map(|&at| {
        let Example { pair, counts: (dimensions, counts), .. } = &examples[at];
        Anchor { pair: *pair, vector: space.vector(dimensions, counts), relation: relation(at) }
    });
    let mut judged = among(&teaching.judged, &order);
    judged.sort_unstable();
    (Anchors::new(anchors.collect()), relations, judged)
}
