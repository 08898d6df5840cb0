//! The fact reader: which relations one sentence states between two names.
//!
//! A snippet is cut down to its skeleton (`words`, `trim`, `skeleton`) and described by `features`. For
//! each relation a logistic regression (`regression`) learns to tell the sentences of labelled
//! pairs and of phrases from the rest of the corpus (`sample`, `rows`, `learn`). Held-out pairs
//! turn its scores into probabilities (`calibration`). docs/reader.md gives the method.
//!
//! A reader depends only on the set of sentences and the set of lessons: never on their order, nor
//! on the number of threads.

mod calibration;
mod corpus;
mod costs;
mod evidence;
mod features;
mod idiom;
mod learn;
mod lesson;
mod material;
mod phrase;
mod profile;
mod reader;
mod regression;
mod relation;
mod rows;
mod sample;
mod skeleton;
mod starter;
mod suggest;
mod table;
mod train;
mod trim;
mod words;

pub use calibration::combine;
pub use corpus::{Candidate, Corpus};
pub use lesson::{Example, RelationSpec, Training};
pub use phrase::check_phrase;
pub use reader::{Claim, ClaimReader, FLOOR, Scratch};
pub use relation::{Need, Relation};
pub use starter::{Side, Starter, starters};
pub use suggest::Suggestion;
