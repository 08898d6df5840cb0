//! `/v1/changes`: server-sent events from the log of alerts. An event's id is its place in that log.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::response::sse::{Event, KeepAlive, Sse};
use serde_json::json;

use super::{Server, blocking, busy};
use crate::{DriftFilter, Error};

/// How many of the strongest findings the first event holds.
const FINDINGS: usize = 100;

const PAUSE: Duration = Duration::from_millis(100);

/// The current state, unless the client resumes; then every alert after it.
pub async fn stream(State(server): State<Arc<Server>>, headers: HeaderMap) -> Response {
    let Ok(turn) = server.streams.clone().try_acquire_owned() else { return busy() };
    blocking(move || {
        let (engine, mut waiting) = (&server.service.engine, VecDeque::new());
        let latest = engine.latest().log().last_alert()?;
        let last = match headers.get("last-event-id").map(|id| id.to_str().ok().and_then(|id| id.parse::<i64>().ok())) {
            Some(Some(last)) if last <= latest => last,
            Some(None) => return Err(Error::Invalid("Last-Event-ID must be the id of an event".into())),
            _ => {
                let reader = engine.reader()?;
                let state = json!({"status": reader.status()?, "drift": reader.findings(None, &DriftFilter::default(), FINDINGS)?.reports});
                waiting.push_back(Event::default().event("state").id(latest.to_string()).data(state.to_string()));
                latest
            }
        };
        let events = futures_util::stream::unfold((server, turn, last, waiting), |(server, turn, mut last, mut waiting)| async move {
            while waiting.is_empty() {
                let reader = server.service.engine.latest();
                for (number, alert) in tokio::task::spawn_blocking(move || reader.log().alerts_after(last)).await.ok()?.ok()? {
                    waiting.push_back(Event::default().event("alert").id(number.to_string()).data(alert));
                    last = number;
                }
                tokio::time::sleep(if waiting.is_empty() { PAUSE } else { Duration::ZERO }).await;
            }
            Some((Ok::<_, Infallible>(waiting.pop_front()?), (server, turn, last, waiting)))
        });
        Ok(Sse::new(events).keep_alive(KeepAlive::default()))
    })
    .await
}
