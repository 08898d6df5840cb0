//! Constraints without labels: the pairs in which the reader is surest of a relation stand for it.

use relflow_core::id::{FeatureId, PairId, chain};
use relflow_core::table::Table;

use super::itml::Constraint;
use super::learn::{Example, Teaching};

/// How many pairs stand for a relation, and for how many relations. A search costs the square of
/// their product.
const PAIRS: usize = 4;
const MOST_RELATIONS: usize = 20;

/// The least cosine of a pair's reading with a relation's own dimension.
const LEAST_PURITY: f64 = 0.4;

/// A pair is set against this many of other relations.
const CONTRASTS: u64 = 4;

/// For each of the `dimensions` of some relations, the pairs that have it most purely. Only pairs
/// that `admit` lets in count, and only the commonest relations get any.
pub fn exemplars(
    vectors: &Table<PairId, FeatureId>,
    dimensions: &[FeatureId],
    admit: impl Fn(PairId) -> bool,
) -> Vec<Vec<PairId>> {
    let Some(family) = dimensions.first().map(|first| first.family()) else { return Vec::new() };
    let mut ranked = vec![Vec::new(); dimensions.len()];
    vectors.for_each(|pair, own, counts| {
        let count = |dimension| own.binary_search(dimension).map_or(0, |at| counts[at]);
        let greatest = dimensions.iter().map(count).enumerate().max_by_key(|(_, count)| *count);
        let Some((place, count)) = greatest.filter(|(_, count)| *count > 0) else { return };
        let of_family = own.iter().zip(counts).filter(|(own, _)| own.family() == family);
        let length = of_family.map(|(_, count)| f64::from(*count).powi(2)).sum::<f64>().sqrt();
        let purity = f64::from(count) / length;
        if purity >= LEAST_PURITY && admit(pair) {
            ranked[place].push((purity, pair));
        }
    });
    let mut sizes: Vec<_> = ranked.iter().map(Vec::len).collect();
    sizes.sort_unstable_by(|one, other| other.cmp(one));
    let too_few = sizes.get(MOST_RELATIONS).copied().unwrap_or(0).max(1);
    let purest = |mut all: Vec<(f64, PairId)>| {
        all.sort_by(|one, other| other.0.total_cmp(&one.0));
        all.truncate(if all.len() > too_few { PAIRS } else { 0 });
        all.into_iter().map(|(_, pair)| pair).collect()
    };
    ranked.into_iter().map(purest).collect()
}

impl Teaching {
    /// Adds `groups` of unlabelled examples: those of one group relate alike, and others do not.
    /// Gives the places of each group's examples.
    pub fn add_groups(&mut self, groups: Vec<Vec<Example>>) -> Vec<std::ops::Range<usize>> {
        let first = self.examples.len();
        let mut ranges = Vec::new();
        for group in groups {
            let start = self.examples.len();
            self.examples.extend(group);
            ranges.push(start..self.examples.len());
        }
        let count = (self.examples.len() - first) as u64;
        self.exemplars += count as usize;
        for own in &ranges {
            for i in own.clone() {
                self.judged.extend((own.start..i).map(|j| Constraint { i, j, similar: true }));
                let draw = |turn| first + (chain((i - first) as u64, turn) % count) as usize;
                let others = (0..CONTRASTS).map(draw).filter(|j| !own.contains(j));
                self.judged.extend(others.map(|j| Constraint { i, j, similar: false }));
            }
        }
        ranges
    }
}
