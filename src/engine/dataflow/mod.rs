//! The dataflow: from document editions to claims, findings and pair vectors, and from clicks to
//! like queries. `wiring.rs` has the whole flow.
//!
//! An operator owns its state. It hears of anything else through its inputs, and tells the leader
//! through its report.

mod claims;
mod distinct;
mod features;
mod findings;
mod index;
mod input;
mod join;
mod joins;
mod learning;
mod links;
mod readings;
mod report;
mod scan;
mod supported;
mod tick;
mod vectors;
mod walk;
mod wiring;

pub use input::{ClickRow, Control, EditionChange, Proposal, Restored, ShardStep, SightingChange};
pub use report::Report;
pub use tick::{Tick, is_loading};
pub use wiring::wire;
