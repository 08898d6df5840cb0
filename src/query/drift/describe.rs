//! Puts findings into words, with sentences from both sides.
//!
//! Invariant: a side is described only by a label that fits its statements, or by their own words.

use relflow_core::id::PairId;
use relflow_drift::{Basis, Contrast};
use relflow_text::{Extractor, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Drift, Found};
use crate::error::Result;
use crate::query::evidence::{content_words, legibility};
use crate::query::reader::Reader;
use crate::query::sentences::Sentence;

/// A side is described by the statements nearest to the change, at most this many.
const NEAREST: usize = 150;

/// How many sentences are shown for a side.
const SENTENCES: usize = 3;

/// How many words describe a side that no pattern does.
const WORDS: usize = 4;

/// A pattern describes a side if at least this share of its statements have it.
const COVERAGE: f64 = 0.5;

impl Reader {
    /// The reports on `found`, in the same order.
    pub fn reports(&self, found: Vec<Found>) -> Result<Vec<Drift>> {
        // Reading a history is the costly part, so the findings of one pair are taken together.
        let mut found: Vec<_> = found.into_iter().enumerate().collect();
        found.sort_by_key(|(_, found)| found.pair);
        let mut reports = Vec::new();
        for same in found.chunk_by(|(_, one), (_, other)| one.pair == other.pair) {
            let (_, first) = &same[0];
            let statements = self.snapshot.view.history(first.pair);
            for (place, found) in same {
                reports.push((*place, self.report(found, &statements)?));
            }
        }
        reports.sort_by_key(|(place, _)| *place);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    fn report(
        &self,
        Found { pair, event, finding }: &Found,
        statements: &[Statement],
    ) -> Result<Drift> {
        let before: Vec<_> =
            event.before.iter().rev().take(NEAREST).map(|&at| &statements[at]).collect();
        let after: Vec<_> = event.after.iter().take(NEAREST).map(|&at| &statements[at]).collect();
        let before_contrast = Contrast::new(&before, &after);
        let after_contrast = Contrast::new(&after, &before);
        let mut labels = [&before, &after].map(|side| self.fitting_label(*pair, side));
        if labels[0] == labels[1] {
            // One label for both sides would hide what changed.
            labels = [None, None];
        }
        let [before_label, after_label] = labels;
        let [a, b] = self.spelled(*pair).unwrap_or_default();
        let mark = event.mark;
        let (p, pages) = match event.basis {
            Basis::Test(p) => (Some(p), None),
            Basis::Pages(pages) => (None, Some(pages)),
        };
        Ok(Drift {
            id: finding.id.clone(),
            a,
            b,
            kind: mark.kind,
            time: mark.time,
            earliest: mark.earliest,
            latest: mark.latest,
            score: event.score(),
            p,
            pages,
            before: before_label.or_else(|| self.wording(&before, &before_contrast)),
            after: after_label.or_else(|| self.wording(&after, &after_contrast)),
            before_sentences: self.samples(before, &before_contrast)?,
            after_sentences: self.samples(after, &after_contrast)?,
            verdict: finding.verdict,
        })
    }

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

    /// A pattern that most of `statements` have and that shows the contrast, or else its words.
    fn wording(&self, statements: &[&Statement], contrast: &Contrast) -> Option<String> {
        let mut words = contrast.words(WORDS);
        let own = Contrast::new(statements, &[]);
        // If no word sets this side apart, its commonest words still say what it is about.
        if words.is_empty() {
            words = own.words(WORDS);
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

        let least_count = COVERAGE * statements.len() as f64;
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
        match best {
            Some((_, pattern)) => Some(pattern),
            None if words.is_empty() => None,
            None => Some(words.join(", ")),
        }
    }

    /// The statements that show `contrast` best, no two alike, by time.
    fn samples(&self, statements: Vec<&Statement>, contrast: &Contrast) -> Result<Vec<Sentence>> {
        let scored =
            statements.into_iter().map(|statement| (contrast.typicality(statement), statement));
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
