//! Sorting by a key that starts with a hash, which needs almost no comparisons.

/// Below this, a comparison sort is faster.
const FEW: usize = 48;

/// Sorts `items` by `key`, whose order must agree with that of `hash` wherever hashes differ.
pub fn by_hash<T: Copy, K: Ord>(
    items: &mut Vec<T>,
    hash: impl Fn(&T) -> u64 + Copy,
    key: impl Fn(&T) -> K + Copy,
) {
    if !items.is_sorted_by_key(key) {
        let mut sorted = items.clone();
        sort_into(items, &mut sorted, hash, key);
        *items = sorted;
    }
}

/// Deals `from` into buckets of `into` by the leading bits that differ, then sorts each bucket.
fn sort_into<T: Copy, K: Ord>(
    from: &mut [T],
    into: &mut [T],
    hash: impl Fn(&T) -> u64 + Copy,
    key: impl Fn(&T) -> K + Copy,
) {
    let differing = from.iter().fold(0, |bits, item| bits | (hash(item) ^ hash(&from[0])));
    if differing == 0 {
        into.copy_from_slice(from);
        return into.sort_unstable_by_key(key);
    }
    let bits = from.len().ilog2().saturating_sub(1).clamp(1, 10);
    let bucket = |item: &T| ((hash(item) << differing.leading_zeros()) >> (64 - bits)) as usize;
    let mut next = vec![0; 1 << bits];
    from.iter().for_each(|item| next[bucket(item)] += 1);
    next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
    for item in from.iter() {
        let place = &mut next[bucket(item)];
        into[*place] = *item;
        *place += 1;
    }
    let mut start = 0;
    for end in next {
        let (scratch, bucket) = (&mut from[start..end], &mut into[start..end]);
        if bucket.len() > FEW {
            scratch.copy_from_slice(bucket);
            sort_into(scratch, bucket, hash, key);
        } else if bucket.len() > 1 {
            bucket.sort_unstable_by_key(key);
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use crate::id::chain;

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        for (length, keys) in [(0, 1), (2, 2), (300, 1), (5000, 7), (40_000, 30_000)] {
            let mut items: Vec<_> =
                (0..length).map(|i| (chain(1, i % keys), chain(2, i))).collect();
            let mut expected = items.clone();
            expected.sort();
            super::by_hash(&mut items, |item| item.0, |item| *item);
            assert_eq!(items, expected);
        }
    }
}
