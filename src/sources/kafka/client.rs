//! What the consumer and the producer share: librdkafka's settings, and its word on failures.

use std::sync::Mutex;
use std::time::Duration;

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::{ClientConfig, ClientContext};

use super::settings::Brokers;
use crate::error::{Error, Result};
use crate::platform::locked;

/// How long the brokers may take to answer.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// The settings that reach `brokers`.
pub fn config(brokers: &Brokers) -> Result<ClientConfig> {
    let protocol = match (brokers.tls, brokers.sasl.is_some()) {
        (false, false) => "plaintext",
        (false, true) => "sasl_plaintext",
        (true, false) => "ssl",
        (true, true) => "sasl_ssl",
    };
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", brokers.brokers.join(",")).set("security.protocol", protocol);
    config.set("client.id", "relflow").set("enable.metrics.push", "false");
    config.set_log_level(RDKafkaLogLevel::Emerg);
    let files = [
        ("ca", &brokers.ca_file),
        ("certificate", &brokers.certificate_file),
        ("key", &brokers.key_file),
    ];
    for (name, file) in files {
        if let Some(file) = file {
            config.set(format!("ssl.{name}.location"), file.to_string_lossy());
        }
    }
    // An OpenSSL that is built in looks for authorities where no system has them.
    let is_named =
        ["SSL_CERT_FILE", "SSL_CERT_DIR"].iter().any(|name| std::env::var_os(name).is_some());
    if brokers.tls && brokers.ca_file.is_none() && !is_named {
        config.set("ssl.ca.location", "probe");
    }
    if let Some(sasl) = &brokers.sasl {
        config
            .set("sasl.mechanism", sasl.mechanism.to_uppercase())
            .set("sasl.username", &sasl.username);
        config.set("sasl.password", sasl.password().map_err(Error::Source)?);
    }
    Ok(config)
}

/// Keeps what librdkafka tells on the side. A call itself often says only that time ran out.
#[derive(Default)]
pub struct Witness {
    reason: Mutex<Option<String>>,
    /// How the latest message has fared, once that is known.
    pub delivery: Mutex<Option<Result<(), KafkaError>>>,
}

impl Witness {
    /// `error`, with the reason that was last given.
    pub fn explain(&self, error: impl std::fmt::Display) -> Error {
        Error::Source(match locked(&self.reason).take() {
            Some(reason) => format!("{error}; {reason}"),
            None => error.to_string(),
        })
    }
}

impl ClientContext for Witness {
    fn error(&self, error: KafkaError, reason: &str) {
        // That all brokers are down follows from a reason which has come before.
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            *locked(&self.reason) = Some(reason.into());
        }
    }
}

impl ConsumerContext for Witness {}

impl ProducerContext for Witness {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        *locked(&self.delivery) =
            Some(result.as_ref().map(drop).map_err(|(error, _)| error.clone()));
    }
}
