//! What a server has answered, and what that means for the next request.
//!
//! An error names an address without its query, which may hold a key.

use std::time::Duration;

use relflow_core::time::Time;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};

use super::address::Address;
use crate::error::Error;

/// What lets a server say that nothing has changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Validators {
    pub etag: Option<String>,
    pub modified: Option<String>,
}

/// A whole reply.
pub struct Reply {
    pub status: StatusCode,
    pub body: Vec<u8>,
    /// Where it came from, after redirects.
    pub address: Address,
    pub headers: HeaderMap,
}

impl Reply {
    /// A header's value, or `""`.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("")
    }

    /// What to send next time.
    pub fn validators(&self) -> Validators {
        let given = |name| Some(self.header(name).to_owned()).filter(|value| !value.is_empty());
        Validators { etag: given("etag"), modified: given("last-modified") }
    }

    /// The error for a status that is no use.
    pub fn refusal(&self) -> Error {
        failure(&self.address, format_args!("the server answered {}", self.status))
    }

    /// Whether the server wants to be asked again later.
    pub fn is_busy(&self) -> bool {
        // MediaWiki says so with status 200.
        let is_busy_wiki = matches!(
            self.header("mediawiki-api-error"),
            "maxlag" | "ratelimited" | "cirrussearch-too-busy-error" | "cirrussearch-backend-error"
        );
        is_busy_wiki
            || self.status == StatusCode::TOO_MANY_REQUESTS
            || self.status.is_server_error()
    }

    /// How long a busy server asks to be left alone, if it says.
    pub fn asked_wait(&self) -> Option<Duration> {
        if let Some(wait) = read_wait(self.header("retry-after")) {
            return Some(wait);
        }
        // Brave has no Retry-After, but tells when its shortest window ends.
        let reset = self.header("x-ratelimit-reset").split(',').next()?;
        // Other servers put a Unix time in this header, which is no number of seconds to wait.
        let is_seconds = reset.len() < 9;
        if self.status == StatusCode::TOO_MANY_REQUESTS && is_seconds {
            return read_wait(reset);
        }
        None
    }
}

/// A wait that is given in seconds, or as the time when it ends.
fn read_wait(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let end: Time = text.parse().ok()?;
    let microseconds = (end.0 - Time::now().0).max(0) as u64;
    // Rounded up, so that the next request is not early.
    Some(Duration::from_secs(microseconds / 1_000_000 + 1))
}

/// An error at `address`, which is named without its query.
pub fn failure(address: &Address, cause: impl std::fmt::Display) -> Error {
    Error::Source(format!("{}: {cause}", address.shown()))
}
