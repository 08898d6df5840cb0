//! Sums a method's answers up.
//!
//! A pair without an answer counts as wrong, so that no method gains by keeping silent.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

/// Average precision looks at this many neighbours.
const DEPTH: usize = 10;

/// Calibration is judged in this many equal ranges of confidence.
const BINS: usize = 10;

/// What a method made of one held-out pair.
pub struct Outcome<'a> {
    /// The relation that its label gives.
    pub expected: &'a str,
    /// Nothing, without evidence.
    pub answer: Option<String>,
    pub confidence: Option<f64>,
    pub average_precision: f64,
}

/// How one method did.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MethodScore {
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
    let mut found = 0_u32;
    let mut sum = 0.0;
    for (rank, is_relevant) in (1_u32..).zip(ranked).take(DEPTH) {
        if is_relevant {
            found += 1;
            sum += f64::from(found) / f64::from(rank);
        }
    }
    sum / relevant.clamp(1, DEPTH) as f64
}

/// The mean of `values`, if there are any. Of yes and no, it is the share of yes.
pub fn mean(values: impl IntoIterator<Item = impl Into<f64>>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in values {
        sum += value.into();
        count += 1.0;
    }
    (count > 0.0).then_some(sum / count)
}

impl Outcome<'_> {
    pub fn is_right(&self) -> bool {
        self.answer.as_deref() == Some(self.expected)
    }
}

/// The gap between confidence and accuracy in each range, averaged over the answers.
fn calibration_error(outcomes: &[Outcome<'_>]) -> Option<f64> {
    let mut gaps = [0.0; BINS];
    let mut count = 0.0;
    for outcome in outcomes {
        let Some(confidence) = outcome.confidence else { continue };
        // A confidence of exactly 1 belongs to the last range.
        let bin = ((confidence * BINS as f64) as usize).min(BINS - 1);
        gaps[bin] += confidence - f64::from(outcome.is_right());
        count += 1.0;
    }
    let total_gap: f64 = gaps.map(f64::abs).iter().sum();
    (count > 0.0).then_some(total_gap / count)
}

/// The score of each relation, by name.
fn by_relation(all: &[Outcome<'_>]) -> Vec<RelationScore> {
    let mut by_label = BTreeMap::<_, Vec<_>>::new();
    for outcome in all {
        by_label.entry(outcome.expected).or_default().push(outcome);
    }
    let mut scores = Vec::new();
    for (relation, labelled) in by_label {
        let answered = all.iter().filter(|outcome| outcome.answer.as_deref() == Some(relation));
        let precisions = labelled.iter().map(|outcome| outcome.average_precision);
        scores.push(RelationScore {
            relation: relation.into(),
            pairs: labelled.len(),
            precision: mean(answered.map(Outcome::is_right)),
            recall: mean(labelled.iter().map(|outcome| outcome.is_right())).unwrap_or(0.0),
            average_precision: mean(precisions).unwrap_or(0.0),
        });
    }
    scores
}

/// The wrong answers, the commonest first.
fn confusions(all: &[Outcome<'_>]) -> Vec<Confusion> {
    let mut counts = BTreeMap::new();
    for outcome in all.iter().filter(|outcome| !outcome.is_right()) {
        if let Some(answer) = &outcome.answer {
            *counts.entry((outcome.expected, answer)).or_default() += 1;
        }
    }
    let mut confusions = Vec::new();
    for ((relation, answer), pairs) in counts {
        confusions.push(Confusion { relation: relation.into(), taken_for: answer.clone(), pairs });
    }
    // The sort is stable, so equal counts stay in the order of their names.
    confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.pairs));
    confusions
}

impl MethodScore {
    /// The score of these outcomes.
    pub fn of(method: &'static str, theta: f64, shots: Option<usize>, all: &[Outcome<'_>]) -> Self {
        let precisions = all.iter().map(|outcome| outcome.average_precision);
        Self {
            method,
            theta,
            shots,
            accuracy: mean(all.iter().map(Outcome::is_right)).unwrap_or(0.0),
            answered: mean(all.iter().map(|outcome| outcome.answer.is_some())).unwrap_or(0.0),
            average_precision: mean(precisions).unwrap_or(0.0),
            calibration_error: calibration_error(all),
            relations: by_relation(all),
            confusions: confusions(all),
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
        let outcome = |expected, answer: Option<&str>, confidence| Outcome {
            expected,
            answer: answer.map(Into::into),
            confidence,
            average_precision: 0.0,
        };
        let score = MethodScore::of(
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
