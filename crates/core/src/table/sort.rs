//! Sorting by a key that starts with a hash, which needs almost no comparisons.
//!
//! Hashes spread evenly, so one pass of a radix sort puts nearly every item in its place.
//!
//! Invariant: uneven hashes cost time, but the result is sorted all the same.

/// Below this, sorting by insertion is faster.
const FEW: usize = 24;

/// Sorts `items` by `key`, whose order must agree with that of `hash` wherever hashes differ.
/// `scratch` is scratch memory, which may serve many calls.
pub fn by_hash<T: Copy, K: Ord>(
    items: &mut Vec<T>,
    scratch: &mut Vec<T>,
    hash: impl Fn(&T) -> u64 + Copy,
    key: impl Fn(&T) -> K + Copy,
) {
    if items.is_sorted_by_key(key) {
        return;
    }
    scratch.resize(items.len(), items[0]);
    sort_into(items, scratch, hash, key);
    std::mem::swap(items, scratch);
    // Only the small buckets are left, in which nothing is far from its place: an insertion sort.
    for at in 1..items.len() {
        let item = items[at];
        let mut place = at;
        while place > 0 && key(&item) < key(&items[place - 1]) {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
    }
}

/// Distributes `from` over buckets of `into` by the leading bits that differ, and the large buckets
/// likewise. Items with one hash stay in their order, which is often the right one already.
fn sort_into<T: Copy, K: Ord>(
    from: &mut [T],
    into: &mut [T],
    hash: impl Fn(&T) -> u64 + Copy,
    key: impl Fn(&T) -> K + Copy,
) {
    debug_assert_eq!(from.len(), into.len());
    let differing = from.iter().fold(0, |bits, item| bits | (hash(item) ^ hash(&from[0])));
    if differing == 0 {
        // The hashes are all the same, so only comparisons can help.
        into.copy_from_slice(from);
        into.sort_by_key(key);
        return;
    }
    // About a bucket for each item, unless writing to that many places would overrun the caches.
    let bits = if from.len() > 1 << 17 { 8 } else { from.len().ilog2() + 1 };
    let bucket = |item: &T| ((hash(item) << differing.leading_zeros()) >> (64 - bits)) as usize;

    // For each bucket: first its size, and then the place of its next item.
    let mut next = vec![0_u32; 1 << bits];
    for item in from.iter() {
        next[bucket(item)] += 1;
    }
    let mut large_buckets = Vec::new();
    let mut start = 0;
    for slot in &mut next {
        let size = std::mem::replace(slot, start);
        if size > FEW as u32 {
            large_buckets.push(start as usize..(start + size) as usize);
        }
        start += size;
    }
    for item in from.iter() {
        let place = &mut next[bucket(item)];
        into[*place as usize] = *item;
        *place += 1;
    }

    for range in large_buckets {
        let bucket = &mut into[range.clone()];
        if !bucket.is_sorted_by_key(key) {
            // `from` has been read, and is free to serve as scratch memory.
            let scratch = &mut from[range];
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
