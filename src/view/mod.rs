//! What the dataflow has produced, in the form that queries read.

mod claims;
mod counts;
mod decisions;
mod detected;
mod detection;
mod evidence;
mod facts;
mod history;
mod joining;
mod lessons;
mod link_facts;
mod links;
mod period;
mod resolve;
mod rivalry;
mod snapshot;
mod tables;
mod teaching;
mod wordings;
mod words;

pub use claims::{Claims, ClaimsBuilder};
pub use decisions::Decisions;
pub use detected::{Detected, Kept, Summary};
pub use detection::{Detections, DriftSearch};
pub use facts::Facts;
pub use history::{LinkHistory, is_followed};
pub use link_facts::{LinkFacts, Summed};
pub use links::LinkTables;
pub use period::Period;
pub use snapshot::{Footprint, Generation, Position, Snapshot};
pub use tables::{Encoding, Stamp, View};
pub use wordings::{Counted, Wording};
pub use words::versions_with;
