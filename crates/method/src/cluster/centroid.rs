//! One centroid: a sparse vector over pairs that can change at the cost of the change.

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
    /// Two stretches by falling rank: a long one, and the additions since. Counts may be zero.
    pub weights: Vec<Weight>,
    first_stretch: u32,
    /// The lowest rank under which it is indexed.
    pub boundary: u32,
    /// The squared length.
    pub mass: i64,
    /// The squared length of the part below `boundary`.
    pub hidden: i64,
}

impl Centroid {
    /// An empty one, which is indexed under nothing.
    pub fn new() -> Self {
        Self { boundary: u32::MAX, ..Self::default() }
    }

    /// The longer of the two stretches of its weights.
    pub fn first_stretch(&self) -> &[Weight] {
        &self.weights[..self.first_stretch as usize]
    }

    fn place(&self, rank: u32, known: usize) -> Option<usize> {
        let (first, second) = self.weights[..known].split_at(self.first_stretch as usize);
        let find = |stretch: &[Weight]| stretch.binary_search_by(|own| rank.cmp(&own.rank)).ok();
        find(first).or_else(|| Some(first.len() + find(second)?))
    }

    /// Adds `vector`, and tells `changed` each rank with its old and new count.
    pub fn add(&mut self, vector: &[Weight], mut changed: impl FnMut(u32, i32, i32)) {
        let known = self.weights.len();
        if known == 0 {
            self.weights.reserve_exact(vector.len());
        }
        for &Weight { rank, count } in vector {
            let old = match self.place(rank, known) {
                Some(place) => {
                    self.weights[place].count += count;
                    self.weights[place].count - count
                }
                None => {
                    self.weights.push(Weight { rank, count });
                    0
                }
            };
            let gain = square(old + count) - square(old);
            self.mass += gain;
            self.hidden += if rank < self.boundary { gain } else { 0 };
            changed(rank, old, old + count);
        }
        let second = self.weights.len() - self.first_stretch as usize;
        if self.mass == 0 {
            *self = Self::new();
        } else if known == 0 || second.pow(2) > 16 * self.weights.len() {
            self.tidy();
        } else if self.weights.len() > known {
            self.weights[self.first_stretch as usize..].sort_by(|one, other| other.cmp(one));
        }
    }

    /// Makes the weights one stretch without zeros.
    pub fn tidy(&mut self) {
        self.weights.retain(|weight| weight.count != 0);
        self.weights.sort_by(|one, other| other.cmp(one));
        self.first_stretch = self.weights.len() as u32;
    }

    /// The inner product with `vector`, which `dense` holds by rank. There is none if the ranks
    /// that the vector lacks turn out to hold more than `spare` of this one's squared length.
    #[inline]
    pub fn dot(&self, vector: &[Weight], dense: &[i32], spare: f64) -> Option<i64> {
        let (known, spare) = (self.weights.len(), spare as i64);
        if known > 64 * vector.len() {
            let product = |weight: &Weight| {
                let own = self.weights[self.place(weight.rank, known)?];
                Some(i64::from(own.count) * i64::from(weight.count))
            };
            return Some(vector.iter().filter_map(product).sum());
        }
        let (mut dot, mut unmatched) = (0, 0);
        for own in &self.weights {
            let theirs = dense[own.rank as usize];
            dot += i64::from(own.count) * i64::from(theirs);
            unmatched += if theirs == 0 { square(own.count) } else { 0 };
            if unmatched > spare {
                return None;
            }
        }
        Some(dot)
    }
}
