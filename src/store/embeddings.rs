//! The file of the embeddings that were learned from clicks.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use relflow_clicks::Embeddings;
use relflow_core::id::hash;

use super::private;

use crate::error::{Error, Invalid, Missing, Result};

/// The file's name in the store.
pub(super) const EMBEDDINGS: &str = "embeddings";

/// How the file starts. The number is its version.
const HEADER: &[u8] = b"relflow embeddings 2\n";

/// How it starts in a store of format 4 or earlier, where no checksum follows.
const UNSUMMED_HEADER: &[u8] = b"relflow embeddings 1\n";

/// A store's file of embeddings, which need not exist.
pub struct EmbeddingsFile {
    path: PathBuf,
}

impl EmbeddingsFile {
    /// That of the store in `folder`.
    pub fn of(folder: &Path) -> Self {
        Self { path: folder.join(EMBEDDINGS) }
    }

    /// When it was saved, if it has been.
    pub fn modified(&self) -> Option<SystemTime> {
        self.path.metadata().and_then(|about| about.modified()).ok()
    }

    /// The embeddings in it.
    pub fn open(&self) -> Result<Embeddings> {
        let bytes = fs::read(&self.path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Missing::NoEmbeddings.into(),
            _ => Error::at(&self.path)(error),
        })?;
        let summed = bytes.strip_prefix(HEADER).and_then(<[u8]>::split_last_chunk);
        let verified = summed.filter(|(body, checksum)| hash(body).to_le_bytes() == **checksum);
        let body = verified.map(|(body, _)| body).or(bytes.strip_prefix(UNSUMMED_HEADER));
        let read = body.and_then(|body| postcard::from_bytes(body).ok());
        read.filter(is_whole).ok_or_else(|| Invalid::DamagedEmbeddings(self.path.clone()).into())
    }

    /// Replaces it at one stroke. This needs no lock, so training works beside a running engine.
    pub fn save(&self, embeddings: &Embeddings) -> Result<()> {
        let write = || {
            let mut bytes =
                postcard::to_extend(embeddings, HEADER.to_vec()).map_err(io::Error::other)?;
            bytes.extend(hash(&bytes[HEADER.len()..]).to_le_bytes());
            private::replace(&self.path, &bytes)
        };
        write().map_err(Error::at(&self.path))
    }
}

/// Whether every word has its coordinates, which queries index without checking.
fn is_whole(Embeddings { beliefs, vocabulary, .. }: &Embeddings) -> bool {
    let coordinates = vocabulary.words.len().checked_mul(beliefs.dimensions);
    beliefs.dimensions > 0 && coordinates == Some(beliefs.words.len())
}
