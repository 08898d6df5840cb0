//! How the operator wants the web to be fetched.

use std::time::Duration;

use serde::Deserialize;

use super::Address;
use crate::records::Interval;

/// The `[web]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebOptions {
    /// The operator's e-mail or web address, for the User-Agent.
    pub contact: Option<String>,
    /// The pause between requests to one host.
    pub(super) delay: Interval,
    /// The time for one reply.
    pub(super) timeout: Interval,
    /// Whether links and redirects may lead to private addresses.
    pub(super) allow_private: bool,
}

impl Default for WebOptions {
    fn default() -> Self {
        let [delay, timeout] = [1, 30].map(|seconds| Interval(Duration::from_secs(seconds)));
        Self {
            contact: std::env::var("RELFLOW_CONTACT").ok(),
            delay,
            timeout,
            allow_private: false,
        }
    }
}

impl WebOptions {
    /// Says what keeps `address` from being fetched.
    pub fn check(&self, address: &Address) -> Result<(), String> {
        let contact = self.contact.as_deref().unwrap_or_default().trim();
        if !contact.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            Err("the contact must be plain ASCII".into())
        } else if contact.is_empty() && !address.is_private() {
            Err("sites need a way to reach you: set RELFLOW_CONTACT, or contact under [web], \
                 to your e-mail or web address"
                .into())
        } else {
            Ok(())
        }
    }
}
