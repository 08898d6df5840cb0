//! Immutable sorted tables that grow in layers.
//!
//! A table is the sum of its layers. Adding a change adds a layer, so a snapshot is a clone that
//! copies no data, and a column can lie on the heap or in a mapped file alike. The keys are
//! cut into ranges, the shards, with layers of their own: a merge then needs room for one shard
//! only, and a worker's part of a table is shared rather than copied.
//!
//! Invariant: a layer never changes once it is built, so a snapshot stays as it was taken.

mod bounds;
mod builder;
mod column;
mod keys;
mod layers;
mod pack;
mod row;
mod rows;
mod run;
mod sort;
mod spill;
mod sum;
mod texts;

pub use builder::TableBuilder;
pub use column::Column;
pub use keys::Keys;
pub use layers::{Layer, Layers, SHARDS};
pub use pack::{Pack, Packer, Unpacker};
pub use row::Value;
pub use rows::Table;
pub use sort::by_hash;
pub use spill::{SpillStore, spill_to};
pub use texts::Texts;

pub use crate::pack_fields;

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::id::{Id, PairId, chain};
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn a_table_is_the_sum_of_its_changes(changes in prop::collection::vec(
            prop::collection::vec((0..400_u64, 0..4_u8, prop_oneof![-2..3_i32, -300..300_i32]), 0..60), 0..12)
        ) {
            let mut table = Table::<PairId, u8>::default();
            let mut plain = BTreeMap::new();
            for change in changes {
                let change: Vec<_> = change.into_iter().map(|(k, v, n)| (PairId(chain(0, k % 90) >> (k % 2 * 6)), v, n)).collect();
                for &(key, value, count) in &change {
                    *plain.entry((key, value)).or_insert(0) += count;
                }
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
                let mut middle = Vec::new();
                table.read_range(key, &(1..=2), &mut middle);
                assert!(middle.iter().eq(row.iter().filter(|(value, _)| (1..=2).contains(value))));
                scanned.extend(row.into_iter().map(|(value, count)| ((key, value), count)));
            });
            prop_assert_eq!((0..7).map(|part| table.part(part, 7).size()).sum::<usize>(), table.size());
            prop_assert_eq!(scanned, plain.into_iter().collect::<Vec<_>>());
        }
    }
}
