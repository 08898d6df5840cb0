//! Downloaded models, which run outside the dataflow. Running one needs the `models` feature.

#[cfg(not(feature = "models"))]
mod absent;
mod choice;
mod passage;
#[cfg(feature = "models")]
mod present;

#[cfg(not(feature = "models"))]
pub use absent::{EncoderModel, NameModel};
pub use choice::{encoder_named, finder_named};
pub use passage::{Passage, SAMPLE, mean};
#[cfg(feature = "models")]
pub use present::{EncoderModel, NameModel};
