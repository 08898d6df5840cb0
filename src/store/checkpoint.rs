//! The checkpoint: derived state, as a manifest of table files that are mapped rather than parsed.
//!
//! Invariant: a checkpoint that is damaged, lacks a file or does not fit the log is ignored, and
//! rebuilt from the log. One that is ahead of its log is never replaced.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use relflow_core::id::fingerprint;
use relflow_core::table::{Packer, pack_fields};
use relflow_method::cluster::Upkeep;
use relflow_reading::READER_VERSION;
use relflow_text::EXTRACTOR_VERSION;
use rustc_hash::{FxHashMap, FxHashSet};

use super::filing::{Filing, Manner};
use super::log::Store;
use super::manifest::{CHECKPOINT, Manifest, Part};
use super::table_file::{Custody, Listing, TableFile, table_files};
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::records::Settings;
use crate::view::{Counted, Position, Snapshot};

/// Changes whenever anything that is packed changes shape.
const LAYOUT: u32 = 11;

/// A writer may replace the checkpoint while it is read, which is then tried this many times.
const ATTEMPTS: usize = 10;

/// What an engine needs in order to go on from a snapshot, and a query does not.
#[derive(Clone, Default)]
pub struct ResumeState {
    /// The workers' own tables. Without them the evidence is counted again.
    pub counted: Option<Counted>,
    /// The state of the assignment to clusters.
    pub upkeep: Upkeep,
}

pack_fields!(ResumeState { counted, upkeep; });

/// A store's checkpoint.
#[derive(Clone)]
pub struct Checkpoint {
    folder: PathBuf,
    /// Watches over the table files that are read or written through it.
    pub custody: Arc<Custody>,
    identity: String,
    stamp: u64,
    last_save: Arc<Mutex<LastSave>>,
}

/// What the checkpoint on disk is known to hold.
#[derive(Default)]
struct LastSave {
    filing: Filing,
    erasures: Option<u64>,
    /// The files that it was resumed from, which are held until the next save can verify them.
    _resumed: Vec<Arc<TableFile>>,
}

impl Checkpoint {
    /// The checkpoint that belongs to `store`.
    pub fn of(store: &Store) -> Result<Self> {
        let counting = store.get::<Settings>()?.counting;
        // Columns are mapped as they are, so another byte order cannot read them.
        let is_little_endian = cfg!(target_endian = "little");
        Ok(Self {
            folder: store.folder().into(),
            custody: Custody::of(Some(store.folder())),
            identity: store.identity()?,
            stamp: fingerprint(&(
                LAYOUT,
                EXTRACTOR_VERSION,
                READER_VERSION,
                is_little_endian,
                counting,
            )),
            last_save: Arc::default(),
        })
    }

    /// Whether this release wrote `manifest`, for this store and its settings.
    pub(super) fn is_own(&self, manifest: &Manifest) -> bool {
        manifest.identity == self.identity && manifest.stamp == self.stamp
    }

    /// The saved snapshot, if it is whole, however far behind the log it is.
    pub fn snapshot(&self) -> Option<Snapshot> {
        with_manifest(&self.folder, |manifest| {
            self.is_own(manifest).then(|| manifest.unpack(&self.custody, &manifest.snapshot))?
        })
    }

    /// The saved state, if it is whole and replaying the log of `store` brings it up to date.
    /// Files that a killed process has left are removed.
    pub fn resume(&self, store: &Store) -> Result<Option<(Snapshot, ResumeState)>> {
        let log = store.get::<Position>()?;
        let rules = store.rules()?;
        let manifest = Manifest::read(&self.folder);
        self.sweep(manifest.as_ref().map_or(&[], |manifest| &manifest.files), &[]);

        // Replaying only adds later versions: it cannot take back versions that have been erased, nor
        // read old versions by other rules.
        let fits = |manifest: &Manifest| {
            self.is_own(manifest) && manifest.position.erasures == log.erasures
        };
        let saved = manifest.filter(fits).and_then(|manifest| {
            let snapshot: Snapshot = manifest.unpack(&self.custody, &manifest.snapshot)?;
            let snapshot = Some(snapshot).filter(|snapshot| *snapshot.rules == rules)?;
            Some((snapshot, manifest.unpack(&self.custody, &manifest.resume_state)?))
        });
        let erasures = saved.as_ref().map(|_| log.erasures);
        *locked(&self.last_save) =
            LastSave { erasures, _resumed: self.custody.files(), ..LastSave::default() };
        Ok(saved)
    }

    /// Whether history may have been erased between the last save and `position`.
    pub fn predates_erasure(&self, position: Position) -> bool {
        locked(&self.last_save).erasures != Some(position.erasures)
    }

    /// Replaces the checkpoint, and writes only the columns that are in no file yet. Beside a
    /// writer it should be done `gently`.
    pub fn save(&self, snapshot: &Snapshot, state: &ResumeState, gently: bool) -> Result<()> {
        let position = snapshot.position;
        let manner = Manner { is_thorough: self.predates_erasure(position), is_gentle: gently };
        let mut last_save = locked(&self.last_save);
        let write = || {
            let parts = [Packer::of(snapshot)?, Packer::of(state)?];
            let groups = parts.each_ref().map(|part| &part.columns[..]);
            let filing = last_save.filing.renewed(&self.custody, &groups, manner)?;
            Ok((self.manifest(position, parts, &filing), filing))
        };
        let failed = |error| Error::at(self.folder.join(CHECKPOINT))(error);
        let (manifest, filing) = write().map_err(failed)?;
        // What came of a file outlives it. Those that are listed are verified when they are opened.
        self.custody.verify_all_but(&manifest.files);
        self.custody.check()?;
        manifest.write(&self.folder).map_err(failed)?;
        *last_save = LastSave { filing, erasures: Some(position.erasures), _resumed: Vec::new() };
        // An older snapshot's files may hold erased text. They stay readable without their names.
        let spared = if manner.is_thorough { Vec::new() } else { self.custody.unlisted_in_use() };
        self.sweep(&manifest.files, &spared);
        Ok(())
    }

    fn manifest(&self, position: Position, parts: [Packer; 2], filing: &Filing) -> Manifest {
        let mut files = Vec::new();
        let mut places = FxHashMap::default();
        let [snapshot, resume_state] = parts.map(|Packer { values, columns }| {
            let columns = columns.iter().map(|column| {
                let extent = filing.extent(column)?;
                let place = *places.entry(extent.file.address()).or_insert_with(|| {
                    files.push(extent.file.list().expect("a filed column has a named file"));
                    files.len() - 1
                });
                Some((place, extent.range.clone()))
            });
            Part { values: values.into(), columns: columns.collect() }
        });
        let identity = self.identity.clone();
        Manifest { identity, stamp: self.stamp, position, files, snapshot, resume_state }
    }

    /// Removes every table file that is neither `listed` nor `spared`.
    fn sweep(&self, listed: &[Listing], spared: &[PathBuf]) {
        let listed = listed.iter().map(|listing| self.folder.join(&listing.name));
        let kept: FxHashSet<_> = listed.chain(spared.iter().cloned()).collect();
        for path in table_files(&self.folder).map(|entry| entry.path()) {
            if !kept.contains(&path) {
                fs::remove_file(path).ok();
            }
        }
    }
}

/// What `read` makes of the manifest in `folder`. If it fails because a writer has replaced that
/// and removed its files meanwhile, it is given the new one.
pub(super) fn with_manifest<T>(
    folder: &Path,
    mut read: impl FnMut(&Manifest) -> Option<T>,
) -> Option<T> {
    let mut failed = None;
    for _ in 0..ATTEMPTS {
        let manifest = Manifest::read(folder)?;
        let files = Some(fingerprint(&manifest.files));
        if files == failed {
            break;
        }
        if let Some(found) = read(&manifest) {
            return Some(found);
        }
        failed = files;
    }
    None
}
