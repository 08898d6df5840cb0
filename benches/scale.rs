//! Time and memory on ten times the input, and a refit with many labels.

mod common;

use common::process::relflow;
use common::{Corpus, quantile, timed, write_lines};
use relflow::probes;

/// The seconds up to the refit and of the refit; then those of the whole command, and its memory.
fn costs(corpus: &Corpus, folder: &std::path::Path) -> [f64; 4] {
    let (_, whole) = corpus.build(folder);
    let scratch = tempfile::tempdir().unwrap();
    let (counting, engine) = timed(|| {
        probes::ingest_without_refit(scratch.path(), &corpus.documents, &corpus.watched, 2).unwrap()
    });
    [counting, timed(|| engine.refit().unwrap()).0, whole.seconds, whole.gibibytes]
}

fn main() {
    let large = Corpus::asked(1_000_000);
    let folders = [(); 5].map(|()| tempfile::tempdir().unwrap());
    let small = large.tenth();
    // A run of a second or two is the one that chance moves most.
    let runs = folders.each_ref().map(|folder| costs(&small, folder.path()));
    let few: [f64; 4] = std::array::from_fn(|row| quantile(runs.map(|run| run[row]), 0.5));
    let many = costs(&large, tempfile::tempdir().unwrap().path());
    println!(
        "{:<28}{:>10}{:>10}{:>10}",
        "documents",
        small.documents.len(),
        large.documents.len(),
        10
    );
    let rows = [
        "seconds up to the refit",
        "seconds of the refit",
        "seconds of `ingest`",
        "peak GiB of heap",
    ];
    for (what, (few, many)) in rows.into_iter().zip(few.into_iter().zip(many)) {
        println!("{what:<28}{few:>10.2}{many:>10.2}{:>10.1}", many / few);
    }

    let file = folders[0].path().join("labels.jsonl");
    let store = folders[0].path().join("store");
    for labels in [small.labels.len() / 5, small.labels.len()].into_iter().filter(|&n| n > 0) {
        write_lines(&file, &small.labels[..labels]);
        let cost = relflow(&store, &["label", file.to_str().unwrap()]);
        println!(
            "{labels} labels on the smaller: {:.1} s, {:.2} GiB",
            cost.seconds, cost.gibibytes
        );
    }
}
