//! Where each row of a layer starts and ends.
//!
//! Most features are seen once, so most rows are *short*: they have one entry. Such a row costs two
//! bits here. Only the others, the *long* ones, have their lengths stored.
//!
//! Invariant: no row is empty, so a row starts at its own place plus the surplus of the long rows
//! before it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::column::Column;
use crate::pack_fields;

/// 64 rows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Block {
    /// A bit for each that is long: that has more than one entry.
    long: u64,
    /// How many long rows come before these.
    before: u64,
}

/// The lengths of a layer's rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bounds {
    blocks: Column<Block>,
    /// How many more entries than rows there are in the first 0, 1, 2... long rows.
    surplus: Column<u32>,
}

pack_fields!(Bounds { blocks, surplus; });

impl Bounds {
    /// The entries of the row at `place`.
    #[inline(always)]
    pub fn of(&self, place: usize) -> Range<usize> {
        let block = self.blocks[place / 64];
        let bit = 1 << (place % 64);
        // How many long rows there are before this one, and up to and including it.
        let before = block.before as usize + (block.long & (bit - 1)).count_ones() as usize;
        let through = before + usize::from(block.long & bit != 0);
        let surplus = &self.surplus[..];
        place + surplus[before] as usize..place + 1 + surplus[through] as usize
    }

    /// The entries of every row in turn.
    pub fn walk(&self) -> Walk<'_> {
        Walk { blocks: &self.blocks, surplus: &self.surplus, place: 0, long: 0, start: 0 }
    }
}

/// A pass over all rows.
pub struct Walk<'a> {
    blocks: &'a [Block],
    surplus: &'a [u32],
    /// The place of the next row.
    pub place: usize,
    /// How many long rows have been passed.
    long: usize,
    /// The place of the next row's first entry.
    start: usize,
}

impl Walk<'_> {
    /// The entries of the next row, which must exist.
    #[inline(always)]
    pub fn step(&mut self) -> Range<usize> {
        self.long += (self.blocks[self.place / 64].long >> (self.place % 64) & 1) as usize;
        self.place += 1;
        let end = self.place + self.surplus[self.long] as usize;
        let start = std::mem::replace(&mut self.start, end);
        start..end
    }

    /// The entries of the short rows that come next, as far as the end of their block. In the last
    /// block, that can be past the last row.
    #[inline(always)]
    pub fn short_ahead(&self) -> Range<usize> {
        let block = self.blocks[self.place / 64];
        let bit = self.place % 64;
        let rows = ((block.long >> bit).trailing_zeros() as usize).min(64 - bit);
        self.start..self.start + rows
    }

    /// Passes over rows that have one entry each.
    #[inline(always)]
    pub fn skip_short(&mut self, rows: usize) {
        self.place += rows;
        self.start += rows;
    }
}

/// [`Bounds`] in the making. Rows that it is not told of have one entry.
pub struct BoundsBuilder {
    blocks: Vec<Block>,
    surplus: Vec<u32>,
}

impl BoundsBuilder {
    /// No rows yet.
    pub fn new() -> Self {
        Self { blocks: Vec::new(), surplus: vec![0] }
    }

    /// Adds blocks of short rows until there is room for `rows`.
    fn grow_to(&mut self, rows: usize) {
        let empty = Block { long: 0, before: self.surplus.len() as u64 - 1 };
        self.blocks.resize(rows.div_ceil(64), empty);
    }

    /// Notes that the row at `place` is long, and ends before the entry at `end`.
    pub fn push(&mut self, place: usize, end: usize) {
        debug_assert!(place / 64 + 1 >= self.blocks.len(), "rows come in order");
        self.grow_to(place + 1);
        self.blocks[place / 64].long |= 1 << (place % 64);
        self.surplus.push(u32::try_from(end - place - 1).expect("under 2^32 entries a shard"));
    }

    /// The bounds of this many rows.
    pub fn finish(mut self, rows: usize) -> Bounds {
        self.grow_to(rows);
        Bounds { blocks: self.blocks.into(), surplus: self.surplus.into() }
    }
}
