//! Immutable sorted tables that grow in layers.
//!
//! A table is the sum of its layers. Adding a change adds a layer, so a snapshot is a clone that
//! copies no data, and a checkpoint is the same columns written out and mapped back. The keys are
//! cut into ranges, the shards, with layers of their own: a merge then needs room for one shard
//! only, and a worker's part of a table is shared rather than copied.

mod bounds;
mod column;
mod draft;
mod keys;
mod pack;
mod rows;
mod run;
mod sort;
mod texts;

pub use crate::pack_fields;
pub use column::Column;
pub use draft::Draft;
pub use keys::Keys;
pub use pack::{Pack, Packer, Unpacker};
pub use rows::Table;
pub use run::Value;
pub use sort::by_hash;
pub use texts::Texts;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::id::Id;

/// How many ranges of keys a table has.
pub const SHARDS: usize = 64;

/// One sorted layer of one shard.
pub trait Layer {
    /// How many entries it holds.
    fn size(&self) -> usize;

    /// The sum of two layers, without the entries that cancel.
    fn merge(&self, other: &Self) -> Self;
}

/// For each shard, layers of falling size, so that there are few and each entry is merged seldom.
#[derive(Debug, Serialize, Deserialize)]
pub struct Layers<L>(Vec<Vec<Arc<L>>>);

impl<L> Default for Layers<L> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<L> Clone for Layers<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L: Layer> Layers<L> {
    /// The table with at most one layer for each shard.
    fn of_shards(layers: impl Iterator<Item = Option<L>>) -> Self {
        let filled = |layer: Option<L>| layer.filter(|layer| layer.size() > 0).map(Arc::new);
        Self(layers.map(|layer| filled(layer).into_iter().collect()).collect())
    }

    /// Adds `change`, and merges the layers that have come close in size.
    pub fn add(&mut self, change: &Self) {
        self.stack(change);
        for (layers, fresh) in self.0.iter_mut().zip(&change.0) {
            let (mut first, mut size) = (layers.len(), 0);
            let fresh = layers.len() - fresh.len();
            while first > 0 && (first > fresh || 2 * layers[first - 1].size() <= 3 * size) {
                first -= 1;
                size += layers[first].size();
            }
            merge_from(layers, first);
        }
    }

    /// Adds `change` without merging, for a table that will be read once.
    pub fn stack(&mut self, change: &Self) {
        self.0.resize_with(self.0.len().max(change.0.len()), Vec::new);
        self.0.iter_mut().zip(&change.0).for_each(|(layers, more)| layers.extend_from_slice(more));
    }

    /// Merges each shard into one layer.
    pub fn compact(&mut self) {
        self.0.iter_mut().for_each(|layers| merge_from(layers, 0));
    }

    /// How many entries the layers hold, counting those that cancel.
    pub fn size(&self) -> usize {
        self.0.iter().flatten().map(|layer| layer.size()).sum()
    }

    #[inline]
    fn shard(&self, shard: usize) -> &[Arc<L>] {
        self.0.get(shard).map_or(&[], Vec::as_slice)
    }

    /// The layers that could hold `key`, the largest first.
    #[inline]
    fn layers_for(&self, key: impl Id) -> &[Arc<L>] {
        self.shard(key.part(SHARDS))
    }
}

/// Merges the layers from `first` on into one, always the two smallest next.
fn merge_from<L: Layer>(layers: &mut Vec<Arc<L>>, first: usize) {
    while layers.len() > first + 1 {
        layers[first..].sort_by_key(|layer| std::cmp::Reverse(layer.size()));
        let two = layers.split_off(layers.len() - 2);
        layers.extend(Some(two[0].merge(&two[1])).filter(|sum| sum.size() > 0).map(Arc::new));
    }
}

impl<L: Layer + Pack> Pack for Layers<L> {
    fn pack(&self, packer: &mut Packer<'_>) -> std::io::Result<()> {
        (0..SHARDS).try_for_each(|shard| {
            let mut layers = self.shard(shard).to_vec();
            merge_from(&mut layers, 0);
            layers.pop().pack(packer)
        })
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let layers = (0..SHARDS).map(|_| unpacker.read()).collect::<Option<Vec<_>>>()?;
        Some(Self::of_shards(layers.into_iter()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::id::{PairId, chain};
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn a_table_is_the_sum_of_its_changes(changes in prop::collection::vec(
            prop::collection::vec((0..400_u64, 0..4_u8, prop_oneof![-2..3_i32, -300..300_i32]), 0..60), 0..12)
        ) {
            let (mut table, mut plain) = (Table::<PairId, u8>::default(), BTreeMap::new());
            for change in changes {
                let change: Vec<_> = change.into_iter().map(|(k, v, n)| (PairId(chain(0, k % 90) >> (k % 2 * 6)), v, n)).collect();
                change.iter().for_each(|&(k, v, n)| *plain.entry((k, v)).or_insert(0) += n);
                table.add(&Table::of(change));
            }
            plain.retain(|_, count| *count != 0);
            let mut scanned = Vec::new();
            table.for_each(|key, values, counts| {
                let row: Vec<_> = values.iter().copied().zip(counts.iter().copied()).collect();
                let mut read = Vec::new();
                table.read_row(key, &mut read, |_, _| true);
                assert!(read.into_iter().map(|(value, count)| (*value, count)).eq(row.iter().copied()));
                assert_eq!((table.row(key), table.get(key)), (row.clone(), Some(values[0])));
                assert_eq!(table.part(key.part(7), 7).row(key), row);
                scanned.extend(row.into_iter().map(|(value, count)| ((key, value), count)));
            });
            prop_assert_eq!((0..7).map(|part| table.part(part, 7).size()).sum::<usize>(), table.size());
            prop_assert_eq!(scanned, plain.into_iter().collect::<Vec<_>>());
        }
    }
}
