//! Files of columns, which are mapped and read in place.
//!
//! Invariant: relflow never changes a table file once it is mapped. Something else may, so nothing
//! that came of a file is saved before that file is verified. One that no checkpoint has listed is
//! removed when its last column is dropped.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use bytes::Bytes;
use memmap2::{Mmap, MmapOptions};
use relflow_core::id::hash;
use relflow_core::table::SpillStore;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::private;
use crate::error::{Error, Result};
use crate::platform::{Budget, locked, survive_truncation};

/// How the name of every table file starts.
const PREFIX: &str = "table-";

/// Every column starts at a multiple of this, so that it can be read in place.
const ALIGNMENT: usize = 8;

/// The files that this process has mapped, by their address.
static MAPPED: Mutex<BTreeMap<usize, Mapping>> = Mutex::new(BTreeMap::new());

/// How often this process has read past the end of a file that was cut short.
static TRUNCATIONS: AtomicU64 = AtomicU64::new(0);

struct Mapping {
    file: Weak<TableFile>,
    length: usize,
    custody: Arc<Custody>,
}

/// Notes damage if `address` is in a table file, and gives the addresses of that file.
fn note_truncation(address: usize) -> Option<Range<usize>> {
    let mapped = locked(&MAPPED);
    let (&start, mapping) = mapped.range(..=address).next_back()?;
    let range = Some(start..start + mapping.length).filter(|range| range.contains(&address))?;
    mapping.custody.is_damaged.store(true, Ordering::Relaxed);
    TRUNCATIONS.fetch_add(1, Ordering::Relaxed);
    Some(range)
}

/// What `read` gives, unless a table file was cut short under it.
pub fn unless_truncated<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = TRUNCATIONS.load(Ordering::Relaxed);
    let outcome = read();
    if TRUNCATIONS.load(Ordering::Relaxed) == before { outcome } else { Err(damaged()) }
}

fn damaged() -> Error {
    Error::Storage("a table file was damaged while it was in use; nothing is lost, and it is rebuilt from the log".into())
}

/// The table files that one engine has in use. Once one is damaged, nothing in them is trusted.
pub struct Custody {
    /// None for the system's temporary files.
    folder: Option<PathBuf>,
    is_damaged: AtomicBool,
}

impl Custody {
    /// A custody of no files yet, in a store's `folder` or else among the temporary files.
    pub fn of(folder: Option<&Path>) -> Arc<Self> {
        Arc::new(Self { folder: folder.map(Path::to_owned), is_damaged: false.into() })
    }

    pub(super) fn files(self: &Arc<Self>) -> Vec<Arc<TableFile>> {
        let mapped = locked(&MAPPED);
        let kept = mapped.values().filter(|mapping| Arc::ptr_eq(&mapping.custody, self));
        kept.filter_map(|mapping| mapping.file.upgrade()).collect()
    }

    /// Whether damage has been found so far.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Fails if a file is damaged. Only those are read that the system says were written to.
    pub fn check(self: &Arc<Self>) -> Result<()> {
        self.files().iter().for_each(|file| file.verify_if_touched());
        if self.is_damaged() { Err(damaged()) } else { Ok(()) }
    }

    /// Reads every file that is not `listed`, to find damage that left no other trace.
    pub fn verify_all_but(self: &Arc<Self>, listed: &[Listing]) {
        let listed: FxHashSet<_> = listed.iter().map(|listing| &*listing.name).collect();
        for file in self.files() {
            if file.name().is_none_or(|name| !listed.contains(name)) {
                file.verify();
            }
        }
    }

    /// The files that were spilled and are still used, and that no checkpoint lists.
    pub(super) fn unlisted_in_use(self: &Arc<Self>) -> Vec<PathBuf> {
        let unlisted =
            self.files().into_iter().filter(|file| !file.is_listed.load(Ordering::Relaxed));
        unlisted.filter_map(|file| file.path.clone()).collect()
    }
}

/// What the system says of a file, which changes with any write to it.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    changed: Option<SystemTime>,
}

impl Stamp {
    fn of(about: &fs::Metadata) -> Self {
        // A program that copies onto a file can put its time of modification back, but not this one.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            let age = std::time::Duration::new(about.ctime() as u64, about.ctime_nsec() as u32);
            SystemTime::UNIX_EPOCH.checked_add(age)
        };
        #[cfg(not(unix))]
        let changed = about.modified().ok();
        Self { length: about.len(), changed }
    }
}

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
    checksum: u64,
    /// How the file was when its checksum last held.
    stamp: Mutex<Stamp>,
    custody: Arc<Custody>,
    is_listed: AtomicBool,
}

/// Where a column lies.
#[derive(Clone)]
pub struct Extent {
    pub file: Arc<TableFile>,
    pub range: Range<usize>,
}

impl TableFile {
    /// Writes `columns` to a new file in `custody`.
    pub fn write(custody: &Arc<Custody>, columns: &[Bytes]) -> io::Result<Vec<Extent>> {
        let name = format!("{PREFIX}{:016x}", rand::random::<u64>());
        let path = custody.folder.as_ref().map(|folder| folder.join(name));
        let create = |path: &PathBuf| {
            private::options(path).read(true).write(true).create_new(true).open(path)
        };
        let file = path.as_ref().map_or_else(tempfile::tempfile, create)?;
        let written = write_aligned(&file, columns).and_then(|(ranges, checksum)| {
            Ok((Self::map(custody, &file, path.clone(), checksum, false)?, ranges))
        });
        if let (Err(_), Some(path)) = (&written, &path) {
            // The disk may be full, and the log needs the room more.
            fs::remove_file(path).ok();
        }
        let (file, ranges) = written?;
        Ok(ranges.into_iter().map(|range| Extent { file: file.clone(), range }).collect())
    }

    /// The file that `listing` stands for, unless it is missing or damaged.
    pub fn open(custody: &Arc<Custody>, listing: &Listing) -> Option<Arc<Self>> {
        let path = custody.folder.as_ref()?.join(&listing.name);
        let file = Self::map(custody, &File::open(&path).ok()?, Some(path), listing.checksum, true)
            .ok()?;
        (hash(&file.map) == listing.checksum).then_some(file)
    }

    #[expect(unsafe_code, reason = "mapping a file")]
    fn map(
        custody: &Arc<Custody>,
        file: &File,
        path: Option<PathBuf>,
        checksum: u64,
        is_listed: bool,
    ) -> io::Result<Arc<Self>> {
        survive_truncation(note_truncation);
        let stamp = Stamp::of(&file.metadata()?).into();
        // SAFETY: any bytes are valid in a column, and a read past the file's end gives zeros.
        let map = unsafe { MmapOptions::new().populate().map(file) }?;
        let length = map.len();
        let custody = custody.clone();
        let this = Arc::new(Self {
            path,
            map,
            checksum,
            stamp,
            custody: custody.clone(),
            is_listed: is_listed.into(),
        });
        locked(&MAPPED)
            .insert(this.address(), Mapping { file: Arc::downgrade(&this), length, custody });
        Ok(this)
    }

    fn verify(&self) {
        if !self.custody.is_damaged() && hash(&self.map) != self.checksum {
            self.custody.is_damaged.store(true, Ordering::Relaxed);
        }
    }

    fn verify_if_touched(&self) {
        // A file that has been removed stays mapped as it was.
        let Some(Ok(about)) = self.path.as_ref().map(fs::metadata) else { return };
        let mut stamp = locked(&self.stamp);
        if *stamp != Stamp::of(&about) {
            self.verify();
            *stamp = Stamp::of(&about);
        }
    }

    fn name(&self) -> Option<&str> {
        self.path.as_ref()?.file_name()?.to_str()
    }

    /// Tells it from every other file that is mapped now.
    pub fn address(&self) -> usize {
        self.map.as_ptr().addr()
    }

    /// All that it holds.
    pub fn content(&self) -> &[u8] {
        &self.map
    }

    /// Whether it is in `custody`, and can still be opened there.
    pub fn is_kept_by(&self, custody: &Arc<Custody>) -> bool {
        Arc::ptr_eq(&self.custody, custody) && self.path.as_ref().is_some_and(|path| path.is_file())
    }

    /// Its entry in a checkpoint, unless it is temporary. From now on it outlives its columns.
    pub fn list(&self) -> Option<Listing> {
        let name = self.name()?.into();
        self.is_listed.store(true, Ordering::Relaxed);
        Some(Listing { name, length: self.map.len(), checksum: self.checksum })
    }

    /// Waits until it is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        File::options().write(true).open(path)?.sync_data()
    }
}

impl Drop for TableFile {
    fn drop(&mut self) {
        if let Some(path) = self.path.as_ref().filter(|_| !self.is_listed.load(Ordering::Relaxed)) {
            // It has been merged into others, and this is the last chance to tell that it was whole.
            self.verify();
            fs::remove_file(path).ok();
        }
        locked(&MAPPED).remove(&self.address());
    }
}

impl Extent {
    /// Where `column` lies, unless that is on the heap.
    pub fn of(column: &Bytes) -> Option<Self> {
        let address = column.as_ptr().addr();
        // The lock is released before the file is looked at, since dropping that takes the lock.
        let nearest = locked(&MAPPED).range(..=address).next_back()?.1.file.clone();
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

/// Writes `columns` end to end, and gives the bytes that each takes, and the checksum of all.
fn write_aligned(file: &File, columns: &[Bytes]) -> io::Result<(Vec<Range<usize>>, u64)> {
    let mut writer = BufWriter::with_capacity(256 << 10, file);
    let mut checksum = Xxh3::new();
    let mut ranges = Vec::with_capacity(columns.len());
    let mut start = 0;
    for column in columns {
        let padded = column.len().next_multiple_of(ALIGNMENT);
        for bytes in [&column[..], &[0; ALIGNMENT][..padded - column.len()]] {
            checksum.update(bytes);
            writer.write_all(bytes)?;
        }
        ranges.push(start..start + column.len());
        start += padded;
    }
    writer.flush()?;
    Ok((ranges, checksum.digest()))
}

/// The table files in `folder`.
pub fn table_files(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
}

/// Where an engine spills its large layers, each to a file of its own.
pub struct FileSpillStore {
    custody: Arc<Custody>,
    budget: Budget,
}

impl FileSpillStore {
    /// The spill store whose files are in `custody`.
    pub fn shared(custody: Arc<Custody>, budget: Budget) -> Arc<dyn SpillStore> {
        Arc::new(Self { custody, budget })
    }
}

impl SpillStore for FileSpillStore {
    fn largest_on_heap(&self) -> usize {
        self.budget.layer_bytes()
    }

    fn put(&self, columns: &[Bytes]) -> Option<Vec<Bytes>> {
        if Extent::of(columns.first()?).is_some() {
            return None;
        }
        // On a full disk the layer stays on the heap, and the log reports the cause.
        let extents = TableFile::write(&self.custody, columns).ok()?;
        Some(extents.into_iter().map(Extent::column).collect())
    }
}
