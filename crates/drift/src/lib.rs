//! Finds where a pair's relation changed, from its dated statements.
//!
//! A statement is cleaned to its [`Gist`] and placed in a [`Space`]. The [`Detector`] tests the
//! series of those points for changes, and adds what needs no space: rewritten pages, appearances,
//! withdrawals and surges. `docs/drift.md` explains the method.
//!
//! Invariant: everything is a function of the statements, the drift space and the calendar, so the
//! result does not depend on the order in which documents arrived.

mod claims;
mod contrast;
mod detector;
mod event;
mod gist;
mod presence;
mod rewrites;
mod scan;
mod series;
mod space;
mod surge;

pub use contrast::Contrast;
pub use detector::Detector;
pub use event::{Basis, DriftKind, Event, Mark, recognise};
pub use gist::Gist;
pub use series::FEWEST_UNITS;
pub use space::{SAMPLE, Space};
pub use surge::Calendar;
