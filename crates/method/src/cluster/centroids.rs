//! Cluster centroids, with an index that finds the nearest one above θ exactly.
//!
//! Pairs have ranks, the rarest highest. A centroid is indexed under its highest-ranked pairs
//! until the rest has at most θ of its length; a pattern probes likewise. By Cauchy–Schwarz, two
//! vectors with a cosine above θ then meet under the first pair they share. Most that meet are
//! told apart without reading the centroid: short ones by the bits of a [`Sketch`], long ones by how
//! little they share in the indexed part. The deciding sums are integers, so no result depends on
//! the order of ranks.

use std::hint::select_unpredictable;

use super::centroid::{Centroid, Weight, square};

/// A centroid with more pairs than this is too long to read whenever it changes.
const FEW: usize = 64;

/// What the index knows of a centroid.
#[derive(Clone, Copy, Default)]
struct Sketch {
    /// A bit for each of its ranks, by their hash.
    bits: u64,
    /// The most of those bits that a match can lack; any number, once one stands for no rank.
    spare: u16,
    /// The share of its length that is not indexed, in 65,535ths.
    hidden: u16,
    length: f32,
}

/// Whether `next` is indexed or probed, with `rest` of the squared length `mass` still to go.
/// Light weights are taken beyond need: they cost little, and tighten the bound on what is left.
#[inline]
fn is_exposed(next: Weight, rest: f64, mass: f64, share: f64) -> bool {
    rest > share * mass || (rest > 0.9 * share * mass && 12.0 * (square(next.count) as f64) < mass)
}

#[inline]
fn bit(rank: u32) -> u64 {
    1 << (rank.wrapping_mul(0x9e37_79b1) >> 26)
}

/// The centroids of all clusters, numbered by age.
pub struct Centroids {
    theta: f64,
    all: Vec<Centroid>,
    sketches: Vec<Sketch>,
    /// For each rank, the clusters indexed under it, with their counts there.
    postings: Vec<Vec<(u32, i32)>>,
    /// Zeros, but for the vector that is being searched for.
    dense: Vec<i32>,
    /// Clusters that a search has met, each with a part of its inner product.
    hits: Vec<(u32, f32)>,
    /// How many weights have been read or written.
    pub work: u64,
}

impl Centroids {
    /// No clusters yet.
    pub fn new(theta: f64) -> Self {
        let (all, sketches, postings, dense, hits) = Default::default();
        Self { theta, all, sketches, postings, dense, hits, work: 0 }
    }

    /// Makes room for so many more clusters.
    pub fn reserve(&mut self, clusters: usize) {
        self.all.reserve(clusters);
        self.sketches.reserve(clusters);
    }

    /// θ², a hair lower so that rounding never prunes a true match.
    fn share(&self) -> f64 {
        self.theta.powi(2) * (1.0 - 1e-9)
    }

    /// Makes an empty cluster.
    pub fn found(&mut self) -> u32 {
        self.all.push(Centroid::new());
        self.sketches.push(Sketch::default());
        self.all.len() as u32 - 1
    }

    /// Whether no pattern is left in `cluster`.
    pub fn is_empty(&self, cluster: u32) -> bool {
        self.all[cluster as usize].mass == 0
    }

    fn cover(&mut self, vector: &[Weight]) {
        let ranks = vector.iter().map(|weight| weight.rank as usize + 1).max().unwrap_or(0);
        self.postings.resize_with(ranks.max(self.postings.len()), Vec::new);
        self.dense.resize(self.postings.len(), 0);
    }

    /// Has the processor fetch, many at once, what adding these vectors to these clusters will
    /// read. The searches for their ranks go in step, so that none waits for another.
    pub fn fetch<'a>(&self, additions: impl Iterator<Item = (u32, &'a [Weight])>) {
        let (mut searches, mut bits) = (Vec::new(), 0);
        for (cluster, vector) in additions {
            let weights = self.all[cluster as usize].first_stretch();
            searches.extend(vector.iter().map(|weight| (weights, weight.rank)));
            bits ^= self.sketches[cluster as usize].bits;
        }
        while !searches.is_empty() {
            searches.retain(|(weights, _)| !weights.is_empty());
            for (weights, rank) in &mut searches {
                let (before, rest) = weights.split_at(weights.len() / 2);
                *weights = select_unpredictable(rest[0].rank > *rank, &rest[1..], before);
            }
            std::hint::black_box((&searches, bits));
        }
    }

    /// The same for the start of what searching for `vectors` will read.
    pub fn fetch_postings<'a>(&self, vectors: impl Iterator<Item = &'a [Weight]>) {
        let rarest = vectors.flat_map(|vector| vector.iter().take(2));
        let postings = rarest.filter_map(|weight| self.postings.get(weight.rank as usize));
        let ends = postings.filter_map(|posting| Some(posting.first()?.0 ^ posting.last()?.0));
        std::hint::black_box(ends.fold(0, |sum, ends| sum ^ ends));
    }

    /// Adds `vector`, whose counts may be negative, to the centroid of `cluster`.
    pub fn add(&mut self, cluster: u32, vector: &[Weight]) {
        self.cover(vector);
        self.work += vector.len() as u64;
        let share = self.share();
        let centroid = &mut self.all[cluster as usize];
        let sketch = &mut self.sketches[cluster as usize];
        let (boundary, mut bits) = (centroid.boundary, sketch.bits);
        let mut has_stale_bits = sketch.spare == u16::MAX;
        centroid.add(vector, |rank, old, new| {
            (bits, has_stale_bits) = (bits | bit(rank), has_stale_bits || new == 0);
            if rank >= boundary {
                let posting = &mut self.postings[rank as usize];
                let own = || posting.iter().position(|entry| entry.0 == cluster);
                match (old != 0).then(own).flatten() {
                    Some(own) if new == 0 => _ = posting.swap_remove(own),
                    Some(own) => posting[own].1 = new,
                    None => posting.push((cluster, new)),
                }
            }
        });
        if has_stale_bits && centroid.weights.len() <= FEW {
            centroid.tidy();
            bits = centroid.weights.iter().fold(0, |bits, weight| bits | bit(weight.rank));
            has_stale_bits = false;
        }
        let mass = centroid.mass as f64;
        if centroid.hidden as f64 > share * mass {
            centroid.tidy();
            self.work += centroid.weights.len() as u64;
            let boundary = centroid.boundary;
            for &next in centroid.weights.iter().skip_while(|weight| weight.rank >= boundary) {
                if !is_exposed(next, centroid.hidden as f64, mass, share) {
                    break;
                }
                self.postings[next.rank as usize].push((cluster, next.count));
                centroid.hidden -= square(next.count);
                centroid.boundary = next.rank;
            }
        }
        let spare = if has_stale_bits { u16::MAX } else { ((1.0 - share) * mass).min(64.0) as u16 };
        let hidden = ((centroid.hidden as f64 / mass).sqrt() * 65535.0 + 1.0) as u16;
        *sketch = Sketch { bits, spare, hidden, length: mass.sqrt() as f32 };
    }

    /// The cluster most similar to `vector`, the oldest among equals, if the cosine exceeds θ.
    /// The vector's ranks must fall.
    pub fn nearest(&mut self, vector: &[Weight]) -> Option<u32> {
        self.cover(vector);
        let mass = vector.iter().map(|weight| square(weight.count)).sum::<i64>() as f64;
        let unprobed = (self.probe(vector, mass) / mass).sqrt();
        let after_first = (1.0 - square(vector.first()?.count) as f64 / mass).sqrt();
        vector.iter().for_each(|weight| self.dense[weight.rank as usize] = weight.count);
        let mut best = None;
        for same in self.hits.chunk_by(|one, other| one.0 == other.0) {
            // Below the ranks that both expose, one of the two has only its hidden part left.
            let (cluster, sketch) = (same[0].0, self.sketches[same[0].0 as usize]);
            let exposed = same.iter().map(|hit| f64::from(hit.1)).sum::<f64>();
            let rest = unprobed.max(f64::from(sketch.hidden) / 65535.0 * after_first);
            if exposed < (self.theta - 1e-5 - rest) * f64::from(sketch.length) * mass.sqrt() {
                continue;
            }
            let centroid = &self.all[cluster as usize];
            let spare = (1.0 - self.share()) * centroid.mass as f64;
            let dot = centroid.dot(vector, &self.dense, spare).unwrap_or(0);
            let score = (dot as f64).powi(2) / centroid.mass as f64;
            if best.is_none_or(|(top, _)| score > top) {
                best = Some((score, cluster));
            }
        }
        vector.iter().for_each(|weight| self.dense[weight.rank as usize] = 0);
        best.filter(|(score, _)| (score / mass).sqrt() > self.theta).map(|(_, cluster)| cluster)
    }

    /// Lists, by age, the hits on the clusters that their bits do not rule out. Returns the
    /// squared length of the part of `vector` that it did not probe with.
    fn probe(&mut self, vector: &[Weight], mass: f64) -> f64 {
        let (share, mut rest) = (self.share(), mass);
        let bits = vector.iter().fold(0, |bits, weight| bits | bit(weight.rank));
        let spare = ((1.0 - share) * mass) as u32;
        // A match has each rank that holds more of the squared length than can be spared.
        let heavy = vector.iter().filter(|weight| square(weight.count) > i64::from(spare));
        let heavy = heavy.fold(0, |bits, weight| bits | bit(weight.rank));
        self.hits.clear();
        for &weight in vector {
            if !is_exposed(weight, rest, mass, share) {
                break;
            }
            let (posting, mut kept) = (&self.postings[weight.rank as usize], self.hits.len());
            self.hits.resize(kept + posting.len(), (0, 0.0));
            // Without a branch, the processor fetches many sketches at once.
            for &(cluster, count) in posting {
                let other = self.sketches[cluster as usize];
                self.hits[kept] = (cluster, count as f32 * weight.count as f32);
                kept += usize::from(
                    (heavy & !other.bits == 0)
                        & ((bits & !other.bits).count_ones() <= spare)
                        & ((other.bits & !bits).count_ones() <= other.spare.into()),
                );
            }
            self.hits.truncate(kept);
            self.work += posting.len() as u64;
            rest -= square(weight.count) as f64;
        }
        self.hits.sort_unstable_by_key(|hit| hit.0);
        rest
    }
}
