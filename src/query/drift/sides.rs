//! Puts one side of a finding into words, and chooses its sentences.
//!
//! Invariant: a side is described only by a label that fits its statements, or by their own words.

use std::collections::BTreeMap;

use relflow_core::id::PairId;
use relflow_drift::{Contrast, Gist, leading_topic};
use relflow_reader::Scratch;
use relflow_reading::PairReading;
use relflow_text::{Extractor, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::query::evidence::{content_words, legibility};
use crate::query::reader::Reader;
use crate::query::sentences::Sentence;

/// How many sentences are shown for a side, and of how many next to the change they are chosen.
const SENTENCES: usize = 3;
const NEXT_TO_CHANGE: usize = 10;

/// How many words describe a side that no pattern and no starter does.
const WORDS: usize = 4;

/// A pattern describes a side if at least this share of its statements have it.
const COVERAGE: f64 = 0.5;

/// A relation describes them if its confidences add up to this share of their number.
const LABEL_SHARE: f32 = 0.25;

impl Reader {
    /// The taught relation that most of `statements` of `pair` state, in either order, if one is.
    pub(super) fn fitting_label(&self, pair: PairId, statements: &[&Statement]) -> Option<String> {
        let classifier = self.snapshot.generation.facts.classifier();
        let mut weights = BTreeMap::<_, f32>::new();
        let mut scratch = Scratch::default();
        for said in statements {
            let reading = PairReading::of(&said.reading);
            classifier.predict(
                &mut scratch,
                reading,
                || said.snippet.clone(),
                |claim| {
                    if claim.confidence
                        >= classifier.relations()[usize::from(claim.relation)].cutoff
                    {
                        *weights.entry((claim.relation, claim.is_reversed)).or_default() +=
                            claim.confidence;
                    }
                },
            );
        }
        let heaviest = weights.into_iter().max_by(|one, other| one.1.total_cmp(&other.1));
        let ((place, is_reversed), _) =
            heaviest.filter(|(_, weight)| *weight >= LABEL_SHARE * statements.len() as f32)?;
        let relation = &classifier.relations()[usize::from(place)].name;
        let [a, b] = self.spelled(pair)?;
        Some(if is_reversed { format!("{relation} ({b} : {a})") } else { relation.clone() })
    }

    /// A pattern that most of `statements` have and that shows their `contrast` to the `other` side,
    /// or else the starter that they state, or else the words of the contrast.
    pub(super) fn wording(
        &self,
        statements: &[&Statement],
        other: &[&Statement],
        contrast: &Contrast,
    ) -> Option<String> {
        let mut words = contrast.words(WORDS);
        let whole = Contrast::new(statements, &[]);
        // If no word sets this side apart, its commonest words still say what it is about.
        if words.is_empty() {
            words = whole.words(WORDS);
        }

        let mut extractor = Extractor::new(self.snapshot.settings.counting);
        let mut patterns = FxHashMap::<_, (String, f64)>::default();
        for statement in statements {
            extractor.patterns(&statement.snippet, |pattern| {
                let (_, count) =
                    patterns.entry(pattern.id).or_insert_with(|| (pattern.spell(), 0.0));
                *count += pattern.fidelity();
            });
        }

        // Of one or two sentences, a pattern that skips words is only a jumble.
        let sentences = statements.len() as f64;
        let least_count = (COVERAGE * sentences).max(sentences.min(1.5));
        let shows_contrast = |text: &str| {
            words.is_empty() || content_words(text).iter().any(|word| words.contains(word))
        };
        let candidates = patterns
            .into_values()
            .filter(|(text, count)| *count >= least_count && shows_contrast(text));
        let scored = candidates.map(|(text, count)| (count * legibility(&text), text));
        // The text breaks ties, so that the map's order does not.
        let best = scored.max_by(|(score, text), (other_score, other_text)| {
            score.total_cmp(other_score).then_with(|| other_text.cmp(text))
        });
        let listed = || (!words.is_empty()).then(|| words.join(", "));
        best.map(|(_, pattern)| pattern)
            .or_else(|| leading_topic(statements, other).map(String::from))
            .or_else(listed)
    }

    /// Of the first `statements`, which come nearest to the change first, those that show
    /// `contrast` best. No two are alike, and they are by time.
    pub(super) fn samples(
        &self,
        statements: &[&Statement],
        contrast: &Contrast,
    ) -> Result<Vec<Sentence>> {
        let merit = |statement: &Statement| {
            let focus = Gist::of(statement).map_or(0.0, |gist| gist.focus());
            focus * contrast.typicality(statement)
        };
        let scored = statements.iter().take(NEXT_TO_CHANGE).map(|&said| (merit(said), said));
        let mut ranked: Vec<_> = scored.collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));

        let mut wordings = FxHashSet::default();
        let mut best = Vec::new();
        for (_, statement) in ranked {
            if best.len() < SENTENCES && wordings.insert(statement.wording) {
                best.push(statement);
            }
        }
        best.sort_by_key(|statement| statement.from);
        self.sentences(best)
    }
}
