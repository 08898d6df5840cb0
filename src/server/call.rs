//! One request's parameters and body, once they have arrived.

use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use bytes::Bytes;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use super::refusal::Refusal;
use super::state::{Queue, ROOM_UNIT, Turn};
use crate::error::{Invalid, Result};
use crate::sources::{Input, Table};

/// The most bytes in a request's body.
const BODY_LIMIT: usize = 64 << 20;

/// How long a body may take to arrive, and to go on after a pause.
const BODY_TIME: Duration = Duration::from_secs(60);
const PAUSE_TIME: Duration = Duration::from_secs(15);

/// What errors call a body that is read as a file.
const PLACE: &str = "request";

/// The first byte of a byte order mark in UTF-8.
const BYTE_ORDER_MARK: u8 = 0xef;

/// A request.
pub struct Call {
    /// The names and values in its address, in order.
    pub parameters: Vec<(String, String)>,
    body: Bytes,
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
        Ok(Self { parameters, body: body.into(), _room: taken })
    }

    /// The body as one JSON value.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body)
            .map_err(|cause| Invalid::BadBody(cause.to_string()).into())
    }

    /// The body as JSON records.
    pub fn records(&self) -> Result<Input> {
        let mut input = self.file()?;
        input.extension = "json".into();
        Ok(input)
    }

    /// The body as the file called `name`, which may be packed.
    pub fn upload(&self, name: &str) -> Result<Input> {
        // With the word before it, the name is no path on this machine.
        Input::new(&format!("upload {name}"), std::io::Cursor::new(self.body.clone()))
    }

    /// The body as a file of text, whose form follows from its content.
    pub fn file(&self) -> Result<Input> {
        // A compressed body could unpack to far more than the limit. Zstandard starts with a
        // parenthesis, and gzip with a control character.
        let starts_text =
            |byte: &u8| (byte.is_ascii_graphic() && *byte != b'(') || *byte == BYTE_ORDER_MARK;
        if !self.body.trim_ascii_start().first().is_none_or(starts_text)
            || Table::of(&self.body, "").is_some()
        {
            return Err(Invalid::BadBody("it must be uncompressed text in UTF-8".into()).into());
        }
        Input::new(PLACE, std::io::Cursor::new(self.body.clone()))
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
