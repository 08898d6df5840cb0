//! A sentence is read once, and a lesson changes the claims of its own relation alone.

use relflow_facts::{Claim, RelationId};
use relflow_text::{Correction, Watchlist};

use crate::engine::{Engine, Options};
use crate::records::{Document, Label, LabelSet};

fn open(folder: &tempfile::TempDir, workers: usize) -> Engine {
    Engine::open(folder, Options::default().workers(workers).one_shot()).unwrap()
}

fn article(id: usize, last_sentence: &str) -> Document {
    let text = format!("Acme bought Birch for w{id}. Cedar sued Birch over w{id}. {last_sentence}");
    Document { id: Some(id.to_string()), ..Document::new(text) }
}

fn filled(folder: &tempfile::TempDir) -> Engine {
    let engine = open(folder, 2);
    engine.watch(Watchlist::of(["Acme", "Birch", "Cedar"])).unwrap();
    engine.ingest((0..30).map(|id| article(id, "It rained."))).unwrap();
    engine
}

#[test]
fn no_lesson_restart_or_edit_to_another_sentence_reads_one_again() {
    let folder = tempfile::tempdir().unwrap();
    let sentences_read = |engine: &Engine| engine.reader().unwrap().snapshot.view.sentences_read;
    let engine = filled(&folder);
    assert_eq!(sentences_read(&engine), 60);
    engine.add_starters(&["acquirer"]).unwrap();
    assert_eq!(sentences_read(&engine), 60);
    engine.add_starters(&["sued"]).unwrap();
    engine.refit().unwrap();
    engine.close().unwrap();

    let engine = open(&folder, 3);
    engine.ingest([article(7, "Acme and Birch thanked Cedar.")]).unwrap();
    engine.ingest([Document { id: Some("copy".into()), ..article(8, "") }]).unwrap();
    engine.refit().unwrap();
    assert_eq!(sentences_read(&engine), 61);
}

#[test]
fn without_read_all_the_first_relation_has_the_sentences_read() {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::open(&folder, Options::default().set("read_all", false)).unwrap();
    engine.watch(Watchlist::of(["Acme", "Birch", "Cedar"])).unwrap();
    engine.ingest([article(0, "")]).unwrap();
    let sentences_read = || engine.reader().unwrap().snapshot.view.sentences_read;
    assert_eq!(sentences_read(), 0);
    engine.add_starters(&["acquirer"]).unwrap();
    assert_eq!(sentences_read(), 2);
}

#[test]
fn with_discovery_neither_starters_nor_a_merge_read_anything() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder, 2);
    let mut discovery = Watchlist::default();
    discovery.discover = true;
    engine.watch(discovery).unwrap();
    engine
        .ingest(["Acme Corp bought Birch Inc.", "Cedar Ltd sued Birch Inc."].map(Document::new))
        .unwrap();
    let sentences_read = || engine.reader().unwrap().snapshot.view.sentences_read;
    assert_eq!(sentences_read(), 2);
    engine.add_starters(&[]).unwrap();
    engine.correct([Correction::Merge { keep: "Acme".into(), other: "Cedar".into() }]).unwrap();
    assert_eq!(sentences_read(), 2);
}

#[test]
fn a_lesson_has_only_its_own_relation_learned_again() {
    let folder = tempfile::tempdir().unwrap();
    let engine = filled(&folder);
    engine.teach(LabelSet::of_starters(&["acquirer", "sued"]).unwrap(), false).unwrap();
    let takeovers = |engine: &Engine| {
        let claims = engine.reader().unwrap().snapshot.view.claims.by_link.clone();
        let mut all = Vec::<Claim>::new();
        claims.for_each(|_, claims, _| {
            all.extend(claims.iter().filter(|claim| claim.relation == RelationId::of("acquirer")))
        });
        all
    };
    let before = takeovers(&engine);
    assert_eq!(before.len(), 30);

    let mut snapshot = (*engine.reader().unwrap().snapshot).clone();
    let mut label_set = LabelSet::of([Label::new("Cedar", "Birch", "foe")]);
    label_set.phrases = LabelSet::of_phrase("X took Y to court", "sued").phrases;
    engine.teach(label_set, false).unwrap();
    snapshot.label_set = engine.reader().unwrap().snapshot.label_set.clone();
    let relearning = snapshot.generation.facts.relearning(snapshot.lessons(), &snapshot.view, true);
    assert_eq!(
        relearning.lessons.iter().map(|lessons| &*lessons.name).collect::<Vec<_>>(),
        ["foe", "sued"]
    );
    assert_eq!(takeovers(&engine), before);
}
