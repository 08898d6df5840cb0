//! Carries cluster numbers from one generation to the next.
//!
//! Invariant: no two clusters get the same number.

use rustc_hash::FxHashSet;

/// A number for each of `clusters` new clusters. `shared` has one (new cluster, old number) for
/// each pattern in both generations. The largest overlaps choose first, and a cluster left
/// without gets a number above `highest`.
pub fn carry(clusters: usize, mut shared: Vec<(u32, u32)>, mut highest: u32) -> Vec<u32> {
    // Each run of equal entries is the overlap of one new cluster with one old one.
    shared.sort_unstable();
    let mut overlaps: Vec<_> = shared.chunk_by(|one, other| one == other).collect();
    overlaps.sort_by_key(|overlap| std::cmp::Reverse(overlap.len()));
    let mut numbers = vec![None; clusters];
    let mut taken = FxHashSet::default();
    for (cluster, number) in overlaps.into_iter().map(|overlap| overlap[0]) {
        if numbers[cluster as usize].is_none() && taken.insert(number) {
            numbers[cluster as usize] = Some(number);
        }
    }
    let mut fresh = || {
        highest += 1;
        highest
    };
    numbers.into_iter().map(|number| number.unwrap_or_else(&mut fresh)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_larger_half_of_a_split_keeps_the_number() {
        assert_eq!(super::carry(3, vec![(0, 7), (1, 7), (1, 7), (2, 4)], 9), [10, 7, 4]);
    }
}
