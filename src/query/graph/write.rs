//! The formats of a graph, and the choice among their writers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edge::{COLUMNS, Edge};
use super::{graphml, tables, turtle};
use crate::query::parquet::ParquetFile;

/// How a graph of facts is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GraphFormat {
    /// One row for each fact
    #[default]
    Csv,
    /// GraphML, for NetworkX and Gephi
    Graphml,
    /// The relationships for Neo4j's importer
    Neo4j,
    /// The nodes for Neo4j's importer
    Neo4jNodes,
    /// RDF in Turtle
    Turtle,
    /// The rows of the CSV, with types
    Parquet,
}

impl GraphFormat {
    pub(crate) fn media_type(self) -> &'static str {
        match self {
            Self::Csv | Self::Neo4j | Self::Neo4jNodes => "text/csv",
            Self::Graphml => "application/graphml+xml",
            Self::Turtle => "text/turtle",
            Self::Parquet => "application/vnd.apache.parquet",
        }
    }

    /// The file of `edges`.
    pub(crate) fn write(self, edges: &[Edge]) -> Vec<u8> {
        match self {
            Self::Csv => tables::plain(edges).into(),
            Self::Graphml => graphml::document(edges).into(),
            Self::Neo4j => tables::neo4j_relationships(edges).into(),
            Self::Neo4jNodes => tables::neo4j_nodes(edges).into(),
            Self::Turtle => turtle::document(edges).into(),
            Self::Parquet => {
                let mut file = ParquetFile::new(COLUMNS);
                let groups: Vec<_> =
                    edges.iter().filter_map(|edge| file.push(edge.values())).flatten().collect();
                [groups, file.finish()].concat()
            }
        }
    }
}
