//! The weights of all relations in one table, so that a feature is looked up once.
//!
//! It is a few flat arrays, which load without any work.

use serde::{Deserialize, Serialize};

/// Weights are stored as whole multiples of this.
const UNIT: f32 = 1.0 / 128.0;

/// For each key, weights in a few columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WeightTable {
    /// Where the keys of each of equal ranges start, and where the last ends.
    ranges: Vec<u32>,
    /// The upper halves of the keys, in ascending order, each with the end of its cells.
    keys: Vec<(u32, u32)>,
    /// Columns and their weights.
    cells: Vec<(u16, i16)>,
}

/// The cells of one key.
#[derive(Clone, Copy, Default)]
pub struct Cells<'a>(&'a [(u16, i16)]);

impl Cells<'_> {
    /// Each column with its weight.
    pub fn iter(self) -> impl Iterator<Item = (u16, f32)> {
        self.0.iter().map(|(column, weight)| (*column, f32::from(*weight) * UNIT))
    }
}

fn upper_half(key: u64) -> u32 {
    (key >> 32) as u32
}

fn range_of(key: u32, ranges: usize) -> usize {
    ((u64::from(key) * ranges as u64) >> 32) as usize
}

impl WeightTable {
    /// The table of these keys, columns and weights, in any order.
    pub fn new(weights: Vec<(u64, u16, f32)>) -> Self {
        let rounded = |(key, column, weight): (u64, u16, f32)| {
            (upper_half(key), column, (weight / UNIT).round() as i16)
        };
        let mut weights: Vec<_> = weights.into_iter().map(rounded).collect();
        weights.sort_unstable();

        let mut table = Self::default();
        for row in weights.chunk_by(|one, other| one.0 == other.0) {
            table.cells.extend(row.iter().map(|(_, column, weight)| (*column, *weight)));
            table.keys.push((row[0].0, table.cells.len() as u32));
        }
        let count = table.keys.len();
        let start = |range| table.keys.partition_point(|(key, _)| range_of(*key, count) < range);
        table.ranges = (0..=count).map(|range| start(range) as u32).collect();
        table
    }

    /// Whether it has no weight.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Every key, column and weight, as [`new`](Self::new) takes them.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u16, f32)> {
        let starts = std::iter::once(0).chain(self.keys.iter().map(|&(_, end)| end));
        self.keys.iter().zip(starts).flat_map(|(&(key, end), start)| {
            let cells = Cells(&self.cells[start as usize..end as usize]);
            cells.iter().map(move |(column, weight)| (u64::from(key) << 32, column, weight))
        })
    }

    /// The cells of `key`: none if it is not in the table.
    #[inline]
    pub fn get(&self, key: u64) -> Cells<'_> {
        Cells(self.cells(upper_half(key)).unwrap_or_default())
    }

    #[inline]
    fn cells(&self, key: u32) -> Option<&[(u16, i16)]> {
        let range = range_of(key, self.keys.len());
        let first = *self.ranges.get(range)? as usize;
        let end = *self.ranges.get(range + 1)? as usize;
        let at =
            first + self.keys.get(first..end)?.iter().position(|(stored, _)| *stored == key)?;
        let start = at.checked_sub(1).map_or(0, |before| self.keys[before].1);
        self.cells.get(start as usize..self.keys[at].1 as usize)
    }
}
