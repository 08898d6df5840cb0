//! Patterns and clusters as tables: what a clustering reads, and what the view keeps of it.
//!
//! Invariant: summed over all moves, a pattern has at most one cluster, and a cluster one tag.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::{Table, Texts, pack_fields};
use serde::{Deserialize, Serialize};

use super::rule::Rule;

/// The kept patterns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Patterns {
    /// Each pattern's count for each pair.
    pub counts: Table<FeatureId, PairId>,
    /// Each pattern's text.
    pub texts: Texts<FeatureId>,
}

pack_fields!(Patterns { counts, texts; });

/// What is known of a cluster besides its members.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Tag {
    /// Its place among this generation's clusters, the oldest first.
    pub age: u32,
    /// The number that users see, which refits carry over.
    pub number: u32,
}

/// A change of assignment.
#[derive(Default)]
pub struct Moves {
    /// Patterns that leave (-1) or join (+1) a cluster.
    pub members: Table<FeatureId, FeatureId>,
    /// Clusters that end (-1) or begin (+1).
    pub tags: Table<FeatureId, Tag>,
}

/// What it takes, besides the clusters themselves, to go on assigning patterns.
#[derive(Clone, Default)]
pub struct Upkeep {
    /// How far each pattern has moved since it was last looked at, under the value 0.
    pub moved: Table<FeatureId, u8>,
    /// A pattern is in a cluster only if its total is above this.
    pub floor: i32,
}

pack_fields!(Upkeep { moved; floor });

/// A clustering as tables.
#[derive(Default)]
pub struct Assignment {
    /// The counts that it stands for.
    pub counts: Table<FeatureId, PairId>,
    /// Each pattern's cluster.
    pub members: Table<FeatureId, FeatureId>,
    /// Each cluster's tag.
    pub tags: Table<FeatureId, Tag>,
    /// What has happened since the last assignment.
    pub upkeep: Upkeep,
    /// How patterns are assigned.
    pub rule: Rule,
}

/// A change may wait for its clusters if it has at most one count in this many.
const SMALL_CHANGE: usize = 100;

impl Assignment {
    /// Notes a `change` that `patterns` already includes, and leaves its patterns where they are
    /// for now. That spares a small write to a large store the cost of building every centroid.
    /// Says whether it did: not if the store is small, the change large, or a member is gone.
    pub fn defer(&mut self, patterns: &Patterns, change: &Table<FeatureId, PairId>) -> bool {
        if self.upkeep.floor == 0 || change.size() * SMALL_CHANGE > patterns.counts.size() {
            return false;
        }
        let mut moved = Vec::new();
        let mut is_member_gone = false;
        change.for_each(|pattern, _, counts| {
            moved.push((pattern, 0, counts.iter().map(|count| count.abs()).sum()));
            is_member_gone |= counts.iter().any(|&count| count < 0)
                && self.members.get(pattern).is_some()
                && patterns.counts.total(pattern) == 0;
        });
        if is_member_gone {
            return false;
        }
        self.upkeep.moved.add(&Table::of(moved));
        self.counts = patterns.counts.clone();
        true
    }
}
