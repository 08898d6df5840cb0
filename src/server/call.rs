//! One request's parameters and body, once they have arrived.

use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use bytes::Bytes;
use serde::de::DeserializeOwned;

use super::refusal::Refusal;
use crate::error::{Invalid, Result};
use crate::sources::Input;

/// The most bytes in a request's body, and how long it may take to arrive.
const BODY_LIMIT: usize = 64 << 20;
const BODY_TIME: Duration = Duration::from_secs(60);

/// What errors call a body that is read as a file.
const PLACE: &str = "request";

/// The first byte of a byte order mark in UTF-8.
const BYTE_ORDER_MARK: u8 = 0xef;

/// A request.
pub struct Call {
    /// The names and values in its address, in order.
    pub parameters: Vec<(String, String)>,
    body: Bytes,
}

impl Call {
    /// Waits for the body.
    pub async fn receive(request: Request) -> Result<Self, Refusal> {
        let query = request.uri().query().unwrap_or_default();
        let parameters = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();

        let too_slow = |_| {
            Refusal::new(
                StatusCode::REQUEST_TIMEOUT,
                "invalid",
                "body_too_slow",
                "the body took over a minute to arrive",
            )
        };
        let too_large = |_| {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "invalid",
                "body_too_large",
                "the body broke off, or is larger than 64 MiB",
            )
        };
        let arrival = axum::body::to_bytes(request.into_body(), BODY_LIMIT);
        let body =
            tokio::time::timeout(BODY_TIME, arrival).await.map_err(too_slow)?.map_err(too_large)?;
        Ok(Self { parameters, body })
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

    /// The body as a file of text, whose form follows from its content.
    pub fn file(&self) -> Result<Input> {
        // A compressed body could unpack to far more than the limit. Zstandard starts with a
        // parenthesis, and gzip with a control character.
        let starts_text =
            |byte: &u8| (byte.is_ascii_graphic() && *byte != b'(') || *byte == BYTE_ORDER_MARK;
        if !self.body.trim_ascii_start().first().is_none_or(starts_text) {
            return Err(Invalid::BadBody("it must be uncompressed text in UTF-8".into()).into());
        }
        Input::new(PLACE, std::io::Cursor::new(self.body.clone()))
    }
}
