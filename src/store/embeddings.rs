//! The file of the embeddings that were learned from clicks.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use relflow_clicks::Embeddings;

use crate::error::{Error, Invalid, Missing, Result};

/// The file's name in the store.
pub(super) const EMBEDDINGS: &str = "embeddings";

/// How the file starts. The number is its version.
const HEADER: &[u8] = b"relflow embeddings 1\n";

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
        let read = bytes.strip_prefix(HEADER).and_then(|body| postcard::from_bytes(body).ok());
        read.filter(is_whole).ok_or_else(|| Invalid::DamagedEmbeddings(self.path.clone()).into())
    }

    /// Replaces it at one stroke. This needs no lock, so training works beside a running engine.
    pub fn save(&self, embeddings: &Embeddings) -> Result<()> {
        let draft = self.path.with_extension(format!("{:x}.new", rand::random::<u64>()));
        let write = || {
            let bytes =
                postcard::to_extend(embeddings, HEADER.to_vec()).map_err(io::Error::other)?;
            let mut file = fs::File::create(&draft)?;
            file.write_all(&bytes)?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        let outcome = write();
        if outcome.is_err() {
            fs::remove_file(&draft).ok();
        }
        outcome.map_err(Error::at(&self.path))
    }
}

/// Whether every word has its coordinates, which queries index without checking.
fn is_whole(Embeddings { beliefs, vocabulary, .. }: &Embeddings) -> bool {
    let coordinates = vocabulary.words.len().checked_mul(beliefs.dimensions);
    beliefs.dimensions > 0 && coordinates == Some(beliefs.words.len())
}
