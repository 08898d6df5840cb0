//! Immutable sorted tables that grow in layers.
//!
//! A table is the sum of its layers. Adding a change adds a layer, so a snapshot is a clone that
//! copies no data, and a checkpoint is the same columns written out and mapped back.

mod column;
mod keys;
mod pack;
mod run;
mod texts;

pub use column::Column;
pub use keys::Keys;
pub(crate) use pack::pack_fields;
pub use pack::{Pack, Packer, Unpacker};
pub use run::{RunBuilder, Table};
pub use texts::Texts;

use serde::{Deserialize, Serialize};

/// One sorted layer.
pub trait Layer: Clone + Default {
    /// How many entries it holds.
    fn size(&self) -> usize;

    /// The sum of `layers`, without the entries that cancel.
    fn merge(layers: &[Self]) -> Self;
}

/// Layers of falling size, so that there are few of them and each entry is merged seldom.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layers<L>(Vec<L>);

impl<L: Layer> Layers<L> {
    /// Adds `change`, and merges the layers that have come close in size.
    pub fn add(&mut self, change: &Self) {
        self.stack(change);
        let (mut first, mut size) = (self.0.len(), 0);
        let fresh = self.0.len() - change.0.len();
        while first > 0 && (first > fresh || self.0[first - 1].size() <= 2 * size) {
            first -= 1;
            size += self.0[first].size();
        }
        self.merge_from(first);
    }

    /// Adds `change` without merging, for a table that will be read once.
    pub fn stack(&mut self, change: &Self) {
        self.0.extend_from_slice(&change.0);
    }

    /// Merges everything into one layer.
    pub fn compact(&mut self) {
        self.merge_from(0);
    }

    /// How many entries the layers hold, counting those that cancel.
    pub fn size(&self) -> usize {
        self.0.iter().map(L::size).sum()
    }

    fn merge_from(&mut self, first: usize) {
        if self.0.len() > first + 1 {
            let merged = Self::from(L::merge(&self.0[first..]));
            self.0.truncate(first);
            self.0.extend(merged.0);
        }
    }
}

impl<L: Layer> From<L> for Layers<L> {
    fn from(layer: L) -> Self {
        Self(if layer.size() == 0 { Vec::new() } else { vec![layer] })
    }
}

impl<L: Layer + Pack> Pack for Layers<L> {
    fn pack(&self, packer: &mut Packer<'_>) -> std::io::Result<()> {
        let mut whole = self.clone();
        whole.compact();
        whole.0.pop().unwrap_or_default().pack(packer)
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        L::unpack(unpacker).map(Self::from)
    }
}

/// Calls `each` for every key of the sorted `lists`, with the (list, place) of its occurrences.
fn for_each_key<K: Copy + Ord>(lists: &[&[K]], mut each: impl FnMut(K, &[(usize, usize)])) {
    let mut next = vec![0; lists.len()];
    let mut holders = Vec::with_capacity(lists.len());
    while let Some(&key) = lists.iter().zip(&next).filter_map(|(list, &at)| list.get(at)).min() {
        holders.clear();
        for (list, at) in next.iter_mut().enumerate() {
            if lists[list].get(*at) == Some(&key) {
                holders.push((list, *at));
                *at += 1;
            }
        }
        each(key, &holders);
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
            prop::collection::vec((0..40_u64, 0..4_u8, -2..3_i32), 0..60), 0..12)
        ) {
            let (mut table, mut plain) = (Table::<PairId, u8>::default(), BTreeMap::new());
            for change in changes {
                let change: Vec<_> = change.into_iter().map(|(k, v, n)| (PairId(chain(0, k)), v, n)).collect();
                change.iter().for_each(|&(k, v, n)| *plain.entry((k, v)).or_insert(0) += n);
                table.add(&Table::of(change));
            }
            plain.retain(|_, count| *count != 0);
            let mut scanned = Vec::new();
            table.for_each(|key, values, counts| {
                let row: Vec<_> = values.iter().copied().zip(counts.iter().copied()).collect();
                assert_eq!(table.row(key), row);
                scanned.extend(row.into_iter().map(|(value, count)| ((key, value), count)));
            });
            prop_assert_eq!(scanned, plain.into_iter().collect::<Vec<_>>());
        }
    }
}
