//! Measures relflow on a user's own labelled files.
//!
//! An evaluation only reads the store: whatever it trains or clusters is its own, and is dropped.

mod analogies;
mod baselines;
mod clicks;
mod drift;
mod facts;
mod guesses;
mod left_out;
mod relations;
mod scores;
mod suggestions;
mod word_pairs;

pub use analogies::AnalogyScore;
pub use clicks::ClickScore;
pub use drift::DriftScore;
pub use facts::FactScore;
pub use left_out::LeftOut;
pub use relations::Trial;
pub use scores::MethodScore;
pub use suggestions::AccuracyByLabels;
