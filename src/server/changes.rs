//! `/v1/changes`: server-sent events from the log of alerts. An event's id is its place in that log.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use serde_json::json;

use super::refusal::Refusal;
use super::state::{Server, Turn, blocking};
use crate::error::{Invalid, Result};
use crate::query::DriftFilter;

/// How many of the strongest findings the first event holds.
const FINDINGS: usize = 100;

/// How often the log is read for new alerts.
const PAUSE: Duration = Duration::from_millis(100);

/// The current state, unless the client resumes; then every alert after it.
pub async fn stream(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let turn = server.streams.enter()?;
    let feed = blocking(move || Feed::open(server, last_event(&headers)?, turn)).await?;
    Ok(Sse::new(futures_util::stream::unfold(feed, Feed::next)).keep_alive(KeepAlive::default()))
}

/// The id of the last event that a resuming client has had.
fn last_event(headers: &HeaderMap) -> Result<Option<i64>> {
    let Some(id) = headers.get("last-event-id") else { return Ok(None) };
    let number = id.to_str().ok().and_then(|id| id.parse().ok());
    let refused = || Invalid::BadParameter {
        name: "Last-Event-ID".into(),
        cause: "it must be the id of an event".into(),
    };
    Ok(Some(number.ok_or_else(refused)?))
}

/// One client's stream.
struct Feed {
    server: Arc<Server>,
    /// The number of the last alert that has been read for it.
    last: i64,
    waiting: VecDeque<Event>,
    _turn: Turn,
}

impl Feed {
    fn open(server: Arc<Server>, resumed: Option<i64>, turn: Turn) -> Result<Self> {
        let latest = server.service.engine.latest().log().last_alert()?;
        let mut feed = Self { server, last: latest, waiting: VecDeque::new(), _turn: turn };
        // An id beyond the log comes from another store, so that client starts afresh.
        if let Some(last) = resumed.filter(|&last| last <= latest) {
            feed.last = last;
            return Ok(feed);
        }
        let reader = feed.server.service.engine.reader()?;
        let drift = reader.findings(None, &DriftFilter::default(), FINDINGS)?.reports;
        let state = json!({"status": reader.status()?, "drift": drift});
        feed.waiting.push_back(event("state", latest, state.to_string()));
        Ok(feed)
    }

    /// Waits for the next event. The stream ends if the log cannot be read.
    async fn next(mut self) -> Option<(Result<Event, Infallible>, Self)> {
        while self.waiting.is_empty() {
            let reader = self.server.service.engine.latest();
            let last = self.last;
            for (number, alert) in blocking(move || reader.log().alerts_after(last)).await.ok()? {
                self.waiting.push_back(event("alert", number, alert));
                self.last = number;
            }
            if self.waiting.is_empty() {
                tokio::time::sleep(PAUSE).await;
            }
        }
        Some((Ok(self.waiting.pop_front()?), self))
    }
}

fn event(kind: &str, number: i64, json: String) -> Event {
    Event::default().event(kind).id(number.to_string()).data(json)
}
