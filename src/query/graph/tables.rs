//! Edges as CSV: one plain table, or the two that Neo4j's importer reads.

use serde_json::Value;

use super::edge::{COLUMNS, Edge, Node, PROPERTIES, instant, nodes};
use crate::query::parquet::ColumnKind;

/// One record of CSV, without its line end. No cell of it can run as a formula.
pub fn csv_record(values: impl IntoIterator<Item = Value>) -> String {
    record(values, |text| {
        if text.starts_with(crate::sources::FORMULA) { format!("'{text}") } else { text }
    })
}

/// The same for Neo4j's importer, which runs no formula and takes no field of several lines.
fn neo4j_record(values: impl IntoIterator<Item = Value>) -> String {
    record(values, |text| text.replace(['\r', '\n'], " "))
}

fn record(values: impl IntoIterator<Item = Value>, fit: fn(String) -> String) -> String {
    let cell = |value| match value {
        Value::Null => String::new(),
        Value::String(text) => fit(text),
        other => other.to_string(),
    };
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(values.into_iter().map(cell)).expect("memory takes any record");
    let mut record = writer.into_inner().expect("memory takes any record");
    record.pop();
    String::from_utf8(record).expect("the cells were text")
}

fn lines(records: impl Iterator<Item = String>) -> String {
    records.map(|record| record + "\n").collect()
}

/// One row for each edge.
pub fn plain(edges: &[Edge]) -> String {
    let header = csv_record(COLUMNS.map(|(name, _)| name.into()));
    lines([header].into_iter().chain(edges.iter().map(|edge| csv_record(edge.values()))))
}

/// The file for `neo4j-admin database import full --nodes`.
pub fn neo4j_nodes(edges: &[Edge]) -> String {
    let rows = nodes(edges).into_iter().map(|(id, Node { name, name_type, identifiers })| {
        neo4j_record([id, name, name_type.as_str(), identifiers].map(Value::from))
    });
    lines(["id:ID,name,:LABEL,identifiers".to_owned()].into_iter().chain(rows))
}

/// The file for its `--relationships`.
pub fn neo4j_relationships(edges: &[Edge]) -> String {
    let properties = &COLUMNS[PROPERTIES];
    let typed = |&(name, kind): &(&str, ColumnKind)| match kind {
        ColumnKind::Text => name.to_owned(),
        ColumnKind::Number => format!("{name}:double"),
        ColumnKind::Count => format!("{name}:long"),
        ColumnKind::Switch => format!("{name}:boolean"),
        ColumnKind::Time => format!("{name}:datetime"),
    };
    let typed: Vec<_> = properties.iter().map(typed).collect();
    let header = format!(":START_ID,:END_ID,:TYPE,id,{}", typed.join(","));

    let row = |edge: &Edge| {
        let ends = [&edge.a_id, &edge.b_id, &edge.relation, &edge.id]
            .map(|text| Value::from(text.as_str()));
        let values = properties.iter().zip(edge.values().split_off(PROPERTIES.start));
        let values = values.map(|(&(_, kind), value)| match value {
            Value::String(time) if kind == ColumnKind::Time => instant(&time).into(),
            other => other,
        });
        neo4j_record(ends.into_iter().chain(values))
    };
    lines([header].into_iter().chain(edges.iter().map(row)))
}
