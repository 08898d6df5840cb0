//! How brokers are reached, and what is read from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use relflow_core::time::DateOrder;
use serde::Deserialize;

use crate::error::Invalid;
use crate::sources::fields::Dialect;

/// The `[kafka]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Brokers {
    /// Some of the cluster's, each as `host:port`.
    pub brokers: Vec<String>,
    /// Whether TLS is used. Naming any of its files says so too.
    #[serde(default)]
    pub tls: bool,
    /// The authorities that are trusted, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// This client's certificate, if the brokers ask for one.
    pub certificate_file: Option<PathBuf>,
    /// Its key.
    pub key_file: Option<PathBuf>,
    /// How to sign in, if at all.
    pub sasl: Option<Sasl>,
    /// The consumer group that the brokers are told of. None is joined.
    pub group: Option<String>,
}

/// The `[kafka.sasl]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sasl {
    /// `PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`.
    pub mechanism: String,
    /// Who signs in.
    pub username: String,
    /// The environment variable that holds the password.
    pub password_env: String,
}

/// A `kafka` source.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    /// Its name.
    pub topic: String,
    /// The key of each field that has another name in its messages.
    #[serde(default)]
    fields: BTreeMap<String, String>,
    /// How its dates are read.
    dates: Option<DateOrder>,
    /// Whether a message's key is its document's id, as it is unless this says no.
    key: Option<bool>,
    /// Any text. When it changes, the topic is read again from its start.
    pub rewind: Option<String>,
}

impl Topic {
    /// Whether a message's key is its document's id.
    pub fn key_is_id(&self) -> bool {
        self.key != Some(false)
    }

    /// How its messages are written.
    pub fn dialect(&self) -> Dialect {
        Dialect {
            fields: self.fields.clone().into_iter().collect(),
            dates: self.dates,
            ids: None,
            has_flags: false,
        }
    }
}

pub(super) fn missing_feature() -> Invalid {
    Invalid::FeatureMissing { feature: "kafka", task: "Kafka".into() }
}

impl Sasl {
    /// The password. Fails with what is wrong.
    pub fn password(&self) -> Result<String, String> {
        crate::platform::environment::secret_in(&self.password_env, "the password")
    }
}

impl Brokers {
    /// Has its paths start at `folder`, and says what keeps it from working.
    pub fn resolve(&mut self, folder: &Path) -> Result<(), String> {
        if !cfg!(feature = "kafka") {
            return Err(missing_feature().to_string());
        }
        if self.brokers.is_empty() {
            return Err("`brokers` is empty".into());
        }
        for file in [&mut self.ca_file, &mut self.certificate_file, &mut self.key_file]
            .into_iter()
            .flatten()
        {
            *file = folder.join(&*file);
            self.tls = true;
            if !file.is_file() {
                return Err(format!("there is no file {}", file.display()));
            }
        }
        let Some(sasl) = &self.sasl else { return Ok(()) };
        if !["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"].contains(&&*sasl.mechanism.to_uppercase()) {
            return Err("`mechanism` must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512".into());
        }
        sasl.password().map(drop)
    }
}
