//! The checkpoint: derived state, packed into one file that is mapped rather than parsed.
//!
//! The file has the snapshot, then the reserve, then the snapshot's length and a checksum of
//! each. It is replaced by renaming, and one that does not fit the log is ignored and rebuilt.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use bytes::Bytes;
use relflow_core::id::{FeatureId, PairId, chain, fingerprint, hash};
use relflow_core::table::{Pack, Packer, Table, Unpacker, pack_fields};
use relflow_text::EXTRACTOR_VERSION;
use xxhash_rust::xxh3::Xxh3Default;

use super::Store;
use crate::error::{Error, Result};
use crate::records::Settings;
use crate::view::{Position, Snapshot};

/// Changes whenever anything that is packed changes shape.
const LAYOUT: u32 = 3;

/// A checksum chains the hashes of blocks of this size, so that all cores can check it.
const BLOCK: usize = 4 << 20;

/// What an engine needs in order to go on from a snapshot, and a query does not.
#[derive(Clone, Default)]
pub struct ResumeState {
    /// The counts of all features, kept or not. Without them the evidence is counted again.
    pub counts: Option<Table<FeatureId, PairId>>,
    /// How far each pattern has moved since it was assigned.
    pub moved: Table<FeatureId, u8>,
}

pack_fields!(ResumeState { counts, moved; });

/// A store's checkpoint file.
#[derive(Clone)]
pub struct Checkpoint {
    path: PathBuf,
    /// Identifies the store, the layout and everything that decides the counts but the watchlist.
    stamp: u64,
}

impl Checkpoint {
    /// The checkpoint that belongs to `store`.
    pub fn of(store: &Store) -> Result<Self> {
        let counting = store.get::<Settings>()?.counting;
        let machine = cfg!(target_endian = "little");
        let stamp = fingerprint(&(LAYOUT, EXTRACTOR_VERSION, machine, store.identity()?, counting));
        Ok(Self { path: store.folder().join("checkpoint"), stamp })
    }

    /// The saved snapshot, if it is whole, however far behind the log it is.
    pub fn snapshot(&self) -> Option<Snapshot> {
        self.part(&self.map()?, 0)
    }

    /// The saved state, if it is whole and replaying the log of `store` brings it up to date.
    pub fn resume(&self, store: &Store) -> Result<Option<(Snapshot, ResumeState)>> {
        let (log, watched) = (store.get::<Position>()?, store.watched()?);
        Ok(self.map().and_then(|bytes| {
            let snapshot: Snapshot = self.part(&bytes, 0)?;
            let Position { epoch, erasures, .. } = snapshot.position;
            let fits = epoch <= log.epoch
                && erasures == log.erasures
                && *snapshot.matcher.watchlist() == watched;
            Some((fits.then_some(snapshot)?, self.part(&bytes, 1)?))
        }))
    }

    #[expect(unsafe_code, reason = "mapping a file")]
    fn map(&self) -> Option<Bytes> {
        // SAFETY: a checkpoint is never written once it has its name; a new one replaces it.
        let map = unsafe { memmap2::Mmap::map(&File::open(&self.path).ok()?) }.ok()?;
        // What is read from the disk then comes in large pages too.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Some(Bytes::from_owner(map))
    }

    fn part<T: Pack>(&self, file: &Bytes, part: usize) -> Option<T> {
        let (body, trailer) = file.split_last_chunk::<32>()?;
        let [stamp, length, checksums @ ..]: [u64; 4] = bytemuck::pod_read_unaligned(trailer);
        let parts = body.split_at_checked(usize::try_from(length).ok()?)?;
        let bytes = [parts.0, parts.1][part];
        (stamp == self.stamp && checksum(bytes) == checksums[part])
            .then(|| Unpacker(file.slice_ref(bytes)).read())?
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |facts| facts.len())
    }

    /// Replaces the checkpoint.
    pub fn save(&self, snapshot: &Snapshot, reserve: &ResumeState) -> Result<()> {
        self.replace(snapshot, reserve, None)
    }

    /// The same beside a writer, whose syncs would otherwise wait for the whole file.
    pub fn save_gently(&self, snapshot: &Snapshot, reserve: &ResumeState) -> Result<()> {
        self.replace(snapshot, reserve, Some(4))
    }

    fn replace(
        &self,
        snapshot: &Snapshot,
        reserve: &ResumeState,
        syncs: Option<usize>,
    ) -> Result<()> {
        let draft = self.path.with_extension("new");
        let write = || {
            let mut file = Blocks::new(File::create(&draft)?, syncs);
            let (length, first) = write_part(&mut file, snapshot)?;
            let (_, second) = write_part(&mut file, reserve)?;
            file.write_all(bytemuck::bytes_of(&[self.stamp, length, first, second]))?;
            // No last sync: what a power cut tears, the checksums catch and the log rebuilds.
            file.flush()?;
            fs::rename(&draft, &self.path)
        };
        write().map_err(Error::at(&self.path)).inspect_err(|_| drop(fs::remove_file(&draft)))
    }
}

/// A file that is written in whole blocks, which lets the system keep and map it in large pages.
struct Blocks {
    file: File,
    block: Vec<u8>,
    written: usize,
    /// After every so many blocks it waits for the disk, which then never has much to catch up on.
    syncs: Option<usize>,
}

impl Blocks {
    fn new(file: File, syncs: Option<usize>) -> Self {
        Self { file, block: Vec::new(), written: 0, syncs }
    }
}

impl Write for Blocks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK {
            self.flush()?;
            self.written += 1;
            if self.syncs.is_some_and(|every| self.written.is_multiple_of(every)) {
                self.file.sync_data()?;
            }
        }
        self.block.write(&bytes[..bytes.len().min(BLOCK - self.block.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&self.block).map(|()| self.block.clear())
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    let (blocks, mut sum) = (bytes.len() / BLOCK + 1, 0);
    let block = |number: usize| hash(&bytes[number * BLOCK..bytes.len().min((number + 1) * BLOCK)]);
    relflow_core::parallel::in_order(blocks, bytes.len() / 100, block, |hash| {
        sum = chain(sum, hash)
    });
    sum
}

/// Writes `part`, and returns its length and [`checksum`].
fn write_part(file: &mut impl Write, part: &impl Pack) -> io::Result<(u64, u64)> {
    struct Summing<W> {
        file: W,
        length: usize,
        sum: u64,
        block: Xxh3Default,
    }
    impl<W: Write> Write for Summing<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let written =
                self.file.write(&bytes[..bytes.len().min(BLOCK - self.length % BLOCK)])?;
            self.length += written;
            self.block.update(&bytes[..written]);
            if written > 0 && self.length.is_multiple_of(BLOCK) {
                self.sum = chain(self.sum, std::mem::take(&mut self.block).digest());
            }
            Ok(written)
        }

        fn flush(&mut self) -> io::Result<()> {
            self.file.flush()
        }
    }
    let mut summing = Summing { file, length: 0, sum: 0, block: Xxh3Default::new() };
    part.pack(&mut Packer(&mut summing))?;
    Ok((summing.length as u64, chain(summing.sum, summing.block.digest())))
}

#[cfg(test)]
mod tests {
    use relflow_core::table::Column;

    use super::*;

    #[test]
    fn the_written_checksum_is_the_one_that_is_checked() {
        for length in [0, BLOCK - 8, BLOCK + 1] {
            let path = tempfile::NamedTempFile::new().unwrap();
            let mut blocks = Blocks::new(path.reopen().unwrap(), Some(1));
            let written = write_part(&mut blocks, &Column::from(vec![7_u8; length])).unwrap();
            blocks.flush().unwrap();
            let file = fs::read(path).unwrap();
            assert_eq!(written, (file.len() as u64, checksum(&file)));
        }
    }
}
