//! Answers multiple-choice analogies from the stored text.
//!
//! The questions' words are no watched names, so every current document is read for them, and the
//! pairs that are found get patterns, clusters and weights of their own. No answer is learned from.

use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::{Table, TableBuilder, Texts};
use relflow_method::cluster::{Clustering, Patterns};
use relflow_method::metric::{Model, Space, Teaching};
use relflow_text::Extractor;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::scores::mean;
use super::word_pairs::{PairFinder, pair_id};
use crate::error::{Invalid, Result};
use crate::query::Reader;
use crate::records::AnalogyQuestion;

/// Each pair's counts, by cluster or other dimension.
type Vectors = Table<PairId, FeatureId>;

/// How one set of questions went.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AnalogyScore {
    pub file: String,
    pub questions: usize,
    /// The share with evidence for the stem and for a choice, which are answered.
    pub coverage: f64,
    pub accuracy_answered: Option<f64>,
    /// What guessing among the choices with evidence would get on those.
    pub chance_answered: Option<f64>,
    /// A question that is not answered counts as wrong.
    pub accuracy: f64,
    /// The same, with the rest guessed.
    pub accuracy_guessing: f64,
    pub chance: f64,
}

/// How one question went. Each figure is the chance of being right.
struct Outcome {
    /// Nothing, without evidence for the stem and for a choice.
    answer: Option<Answer>,
    /// By guessing among all choices.
    chance: f64,
}

#[derive(Clone, Copy)]
struct Answer {
    /// By taking the nearest choice, or guessing among those that tie.
    accuracy: f64,
    /// By guessing among the choices with evidence.
    chance: f64,
}

fn answer(question: &AnalogyQuestion, model: &Model, vectors: &Vectors) -> Option<Answer> {
    let place = |pair| {
        vectors.with_row(pair_id(pair), |dimensions, counts| model.place(dimensions, counts))
    };
    let stem = place(&question.stem)?;
    let distance_to = |choice| place(choice).map(|point| model.distance(&stem, &point));
    let distances: Vec<_> = question.choices.iter().map(distance_to).collect();
    let least = distances.iter().flatten().copied().reduce(f64::min)?;

    let right = distances[question.answer];
    let nearest = distances.iter().filter(|&&distance| distance == Some(least)).count();
    let with_evidence = distances.iter().flatten().count();
    Some(Answer {
        accuracy: f64::from(right == Some(least)) / nearest as f64,
        chance: f64::from(right.is_some()) / with_evidence as f64,
    })
}

impl AnalogyScore {
    fn of(file: &str, outcomes: &[Outcome]) -> Self {
        let over_all =
            |figure: fn(&Outcome) -> f64| mean(outcomes.iter().map(figure)).unwrap_or(0.0);
        let answers = || outcomes.iter().filter_map(|outcome| outcome.answer);
        Self {
            file: file.into(),
            questions: outcomes.len(),
            coverage: over_all(|outcome| outcome.answer.is_some().into()),
            accuracy_answered: mean(answers().map(|answer| answer.accuracy)),
            chance_answered: mean(answers().map(|answer| answer.chance)),
            accuracy: over_all(|outcome| outcome.answer.map_or(0.0, |answer| answer.accuracy)),
            accuracy_guessing: over_all(|outcome| {
                outcome.answer.map_or(outcome.chance, |answer| answer.accuracy)
            }),
            chance: over_all(|outcome| outcome.chance),
        }
    }
}

impl Reader {
    /// The score of each named set of questions.
    pub(crate) fn eval_analogies(
        &self,
        sets: &[(String, Vec<AnalogyQuestion>)],
    ) -> Result<Vec<AnalogyScore>> {
        // Each set has the text read for it alone, so that its score does not depend on the others.
        sets.iter().map(|(file, questions)| self.score_analogies(file, questions)).collect()
    }

    fn score_analogies(&self, file: &str, questions: &[AnalogyQuestion]) -> Result<AnalogyScore> {
        let mut finder = PairFinder::default();
        for question in questions {
            for pair in question.choices.iter().chain([&question.stem]) {
                finder.want(pair);
            }
        }
        self.log().current(|document| {
            finder.read(&document.body());
            Ok(())
        })?;

        let vectors = self.vectors_of(&finder);
        let settings = self.snapshot.settings;
        let space = Space::fit(settings.counting.profile, &vectors);
        // Without labels, the model is the plain distance in that space.
        let (model, _) = Model::teach(space, settings.learning, &Teaching::default())
            .map_err(Invalid::FitFailed)?;
        let outcome = |question: &AnalogyQuestion| Outcome {
            answer: answer(question, &model, &vectors),
            chance: 1.0 / question.choices.len() as f64,
        };
        let outcomes: Vec<_> = questions.iter().map(outcome).collect();
        Ok(AnalogyScore::of(file, &outcomes))
    }

    /// The vectors of the pairs that `finder` found, in features that two pairs share.
    fn vectors_of(&self, finder: &PairFinder) -> Vectors {
        let mut extractor = Extractor::new(self.snapshot.settings.counting);
        let mut counts = TableBuilder::default();
        for (pair, snippet) in finder.snippets() {
            extractor.features(snippet, |feature| counts.push(feature.id, pair, 1));
        }
        let counts = counts.finish();

        // A feature of one pair alone cannot make two pairs alike.
        let mut shared = FxHashSet::default();
        counts.for_each(|feature, pairs, _| {
            if pairs.len() > 1 {
                shared.insert(feature);
            }
        });
        let counts = counts.filter(|feature, _| shared.contains(&feature));

        // Spelling a pattern is costly, so a second pass does it once for each that is kept.
        let mut unspelled = shared;
        let mut texts = Vec::new();
        for (_, snippet) in finder.snippets() {
            extractor.patterns(snippet, |pattern| {
                if unspelled.remove(&pattern.id) {
                    texts.push((pattern.id, pattern.spell(), 1));
                }
            });
        }
        let patterns =
            Patterns { counts: counts.filter(|id, _| id.is_pattern()), texts: Texts::of(texts) };
        let clustering = Clustering::exact(&patterns, self.snapshot.settings.cluster_rule());

        let mut vectors = TableBuilder::default();
        counts.for_each(|feature, pairs, counts| {
            // Only patterns are clustered; any other feature is a dimension of its own.
            let dimension = clustering.cluster_of(feature).unwrap_or(feature);
            for (&pair, &count) in pairs.iter().zip(counts) {
                vectors.push(pair, dimension, count);
            }
        });
        vectors.finish()
    }
}
