//! Edges as RDF in Turtle.
//!
//! Every fact is an `rdf:Statement` with its properties. Only an asserted one is also a plain
//! triple, since a triple says that its fact holds.

use relflow_facts::FactStatus;

use super::edge::{Edge, Node, nodes};
use crate::query::parquet::ColumnKind;

const PREFIXES: &str = "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix relflow: <urn:relflow:> .
@prefix name: <urn:relflow:name:> .
@prefix fact: <urn:relflow:fact:> .
";

/// The names, and then the facts.
pub fn document(edges: &[Edge]) -> String {
    let mut lines = vec![PREFIXES.to_owned()];
    for (id, Node { name, name_type, identifiers }) in nodes(edges) {
        lines.push(format!("name:{id} a relflow:{name_type} ; rdfs:label {} .", literal(name)));
        for identifier in identifiers.split_terminator('|') {
            lines.push(format!("name:{id} relflow:identifier {} .", literal(identifier)));
        }
    }
    for edge in edges {
        let Edge { id, a_id, b_id, .. } = edge;
        let encoded: String =
            url::form_urlencoded::byte_serialize(edge.relation.as_bytes()).collect();
        let relation = format!("<urn:relflow:relation:{encoded}>");
        lines.push(String::new());
        if edge.status == FactStatus::Asserted {
            lines.push(format!("name:{a_id} {relation} name:{b_id} ."));
        }
        let mut parts = vec![format!(
            "fact:{id} a rdf:Statement ; rdf:subject name:{a_id} ; rdf:predicate {relation} ; rdf:object name:{b_id}"
        )];
        parts.extend(edge.properties().map(|(name, kind, text)| {
            format!("relflow:{name} {}{}", literal(&text), datatype(kind))
        }));
        lines.push(parts.join(" ;\n    ") + " .");
    }
    lines.join("\n") + "\n"
}

/// `text` in quotes. Every escape that JSON writes means the same in Turtle.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn datatype(kind: ColumnKind) -> &'static str {
    match kind {
        ColumnKind::Text => "",
        ColumnKind::Number => "^^xsd:double",
        ColumnKind::Count => "^^xsd:integer",
        ColumnKind::Switch => "^^xsd:boolean",
        ColumnKind::Time => "^^xsd:dateTime",
    }
}
