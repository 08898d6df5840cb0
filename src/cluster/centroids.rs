//! Cluster centroids, with an index that finds the nearest one above θ exactly.
//!
//! Pairs have ranks, the rarest highest. A centroid is indexed under its highest-ranked pairs
//! until the rest has at most θ of its length; a pattern probes likewise. By Cauchy–Schwarz, two
//! vectors with a cosine above θ then meet under the first pair they share. All sums are
//! integers, so no result depends on the order of ranks.

use rustc_hash::FxHashMap;

/// One element of a vector over pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    /// The pair's rank.
    pub rank: u32,
    /// The count.
    pub count: i32,
}

fn square(count: i32) -> i64 {
    i64::from(count).pow(2)
}

/// A centroid with more pairs than this is a hash map, so that one change costs one step.
const FEW: usize = 64;

enum Weights {
    Few(Vec<Weight>),
    Many(Box<FxHashMap<u32, i32>>),
}

impl Weights {
    #[inline]
    fn get(&self, rank: u32) -> i32 {
        match self {
            Self::Few(all) => all.iter().find(|weight| weight.rank == rank).map_or(0, |w| w.count),
            Self::Many(all) => all.get(&rank).copied().unwrap_or(0),
        }
    }

    fn reserve(&mut self, more: usize) {
        match self {
            Self::Few(all) if all.is_empty() && more <= FEW => all.reserve_exact(more),
            Self::Few(all) if all.len().max(more) > FEW => {
                let mut many = FxHashMap::default();
                many.reserve(all.len().max(more));
                many.extend(all.iter().map(|weight| (weight.rank, weight.count)));
                *self = Self::Many(Box::new(many));
            }
            _ => {}
        }
    }

    /// Adds `change`, and returns the count before it.
    fn add(&mut self, change: Weight) -> i32 {
        match self {
            Self::Few(all) => {
                let Some(at) = all.iter().position(|weight| weight.rank == change.rank) else {
                    all.push(change);
                    return 0;
                };
                let old = all[at].count;
                all[at].count += change.count;
                if all[at].count == 0 {
                    all.swap_remove(at);
                }
                old
            }
            Self::Many(all) => {
                let count = all.entry(change.rank).or_default();
                let old = std::mem::replace(count, *count + change.count);
                if old + change.count == 0 {
                    all.remove(&change.rank);
                }
                old
            }
        }
    }

    fn below(&self, boundary: u32) -> Vec<Weight> {
        let mut all: Vec<_> = match self {
            Self::Few(all) => all.clone(),
            Self::Many(all) => all.iter().map(|(&rank, &count)| Weight { rank, count }).collect(),
        };
        all.retain(|weight| weight.rank < boundary);
        all
    }
}

struct Centroid {
    weights: Weights,
    /// The squared length.
    mass: i64,
    /// The squared length of the part below `boundary`, which is not indexed.
    hidden: i64,
    boundary: u32,
    /// No count is larger.
    peak: i32,
    /// The last search that looked at this centroid.
    seen: u64,
}

/// The centroids of all clusters, numbered by age.
pub struct Centroids {
    theta: f64,
    all: Vec<Centroid>,
    /// For each rank, the clusters indexed under it.
    postings: Vec<Vec<u32>>,
    searches: u64,
    /// How many weights have been read or written.
    pub work: u64,
}

impl Centroids {
    /// No clusters yet.
    pub fn new(theta: f64) -> Self {
        Self { theta, all: Vec::new(), postings: Vec::new(), searches: 0, work: 0 }
    }

    /// θ², a hair lower so that rounding never prunes a true match.
    fn share(&self) -> f64 {
        self.theta.powi(2) * (1.0 - 1e-9)
    }

    /// Makes an empty cluster.
    pub fn found(&mut self) -> u32 {
        let weights = Weights::Few(Vec::new());
        self.all.push(Centroid {
            weights,
            mass: 0,
            hidden: 0,
            boundary: u32::MAX,
            peak: 0,
            seen: 0,
        });
        self.all.len() as u32 - 1
    }

    /// Whether no pattern is left in `cluster`.
    pub fn is_empty(&self, cluster: u32) -> bool {
        self.all[cluster as usize].mass == 0
    }

    /// Adds `vector`, whose counts may be negative, to the centroid of `cluster`.
    pub fn add(&mut self, cluster: u32, vector: &[Weight]) {
        let share = self.share();
        let centroid = &mut self.all[cluster as usize];
        let ranks = vector.iter().map(|weight| weight.rank as usize + 1).max().unwrap_or(0);
        self.postings.resize_with(ranks.max(self.postings.len()), Vec::new);
        self.work += vector.len() as u64;
        centroid.weights.reserve(vector.len());
        for &change in vector {
            let old = centroid.weights.add(change);
            let new = old + change.count;
            centroid.mass += square(new) - square(old);
            centroid.peak = centroid.peak.max(new);
            let posting = &mut self.postings[change.rank as usize];
            if change.rank < centroid.boundary {
                centroid.hidden += square(new) - square(old);
            } else if old == 0 {
                posting.push(cluster);
            } else if new == 0 {
                posting.retain(|&other| other != cluster);
            }
        }
        if centroid.hidden as f64 > share * centroid.mass as f64 {
            let mut hidden = centroid.weights.below(centroid.boundary);
            hidden.sort_unstable();
            self.work += hidden.len() as u64;
            // A large centroid indexes more than it must, so that this happens seldom.
            let share = if hidden.len() > FEW { 0.95 * share } else { share };
            while let Some(next) =
                hidden.pop_if(|_| centroid.hidden as f64 > share * centroid.mass as f64)
            {
                self.postings[next.rank as usize].push(cluster);
                centroid.hidden -= square(next.count);
                centroid.boundary = next.rank;
            }
        }
    }

    /// The cluster most similar to `vector`, the oldest among equals, if the cosine exceeds θ.
    /// The vector's ranks must fall.
    pub fn nearest(&mut self, vector: &[Weight]) -> Option<u32> {
        self.searches += 1;
        let mass: i64 = vector.iter().map(|weight| square(weight.count)).sum();
        // A match needs dot² / (the centroid's mass) above this.
        let needed = self.share() * mass as f64;
        let mut rest = Rest { mass, sum: vector.iter().map(|w| i64::from(w.count)).sum() };
        let mut best = None;
        for (at, weight) in vector.iter().enumerate() {
            if rest.mass as f64 <= needed {
                break;
            }
            for &cluster in self.postings.get(weight.rank as usize).map_or(&[][..], Vec::as_slice) {
                let centroid = &mut self.all[cluster as usize];
                self.work += 1;
                if std::mem::replace(&mut centroid.seen, self.searches) != self.searches
                    && let Some(score) = centroid.score(&vector[at..], rest, needed)
                    && best
                        .is_none_or(|(top, older)| score > top || (score == top && cluster < older))
                {
                    best = Some((score, cluster));
                }
            }
            rest.drop(weight.count);
        }
        best.filter(|(score, _)| (score / mass as f64).sqrt() > self.theta)
            .map(|(_, cluster)| cluster)
    }
}

/// What is left of a vector: its squared length and the sum of its counts.
#[derive(Clone, Copy)]
struct Rest {
    mass: i64,
    sum: i64,
}

impl Rest {
    fn drop(&mut self, count: i32) {
        self.mass -= square(count);
        self.sum -= i64::from(count);
    }
}

impl Centroid {
    /// dot² / mass for `vector`, or nothing as soon as that cannot exceed `needed`.
    #[inline]
    fn score(&self, vector: &[Weight], mut rest: Rest, needed: f64) -> Option<f64> {
        let needed_dot = (needed * self.mass as f64).sqrt();
        let (mut dot, mut unmatched) = (0, self.mass);
        for weight in vector {
            let lacking = needed_dot - dot as f64;
            let by_peak = rest.sum as f64 * f64::from(self.peak);
            if lacking > by_peak
                || (lacking > 0.0 && lacking.powi(2) > rest.mass as f64 * unmatched as f64)
            {
                return None;
            }
            let count = self.weights.get(weight.rank);
            dot += i64::from(count) * i64::from(weight.count);
            unmatched -= square(count);
            rest.drop(weight.count);
        }
        Some((dot as f64).powi(2) / self.mass as f64)
    }
}
