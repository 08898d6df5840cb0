//! The fact reader: which relations one sentence states between two names.
//!
//! A snippet is cut down to its skeleton (`words`, `trim`, `skeleton`), which is kept as its
//! `reading` and described by `features`. For each relation a logistic regression (`regression`) learns to tell the sentences of labelled
//! pairs and of phrases from the rest of the corpus (`sample`, `rows`, `learn`). Held-out pairs
//! turn its scores into probabilities (`calibration`). docs/reader.md gives the method.
//!
//! A reader depends only on the set of sentences and the set of lessons: never on their order, nor
//! on the number of threads.

mod calibration;
mod classifier;
mod corpus;
mod costs;
mod evidence;
mod features;
mod idiom;
mod learn;
mod lesson;
mod phrase;
mod profile;
mod reading;
mod regression;
mod relation;
mod rows;
mod sample;
mod skeleton;
mod starter;
mod suggest;
mod training_set;

mod train;
mod trim;
mod weights;
mod words;

pub use calibration::combine;
pub use classifier::{Classifier, FLOOR, Prediction, Scratch};
pub use corpus::{Candidate, Corpus};
pub use lesson::{LabelledPair, Lessons};
pub use phrase::check_phrase;
pub use reading::SentenceReader;
pub use relation::{Need, Relation};
pub use sample::Sample;
pub use starter::{Side, Starter, starters};
pub use suggest::DoubtfulSentence;
pub use train::{Learner, RelationWeights};
