//! Puts findings into words, with sentences from both sides.

use relflow_core::id::PairId;
use relflow_drift::{Basis, Contrast};
use relflow_text::{Extractor, Statement};
use rustc_hash::FxHashMap;

use super::{Drift, Found};
use crate::error::Result;
use crate::query::evidence::{content_words, legibility};
use crate::query::{Reader, Sentence};

/// A side is described by the statements nearest to the change, at most this many.
const NEAREST: usize = 150;

const SENTENCES: usize = 3;
const WORDS: usize = 4;

/// A pattern describes a side if at least this share of its statements have it.
const COVERAGE: f64 = 0.5;

impl Reader {
    /// The reports on `found`, in the same order.
    pub fn reports(&self, found: Vec<Found>) -> Result<Vec<Drift>> {
        let mut found: Vec<_> = found.into_iter().enumerate().collect();
        found.sort_by_key(|(_, found)| found.pair);
        let mut reports = Vec::new();
        for same in found.chunk_by(|one, other| one.1.pair == other.1.pair) {
            let statements = self.snapshot.view.history(same[0].1.pair);
            for (place, found) in same {
                reports.push((*place, self.report(found, &statements)?));
            }
        }
        reports.sort_by_key(|report| report.0);
        Ok(reports.into_iter().map(|report| report.1).collect())
    }

    fn report(
        &self,
        Found { pair, event, finding }: &Found,
        statements: &[Statement],
    ) -> Result<Drift> {
        let before: Vec<_> =
            event.before.iter().rev().take(NEAREST).map(|&at| &statements[at]).collect();
        let after: Vec<_> = event.after.iter().take(NEAREST).map(|&at| &statements[at]).collect();
        let contrasts = [Contrast::new(&before, &after), Contrast::new(&after, &before)];
        let mut labels = [&before, &after].map(|side| self.fitting_label(*pair, side));
        if labels[0] == labels[1] {
            // One label for both sides would hide what changed.
            labels = [None, None];
        }
        let [before_label, after_label] = labels;
        let ([a, b], mark) = (self.spelled(*pair).unwrap_or_default(), event.mark);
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
            before: before_label.or_else(|| self.wording(&before, &contrasts[0])),
            after: after_label.or_else(|| self.wording(&after, &contrasts[1])),
            before_sentences: self.samples(before, &contrasts[0])?,
            after_sentences: self.samples(after, &contrasts[1])?,
            verdict: finding.verdict,
        })
    }

    /// The labelled relation that `statements` of `pair` show, in either order, if one fits.
    pub(super) fn fitting_label(&self, pair: PairId, statements: &[&Statement]) -> Option<String> {
        let model = Some(self.snapshot.model()).filter(|model| !model.relations.is_empty())?;
        let mirrored: Vec<_> = statements
            .iter()
            .map(|&said| Statement { snippet: said.snippet.mirrored(), ..said.clone() })
            .collect();
        let fits =
            [self.snapshot.count(statements.iter().copied()), self.snapshot.count(&mirrored)]
                .map(|(dimensions, counts)| model.fitting(&model.place(&dimensions, &counts)?));
        match fits {
            [Some((relation, fit)), other] if other.is_none_or(|other| fit <= other.1) => {
                Some(relation.into())
            }
            [_, Some((relation, _))] => {
                self.spelled(pair).map(|[a, b]| format!("{relation} ({b} : {a})"))
            }
            _ => None,
        }
    }

    /// A pattern that most of `statements` have and that shows the contrast, or else its words.
    fn wording(&self, statements: &[&Statement], contrast: &Contrast) -> Option<String> {
        let own = Contrast::new(statements, &[]);
        let words = Some(contrast.words(WORDS))
            .filter(|words| !words.is_empty())
            .unwrap_or_else(|| own.words(WORDS));
        let mut extractor = Extractor::new(self.snapshot.settings.counting);
        let mut patterns = FxHashMap::<_, (String, f64)>::default();
        for statement in statements {
            extractor.patterns(&statement.snippet, |pattern| {
                patterns.entry(pattern.id).or_insert_with(|| (pattern.spell(), 0.0)).1 +=
                    pattern.fidelity()
            });
        }
        let telling = |text: &str| {
            words.is_empty() || content_words(text).iter().any(|word| words.contains(word))
        };
        let common = patterns
            .into_values()
            .filter(|(text, count)| *count >= COVERAGE * statements.len() as f64 && telling(text));
        let ranked = common.map(|(text, count)| (count * legibility(&text), text));
        let best =
            ranked.max_by(|one, other| one.0.total_cmp(&other.0).then_with(|| other.1.cmp(&one.1)));
        best.map(|best| best.1).or_else(|| (!words.is_empty()).then(|| words.join(", ")))
    }

    /// The statements that show `contrast` best, no two alike, by time.
    fn samples(&self, statements: Vec<&Statement>, contrast: &Contrast) -> Result<Vec<Sentence>> {
        let mut ranked: Vec<_> =
            statements.into_iter().map(|said| (contrast.typicality(said), said)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut wordings = rustc_hash::FxHashSet::default();
        let distinct =
            ranked.into_iter().map(|(_, said)| said).filter(|said| wordings.insert(said.wording));
        let mut best: Vec<_> = distinct.take(SENTENCES).collect();
        best.sort_by_key(|said| said.from);
        self.sentences(best)
    }
}
