//! Answers, from one snapshot and the log's documents.

mod aliases;
mod clicks;
mod clusters;
mod drift;
mod evidence;
mod export;
mod names;
mod reader;
mod similar;
mod status;
mod suggest;

pub use aliases::Alias;
pub use clicks::{NearWord, Scored, SimilarQuery, Trained, check_training};
pub use clusters::{Cluster, Tie};
pub use drift::{Bucket, Drift, DriftFilter, Every, Findings, Found, Thin};
pub use evidence::{Cue, Explanation, Sentence};
pub use export::{Export, Row};
pub use names::{Counterpart, Watched};
pub use reader::Reader;
pub use similar::{Analogy, Classification, Neighbour, Similarity};
pub use status::{Health, Status};
pub use suggest::Suggestion;
