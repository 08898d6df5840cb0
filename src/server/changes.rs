//! `/v1/changes`: server-sent events from the log of alerts. An event's id is its place in that log.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use axum::response::sse::{Event, KeepAlive, Sse};
use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;

use super::{Server, blocking, busy};
use crate::{DriftFilter, Error, Result};

/// How many of the strongest findings the first event holds.
const FINDINGS: usize = 100;

const PAUSE: Duration = Duration::from_millis(100);

/// The current state, unless the client resumes; then every alert after it.
pub async fn stream(State(server): State<Arc<Server>>, headers: HeaderMap) -> Response {
    let Ok(turn) = server.streams.clone().try_acquire_owned() else { return busy() };
    blocking(move || {
        let events = futures_util::stream::unfold(Feed::open(server, &headers, turn)?, Feed::next);
        Ok(Sse::new(events).keep_alive(KeepAlive::default()))
    })
    .await
}

/// One client's stream.
struct Feed {
    server: Arc<Server>,
    /// The number of the last alert that has been read for it.
    last: i64,
    waiting: VecDeque<Event>,
    _turn: OwnedSemaphorePermit,
}

impl Feed {
    fn open(server: Arc<Server>, headers: &HeaderMap, _turn: OwnedSemaphorePermit) -> Result<Self> {
        let read = |id: &HeaderValue| {
            let number = id.to_str().ok().and_then(|id| id.parse::<i64>().ok());
            number.ok_or_else(|| Error::Invalid("Last-Event-ID must be the id of an event".into()))
        };
        let latest = server.service.engine.latest().log().last_alert()?;
        let resumed = headers.get("last-event-id").map(read).transpose()?;
        if let Some(last) = resumed.filter(|&last| last <= latest) {
            return Ok(Self { server, last, waiting: VecDeque::new(), _turn });
        }
        let reader = server.service.engine.reader()?;
        let drift = reader.findings(None, &DriftFilter::default(), FINDINGS)?.reports;
        let state = json!({"status": reader.status()?, "drift": drift}).to_string();
        Ok(Self { server, last: latest, waiting: [event("state", latest, state)].into(), _turn })
    }

    /// Waits for the next event. The stream ends if the log cannot be read.
    async fn next(mut self) -> Option<(Result<Event, Infallible>, Self)> {
        while self.waiting.is_empty() {
            let (reader, last) = (self.server.service.engine.latest(), self.last);
            let alerts = tokio::task::spawn_blocking(move || reader.log().alerts_after(last));
            for (number, alert) in alerts.await.ok()?.ok()? {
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
