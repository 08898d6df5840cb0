//! A pair's evidence over document time.

use relflow_core::id::PairId;
use relflow_text::{Sighting, Standing, Statement};

use super::tables::View;

impl View {
    /// Everything ever said for `pair`, by time. If nothing was said in its order, what was said
    /// for the reverse is mirrored.
    pub fn statements(&self, pair: PairId) -> Vec<Statement> {
        self.some_statements(pair, usize::MAX)
    }

    /// The same, but of a pair with more than `most` sightings only about `most`, drawn by text.
    pub fn some_statements(&self, pair: PairId, most: usize) -> Vec<Statement> {
        let counts = |sighting: &Sighting| sighting.standing(pair) != Standing::Uncounted;
        self.evidence.with_row(pair.link(), |sightings, _| {
            let mirror = !sightings.iter().any(|s| counts(s) && s.validity.is_current());
            // The cast saturates, so a pair with few is taken whole.
            let last_drawn = (most as f64 / sightings.len() as f64 * u64::MAX as f64) as u64;
            let drawn = sightings.iter().filter(|sighting| sighting.text.0 <= last_drawn);
            self.joined(pair, drawn.filter(|sighting| mirror || counts(sighting)))
        })
    }

    /// Everything ever said for `pair` in either order, by time, read in the order of `pair`.
    pub fn history(&self, pair: PairId) -> Vec<Statement> {
        self.evidence.with_row(pair.link(), |sightings, _| self.joined(pair, sightings.iter()))
    }

    /// Joins the sightings of one wording in consecutive versions of one document.
    fn joined<'a>(
        &self,
        pair: PairId,
        sightings: impl Iterator<Item = &'a Sighting>,
    ) -> Vec<Statement> {
        let statement = |&last: &Sighting| {
            let snippet = last.snippet(pair, self.texts.get(last.text).into());
            Statement {
                pair,
                wording: snippet.wording(),
                snippet,
                reading: self.reading_bytes(&last).into(),
                from: last.validity.from(),
                last,
            }
        };
        let mut all: Vec<_> = sightings.filter(|seen| !seen.is_withheld()).map(statement).collect();
        // An undated version is the current one, so it goes last.
        all.sort_by_key(|s| {
            (s.last.document, s.wording, s.from.is_none(), s.last.validity, s.last.span)
        });
        all.dedup_by(|later, earlier| {
            let old = earlier.last.validity;
            let new = later.last.validity;
            let is_same =
                earlier.last.document == later.last.document && earlier.wording == later.wording;
            let follows = is_same && !old.is_current() && old.until() == new.from();
            // The statement keeps its start, and is shown as its latest version has it.
            if follows {
                earlier.last = later.last;
                earlier.snippet = later.snippet.clone();
                earlier.reading = later.reading.clone();
            }
            // One version may also say the same thing twice.
            follows || (is_same && old == new)
        });
        all.sort_by(|a, b| {
            (a.from, &a.snippet, a.last.document).cmp(&(b.from, &b.snippet, b.last.document))
        });
        all
    }
}
