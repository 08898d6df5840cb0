//! A large store in use: restarting, editing and querying it, beside building it anew.

mod common;

use std::time::Duration;

use common::{Corpus, quantile, relflow, report, timed};
use relflow::{Document, Engine, Options};

const EDITS: usize = 1000;
const QUERIES: usize = 300;

/// The `round`th lot of edits. Each gives one document the words of another, with its own names.
fn edits(documents: &[Document], round: usize) -> Vec<Document> {
    let edit = |at: usize| {
        let (mut own, other) = (documents[at].clone(), &documents[(at + 1) % documents.len()]);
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
    let (corpus, folder) = (Corpus::asked(1_000_000), tempfile::tempdir().unwrap());
    let (store, build) = corpus.build(folder.path());
    report("building the store", build.seconds, build.seconds);

    let reader = relflow::Reader::open(&store).unwrap();
    let given = corpus.documents.iter().filter_map(|d| d.a.clone().zip(d.b.clone()));
    let found = reader.clusters(QUERIES).into_iter().flat_map(|cluster| cluster.examples);
    let mut pairs: Vec<_> = given.chain(found.map(Into::into)).take(4 * QUERIES).collect();
    pairs.retain(|(a, b)| reader.sim((a, b), (a, b)).is_ok());
    drop(reader);
    let once = pairs.iter().take(9).map(|(a, b)| relflow(&store, &["like", a, b]).seconds);
    report("a one-shot `like`, median of 9", quantile(once, 0.5), build.seconds);

    let (restart, engine) = timed(|| {
        let engine = Engine::open(&store, Options::default()).unwrap();
        engine.ingest(edits(&corpus.documents, 0).pop()).and(engine.reader()).unwrap();
        engine
    });
    report("restarting, until an edit shows", restart, build.seconds);

    let lots = (1..=9).map(|round| {
        let edits = edits(&corpus.documents, round);
        timed(|| engine.ingest(edits).and(engine.reader()).unwrap()).0
    });
    report("1,000 edits until they show, median of 9", quantile(lots, 0.5), build.seconds);

    engine.refit().unwrap();
    // The checkpoint that follows a refit is no part of being idle.
    std::thread::sleep(Duration::from_secs_f64(build.seconds / 4.0));
    let like = |(a, b): &(String, String)| timed(|| engine.latest().like(&[(a, b)], 10).ok()).0;
    let idle = quantile(pairs.iter().take(QUERIES).map(like), 0.99);
    let busy = std::thread::scope(|scope| {
        let refit = scope.spawn(|| engine.refit().unwrap());
        let stream = scope.spawn(|| {
            for round in (10..).take_while(|_| !refit.is_finished()) {
                engine.ingest(edits(&corpus.documents, round)).and(engine.reader()).unwrap();
            }
            drop(refit);
        });
        let paced = |pair| {
            let seconds = like(pair);
            std::thread::sleep(Duration::from_secs_f64(seconds));
            seconds
        };
        pairs.iter().cycle().take_while(|_| !stream.is_finished()).map(paced).collect::<Vec<_>>()
    });
    let (queries, busy) = (busy.len(), quantile(busy, 0.99));
    println!("p99 of `like`: {idle:.3} s idle; {busy:.3} s in {queries} during ingest and a refit");
    println!("which is {:.2} times as long", busy / idle);
}
