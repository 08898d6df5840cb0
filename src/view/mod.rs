//! What the dataflow has produced, in the form that queries read.

mod ends;
mod evidence;
mod history;
mod period;
mod snapshot;
mod tables;

pub use ends::Ends;
pub use period::Period;
pub use snapshot::{Generation, Position, Snapshot};
pub use tables::{Encoding, Stamp, View};
