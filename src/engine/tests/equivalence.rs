//! Stream equals batch: after every step of a random stream, the engine has what one pass over the
//! surviving documents gives.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use relflow_core::settings::Profile;
use relflow_core::table::Table;
use relflow_core::testing::seeded;
use relflow_text::{Entity, Watchlist};

use super::batch::{Batch, Log};
use super::steps::{ALIASES, NAMES, Names, OTHER_NAMES, Step, steps};
use super::{export, manual};
use crate::engine::command::LeaderCommand;
use crate::engine::refit::Depth;
use crate::engine::ticks::TICK_BYTES;
use crate::engine::tracker::MOVES_A_TICK;
use crate::engine::{Engine, Options, open_reader};
use crate::platform::locked;
use crate::query::{Export, Reader};
use crate::records::{Document, Label};
use crate::store::Usage;

/// Situations that the seeded streams must reach, or the test would say nothing about them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Case {
    PatternsCameDuringRefit,
    PatternsWentDuringRefit,
    NewAliasChangedCounts,
    RemovedAliasChangedCounts,
    CountedInSeveralTicks,
    AssignedInSeveralTicks,
    PatternsWereLeftOut,
    LayersWereSpilled,
}

/// An engine whose background refits finish only when they are let through a gate.
struct GatedEngine {
    engine: Engine,
    /// Lets one refit finish for each message. A one-shot engine has no background, and no gate.
    gate: Option<Sender<()>>,
    begun: Arc<AtomicUsize>,
    held: Option<HeldRefit>,
}

/// A refit that has taken its snapshot, and waits at the gate.
struct HeldRefit {
    done: Receiver<()>,
    /// The generation that it will replace.
    generation: u64,
    /// What its snapshot holds.
    batch: Batch,
}

impl GatedEngine {
    fn open(folder: &Path, workers: usize, profile: Profile) -> Self {
        // With three workers, some tables are spilled while the engine runs.
        let memory = if workers == 3 { "1MiB" } else { "auto" };
        let mut options =
            manual(workers).profile(profile).set("memory", memory).set("max_clustered", 150);
        let mut gate = None;
        if workers == 1 {
            // One worker runs as a command that exits does, which refits without assigning first.
            options = options.one_shot();
        } else {
            let (sender, receiver) = unbounded();
            options.leader.refit_gate = Some(receiver);
            gate = Some(sender);
        }
        let begun = options.leader.refits_begun.clone();
        Self { engine: Engine::open(folder, options).unwrap(), gate, begun, held: None }
    }

    fn let_one_refit_finish(&self) {
        if let Some(gate) = &self.gate {
            gate.send(()).unwrap();
        }
    }

    fn hold_refit(&mut self, log: &Log) {
        let (reply, done) = bounded(1);
        let begun = self.begun.load(Ordering::SeqCst);
        locked(&self.engine.writer).tell(LeaderCommand::Refit(Depth::Whole, reply)).unwrap();
        // It takes its snapshot once it has joined the names.
        while self.begun.load(Ordering::SeqCst) == begun {
            std::thread::yield_now();
        }
        let snapshot = self.engine.reader().unwrap().snapshot;
        let batch = log.count(snapshot.settings, &snapshot.view.names);
        self.held = Some(HeldRefit { done, generation: snapshot.generation.number, batch });
    }

    /// Lets the held refit finish, if there is one, and checks the state after the swap.
    fn finish_held_refit(&mut self, log: &Log, cases: &mut Vec<Case>) {
        let Some(held) = self.held.take() else { return };
        assert_eq!(self.engine.reader().unwrap().snapshot.generation.number, held.generation);
        self.let_one_refit_finish();
        held.done.recv().unwrap();

        let reader = self.engine.reader().unwrap();
        let generation = &reader.snapshot.generation;
        assert_eq!(generation.number, held.generation + 1);
        // The model is that of the old snapshot, while the clusters have caught up.
        assert_eq!(generation.snippets as usize, held.batch.snippets);
        let batch = log.count(reader.snapshot.settings, &reader.snapshot.view.names);
        assert_counts(&reader, &batch);

        if count_new_patterns(&held.batch, &batch) > 0 {
            cases.push(Case::PatternsCameDuringRefit);
        }
        if count_new_patterns(&batch, &held.batch) > 0 {
            cases.push(Case::PatternsWentDuringRefit);
        }
    }
}

fn count_new_patterns(old: &Batch, new: &Batch) -> usize {
    new.patterns.keys().filter(|pattern| !old.patterns.contains_key(*pattern)).count()
}

/// The surviving documents that fill a tick each, as id and text.
fn long_documents(log: &Log) -> BTreeSet<(Option<String>, String)> {
    let documents = log.surviving().into_iter();
    let texts = documents.map(|document| (document.id.clone(), document.body().to_string()));
    texts.filter(|(_, text)| text.len() >= TICK_BYTES).collect()
}

fn assert_counts(reader: &Reader, batch: &Batch) {
    assert_eq!(export(reader, Export::Counts).into_iter().collect::<BTreeSet<_>>(), batch.counts());
    let status = reader.status().unwrap();
    assert_eq!(
        (status.documents as usize, status.snippets as usize, status.pairs),
        (batch.documents, batch.snippets, batch.names.len())
    );

    // Whatever the clusters are between refits, the vectors follow. Only a store that is past
    // its limit may have patterns in none.
    let view = &reader.snapshot.view;
    let mut difference = batch.vectors(|_, pattern| view.dimensions.get(pattern));
    let mut negated = Vec::new();
    view.vectors.for_each(|pair, dimensions, counts| {
        for (&dimension, count) in dimensions.iter().zip(counts) {
            negated.push((pair, dimension, -count));
        }
    });
    difference.add(&Table::of(negated));
    assert_eq!(difference.count_keys(), 0);

    let clusters = clustered(reader);
    if reader.snapshot.settings.counting.profile == Profile::Paper {
        assert_eq!(clusters.len(), batch.patterns.len());
    }
    assert_eq!(status.patterns, batch.patterns.len());
    let numbers: BTreeSet<u32> = clusters.iter().map(|row| row[1].parse().unwrap()).collect();
    assert_eq!(numbers.len(), status.clusters);
}

/// The rows of `export clusters` that have a cluster.
fn clustered(reader: &Reader) -> Vec<Vec<String>> {
    export(reader, Export::Clusters).into_iter().filter(|row| row[1] != "null").collect()
}

/// The patterns of each cluster, whatever the clusters are called.
fn groups(rows: impl Iterator<Item = (String, String)>) -> BTreeSet<BTreeSet<String>> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for (pattern, cluster) in rows {
        groups.entry(cluster).or_default().insert(pattern);
    }
    groups.into_values().collect()
}

fn assert_refit(reader: &Reader, batch: &Batch, labels: &[Label]) {
    let (founders, model, points) = batch.refit(reader.snapshot.settings, labels);
    let clusters = clustered(reader).into_iter().map(|row| (row[0].clone(), row[1].clone()));
    assert_eq!(groups(clusters), groups(founders.into_iter()));

    let names = |pair| (&*batch.names[pair][0], &*batch.names[pair][1]);
    for (one, first) in points.iter().take(3) {
        for (other, second) in &points {
            let found = reader.sim(names(one), names(other)).unwrap();
            let distance = model.distance(first, second);
            assert_eq!((found.distance, found.similarity), (distance, model.similarity(distance)));
        }
        let others = points.iter().filter(|(other, _)| other.link() != one.link());
        let similarities = others.map(|(_, point)| model.similarity(model.distance(first, point)));
        let nearest = reader.like(&[names(one)], 1).unwrap();
        // Where the example has a fact, `like` turns other pairs into its direction.
        if !has_fact(reader, names(one)) {
            assert_eq!(
                nearest.first().map(|found| found.similarity),
                similarities.reduce(f64::max)
            );
        }
    }
}

fn has_fact(reader: &Reader, (a, b): (&str, &str)) -> bool {
    let facts = reader.summing();
    facts.of(reader.snapshot.pair(a, b).link()).iter().any(|fact| facts.is_listed(fact))
}

fn has_alias(log: &Log, thing: usize) -> bool {
    let mut aliases = log.watchlist.entities.iter().flat_map(|entity| &entity.aliases);
    aliases.any(|alias| alias == ALIASES[thing])
}

/// Makes the write that `step` stands for, if any, to both the engine and the batch version's log.
fn write(step: &Step, names: Names, engine: &Engine, log: &mut Log) {
    match *step {
        Step::Forget(number) => {
            let before = log.versions.len();
            log.versions.retain(|version| version.id != Some(number.to_string()));
            assert_eq!(engine.forget(&number.to_string()).is_ok(), log.versions.len() < before);
        }
        Step::Watch(thing) => {
            log.watchlist.entities.push(Entity::new(names[thing]));
            engine.watch(Watchlist::of([names[thing]])).unwrap();
        }
        Step::Unwatch(thing) => {
            log.watchlist.entities.retain(|entity| entity.name != names[thing]);
            engine.unwatch(Watchlist::of([names[thing]])).ok();
        }
        Step::ToggleAlias(thing) if has_alias(log, thing) => {
            for entity in &mut log.watchlist.entities {
                entity.aliases.retain(|alias| alias != ALIASES[thing]);
            }
            engine.unwatch(Watchlist::of([ALIASES[thing]])).unwrap();
        }
        Step::ToggleAlias(thing) => {
            let mut more = Watchlist::of([names[thing]]);
            more.entities[0].aliases.push(ALIASES[thing].into());
            log.watchlist.entities.push(more.entities[0].clone());
            engine.watch(more).unwrap();
        }
        Step::ToggleDiscovery => {
            log.watchlist.discover ^= true;
            let mut discovery = Watchlist::default();
            discovery.discover = true;
            let change = if log.watchlist.discover { Engine::watch } else { Engine::unwatch };
            change(engine, discovery).unwrap();
        }
        Step::Label(a, b, relation) => {
            log.labels.retain(|label| (&*label.a, &*label.b) != (names[a], names[b]));
            log.labels.push(Label::new(names[a], names[b], relation.to_string()));
            engine.label(log.labels.last().cloned()).unwrap();
        }
        _ => {}
    }
}

/// Takes an engine through `steps`, comparing as it goes. Returns its last state, and the cases
/// that it met.
fn follow(steps: &[Step], workers: usize, profile: Profile, names: Names) -> (Reader, Vec<Case>) {
    let folder = tempfile::tempdir().unwrap();
    let mut gated = GatedEngine::open(folder.path(), workers, profile);
    let settings = gated.engine.latest().snapshot.settings;
    let mut log = Log::default();
    let mut waiting = Vec::<Document>::new();
    let mut previous = log.count(settings, &Default::default());
    let mut cases = Vec::new();
    let mut has_restarted = false;

    let start = [Step::Watch(0), Step::Watch(1), Step::Watch(3)];
    for step in start.iter().chain(steps).chain([&Step::Refit]) {
        if let Some(version) = step.version(names) {
            waiting.push(version);
            continue;
        }
        let long_before = long_documents(&log);
        log.versions.extend(waiting.iter().cloned());
        gated.engine.ingest(waiting.drain(..)).unwrap();
        if long_documents(&log).difference(&long_before).count() > 1 {
            cases.push(Case::CountedInSeveralTicks);
        }

        let before_step = log.count(settings, &gated.engine.latest().snapshot.view.names);
        write(step, names, &gated.engine, &mut log);
        match *step {
            Step::Refit => {
                gated.finish_held_refit(&log, &mut cases);
                gated.let_one_refit_finish();
                gated.engine.refit().unwrap();
            }
            Step::ToggleHeldRefit if gated.held.is_some() => {
                gated.finish_held_refit(&log, &mut cases);
            }
            Step::ToggleHeldRefit if gated.gate.is_some() => gated.hold_refit(&log),
            // This abandons a held refit.
            Step::Restart(workers, saved) => {
                if saved {
                    gated.engine.close().unwrap();
                } else {
                    drop(gated.engine);
                }
                gated = GatedEngine::open(folder.path(), workers, profile);
            }
            _ => {}
        }

        let reader = gated.engine.reader().unwrap();
        let batch = log.count(settings, &reader.snapshot.view.names);
        assert_counts(&reader, &batch);
        if matches!(step, Step::Refit) {
            assert_refit(&reader, &batch, &log.labels);
        }

        if let Step::ToggleAlias(thing) = *step
            && batch.counts() != before_step.counts()
        {
            cases.push(match has_alias(&log, thing) {
                true => Case::NewAliasChangedCounts,
                false => Case::RemovedAliasChangedCounts,
            });
        }
        if matches!(step, Step::Epoch) && count_new_patterns(&previous, &batch) > MOVES_A_TICK {
            cases.push(Case::AssignedInSeveralTicks);
        }
        if clustered(&reader).len() < batch.patterns.len() {
            cases.push(Case::PatternsWereLeftOut);
        }
        let footprint = Usage::footprint(&reader.snapshot.view.evidence);
        if workers == 3 && !has_restarted && footprint.on_heap < footprint.bytes {
            cases.push(Case::LayersWereSpilled);
        }
        has_restarted |= matches!(step, Step::Restart(..));
        previous = batch;
    }

    gated.engine.close().unwrap();
    let reader = open_reader(folder.as_ref(), Options::default()).unwrap();
    assert_refit(&reader, &log.count(settings, &reader.snapshot.view.names), &log.labels);
    (reader, cases)
}

#[test]
fn any_stream_on_any_workers_equals_one_batch() {
    let met = RefCell::new(BTreeMap::<Case, usize>::new());
    let streams = (steps(), prop::bool::weighted(0.3));
    let outcome = TestRunner::new(seeded(12)).run(&streams, |(steps, is_paper)| {
        let profile = if is_paper { Profile::Paper } else { Profile::Default };
        for workers in 1..=3 {
            let (_, cases) = follow(&steps, workers, profile, NAMES);
            for case in cases {
                *met.borrow_mut().entry(case).or_default() += 1;
            }
        }
        Ok(())
    });
    outcome.unwrap();

    let met = met.into_inner();
    println!("{met:?}");
    for case in [
        Case::PatternsCameDuringRefit,
        Case::PatternsWentDuringRefit,
        Case::NewAliasChangedCounts,
        Case::RemovedAliasChangedCounts,
        Case::CountedInSeveralTicks,
        Case::AssignedInSeveralTicks,
        Case::PatternsWereLeftOut,
        Case::LayersWereSpilled,
    ] {
        assert!(met.contains_key(&case), "no stream reached {case:?}");
    }
}

/// The counts after `steps`, with each of `names` replaced by its place among them.
fn nameless_counts(steps: &[Step], names: Names) -> BTreeSet<Vec<String>> {
    let nameless = |cell: String| match names.iter().position(|name| *name == cell) {
        Some(place) => place.to_string(),
        None => cell,
    };
    let (reader, _) = follow(steps, 1, Profile::Default, names);
    let rows = export(&reader, Export::Counts);
    rows.into_iter().map(|row| row.into_iter().map(nameless).collect()).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn renaming_the_entities_changes_no_count(mut steps in steps()) {
        // Whether the finder takes a word for a name does depend on its spelling.
        steps.retain(|step| !matches!(step, Step::ToggleDiscovery));
        prop_assert_eq!(nameless_counts(&steps, NAMES), nameless_counts(&steps, OTHER_NAMES));
    }
}
