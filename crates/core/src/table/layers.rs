//! A table as a sum of immutable layers, shard by shard, and when layers are merged.
//!
//! Invariant: no layer is empty, and a layer holds only keys of its own shard.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pack::{Pack, Packer, Unpacker};
use super::spill::spill;
use crate::id::Id;

/// How many ranges of keys a table has.
pub const SHARDS: usize = 64;

/// One sorted layer of one shard.
pub trait Layer: Pack {
    /// How many entries it holds.
    fn size(&self) -> usize;

    /// About how much memory it takes.
    fn bytes(&self) -> usize;

    /// The sum of two layers, without the entries that cancel.
    fn merge(&self, other: &Self) -> Self;
}

/// For each shard, layers of falling size, so that there are few and each entry is merged seldom.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Layers<L> {
    /// An empty table may have no shards at all, which saves allocating them.
    pub(super) shards: Vec<Vec<Arc<L>>>,
}

impl<L> Default for Layers<L> {
    fn default() -> Self {
        Self { shards: Vec::new() }
    }
}

impl<L> Clone for Layers<L> {
    fn clone(&self) -> Self {
        Self { shards: self.shards.clone() }
    }
}

impl<L: Layer> Layers<L> {
    /// The table with at most one layer for each shard.
    pub(super) fn of_shards(layers: impl Iterator<Item = Option<L>>) -> Self {
        let shard = |layer: Option<L>| match layer {
            Some(layer) if layer.size() > 0 => vec![Arc::new(layer)],
            _ => Vec::new(),
        };
        let shards: Vec<_> = layers.map(shard).collect();
        debug_assert_eq!(shards.len(), SHARDS);
        Self { shards }
    }

    /// Adds `change`, and merges the layers that have come close in size.
    pub fn add(&mut self, change: &Self) {
        self.stack(change);
        for (layers, new) in self.shards.iter_mut().zip(&change.shards) {
            if new.is_empty() {
                continue;
            }
            // The change's own layers always become one.
            let mut first = layers.len() - new.len();
            let mut size: usize = new.iter().map(|layer| layer.size()).sum();
            // An older layer joins them unless it is over half as large again. Sizes then fall
            // geometrically, so the number of layers is logarithmic.
            while first > 0 && 2 * layers[first - 1].size() <= 3 * size {
                first -= 1;
                size += layers[first].size();
            }
            merge_and_spill(layers, first);
        }
    }

    /// Adds `change` without merging, for a table that will be read once.
    pub fn stack(&mut self, change: &Self) {
        self.shards.resize_with(self.shards.len().max(change.shards.len()), Vec::new);
        for (layers, new) in self.shards.iter_mut().zip(&change.shards) {
            layers.extend_from_slice(new);
        }
    }

    /// Merges each shard into one layer.
    pub fn compact(&mut self) {
        for layers in &mut self.shards {
            merge_and_spill(layers, 0);
        }
    }

    /// The same for a table that will soon be added to another, and is not worth spilling.
    pub fn compact_on_heap(&mut self) {
        for layers in &mut self.shards {
            merge_from(layers, 0);
        }
    }

    /// The sum of `tables`, whose layers it shares.
    pub fn stacked<'a>(tables: impl IntoIterator<Item = &'a Self>) -> Self
    where
        L: 'a,
    {
        let mut sum = Self::default();
        tables.into_iter().for_each(|table| sum.stack(table));
        sum
    }

    /// How many entries the layers hold, counting those that cancel.
    pub fn size(&self) -> usize {
        self.shards.iter().flatten().map(|layer| layer.size()).sum()
    }

    /// The layers of one shard.
    #[inline]
    pub(super) fn shard(&self, shard: usize) -> &[Arc<L>] {
        self.shards.get(shard).map_or(&[], Vec::as_slice)
    }

    /// The layers that could hold `key`, the largest first.
    #[inline]
    pub(super) fn layers_for(&self, key: impl Id) -> &[Arc<L>] {
        self.shard(key.part(SHARDS))
    }
}

/// Merges the layers from `first` on into one, always the two smallest next.
fn merge_from<L: Layer>(layers: &mut Vec<Arc<L>>, first: usize) {
    while layers.len() > first + 1 {
        layers[first..].sort_by_key(|layer| Reverse(layer.size()));
        let smallest = layers.split_off(layers.len() - 2);
        let sum = smallest[0].merge(&smallest[1]);
        if sum.size() > 0 {
            layers.push(Arc::new(sum));
        }
    }
}

/// As [`merge_from`], and moves the result off the heap if it is large.
pub(super) fn merge_and_spill<L: Layer>(layers: &mut Vec<Arc<L>>, first: usize) {
    merge_from(layers, first);
    if let Some(merged) = layers.get_mut(first) {
        let bytes = merged.bytes();
        spill(merged, bytes);
    }
}

impl<L: Layer> Pack for Layers<L> {
    fn pack(&self, packer: &mut Packer) -> std::io::Result<()> {
        self.shards.pack(packer)
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        Some(Self { shards: unpacker.read()? })
    }
}
