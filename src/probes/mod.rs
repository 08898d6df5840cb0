//! Parts of the library on their own, for the benchmarks and tests. It is no part of the API.

use std::path::Path;

use ndarray::ArrayView2;
use relflow_core::id::FeatureId;
use relflow_method::cluster::{Clustering, Rule};
use relflow_method::metric::itml::{self, Aim, Constraint};
use relflow_text::Watchlist;

pub use crate::engine::benchmarks::count;
use crate::engine::{Engine, Options};
use crate::error::Result;
pub use crate::models::{NameModel, finder_named};
pub use crate::platform::tls_provider;
use crate::query::{FactFilter, Reader};
use crate::records::{Document, Label};
pub use crate::records::{Edition, EditionScanner};
use crate::sources::{Dialect, Input, files_in, read_documents, read_gold_facts, read_label_set};

/// The readable documents in a file or folder.
pub fn documents_in(path: &Path) -> Result<Vec<Document>> {
    let mut all = Vec::new();
    for file in files_in(path)?.0 {
        read_documents(Input::open(&file)?, &Dialect::default(), |record| {
            all.extend(record);
            Ok(())
        })?;
    }
    Ok(all)
}

/// The readable labels in a file.
pub fn labels_in(path: &Path) -> Result<Vec<Label>> {
    Ok(read_label_set(Input::open(path)?, &Dialect::default())?.0.labels)
}

/// Stores and counts `documents` as `ingest` does, and stops where the refit would start.
pub fn ingest_without_refit(
    folder: &Path,
    documents: &[Document],
    watched: &Watchlist,
    workers: usize,
) -> Result<Engine> {
    let options = Options::default().workers(workers).set("read_all", watched.discover);
    let engine = Engine::open(folder, options.one_shot())?;
    engine.watch(watched.clone())?;
    for batch in documents.chunks(20_000) {
        engine.ingest(batch.to_vec())?;
    }
    crate::engine::benchmarks::await_counts(&engine)?;
    Ok(engine)
}

/// Every two names that share a sentence, in no particular order.
pub fn links(reader: &Reader) -> Vec<[String; 2]> {
    let mut links = Vec::new();
    let evidence = &reader.snapshot.view.evidence;
    evidence.for_each(|link, _, _| links.extend(reader.spelled(link)));
    links
}

/// The F1 of the listed facts, as `eval facts` gives it for the file at `gold`.
pub fn f1_of_facts(reader: &Reader, gold: &Path) -> Result<f64> {
    let gold = read_gold_facts(Input::open(gold)?, &Dialect::default())?;
    let gold: Vec<_> = gold.into_iter().flatten().collect();
    let scores = reader.eval_facts(&gold, &FactFilter::default())?.scores;
    Ok(scores.last().map_or(0.0, |all| all.f1))
}

/// A kept pattern.
pub struct Pattern {
    /// Its identifier.
    pub id: u64,
    /// Its text.
    pub text: String,
    /// Its count for each pair.
    pub counts: Vec<(u64, i32)>,
    /// The cluster that it is in now.
    pub cluster: u64,
}

/// The kept patterns, by identifier.
pub fn patterns(reader: &Reader) -> Vec<Pattern> {
    let view = &reader.snapshot.view;
    let mut all = Vec::new();
    view.patterns.counts.for_each(|id, pairs, counts| {
        all.push(Pattern {
            id: id.0,
            text: view.patterns.texts.get(id).into(),
            counts: pairs.iter().map(|pair| pair.0).zip(counts.iter().copied()).collect(),
            cluster: view.dimensions.get(id).unwrap_or_default().0,
        });
    });
    all
}

/// Runs Algorithm 1 on all kept patterns. The result gives each pattern the first of its cluster.
pub fn algorithm_1(reader: &Reader, theta: f64) -> impl Fn(u64) -> u64 + use<> {
    let rule = Rule { theta, most_patterns: None };
    let clustering = Clustering::exact(&reader.snapshot.view.patterns, rule);
    move |pattern| clustering.cluster_of(FeatureId(pattern)).unwrap_or_default().0
}

/// Runs exactly `sweeps` of ITML on the rows of `points`, with (i, j, similar) as constraints, and
/// gives each constraint's squared distance afterwards.
pub fn itml(
    points: ArrayView2<'_, f64>,
    constraints: &[(usize, usize, bool)],
    [upper, lower, gamma]: [f64; 3],
    sweeps: usize,
) -> Vec<f64> {
    let given: Vec<_> =
        constraints.iter().map(|&(i, j, similar)| Constraint { i, j, similar }).collect();
    let gram = points.dot(&points.t());
    let m = itml::fit(gram.view(), &given, Aim { upper, lower, gamma, sweeps, tolerance: -1.0 });
    let learned = &gram + &gram.dot(&m).dot(&gram);
    given.iter().map(|c| itml::distance(learned.view(), c.i, c.j)).collect()
}

/// Has the cursors of the store in `folder` whose keys start with `old` start with `new` too.
pub fn move_cursors(folder: &Path, old: &str, new: &str) -> Result<()> {
    let store = crate::store::Store::for_writing(&crate::store::Lock::take(folder)?)?;
    for rest in store.cursors_under(old)? {
        store.set_cursor(
            &format!("{new}{rest}"),
            store.cursor(&format!("{old}{rest}"))?.as_deref(),
        )?;
    }
    Ok(())
}
