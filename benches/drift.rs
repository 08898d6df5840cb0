//! What asking for findings costs, beside testing every pair.

mod common;

use common::{Corpus, fastest, report};
use relflow::{DriftFilter, Reader, Time};

const SNIPPETS: usize = 200_000;
const ROUNDS: usize = 3;

/// The generated snippets are spread over this many days.
const DAYS: usize = 1000;

fn main() {
    let mut corpus = Corpus::asked(SNIPPETS);
    let first: jiff::civil::Date = "2020-01-01".parse().unwrap();
    let days: Vec<_> = first.series(jiff::Span::new().days(1)).take(DAYS).collect();
    let count = corpus.documents.len();
    for (place, document) in corpus.documents.iter_mut().enumerate() {
        document.time = document.time.or(Some(Time::midnight(days[place * DAYS / count])));
    }
    let folder = tempfile::tempdir().unwrap();
    let (store, _) = corpus.build(folder.path());
    let reader = Reader::open(&store).unwrap();

    // The strongest finding's day gives a question with a small answer.
    let findings = reader.drift(&DriftFilter::default()).unwrap();
    let mut one_day = DriftFilter::default();
    one_day.since = Some(findings[0].time);
    one_day.until = one_day.since;
    // What the refit kept holds only for the store's own sensitivity.
    let mut untested = DriftFilter::default();
    untested.sensitivity = Some(0.004);

    let ask = |filter: &DriftFilter| fastest(ROUNDS, || reader.drift(filter).unwrap());
    let anew = ask(&untested);
    println!("{count} documents; the best of {ROUNDS} runs, and its speed");
    report("testing every pair, and all findings", anew, anew);
    report(&format!("all {} kept findings", findings.len()), ask(&DriftFilter::default()), anew);
    let few = reader.drift(&one_day).unwrap().len();
    report(&format!("the {few} of one day"), ask(&one_day), anew);
}
