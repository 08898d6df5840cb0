//! How much memory and disk each part of a store takes.

use std::collections::BTreeMap;

use bytes::Bytes;
use relflow_core::table::{Pack, Packer};

use super::embeddings::EMBEDDINGS;
use super::log::Store;
use super::private::DATABASE;
use super::table_file::Extent;
use crate::platform::heap_bytes;
use crate::view::{Footprint, Snapshot};

/// What no other part accounts for.
const OTHER: &str = "other";

/// Bytes by part.
pub struct Usage {
    /// This process's heap.
    pub memory: BTreeMap<String, u64>,
    /// The store's files.
    pub disk: BTreeMap<String, u64>,
}

impl Usage {
    /// The footprint of `tables`.
    pub fn footprint(tables: &impl Pack) -> Footprint {
        footprint(&Packer::of(tables).unwrap_or_default().columns)
    }
}

fn footprint(columns: &[Bytes]) -> Footprint {
    let mut sum = Footprint::default();
    for column in columns.iter().filter(|column| !column.is_empty()) {
        sum.bytes += column.len() as u64;
        sum.on_heap += if Extent::of(column).is_some() { 0 } else { column.len() as u64 };
    }
    sum
}

impl Store {
    /// What the store takes while it has `snapshot`. A table counts on disk as it is or will be saved.
    pub fn usage(&self, snapshot: &Snapshot) -> Usage {
        let mut usage = Usage { memory: BTreeMap::new(), disk: BTreeMap::new() };
        let tables = snapshot.view.parts().map(|(name, columns)| (name, footprint(&columns)));
        for (name, of_part) in tables.into_iter().chain([("counts", snapshot.counted)]) {
            usage.memory.insert(name.into(), of_part.on_heap);
            usage.disk.insert(name.into(), of_part.bytes);
        }

        let mut unassigned = 0;
        let tables: u64 = usage.disk.values().sum();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let bytes = entry.metadata().map_or(0, |about| about.len());
            match &*entry.file_name().to_string_lossy() {
                name if name.starts_with(DATABASE) => {
                    *usage.disk.entry("log".into()).or_default() += bytes
                }
                EMBEDDINGS => _ = usage.disk.insert(EMBEDDINGS.into(), bytes),
                _ => unassigned += bytes,
            }
        }
        usage.disk.insert(OTHER.into(), unassigned.saturating_sub(tables));
        if let Some(heap) = heap_bytes() {
            usage.memory.insert(OTHER.into(), heap.saturating_sub(usage.memory.values().sum()));
        }
        usage
    }
}
