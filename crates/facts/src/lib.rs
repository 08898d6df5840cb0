//! From what sentences say to dated facts.
//!
//! A [`FactModel`] reads one sighting and gives its [`Claim`]s: a relation, a direction, a
//! confidence and a [`Stance`]. The claims on one pair and relation add up to a [`Story`]: the
//! fact's confidence, its status, and how that changed over time.
//!
//! Everything here is a pure function of its arguments, whatever their order.

mod claim;
mod course;
mod dates;
mod model;
mod money;
mod office;
mod relearning;
mod sequence;
mod status;
mod story;
mod succession;
mod values;

pub use claim::{Claim, RelationId};
pub use course::{Course, PlanStage};
pub use dates::WorldDate;
pub use model::FactModel;
pub use money::Amount;
pub use relearning::{LearnedRelation, Relearning, Revision};
pub use relflow_reader::Scratch;
pub use relflow_reading::{Nature, Stance};
pub use status::{FactStatus, Step};
pub use story::Story;
pub use succession::{Contender, Fate, fates};
pub use values::{Values, is_role};
