//! Files of columns, which are mapped and read in place.
//!
//! Invariant: a table file never changes once it is mapped. One that no checkpoint has listed is
//! removed when its last column is dropped.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use bytes::Bytes;
use memmap2::{Mmap, MmapOptions};
use relflow_core::id::hash;
use relflow_core::table::Shelf;
use serde::{Deserialize, Serialize};

use crate::platform::{Budget, locked};

/// How the name of every table file starts.
const PREFIX: &str = "table-";

/// Every column starts at a multiple of this, so that it can be read in place.
const ALIGNMENT: usize = 8;

/// The files that this process has mapped, by their address.
static MAPPED: Mutex<BTreeMap<usize, Weak<TableFile>>> = Mutex::new(BTreeMap::new());

/// What a checkpoint notes of a table file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    pub length: usize,
    checksum: u64,
}

/// A mapped file.
pub struct TableFile {
    /// None if it is temporary, and has no name.
    path: Option<PathBuf>,
    map: Mmap,
    /// Taken when it is first listed, since most files are merged away before that.
    checksum: OnceLock<u64>,
    is_listed: AtomicBool,
}

/// Where a column lies.
#[derive(Clone)]
pub struct Extent {
    pub file: Arc<TableFile>,
    pub range: Range<usize>,
}

impl TableFile {
    /// Writes `columns` to a new file in `folder`, or to a temporary one.
    pub fn write(folder: Option<&Path>, columns: &[Bytes]) -> io::Result<Vec<Extent>> {
        let path = folder.map(|own| own.join(format!("{PREFIX}{:016x}", rand::random::<u64>())));
        let file = path.as_ref().map_or_else(tempfile::tempfile, File::create_new)?;
        let written = write_aligned(&file, columns)
            .and_then(|ranges| Ok((Self::map(&file, path.clone())?, ranges)));
        if let (Err(_), Some(path)) = (&written, &path) {
            // The disk may be full, and the log needs the room more.
            fs::remove_file(path).ok();
        }
        let (file, ranges) = written?;
        Ok(ranges.into_iter().map(|range| Extent { file: file.clone(), range }).collect())
    }

    /// The file in `folder` that `listing` stands for, unless it is missing or damaged.
    pub fn open(folder: &Path, listing: &Listing) -> Option<Arc<Self>> {
        let path = folder.join(&listing.name);
        let file = Self::map(&File::open(&path).ok()?, Some(path)).ok()?;
        (file.list()?.checksum == listing.checksum).then_some(file)
    }

    #[expect(unsafe_code, reason = "mapping a file")]
    fn map(file: &File, path: Option<PathBuf>) -> io::Result<Arc<Self>> {
        // SAFETY: a table file is never written again, only removed.
        let map = unsafe { MmapOptions::new().populate().map(file) }?;
        let this = Arc::new(Self { path, map, checksum: OnceLock::new(), is_listed: false.into() });
        locked(&MAPPED).insert(this.address(), Arc::downgrade(&this));
        Ok(this)
    }

    /// Tells it from every other file that is mapped now.
    pub fn address(&self) -> usize {
        self.map.as_ptr().addr()
    }

    /// All that it holds.
    pub fn content(&self) -> &[u8] {
        &self.map
    }

    /// Whether it can still be opened in `folder`.
    pub fn is_in(&self, folder: &Path) -> bool {
        self.path.as_ref().is_some_and(|path| path.parent() == Some(folder) && path.is_file())
    }

    /// Its entry in a checkpoint, unless it is temporary. From now on it outlives its columns.
    pub fn list(&self) -> Option<Listing> {
        let name = self.path.as_ref()?.file_name()?.to_str()?.into();
        self.is_listed.store(true, Ordering::Relaxed);
        let checksum = *self.checksum.get_or_init(|| hash(&self.map));
        Some(Listing { name, length: self.map.len(), checksum })
    }

    /// Waits until it is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        File::options().write(true).open(path)?.sync_data()
    }
}

impl Drop for TableFile {
    fn drop(&mut self) {
        locked(&MAPPED).remove(&self.address());
        if let Some(path) = self.path.as_ref().filter(|_| !self.is_listed.load(Ordering::Relaxed)) {
            fs::remove_file(path).ok();
        }
    }
}

impl Extent {
    /// Where `column` lies, unless that is on the heap.
    pub fn of(column: &Bytes) -> Option<Self> {
        let address = column.as_ptr().addr();
        // The lock is released before the file is looked at, since dropping that takes the lock.
        let nearest = locked(&MAPPED).range(..=address).next_back()?.1.clone();
        let file = nearest.upgrade()?;
        let start = address - file.address();
        (start < file.map.len()).then(|| Self { file, range: start..start + column.len() })
    }

    /// The column, which keeps its file mapped.
    pub fn column(self) -> Bytes {
        Bytes::from_owner(self)
    }

    /// How much of its file it takes.
    pub fn padded_length(&self) -> usize {
        self.range.len().next_multiple_of(ALIGNMENT)
    }
}

impl AsRef<[u8]> for Extent {
    fn as_ref(&self) -> &[u8] {
        &self.file.map[self.range.clone()]
    }
}

/// Writes `columns` end to end, and gives the bytes that each takes.
fn write_aligned(file: &File, columns: &[Bytes]) -> io::Result<Vec<Range<usize>>> {
    let mut writer = BufWriter::with_capacity(256 << 10, file);
    let mut ranges = Vec::with_capacity(columns.len());
    let mut start = 0;
    for column in columns {
        let padded = column.len().next_multiple_of(ALIGNMENT);
        writer.write_all(column)?;
        writer.write_all(&[0; ALIGNMENT][..padded - column.len()])?;
        ranges.push(start..start + column.len());
        start += padded;
    }
    writer.flush()?;
    Ok(ranges)
}

/// The table files in `folder`.
pub fn table_files(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
}

/// The files that this process has spilled and still uses, and that no checkpoint lists.
pub fn unlisted_in_use() -> Vec<PathBuf> {
    let all: Vec<_> = locked(&MAPPED).values().cloned().collect();
    let alive = all.iter().filter_map(Weak::upgrade);
    let unlisted = alive.filter(|file| !file.is_listed.load(Ordering::Relaxed));
    unlisted.filter_map(|file| file.path.clone()).collect()
}

/// Where an engine spills its large layers, each to a file of its own.
pub struct FileShelf {
    folder: Option<PathBuf>,
    budget: Budget,
}

impl FileShelf {
    /// The shelf in a store's `folder`, or else among the system's temporary files.
    pub fn shared(folder: Option<&Path>, budget: Budget) -> Arc<dyn Shelf> {
        Arc::new(Self { folder: folder.map(Path::to_owned), budget })
    }
}

impl Shelf for FileShelf {
    fn largest_on_heap(&self) -> usize {
        self.budget.layer_bytes()
    }

    fn put(&self, columns: &[Bytes]) -> Option<Vec<Bytes>> {
        if Extent::of(columns.first()?).is_some() {
            return None;
        }
        // On a full disk the layer stays on the heap, and the log reports the cause.
        let extents = TableFile::write(self.folder.as_deref(), columns).ok()?;
        Some(extents.into_iter().map(Extent::column).collect())
    }
}
