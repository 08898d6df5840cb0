//! Sends messages to a topic, one at a time, and knows of each that the brokers have it.

use std::sync::Mutex;
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::error::RDKafkaErrorCode::{InvalidRecord, MessageSizeTooLarge};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer as _};

use super::client::{PATIENCE, Witness, config};
use super::settings::Brokers;
use crate::error::{Error, Result};
use crate::platform::locked;

/// The pause between looks for the brokers' answer. The library's own wait would spin.
const GLANCE: Duration = Duration::from_millis(1);

/// A topic that is written to.
pub struct Producer {
    config: ClientConfig,
    client: Mutex<BaseProducer<Witness>>,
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
        Ok(Self { client: connect(&config)?.into(), config, topic: topic.into() })
    }

    /// Returns once the brokers have the message. If they never will, it gives the reason.
    pub fn send(&self, key: &str, value: &str) -> Result<Option<String>> {
        let mut client = locked(&self.client);
        // After a fatal error, a client refuses all further messages.
        if client.client().fatal_error().is_some() {
            *client = connect(&self.config)?;
        }
        let witness = client.context();
        let queued = client.send(BaseRecord::to(&self.topic).key(key).payload(value));
        let outcome = queued.map_err(|(error, _)| error).and_then(|()| {
            // Every message gets an answer, if only that its time is up.
            loop {
                client.poll(Duration::ZERO);
                if let Some(outcome) = locked(&witness.delivery).take() {
                    break outcome;
                }
                std::thread::sleep(GLANCE);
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

fn connect(config: &ClientConfig) -> Result<BaseProducer<Witness>> {
    config.create_with_context(Witness::default()).map_err(|cause| Error::Source(cause.to_string()))
}
