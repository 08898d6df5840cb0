//! Errors as HTTP answers: a status, and a body with a code that programs can match on.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorReport};

/// Why a request failed.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ErrorBody {
    /// The error.
    pub error: ErrorReport,
}

/// The answer to a request that failed.
#[derive(Clone)]
pub struct Refusal {
    status: StatusCode,
    report: Box<ErrorReport>,
}

impl Refusal {
    /// A refusal by the server itself, before the engine is asked.
    pub fn new(status: StatusCode, code: &str, reason: &str, message: &str) -> Self {
        let report = ErrorReport {
            code: code.into(),
            reason: reason.into(),
            message: message.into(),
            hint: None,
        };
        Self { status, report: report.into() }
    }

    pub fn busy() -> Self {
        Self::new(
            StatusCode::TOO_MANY_REQUESTS,
            "busy",
            "busy",
            "the queue is full; try again shortly",
        )
    }

    pub fn forbidden(message: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", "forbidden", message)
    }

    /// For a request on which relflow panicked.
    pub fn internal() -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "internal",
            "relflow failed on this request",
        )
    }

    /// `error` with its advice, which only the command line can use.
    pub fn with_hint(error: Error) -> Self {
        let hint = error.hint();
        let mut refusal = Self::from(error);
        refusal.report.hint = hint;
        refusal
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Invalid(_) => StatusCode::BAD_REQUEST,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Stopped | Error::Cluster(_) | Error::Crashed(_) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, report: error.report().into() }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(ErrorBody { error: *self.report })).into_response();
        if self.status == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
