//! Stream equals batch for names and facts: an engine that is taken through edits, corrections,
//! lessons and restarts ends where a new store does that is given the outcome all at once.

use std::cell::Cell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use relflow_core::id::PairId;
use relflow_core::name_type::NameType;
use relflow_core::table::SHARDS;
use relflow_core::testing::seeded;
use relflow_core::time::{DAY, Time};
use relflow_facts::{Claim, FactStatus};
use relflow_text::{Correction, Corrections, Watchlist};
use serde_json::{Value, json};

use super::batch::Log;
use super::{export, manual};
use crate::engine::Engine;
use crate::query::{Export, FactFilter, NameFilter, Reader};
use crate::records::{Document, FactVerdict, Label, LabelSet};
use crate::store::{Lock, Store};
use crate::view::{Claims, ClaimsBuilder, Snapshot};

/// Some are one name by their spelling, some once a refit joins them, and some only once merged.
const COMPANIES: [&str; 8] =
    ["Acme", "Acme Inc", "Globex Corp", "Globex AG", "Hoo-Lix", "HooLix", "Wayne", "Wayne Group"];
const PEOPLE: [&str; 5] = ["Anna Rask", "Ivo Rask", "Mr Rask", "Peter Dahl", "Mr Dahl"];

/// A and B are companies, and P is a person.
const SENTENCES: [&str; 8] = [
    "{A} bought {B}.",
    "{A} agreed to buy {B}.",
    "{B} was acquired by {A}.",
    "{A} dropped its bid for {B}.",
    "{A} sold {B}.",
    "{A} sued {B}.",
    "{P} is the chief executive of {A}. He founded {B}.",
    "{A} named {P} as CEO. The company bought {B}.",
];

#[derive(Clone, Debug)]
enum Step {
    Write(Document),
    Correct(Correction),
    /// Takes back the oldest correction.
    Undo,
    Watch(&'static str),
    Label(Label),
    /// Decides on the fact at this place in the table.
    Decide(usize, FactVerdict),
    Refit,
    Restart(usize),
}

fn company() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&COMPANIES[..])
}

fn document() -> impl Strategy<Value = Document> {
    let sentence = prop::sample::select(&SENTENCES[..]);
    let sentence = (sentence, company(), company(), prop::sample::select(&PEOPLE[..]))
        .prop_map(|(text, a, b, p)| text.replace("{A}", a).replace("{B}", b).replace("{P}", p));
    let text = prop::option::weighted(0.85, prop::collection::vec(sentence, 1..4));
    (0..10_u8, prop::option::weighted(0.9, 0..9_i64), text).prop_map(|(id, day, text)| {
        let document = text.map_or(Document::deletion(""), |text| Document::new(text.join(" ")));
        Document { time: day.map(|day| Time(day * 100 * DAY)), ..document.with_id(id.to_string()) }
    })
}

fn correction() -> impl Strategy<Value = Correction> {
    (0..6_u8, company(), company()).prop_map(|(kind, one, other)| match kind {
        0 => Correction::Split { name: "Acme".into(), alias: "Acme Inc".into() },
        1 => Correction::Ignore { name: one.into() },
        2 => Correction::Type { name: one.into(), name_type: NameType::Place },
        3 => Correction::Split { name: "HooLix".into(), alias: "Hoo-Lix".into() },
        _ => Correction::Merge { keep: one.into(), other: other.into() },
    })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let relation = prop::sample::select(&["acquirer", "sued", "none"][..]);
    let verdict = prop::sample::select(&[FactVerdict::Confirmed, FactVerdict::Rejected][..]);
    let step = prop_oneof![
        20 => document().prop_map(Step::Write),
        4 => correction().prop_map(Step::Correct),
        1 => Just(Step::Undo),
        1 => company().prop_map(Step::Watch),
        2 => (company(), company(), relation).prop_map(|(a, b, name)| Step::Label(Label::new(a, b, name))),
        1 => (0..4_usize, verdict).prop_map(|(place, verdict)| Step::Decide(place, verdict)),
        3 => Just(Step::Refit),
        1 => (1..4_usize).prop_map(Step::Restart),
    ];
    prop::collection::vec(step, 20..50)
}

/// The claims of all the evidence, weighed at once.
fn claims_in_batch(snapshot: &Snapshot) -> Claims {
    let mut claims = ClaimsBuilder::default();
    for shard in 0..SHARDS {
        let add = |names, claim, count| claims.add(names, claim, count);
        snapshot.view.claim(&snapshot.view, shard, &snapshot.generation.facts, add);
    }
    claims.finish()
}

fn rows(claims: &Claims) -> BTreeSet<(PairId, Claim, i32)> {
    let row =
        |link| claims.by_link.row(link).into_iter().map(move |entry| (link, entry.0, entry.1));
    claims.links().into_iter().flat_map(row).collect()
}

/// Takes `step`. Some are refused, such as a merge of a name with itself, and change nothing.
fn take(step: &Step, engine: &Engine, log: &mut Log) {
    let reader = engine.reader().unwrap();
    match step.clone() {
        Step::Write(document) => {
            log.versions.push(document.clone());
            engine.ingest([document]).unwrap();
        }
        Step::Correct(correction) => _ = engine.correct([correction]),
        Step::Undo => {
            let oldest = reader.snapshot.rules.corrections.iter().next().cloned();
            engine.uncorrect(oldest).unwrap();
        }
        Step::Watch(name) => _ = engine.watch(Watchlist::of([name])),
        Step::Label(label) => _ = engine.add_labels([label]),
        Step::Decide(place, verdict) => {
            if let Some(fact) = reader.facts(&FactFilter::default(), 9, 0).unwrap().get(place) {
                engine.decide(&fact.id, Some(verdict)).unwrap();
            }
        }
        Step::Refit => engine.refit().unwrap(),
        Step::Restart(_) => {}
    }
}

/// The state after `steps` and a refit, and the documents that were written.
fn follow(steps: &[Step], folder: &tempfile::TempDir) -> (Reader, Log) {
    let mut engine = Engine::open(folder, manual(2)).unwrap();
    let mut discovery = Watchlist::default();
    discovery.discover = true;
    engine.watch(discovery).unwrap();
    let starters = LabelSet::of_starters(&["acquirer", "chief_executive"]).unwrap();
    engine.teach(starters, false).unwrap();

    let mut log = Log::default();
    for step in [&Step::Refit].into_iter().chain(steps).chain([&Step::Refit]) {
        take(step, &engine, &mut log);
        if let Step::Restart(workers) = *step {
            engine.close().unwrap();
            engine = Engine::open(folder, manual(workers)).unwrap();
        }
        // The claims that the workers kept up are those of one weighing of all the evidence.
        let snapshot = engine.reader().unwrap().snapshot;
        let read_at_once = claims_in_batch(&snapshot);
        assert_eq!(rows(&snapshot.view.claims), rows(&read_at_once), "after {step:?}");
    }
    (engine.reader().unwrap(), log)
}

/// A new store with the rules and lessons of `model`, that reads `documents` in one write.
fn rebuild(model: &Reader, documents: Vec<Document>, folder: &tempfile::TempDir) -> Reader {
    let lock = Lock::take(folder.path()).unwrap();
    let store = Store::for_writing(&lock).unwrap();
    let source = model.log();
    store.put(&source.get::<Watchlist>().unwrap()).unwrap();
    store.put(&source.get::<Corrections>().unwrap()).unwrap();
    store.put(&source.get::<LabelSet>().unwrap()).unwrap();
    drop((store, lock));
    let engine = Engine::open(folder, manual(1)).unwrap();
    engine.ingest(documents).unwrap();
    engine.refit().unwrap();
    engine.reader().unwrap()
}

/// Every fact, however doubtful, with all its sentences.
fn facts(reader: &Reader, statuses: &[FactStatus]) -> Vec<Value> {
    let filter = FactFilter {
        min_confidence: Some(0.0),
        statuses: statuses.to_vec(),
        ..FactFilter::default()
    };
    reader.facts(&filter, usize::MAX, usize::MAX).unwrap().iter().map(|fact| json!(fact)).collect()
}

fn assert_same_names(one: &Reader, other: &Reader) {
    let all = NameFilter::default();
    assert_eq!(one.names(&all, usize::MAX), other.names(&all, usize::MAX));
    for what in [Export::Mentions, Export::Counts] {
        let sorted = |reader| export(reader, what).into_iter().collect::<BTreeSet<_>>();
        assert_eq!(sorted(one), sorted(other));
    }
}

#[test]
fn names_and_facts_after_any_stream_are_those_of_one_batch() {
    let (compared, joined) = (Cell::new(0), Cell::new(0));
    let outcome = TestRunner::new(seeded(16)).run(&steps(), |steps| {
        let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let (streamed, log) = follow(&steps, &folders[0]);

        let with_history = rebuild(&streamed, log.versions.clone(), &folders[1]);
        assert_same_names(&streamed, &with_history);
        for statuses in [&[][..], &[FactStatus::Withdrawn]] {
            assert_eq!(facts(&streamed, statuses), facts(&with_history, statuses));
        }

        // Dates and statuses come from history, but what is stated and how surely does not.
        let surviving = log.surviving().into_iter().cloned().collect();
        let without_history = rebuild(&streamed, surviving, &folders[2]);
        assert_same_names(&streamed, &without_history);
        let stated = |reader| {
            let keys = ["a", "relation", "b", "confidence", "documents", "verdict"];
            let facts = facts(reader, &[]).into_iter();
            facts.map(|fact| keys.map(|key| fact[key].to_string())).collect::<BTreeSet<_>>()
        };
        assert_eq!(stated(&streamed), stated(&without_history));
        compared.set(compared.get() + stated(&streamed).len());
        let names = streamed.names(&NameFilter::default(), usize::MAX);
        joined.set(joined.get() + names.iter().map(|name| name.joined.len()).sum::<usize>());
        Ok(())
    });
    outcome.unwrap();
    assert!(compared.get() > 50, "only {} facts were compared", compared.get());
    assert!(joined.get() > 8, "only {} joins were compared", joined.get());
}
