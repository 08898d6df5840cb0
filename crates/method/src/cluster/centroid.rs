//! One centroid: a sparse vector over pairs that can change at the cost of the change.
//!
//! Invariant: no rank occurs twice among the weights, and both squared lengths are exact.

/// One element of a vector over pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    /// The pair's rank.
    pub rank: u32,
    /// The count.
    pub count: i32,
}

/// A count's part in a squared length.
#[inline]
pub fn square(count: i32) -> i64 {
    i64::from(count).pow(2)
}

/// The sum of a cluster's patterns.
#[derive(Default)]
pub struct Centroid {
    /// Two parts, each by falling rank: the main one, and the additions since the last compaction.
    /// Counts may be zero.
    pub weights: Vec<Weight>,
    /// How many weights the main part has.
    main_length: u32,
    /// The lowest rank under which it is indexed.
    pub boundary: u32,
    /// The squared length.
    pub squared_length: i64,
    /// The squared length of the part below `boundary`.
    pub unindexed: i64,
}

impl Centroid {
    /// An empty one, which is indexed under nothing.
    pub fn new() -> Self {
        Self { boundary: u32::MAX, ..Self::default() }
    }

    /// The main part of its weights.
    pub fn main_part(&self) -> &[Weight] {
        &self.weights[..self.main_length as usize]
    }

    /// The place of `rank` among the first `sorted` weights.
    fn place(&self, rank: u32, sorted: usize) -> Option<usize> {
        let (main, additions) = self.weights[..sorted].split_at(self.main_length as usize);
        let find = |part: &[Weight]| part.binary_search_by(|stored| rank.cmp(&stored.rank)).ok();
        find(main).or_else(|| Some(main.len() + find(additions)?))
    }

    /// Adds `vector`, and tells `changed` each rank with its old and new count.
    pub fn add(&mut self, vector: &[Weight], mut changed: impl FnMut(u32, i32, i32)) {
        let sorted = self.weights.len();
        if sorted == 0 {
            // Most clusters never get a second pattern, so room to grow would be wasted.
            self.weights.reserve_exact(vector.len());
        }
        for &Weight { rank, count } in vector {
            let old = match self.place(rank, sorted) {
                Some(place) => {
                    let old = self.weights[place].count;
                    self.weights[place].count = old + count;
                    old
                }
                None => {
                    self.weights.push(Weight { rank, count });
                    0
                }
            };
            let new = old + count;
            let gain = square(new) - square(old);
            self.squared_length += gain;
            self.unindexed += if rank < self.boundary { gain } else { 0 };
            changed(rank, old, new);
        }
        debug_assert!((0..=self.squared_length).contains(&self.unindexed));

        let additions = self.weights.len() - self.main_length as usize;
        if self.squared_length == 0 {
            *self = Self::new();
        } else if sorted == 0 || additions.pow(2) > 16 * self.weights.len() {
            // Merging at about the root of the length balances its cost against that of keeping
            // the additions sorted.
            self.compact();
        } else if self.weights.len() > sorted {
            self.weights[self.main_length as usize..].sort_by(|one, other| other.cmp(one));
        }
    }

    /// Merges the additions into the main part, and drops the zeros.
    pub fn compact(&mut self) {
        self.weights.retain(|weight| weight.count != 0);
        self.weights.sort_by(|one, other| other.cmp(one));
        self.main_length = self.weights.len() as u32;
    }

    /// The inner product with `vector`, which `dense` holds by rank. There is none if the ranks
    /// that the vector lacks turn out to hold more than `slack` of this one's squared length.
    #[inline]
    pub fn dot(&self, vector: &[Weight], dense: &[i32], slack: f64) -> Option<i64> {
        let length = self.weights.len();
        // Looking up a few ranks is cheaper than reading a far longer centroid.
        if length > 64 * vector.len() {
            let product = |weight: &Weight| {
                let stored = self.weights[self.place(weight.rank, length)?];
                Some(i64::from(stored.count) * i64::from(weight.count))
            };
            return Some(vector.iter().filter_map(product).sum());
        }
        let slack = slack as i64;
        let mut dot = 0;
        let mut unmatched = 0;
        for weight in &self.weights {
            let theirs = dense[weight.rank as usize];
            dot += i64::from(weight.count) * i64::from(theirs);
            unmatched += if theirs == 0 { square(weight.count) } else { 0 };
            if unmatched > slack {
                return None;
            }
        }
        Some(dot)
    }
}
