//! The file `checkpoint`: the small values of a saved state, and where each of its columns lies.
//!
//! Invariant: it is never changed, only replaced by renaming. Whatever it leads to is used only if
//! its own checksum holds, and that of each table file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use rayon::prelude::*;
use relflow_core::id::hash;
use relflow_core::table::{Pack, Unpacker};
use serde::{Deserialize, Serialize};

use super::private;
use super::table_file::{Custody, Extent, Listing, TableFile};
use crate::view::Position;

/// The file's name in the store.
pub const CHECKPOINT: &str = "checkpoint";

/// How the file starts. The number changes with the shape of a [`Manifest`].
const HEADER: &[u8] = b"relflow checkpoint 1\n";

/// What a checkpoint consists of.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The identity of its store.
    pub identity: String,
    /// Identifies the layout and everything that decides the counts but the rules for names.
    pub stamp: u64,
    /// How much of the log it reflects.
    pub position: Position,
    pub files: Vec<Listing>,
    pub snapshot: Part,
    /// Kept apart, so that a query reads none of its files.
    pub resume_state: Part,
}

/// One packed thing.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub values: Bytes,
    /// For each column that is not empty, the place of its file, and its bytes there.
    pub columns: Vec<Option<(usize, Range<usize>)>>,
}

impl Manifest {
    /// That in `folder`, if it is whole.
    pub fn read(folder: &Path) -> Option<Self> {
        let mut file = File::open(folder.join(CHECKPOINT)).ok()?;
        // The checkpoint of an earlier release can be very large, so the header is read alone.
        let mut header = [0; HEADER.len()];
        file.read_exact(&mut header).ok().filter(|()| header == HEADER)?;
        let mut rest = Vec::new();
        file.read_to_end(&mut rest).ok()?;
        let (body, checksum) = rest.split_last_chunk()?;
        postcard::from_bytes(Some(body).filter(|bytes| hash(bytes).to_le_bytes() == *checksum)?)
            .ok()
    }

    /// Puts it in place of the one in `folder`.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let mut bytes = postcard::to_extend(self, HEADER.to_vec()).map_err(io::Error::other)?;
        bytes.extend(hash(&bytes[HEADER.len()..]).to_le_bytes());
        let draft = folder.join(CHECKPOINT).with_extension("new");
        // No sync: what a power cut tears, the checksums catch and the log rebuilds.
        let outcome = private::write(&draft, &bytes)
            .and_then(|_| fs::rename(&draft, folder.join(CHECKPOINT)));
        if outcome.is_err() {
            fs::remove_file(&draft).ok();
        }
        outcome
    }

    /// The files that are `wanted`, by place. Fails with the name of one that is missing or damaged.
    pub fn open_files(
        &self,
        custody: &Arc<Custody>,
        wanted: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<Option<Arc<TableFile>>>, &str> {
        let open = |place: usize| {
            let listing = &self.files[place];
            wanted(place)
                .then(|| TableFile::open(custody, listing).ok_or(&*listing.name))
                .transpose()
        };
        (0..self.files.len()).into_par_iter().map(&open).collect()
    }

    /// What one of its parts holds, unless a file is missing or damaged.
    pub fn unpack<T: Pack>(&self, custody: &Arc<Custody>, part: &Part) -> Option<T> {
        let mut is_used = vec![false; self.files.len()];
        for (place, _) in part.columns.iter().flatten() {
            *is_used.get_mut(*place)? = true;
        }
        let files = self.open_files(custody, |place| is_used[place]).ok()?;
        let column = |column: &Option<(usize, Range<usize>)>| {
            let Some((place, range)) = column.clone() else { return Some(Bytes::new()) };
            let file = files[place].clone().filter(|file| range.end <= file.content().len())?;
            Some(Extent { file, range }.column())
        };
        Unpacker::new(&part.values, part.columns.iter().map(column).collect::<Option<_>>()?).read()
    }
}
