//! Cluster centroids, with an index that finds the nearest one above θ exactly (prefix filtering).
//!
//! Pairs have ranks, the rarest highest. A vector's *prefix* is its highest-ranked pairs, enough
//! that the rest has at most θ of its length. A centroid is indexed under its prefix, and a pattern
//! looks up its own. By Cauchy–Schwarz, two vectors with a cosine above θ then meet under the first
//! pair they share. Most that meet are told apart without reading the centroid: short ones by the
//! bits of a [`Sketch`], long ones by how little their prefixes share.
//!
//! Invariant: the postings hold exactly the centroids' non-zero counts from their boundaries up.
//! The deciding sums are integers, so no result depends on the order of ranks.

use std::hint::select_unpredictable;

use super::centroid::{Centroid, Weight, square};
use super::sketch::{Sketch, bit, bits_of};

/// A centroid with more pairs than this is too long to read whenever it changes.
const FEW: usize = 64;

/// A cluster that is indexed under some rank, with its count there.
#[derive(Clone, Copy)]
struct Posting {
    cluster: u32,
    count: i32,
}

/// A cluster that a search has met under some rank, with the product of the two counts there.
#[derive(Clone, Copy, Default)]
struct Hit {
    cluster: u32,
    product: f32,
}

/// Whether `next` belongs to the prefix, when it and the lower ranks have `rest` of the
/// `squared_length`, and at most `share` may stay outside.
#[inline]
fn is_in_prefix(next: Weight, rest: f64, squared_length: f64, share: f64) -> bool {
    if rest > share * squared_length {
        return true;
    }
    // Small weights are taken beyond need: they cost little, and tighten the bound on the rest.
    rest > 0.9 * share * squared_length && 12.0 * (square(next.count) as f64) < squared_length
}

/// The centroids of all clusters, numbered by age.
pub struct Centroids {
    theta: f64,
    all: Vec<Centroid>,
    sketches: Vec<Sketch>,
    /// For each rank, the clusters indexed under it.
    postings: Vec<Vec<Posting>>,
    /// Zeros, but for the vector that is being searched for.
    dense: Vec<i32>,
    /// What the last search has met. It is kept to save allocations.
    hits: Vec<Hit>,
    /// How many weights have been read or written.
    pub work: u64,
}

impl Centroids {
    /// No clusters yet.
    pub fn new(theta: f64) -> Self {
        Self {
            theta,
            all: Vec::new(),
            sketches: Vec::new(),
            postings: Vec::new(),
            dense: Vec::new(),
            hits: Vec::new(),
            work: 0,
        }
    }

    /// Makes room for this many more clusters.
    pub fn reserve(&mut self, clusters: usize) {
        self.all.reserve(clusters);
        self.sketches.reserve(clusters);
    }

    /// The share of a squared length that a match must cover: θ², slightly lower so that rounding
    /// never prunes a true match.
    fn share(&self) -> f64 {
        self.theta.powi(2) * (1.0 - 1e-9)
    }

    /// Makes an empty cluster, and gives its age.
    pub fn push_empty(&mut self) -> u32 {
        self.all.push(Centroid::new());
        self.sketches.push(Sketch::default());
        self.all.len() as u32 - 1
    }

    /// Whether no pattern is left in `cluster`.
    pub fn is_empty(&self, cluster: u32) -> bool {
        self.all[cluster as usize].squared_length == 0
    }

    /// Grows what is kept by rank, to hold the ranks of `vector`.
    fn make_room_for(&mut self, vector: &[Weight]) {
        let ranks = vector.iter().map(|weight| weight.rank as usize + 1).max().unwrap_or(0);
        self.postings.resize_with(ranks.max(self.postings.len()), Vec::new);
        self.dense.resize(self.postings.len(), 0);
    }

    /// Brings into the cache what adding these vectors to these clusters will read.
    pub fn prefetch<'a>(&self, additions: impl Iterator<Item = (u32, &'a [Weight])>) {
        let mut searches = Vec::new();
        let mut bits = 0;
        for (cluster, vector) in additions {
            let weights = self.all[cluster as usize].main_part();
            searches.extend(vector.iter().map(|weight| (weights, weight.rank)));
            bits ^= self.sketches[cluster as usize].bits;
        }
        // The binary searches advance in step, so that their waits for memory overlap.
        while !searches.is_empty() {
            searches.retain(|(weights, _)| !weights.is_empty());
            for (weights, rank) in &mut searches {
                let (before, rest) = weights.split_at(weights.len() / 2);
                *weights = select_unpredictable(rest[0].rank > *rank, &rest[1..], before);
            }
            // Nothing uses the results, so the compiler would otherwise drop the reads.
            std::hint::black_box((&searches, bits));
        }
    }

    /// Brings into the cache the first postings that searching for `vectors` will read.
    pub fn prefetch_postings<'a>(&self, vectors: impl Iterator<Item = &'a [Weight]>) {
        let rarest = vectors.flat_map(|vector| vector.iter().take(2));
        let lists = rarest.filter_map(|weight| self.postings.get(weight.rank as usize));
        let ends = lists.filter_map(|list| Some(list.first()?.cluster ^ list.last()?.cluster));
        std::hint::black_box(ends.fold(0, |sum, ends| sum ^ ends));
    }

    /// Adds `vector`, whose counts may be negative, to the centroid of `cluster`.
    pub fn add(&mut self, cluster: u32, vector: &[Weight]) {
        self.make_room_for(vector);
        self.work += vector.len() as u64;
        let share = self.share();
        let centroid = &mut self.all[cluster as usize];
        let sketch = &mut self.sketches[cluster as usize];

        let boundary = centroid.boundary;
        let mut bits = sketch.bits;
        let mut has_stale_bits = sketch.has_stale_bits();
        centroid.add(vector, |rank, old, new| {
            bits |= bit(rank);
            // The bit cannot be cleared here, since another rank may have the same one.
            has_stale_bits |= new == 0;
            if rank >= boundary {
                update_posting(&mut self.postings[rank as usize], cluster, old, new);
            }
        });
        if has_stale_bits && centroid.weights.len() <= FEW {
            centroid.compact();
            bits = bits_of(&centroid.weights);
            has_stale_bits = false;
        }

        // If too much lies outside the prefix, a match could be missed, so the prefix grows.
        let squared_length = centroid.squared_length as f64;
        if centroid.unindexed as f64 > share * squared_length {
            centroid.compact();
            self.work += centroid.weights.len() as u64;
            let boundary = centroid.boundary;
            for &next in centroid.weights.iter().skip_while(|weight| weight.rank >= boundary) {
                if !is_in_prefix(next, centroid.unindexed as f64, squared_length, share) {
                    break;
                }
                self.postings[next.rank as usize].push(Posting { cluster, count: next.count });
                centroid.unindexed -= square(next.count);
                centroid.boundary = next.rank;
            }
        }
        debug_assert!(centroid.unindexed as f64 <= share * squared_length);
        *sketch = Sketch::new(centroid, bits, has_stale_bits, share);
    }

    /// The cluster most similar to `vector`, the oldest among equals, if the cosine exceeds θ.
    /// The vector's ranks must fall.
    pub fn nearest(&mut self, vector: &[Weight]) -> Option<u32> {
        debug_assert!(vector.is_sorted_by(|one, next| one.rank > next.rank), "the ranks must fall");
        self.make_room_for(vector);
        let squared_length = vector.iter().map(|weight| square(weight.count)).sum::<i64>() as f64;
        // The shares of the vector's length that lie outside its prefix, and after its first rank.
        let after_prefix = (self.look_up_prefix(vector, squared_length) / squared_length).sqrt();
        let after_first = (1.0 - square(vector.first()?.count) as f64 / squared_length).sqrt();
        for weight in vector {
            self.dense[weight.rank as usize] = weight.count;
        }

        let mut best = None;
        for hits in self.hits.chunk_by(|one, other| one.cluster == other.cluster) {
            let cluster = hits[0].cluster;
            let sketch = self.sketches[cluster as usize];
            let prefix_product = hits.iter().map(|hit| f64::from(hit.product)).sum::<f64>();
            // Below the ranks that are in both prefixes, one of the two vectors is outside its
            // own. That bounds what those ranks can add to the cosine.
            let rest = after_prefix.max(sketch.unindexed_share() * after_first);
            let needed_cosine = self.theta - 1e-5 - rest;
            if prefix_product < needed_cosine * f64::from(sketch.length) * squared_length.sqrt() {
                continue;
            }
            let centroid = &self.all[cluster as usize];
            let slack = (1.0 - self.share()) * centroid.squared_length as f64;
            let dot = centroid.dot(vector, &self.dense, slack).unwrap_or(0);
            // This ranks as the cosine does. Hits come by age, so a tie stays with the oldest.
            let score = (dot as f64).powi(2) / centroid.squared_length as f64;
            if best.is_none_or(|(top, _)| score > top) {
                best = Some((score, cluster));
            }
        }

        for weight in vector {
            self.dense[weight.rank as usize] = 0;
        }
        let (score, cluster) = best?;
        let cosine = (score / squared_length).sqrt();
        (cosine > self.theta).then_some(cluster)
    }

    /// Lists, by age, the hits on the clusters that their bits do not rule out. Returns the
    /// squared length of the part of `vector` that is outside its prefix.
    fn look_up_prefix(&mut self, vector: &[Weight], squared_length: f64) -> f64 {
        let share = self.share();
        let bits = bits_of(vector);
        // How much of the vector's squared length a match can lack.
        let slack = ((1.0 - share) * squared_length) as u32;
        // A match has each rank that holds more than that.
        let required =
            bits_of(vector.iter().filter(|entry| square(entry.count) > i64::from(slack)));

        self.hits.clear();
        let mut rest = squared_length;
        for &weight in vector {
            if !is_in_prefix(weight, rest, squared_length, share) {
                break;
            }
            let postings = &self.postings[weight.rank as usize];
            let mut kept = self.hits.len();
            self.hits.resize(kept + postings.len(), Hit::default());
            // Every hit is written, and overwritten unless it may match. Without a branch, the
            // processor fetches many sketches at once.
            for &Posting { cluster, count } in postings {
                let other = self.sketches[cluster as usize];
                self.hits[kept] = Hit { cluster, product: count as f32 * weight.count as f32 };
                let has_required = required & !other.bits == 0;
                let lacks_few = (bits & !other.bits).count_ones() <= slack;
                let adds_few = (other.bits & !bits).count_ones() <= other.slack.into();
                kept += usize::from(has_required & lacks_few & adds_few);
            }
            self.hits.truncate(kept);
            self.work += postings.len() as u64;
            rest -= square(weight.count) as f64;
        }
        self.hits.sort_unstable_by_key(|hit| hit.cluster);
        rest
    }
}

/// Changes the count of `cluster` among the `postings` of one rank from `old` to `new`.
#[inline]
fn update_posting(postings: &mut Vec<Posting>, cluster: u32, old: i32, new: i32) {
    // A count of zero has no posting, which saves the search.
    let place = if old == 0 {
        None
    } else {
        postings.iter().position(|posting| posting.cluster == cluster)
    };
    match place {
        Some(place) if new == 0 => {
            postings.swap_remove(place);
        }
        Some(place) => postings[place].count = new,
        None => postings.push(Posting { cluster, count: new }),
    }
}
