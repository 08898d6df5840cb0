//! Finds a model's files: in a folder, or on a Hugging Face hub by way of its usual cache.

mod client;
mod files;
mod name;
mod settings;
mod snapshot;

pub(crate) use files::Files;
pub use settings::{Hub, Progress};
