//! Finds where a pair's relation changed, from its dated statements.
//!
//! A statement's [`Gist`] is what the reader makes of it. The [`Detector`] tests a pair's gists at two speeds, for
//! sudden turns and for slow changes, and adds what needs no test: facts that give way to others,
//! rewritten pages, appearances and withdrawals. `docs/drift.md` explains the method.
//!
//! Invariant: everything is a function of the pair's own history and of the calendar, so the result
//! depends neither on the order in which documents arrived nor on what others are about.

mod burst;
mod calendar;
mod claims;
mod contrast;
mod detector;
mod event;
mod gist;
mod headline;
mod mood;
mod observation;
mod presence;
mod prominence;
mod rewrites;
mod scan;
mod series;
mod space;
mod stages;
mod story;
mod succession;
mod sudden;
mod tone;
mod topic;

pub use calendar::Calendar;
pub use contrast::Contrast;
pub use detector::{Detector, History, can_test};
pub use event::{Basis, DriftKind, Event, Mark, NEAREST, recognise};
pub use gist::Gist;
pub use headline::headline;
pub use prominence::{busiest_days, most_typical};
pub use series::FEWEST_UNITS;
pub use story::{SOURCES, Sourced, leaders, sources};
pub use succession::Told;
pub use tone::Direction;
pub use topic::{leading_topic, mean_tone};
