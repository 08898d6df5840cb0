//! `/healthz`: whether the engine can take writes.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;

use super::state::{ServerState, blocking};

/// It needs no token, so it gives only the kind of failure. `/v1/status` has the cause.
pub async fn check(State(server): State<Arc<ServerState>>) -> (StatusCode, &'static str) {
    let look = move || Ok(server.engine.check_health().map_err(|error| error.code() == "cluster"));
    match blocking(look).await {
        Ok(Ok(())) => (StatusCode::OK, "ok\n"),
        Ok(Err(true)) => (StatusCode::SERVICE_UNAVAILABLE, "a process is missing\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the engine cannot take writes\n"),
    }
}
