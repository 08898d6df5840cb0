//! BERT and DistilBERT on the CPU.

mod config;
mod dense;
mod layer;
mod network;

pub use config::Config;
pub use dense::{Dense, Gelu};
pub use network::Bert;
