//! Kafka: a topic as a source of documents, and one that messages are sent to.

#[cfg(not(feature = "kafka"))]
mod absent;
#[cfg(feature = "kafka")]
mod client;
#[cfg(feature = "kafka")]
mod consumer;
#[cfg(feature = "kafka")]
mod producer;
mod settings;

#[cfg(not(feature = "kafka"))]
pub use absent::{Consumer, Producer};
pub use settings::{Brokers, Topic};
#[cfg(feature = "kafka")]
pub use {consumer::Consumer, producer::Producer};
