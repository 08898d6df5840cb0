//! What reading facts adds to an ingest, and what a question on one name costs.

mod common;

use std::path::Path;

use common::process::relflow;
use common::{Corpus, quantile, raw_text, report, timed};
use relflow::{FactFilter, Reader};

const ROUNDS: usize = 3;

/// How many names are asked about.
const NAMES: usize = 200;

/// The seconds that `relflow ingest` takes, with its refit, in a store that has these `starters`.
fn ingest(corpus: &Corpus, starters: Option<&str>, folder: &Path) -> f64 {
    if let Some(set) = starters {
        relflow(&folder.join("store"), &["label", "--starter", set]);
    }
    corpus.build(folder).1.seconds
}

/// The median seconds of `facts --name`, over names that have just one fact.
fn ask_for_names(reader: &Reader) -> f64 {
    let facts = reader.facts(&FactFilter::default(), usize::MAX, 0).unwrap();
    let timings = facts.iter().filter_map(|fact| {
        let mut filter = FactFilter::default();
        filter.names.push(fact.b.clone());
        let (seconds, found) = timed(|| reader.facts(&filter, usize::MAX, 1).unwrap());
        (found.len() == 1).then_some(seconds)
    });
    quantile(timings.take(NAMES), 0.5)
}

fn main() {
    let corpus = raw_text();
    let mut best = [f64::INFINITY; 2];
    let mut last = None;
    // The two take turns, so that a slow spell of the machine meets both.
    for _ in 0..ROUNDS {
        for (place, starters) in [None, Some("business")].into_iter().enumerate() {
            let folder = last.insert(tempfile::tempdir().unwrap());
            best[place] = best[place].min(ingest(&corpus, starters, folder.path()));
        }
    }
    println!("{} documents; the best of {ROUNDS} runs, and its speed", corpus.documents.len());
    report("ingest with no relation", best[0], best[0]);
    report("ingest with the business starters", best[1], best[0]);

    let small = tempfile::tempdir().unwrap();
    ingest(&corpus.tenth(), Some("business"), small.path());
    let [tenth, whole] = [small, last.unwrap()]
        .map(|folder| ask_for_names(&Reader::open(folder.path().join("store")).unwrap()));
    report("1,000 times facts --name, on a tenth of the text", tenth * 1e3, tenth * 1e3);
    report("the same on all of it", whole * 1e3, tenth * 1e3);
}
