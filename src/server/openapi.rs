//! What the server says of its routes.

use serde_json::{Value, json};

use super::routes::ROUTES;

/// The OpenAPI 3.1 description.
pub fn description() -> Value {
    let reply = |description, media: &str, schema| json!({"description": description, "content": {media: {"schema": schema}}});
    let error = json!({"type": "object", "properties": {"error": {"type": "object", "required": ["code", "message"]}}});
    let responses = |media, kind| {
        json!({
            "200": reply("Done. A list has `epoch` and `rows`; a write has `epoch` and `changed`.", media, json!({"type": kind})),
            "default": reply("400 invalid, 401 no token, 403 wrong Host or Origin, 404 no evidence, 429 queue full", "application/json", error.clone()),
        })
    };
    let mut paths = json!({});
    for route in ROUTES.iter().filter(|route| !route.summary.is_empty()) {
        let parameters = route.parameters().map(|(name, required)| {
            let kind = match name {
                "top" | "epoch" | "number" | "dimensions" | "passes" | "seed" => "integer",
                "sensitivity" => "number",
                "dismissed" | "cosine" => "boolean",
                _ => "string",
            };
            let place = if route.path.contains(&format!("{{{name}}}")) { "path" } else { "query" };
            json!({"name": name, "in": place, "required": required, "schema": {"type": kind}})
        });
        let operation = &mut paths[route.path][route.method.to_lowercase()];
        *operation = json!({"summary": route.summary, "parameters": parameters.collect::<Vec<_>>(), "responses": responses("application/json", "object")});
        if !route.body.is_empty() {
            operation["requestBody"] = reply(route.body, "application/json", json!({}));
        }
    }
    for (path, media, summary) in [
        (
            "/v1/changes",
            "text/event-stream",
            "The current state, then each alert; resumable with Last-Event-ID",
        ),
        ("/v1/clicks/export", "text/plain", "The words' means, in word2vec's text format"),
        ("/healthz", "text/plain", "Whether the server is up; needs no token"),
        ("/metrics", "text/plain", "Metrics for Prometheus"),
    ] {
        paths[path]["get"] = json!({"summary": summary, "responses": responses(media, "string")});
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "relflow", "version": env!("CARGO_PKG_VERSION")},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
        "paths": paths,
    })
}
