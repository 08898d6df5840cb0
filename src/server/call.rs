//! One request's parameters and body, once they have arrived.

use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;

use futures_util::StreamExt;

use tokio::time::{Instant, timeout_at};

use super::refusal::Refusal;
use super::state::{Queue, ROOM_UNIT, Turn};
use crate::writes::Body;

/// The most bytes in a request's body.
const BODY_LIMIT: usize = 64 << 20;

/// How long a body may take to arrive, and to go on after a pause.
const BODY_TIME: Duration = Duration::from_secs(60);
const PAUSE_TIME: Duration = Duration::from_secs(15);

/// A request.
pub struct Call {
    /// The names and values in its address, in order.
    pub parameters: Vec<(String, String)>,
    pub body: Body,
    /// The body's share of the memory for bodies.
    _room: Vec<Turn>,
}

impl Call {
    /// Waits for the body. It takes `room` only for what has come, so a client that stalls holds
    /// nobody up.
    pub async fn receive(request: Request, room: &Queue) -> Result<Self, Refusal> {
        let query = request.uri().query().unwrap_or_default();
        let parameters = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();

        let deadline = Instant::now() + BODY_TIME;
        let mut chunks = request.into_body().into_data_stream();
        let mut body = Vec::new();
        let mut taken = Vec::new();
        loop {
            let next = timeout_at(deadline.min(Instant::now() + PAUSE_TIME), chunks.next());
            let Some(chunk) = next.await.map_err(|_| too_slow())? else { break };
            let fitting = chunk.ok().filter(|chunk| body.len() + chunk.len() <= BODY_LIMIT);
            body.extend_from_slice(&fitting.ok_or_else(too_large)?);
            while taken.len() < body.len() / ROOM_UNIT {
                taken.push(room.enter()?);
            }
        }
        Ok(Self { parameters, body: Body(body.into()), _room: taken })
    }

    /// A request from this process, which needs no room.
    pub fn direct(parameters: Vec<(String, String)>, body: Vec<u8>) -> Self {
        Self { parameters, body: Body(body.into()), _room: Vec::new() }
    }
}

fn too_slow() -> Refusal {
    let message = "the body stalled, or took over a minute to arrive";
    Refusal::new(StatusCode::REQUEST_TIMEOUT, "invalid", "body_too_slow", message)
}

fn too_large() -> Refusal {
    let message = "the body broke off, or is larger than 64 MiB";
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "invalid", "body_too_large", message)
}
