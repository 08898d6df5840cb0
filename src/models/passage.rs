//! What the sentence encoder reads, and how its vectors make a pair's.
//!
//! A sentence gives three blocks: the mean of all its tokens' vectors, of the first name's, and of
//! the second name's. A pair's vector is the mean over a sample of its sentences.

use std::ops::Range;

use serde::Serialize;

/// The most sentences of one pair that are encoded.
pub const SAMPLE: usize = 8;

/// Of a long text, this many bytes are read, from a little before the first name.
const LONGEST: usize = 800;

/// A sentence, and where each of two names stands in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Passage {
    pub(super) text: String,
    pub(super) names: [Vec<[usize; 2]>; 2],
}

impl Passage {
    /// The passage of `text`, in which `places` finds the bytes of each name.
    pub fn new(text: &str, places: impl Fn(&str) -> [Vec<Range<usize>>; 2]) -> Self {
        let first = places(text).iter().flatten().map(|place| place.start).min().unwrap_or(0);
        let start = first.saturating_sub(LONGEST / 8).min(text.len().saturating_sub(LONGEST));
        let text =
            &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + LONGEST)];
        let names = places(text).map(|all| all.into_iter().map(|at| [at.start, at.end]).collect());
        Self { text: text.into(), names }
    }
}

/// The mean of `vectors` in finer units. No value is 0, which a table would not keep.
pub fn mean<'a>(vectors: impl ExactSizeIterator<Item = &'a [i8]>) -> Vec<i32> {
    let count = vectors.len() as f64;
    let mut sums = Vec::new();
    for vector in vectors {
        sums.resize(vector.len(), 0.0);
        for (sum, &value) in sums.iter_mut().zip(vector) {
            *sum += f64::from(value);
        }
    }
    sums.into_iter().map(|sum| 2 * (sum / count).round() as i32 + 1).collect()
}
