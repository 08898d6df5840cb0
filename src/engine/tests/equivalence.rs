//! Stream equals batch.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use relflow_core::settings::Profile;
use relflow_core::testing::seeded;
use relflow_core::time::{DAY, Time};
use relflow_text::{Entity, Watchlist};

use super::batch::{Batch, Log};
use super::{export, manual};
use crate::engine::Engine;
use crate::query::{Export, Reader};
use crate::records::{Document, Label};

const NAMES: [&str; 6] = ["Acme", "Globex", "Hooli", "Initech", "Stark", "Wayne Group"];
const OTHER_NAMES: [&str; 6] = ["Zeta", "Yulo", "Xan", "Wim", "Vega", "Ursa Group"];
const VERBS: [&str; 7] =
    ["bought", "has bought", "sued", "didn't buy", "is based in", ", rival of", "paid 3 to"];
const ENDINGS: [&str; 5] = [".", "!", " today.", " in 2006.", " in 2007."];

#[derive(Clone, Debug)]
enum Step {
    /// Document, day, whether its pair is given, and sentences as (name, verb, name, ending).
    Put(u8, Option<i64>, bool, Vec<(usize, usize, usize, usize)>),
    Delete(u8, Option<i64>),
    Forget(u8),
    Watch(usize),
    Unwatch(usize),
    Discover,
    Label(usize, usize, u8),
    /// Ends the batch, and compares.
    Epoch,
    Refit,
    /// Restarts on so many workers, with or without saving the checkpoint.
    Restart(usize, bool),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let (document, day) = (0..14_u8, || prop::option::weighted(0.8, 0..6_i64));
    let sentences = prop::collection::vec((0..6_usize, 0..7_usize, 1..6_usize, 0..5_usize), 1..5);
    let step = prop_oneof![
        30 => (document.clone(), day(), prop::bool::weighted(0.25), sentences).prop_map(|(d, t, g, s)| Step::Put(d, t, g, s)),
        5 => (document.clone(), day()).prop_map(|(document, day)| Step::Delete(document, day)),
        1 => document.prop_map(Step::Forget),
        2 => (0..6_usize).prop_map(Step::Watch),
        1 => (0..6_usize).prop_map(Step::Unwatch),
        1 => Just(Step::Discover),
        4 => (0..3_usize, 3..6_usize, 0..2_u8).prop_map(|(a, b, relation)| Step::Label(a, b, relation)),
        10 => Just(Step::Epoch),
        2 => Just(Step::Refit),
        3 => (1..4_usize, any::<bool>()).prop_map(|(workers, saved)| Step::Restart(workers, saved)),
    ];
    prop::collection::vec(step, 20..70)
}

fn version(step: &Step, names: [&str; 6]) -> Option<Document> {
    let (number, day, document) = match step {
        Step::Delete(number, day) => (number, day, Document::deletion("")),
        Step::Put(number, day, given, sentences) => {
            let pair = |&(a, _, apart, _): &(usize, usize, usize, usize)| {
                (names[a], names[(a + apart) % 6])
            };
            let text = sentences
                .iter()
                .map(|s| format!("{} {} {}{} ", pair(s).0, VERBS[s.1], pair(s).1, ENDINGS[s.3]));
            // A given pair is labelled in its own order only, since the batch version does not mirror.
            let (a, b) = pair(&sentences[0]);
            let document = match given {
                true if sentences[0].0 < 3 || (sentences[0].0 + sentences[0].2) % 6 >= 3 => {
                    Document::new(text.take(1).collect::<String>()).with_pair(a, b)
                }
                _ => Document::new(text.collect::<String>()),
            };
            (number, day, document)
        }
        _ => return None,
    };
    Some(Document {
        time: day.map(|day| Time(day * 7 * DAY)),
        ..document.with_id(number.to_string())
    })
}

fn assert_counts(reader: &Reader, batch: &Batch) {
    assert_eq!(export(reader, Export::Counts).into_iter().collect::<BTreeSet<_>>(), batch.counts());
    let (status, view) = (reader.status().unwrap(), &reader.snapshot.view);
    assert_eq!(
        (status.documents as usize, status.snippets as usize, status.pairs),
        (batch.documents, batch.snippets, batch.names.len())
    );
    // Whatever the clusters are between refits, every kept pattern is in one and the vectors follow.
    let mut difference = batch.vectors(|_, pattern| view.dimensions.get(pattern).unwrap());
    let mut negated = Vec::new();
    view.vectors.for_each(|pair, dimensions, counts| {
        negated.extend(
            dimensions.iter().zip(counts).map(|(&dimension, count)| (pair, dimension, -count)),
        );
    });
    difference.add(&relflow_core::table::Table::of(negated));
    assert_eq!(difference.count_keys(), 0);
    let numbers: BTreeSet<_> = export(reader, Export::Clusters)
        .into_iter()
        .map(|row| row[1].parse::<u32>().unwrap())
        .collect();
    assert_eq!(numbers.len(), status.clusters);
}

fn groups(rows: impl Iterator<Item = (String, String)>) -> BTreeSet<BTreeSet<String>> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    rows.for_each(|(pattern, cluster)| _ = groups.entry(cluster).or_default().insert(pattern));
    groups.into_values().collect()
}

fn assert_refit(reader: &Reader, batch: &Batch, labels: &[Label]) {
    let (founders, model, points) = batch.refit(reader.snapshot.settings, labels);
    let clusters =
        export(reader, Export::Clusters).into_iter().map(|row| (row[0].clone(), row[1].clone()));
    assert_eq!(groups(clusters), groups(founders.into_iter()));
    let names = |pair| (&*batch.names[pair][0], &*batch.names[pair][1]);
    for (one, first) in points.iter().take(3) {
        for (other, second) in &points {
            let (found, distance) =
                (reader.sim(names(one), names(other)).unwrap(), model.distance(first, second));
            assert_eq!((found.distance, found.similarity), (distance, model.similarity(distance)));
        }
        let others = points.iter().filter(|(other, _)| other.link() != one.link());
        let best = others
            .map(|(_, point)| model.similarity(model.distance(first, point)))
            .reduce(f64::max);
        assert_eq!(
            reader.like(&[names(one)], 1).unwrap().first().map(|found| found.similarity),
            best
        );
    }
}

/// Takes an engine through `steps`, comparing as it goes, and returns its last state.
fn follow(steps: &[Step], workers: usize, profile: Profile, names: [&str; 6]) -> Reader {
    let folder = tempfile::tempdir().unwrap();
    // One worker runs as a command that exits does, which refits without assigning first.
    let options = |workers| if workers == 1 { manual(1).one_shot() } else { manual(workers) };
    let open = |workers| Engine::open(&folder, options(workers).profile(profile)).unwrap();
    let (mut engine, mut log, mut waiting) = (open(workers), Log::default(), Vec::new());
    let start = [Step::Watch(0), Step::Watch(1), Step::Watch(3)];
    for step in start.iter().chain(steps).chain([&Step::Refit]) {
        if let Some(version) = version(step, names) {
            waiting.push(version);
            continue;
        }
        log.versions.extend(waiting.iter().cloned());
        engine.ingest(waiting.drain(..)).unwrap();
        match *step {
            Step::Forget(number) => {
                let before = log.versions.len();
                log.versions.retain(|version| version.id != Some(number.to_string()));
                assert_eq!(engine.forget(&number.to_string()).is_ok(), log.versions.len() < before);
            }
            Step::Watch(name) => {
                log.watchlist.entities.push(Entity::new(names[name]));
                engine.watch(Watchlist::of([names[name]])).unwrap();
            }
            Step::Unwatch(name) => {
                log.watchlist.entities.retain(|entity| entity.name != names[name]);
                engine.unwatch(Watchlist::of([names[name]])).ok();
            }
            Step::Discover => {
                log.watchlist.discover ^= true;
                let change = if log.watchlist.discover { Engine::watch } else { Engine::unwatch };
                change(&engine, discovery()).unwrap();
            }
            Step::Label(a, b, relation) => {
                log.labels.retain(|label| (&*label.a, &*label.b) != (names[a], names[b]));
                log.labels.push(Label::new(names[a], names[b], relation.to_string()));
                engine.label(log.labels.last().cloned()).unwrap();
            }
            Step::Refit => engine.refit().unwrap(),
            Step::Restart(workers, saved) => {
                if saved {
                    engine.close().unwrap()
                } else {
                    drop(engine)
                }
                engine = open(workers);
            }
            _ => {}
        }
        let reader = engine.reader().unwrap();
        let batch = log.count(reader.snapshot.settings);
        assert_counts(&reader, &batch);
        if matches!(step, Step::Refit) {
            assert_refit(&reader, &batch, &log.labels);
        }
    }
    engine.close().unwrap();
    let reader =
        crate::engine::open_reader(folder.as_ref(), crate::engine::Options::default()).unwrap();
    assert_refit(&reader, &log.count(reader.snapshot.settings), &log.labels);
    reader
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_stream_on_any_workers_equals_one_batch(steps in steps(), is_paper in prop::bool::weighted(0.3)) {
        for workers in 1..=3 {
            follow(&steps, workers, if is_paper { Profile::Paper } else { Profile::Default }, NAMES);
        }
    }

    #[test]
    fn renaming_the_entities_changes_no_count(steps in steps()) {
        let [original, renamed] = [NAMES, OTHER_NAMES].map(|names| {
            let place = |name: &str| names.iter().position(|known| *known == name).map_or(name.into(), |at| at.to_string());
            let rows = export(&follow(&steps, 1, Profile::Default, names), Export::Counts);
            rows.iter().map(|row| row.iter().map(|cell| place(cell)).collect()).collect::<BTreeSet<Vec<_>>>()
        });
        prop_assert_eq!(original, renamed);
    }
}

fn discovery() -> Watchlist {
    let mut watchlist = Watchlist::default();
    watchlist.discover = true;
    watchlist
}
