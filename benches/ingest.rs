//! Extracting and counting on one and two workers, beside a plain batch count on one thread and
//! differential's own arrangement.

mod common;

use common::{Corpus, report, timed};
use differential_dataflow::input::InputSession;
use differential_dataflow::trace::TraceReader;
use relflow::probes;
use relflow::probes::{Edition, EditionScanner};
use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::Counting;
use relflow_core::table::by_hash;
use relflow_core::validity::Validity;
use relflow_text::{Extractor, Matcher, Standing};
use timely::dataflow::operators::Probe;
use timely::progress::frontier::AntichainRef;

/// The plain count deals its entries into this many parts, each of which it sorts in the caches.
const PARTS: usize = 1024;

/// The documents are this many ticks, about as the engine takes them.
const TICKS: usize = 16;

/// Gives each feature of each snippet that counts, with its pair.
fn extract(corpus: &Corpus, mut each: impl FnMut(FeatureId, PairId)) {
    let matcher = Matcher::new(corpus.watched.clone());
    let counting = Counting::default();
    let mut scanner = EditionScanner::default();
    let mut snippets = Vec::new();
    for document in &corpus.documents {
        let edition = Edition::new(0, document, Validity::current(None));
        for mention in scanner.read(&matcher, &edition).pairs {
            let orders = [
                (mention.link(), mention.snippet.clone()),
                (mention.link().reverse(), mention.snippet.mirrored()),
            ];
            for ((pair, snippet), standing) in orders.into_iter().zip(mention.standing) {
                if standing != Standing::Uncounted {
                    snippets.push(((pair, snippet.wording()), snippet, standing));
                }
            }
        }
    }
    snippets.sort_unstable();
    snippets.dedup_by_key(|(key, _, _)| *key);

    let mut extractor = Extractor::new(counting);
    for of_pair in snippets.chunk_by(|one, other| one.0.0 == other.0.0) {
        if of_pair.len() >= counting.min_snippets as usize || of_pair[0].2 == Standing::Watched {
            for ((pair, _), snippet, _) in of_pair {
                extractor.features(snippet, |feature| each(feature.id, *pair));
            }
        }
    }
}

/// Only indexes the features, in the arrangement that differential's `join` and `reduce` would need.
fn arrange(corpus: &Corpus) {
    let mut features = Vec::new();
    extract(corpus, |feature, pair| features.push((feature.0, pair.0)));
    timely::execute_directly(move |worker| {
        let mut input = InputSession::<u32, _, i32>::new();
        let (probe, mut trace) = worker.dataflow(|scope| {
            let arranged = input.to_collection(scope).arrange_by_key();
            (arranged.stream.probe().0, arranged.trace)
        });
        for (tick, next) in features.chunks(features.len().div_ceil(TICKS)).zip(1..) {
            tick.iter().for_each(|&feature| input.update(feature, 1));
            input.advance_to(next);
            input.flush();
            worker.step_while(|| probe.less_than(&next));
            trace.set_logical_compaction(AntichainRef::new(&[next]));
            trace.set_physical_compaction(AntichainRef::new(&[next]));
        }
    });
}

/// The same counts from the same extractor, by sorting. Returns the number of kept patterns.
fn count_plainly(corpus: &Corpus) -> usize {
    let mut parts = vec![Vec::new(); PARTS];
    extract(corpus, |feature, pair| parts[(feature.0 >> 54) as usize].push((feature, pair)));
    let mut spare = Vec::new();
    let mut counts = Vec::new();
    let mut patterns = 0;
    for mut part in parts {
        by_hash(&mut part, &mut spare, |entry| entry.0.0, |entry| *entry);
        for row in part.chunk_by(|one, other| one.0 == other.0).filter(|row| row.len() > 1) {
            // A pattern needs two occurrences, and any other feature two pairs.
            if row[0].0.is_pattern() || row[0] != row[row.len() - 1] {
                patterns += usize::from(row[0].0.is_pattern());
                let same = row.chunk_by(|one, other| one == other);
                counts.extend(same.map(|same| (same[0].0, same[0].1, same.len() as u32)));
            }
        }
    }
    std::hint::black_box(counts);
    patterns
}

fn main() {
    let corpus = Corpus::asked(1_000_000);
    let documents = &corpus.documents;
    let watched = &corpus.watched;
    let round = || {
        let (plain, patterns) = timed(|| count_plainly(&corpus));
        let [one, two] = [1, 2].map(|workers| {
            let (seconds, counted) = timed(|| probes::count(documents, watched, workers).unwrap());
            assert_eq!(counted, patterns);
            seconds
        });
        let folder = tempfile::tempdir().unwrap();
        let ingest = || probes::ingest_without_refit(folder.path(), documents, watched, 2).unwrap();
        let (stored, _) = timed(ingest);
        [plain, one, two, stored, timed(|| arrange(&corpus)).0]
    };
    let rounds = [(); 2].map(|()| round());
    let [plain, one, two, stored, arranged] =
        std::array::from_fn(|row| rounds[0][row].min(rounds[1][row]));
    println!("{} documents; the better of two runs, and its speed", documents.len());
    report("plain batch count, 1 thread", plain, plain);
    report("extract and count, 1 worker, against plain", one, plain);
    report("extract and count, 2 workers, against 1", two, one);
    report("ingest up to the refit, 2 workers, against plain", stored, plain);
    report("extract and only arrange in differential, against 1", arranged, one);
}
