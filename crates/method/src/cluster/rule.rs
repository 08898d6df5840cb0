//! Which patterns are clustered, and how alike they must be to share a cluster.
//!
//! Algorithm 1 takes patterns by falling total. Stopping it early therefore changes no cluster of
//! the patterns that it has taken, and bounds its time and memory on any store.

use std::collections::BTreeMap;

use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::{Learning, Profile};
use relflow_core::table::Table;

/// The parameters of Algorithm 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rule {
    /// θ.
    pub theta: f64,
    /// The most patterns that it takes, if there is a limit.
    pub most_patterns: Option<usize>,
}

impl Rule {
    /// The rule that these settings ask for.
    pub fn of(profile: Profile, learning: Learning) -> Self {
        let most_patterns = (profile != Profile::Paper).then_some(learning.max_clustered);
        Self { theta: learning.theta, most_patterns }
    }

    /// The greatest total at which a pattern is left out, or 0 if none is. Patterns with equal
    /// totals share their fate.
    pub(super) fn floor(&self, counts: &Table<FeatureId, PairId>) -> i32 {
        let Some(most) = self.most_patterns.filter(|&most| counts.size() > most) else {
            return 0;
        };
        let mut by_total = BTreeMap::<i32, usize>::new();
        counts.for_each(|_, _, counts| *by_total.entry(counts.iter().sum()).or_default() += 1);
        let mut taken = 0;
        for (total, patterns) in by_total.into_iter().rev() {
            taken += patterns;
            if taken > most {
                return total;
            }
        }
        0
    }
}
