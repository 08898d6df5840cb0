//! Facts show while a long ingest goes on.

use relflow_text::Watchlist;

use super::await_that;
use crate::engine::{Engine, Options};
use crate::query::{Fact, FactFilter, Reader};
use crate::records::Document;

/// A long document that tells of one takeover.
fn article(number: usize, filler: usize) -> Document {
    let rest = "It rained all day. ".repeat(filler);
    let text = format!("Orvel completed its acquisition of Kelda{number} on Monday. {rest}");
    Document::new(text).with_id(number.to_string())
}

fn open(folder: &tempfile::TempDir, options: Options) -> Engine {
    let engine = Engine::open(folder, options.workers(2)).unwrap();
    let bought = (0..=40).map(|number| format!("Kelda{number}"));
    engine.watch(Watchlist::of(bought.chain(["Orvel".into()]))).unwrap();
    engine.add_starters(&["acquirer"]).unwrap();
    engine
}

fn facts(reader: &Reader) -> Vec<Fact> {
    reader.facts(&FactFilter::default(), usize::MAX, 1).unwrap()
}

#[test]
fn another_process_reads_a_preview_and_the_end_is_that_of_one_batch() {
    let [first, last] = [0..40, 40..41].map(|numbers| numbers.map(|n| article(n, 100)));
    let build = |batches: Vec<Vec<Document>>, facts_meanwhile: usize| {
        let folder = tempfile::tempdir().unwrap();
        let engine = open(&folder, Options::default().one_shot());
        for batch in batches {
            engine.ingest(batch).unwrap();
        }
        // This waits for the leader, and asks for no epoch.
        crate::engine::benchmarks::await_counts(&engine).unwrap();
        assert_eq!(facts(&Reader::open(&folder).unwrap()).len(), facts_meanwhile);

        let reader = engine.shut().unwrap();
        assert_eq!(reader.status().unwrap().changed_since_refit, 0);
        facts(&reader)
    };
    let whole = build(vec![first.clone().chain(last.clone()).collect()], 0);
    assert_eq!(build(vec![first.collect(), last.collect()], 40), whole);
    assert_eq!(whole.len(), 41);
}

#[test]
fn a_lasting_engine_has_its_starters_in_force_before_any_text_comes() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder, Options::default());
    await_that("the starter is in force", || {
        !engine.latest().snapshot.generation.facts.relations().is_empty()
    });
    engine.ingest([article(1, 0)]).unwrap();
    assert_eq!(facts(&engine.reader().unwrap()).len(), 1);
}
