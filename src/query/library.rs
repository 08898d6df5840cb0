//! The answers that the library gives in a simpler form than commands and routes do.

use relflow_clicks::TrainingOptions;
use relflow_text::Correction;
use serde_json::{Map, Value};

use super::clicks::{NearWord, SimilarQuery, Trained};
use super::export::Export;
use super::facts::FactFilter;
use super::graph::GraphFormat;
use super::reader::Reader;
use crate::error::Result;
use crate::records::Rejected;

impl Reader {
    /// The corrections that are in force, the oldest first.
    pub fn corrections(&self) -> Vec<Correction> {
        self.snapshot.rules.corrections.iter().cloned().collect()
    }

    /// The records that could not be read, the oldest first.
    pub fn rejected(&self) -> Result<Vec<Rejected>> {
        self.latest_rejected(None)
    }

    /// The bytes of a file that holds the facts that pass `filter` as a graph.
    pub fn graph(&self, filter: &FactFilter, format: GraphFormat) -> Result<Vec<u8>> {
        Ok(format.write(&self.edges(filter)?))
    }

    /// Gives `each` the rows of `what`, with the keys that `relflow export --json` writes. An
    /// error from `each` ends the export.
    pub fn export(
        &self,
        what: Export,
        mut each: impl FnMut(Map<String, Value>) -> Result<()>,
    ) -> Result<()> {
        self.with_own_connection()?.export_rows(what, &mut |row| each(what.object(row)))
    }

    /// Learns word embeddings anew from all clicks, and saves them in the store.
    pub fn train_embeddings(&self, options: TrainingOptions) -> Result<Trained> {
        self.train(options, |_, _| ())
    }

    /// The `top` logged queries that mean what `query` does.
    pub fn similar_queries(&self, query: &str, top: usize) -> Result<Vec<SimilarQuery>> {
        self.rank_queries(query, top, true)
    }

    /// The `top` words that mean what `word` does.
    pub fn near_words(&self, word: &str, top: usize) -> Result<Vec<NearWord>> {
        self.rank_words(word, top, true)
    }

    /// How alike two queries are. There is no score if either has no known word.
    pub fn score_queries(&self, left: &str, right: &str) -> Result<Option<f64>> {
        Ok(self.score_pairs(&[(left.into(), right.into())])?.pop().and_then(|scored| scored.score))
    }
}
