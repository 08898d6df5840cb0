//! How far the incremental assignment strays from Algorithm 1 between refits.
//!
//! A store is refitted, grows by some share in ten epochs, and is compared with itself after
//! another refit. Each of five folds of the labels is held out in turn, in each of a few orders
//! of the documents.

mod common;

use common::Corpus;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use relflow::{Engine, Label, Options, Reader, probes};
use rustc_hash::FxHashMap;

const FOLDS: usize = 5;
const ORDERS: usize = 2;

/// The overlap of each pattern's cluster in one reader with its cluster in the other, as a share
/// of their union, averaged over the patterns.
fn agreement(readers: [&Reader; 2]) -> f64 {
    let [one, other] = readers.map(probes::patterns);
    let both = || one.iter().zip(&other).map(|(a, b)| [Some(a.cluster), Some(b.cluster)]);
    let mut sizes = FxHashMap::<_, f64>::default();
    for key in both().flat_map(|[a, b]| [[a, b], [a, None], [None, b]]) {
        *sizes.entry(key).or_default() += 1.0;
    }
    let overlap = |[a, b]: [Option<u64>; 2]| {
        sizes[&[a, b]] / (sizes[&[a, None]] + sizes[&[None, b]] - sizes[&[a, b]])
    };
    both().map(overlap).sum::<f64>() / one.len() as f64
}

fn accuracy(reader: &Reader, labels: &[Label]) -> f64 {
    let is_right = |label: &&Label| {
        reader.classify(&label.a, &label.b).unwrap().relation.as_ref() == Some(&label.relation)
    };
    labels.iter().filter(is_right).count() as f64 / labels.len() as f64
}

/// The agreement, and the accuracy before and after the second refit.
fn trial(corpus: &Corpus, growth: f64, fold: usize) -> [f64; 3] {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::open(&folder, Options::default().set("auto_refit", false)).unwrap();
    let labels = |held: bool| {
        let chosen = corpus.labels.iter().zip(0..).filter(|(_, at)| (at % FOLDS == fold) == held);
        chosen.map(|(label, _)| label.clone()).collect::<Vec<_>>()
    };
    let (first, later) =
        corpus.documents.split_at((corpus.documents.len() as f64 / (1.0 + growth)) as usize);
    engine.watch(corpus.watched.clone()).and(engine.label(labels(false))).unwrap();
    engine.ingest(first.to_vec()).and(engine.refit()).unwrap();
    for epoch in later.chunks(later.len().div_ceil(10)) {
        engine.ingest(epoch.to_vec()).and(engine.reader()).unwrap();
    }
    let strayed = engine.reader().unwrap();
    let exact = engine.refit().and(engine.reader()).unwrap();
    let [before, after] = [&strayed, &exact].map(|reader| accuracy(reader, &labels(true)));
    [agreement([&strayed, &exact]), before, after]
}

fn main() {
    let mut corpus = Corpus::asked(3000);
    assert!(!corpus.labels.is_empty(), "give the labels' file after the documents'");
    println!("growth  agreement  accuracy  after a refit");
    for growth in [0.02, 0.05, 0.1, 0.25, 1.0] {
        let mut means = [0.0; 3];
        for run in 0..FOLDS * ORDERS {
            corpus.documents.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(run as u64));
            let figures = means.iter_mut().zip(trial(&corpus, growth, run % FOLDS));
            for (mean, figure) in figures {
                *mean += figure / (FOLDS * ORDERS) as f64;
            }
        }
        println!("{growth:>6.2}{:>11.3}{:>10.3}{:>15.3}", means[0], means[1], means[2]);
    }
}
