//! The tools that an agent is given. Those that read are queries of the catalog, with fewer
//! parameters and a bounded reply.

use crate::catalog::{self, Format, Parameter, Piece};
use crate::error::{Invalid, Result};
use crate::records::{Batch, Dating};
use crate::writes::documents::Append;
use crate::writes::lessons::TeachAsAgent;
use crate::{Document, Label};
use serde_json::{Map, Value, json};

use super::session::Session;

/// How many rows a reply has unless the agent says, and at most.
const USUAL_ROWS: u64 = 10;
const MOST_ROWS: u64 = 50;

/// The most bytes in a reply's rows, characters in one text, and items in a list within a row.
const MOST_BYTES: usize = 24_000;
const LONGEST_TEXT: usize = 600;
const LONGEST_LIST: usize = 10;

/// The most documents or labels in one call.
const MOST_WRITTEN: usize = 100;

/// What marks a document as an agent's: its `source`, and the start of its id.
const AGENT: &str = "agent";

/// The keys that an agent has no use for.
const LEFT_OUT: &str = "names period before_sentences after_sentences patterns earliest latest";

type Arguments = Map<String, Value>;

/// A tool.
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    kind: Kind,
}

enum Kind {
    /// The query with this name, and those of its parameters that are offered.
    Query(&'static str, &'static str),
    AddDocuments,
    AddLabels,
}

/// All of them.
pub static TOOLS: &[Tool] = &[
    Tool {
        name: "facts",
        description: "What the documents state between two names, such as who acquired whom. Each fact has a status \
            (asserted, planned, denied or ended), its dated history, when it began and ended, any amount, \
            stake and role, a confidence and its best sentences. `on` asks what held in the world on a day. \
            `total` says how many pass the filters; use `skip` for the next ones.",
        kind: Kind::Query(
            "facts",
            "relation name via with status since at on role min_amount min_confidence sort skip top",
        ),
    },
    Tool {
        name: "path",
        description: "How two names are connected: chains of up to four facts, the shortest first, with sentences for \
            every step.",
        kind: Kind::Query("path", "a b relation at on top"),
    },
    Tool {
        name: "search",
        description: "Sentences that have all the given words, the best first. A phrase goes in double quotes. Use it \
            for what no relation covers.",
        kind: Kind::Query("search", "words name source since until top"),
    },
    Tool {
        name: "documents",
        description: "The stored documents, the latest first, with their ids, dates, titles and sources.",
        kind: Kind::Query("documents", "name source since until skip top"),
    },
    Tool {
        name: "document",
        description: "One document by its id: how it starts, its first names, and the facts that it states.",
        kind: Kind::Query("document", "id"),
    },
    Tool {
        name: "relations",
        description: "The relations that facts can have, with how many facts each has and how well it is read.",
        kind: Kind::Query("relations", ""),
    },
    Tool {
        name: "names",
        description: "The people, organisations and places in the documents, the most mentioned first, with their other \
            spellings. Use it to find how a name is written before asking about it.",
        kind: Kind::Query("completions", "text type top"),
    },
    Tool {
        name: "evidence",
        description: "The most typical sentences that name two things together, with dates and addresses, and the facts \
            between the two. It also works for a pair that has no fact.",
        kind: Kind::Query("explain", "a b since at top"),
    },
    Tool {
        name: "changes",
        description: "Whose relation changed, when, and whether for the worse or the better, the strongest first, each with \
            a headline. For facts that began or changed status, call `facts` with `since`.",
        kind: Kind::Query("drift", "a b name since until kind direction sort top"),
    },
    Tool {
        name: "similar_pairs",
        description: "Pairs of names that relate as the given examples do, with a sentence for each. The relation need not \
            be taught. Give the examples' first names in `a` and their second names in `b`.",
        kind: Kind::Query("like", "a b since at top"),
    },
    Tool {
        name: "add_documents",
        description: "Stores texts, which are read for facts at once. They are marked as an agent's, and cannot replace \
            anybody else's. The same `id` again is an edit.",
        kind: Kind::AddDocuments,
    },
    Tool {
        name: "add_labels",
        description: "Teaches that `a` has a relation to `b`, or with the relation `none` that it has none. The labels are \
            marked as an agent's. A pair that a person has decided on is refused.",
        kind: Kind::AddLabels,
    },
];

impl Tool {
    pub fn writes(&self) -> bool {
        !matches!(self.kind, Kind::Query(..))
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Arguments {
        let list_of = |key: &str, fields: &[&str], required: &[&str]| {
            let properties: Map<_, _> =
                fields.iter().map(|&field| (field.into(), json!({"type": "string"}))).collect();
            let item = json!({"type": "object", "properties": properties, "required": required});
            (
                Map::from_iter([(
                    key.into(),
                    json!({"type": "array", "items": item, "maxItems": MOST_WRITTEN}),
                )]),
                vec![key.to_owned()],
            )
        };
        let (properties, required) = match self.kind {
            Kind::AddDocuments => {
                list_of("documents", &["text", "title", "time", "url", "id"], &["text"])
            }
            Kind::AddLabels => list_of("labels", &["a", "relation", "b"], &["a", "relation", "b"]),
            Kind::Query(query, offered) => {
                let all = parameters(query, offered);
                let required = all
                    .iter()
                    .filter(|parameter| parameter.is_required)
                    .map(|parameter| parameter.name.clone())
                    .collect();
                (
                    all.into_iter().map(|parameter| (parameter.name, parameter.schema)).collect(),
                    required,
                )
            }
        };
        let parts = [
            ("type", json!("object")),
            ("properties", json!(properties)),
            ("required", json!(required)),
        ];
        parts.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }

    /// Its reply.
    pub fn call(&self, session: &Session, arguments: Arguments) -> Result<Value> {
        match self.kind {
            Kind::Query(query, offered) => {
                ask(session, query, &parameters(query, offered), arguments)
            }
            Kind::AddLabels => {
                store(session, TeachAsAgent { labels: listed::<Label>(arguments, "labels")? })
            }
            Kind::AddDocuments => {
                let documents =
                    listed(arguments, "documents")?.into_iter().map(as_an_agents).collect();
                store(
                    session,
                    Append {
                        batch: Batch { documents, dating: Dating::OnArrival, ..Batch::default() },
                    },
                )
            }
        }
    }
}

fn store(
    session: &Session,
    write: impl crate::writes::Write<Reply = crate::engine::Receipt>,
) -> Result<Value> {
    let connection = session.connect()?;
    let stored = connection.write(write)?.changed;
    connection.close()?;
    Ok(json!({"stored": stored}))
}

fn parameters(query: &str, offered: &str) -> Vec<Parameter> {
    let mut all = catalog::find(query).map(catalog::Entry::parameters).unwrap_or_default();
    all.retain(|parameter| offered.split(' ').any(|name| name == parameter.name));
    for top in all.iter_mut().filter(|parameter| parameter.name == "top") {
        top.schema = json!({"type": "integer", "minimum": 1, "maximum": MOST_ROWS, "default": USUAL_ROWS, "description": "How many to give"});
    }
    all
}

fn ask(
    session: &Session,
    query: &str,
    parameters: &[Parameter],
    given: Arguments,
) -> Result<Value> {
    // As texts they are checked the way that an address's are, and one value can stand for a list.
    let mut texts = Vec::new();
    for (name, value) in &given {
        for one in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .filter(|item| !item.is_null())
        {
            let text = match one {
                Value::String(text) => text.clone(),
                // To JSON Schema, 2.0 is an integer.
                other => other.to_string().trim_end_matches(".0").to_owned(),
            };
            texts.push((name.clone(), text));
        }
    }
    let mut arguments = catalog::arguments(parameters, &texts)?;
    let top =
        arguments.get("top").and_then(Value::as_u64).unwrap_or(USUAL_ROWS).clamp(1, MOST_ROWS);
    if parameters.iter().any(|parameter| parameter.name == "top") {
        arguments.insert("top".into(), top.into());
    }
    let entry = catalog::find(query)
        .ok_or_else(|| Invalid::BadBody(format!("there is no query {query:?}")))?;

    let mut reply = json!({"rows": []});
    let mut bytes = 0;
    session.connect_to_read()?.ask(&*entry.question(&arguments)?, Format::Json, &mut |piece| {
        match piece {
            Piece::Total(total) => reply["total"] = total.into(),
            Piece::Row(row) => {
                let row = trimmed(row);
                bytes += row.to_string().len();
                match reply["rows"].as_array_mut() {
                    Some(rows) if bytes <= MOST_BYTES => rows.push(row),
                    _ => reply["cut_short"] = true.into(),
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(reply)
}

/// `value` without what is empty or of no use, and with long texts and lists cut.
fn trimmed(value: Value) -> Value {
    let is_wanted = |(key, value): &(String, Value)| {
        !value.is_null() && *value != json!([]) && LEFT_OUT.split(' ').all(|useless| useless != key)
    };
    match value {
        Value::String(text) => shortened(&text).into(),
        Value::Array(items) => items.into_iter().take(LONGEST_LIST).map(trimmed).collect(),
        Value::Object(fields) => {
            fields.into_iter().filter(is_wanted).map(|(key, field)| (key, trimmed(field))).collect()
        }
        other => other,
    }
}

/// `text`, or its start.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The list under `key`.
fn listed<T: serde::de::DeserializeOwned>(mut arguments: Arguments, key: &str) -> Result<Vec<T>> {
    let refused = |cause| Invalid::BadParameter { name: key.into(), cause };
    let list = arguments.remove(key).ok_or_else(|| Invalid::MissingParameter(key.into()))?;
    let items: Vec<T> = serde_json::from_value(list).map_err(|cause| refused(cause.to_string()))?;
    if items.len() > MOST_WRITTEN {
        return Err(refused(format!("it may list at most {MOST_WRITTEN}")).into());
    }
    Ok(items)
}

fn as_an_agents(mut document: Document) -> Document {
    let id = document
        .id
        .take()
        .unwrap_or_else(|| format!("{:x}", relflow_core::id::fingerprint(&document)));
    document.id = Some(format!("{AGENT}:{id}"));
    document.source = Some(AGENT.into());
    // The tool only adds, whatever else it is sent.
    document.deleted = false;
    document
}
