//! Metrics for Prometheus.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::Response;
use serde_json::json;

use super::{Server, blocking};
use crate::query::Health;

/// The store's status and each source's health, in Prometheus's text format.
pub async fn text(State(server): State<Arc<Server>>) -> Response {
    blocking(move || {
        let status = json!(server.service.engine.latest().status()?);
        let sources = server.service.health();
        let mut text = String::new();
        for name in [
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
        ] {
            text += &format!("# TYPE relflow_{name} gauge\nrelflow_{name} {}\n", status[name]);
        }
        let is_stalled = u8::from(server.service.engine.available().is_err());
        text += &format!("# TYPE relflow_stalled gauge\nrelflow_stalled {is_stalled}\n");
        let mut series = |name: &str, kind: &str, value: fn(&Health) -> usize| {
            text += &format!("# TYPE relflow_source_{name} {kind}\n");
            for source in &sources {
                let label =
                    source.name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', " ");
                text += &format!("relflow_source_{name}{{source=\"{label}\"}} {}\n", value(source));
            }
        };
        series("stored_total", "counter", |source| source.stored);
        series("rejected_total", "counter", |source| source.rejected);
        series("failures", "gauge", |source| source.failures as usize);
        Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text))
    })
    .await
}
