//! The dataflow: from document editions to pair vectors, and from clicks to like queries.
//!
//! Time is a tick of the leader's. Only one tick is under way at once. The first ticks load what
//! was saved, whose consequences are known already and are not worked out again.

mod distinct;
mod gather;
mod index;
mod input;
mod join;
mod local;
mod operators;
mod report;
mod scan;
mod supported;
mod walk;
mod wiring;

pub use input::{ClickRow, Control, EditionChange, Restored, Saved};
pub use local::Tick;
pub use report::Report;
pub use wiring::Dataflow;
