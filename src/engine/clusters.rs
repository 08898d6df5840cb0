//! The leader's clusters of patterns, in whichever of two forms is needed.

use relflow_method::cluster::{Assignment, Clustering, Upkeep};

use crate::view::Snapshot;

/// The clusters. They take much more memory while they can assign, so that is put off until a
/// pattern changes.
pub enum LeaderClusters {
    /// Tables that are shared with the view.
    Packed(Box<Assignment>),
    /// Centroids and their index.
    Live(Box<Clustering>),
}

impl Default for LeaderClusters {
    fn default() -> Self {
        Self::Packed(Box::default())
    }
}

impl LeaderClusters {
    /// The clusters that `snapshot` has, with their `upkeep`.
    pub fn packed(snapshot: &Snapshot, upkeep: Upkeep) -> Self {
        let view = &snapshot.view;
        Self::Packed(Box::new(Assignment {
            counts: view.patterns.counts.clone(),
            members: view.dimensions.clone(),
            tags: view.clusters.clone(),
            upkeep,
            rule: snapshot.settings.cluster_rule(),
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

    /// What a checkpoint needs of them besides the view's tables.
    pub fn upkeep(&self) -> Upkeep {
        match self {
            Self::Packed(assignment) => assignment.upkeep.clone(),
            Self::Live(clustering) => clustering.upkeep(),
        }
    }
}
