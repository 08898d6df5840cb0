//! A large store in use: restarting, editing and querying it, beside building it anew.

mod common;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use common::{Corpus, quantile, relflow, report, timed};
use relflow::{Document, Engine, Options};

const EDITS: usize = 1000;
const QUERIES: usize = 200;

/// The `round`th lot of edits. Each gives one document the words of one of `others`, with its own
/// names.
fn edits(documents: &[Document], others: &[Document], round: usize) -> Vec<Document> {
    let edit = |at: usize| {
        let mut own = documents[at].clone();
        let other = &others[(at + 1) % others.len()];
        let mut text = format!("Edit {round}: {}", other.text.as_deref().unwrap_or_default());
        for (theirs, ours) in other.a.iter().chain(&other.b).zip(own.a.iter().chain(&own.b)) {
            text = text.replace(theirs, ours);
        }
        own.text = Some(text);
        own
    };
    (round * EDITS..).take(EDITS).map(|at| edit(at * 7919 % documents.len())).collect()
}

fn main() {
    let mut corpus = Corpus::asked(1_000_000);
    let folder = tempfile::tempdir().unwrap();
    let unseen = corpus.unseen();
    let (store, build) = corpus.build(folder.path());
    let documents = &corpus.documents;
    report("building the store", build.seconds, build.seconds);

    let reader = relflow::Reader::open(&store).unwrap();
    let given = documents.iter().filter_map(|d| d.a.clone().zip(d.b.clone()));
    let found = reader.clusters(QUERIES).into_iter().flat_map(|cluster| cluster.examples);
    let mut pairs: Vec<_> = given.chain(found.map(Into::into)).take(4 * QUERIES).collect();
    pairs.retain(|(a, b)| reader.sim((a, b), (a, b)).is_ok());
    drop(reader);
    let once = pairs.iter().take(9).map(|(a, b)| relflow(&store, &["like", a, b]).seconds);
    report("a one-shot `like`, median of 9", quantile(once, 0.5), build.seconds);

    let (restart, engine) = timed(|| {
        let engine = Engine::open(&store, Options::default()).unwrap();
        engine.ingest(edits(documents, &unseen, 0).pop()).and(engine.reader()).unwrap();
        engine
    });
    report("restarting, until an edit shows", restart, build.seconds);

    let edit = |others: &[Document], round| {
        let edits = edits(documents, others, round);
        timed(|| engine.ingest(edits).and(engine.reader()).unwrap()).0
    };
    let median = quantile((1..=9).map(|round| edit(&unseen, round)), 0.5);
    report("1,000 edits until they show, median of 9", median, build.seconds);
    // Every pattern of a copied text is seen a second time, so all come to be kept and clustered.
    let median = quantile((10..=18).map(|round| edit(documents, round)), 0.5);
    report("the same, each copying a stored text", median, build.seconds);

    engine.refit().unwrap();
    // The checkpoint that follows a refit is no part of being idle.
    std::thread::sleep(Duration::from_secs_f64(build.seconds / 4.0));
    let like = |(a, b): &(String, String)| timed(|| engine.latest().like(&[(a, b)], 10).ok()).0;
    let paced = |pair| {
        let seconds = like(pair);
        std::thread::sleep(Duration::from_secs_f64(seconds / 4.0));
        seconds
    };
    let p99 = || quantile(pairs.iter().take(QUERIES).map(paced), 0.99);
    let idle = p99();
    let is_busy = AtomicBool::new(true);
    let rounds = || (19..).take_while(|_| is_busy.load(Relaxed));
    let busy = std::thread::scope(|scope| {
        scope.spawn(|| {
            for _ in rounds() {
                engine.refit().unwrap();
            }
        });
        scope.spawn(|| {
            for round in rounds() {
                edit(&unseen, round);
            }
        });
        let busy = p99();
        is_busy.store(false, Relaxed);
        busy
    });
    println!("p99 of `like`: {idle:.3} s idle, and {busy:.3} s during ingest and refits");
    println!("which is {:.2} times as long", busy / idle);
}
