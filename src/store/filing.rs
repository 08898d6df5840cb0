//! Decides which columns a save has to write: those that are in no file, or in a wasteful one.
//!
//! A column is known by its address, which cannot be reused while a copy of it is held here.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::table_file::{Custody, Extent, TableFile};

/// Columns are gathered into files of about this size.
const FILE_BYTES: usize = 16 << 20;

/// A smaller file is gathered into the next one, so that many small saves make few files.
const SMALL_FILE: usize = 256 << 10;

/// A file is written anew once less than this share of it is in use.
const LEAST_USE: f64 = 0.7;

/// A column's address and length.
type Key = (usize, usize);

fn key(column: &Bytes) -> Key {
    (column.as_ptr().addr(), column.len())
}

/// How a save treats the disk.
#[derive(Clone, Copy)]
pub struct Manner {
    /// Leave no byte that is not in use, since it may be erased text.
    pub is_thorough: bool,
    /// Sync each file, so that a writer's own syncs never wait behind much.
    pub is_gentle: bool,
}

/// Where the columns of the last save lie.
#[derive(Default)]
pub struct Filing(FxHashMap<Key, (Bytes, Extent)>);

impl Filing {
    /// Where `column` lies, unless it is empty.
    pub fn extent(&self, column: &Bytes) -> Option<&Extent> {
        self.0.get(&key(column)).map(|(_, extent)| extent)
    }

    /// The filing that has every column of `groups` in a file in `custody`. No new file is shared
    /// between groups.
    pub fn renewed(
        &self,
        custody: &Arc<Custody>,
        groups: &[&[Bytes]],
        manner: Manner,
    ) -> io::Result<Self> {
        let mut next = Self::default();
        for column in groups.iter().copied().flatten().filter(|column| !column.is_empty()) {
            let extent = self.extent(column).cloned().or_else(|| Extent::of(column));
            next.0.extend(extent.map(|extent| (key(column), (column.clone(), extent))));
        }
        next.drop_wasteful_files(custody, manner);

        for group in groups {
            let mut gathered = Vec::new();
            let mut bytes = 0;
            for column in group.iter().filter(|column| !column.is_empty()) {
                if next.extent(column).is_none() {
                    bytes += column.len();
                    gathered.push(column.clone());
                }
                if bytes >= FILE_BYTES {
                    next.write(custody, std::mem::take(&mut gathered), manner)?;
                    bytes = 0;
                }
            }
            next.write(custody, gathered, manner)?;
        }
        Ok(next)
    }

    /// Forgets the columns whose files are not worth keeping, or are gone.
    fn drop_wasteful_files(&mut self, custody: &Arc<Custody>, manner: Manner) {
        let mut used = FxHashMap::<usize, usize>::default();
        for (_, extent) in self.0.values() {
            *used.entry(extent.file.address()).or_default() += extent.padded_length();
        }
        let least_use = if manner.is_thorough { 1.0 } else { LEAST_USE };
        let mut verdicts = FxHashMap::default();
        self.0.retain(|_, (_, Extent { file, .. })| {
            *verdicts.entry(file.address()).or_insert_with(|| {
                let length = file.content().len();
                let is_used = used[&file.address()] as f64 >= least_use * length as f64;
                is_used && length >= SMALL_FILE && file.is_kept_by(custody)
            })
        });
    }

    fn write(
        &mut self,
        custody: &Arc<Custody>,
        columns: Vec<Bytes>,
        manner: Manner,
    ) -> io::Result<()> {
        if columns.is_empty() {
            return Ok(());
        }
        let extents = TableFile::write(custody, &columns)?;
        if manner.is_gentle {
            extents[0].file.sync()?;
        }
        let filed = columns.into_iter().zip(extents);
        self.0.extend(filed.map(|(column, extent)| (key(&column), (column, extent))));
        Ok(())
    }
}
