//! Measures relflow on a user's own labelled files.

mod analogies;
mod baselines;
mod clicks;
mod drift;
mod lessons;
mod relations;
mod scores;

pub use analogies::AnalogyScore;
pub use clicks::ClickScore;
pub use drift::DriftScore;
pub use lessons::{LeftOut, Progress};
pub use relations::Trial;
pub use scores::Score;
