//! The reader of one state of a store.

use std::path::Path;

use relflow_clicks::TrainingOptions;
use relflow_core::error::Result;
use serde_json::{Map, Value};

use super::options::Setting;
use crate::engine::{self, open_reader};
use crate::error::Error;
use crate::query::{
    self, Analogy, Bucket, Classification, Cluster, Counterpart, Drift, DriftFilter, Every,
    Explanation, Export, NearWord, Neighbour, SimilarQuery, Similarity, Status, Suggestion,
    Trained,
};
use crate::records::Rejected;
use crate::view::Period;

/// Answers questions about one epoch of a store. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Reader {
    pub(crate) inner: query::Reader,
}

impl Reader {
    /// Reads the store in `folder` from its checkpoint.
    ///
    /// If the checkpoint is behind the log, it is first brought up to date, unless another process
    /// is writing: then the answers are those of that process's last checkpoint.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { inner: open_reader(folder.as_ref(), engine::Options::default())? })
    }

    /// A reader whose answers rest on the evidence of `period` alone.
    pub fn during(&self, period: Period) -> Self {
        Self { inner: self.inner.during(period) }
    }

    /// How alike the relations of two pairs are.
    pub fn sim(&self, one: (&str, &str), other: (&str, &str)) -> Result<Similarity> {
        Ok(self.inner.sim(one, other)?)
    }

    /// The `top` pairs that relate most like the `examples`.
    pub fn like(&self, examples: &[(&str, &str)], top: usize) -> Result<Vec<Neighbour>> {
        Ok(self.inner.like(examples, top)?)
    }

    /// The `top` names that are to `c` as the example's second name is to its first.
    pub fn analogy(&self, example: (&str, &str), c: &str, top: usize) -> Result<Vec<Analogy>> {
        Ok(self.inner.analogy(example, c, top)?)
    }

    /// The labelled relation that `a : b` is nearest to.
    pub fn classify(&self, a: &str, b: &str) -> Result<Classification> {
        Ok(self.inner.classify(a, b)?)
    }

    /// The `top` patterns and sentences behind `a : b`.
    pub fn explain(&self, a: &str, b: &str, top: usize) -> Result<Explanation> {
        Ok(self.inner.explain(a, b, top)?)
    }

    /// What [`explain`](Self::explain) says of each of two periods, and how alike the two are.
    pub fn compare(
        &self,
        a: &str,
        b: &str,
        periods: [Period; 2],
        top: usize,
    ) -> Result<[Explanation; 2]> {
        Ok(self.inner.compare(a, b, periods, top)?)
    }

    /// The `top` counterparts of `name`, with their relations.
    pub fn entity(&self, name: &str, top: usize) -> Result<Vec<Counterpart>> {
        Ok(self.inner.entity(name, top)?)
    }

    /// The `top` clusters of patterns.
    pub fn clusters(&self, top: usize) -> Vec<Cluster> {
        self.inner.clusters(top)
    }

    /// One cluster, with its `top` patterns and pairs.
    pub fn cluster(&self, number: u32, top: usize) -> Result<Cluster> {
        Ok(self.inner.cluster(number, top)?)
    }

    /// The `top` pairs whose labels would teach most.
    pub fn suggest(&self, top: usize) -> Result<Vec<Suggestion>> {
        Ok(self.inner.suggest(top)?)
    }

    /// The findings that pass `filter`, the strongest first.
    pub fn drift(&self, filter: &DriftFilter) -> Result<Vec<Drift>> {
        Ok(self.inner.drift(filter)?)
    }

    /// The evidence for `a : b` over time, in steps of `every` or of a length that suits it.
    pub fn timeline(&self, a: &str, b: &str, every: Option<Every>) -> Result<Vec<Bucket>> {
        Ok(self.inner.timeline(a, b, every)?)
    }

    /// The size and state of the store.
    pub fn status(&self) -> Result<Status> {
        Ok(self.inner.status()?)
    }

    /// The value of every setting.
    pub fn settings(&self) -> Vec<Setting> {
        Setting::all(&self.inner.snapshot.settings)
    }

    /// The records that could not be read, the oldest first.
    pub fn rejected(&self) -> Result<Vec<Rejected>> {
        Ok(self.inner.rejected(None)?)
    }

    /// Gives `each` the rows of `what`, with the keys that `relflow export --json` writes. An
    /// error from `each` ends the export.
    pub fn export(
        &self,
        what: Export,
        mut each: impl FnMut(Map<String, Value>) -> Result<()>,
    ) -> Result<()> {
        // The caller's error is kept aside, since the export has errors of another type.
        let mut callers = Ok(());
        let exported = self.inner.with_own_connection()?.export(what, &mut |row| {
            callers = each(what.object(row));
            if callers.is_ok() { Ok(()) } else { Err(Error::Stopped) }
        });
        callers?;
        Ok(exported?)
    }

    /// Learns word embeddings anew from all clicks, and saves them in the store.
    pub fn train_embeddings(&self, options: TrainingOptions) -> Result<Trained> {
        Ok(self.inner.train(options, |_, _| ())?)
    }

    /// The `top` logged queries that mean what `query` does.
    pub fn similar_queries(&self, query: &str, top: usize) -> Result<Vec<SimilarQuery>> {
        Ok(self.inner.similar_queries(query, top, true)?)
    }

    /// The `top` words that mean what `word` does.
    pub fn near_words(&self, word: &str, top: usize) -> Result<Vec<NearWord>> {
        Ok(self.inner.near_words(word, top, true)?)
    }

    /// How alike two queries are. There is no score if either has no known word.
    pub fn score_queries(&self, left: &str, right: &str) -> Result<Option<f64>> {
        let mut scored = self.inner.score_queries(&[(left.into(), right.into())])?;
        Ok(scored.pop().and_then(|scored| scored.score))
    }
}
