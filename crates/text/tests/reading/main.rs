//! Reads model-written documents through the crate's public interface.

mod common;
mod corrections;
mod discovered;
mod furniture;
mod golden;
mod pronouns;
mod properties;
mod watched;
