//! What a server has answered, and what that means for the next request.
//!
//! An error names an address without anything that may be a key.

use std::time::Duration;

use relflow_core::time::Time;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::address::Address;
use crate::error::Error;
use crate::platform::printable;
use crate::records::address;
use crate::sources::encoding::{decode, is_text};
use crate::sources::html::text_of;

/// Where services put the text of an error in their JSON, the most telling first.
const ERROR_TEXTS: [&str; 8] = [
    "/error/root_cause/0/reason",
    "/error/reason",
    "/error/detail",
    "/error/info",
    "/error/message",
    "/error",
    "/message",
    "/detail",
];

/// How many bytes of a reply are searched for that text, and how many characters of it are shown.
const ERROR_BYTES: usize = 64 << 10;
const ERROR_LENGTH: usize = 300;

/// A shorter word is no secret.
const SHORTEST_SECRET: usize = 6;

/// A limit on a longer span than this is a quota.
const LONGEST_RATE_WINDOW: Duration = Duration::from_hours(1);

/// The wait for a quota that is used up, if the service names none.
const QUOTA_WAIT: Duration = Duration::from_hours(24);

/// What lets a server say that nothing has changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Validators {
    pub etag: Option<String>,
    pub modified: Option<String>,
}

/// A whole reply.
pub struct WebReply {
    /// Its status.
    pub status: StatusCode,
    /// Its body, without any content coding.
    pub body: Vec<u8>,
    /// Where it came from, after redirects.
    pub address: Address,
    /// Its headers.
    pub headers: HeaderMap,
}

impl WebReply {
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
        failure(&self.address, self.cause(&[]))
    }

    /// Its status, and what the server says about that, without any word that holds one of
    /// `secrets` or a key from the address.
    pub fn cause(&self, secrets: &[&str]) -> String {
        let mut secrets: Vec<_> = secrets.iter().map(|secret| secret.to_lowercase()).collect();
        secrets.extend(address::secrets(&self.address.0).iter().map(|key| key.to_lowercase()));
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        let is_secret =
            |word: &str| secrets.iter().any(|secret| word.to_lowercase().contains(secret));

        let text = self.error_text();
        let words: Vec<_> =
            text.split_whitespace().map(|word| if is_secret(word) { "…" } else { word }).collect();
        let said: String = words.join(" ").chars().take(ERROR_LENGTH).collect();
        let quota = if self.is_out_of_quota() { "the quota is used up: " } else { "" };
        let colon = if said.is_empty() { "" } else { ": " };
        format!("{quota}the server answered {}{colon}{}", self.status, printable(&said))
    }

    fn error_text(&self) -> String {
        let text = decode(&self.body[..self.body.len().min(ERROR_BYTES)], None);
        if let Ok(json) = serde_json::from_str::<Value>(&text)
            && let Some(stated) = ERROR_TEXTS.iter().find_map(|place| json.pointer(place)?.as_str())
        {
            return stated.into();
        }
        match text.trim_start() {
            page if page.starts_with('<') => text_of(page, "nav, header, footer"),
            text if is_text(text) => text.into(),
            _ => String::new(),
        }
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
            || self.is_out_of_quota()
    }

    /// How long a busy server asks to be left alone, if it says.
    pub fn asked_wait(&self) -> Option<Duration> {
        let asked = read_wait(self.header("retry-after")).max(self.wait_for_windows());
        if self.is_out_of_quota() {
            asked.filter(|&wait| wait > LONGEST_RATE_WINDOW).or(Some(QUOTA_WAIT))
        } else {
            asked
        }
    }

    /// Brave has no Retry-After, but lists for each of its windows what it allows, what is left and
    /// when it ends. This is the time until all that are used up have ended, or else the first.
    fn wait_for_windows(&self) -> Option<Duration> {
        let [limits, left, resets] = ["limit", "remaining", "reset"].map(|name| {
            self.header(&format!("x-ratelimit-{name}"))
                .split(',')
                .map(str::trim)
                .collect::<Vec<_>>()
        });
        // A limit of 0 stands for none.
        let is_used_up =
            |window: &usize| left.get(*window) == Some(&"0") && limits.get(*window) != Some(&"0");
        let reset = resets[(0..resets.len()).rfind(is_used_up).unwrap_or(0)];
        // Other servers put a Unix time in this header, which is no number of seconds to wait.
        let is_seconds = reset.parse::<f64>().is_ok_and(|seconds| seconds < 1e8);
        read_wait(reset).filter(|_| is_seconds && self.status == StatusCode::TOO_MANY_REQUESTS)
    }

    /// Whether it refuses because a plan's requests are used up, and not because they come too fast.
    fn is_out_of_quota(&self) -> bool {
        let code = || {
            serde_json::from_slice::<Value>(&self.body)
                .ok()
                .map(|json| json["error"]["code"].clone())
        };
        self.status.is_client_error()
            && (self.wait_for_windows() > Some(LONGEST_RATE_WINDOW)
                || code()
                    .is_some_and(|code| code == "QUOTA_LIMITED" || code == "USAGE_LIMIT_EXCEEDED"))
    }
}

/// A wait that is given in seconds, or as the time when it ends.
fn read_wait(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let end: Time = text.parse().ok()?;
    let microseconds = (end.0 - Time::now().0).max(0) as u64;
    // Rounded up, so that the next request is not early.
    Some(Duration::from_secs(microseconds / 1_000_000 + 1))
}

/// An error at `address`, which is named without its keys.
pub fn failure(address: &Address, cause: impl std::fmt::Display) -> Error {
    Error::Source(format!("{}: {cause}", address.shown()))
}
