//! From what sentences say to dated facts.
//!
//! A [`FactModel`] reads one sighting and gives its [`Claim`]s: a relation, a direction, a
//! confidence and a [`Stance`]. The claims on one pair and relation add up to a [`Story`]: the
//! fact's confidence, its status, and how that changed over time.
//!
//! Everything here is a pure function of its arguments, whatever their order.

mod claim;
mod model;
mod relearning;
mod story;

pub use claim::{Claim, RelationId};
pub use model::FactModel;
pub use relearning::{LearnedRelation, Relearning, Revision};
pub use relflow_reader::Scratch;
pub use relflow_reading::Stance;
pub use story::{FactStatus, Step, Story};
