//! A pair's vector, now or in an earlier period.
//!
//! Invariant: counting a pair's current statements here gives the vector that the dataflow has.

use relflow_core::id::{FeatureId, PairId, chain};
use relflow_core::table::{Table, TableBuilder};
use relflow_method::metric::Point;
use relflow_reading::{Coordinates, PairReading};
use relflow_text::{Extractor, Snippet, Standing, Statement};

use super::period::Period;
use super::snapshot::Snapshot;

/// Dimensions in ascending order, and the count in each.
type Counts = (Vec<FeatureId>, Vec<i32>);

impl Snapshot {
    /// The statements for `pair` within `period`, one for each wording.
    pub fn distinct(&self, pair: PairId, period: Period) -> Vec<Statement> {
        one_for_each_wording(self.view.statements(pair), period)
    }

    /// At most `most` of those. Drawing them from a large pair does not read it whole.
    pub fn sample(&self, pair: PairId, period: Period, most: usize) -> Vec<Statement> {
        let mut drawn = one_for_each_wording(self.view.some_statements(pair, 2 * most), period);
        // The period, or repeats of one text, may have left too few to choose from.
        if drawn.len() < most / 4 && self.view.evidence.row_size(pair.link()) > 2 * most {
            drawn = self.distinct(pair, period);
        }
        drawn.truncate(most);
        drawn
    }

    /// The counts of `statements` in the dimensions of words that are kept now.
    pub fn count<'a>(&self, statements: impl IntoIterator<Item = &'a Statement>) -> Counts {
        let mut extractor = Extractor::new(self.settings.counting);
        let mut all = Vec::new();
        for statement in statements {
            extractor.features(&statement.snippet, |feature| {
                all.extend(self.view.dimensions.get(feature.id))
            });
        }
        tally(all)
    }

    /// The counts of `pair` within `period`: the dataflow's where it has them, else those of the
    /// evidence. The second way serves past periods, mirrored pairs and thin discovered ones.
    pub fn counts(&self, pair: PairId, period: Period) -> Counts {
        if period == Period::default() && self.view.snippets.total(pair) > 0 {
            return self
                .view
                .vectors
                .with_row(pair, |dimensions, counts| (dimensions.into(), counts.into()));
        }
        let statements = self.distinct(pair, period);
        let is_mirrored = self.is_mirrored(pair);
        let counts =
            if is_mirrored { self.count_mirrored(&statements) } else { self.count(&statements) };
        self.with_readings(counts, &statements)
    }

    /// `counts` with the coordinates of the readings of `statements`, if those count.
    fn with_readings(&self, (dimensions, counts): Counts, statements: &[Statement]) -> Counts {
        let mut sum = Coordinates::default();
        for said in statements.iter().filter(|_| self.settings.counting.counts_readings()) {
            sum.add(&PairReading::of(&said.reading).flipped_if(said.snippet.flipped), 1);
        }
        let mut entries: Vec<_> = dimensions.into_iter().zip(counts).chain(sum.entries()).collect();
        entries.sort_unstable();
        entries.into_iter().unzip()
    }

    /// Whether `pair` is only the reverse of one that was given.
    pub fn is_mirrored(&self, pair: PairId) -> bool {
        self.view.snippets.total(pair) == 0 && self.view.snippets.total(pair.reverse()) > 0
    }

    /// As [`count`](Self::count), but a feature that is kept only the other way round counts in
    /// the mirror image of that one's dimension. Mirrored pairs then compare as their originals do.
    fn count_mirrored(&self, statements: &[Statement]) -> Counts {
        let mut extractor = Extractor::new(self.settings.counting);
        let mut dimensions_of = |snippet: &Snippet| {
            let mut dimensions = Vec::new();
            extractor
                .features(snippet, |feature| dimensions.push(self.view.dimensions.get(feature.id)));
            dimensions
        };
        let image = |original: FeatureId| FeatureId::new(chain(original.0, 1), original.family());

        let mut all = Vec::new();
        for Statement { snippet, .. } in statements {
            // A snippet and its mirror image give their features in the same order.
            let forward = dimensions_of(snippet);
            let originals = dimensions_of(&snippet.mirrored());
            for (forward, original) in forward.into_iter().zip(originals) {
                all.extend(forward.or(original.map(image)));
            }
        }
        tally(all)
    }

    /// Where `pair` lies within `period`, if it has any kept feature there.
    pub fn point(&self, pair: PairId, period: Period) -> Option<Point> {
        let (dimensions, counts) = self.counts(pair, period);
        self.model().place(&dimensions, &counts)
    }

    /// The vectors within `period` of the pairs that had enough evidence then to count.
    pub fn vectors_during(&self, period: Period) -> Table<PairId, FeatureId> {
        let least = self.settings.counting.min_snippets as usize;
        let mut vectors = TableBuilder::default();
        self.view.evidence.for_each(|link, sightings, _| {
            for pair in [link, link.reverse()] {
                let needed = match sightings.iter().map(|sighting| sighting.standing(pair)).max() {
                    Some(Standing::Watched) => 1,
                    Some(Standing::Discovered) if sightings.len() >= least => least,
                    _ => continue,
                };
                let statements = self.distinct(pair, period);
                if statements.len() < needed {
                    continue;
                }
                let (dimensions, counts) = self.with_readings(self.count(&statements), &statements);
                for (dimension, count) in dimensions.into_iter().zip(counts) {
                    vectors.push(pair, dimension, count);
                }
            }
        });
        vectors.finish()
    }
}

fn one_for_each_wording(mut statements: Vec<Statement>, period: Period) -> Vec<Statement> {
    statements.retain(|statement| period.holds(statement));
    statements.sort_by(|a, b| {
        let rest = |said: &Statement| (said.last.sentence, said.last.slot);
        (a.wording, &a.snippet, rest(a)).cmp(&(b.wording, &b.snippet, rest(b)))
    });
    statements.dedup_by_key(|statement| statement.wording);
    statements
}

fn tally(mut dimensions: Vec<FeatureId>) -> Counts {
    dimensions.sort_unstable();
    dimensions.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as i32)).unzip()
}
