//! The OpenAPI description. Every schema in it comes from the type that is read or written.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::changes::Wanted;
use super::reads;
use super::refusal::ErrorBody;
use crate::catalog::{Entry, Parameter, QUERIES, Reply};
use crate::live::Alert;

const JSON: &str = "application/json";

/// The OpenAPI 3.1 description.
pub fn description() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.definitions_path = "/components/schemas".into();
    });
    let mut description = Description { schemas: settings.into_generator(), paths: json!({}) };
    for entry in QUERIES {
        description.add_query(entry);
    }
    description.add_writes();
    description.add_others();

    json!({
        "openapi": "3.1.0",
        "info": {"title": "relflow", "version": env!("CARGO_PKG_VERSION")},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": description.schemas.take_definitions(true),
        },
        "security": [{}, {"token": []}],
        "paths": description.paths,
    })
}

/// The description in the making.
struct Description {
    schemas: SchemaGenerator,
    paths: Value,
}

impl Description {
    fn add_query(&mut self, entry: &Entry) {
        let declaration = &entry.declaration;
        if let Some(path) = declaration.route {
            let content = self.answer_content(entry);
            if reads::answers_get(entry) {
                let operation = self.add(path, "get", &entry.summary(), content.clone());
                operation["parameters"] = parameters(path, &reads::parameters(entry, false));
            }
            if let Some(file) = &declaration.file {
                let operation = self.add(path, "post", &entry.summary(), content);
                operation["parameters"] = parameters(path, &reads::parameters(entry, true));
                operation["requestBody"] = json!({
                    "description": file.help,
                    "required": true,
                    "content": text_content(&["text/plain"]),
                });
            }
        }
    }

    /// The media types and schemas of a query's answer.
    fn answer_content(&mut self, entry: &Entry) -> Value {
        let row = (entry.row_schema)(&mut self.schemas);
        let epoch = json!({"type": "integer", "description": "The epoch that was read."});
        let schema = match entry.declaration.reply {
            Reply::Text(media_types) => return text_content(media_types),
            Reply::Row => {
                json!({"allOf": [row], "properties": {"epoch": epoch}, "required": ["epoch"]})
            }
            Reply::Rows => json!({
                "type": "object",
                "properties": {"epoch": epoch, "rows": {"type": "array", "items": row}},
                "required": ["epoch", "rows"],
            }),
        };
        json!({JSON: {"schema": schema}})
    }

    fn add_writes(&mut self) {
        for entry in crate::writes::all() {
            let Some(path) = entry.declaration.route else { continue };
            let content = json!({JSON: {"schema": (entry.row_schema)(&mut self.schemas)}});
            let body = entry.handler.body.as_ref().map(|body| {
                let schema = (body.schema)(&mut self.schemas);
                json!({"description": body.description, "required": true, "content": {JSON: {"schema": schema}}})
            });
            let method = if entry.declaration.deletes { "delete" } else { "post" };
            let operation = self.add(path, method, &entry.summary(), content);
            operation["parameters"] = parameters(path, &entry.parameters());
            if let Some(body) = body {
                operation["requestBody"] = body;
            }
        }
    }

    fn add_others(&mut self) {
        // An event's data is JSON within text, so its schema is only listed among the components.
        self.schemas.subschema_for::<Alert>();
        let changes = "The current state, then each Alert; resumable with Last-Event-ID";
        let operation =
            self.add("/v1/changes", "get", changes, text_content(&["text/event-stream"]));
        operation["parameters"] =
            parameters("/v1/changes", &crate::catalog::parameters::<Wanted>());
        self.add(
            "/healthz",
            "get",
            "Whether the server is up; needs no token",
            text_content(&["text/plain"]),
        );
        self.add("/metrics", "get", "Metrics for Prometheus", text_content(&["text/plain"]));
    }

    /// Adds an operation that answers with `content`.
    fn add(&mut self, path: &str, method: &str, summary: &str, content: Value) -> &mut Value {
        let error = self.schemas.subschema_for::<ErrorBody>();
        let operation = &mut self.paths[path][method];
        *operation = json!({
            "summary": summary,
            "responses": {
                "200": {"description": "Done", "content": content},
                "default": {
                    "description": "400 invalid, 401 no token, 403 wrong Host or Origin, 404 no evidence, 429 queue full",
                    "content": {JSON: {"schema": error}},
                },
            },
        });
        operation
    }
}

fn text_content(media_types: &[&str]) -> Value {
    media_types
        .iter()
        .map(|&media_type| (media_type, json!({"schema": {"type": "string"}})))
        .collect()
}

fn parameters(path: &str, parameters: &[Parameter]) -> Value {
    let describe = |parameter: &Parameter| {
        let is_in_path = path.contains(&format!("{{{}}}", parameter.name));
        json!({
            "name": parameter.name,
            "in": if is_in_path { "path" } else { "query" },
            "description": parameter.help,
            "required": parameter.is_required,
            "schema": parameter.schema,
        })
    };
    parameters.iter().map(describe).collect()
}
