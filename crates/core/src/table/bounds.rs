//! Where each row of a layer starts and ends.
//!
//! Most features are seen once, so most rows have one entry. Such a row costs two bits here.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Column, pack_fields};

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
        let (Block { long, before }, bit) = (self.blocks[place / 64], 1 << (place % 64));
        let before = before as usize + (long & (bit - 1)).count_ones() as usize;
        let surplus = &self.surplus[..];
        let through = before + usize::from(long & bit != 0);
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
    long: usize,
    start: usize,
}

impl Walk<'_> {
    /// The entries of the next row, which must exist.
    #[inline(always)]
    pub fn step(&mut self) -> Range<usize> {
        self.long += (self.blocks[self.place / 64].long >> (self.place % 64) & 1) as usize;
        self.place += 1;
        let end = self.place + self.surplus[self.long] as usize;
        std::mem::replace(&mut self.start, end)..end
    }

    /// Up to how many of the next rows have one entry each, and where the next row starts.
    #[inline(always)]
    pub fn short_ahead(&self) -> (usize, usize) {
        let (block, bit) = (self.blocks[self.place / 64], self.place % 64);
        (((block.long >> bit).trailing_zeros() as usize).min(64 - bit), self.start)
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

    fn reach(&mut self, rows: usize) {
        let empty = Block { long: 0, before: self.surplus.len() as u64 - 1 };
        self.blocks.resize(rows.div_ceil(64), empty);
    }

    /// Notes that the row at `place` is long, and ends before the entry at `end`.
    pub fn push(&mut self, place: usize, end: usize) {
        self.reach(place + 1);
        self.blocks[place / 64].long |= 1 << (place % 64);
        self.surplus.push(u32::try_from(end - place - 1).expect("under 2^32 entries a shard"));
    }

    /// The bounds of so many rows.
    pub fn finish(mut self, rows: usize) -> Bounds {
        self.reach(rows);
        Bounds { blocks: self.blocks.into(), surplus: self.surplus.into() }
    }
}
