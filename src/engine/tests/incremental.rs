//! Work follows the change, and the stream goes on while a refit runs.

use std::sync::atomic::Ordering;

use relflow_core::settings::Profile;

use super::{await_that, export, manual};
use crate::engine::refit::Due;
use crate::engine::{Engine, Options};
use crate::query::{Export, Reader};
use crate::records::{Document, Judgement, Label};

/// Document `id`, in which `A<pair>` stands in the `phrase` to `B<pair>`.
fn says(id: usize, pair: usize, phrase: &str) -> Document {
    let a = format!("A{pair}");
    let b = format!("B{pair}");
    Document::new(format!("{a} {phrase} {b}.")).with_pair(a, b).with_id(id.to_string())
}

fn sim(reader: &Reader, one: usize, other: usize) -> f64 {
    let [a, b, c, d] = [("A", one), ("B", one), ("A", other), ("B", other)]
        .map(|(end, pair)| format!("{end}{pair}"));
    reader.sim((&a, &b), (&c, &d)).unwrap().similarity
}

fn cluster_of(reader: &Reader, pattern: &str) -> Option<String> {
    export(reader, Export::Clusters)
        .into_iter()
        .find(|row| row[0] == pattern)
        .map(|row| row[1].clone())
}

/// Pairs 0 and 1 are acquisitions, 2 and 3 birthplaces.
fn start(options: Options) -> (tempfile::TempDir, Engine) {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::open(&folder, options).unwrap();
    let phrases = ["has bought", "has bought", "was born in", "was born in"];
    engine.ingest((0..4).map(|pair| says(pair, pair, phrases[pair]))).unwrap();
    (folder, engine)
}

/// Waits until a generation after `number` is in use.
fn await_generation(engine: &Engine, number: u64) {
    await_that("a generation has come", || engine.latest().snapshot.generation.number > number);
}

#[test]
fn without_refits_new_patterns_join_clusters_and_move_sim() {
    let (_folder, engine) = start(manual(2).profile(Profile::Paper));
    let before = engine.reader().unwrap();
    engine.ingest([says(4, 0, "took over"), says(5, 1, "took over")]).unwrap();
    let joined = engine.reader().unwrap();
    assert_eq!(
        cluster_of(&joined, "X took over Y").unwrap(),
        cluster_of(&before, "X has bought Y").unwrap()
    );

    engine.ingest([says(6, 0, "now owns"), says(7, 2, "now owns")]).unwrap();
    let after = engine.reader().unwrap();
    assert!(sim(&after, 0, 2) > sim(&joined, 0, 2) + 0.1);
    engine.ingest([Document::deletion("7")]).unwrap();
    assert_eq!(cluster_of(&engine.reader().unwrap(), "X now owns Y"), None);
    assert_eq!(after.status().unwrap().generation, 0);
}

#[test]
fn the_work_for_one_edit_stays_level_on_ten_times_the_store() {
    let [small, large] = [1500, 15_000].map(|size| {
        let (_folder, engine) = start(manual(2));
        let phrase = |id: usize| format!("{} w{} ,", ["bought", "sued", "joined"][id % 3], id / 2);
        engine.ingest((4..size).map(|id| says(id, id / 3, &phrase(id)))).unwrap();
        engine.refit().unwrap();
        engine.ingest([says(100, 33, "sued w51 ,")]).unwrap();
        engine.reader().unwrap().status().unwrap().work
    });
    assert!(small > 0 && large <= small + small / 4, "{small} steps, then {large}");
}

#[test]
fn epochs_and_queries_advance_while_a_refit_is_held_open() {
    let (release, gate) = crossbeam_channel::bounded(0);
    let mut options = Options::default().workers(2).set("refit_change", 1000);
    options.leader.refit_gate = Some(gate);
    let begun = options.leader.refits_begun.clone();
    let (_folder, engine) = start(options);
    await_that("a refit has begun", || begun.load(Ordering::SeqCst) > 0);
    for pair in 4..8 {
        engine.ingest([says(pair, pair, "now owns"), says(pair + 10, pair, "has bought")]).unwrap();
        let reader = engine.reader().unwrap();
        assert!(sim(&reader, 0, pair) > sim(&reader, 2, pair));
        assert_eq!(reader.status().unwrap().generation, 0);
    }
    let counts = export(&engine.reader().unwrap(), Export::Counts);
    release.send(()).unwrap();
    await_generation(&engine, 0);
    // The refit never saw "now owns"; the swap replays it.
    assert_eq!(engine.latest().snapshot.generation.snippets, 4);
    assert!(cluster_of(&engine.latest(), "X now owns Y").unwrap().parse::<u32>().is_ok());
    assert_eq!(export(&engine.latest(), Export::Counts), counts);
}

#[test]
fn the_timer_refits_a_store_that_has_changed_and_leaves_an_idle_one_alone() {
    let (_folder, engine) =
        start(Options::default().set("refit_every", "50ms").set("refit_change", 1000));
    engine.refit().unwrap();
    let idle = engine.reader().unwrap().snapshot;
    assert!(Due::of(&idle, true).is_none());
    engine.ingest([says(9, 9, "has bought")]).unwrap();
    await_generation(&engine, idle.generation.number);
}

#[test]
fn new_labels_and_accumulated_change_each_produce_a_generation() {
    let (_folder, engine) = start(Options::default());
    await_generation(&engine, 0);
    engine.label([Label::new("A0", "B0", "owner")]).unwrap();
    await_generation(&engine, 1);
    engine.ingest([says(9, 9, "has bought")]).unwrap();
    await_generation(&engine, 2);
}

#[test]
fn a_refit_keeps_the_numbers_of_unchanged_clusters() {
    let (_folder, engine) = start(manual(1));
    engine.refit().unwrap();
    let number = cluster_of(&engine.reader().unwrap(), "X was born in Y").unwrap();
    engine.ingest((10..20).map(|pair| says(pair, pair, "argues with"))).unwrap();
    engine.refit().unwrap();
    assert_eq!(cluster_of(&engine.reader().unwrap(), "X was born in Y").unwrap(), number);
}

#[test]
fn a_refit_survives_duplicates_contradictions_one_class_and_none() {
    let label =
        |pair: usize, relation| Label::new(format!("A{pair}"), format!("B{pair}"), relation);
    let cases = [
        vec![],
        vec![label(0, "p"), label(1, "p"), label(2, "p")],
        vec![label(0, "p"), label(1, "q"), label(2, "p"), label(3, "q")],
        vec![label(0, "p"), label(0, "q"), label(2, "q")],
    ];
    for (labels, profile) in
        cases.iter().flat_map(|labels| [(labels, Profile::Default), (labels, Profile::Paper)])
    {
        let (_folder, engine) = start(manual(1).profile(profile));
        engine.label(labels.clone()).unwrap();
        engine.refit().unwrap();
        let reader = engine.reader().unwrap();
        assert_eq!(reader.status().unwrap().warnings, [""; 0]);
        // The reader sees the names too, by which contradicting labels can tell two pairs apart.
        assert!(sim(&reader, 0, 1) >= if profile == Profile::Paper { 1.0 } else { 0.0 });
        assert!((0.0..1.0).contains(&sim(&reader, 0, 2)));
        assert_eq!(reader.classify("A3", "B3").is_ok(), !labels.is_empty());
    }
}

#[test]
fn a_judgement_pulls_two_pairs_together() {
    let (_folder, engine) =
        start(manual(1).profile(Profile::Paper).set("gamma", 1).set("upper", 0.1));
    engine.refit().unwrap();
    let before = sim(&engine.reader().unwrap(), 1, 3);
    engine.judge([Judgement::new(("A0", "B0"), ("A2", "B2"), true)]).unwrap();
    engine.refit().unwrap();
    assert!(sim(&engine.reader().unwrap(), 1, 3) > before + 0.2);
}

#[test]
fn the_reverse_of_a_given_pair_is_mirrored_and_adds_no_counts() {
    let (_folder, engine) = start(manual(1));
    let reversed =
        |pair| says(pair, pair, "has bought").with_pair(format!("B{pair}"), format!("A{pair}"));
    engine.ingest([reversed(8), reversed(9)]).unwrap();
    let reader = engine.reader().unwrap();
    assert!(reader.sim(("B0", "A0"), ("B8", "A8")).unwrap().similarity > 0.99);
    assert_eq!(reader.status().unwrap().pairs, 6);
    assert!(reader.sim(("B2", "A2"), ("B3", "A3")).unwrap().similarity > 0.99);
    assert_eq!(reader.like(&[("B2", "A2")], 1).unwrap()[0].a, "B3");
}
