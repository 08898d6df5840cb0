//! Sums a method's answers up.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

/// Average precision looks at this many neighbours.
const DEPTH: usize = 10;

/// Calibration is judged in this many equal ranges of confidence.
const BINS: usize = 10;

/// What a method made of one held-out pair.
pub struct Outcome<'a> {
    pub truth: &'a str,
    /// Nothing, without evidence.
    pub answer: Option<String>,
    pub confidence: Option<f64>,
    pub average_precision: f64,
}

/// How one method did.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Score {
    pub method: &'static str,
    pub theta: f64,
    /// The most labels of one relation that it learned from, if that was limited.
    pub shots: Option<usize>,
    /// A pair without an answer counts as wrong.
    pub accuracy: f64,
    /// The share of pairs with an answer.
    pub answered: f64,
    pub average_precision: f64,
    /// The expected calibration error, of a method that gives confidences.
    pub calibration_error: Option<f64>,
    pub relations: Vec<RelationScore>,
    /// The commonest first.
    pub confusions: Vec<Confusion>,
}

/// How one method did on one relation.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RelationScore {
    pub relation: String,
    pub pairs: usize,
    pub precision: Option<f64>,
    pub recall: f64,
    pub average_precision: f64,
}

/// How often one relation was taken for another.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Confusion {
    pub relation: String,
    pub taken_for: String,
    pub pairs: usize,
}

/// The sum of the precision at each relevant one of the first ten `ranked`, over the most that
/// could be relevant there: ten, or the number that are `relevant` if that is less.
pub fn average_precision(ranked: impl Iterator<Item = bool>, relevant: usize) -> f64 {
    let ranks = (1_u32..).zip(ranked).take(DEPTH).filter(|(_, is_relevant)| *is_relevant);
    let precisions = ranks.zip(1_u32..).map(|((rank, _), hits)| f64::from(hits) / f64::from(rank));
    precisions.fold(0.0, |sum, precision| sum + precision) / relevant.clamp(1, DEPTH) as f64
}

/// The mean of `values`, if there are any.
pub fn mean(values: impl Iterator<Item = impl Into<f64>>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), v| (sum + v.into(), count + 1.0));
    (count > 0.0).then_some(sum / count)
}

impl Outcome<'_> {
    pub fn is_right(&self) -> bool {
        self.answer.as_deref() == Some(self.truth)
    }
}

/// The gap between confidence and accuracy in each range, averaged over the answers.
fn calibration_error(outcomes: &[Outcome<'_>]) -> Option<f64> {
    let (mut gaps, mut count) = ([0.0; BINS], 0.0);
    for (confidence, outcome) in outcomes.iter().filter_map(|o| Some((o.confidence?, o))) {
        let bin = ((confidence * BINS as f64) as usize).min(BINS - 1);
        gaps[bin] += confidence - f64::from(outcome.is_right());
        count += 1.0;
    }
    (count > 0.0).then(|| gaps.map(f64::abs).iter().sum::<f64>() / count)
}

impl Score {
    /// The score of these outcomes.
    pub fn of(method: &'static str, theta: f64, shots: Option<usize>, all: &[Outcome<'_>]) -> Self {
        let (mut by_truth, mut confused) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for outcome in all {
            by_truth.entry(outcome.truth).or_default().push(outcome);
            if let Some(answer) = outcome.answer.as_ref().filter(|_| !outcome.is_right()) {
                *confused.entry((outcome.truth, answer)).or_default() += 1;
            }
        }
        let relations = by_truth.into_iter().map(|(relation, own)| {
            let named = all.iter().filter(|outcome| outcome.answer.as_deref() == Some(relation));
            RelationScore {
                relation: relation.into(),
                pairs: own.len(),
                precision: mean(named.map(Outcome::is_right)),
                recall: mean(own.iter().map(|outcome| outcome.is_right())).unwrap_or(0.0),
                average_precision: mean(own.iter().map(|o| o.average_precision)).unwrap_or(0.0),
            }
        });
        let confusions = confused.into_iter().map(|((relation, taken_for), pairs)| Confusion {
            relation: relation.into(),
            taken_for: taken_for.clone(),
            pairs,
        });
        let mut confusions: Vec<_> = confusions.collect();
        confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.pairs));
        Self {
            method,
            theta,
            shots,
            accuracy: mean(all.iter().map(Outcome::is_right)).unwrap_or(0.0),
            answered: mean(all.iter().map(|outcome| outcome.answer.is_some())).unwrap_or(0.0),
            average_precision: mean(all.iter().map(|o| o.average_precision)).unwrap_or(0.0),
            calibration_error: calibration_error(all),
            relations: relations.collect(),
            confusions,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn average_precision_divides_by_what_could_be_found() {
        let ranked = || [true, false, true].into_iter();
        assert_eq!(average_precision(ranked(), 2), (1.0 + 2.0 / 3.0) / 2.0);
        assert_eq!(average_precision(ranked(), 50), (1.0 + 2.0 / 3.0) / 10.0);
    }

    #[test]
    fn a_score_counts_no_answer_as_wrong_and_weighs_each_range_of_confidence() {
        let outcome = |truth, answer: Option<&str>, confidence| Outcome {
            truth,
            answer: answer.map(Into::into),
            confidence,
            average_precision: 0.0,
        };
        let score = Score::of(
            "",
            0.0,
            None,
            &[
                outcome("p", Some("p"), Some(0.75)),
                outcome("q", Some("p"), Some(0.75)),
                outcome("q", Some("q"), Some(1.0)),
                outcome("q", None, None),
            ],
        );
        assert_eq!((score.accuracy, score.answered), (0.5, 0.75));
        assert_eq!(score.calibration_error, Some(0.5 / 3.0));
        assert_eq!(
            (score.relations[0].precision, score.relations[1].recall),
            (Some(0.5), 1.0 / 3.0)
        );
        assert_eq!((&*score.confusions[0].relation, &*score.confusions[0].taken_for), ("q", "p"));
    }
}
