//! `/v1/changes`: server-sent events from the log of alerts. An event's id is its place in that log.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use schemars::JsonSchema;
use serde::Deserialize;

use super::news::PAUSE;
use super::refusal::Refusal;
use super::state::{ServerState, Turn, blocking};
use crate::catalog;
use crate::error::{Invalid, Result};
use crate::live::Alert;

/// What a client wants to be told besides drift.
#[derive(Deserialize, JsonSchema)]
pub struct Wanted {
    /// Also send each fact that begins, changes status or is withdrawn
    #[serde(default)]
    facts: bool,
}

impl Wanted {
    /// Reads the query of an address. Other parameters are passed over.
    fn read(query: &str) -> Result<Self> {
        let given = url::form_urlencoded::parse(query.as_bytes()).into_owned();
        let given: Vec<_> = given.filter(|(name, _)| name == "facts").collect();
        catalog::typed(&catalog::arguments(&catalog::parameters::<Self>(), &given)?)
    }
}

/// The current state, unless the client resumes; then every alert after it.
pub async fn stream(
    State(server): State<Arc<ServerState>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let turn = server.streams.enter()?;
    let open = move || {
        Feed::open(server, Wanted::read(&query.unwrap_or_default())?, last_event(&headers)?, turn)
    };
    let feed = blocking(open).await?;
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
    server: Arc<ServerState>,
    wanted: Wanted,
    /// The number of the last alert that has been read for it.
    last: i64,
    waiting: VecDeque<Event>,
    _turn: Turn,
}

impl Feed {
    fn open(
        server: Arc<ServerState>,
        wanted: Wanted,
        resumed: Option<i64>,
        turn: Turn,
    ) -> Result<Self> {
        if wanted.facts {
            server.engine.follow_facts()?;
        }
        let latest = server.engine.latest().log().last_alert()?;
        let mut feed = Self { server, wanted, last: latest, waiting: VecDeque::new(), _turn: turn };
        // An id beyond the log comes from another store, so that client starts afresh.
        if let Some(last) = resumed.filter(|&last| last <= latest) {
            feed.last = last;
            return Ok(feed);
        }
        let state = feed.server.news.state(&feed.server.engine)?;
        feed.waiting.push_back(event("state", latest, state.to_string()));
        Ok(feed)
    }

    /// Waits for the next event. The stream ends if the log cannot be read.
    async fn next(mut self) -> Option<(Result<Event, Infallible>, Self)> {
        while self.waiting.is_empty() {
            if self.server.news.may_follow(self.last) {
                self.read_log().await?;
            }
            if self.waiting.is_empty() {
                tokio::time::sleep(PAUSE).await;
            }
        }
        Some((Ok(self.waiting.pop_front()?), self))
    }

    /// Takes the next alerts from the log, unless it cannot be read.
    async fn read_log(&mut self) -> Option<()> {
        let reader = self.server.engine.latest();
        let last = self.last;
        for (number, alert) in blocking(move || reader.log().alerts_after(last)).await.ok()? {
            let is_fact = matches!(Alert::from_log(&alert), Ok(Alert::Fact(_)));
            if !is_fact || self.wanted.facts {
                self.waiting.push_back(event("alert", number, alert));
            }
            self.server.news.note(number);
            self.last = number;
        }
        Some(())
    }
}

fn event(kind: &str, number: i64, json: String) -> Event {
    Event::default().event(kind).id(number.to_string()).data(json)
}
