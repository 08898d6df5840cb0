//! Brings a finished refit up to date with what has happened since its snapshot.
//!
//! Invariant: the work here follows that change, and not the size of the store. Only the list of
//! moves between clusters is read whole, and `max_clustered` bounds it.

use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::{Table, TableBuilder};
use relflow_method::cluster::Moves;

use crate::view::View;

/// What has changed since the snapshot that a running refit reads.
#[derive(Default)]
pub struct Unseen {
    /// The counts of kept patterns.
    pub patterns: Table<FeatureId, PairId>,
    /// The pair vectors.
    pub vectors: Table<PairId, FeatureId>,
    /// The assignments of patterns to the old clusters.
    dimensions: Table<FeatureId, FeatureId>,
    /// For each link, how often its evidence has changed, under the value 0.
    pub links: Table<PairId, u8>,
}

impl Unseen {
    /// Notes a `change` to the counts.
    pub fn add(&mut self, change: &View) {
        self.patterns.add(&change.patterns.counts);
        self.vectors.add(&change.vectors);
        self.dimensions.add(&change.dimensions);
    }

    /// The pair vectors of `view` once `moves` are made, from the `vectors` that the refit had once
    /// its own `first_moves` were.
    ///
    /// Those lack what has been added since, and differ where a pattern's counts have changed or
    /// it moves otherwise than it did then.
    pub fn vectors_after(
        &self,
        view: &View,
        moves: &Moves,
        first_moves: &Moves,
        mut vectors: Table<PairId, FeatureId>,
    ) -> Table<PairId, FeatureId> {
        let mut touched = self.dimensions.filter(|feature, _| feature.is_pattern()).keys();
        touched.extend(self.patterns.keys());
        touched.sort_unstable();
        touched.dedup();

        let mut correction = TableBuilder::default();
        let mut join =
            |counts: &Table<FeatureId, PairId>, pattern, clusters: &[(FeatureId, i32)]| {
                for &(cluster, sign) in clusters {
                    for (pair, count) in counts.row(pattern) {
                        correction.push(pair, cluster, sign * count);
                    }
                }
            };
        for pattern in touched {
            // now ⋈ moves − then ⋈ first moves = now ⋈ (moves − first moves) + change ⋈ first moves
            let first = first_moves.members.row(pattern);
            let mut further = moves.members.row(pattern);
            further.extend(first.iter().map(|&(cluster, sign)| (cluster, -sign)));
            differential_dataflow::consolidation::consolidate(&mut further);
            join(&view.patterns.counts, pattern, &further);
            join(&self.patterns, pattern, &first);
        }
        vectors.add(&self.vectors);
        vectors.add(&correction.finish());
        vectors
    }
}
