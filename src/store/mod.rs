//! The store: a folder with a SQLite log of what cannot be recomputed, and a checkpoint of what can.

mod checkpoint;
mod clicks;
mod embeddings;
mod encodings;
mod facts;
mod findings;
mod live;
mod lock;
mod log;
mod rejected;
mod schema;
mod spans;
mod versions;

pub use checkpoint::{Checkpoint, ResumeState};
pub use embeddings::EmbeddingsFile;
pub use encodings::Encoder;
pub use facts::{FollowedFact, FollowsFacts};
pub use findings::{Alerted, Finding, Verdict};
pub use lock::Lock;
pub use log::{State, Store};
pub use versions::Change;
