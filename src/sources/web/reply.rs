//! What a server has answered, and what that means for the next request.

use std::time::Duration;

use relflow_core::time::Time;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};

use super::Address;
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
        let [etag, modified] = ["etag", "last-modified"]
            .map(|name| Some(self.header(name).to_owned()).filter(|value| !value.is_empty()));
        Validators { etag, modified }
    }

    /// The error for a status that is no use.
    pub fn refusal(&self) -> Error {
        failure(&self.address, format_args!("the server answered {}", self.status))
    }

    /// If the server wants to be asked again later: after how long, if it says.
    pub fn deferral(&self) -> Option<Option<Duration>> {
        let is_busy = matches!(
            self.header("mediawiki-api-error"),
            "maxlag" | "ratelimited" | "cirrussearch-too-busy-error" | "cirrussearch-backend-error"
        );
        // Brave has no Retry-After, but tells when its shortest window ends.
        let reset = self
            .header("x-ratelimit-reset")
            .split(',')
            .next()
            .filter(|seconds| self.status == StatusCode::TOO_MANY_REQUESTS && seconds.len() < 9)
            .unwrap_or("");
        let asked = [self.header("retry-after"), reset].into_iter().find_map(|text| {
            let until = || {
                Some((text.parse::<Time>().ok()?.0 - Time::now().0).max(0) as u64 / 1_000_000 + 1)
            };
            text.trim().parse().ok().or_else(until).map(Duration::from_secs)
        });
        (is_busy || self.status == StatusCode::TOO_MANY_REQUESTS || self.status.is_server_error())
            .then_some(asked)
    }
}

/// An error at `address`, which is named without its query.
pub fn failure(address: &Address, cause: impl std::fmt::Display) -> Error {
    Error::Source(format!("{}: {cause}", address.shown()))
}
