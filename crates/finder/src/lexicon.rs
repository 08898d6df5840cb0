//! What a large body of text says about a word, or about two words side by side.
//!
//! This is what still tells a name from a common word when a headline has lost its case. The table
//! stores no spellings, only 16 bits of each hash, so about one unknown word in ten thousand is
//! given another word's entry.

use bytemuck::{Pod, Zeroable};

const BUCKET_BITS: u32 = 15;
const SLOTS: usize = 8;

/// The statistics of a word. All are 0 for a word that is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct WordStatistics {
    /// One of many groups of words that stand in like surroundings.
    pub fine_cluster: u8,
    /// One of few such groups.
    pub coarse_cluster: u8,
    /// Its [`UsualCase`] in the low four bits, and the band of its count above them.
    pub casing: u8,
    /// The type of the names that it is usually part of, and its usual place in them.
    pub role: u8,
}

impl WordStatistics {
    /// Its [`UsualCase`], or 0 if it is unknown.
    pub fn usual_case(self) -> u8 {
        self.casing & 0xf
    }

    /// Whether it is known as a word that seldom has a capital.
    pub fn is_ordinary(self) -> bool {
        [UsualCase::Never as u8, UsualCase::Seldom as u8].contains(&self.usual_case())
    }

    /// Whether it is unknown, or known as a word that nearly always has a capital.
    pub fn is_distinctive(self) -> bool {
        !(UsualCase::Unseen as u8..=UsualCase::Mostly as u8).contains(&self.usual_case())
    }
}

/// How often a word has a capital inside sentences of prose.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "train"), allow(dead_code))]
pub enum UsualCase {
    /// It was never seen there, or it has no letters.
    Unseen = 1,
    /// Under 2% of the time.
    Never,
    /// Under 10%.
    Seldom,
    /// Under 30%.
    Sometimes,
    /// Under 65%.
    Often,
    /// Under 95%.
    Mostly,
    /// Nearly always, and mostly in all its letters.
    Acronym,
    /// Nearly always.
    Always,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    /// Bits of each key that did not choose the bucket; 0 marks a free slot.
    checks: [u16; SLOTS],
    entries: [WordStatistics; SLOTS],
}

/// A table of entries by the hash of a word or of a pair.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Lexicon {
    buckets: [Bucket; 1 << BUCKET_BITS],
}

impl Lexicon {
    /// The entry under `key`, or that of an unknown word.
    pub fn get(&self, key: u64) -> WordStatistics {
        let bucket = &self.buckets[bucket_of(key)];
        let slot = bucket.checks.iter().position(|&check| check == check_of(key));
        slot.map_or(WordStatistics::default(), |slot| bucket.entries[slot])
    }

    /// Adds an entry unless its bucket is full, so insert the commonest words first.
    #[cfg(any(test, feature = "train"))]
    pub fn insert(&mut self, key: u64, entry: WordStatistics) {
        let bucket = &mut self.buckets[bucket_of(key)];
        if let Some(slot) = bucket.checks.iter().position(|&check| check == 0) {
            bucket.checks[slot] = check_of(key);
            bucket.entries[slot] = entry;
        }
    }
}

fn bucket_of(key: u64) -> usize {
    (key >> (64 - BUCKET_BITS)) as usize
}

/// Stored little-endian, so that the table's bytes mean the same on every platform.
fn check_of(key: u64) -> u16 {
    (key as u16).max(1).to_le()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_bucket_keeps_its_first_entries() {
        let mut lexicon = bytemuck::zeroed_box::<Lexicon>();
        let entry = |role| WordStatistics { role, ..WordStatistics::default() };
        for number in 1..=9 {
            lexicon.insert(u64::from(number), entry(number));
        }
        assert_eq!(lexicon.get(1), entry(1));
        assert_eq!(lexicon.get(8), entry(8));
        assert_eq!(lexicon.get(9), WordStatistics::default());
    }
}
