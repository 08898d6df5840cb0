//! Small writes to a large store, each as a command of its own, beside building the store.

mod common;

use common::process::relflow;
use common::{Corpus, quantile, report, write_lines};

const ROUNDS: usize = 5;

fn main() {
    let mut corpus = Corpus::asked(1_000_000);
    let folder = tempfile::tempdir().unwrap();
    let unseen = corpus.unseen();
    let (store, build) = corpus.build(folder.path());
    report("building the store", build.seconds, build.seconds);

    let file = folder.path().join("small.jsonl");
    let path = file.to_str().unwrap();
    let ingest = |round: usize| {
        write_lines(&file, [&unseen[round]]);
        relflow(&store, &["ingest", path]).seconds
    };
    report(
        "`ingest` of one document, median of 5",
        quantile((0..ROUNDS).map(ingest), 0.5),
        build.seconds,
    );

    // The last two words of a text seldom stand together elsewhere.
    let watch = |round: usize| {
        let text = corpus.documents[round].text.as_deref().unwrap_or_default();
        let name = text.trim_end_matches('.').split(' ').rev().take(2).collect::<Vec<_>>();
        relflow(&store, &["watch", "add", "--", &format!("{} {}", name[1], name[0])]).seconds
    };
    report(
        "`watch add` of a rare name, median of 5",
        quantile((0..ROUNDS).map(watch), 0.5),
        build.seconds,
    );
}
