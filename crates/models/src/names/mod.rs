//! Finds names with a model that labels each token.

mod model;
mod spans;
mod windows;

pub use model::{DEFAULT_NAME_MODEL, NameModel};
