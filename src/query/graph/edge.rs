//! A fact as a flat record, and the names that such records join.

use std::collections::BTreeMap;
use std::ops::Range;

use relflow_core::name_type::NameType;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::error::Result;
use crate::query::facts::FactFilter;
use crate::query::parquet::ColumnKind;
use crate::query::reader::Reader;
use crate::view::{Facts, Summed};

/// An edge lists at most this many sources.
const MOST_SOURCES: usize = 5;

/// The fields of an [`Edge`], in order.
pub const COLUMNS: [(&str, ColumnKind); 28] = [
    ("id", ColumnKind::Text),
    ("a", ColumnKind::Text),
    ("relation", ColumnKind::Text),
    ("b", ColumnKind::Text),
    ("a_id", ColumnKind::Text),
    ("b_id", ColumnKind::Text),
    ("a_type", ColumnKind::Text),
    ("b_type", ColumnKind::Text),
    ("symmetric", ColumnKind::Switch),
    ("status", ColumnKind::Text),
    ("confidence", ColumnKind::Number),
    ("from", ColumnKind::Time),
    ("until", ColumnKind::Time),
    ("documents", ColumnKind::Count),
    ("verdict", ColumnKind::Text),
    ("sentence", ColumnKind::Text),
    ("sources", ColumnKind::Text),
    ("status_confidence", ColumnKind::Number),
    ("stage", ColumnKind::Text),
    ("began", ColumnKind::Text),
    ("ended", ColumnKind::Text),
    ("amount", ColumnKind::Number),
    ("currency", ColumnKind::Text),
    ("stake", ColumnKind::Number),
    ("role", ColumnKind::Text),
    ("history", ColumnKind::Text),
    ("a_identifiers", ColumnKind::Text),
    ("b_identifiers", ColumnKind::Text),
];

/// The columns that describe the fact, and not the names at its ends.
pub const PROPERTIES: Range<usize> = 8..26;

/// One fact. The fields that a fact has too mean the same.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Edge {
    pub id: String,
    pub a: String,
    pub relation: String,
    pub b: String,
    /// Identifies the first name, even where two things are spelled alike.
    pub a_id: String,
    /// The same for the second.
    pub b_id: String,
    /// The first name's type.
    pub a_type: NameType,
    /// The second name's type.
    pub b_type: NameType,
    /// Whether the relation holds both ways.
    pub symmetric: bool,
    pub status: relflow_facts::FactStatus,
    pub confidence: f64,
    pub from: Option<relflow_core::time::Time>,
    pub until: Option<relflow_core::time::Time>,
    pub documents: usize,
    pub verdict: Option<crate::records::FactVerdict>,
    /// The sentence that set its status.
    pub sentence: Option<String>,
    /// The addresses, or else the ids, of the documents with its best sentences, parted by `|`.
    pub sources: String,
    pub status_confidence: f64,
    pub stage: Option<relflow_facts::PlanStage>,
    pub began: Option<relflow_facts::WorldDate>,
    pub ended: Option<relflow_facts::WorldDate>,
    /// The value of its amount.
    pub amount: Option<f64>,
    /// The currency of that.
    pub currency: Option<String>,
    pub stake: Option<f64>,
    pub role: Option<String>,
    /// Each status with the day of its document, parted by `|`.
    pub history: String,
    /// The user's own ids for the first name, and its tickers or country code, parted by `|`.
    pub a_identifiers: String,
    /// The same for the second.
    pub b_identifiers: String,
}

impl Edge {
    /// Its values under [`COLUMNS`].
    pub(super) fn values(&self) -> Vec<Value> {
        let mut fields = serde_json::json!(self);
        COLUMNS.iter().map(|(name, _)| fields[name].take()).collect()
    }

    /// The name, the kind and the text of each property that it has.
    pub(super) fn properties(&self) -> impl Iterator<Item = (&'static str, ColumnKind, String)> {
        let properties =
            COLUMNS.into_iter().zip(self.values()).take(PROPERTIES.end).skip(PROPERTIES.start);
        properties.filter_map(|((name, kind), value)| match value {
            Value::Null => None,
            Value::String(text) if kind == ColumnKind::Time => Some((name, kind, instant(&text))),
            Value::String(text) => Some((name, kind, text)),
            other => Some((name, kind, other.to_string())),
        })
    }
}

/// A time as a whole instant. relflow writes midnight as a plain date, which typed columns refuse.
pub fn instant(time: &str) -> String {
    if time.contains('T') { time.into() } else { format!("{time}T00:00:00Z") }
}

/// One name of an [`Edge`].
pub struct Node<'a> {
    pub name: &'a str,
    pub name_type: NameType,
    pub identifiers: &'a str,
}

/// Each name of `edges`, by its id.
pub fn nodes(edges: &[Edge]) -> BTreeMap<&str, Node<'_>> {
    let ends = edges.iter().flat_map(|edge| {
        [
            (
                &*edge.a_id,
                Node { name: &edge.a, name_type: edge.a_type, identifiers: &edge.a_identifiers },
            ),
            (
                &*edge.b_id,
                Node { name: &edge.b, name_type: edge.b_type, identifiers: &edge.b_identifiers },
            ),
        ]
    });
    ends.collect()
}

impl Reader {
    /// The facts that pass `filter`, the surest first.
    pub(crate) fn edges(&self, filter: &FactFilter) -> Result<Vec<Edge>> {
        let facts = self.summing();
        self.choose_facts(&facts, filter)?.iter().map(|fact| self.edge(&facts, fact)).collect()
    }

    fn edge(&self, facts: &Facts<'_>, summed: &Summed) -> Result<Edge> {
        let fact = self.describe_fact(facts, summed, MOST_SOURCES)?;
        let names = self.snapshot.ends(summed.pair).unwrap_or_default();
        let [a_id, b_id] = names.map(|name| format!("{:016x}", name.0));
        let [a_type, b_type] = names.map(|name| self.snapshot.view.names.name_type(name));
        let [a_identifiers, b_identifiers] = names.map(|name| self.identifiers(name).join("|"));
        let mut sources = Vec::new();
        let ending = fact.ended_by.as_ref().and_then(|other| other.sentence.as_ref());
        for sentence in ending.into_iter().chain(&fact.sentences).take(MOST_SOURCES) {
            let source = sentence.url.as_ref().unwrap_or(&sentence.document).as_str();
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        Ok(Edge {
            sources: sources.join("|"),
            sentence: ending.or(fact.sentences.first()).map(|sentence| sentence.text.clone()),
            history: fact.history.iter().map(ToString::to_string).collect::<Vec<_>>().join("|"),
            status_confidence: fact.status_confidence,
            stage: fact.stage,
            began: fact.began,
            ended: fact.ended,
            amount: fact.amount.as_ref().map(|amount| amount.value),
            currency: fact.amount.and_then(|amount| amount.currency),
            stake: fact.stake,
            role: fact.role,
            id: fact.id,
            a: fact.a,
            relation: fact.relation,
            b: fact.b,
            a_id,
            b_id,
            a_type,
            b_type,
            a_identifiers,
            b_identifiers,
            symmetric: facts.relation(summed.relation).is_symmetric,
            status: fact.status,
            confidence: fact.confidence,
            from: fact.from,
            until: fact.until,
            documents: fact.documents,
            verdict: fact.verdict,
        })
    }
}
