//! The settings of the method: what is counted, and what is learned.
//!
//! Invariant: nothing in [`Learning`] affects a count, so changing it needs only a refit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which features and metric a store uses. It is fixed when the store is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// Pattern clusters, context features and readings, compared by centred cosine.
    #[default]
    Default,
    /// The method of Bollegala, Matsuo and Ishizuka (2009): pattern clusters alone.
    Paper,
}

/// The settings that decide the counts. When one changes, everything is counted again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counting {
    /// The feature families in use.
    pub profile: Profile,
    /// L: the most tokens in a pattern.
    pub max_length: usize,
    /// g: the most tokens that one gap skips.
    pub max_gap: usize,
    /// G: the most tokens that all gaps skip together.
    pub max_total_gap: usize,
    /// The most patterns of one snippet. The paper's profile has no such limit.
    pub max_patterns: usize,
    /// N: the least total at which a pattern is kept.
    pub min_count: u32,
    /// The fewest distinct snippets at which a discovered pair counts.
    pub min_snippets: u32,
    /// Whether the reader reads every sentence that has a pair, though no fact needs it.
    pub read_all: bool,
}

impl Counting {
    /// Whether what the reader makes of a pair's sentences is a part of its vector.
    pub fn counts_readings(&self) -> bool {
        self.read_all && self.profile == Profile::Default
    }
}

/// The settings that decide clusters and metric. When one changes, a refit is due.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learning {
    /// θ: the cosine above which a pattern joins a cluster.
    pub theta: f64,
    /// The most patterns that are clustered, the commonest. The paper's profile has no such limit.
    pub max_clustered: usize,
    /// γ: how strongly ITML holds to its constraints. The profile chooses if unset.
    pub gamma: Option<f64>,
    /// u: the distance that similar pairs should stay under. The profile chooses if unset.
    pub upper: Option<f64>,
    /// l: the distance that dissimilar pairs should exceed. The profile chooses if unset.
    pub lower: Option<f64>,
}

/// The longest pattern that a user can ask for.
pub const LONGEST_PATTERN: usize = 8;

impl Default for Counting {
    fn default() -> Self {
        Self {
            profile: Profile::Default,
            max_length: 5,
            max_gap: 2,
            max_total_gap: 4,
            max_patterns: 24,
            min_count: 2,
            min_snippets: 3,
            read_all: true,
        }
    }
}

impl Default for Learning {
    fn default() -> Self {
        Self { theta: 0.905, max_clustered: 300_000, gamma: None, upper: None, lower: None }
    }
}
