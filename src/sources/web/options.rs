//! How the operator wants the web to be fetched.
//!
//! No public site is asked unless there is a contact to give it.

use std::time::Duration;

use serde::Deserialize;

use super::address::Address;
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
        Self {
            contact: std::env::var("RELFLOW_CONTACT").ok(),
            delay: Interval(Duration::from_secs(1)),
            timeout: Interval(Duration::from_secs(30)),
            allow_private: false,
        }
    }
}

impl WebOptions {
    /// Says what keeps `address` from being fetched.
    pub fn check(&self, address: &Address) -> Result<(), String> {
        let contact = self.contact.as_deref().unwrap_or_default().trim();
        // It goes into a header, which can hold nothing else.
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
