//! The routes of the writes.

use std::sync::Arc;

use axum::Json;
use axum::extract::{RawPathParams, Request};
use serde_json::Value;

use super::call::Call;
use super::refusal::Refusal;
use super::state::{ServerState, blocking};
use crate::catalog;
use crate::engine::Engine;
use crate::error::Result;
use crate::writes::WriteEntry;

/// Answers a request for the write of `entry`. What the path holds counts as a parameter.
pub async fn handle(
    server: Arc<ServerState>,
    entry: &'static WriteEntry,
    path: RawPathParams,
    request: Request,
) -> Result<Json<Value>, Refusal> {
    let mut call = Call::receive(request, &server.bodies).await?;
    let turn = server.writes.enter()?;
    call.parameters.extend(path.iter().map(|(name, value)| (name.into(), value.into())));
    let work = move || {
        // The place is taken for as long as the work lasts, even if the client has gone.
        let _turn = turn;
        perform(&server.engine, entry, &call)
    };
    blocking(work).await.map(Json)
}

/// Does the write of `entry` that `call` asks for.
pub fn perform(engine: &Engine, entry: &WriteEntry, call: &Call) -> Result<Value> {
    let arguments = catalog::arguments(&entry.parameters(), &call.parameters)?;
    (entry.handler.perform)(engine, &arguments, Some(&call.body))
}
