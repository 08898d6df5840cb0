//! Everything a store holds, row by row.

use relflow_core::id::FeatureId;
use relflow_text::{Extractor, FAMILIES};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::reader::Reader;
use crate::error::Result;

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
}

/// The values of one row, under [`Export::columns`].
pub type Row = Vec<Value>;

impl Export {
    /// The names of the columns.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Counts => &["a", "b", "pattern", "count"],
            Self::Clusters => &["pattern", "cluster"],
            Self::Vectors => &["a", "b", "family", "dimension", "count", "weight"],
            Self::Metric => &["a", "b", "c", "d", "weight"],
            Self::Documents => &["id", "time", "title", "text", "url", "source", "a", "b"],
            Self::Labels => &["a", "b", "relation", "from", "until", "c", "d", "similar"],
        }
    }

    /// `row` under the names of its columns, without the empty ones.
    pub(crate) fn object(self, row: Row) -> Map<String, Value> {
        let fields = self.columns().iter().map(ToString::to_string).zip(row);
        fields.filter(|(_, value)| !value.is_null()).collect()
    }
}

macro_rules! row {
    ($($value:expr),*) => { vec![$(json!($value)),*] };
}

impl Reader {
    /// Gives the rows of `what`, in an order that depends on their content alone.
    pub fn export(&self, what: Export, each: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let (view, label_set) = (&self.snapshot.view, &self.snapshot.label_set);
        let names = |pair| self.spelled(pair).unwrap_or_default();
        let number = |dimension| view.clusters.get(dimension).map(|tag| tag.number);
        match what {
            Export::Counts => self.patterns().into_iter().try_for_each(|(text, pattern)| {
                let mut counts: Vec<_> = view
                    .patterns
                    .counts
                    .row(pattern)
                    .into_iter()
                    .map(|(pair, n)| (names(pair), n))
                    .collect();
                counts.sort();
                counts.into_iter().try_for_each(|([a, b], count)| each(row![a, b, text, count]))
            }),
            Export::Clusters => self.patterns().into_iter().try_for_each(|(text, pattern)| {
                each(row![text, view.dimensions.get(pattern).and_then(number)])
            }),
            Export::Vectors => {
                let mut pairs = Vec::new();
                let mut extractor = Extractor::new(self.snapshot.settings.counting);
                view.vectors.for_each(|pair, _, _| pairs.push((names(pair), pair)));
                pairs.sort();
                pairs.into_iter().try_for_each(|([a, b], pair)| {
                    let mut texts = rustc_hash::FxHashMap::default();
                    for statement in self.snapshot.distinct(pair, self.period) {
                        extractor.features(&statement.snippet, |feature| {
                            texts.extend(
                                (!feature.id.is_pattern()).then(|| (feature.id, feature.spell())),
                            );
                        });
                    }
                    let (dimensions, counts) = self.snapshot.counts(pair, self.period);
                    let point = self.snapshot.model().place(&dimensions, &counts);
                    point.iter().flat_map(|point| point.weights()).zip(counts).try_for_each(
                        |(&(id, weight), count)| {
                            let name = number(id)
                                .map(|number| number.to_string())
                                .or_else(|| texts.remove(&id))
                                .or_else(|| {
                                    relflow_text::family_of(id)
                                        .is_encoded()
                                        .then(|| format!("#{:x}", id.0))
                                });
                            each(row![a, b, FAMILIES[id.family()].name, name, count, weight])
                        },
                    )
                })
            }
            Export::Metric => {
                let (basis, m) = self.snapshot.model().metric();
                let basis: Vec<_> = basis.map(names).collect();
                m.indexed_iter().try_for_each(|((i, j), weight)| {
                    each(row![basis[i][0], basis[i][1], basis[j][0], basis[j][1], weight])
                })
            }
            Export::Documents => self
                .log()
                .current(|d| each(row![d.id, d.time, d.title, d.text, d.url, d.source, d.a, d.b])),
            Export::Labels => {
                let labels = label_set
                    .labels
                    .iter()
                    .map(|l| row![l.a, l.b, l.relation, l.from, l.until, (), (), ()]);
                let judgements = label_set
                    .judgements
                    .iter()
                    .map(|j| row![j.a, j.b, (), (), (), j.c, j.d, j.similar]);
                labels.chain(judgements).try_for_each(each)
            }
        }
    }

    /// The kept patterns, by text.
    fn patterns(&self) -> Vec<(&str, FeatureId)> {
        let (patterns, mut all) = (&self.snapshot.view.patterns, Vec::new());
        patterns.counts.for_each(|pattern, _, _| all.push((patterns.texts.get(pattern), pattern)));
        all.sort_unstable();
        all
    }
}
