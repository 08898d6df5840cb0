//! The names of a whole store: how each is written, and which are one thing.
//!
//! A document calls each thing by a *local* name, and [`Names`] adds those up. From that sum and the
//! facts between local names, a [`Joiner`] finds which are one thing, and which are common words.
//! [`Joins`] holds what it found, less what a person has overruled.

mod builder;
mod counting;
mod findings;
mod groups;
mod joiner;
mod joins;
mod names;
mod profile;
mod same_facts;
mod short_forms;
mod usage;

pub use builder::NamesBuilder;
pub use findings::{Findings, Reason};
pub use joiner::{Joiner, StatedFact};
pub use joins::Joins;
pub use names::Names;
