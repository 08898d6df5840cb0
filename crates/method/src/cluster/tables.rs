//! Patterns and clusters as tables: what a clustering reads, and what the view keeps of it.
//!
//! Invariant: summed over all moves, a pattern has at most one cluster, and a cluster one tag.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::{Table, Texts, pack_fields};
use serde::{Deserialize, Serialize};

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

/// A clustering as tables.
#[derive(Default)]
pub struct Assignment {
    /// The counts that it stands for.
    pub counts: Table<FeatureId, PairId>,
    /// Each pattern's cluster.
    pub members: Table<FeatureId, FeatureId>,
    /// Each cluster's tag.
    pub tags: Table<FeatureId, Tag>,
    /// How far each pattern has moved since it was assigned, under the value 0.
    pub moved: Table<FeatureId, u8>,
    /// θ.
    pub theta: f64,
}
