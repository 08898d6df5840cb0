//! A large store in use: restarting and editing it, beside building it anew.

mod common;

use common::{Corpus, edits, quantile, report, timed};
use relflow::{Document, Engine, Options};

const EDITS: usize = 1000;

fn main() {
    let mut corpus = Corpus::asked(1_000_000);
    let folder = tempfile::tempdir().unwrap();
    let unseen = corpus.unseen();
    let (store, build) = corpus.build(folder.path());
    let documents = &corpus.documents;
    report("building the store", build.seconds, build.seconds);

    let (restart, engine) = timed(|| {
        let engine = Engine::open(&store, Options::default()).unwrap();
        engine.ingest(edits(documents, &unseen, 1, 0)).and(engine.reader()).unwrap();
        engine
    });
    report("restarting, until an edit shows", restart, build.seconds);

    let edit = |others: &[Document], round| {
        let edits = edits(documents, others, EDITS, round);
        timed(|| engine.ingest(edits).and(engine.reader()).unwrap()).0
    };
    let median = quantile((1..=9).map(|round| edit(&unseen, round)), 0.5);
    report("1,000 edits until they show, median of 9", median, build.seconds);
    // Every pattern of a copied text is seen a second time, so all come to be kept.
    let median = quantile((10..=18).map(|round| edit(documents, round)), 0.5);
    report("the same, each copying a stored text", median, build.seconds);
}
