//! Ingest on one and two workers, beside a plain single-threaded batch count.
//!
//! `cargo bench` runs 200,000 generated snippets; `cargo bench -- 1000000` runs that many.

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use relflow::Document;
use relflow::internal::{Counting, Extractor, Matcher, Scanner, measure};
use rustc_hash::{FxHashMap, FxHashSet};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each figure is the best of this many runs.
const RUNS: usize = 3;

/// Snippets with Zipf-distributed pairs and words. One pair holds a twentieth of them, and pairs
/// and vocabulary grow with their number.
fn generate(snippets: usize) -> Vec<Document> {
    let mut random = ChaCha8Rng::seed_from_u64(2009);
    let zipf = |random: &mut ChaCha8Rng, size: f64| size.powf(random.random()) as usize;
    let (pairs, vocabulary) = (snippets / 5, 40.0 * (snippets as f64).sqrt());
    let document = |id: usize| {
        let pair = match random.random_range(0..20) {
            0 => 0,
            _ => 1 + (pairs as f64 * random.random::<f64>().powi(2)) as usize,
        };
        let mut words = |most: usize| {
            let length = random.random_range(0..=most);
            (0..length).map(|_| format!(" w{}", zipf(&mut random, vocabulary))).collect::<String>()
        };
        // Each pair leans to one of fifty relations, which have a word of their own.
        let text = format!("{} A{pair} r{}{} B{pair}{}.", words(8), pair % 50, words(6), words(8));
        Document::new(text)
            .with_pair(format!("A{pair}"), format!("B{pair}"))
            .with_id(id.to_string())
    };
    (0..snippets).map(document).collect()
}

/// The same counts from the same extractor, in hash maps. Returns the number of kept patterns.
fn count_plainly(documents: &[Document]) -> usize {
    let (matcher, mut scanner) = (Matcher::default(), Scanner::default());
    let mut extractor = Extractor::new(Counting::default());
    let (mut seen, mut counts) = (FxHashSet::default(), FxHashMap::<_, u32>::default());
    for document in documents {
        let pair = document.a.clone().zip(document.b.clone());
        for mention in
            scanner.mentions(&matcher, document.text.as_deref().unwrap_or(""), pair.as_ref())
        {
            let (link, mut snippet) = (mention.link(), mention.snippet);
            snippet.flipped ^= Some(&*mention.names[0].spelling) != document.a.as_deref();
            if seen.insert((link, snippet.wording())) {
                extractor.features(&snippet, |feature| {
                    *counts.entry((feature.id, link)).or_default() += 1
                });
            }
        }
    }
    let mut totals = FxHashMap::<_, u32>::default();
    counts.iter().for_each(|(&(feature, _), count)| *totals.entry(feature).or_default() += count);
    totals.iter().filter(|(feature, total)| feature.is_pattern() && **total >= 2).count()
}

/// The least time that `run` takes, and its last result.
fn best<R>(mut run: impl FnMut() -> R) -> (f64, R) {
    let mut timed = || {
        let start = Instant::now();
        let result = run();
        (start.elapsed().as_secs_f64(), result)
    };
    let least = (1..RUNS).map(|_| timed().0).fold(f64::MAX, f64::min);
    let (time, result) = timed();
    (time.min(least), result)
}

fn main() {
    let snippets = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(200_000);
    let documents = generate(snippets);
    let (plain, patterns) = best(|| count_plainly(&documents));
    let report = |what: &str, time: f64| {
        println!("{what:<44}{time:>8.2}{:>12.0}{:>10.2}", snippets as f64 / time, plain / time);
    };
    println!("{snippets} snippets, {patterns} kept patterns");
    println!("{:<44}{:>8}{:>12}{:>10}", "", "seconds", "snippets/s", "of plain");
    report("plain batch count, 1 thread", plain);
    for workers in [1, 2] {
        let (time, counted) = best(|| measure::count(&documents, workers).unwrap());
        assert_eq!(counted, patterns);
        report(&format!("extract and count, {workers} worker(s)"), time);
    }
    for workers in [1, 2] {
        let (time, _) = best(|| {
            let folder = tempfile::tempdir().unwrap();
            (measure::ingest(folder.path(), &documents, workers).unwrap(), folder)
        });
        report(&format!("ingest with store, {workers} worker(s)"), time);
    }
}
