//! Metrics for Prometheus.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::json;

use super::refusal::Refusal;
use super::state::{ServerState, blocking};
use crate::engine::Engine;
use crate::error::Result;
use crate::query::Health;

/// The keys of the status that are gauges.
const GAUGES: &[&str] = &[
    "documents",
    "snippets",
    "pairs",
    "patterns",
    "clusters",
    "labels",
    "rejected",
    "epoch",
    "generation",
    "changed_since_refit",
    "lag",
];

/// The store's status and each source's health, in Prometheus's text format.
pub async fn text(State(server): State<Arc<ServerState>>) -> Result<impl IntoResponse, Refusal> {
    let text = blocking(move || exposition(&server.engine)).await?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text))
}

fn exposition(engine: &Engine) -> Result<String> {
    engine.mend()?;
    let status = json!(engine.latest().status()?);
    let mut text = String::new();
    for name in GAUGES {
        text += &format!("# TYPE relflow_{name} gauge\nrelflow_{name} {}\n", status[name]);
    }
    let is_stalled = u8::from(engine.available().is_err());
    text += &format!("# TYPE relflow_stalled gauge\nrelflow_stalled {is_stalled}\n");

    let sources = engine.health();
    text += &by_source(&sources, "stored_total", "counter", |source| source.stored);
    text += &by_source(&sources, "rejected_total", "counter", |source| source.rejected);
    text += &by_source(&sources, "failures", "gauge", |source| source.failures as usize);
    Ok(text)
}

/// One metric, with a value for each source.
fn by_source(sources: &[Health], name: &str, kind: &str, value: fn(&Health) -> usize) -> String {
    let mut text = format!("# TYPE relflow_source_{name} {kind}\n");
    for source in sources {
        let label = source.name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', " ");
        text += &format!("relflow_source_{name}{{source=\"{label}\"}} {}\n", value(source));
    }
    text
}
