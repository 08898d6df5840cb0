//! Everything a store holds, row by row.

use relflow_core::id::{FeatureId, PairId};
use relflow_text::{Extractor, family_of};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::drift::{Drift, DriftFilter};
use super::mentions::PlacedMention;
use super::parquet::{ColumnKind, ParquetFile};
use super::reader::Reader;
use crate::error::Result;
use crate::records::{Document, Judgement, Label};

/// What can be exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Export {
    /// Each pair's count of each kept pattern
    Counts,
    /// Each kept pattern's cluster
    Clusters,
    /// Each pair's count and weight in each dimension
    Vectors,
    /// The matrix M of the metric I + X M Xᵀ, by the labelled pairs that make up X
    Metric,
    /// The current documents, as `ingest` reads them
    Documents,
    /// The labels and judgements, as `label` reads them
    Labels,
    /// Every mention of a name in the current documents, with offsets in code points
    Mentions,
    /// Every drift finding with its verdict, the strongest first
    Findings,
}

/// The values of one row, under [`Export::columns`].
pub type ExportRow = Vec<Value>;

impl Export {
    /// The names of the columns.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Counts => &["a", "b", "pattern", "count"],
            Self::Clusters => &["pattern", "cluster"],
            Self::Vectors => &["a", "b", "family", "dimension", "count", "weight"],
            Self::Metric => &["a", "b", "c", "d", "weight"],
            Self::Documents => &["id", "time", "title", "text", "url", "source", "a", "b"],
            Self::Mentions => {
                &["document", "field", "start", "end", "text", "name", "type", "pronoun"]
            }
            Self::Findings => &[
                "id",
                "a",
                "b",
                "kind",
                "time",
                "score",
                "direction",
                "before",
                "after",
                "headline",
                "url",
                "verdict",
            ],
            Self::Labels => &["a", "b", "relation", "from", "until", "c", "d", "similar", "by"],
        }
    }

    /// An empty Parquet file with its columns.
    pub(crate) fn parquet_file(self) -> ParquetFile {
        let kind = |column| match column {
            "count" | "cluster" | "start" | "end" => ColumnKind::Count,
            "weight" | "score" => ColumnKind::Number,
            "time" | "from" | "until" => ColumnKind::Time,
            "pronoun" | "similar" => ColumnKind::Switch,
            _ => ColumnKind::Text,
        };
        ParquetFile::new(self.columns().iter().map(|&column| (column, kind(column))))
    }

    /// `row` under the names of its columns, without the empty ones.
    pub(crate) fn object(self, row: ExportRow) -> Map<String, Value> {
        let fields = self.columns().iter().map(ToString::to_string).zip(row);
        fields.filter(|(_, value)| !value.is_null()).collect()
    }
}

macro_rules! row {
    ($($value:expr),*) => { vec![$(json!($value)),*] };
}

/// Takes the rows of an export.
type Each<'a> = &'a mut dyn FnMut(ExportRow) -> Result<()>;

impl Reader {
    /// Gives the rows of `what`, in an order that depends on their content alone. Documents and
    /// their mentions come in order of arrival.
    pub(crate) fn export_rows(&self, what: Export, each: Each<'_>) -> Result<()> {
        match what {
            Export::Counts => self.export_counts(each),
            Export::Clusters => self.export_clusters(each),
            Export::Vectors => self.export_vectors(each),
            Export::Metric => self.export_metric(each),
            Export::Labels => self.export_labels(each),
            Export::Findings => self.export_findings(each),
            Export::Documents => self.log().current(|document| {
                let Document { id, time, title, text, url, source, a, b, .. } =
                    document.with_markup();
                each(row![id, time, title, text, url, source, a, b])
            }),
            Export::Mentions => self.mentions(|mention| {
                let PlacedMention {
                    document,
                    field,
                    start,
                    end,
                    text,
                    name,
                    name_type,
                    is_pronoun,
                    ..
                } = mention;
                each(row![document, field, start, end, text, name, name_type, is_pronoun])
            }),
        }
    }

    fn export_findings(&self, each: Each<'_>) -> Result<()> {
        for finding in self.drift(&DriftFilter { dismissed: true, ..DriftFilter::default() })? {
            let Drift { id, a, b, kind, time, score, direction, before, after, verdict, .. } =
                finding;
            let (headline, url) =
                finding.headline.map(|sentence| (sentence.text, sentence.url)).unzip();
            each(row![
                id, a, b, kind, time, score, direction, before, after, headline, url, verdict
            ])?;
        }
        Ok(())
    }

    fn export_counts(&self, each: Each<'_>) -> Result<()> {
        // A pair has many patterns, and spelling it takes two searches.
        let mut spelled = FxHashMap::default();
        for (text, pattern) in self.patterns() {
            let mut counts = Vec::new();
            for (pair, count) in self.snapshot.view.patterns.counts.row(pattern) {
                let names =
                    spelled.entry(pair).or_insert_with(|| self.spelled(pair).unwrap_or_default());
                counts.push((names.clone(), count));
            }
            counts.sort();
            for ([a, b], count) in counts {
                each(row![a, b, text, count])?;
            }
        }
        Ok(())
    }

    fn export_clusters(&self, each: Each<'_>) -> Result<()> {
        for (text, pattern) in self.patterns() {
            let cluster = self.snapshot.view.dimensions.get(pattern);
            each(row![text, cluster.and_then(|cluster| self.cluster_number(cluster))])?;
        }
        Ok(())
    }

    fn export_vectors(&self, each: Each<'_>) -> Result<()> {
        let mut pairs = Vec::new();
        self.snapshot
            .view
            .vectors
            .for_each(|pair, _, _| pairs.push((self.spelled(pair).unwrap_or_default(), pair)));
        pairs.sort();
        for ([a, b], pair) in pairs {
            let mut texts = self.context_features(pair);
            let (dimensions, counts) = self.snapshot.counts(pair, self.period);
            let Some(point) = self.snapshot.model().place(&dimensions, &counts) else { continue };
            for (&(dimension, weight), count) in point.weights().iter().zip(counts) {
                let family = family_of(dimension);
                let name = match self.cluster_number(dimension) {
                    Some(number) => Some(number.to_string()),
                    None if family.is_dense() => Some(format!("#{:x}", dimension.0)),
                    None => texts.remove(&dimension),
                };
                each(row![a, b, family.name, name, count, weight])?;
            }
        }
        Ok(())
    }

    /// The texts of the features of `pair` that are no patterns. The view has only their hashes.
    fn context_features(&self, pair: PairId) -> FxHashMap<FeatureId, String> {
        let mut extractor = Extractor::new(self.snapshot.settings.counting);
        let mut texts = FxHashMap::default();
        for statement in self.snapshot.distinct(pair, self.period) {
            extractor.features(&statement.snippet, |feature| {
                if !feature.id.is_pattern() {
                    texts.insert(feature.id, feature.spell());
                }
            });
        }
        texts
    }

    fn export_metric(&self, each: Each<'_>) -> Result<()> {
        let (basis, matrix) = self.snapshot.model().metric();
        let basis: Vec<_> = basis.map(|pair| self.spelled(pair).unwrap_or_default()).collect();
        for ((i, j), weight) in matrix.indexed_iter() {
            let [a, b] = &basis[i];
            let [c, d] = &basis[j];
            each(row![a, b, c, d, weight])?;
        }
        Ok(())
    }

    fn export_labels(&self, each: Each<'_>) -> Result<()> {
        let lessons = &self.snapshot.label_set;
        for label @ Label { a, b, relation, from, until } in &lessons.labels {
            let by = lessons.by_agent.binary_search(label).ok().map(|_| "agent");
            each(row![a, b, relation, from, until, (), (), (), by])?;
        }
        for Judgement { a, b, c, d, similar } in &self.snapshot.label_set.judgements {
            each(row![a, b, (), (), (), c, d, similar, ()])?;
        }
        Ok(())
    }

    fn cluster_number(&self, dimension: FeatureId) -> Option<u32> {
        self.snapshot.view.clusters.get(dimension).map(|tag| tag.number)
    }

    /// The kept patterns, by text.
    fn patterns(&self) -> Vec<(&str, FeatureId)> {
        let patterns = &self.snapshot.view.patterns;
        let mut all = Vec::new();
        patterns.counts.for_each(|pattern, _, _| all.push((patterns.texts.get(pattern), pattern)));
        all.sort_unstable();
        all
    }
}
