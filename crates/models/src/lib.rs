//! Downloads and runs trained models: a sentence [`Encoder`] and a [`NameModel`].
//!
//! Stores keep what the models say, so the result for a text depends on that text and the model
//! alone. Unlike relflow's other crates, this one reads files and makes requests.

mod bert;
mod case;
mod encoder;
mod error;
mod hub;
mod names;
mod tokenizer;

pub use case::has_telling_case;
pub use encoder::{Encoder, Passage};
pub use error::{Error, Result};
pub use hub::{Hub, Progress};
pub use names::{DEFAULT_NAME_MODEL, NameModel};
