//! Learns one relation: fits it, revises its costs by held-out scores, fits it again, and measures it.

use relflow_core::id::PairId;

use crate::calibration::{Curve, HeldOutScores, Histogram};
use crate::classifier::{Judge, Prior};
use crate::costs::{Costs, FOLDS, fold};
use crate::evidence::Evidence;
use crate::lesson::Lessons;
use crate::regression::Regression;
use crate::relation::Relation;
use crate::training_set::{BagLabel, LabelledBag, TrainingSet};

/// How often the first fit goes over all cases.
const FIRST_PASSES: usize = 3;

/// With fewer labelled pairs than this, recall is not given.
const FEWEST_TO_MEASURE: usize = 5;

/// A relation with the weights of its slots.
pub struct FittedRelation {
    /// Its description.
    pub relation: Relation,
    /// The weight of each slot.
    pub weights: Vec<f32>,
    /// How its scores become claims.
    pub judge: Judge,
}

/// Learns the relation whose `lessons` are in `training`. It has the sentences of its `prior` besides.
pub fn learn(training: &TrainingSet, lessons: &Lessons, prior: Prior) -> FittedRelation {
    let rows = &training.rows;
    let evidence = Evidence::of(training);
    let is_symmetric = lessons.symmetric.unwrap_or_else(|| evidence.seems_symmetric());
    let usual = Curve::USUAL;
    let mut costs = Costs::new(&evidence, &prior, is_symmetric);

    let mut fit = Regression::new(rows);
    fit.fit(rows, &costs.cases(None), FIRST_PASSES);
    let scores = held_out_scores(&evidence, &costs, &fit);
    let curve = usual.fitted(&held_out(&evidence, &costs, &scores));
    costs.revise(&scores, |score| curve.confidence(score));

    costs.spread();
    fit.fit(rows, &costs.cases(None), 1);
    let held_out = held_out(&evidence, &costs, &held_out_scores(&evidence, &costs, &fit));
    let curve = usual.fitted(&held_out);
    let cutoff = curve.cutoff(&held_out.corpus);

    let is_measured = evidence.positives.len() >= FEWEST_TO_MEASURE;
    let mut relation = Relation {
        is_symmetric,
        recall: is_measured.then(|| curve.recall(&held_out.positives, cutoff)),
        cutoff,
        ..evidence.describe(lessons)
    };
    relation.needs = relation.greatest_need();
    let curve = (!evidence.positives.is_empty()).then_some(curve);
    let judge = Judge { prior, curve, filter: lessons.types, own_stance: evidence.own_stance() };
    FittedRelation { relation, weights: fit.weights, judge }
}

/// The score of each reading, by a fit that has not seen the label of its pair.
fn held_out_scores(evidence: &Evidence<'_>, costs: &Costs<'_>, fit: &Regression) -> Vec<f32> {
    let rows = &evidence.training.rows;
    let without = |left_out| {
        let mut fit = fit.clone();
        fit.refine(rows, &costs.cases(Some(left_out)));
        fit
    };
    let has_labels = !evidence.training.bags.is_empty();
    let fits: Vec<_> = (0..FOLDS).filter(|_| has_labels).map(without).collect();
    let scores = costs.readings().map(|(sentence, direction)| {
        let [a, b] = sentence.names;
        let fit = fits.get(fold(PairId::new(a, b))).unwrap_or(fit);
        rows.score(&fit.weights, sentence.row, direction)
    });
    scores.collect()
}

/// Sorts the scores of the readings by their labels.
fn held_out(evidence: &Evidence<'_>, costs: &Costs<'_>, scores: &[f32]) -> HeldOutScores {
    let scores_of = |bag: &LabelledBag| -> Vec<f32> {
        bag.members.iter().map(|member| scores[costs.reading(member)]).collect()
    };
    let negative = [BagLabel::Unrelated, BagLabel::Rejected];
    let negatives = evidence.training.bags.iter().filter(|bag| negative.contains(&bag.label));
    let best = negatives.filter_map(|bag| scores_of(bag).into_iter().reduce(f32::max));
    let sampled = costs.readings().zip(scores).filter(|((sentence, _), _)| sentence.is_sampled);
    HeldOutScores {
        positives: evidence.positives.iter().map(|bag| scores_of(bag)).collect(),
        negatives: Histogram::of(best),
        corpus: Histogram::of(sampled.map(|(_, score)| *score)),
    }
}
