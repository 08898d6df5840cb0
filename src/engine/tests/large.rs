//! What a large store does otherwise: it learns lessons without clustering again, and lets small
//! changes wait for their clusters.

use relflow_core::time::{DAY, Time};

use super::export;
use crate::engine::refit::LARGE;
use crate::engine::{Engine, Options};
use crate::query::{DriftFilter, Export, FactFilter, Reader};
use crate::records::{Document, Label};

fn says(id: usize) -> Document {
    let pair = id % 150;
    // Some pairs turn from the one wording to the other.
    let verb =
        ["bought", "sued"][usize::from(pair.is_multiple_of(3) || (pair % 3 == 1 && id > 1200))];
    let text = format!("A{pair} {verb} B{pair} in w{} for w{}.", id % 400, id % 7);
    let document = Document::new(text).with_pair(format!("A{pair}"), format!("B{pair}"));
    document.with_id(id.to_string()).with_time(Time(id as i64 * DAY / 4))
}

fn open(folder: &tempfile::TempDir) -> Engine {
    Engine::open(folder, Options::default().workers(2).one_shot().set("max_clustered", 1000))
        .unwrap()
}

fn large_store() -> (tempfile::TempDir, Reader) {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    engine.ingest((0..2 * LARGE as usize).map(says)).unwrap();
    (folder, engine.shut().unwrap())
}

#[test]
fn lessons_alone_give_the_facts_and_findings_of_a_whole_refit() {
    let (folder, before) = large_store();
    let engine = open(&folder);
    let label = |pair: usize| {
        Label::new(format!("A{pair}"), format!("B{pair}"), ["suer", "", "owner"][pair % 3])
    };
    engine.label([0, 2, 3, 5, 6, 8].map(label)).unwrap();
    let taught = engine.reader().unwrap();
    let [old, new] = [&before, &taught].map(|reader| &reader.snapshot.generation);
    assert_eq!((new.number, new.time), (old.number + 1, old.time));

    engine.refit().unwrap();
    let whole = engine.reader().unwrap();
    assert!(whole.snapshot.generation.time > old.time);
    let answers = |reader: &Reader| {
        let facts = reader.facts(&FactFilter::default(), usize::MAX, 1).unwrap();
        let findings = reader.drift(&DriftFilter::default()).unwrap();
        assert!(facts.len() > 100 && !findings.is_empty());
        (facts, findings, reader.like(&[("A9", "B9")], 5).unwrap())
    };
    assert_eq!(answers(&taught), answers(&whole));
}

#[test]
fn a_pattern_that_a_small_write_lifts_over_the_floor_waits_for_a_lasting_engine() {
    let (folder, _) = large_store();
    let lifted = |pair: usize| {
        let text = format!("A{pair} befriended B{pair} w{pair}");
        Document::new(text).with_pair(format!("A{pair}"), format!("B{pair}"))
    };
    let cluster = |reader: &Reader| {
        let rows = export(reader, Export::Clusters);
        rows.into_iter().find(|row| row[0] == "X befriended Y").unwrap()[1].clone()
    };
    let engine = open(&folder);
    engine.ingest((0..30).map(lifted)).unwrap();
    assert_eq!(cluster(&engine.shut().unwrap()), "null");
    drop(engine);

    let engine = Engine::open(&folder, Options::default().set("auto_refit", false)).unwrap();
    engine.ingest([says(5000)]).unwrap();
    assert_ne!(cluster(&engine.reader().unwrap()), "null");
}
