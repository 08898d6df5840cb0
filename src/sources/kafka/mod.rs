//! Kafka: a topic as a source of documents, and one that messages are sent to.

#[cfg(not(feature = "kafka"))]
mod absent;
#[cfg(feature = "kafka")]
mod client;
#[cfg(feature = "kafka")]
mod consumer;
#[cfg(feature = "kafka")]
mod message;
#[cfg(feature = "kafka")]
mod producer;
#[cfg_attr(
    not(feature = "kafka"),
    expect(dead_code, reason = "a definition is checked all the same")
)]
mod settings;

#[cfg(not(feature = "kafka"))]
pub use absent::{Consumer, Producer};
pub use settings::{Brokers, Topic};
#[cfg(feature = "kafka")]
pub use {consumer::Consumer, producer::Producer};
