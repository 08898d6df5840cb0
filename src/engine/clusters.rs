//! The leader's clusters of patterns, in whichever of two forms is needed.

use relflow_core::id::FeatureId;
use relflow_core::table::Table;
use relflow_method::cluster::{Assignment, Clustering};

use crate::view::Snapshot;

/// The clusters. They take much more memory while they can assign, so that is put off until a
/// pattern changes.
pub enum Clusters {
    /// Tables that are shared with the view.
    Packed(Box<Assignment>),
    /// Centroids and their index.
    Live(Box<Clustering>),
}

impl Default for Clusters {
    fn default() -> Self {
        Self::Packed(Box::default())
    }
}

impl Clusters {
    /// The clusters that `snapshot` has, whose patterns have `moved` so far since they joined.
    pub fn packed(snapshot: &Snapshot, moved: Table<FeatureId, u8>) -> Self {
        let view = &snapshot.view;
        Self::Packed(Box::new(Assignment {
            counts: view.patterns.counts.clone(),
            members: view.dimensions.clone(),
            tags: view.clusters.clone(),
            moved,
            theta: snapshot.settings.learning.theta,
        }))
    }

    /// The clusters, ready to assign.
    pub fn live(&mut self) -> &mut Clustering {
        match self {
            Self::Live(clustering) => clustering,
            Self::Packed(assignment) => {
                *self = Self::Live(Clustering::restore(assignment).into());
                self.live()
            }
        }
    }

    /// How far each pattern has moved since it was assigned.
    pub fn moved(&self) -> Table<FeatureId, u8> {
        match self {
            Self::Packed(assignment) => assignment.moved.clone(),
            Self::Live(clustering) => clustering.moved(),
        }
    }
}
