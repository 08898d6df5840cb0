//! Sends messages to a topic, one at a time, and knows of each that the brokers have it.

use std::time::Duration;

use rdkafka::error::RDKafkaErrorCode::{InvalidRecord, MessageSizeTooLarge};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer as _};

use super::client::{PATIENCE, Witness, config};
use super::settings::Brokers;
use crate::error::{Error, Result};
use crate::platform::locked;

/// How long each look for the brokers' answer takes.
const GLANCE: Duration = Duration::from_millis(1);

/// A topic that is written to.
pub struct Producer {
    client: BaseProducer<Witness>,
    topic: String,
}

impl Producer {
    /// A producer for `topic`.
    pub fn new(brokers: &Brokers, topic: &str) -> Result<Self> {
        let mut config = config(brokers)?;
        config.set("enable.idempotence", "true").set("linger.ms", "0");
        config.set("message.timeout.ms", PATIENCE.as_millis().to_string());
        // Java's clients choose a key's partition in this way.
        config.set("partitioner", "murmur2_random");
        let client = config.create_with_context(Witness::default());
        Ok(Self {
            client: client.map_err(|cause| Error::Source(cause.to_string()))?,
            topic: topic.into(),
        })
    }

    /// Returns once the brokers have the message. If they never will, it gives the reason.
    pub fn send(&self, key: &str, value: &str) -> Result<Option<String>> {
        let witness = self.client.context();
        let queued = self.client.send(BaseRecord::to(&self.topic).key(key).payload(value));
        let outcome = queued.map_err(|(error, _)| error).and_then(|()| {
            // Every message gets an answer, if only that its time is up.
            loop {
                self.client.poll(GLANCE);
                if let Some(outcome) = locked(&witness.delivery).take() {
                    break outcome;
                }
            }
        });
        match outcome {
            Ok(()) => Ok(None),
            Err(error)
                if matches!(
                    error.rdkafka_error_code(),
                    Some(MessageSizeTooLarge | InvalidRecord)
                ) =>
            {
                Ok(Some(error.to_string()))
            }
            Err(error) => Err(witness.explain(error)),
        }
    }
}
