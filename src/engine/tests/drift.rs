//! Drift findings and alerts, on streams whose changes are known.

use proptest::prelude::*;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use relflow_core::id::chain;
use relflow_core::testing::seeded;
use relflow_core::time::{DAY, Time};
use relflow_drift::DriftKind;
use relflow_text::Watchlist;

use super::manual;
use crate::engine::Engine;
use crate::query::{Drift, DriftFilter, Every, Reader};
use crate::records::{Document, Label};
use crate::store::Verdict;
use crate::view::Period;

const RIVALS: [&str; 4] = [
    "competes with",
    "is losing customers to rival",
    "competes on price with rival",
    "fights rival",
];
const OWNER: [&str; 4] =
    ["owns", "is the parent company of", "now fully owns subsidiary", "is parent of subsidiary"];
const BORN: [&str; 4] =
    ["was born in", "is a native of", "was born and raised in", "grew up in native"];

/// The Monday this many weeks after 2020-01-06.
fn week(number: i64) -> Time {
    Time((18_267 + 7 * number) * DAY)
}

/// A page on which `A<pair>` stands in the `phrase` to `B<pair>`.
fn page(id: &str, number: i64, pair: u64, phrase: &str) -> Document {
    Document::new(format!("A{pair} {phrase} B{pair}.")).with_id(id).with_time(week(number))
}

/// One news item a week, in wording drawn from `phrases`.
fn news(pair: u64, weeks: std::ops::Range<i64>, phrases: [&str; 4]) -> Vec<Document> {
    let item = |number: i64| {
        let draw = chain(pair, number as u64) as usize;
        let phrase =
            format!("{} {}", ["reportedly", "still", "clearly"][draw / 4 % 3], phrases[draw % 4]);
        page(&format!("{pair}-{number}"), number, pair, &phrase)
    };
    weeks.map(item).collect()
}

/// Pair 0 turns from rival to owner in week 20; pairs 1 to 3 stay as they are.
fn takeover() -> Vec<Document> {
    let steady = [RIVALS, OWNER, BORN]
        .into_iter()
        .zip(1..)
        .flat_map(|(phrases, pair)| news(pair, 0..40, phrases));
    let mut all: Vec<_> =
        [news(0, 0..20, RIVALS), news(0, 20..40, OWNER), steady.collect()].concat();
    all.sort_by_key(|document| document.time);
    all
}

fn open(folder: &tempfile::TempDir, workers: usize) -> Engine {
    let engine = Engine::open(folder, manual(workers)).unwrap();
    engine
        .watch(Watchlist::of((0..6).flat_map(|pair| [format!("A{pair}"), format!("B{pair}")])))
        .unwrap();
    engine
}

/// A new store with `documents`, refitted.
fn read(documents: Vec<Document>) -> (tempfile::TempDir, Engine, Reader) {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder, 1);
    engine.ingest(documents).unwrap();
    engine.refit().unwrap();
    let reader = engine.reader().unwrap();
    (folder, engine, reader)
}

fn drift(reader: &Reader) -> Vec<Drift> {
    reader.drift(&DriftFilter::default()).unwrap()
}

/// The kind and time of each finding in `documents`, by time.
fn outline(documents: Vec<Document>) -> Vec<(DriftKind, Time)> {
    let (_folder, _engine, reader) = read(documents);
    let mut all: Vec<_> = drift(&reader).iter().map(|found| (found.kind, found.time)).collect();
    all.sort_by_key(|&(_, time)| time);
    all
}

#[test]
fn a_change_is_reported_once_with_both_sides_and_labels_where_they_fit() {
    let (_folder, engine, reader) = read(takeover());
    let [found] = &drift(&reader)[..] else { panic!("{:?}", drift(&reader)) };
    assert_eq!((&*found.a, found.kind, found.time), ("A0", DriftKind::Changed, week(20)));
    assert!(
        ["rival", "competes"].iter().any(|word| found.before.as_ref().unwrap().contains(word)),
        "{found:?}"
    );
    assert!(found.before_sentences.iter().all(|sentence| sentence.time < Some(week(20))));
    assert!(found.after_sentences.len() == 3 && found.after_sentences[0].time >= Some(week(20)));

    engine.label([Label::new("A2", "B2", "owner"), Label::new("A3", "B3", "birthplace")]).unwrap();
    engine.refit().unwrap();
    let labelled = drift(&engine.reader().unwrap()).remove(0);
    assert_eq!((&labelled.before, labelled.after.as_deref()), (&found.before, Some("owner")));
}

#[test]
fn a_pair_can_change_twice() {
    let twice = [takeover(), news(0, 40..60, RIVALS)].concat();
    assert_eq!(outline(twice), [(DriftKind::Changed, week(20)), (DriftKind::Changed, week(40))]);
}

#[test]
fn a_stream_without_noise_is_alerted_once_at_the_right_time() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder, 1);
    let mut times = Vec::new();
    for number in 0..50 {
        let phrase = if number < 20 { "competes with" } else { "owns" };
        engine.ingest([page(&number.to_string(), number, 0, phrase)]).unwrap();
        let mut keep = |alert: &Drift| {
            times.push(alert.time);
            Ok::<_, crate::error::Error>(())
        };
        engine.alerts(&DriftFilter::default(), &mut keep).unwrap();
    }
    assert_eq!(times, [week(20)]);
}

#[test]
fn an_undated_deletion_hides_no_later_withdrawal() {
    let pages = vec![
        page("p", 0, 0, "owns"),
        Document::deletion("p"),
        page("q", 10, 0, "has"),
        Document::deletion("q").with_time(week(20)),
    ];
    assert_eq!(outline(pages), [(DriftKind::Appeared, week(10)), (DriftKind::Withdrawn, week(20))]);
}

#[test]
fn rewritten_pages_are_a_change_and_reworded_ones_are_not() {
    let edited = |old, new| {
        outline(vec![
            page("p", 0, 0, old),
            page("q", 0, 0, old),
            page("p", 1, 0, new),
            page("q", 2, 0, new),
        ])
    };
    assert_eq!(edited("competes with", "owns"), [(DriftKind::Changed, week(1))]);
    assert_eq!(edited("owns", "does not own"), [(DriftKind::Changed, week(1))]);
    assert_eq!(edited("owns", "is owned by"), [(DriftKind::Changed, week(1))]);
    assert_eq!(edited("competes with", "has long competed fiercely with"), []);
    assert_eq!(
        edited("is the main competitor of", "is the main owner of"),
        [(DriftKind::Changed, week(1))]
    );
    assert_eq!(
        edited("plans to buy", "abandoned its plans to buy"),
        [(DriftKind::Changed, week(1))]
    );
    assert_eq!(edited("bought", "buys"), []);
    let one_of_many = [news(0, 0..30, RIVALS), vec![page("0-3", 31, 0, "sued")]].concat();
    assert_eq!(outline(one_of_many), []);
}

#[test]
fn an_edit_that_keeps_the_sentence_is_no_new_evidence() {
    let version = |number| {
        Document::new(format!("Revision {number}. A0 owns B0."))
            .with_id("p")
            .with_time(week(number))
    };
    let (_folder, _engine, reader) = read((0..30).map(version).collect());
    let volumes: Vec<_> = reader
        .timeline("A0", "B0", Some(Every::Week))
        .unwrap()
        .iter()
        .map(|bucket| bucket.snippets)
        .collect();
    assert_eq!((volumes, drift(&reader)), (vec![1], vec![]));
}

#[test]
fn pairs_appear_and_are_withdrawn_with_their_pages() {
    let gone = |id: &str, number| Document::deletion(id).with_time(week(number));
    let pages = vec![
        page("old", 0, 1, "owns"),
        page("p", 10, 0, "owns"),
        page("q", 11, 0, "has"),
        gone("p", 12),
    ];
    assert_eq!(outline(pages.clone()), [(DriftKind::Appeared, week(10))]);
    let all_gone = [pages, vec![gone("q", 15)]].concat();
    assert_eq!(
        outline(all_gone),
        [(DriftKind::Appeared, week(10)), (DriftKind::Withdrawn, week(15))]
    );
}

#[test]
fn more_of_the_same_is_a_surge_and_no_change() {
    let filler = (0..2000).map(|number| {
        Document::new(format!("Item {number}.")).with_time(Time(week(0).0 + number / 4 * DAY))
    });
    let burst = news(0, 100..125, RIVALS)
        .into_iter()
        .zip(0..)
        .map(|(item, day)| item.with_time(Time(week(60).0 + day * DAY)));
    let quiet = news(0, 0..60, RIVALS).into_iter().step_by(2);
    let kinds: Vec<_> =
        outline(filler.chain(burst).chain(quiet).collect()).iter().map(|found| found.0).collect();
    assert_eq!(kinds, [DriftKind::Surge]);
}

#[test]
fn periods_and_dated_labels_read_their_own_evidence() {
    let (_folder, engine, _) = read(takeover());
    let until = Label { until: Some(week(20)), ..Label::new("A0", "B0", "rival") };
    engine
        .label([until, Label { from: Some(week(20)), ..Label::new("A0", "B0", "owner") }])
        .unwrap();
    engine.refit().unwrap();
    let reader = engine.reader().unwrap();
    let relation = |reader: &Reader, pair| {
        reader.classify(&format!("A{pair}"), &format!("B{pair}")).unwrap().relation.unwrap()
    };
    assert_eq!([relation(&reader, 1), relation(&reader, 2)], ["rival", "owner"]);
    let [early, late] = [Period::new(None, Some(week(19))), Period::new(Some(week(20)), None)]
        .map(|period| reader.during(period));
    assert_eq!([relation(&early, 0), relation(&late, 0)], ["rival", "owner"]);
    assert_eq!(
        [&early, &late].map(|reader| reader.like(&[("A0", "B0")], 1).unwrap().remove(0).a),
        ["A1", "A2"]
    );
}

#[test]
fn an_alert_comes_once_whatever_refits_and_restarts_there_are() {
    let folder = tempfile::tempdir().unwrap();
    let mut engine = open(&folder, 2);
    let mut alerts = Vec::new();
    for (number, items) in takeover().chunks(4).enumerate() {
        engine.ingest(items.to_vec()).unwrap();
        match number % 7 {
            2 => engine.refit().unwrap(),
            5 => {
                drop(engine);
                engine = open(&folder, 1);
            }
            _ => {}
        }
        let mut keep = |alert: &Drift| {
            alerts.push((number, alert.clone()));
            Ok::<_, crate::error::Error>(())
        };
        engine.alerts(&DriftFilter::default(), &mut keep).unwrap();
    }
    let [(number, alert)] = &alerts[..] else { panic!("{alerts:?}") };
    assert!((20..32).contains(number) && alert.a == "A0", "{alerts:?}");
    assert_eq!(drift(&engine.reader().unwrap())[0].id, alert.id);
}

#[test]
fn a_verdict_stands_that_is_given_while_its_finding_is_alerted() {
    let (_folder, engine, _) = read(takeover());
    let dismiss = |found: &Drift| engine.review(&found.id, Verdict::Dismissed);
    engine.alerts(&DriftFilter::default(), dismiss).unwrap();
    assert_eq!(drift(&engine.reader().unwrap()), []);
}

#[test]
fn a_verdict_follows_its_finding_when_the_date_moves() {
    let (_folder, engine, reader) = read(takeover());
    let id = drift(&reader).remove(0).id;
    engine.review(&id, Verdict::Dismissed).unwrap();
    engine.ingest(news(0, 18..20, OWNER)).unwrap();
    let reader = engine.reader().unwrap();
    let all = reader.drift(&DriftFilter { dismissed: true, ..DriftFilter::default() }).unwrap();
    assert_eq!((&all[0].id, all[0].time, drift(&reader)), (&id, week(18), vec![]));
}

#[test]
fn unrelated_documents_move_no_finding() {
    let (_folder, engine, before) = read(takeover());
    engine.ingest([news(4, 0..40, BORN), news(5, 0..40, OWNER)].concat()).unwrap();
    engine.refit().unwrap();
    assert_eq!(drift(&engine.reader().unwrap()), drift(&before));
}

#[test]
fn findings_follow_each_write_between_refits() {
    let documents = takeover();
    let (_folder, engine, _) = read(documents[..60].to_vec());
    for end in [100, 120, documents.len()] {
        engine.ingest(documents[..end].to_vec()).unwrap();
        let (_other, _engine, batch) = read(documents[..end].to_vec());
        assert_eq!(drift(&engine.reader().unwrap()), drift(&batch));
    }
    engine.refit().unwrap();
    for number in 20..40 {
        engine.forget(&format!("0-{number}")).unwrap();
    }
    assert_eq!(drift(&engine.reader().unwrap()), []);
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn drift_and_timelines_do_not_depend_on_how_documents_arrive(
        edits in prop::collection::btree_map((0..4_u64, 0..60_i64), prop::option::weighted(0.8, 0..3_usize), 0..25),
        (seed, batch, workers) in (any::<u64>(), 1..60_usize, 1..4_usize),
    ) {
        let edit = |((id, number), phrase): ((u64, i64), Option<usize>)| match phrase {
            Some(phrase) => page(&id.to_string(), number, 4 + id % 2, [RIVALS, OWNER, BORN][phrase][0]),
            None => Document::deletion(id.to_string()).with_time(week(number)),
        };
        let mut documents = [takeover(), edits.into_iter().map(edit).collect()].concat();
        let (_folder, _engine, whole) = read(documents.clone());

        documents.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        let folder = tempfile::tempdir().unwrap();
        let mut engine = open(&folder, workers);
        engine.ingest([page("stray", 3, 0, "sued")]).unwrap();
        for (number, documents) in documents.chunks(batch).enumerate() {
            engine.ingest(documents.to_vec()).unwrap();
            if number % 8 == 2 {
                engine.refit().unwrap();
                engine.close().unwrap();
                engine = open(&folder, 1 + number % 3);
            }
        }
        engine.forget("stray").unwrap();
        engine.refit().unwrap();
        let streamed = engine.reader().unwrap();
        prop_assert!(!drift(&whole).is_empty());
        prop_assert_eq!(drift(&streamed), drift(&whole));
        for pair in 0..6 {
            let timeline = |reader: &Reader| reader.timeline(&format!("A{pair}"), &format!("B{pair}"), None).ok();
            prop_assert_eq!(timeline(&streamed), timeline(&whole));
        }
    }
}
