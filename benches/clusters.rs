//! Algorithm 1 beside an unpruned inverted index.

mod common;

use common::{Corpus, report, timed};
use relflow::probes::{self, Pattern};
use rustc_hash::FxHashMap;

const THETA: f64 = 0.905;

/// Adds up the inner product with every cluster that shares a pair. `vectors` are in the
/// algorithm's order, over pairs numbered from 0. Gives each the place of its cluster's first.
fn unpruned(vectors: &[Vec<(usize, i32)>], pairs: usize) -> Vec<usize> {
    let mut postings = vec![Vec::<(u32, i32)>::new(); pairs];
    let mut founders = Vec::new();
    let mut squared_norms = Vec::<i64>::new();
    let mut dots = vec![0_i64; vectors.len()];
    let mut met = Vec::new();
    let assign = |(place, vector): (usize, &Vec<(usize, i32)>)| {
        for &(pair, count) in vector {
            for &(cluster, weight) in &postings[pair] {
                if dots[cluster as usize] == 0 {
                    met.push(cluster as usize);
                }
                dots[cluster as usize] += i64::from(count) * i64::from(weight);
            }
        }
        let squared_norm: i64 = vector.iter().map(|entry| i64::from(entry.1).pow(2)).sum();
        let mut best = 0;
        let mut top = 0.0;
        let mut shared = 0;
        for cluster in met.drain(..) {
            let dot = std::mem::take(&mut dots[cluster]);
            let score = (dot as f64).powi(2) / squared_norms[cluster] as f64;
            if score > top || (score == top && cluster < best) {
                best = cluster;
                top = score;
                shared = dot;
            }
        }
        if (top / squared_norm as f64).sqrt() <= THETA {
            best = founders.len();
            shared = 0;
            founders.push(place);
            squared_norms.push(0);
        }
        // |c + v|² = |c|² + |v|² + 2 c·v
        squared_norms[best] += squared_norm + 2 * shared;
        for &(pair, count) in vector {
            let posting = &mut postings[pair];
            match posting.binary_search_by_key(&(best as u32), |entry| entry.0) {
                Ok(at) => posting[at].1 += count,
                Err(at) => posting.insert(at, (best as u32, count)),
            }
        }
        founders[best]
    };
    vectors.iter().enumerate().map(assign).collect()
}

fn main() {
    let corpus = Corpus::asked(1_000_000);
    let folder = tempfile::tempdir().unwrap();
    let engine =
        probes::ingest_without_refit(folder.path(), &corpus.documents, &corpus.watched, 2).unwrap();
    let reader = engine.reader().unwrap();
    drop(engine);
    let (pruned, founder) = timed(|| probes::algorithm_1(&reader, THETA));

    let mut patterns = probes::patterns(&reader);
    let mut numbers = FxHashMap::default();
    let (plain, founders) = timed(|| {
        let total = |pattern: &Pattern| pattern.counts.iter().map(|entry| entry.1).sum::<i32>();
        patterns.sort_by_cached_key(|pattern| (-total(pattern), pattern.text.clone()));
        let mut number = |&(pair, count): &(u64, i32)| {
            let next = numbers.len();
            (*numbers.entry(pair).or_insert(next), count)
        };
        let vectors: Vec<_> =
            patterns.iter().map(|p| p.counts.iter().map(&mut number).collect()).collect();
        unpruned(&vectors, numbers.len())
    });
    assert!(
        patterns.iter().zip(founders).all(|(pattern, at)| founder(pattern.id) == patterns[at].id)
    );
    println!("{} patterns, in the same clusters either way", patterns.len());
    report("unpruned inverted index", plain, plain);
    report("Algorithm 1", pruned, plain);
}
