//! Sorting by a key that starts with a hash, which needs almost no comparisons.

/// Below this, sorting by insertion is faster.
const FEW: usize = 24;

/// Sorts `items` by `key`, whose order must agree with that of `hash` wherever hashes differ.
/// `spare` is scratch memory, which may serve many calls.
pub fn by_hash<T: Copy, K: Ord>(
    items: &mut Vec<T>,
    spare: &mut Vec<T>,
    hash: impl Fn(&T) -> u64 + Copy,
    key: impl Fn(&T) -> K + Copy,
) {
    if !items.is_sorted_by_key(key) {
        spare.resize(items.len(), items[0]);
        sort_into(items, spare, hash, key);
        std::mem::swap(items, spare);
        // Only the small buckets are left, in which nothing is far from its place.
        for at in 1..items.len() {
            let (item, mut place) = (items[at], at);
            while place > 0 && key(&item) < key(&items[place - 1]) {
                items[place] = items[place - 1];
                place -= 1;
            }
            items[place] = item;
        }
    }
}

/// Deals `from` into buckets of `into` by the leading bits that differ, and the large buckets
/// likewise. Items with one hash stay in their order, which is often the right one already.
fn sort_into<T: Copy, K: Ord>(
    from: &mut [T],
    into: &mut [T],
    hash: impl Fn(&T) -> u64 + Copy,
    key: impl Fn(&T) -> K + Copy,
) {
    let differing = from.iter().fold(0, |bits, item| bits | (hash(item) ^ hash(&from[0])));
    if differing == 0 {
        into.copy_from_slice(from);
        return into.sort_by_key(key);
    }
    let bits = if from.len() > 1 << 17 { 8 } else { from.len().ilog2() + 1 };
    let bucket = |item: &T| ((hash(item) << differing.leading_zeros()) >> (64 - bits)) as usize;
    let (mut next, mut large) = (vec![0_u32; 1 << bits], Vec::new());
    from.iter().for_each(|item| next[bucket(item)] += 1);
    next.iter_mut().fold(0, |start, size| {
        let end = start + std::mem::replace(size, start);
        large.extend((end - start > FEW as u32).then_some(start as usize..end as usize));
        end
    });
    for item in from.iter() {
        let place = &mut next[bucket(item)];
        into[*place as usize] = *item;
        *place += 1;
    }
    for range in large {
        let (scratch, bucket) = (&mut from[range.clone()], &mut into[range]);
        if !bucket.is_sorted_by_key(key) {
            scratch.copy_from_slice(bucket);
            sort_into(scratch, bucket, hash, key);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::id::chain;

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        for (length, keys) in [(0, 1), (2, 2), (300, 1), (5000, 7), (140_000, 30_000)] {
            let mut items: Vec<_> =
                (0..length).map(|i| (chain(1, i % keys), chain(2, i))).collect();
            let mut expected = items.clone();
            expected.sort();
            super::by_hash(&mut items, &mut Vec::new(), |item| item.0, |item| *item);
            assert_eq!(items, expected);
        }
    }
}
