//! The checkpoint: derived state, packed into one file that is mapped rather than parsed.
//!
//! The file has the snapshot, then the state to resume from, then a trailer: the stamp, the
//! snapshot's length and a checksum of each part.
//!
//! Invariant: a checkpoint is never changed, only replaced by renaming. One that is damaged or does
//! not fit the log is ignored, and rebuilt from the log.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use bytes::Bytes;
use relflow_core::id::{FeatureId, PairId, chain, fingerprint, hash};
use relflow_core::table::{Pack, Packer, Table, Unpacker, pack_fields};
use relflow_text::EXTRACTOR_VERSION;
use xxhash_rust::xxh3::Xxh3Default;

use super::log::Store;
use crate::error::{Error, Result};
use crate::records::Settings;
use crate::view::{Position, Snapshot};

/// Changes whenever anything that is packed changes shape.
const LAYOUT: u32 = 5;

/// A checksum chains the hashes of blocks of this size, so that all cores can check it.
const BLOCK: usize = 4 << 20;

/// Beside a writer, the file is synced after every so many blocks.
const BLOCKS_A_SYNC: usize = 4;

/// The stamp, the snapshot's length, and the two parts' checksums.
type Trailer = [u64; 4];

/// The parts of the file. Each is checked alone, so that a query reads only the first.
enum Part {
    Snapshot,
    ResumeState,
}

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
    /// Identifies the store, the layout and everything that decides the counts but the rules for names.
    stamp: u64,
}

impl Checkpoint {
    /// The checkpoint that belongs to `store`.
    pub fn of(store: &Store) -> Result<Self> {
        let counting = store.get::<Settings>()?.counting;
        // Columns are mapped as they are, so another byte order cannot read them.
        let is_little_endian = cfg!(target_endian = "little");
        let stamp = fingerprint(&(
            LAYOUT,
            EXTRACTOR_VERSION,
            is_little_endian,
            store.identity()?,
            counting,
        ));
        Ok(Self { path: store.folder().join("checkpoint"), stamp })
    }

    /// The saved snapshot, if it is whole, however far behind the log it is.
    pub fn snapshot(&self) -> Option<Snapshot> {
        self.part(&self.map()?, Part::Snapshot)
    }

    /// The saved state, if it is whole and replaying the log of `store` brings it up to date.
    pub fn resume(&self, store: &Store) -> Result<Option<(Snapshot, ResumeState)>> {
        let log = store.get::<Position>()?;
        let rules = store.rules()?;
        let Some(file) = self.map() else { return Ok(None) };
        let Some(snapshot) = self.part::<Snapshot>(&file, Part::Snapshot) else { return Ok(None) };

        // Replaying only adds later versions: it cannot take back versions that have been erased, nor
        // read old versions by other rules.
        let fits = snapshot.position.epoch <= log.epoch
            && snapshot.position.erasures == log.erasures
            && *snapshot.rules == rules;
        if !fits {
            return Ok(None);
        }
        Ok(self.part(&file, Part::ResumeState).map(|resume_state| (snapshot, resume_state)))
    }

    #[expect(unsafe_code, reason = "mapping a file")]
    fn map(&self) -> Option<Bytes> {
        let file = File::open(&self.path).ok()?;
        // SAFETY: a checkpoint is never written once it has its name; a new one replaces it.
        let map = unsafe { memmap2::Mmap::map(&file) }.ok()?;
        // What is read from the disk then comes in large pages too.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Some(Bytes::from_owner(map))
    }

    /// One part of `file`, unless it is damaged or was written for something else.
    fn part<T: Pack>(&self, file: &Bytes, part: Part) -> Option<T> {
        let (body, trailer) = file.split_last_chunk::<{ size_of::<Trailer>() }>()?;
        let [stamp, length, first_sum, second_sum]: Trailer = bytemuck::pod_read_unaligned(trailer);
        let (first, second) = body.split_at_checked(usize::try_from(length).ok()?)?;
        let (bytes, sum) = match part {
            Part::Snapshot => (first, first_sum),
            Part::ResumeState => (second, second_sum),
        };
        if stamp != self.stamp || checksum(bytes) != sum {
            return None;
        }
        Unpacker(file.slice_ref(bytes)).read()
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |facts| facts.len())
    }

    /// Replaces the checkpoint.
    pub fn save(&self, snapshot: &Snapshot, resume_state: &ResumeState) -> Result<()> {
        self.replace(snapshot, resume_state, None)
    }

    /// The same beside a writer, whose syncs would otherwise wait for the whole file.
    pub fn save_gently(&self, snapshot: &Snapshot, resume_state: &ResumeState) -> Result<()> {
        self.replace(snapshot, resume_state, Some(BLOCKS_A_SYNC))
    }

    fn replace(
        &self,
        snapshot: &Snapshot,
        resume_state: &ResumeState,
        blocks_a_sync: Option<usize>,
    ) -> Result<()> {
        let draft = self.path.with_extension("new");
        let write = || {
            let mut file = Blocks::new(File::create(&draft)?, blocks_a_sync);
            let (length, first_sum) = write_part(&mut file, snapshot)?;
            let (_, second_sum) = write_part(&mut file, resume_state)?;
            let trailer: Trailer = [self.stamp, length, first_sum, second_sum];
            file.write_all(bytemuck::bytes_of(&trailer))?;
            // No last sync: what a power cut tears, the checksums catch and the log rebuilds.
            file.flush()?;
            fs::rename(&draft, &self.path)
        };
        let outcome = write();
        if outcome.is_err() {
            // The disk may be full, and the log needs the room more.
            fs::remove_file(&draft).ok();
        }
        outcome.map_err(Error::at(&self.path))
    }
}

/// A file that is written in whole blocks, which lets the system keep and map it in large pages.
struct Blocks {
    file: File,
    block: Vec<u8>,
    /// How many whole blocks have been written.
    written: usize,
    /// After every so many blocks it waits for the disk, which then never has much to catch up on.
    blocks_a_sync: Option<usize>,
}

impl Blocks {
    fn new(file: File, blocks_a_sync: Option<usize>) -> Self {
        Self { file, block: Vec::new(), written: 0, blocks_a_sync }
    }
}

impl Write for Blocks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK {
            self.flush()?;
            self.written += 1;
            if self.blocks_a_sync.is_some_and(|every| self.written.is_multiple_of(every)) {
                self.file.sync_data()?;
            }
        }
        let room = BLOCK - self.block.len();
        self.block.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&self.block)?;
        self.block.clear();
        Ok(())
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    // The last block may be empty, as it is for `write_part`.
    let blocks = bytes.len() / BLOCK + 1;
    let block = |number: usize| hash(&bytes[number * BLOCK..bytes.len().min((number + 1) * BLOCK)]);
    let mut sum = 0;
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
            // A write stops at the end of a block, since each block has a hash of its own.
            let room = BLOCK - self.length % BLOCK;
            let written = self.file.write(&bytes[..bytes.len().min(room)])?;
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
