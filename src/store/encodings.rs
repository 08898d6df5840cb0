//! The choice of sentence encoder, and what it has computed.
//!
//! Invariant: a vector is kept only as long as the document version that it was computed from.

use std::collections::BTreeMap;
use std::path::Path;

use relflow_core::id::fingerprint;
use serde::{Deserialize, Serialize};

use super::checksums::ENCODINGS;
use super::log::{State, Store};
use crate::error::Result;

/// The model's name on Hugging Face, or its folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EncoderName(pub Option<String>);

impl State for EncoderName {
    const KEY: &'static str = "encoder";
}

/// How often the files in an encoder's folder have changed, and a digest of them as they are.
#[derive(Default, Serialize, Deserialize)]
struct EncoderRevisions(BTreeMap<String, (u32, u64)>);

impl State for EncoderRevisions {
    const KEY: &'static str = "encoder revisions";
}

impl Store {
    /// What the vectors of the encoder called `name` are kept under. That changes with the files in
    /// its folder, so that the vectors of two models never meet.
    pub fn encoder_revision(&self, name: &str) -> Result<String> {
        let digest = digest_of_folder(Path::new(name));
        let revision = self.edit(|EncoderRevisions(known)| {
            // A folder that is away for now has not changed.
            if let Some(digest) = digest {
                let (revision, last) = known.entry(name.into()).or_insert((0, digest));
                *revision += u32::from(std::mem::replace(last, digest) != digest);
            }
            Ok(known.get(name).map_or(0, |&(revision, _)| revision))
        })?;
        Ok(if revision == 0 { name.into() } else { format!("{name} {revision}") })
    }

    /// The vector that is kept under `key`.
    pub fn encoding(&self, key: u64) -> Result<Option<Vec<i8>>> {
        let mut select = self.database.prepare_cached("SELECT * FROM encodings WHERE key = ?")?;
        let mut rows =
            select.query_and_then([key as i64], |row| ENCODINGS.read::<Vec<u8>>(row, 2))?;
        Ok(rows.next().transpose()?.map(bytemuck::cast_vec))
    }

    /// Keeps each (key, version, vector) until that version is erased.
    pub fn keep_encodings(&self, encodings: &[(u64, i64, Vec<i8>)]) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        // The version may have been erased while it was encoded, and then no row is selected.
        let sql = "INSERT OR IGNORE INTO encodings
            SELECT ?1, version, ?2, checksum(?1, version, ?2) FROM versions WHERE version = ?3";
        for (key, version, vector) in encodings {
            let row = (*key as i64, bytemuck::cast_slice::<i8, u8>(vector), version);
            transaction.prepare_cached(sql)?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }
}

/// Changes when a file in `folder` does. A name on the hub is no folder, and has none.
fn digest_of_folder(folder: &Path) -> Option<u64> {
    let entries = Some(folder).filter(|folder| folder.is_absolute())?.read_dir().ok()?;
    let files = entries.flatten().filter_map(|entry| {
        let about = entry.path().metadata().ok().filter(|about| about.is_file())?;
        Some(fingerprint(&(entry.file_name(), about.len(), about.modified().ok()?)))
    });
    files.reduce(u64::wrapping_add)
}
