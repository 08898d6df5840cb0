//! Which versions have which words, so that a new name or label reads only the documents with it.
//!
//! Invariant: every edition is filed, superseded ones included, whatever is watched.

use relflow_core::id::WordId;
use relflow_core::table::Table;

/// For each word, the lowest 32 bits of the versions that have it.
pub type WordIndex = Table<WordId, u32>;

/// The versions up to `last` that may have all the words of one of `lists`, in order of arrival.
pub fn versions_with(index: &WordIndex, lists: &[Vec<WordId>], last: i64) -> Vec<i64> {
    let mut found = Vec::new();
    for words in lists {
        let Some(&rarest) = words.iter().min_by_key(|&&word| index.row_size(word)) else {
            continue;
        };
        let has = |word: WordId, version: u32| {
            let mut row = Vec::new();
            index.read_range(word, &(version..=version), &mut row);
            !row.is_empty()
        };
        let has_all =
            |&version: &u32| words.iter().all(|&word| word == rarest || has(word, version));
        index
            .with_row(rarest, |versions, _| found.extend(versions.iter().copied().filter(has_all)));
    }
    let with_these_bits = |bits: u32| {
        let all = std::iter::successors(Some(i64::from(bits)), |version| Some(version + (1 << 32)));
        all.take_while(move |&version| version <= last)
    };
    let mut versions: Vec<_> = found.into_iter().flat_map(with_these_bits).collect();
    versions.sort_unstable();
    versions.dedup();
    versions
}
