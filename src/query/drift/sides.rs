//! Puts one side of a finding into words, and chooses its sentences.
//!
//! Invariant: a side is described only by a label that fits its statements, or by their own words.

use relflow_core::id::PairId;
use relflow_drift::{Contrast, Gist, leading_theme};
use relflow_text::{Extractor, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::query::evidence::{content_words, legibility};
use crate::query::reader::Reader;
use crate::query::sentences::Sentence;

/// How many sentences are shown for a side, and of how many next to the change they are chosen.
const SENTENCES: usize = 3;
const NEXT_TO_CHANGE: usize = 10;

/// How many words describe a side that no pattern and no theme does.
const WORDS: usize = 4;

/// A pattern describes a side if at least this share of its statements have it.
const COVERAGE: f64 = 0.5;

impl Reader {
    /// The labelled relation that `statements` of `pair` show, in either order, if one fits.
    pub(super) fn fitting_label(&self, pair: PairId, statements: &[&Statement]) -> Option<String> {
        let model = self.snapshot.model();
        if model.relations.is_empty() {
            return None;
        }
        let mirror = |&statement: &&Statement| Statement {
            snippet: statement.snippet.mirrored(),
            ..statement.clone()
        };
        let mirrored: Vec<_> = statements.iter().map(mirror).collect();
        let counts =
            [self.snapshot.count(statements.iter().copied()), self.snapshot.count(&mirrored)];
        let [forward, backward] =
            counts.map(|(dimensions, counts)| model.fitting(&model.place(&dimensions, &counts)?));

        // The nearer relation wins, and the pair's own order wins a tie.
        if let Some((relation, distance)) = forward
            && backward.is_none_or(|(_, other)| distance <= other)
        {
            return Some(relation.into());
        }
        let (relation, _) = backward?;
        let [a, b] = self.spelled(pair)?;
        Some(format!("{relation} ({b} : {a})"))
    }

    /// A pattern that most of `statements` have and that shows their `contrast` to the `other` side,
    /// or else their theme, or else the words of the contrast.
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
            .or_else(|| leading_theme(statements, other))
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
            let focus = Gist::of(&statement.snippet).map_or(0.0, |gist| gist.focus());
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
