//! Everything that the finder has learned, in the layout of its files.
//!
//! The files under `weights/`, end to end, are the bytes of one [`TaggerModel`].

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use crate::chain::{NAME_TAGS, Scores};
use crate::lexicon::Lexicon;

/// The table of weights has two to this power of rows.
pub const ROW_BITS: u32 = 17;

/// The model is kept in several files, since some tools refuse large ones.
const PARTS: [&[u8]; 7] = [
    include_bytes!("../weights/0.bin"),
    include_bytes!("../weights/1.bin"),
    include_bytes!("../weights/2.bin"),
    include_bytes!("../weights/3.bin"),
    include_bytes!("../weights/4.bin"),
    include_bytes!("../weights/5.bin"),
    include_bytes!("../weights/6.bin"),
];

/// The model that ships with the crate.
pub static BUILT_IN: LazyLock<Box<TaggerModel>> = LazyLock::new(|| TaggerModel::from_parts(&PARTS));

/// Word statistics and weights.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TaggerModel {
    /// A row for each hashed feature, with a weight for each tag of a name.
    pub weights: [[i8; NAME_TAGS]; 1 << ROW_BITS],
    /// The statistics of words.
    pub lexicon: Lexicon,
}

impl TaggerModel {
    /// Joins the parts. Their size is not checked, so that the trainer builds after a change of
    /// layout; a test checks it.
    pub fn from_parts(parts: &[&[u8]]) -> Box<Self> {
        let mut model = bytemuck::zeroed_box::<Self>();
        let mut rest = bytemuck::bytes_of_mut(&mut *model);
        for part in parts {
            let (filled, after) = rest.split_at_mut(part.len().min(rest.len()));
            filled.copy_from_slice(&part[..filled.len()]);
            rest = after;
        }
        model
    }

    /// The contents of the files under `weights/`, in order.
    #[cfg(feature = "train")]
    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        bytemuck::bytes_of(self).chunks(size_of::<Self>().div_ceil(PARTS.len()))
    }

    /// The sum of these rows, of which there must be at most 256.
    pub fn scores(&self, rows: &[u32]) -> Scores {
        let mut sums = [0i16; NAME_TAGS];
        for &row in rows {
            for (sum, &weight) in sums.iter_mut().zip(&self.weights[row as usize]) {
                *sum += i16::from(weight);
            }
        }
        sums.map(i32::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_hold_exactly_one_model() {
        assert_eq!(PARTS.iter().map(|part| part.len()).sum::<usize>(), size_of::<TaggerModel>());
    }
}
