//! The store: a folder with a SQLite log of what cannot be recomputed, and a checkpoint of what can.

mod backup;
mod check;
mod checkpoint;
mod checksums;
mod clicks;
mod embeddings;
mod encodings;
mod facts;
mod feeds;
mod filing;
mod findings;
mod live;
mod lock;
mod log;
mod manifest;
mod rejected;
mod schema;
mod spans;
mod table_file;
mod usage;
mod versions;

pub use check::Checked;
pub use checkpoint::{Checkpoint, ResumeState};
pub use embeddings::EmbeddingsFile;
pub use encodings::Encoder;
pub use facts::{FollowedFact, FollowsFacts};
pub use findings::{Alerted, Finding, Verdict};
pub use lock::Lock;
pub use log::{State, Store};
pub use table_file::FileShelf;
pub use usage::Usage;
pub use versions::Change;
