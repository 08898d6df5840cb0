//! The log of clicks, and the file of the embeddings that were learned from them.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

use super::Store;
use crate::clicks::{Click, Embeddings};
use crate::view::Position;
use crate::{Error, Result};

pub(super) const EMBEDDINGS: &str = "embeddings";

/// How that file starts. The number is its version.
const HEADER: &[u8] = b"relflow embeddings 1\n";

/// Rows are read back this many at a time.
const CHUNK: i64 = 50_000;

impl Store {
    /// Logs `clicks`.
    pub fn append_clicks(&self, clicks: &[Click], position: &mut Position) -> Result<()> {
        let mut insert = self.database.prepare_cached("INSERT INTO clicks VALUES (?, ?, ?, ?)")?;
        for Click { query, document, clicks } in clicks {
            position.clicks += 1;
            insert.execute((position.clicks, query, document, clicks))?;
        }
        Ok(())
    }

    /// Gives the rows after the one with this `number`, some at a time.
    pub fn clicks_after(
        &self,
        mut number: i64,
        mut each: impl FnMut(Vec<Click>) -> Result<()>,
    ) -> Result<()> {
        let sql =
            "SELECT query, document, clicks FROM clicks WHERE number > ? ORDER BY number LIMIT ?";
        let mut select = self.database.prepare_cached(sql)?;
        loop {
            let rows = select.query_map((number, CHUNK), |row| {
                Ok(Click { query: row.get(0)?, document: row.get(1)?, clicks: row.get(2)? })
            })?;
            let rows = rows.collect::<Result<Vec<_>, _>>()?;
            if rows.is_empty() {
                return Ok(());
            }
            number += rows.len() as i64;
            each(rows)?;
        }
    }
}

impl Embeddings {
    /// When the embeddings of the store in `folder` were saved, if it has any.
    pub fn saved(folder: &Path) -> Option<SystemTime> {
        folder.join(EMBEDDINGS).metadata().and_then(|facts| facts.modified()).ok()
    }

    /// Those embeddings.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(EMBEDDINGS);
        let bytes = fs::read(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NotFound(
                "nothing is learned from clicks yet; run `relflow clicks train`".into(),
            ),
            _ => Error::at(&path)(error),
        })?;
        let read =
            bytes.strip_prefix(HEADER).and_then(|body| postcard::from_bytes::<Self>(body).ok());
        let is_whole = |Self { beliefs, vocabulary, .. }: &Self| {
            beliefs.dimensions > 0
                && vocabulary.words.len().checked_mul(beliefs.dimensions)
                    == Some(beliefs.words.len())
        };
        read.filter(is_whole).ok_or_else(|| {
            Error::Invalid(format!(
                "{} is damaged, or from a later release; `relflow clicks train` replaces it",
                path.display()
            ))
        })
    }

    /// Replaces them at one stroke. This needs no lock, so training works beside a running engine.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let draft = folder.join(format!("{EMBEDDINGS}.{:x}.new", rand::random::<u64>()));
        let write = || {
            let mut file = fs::File::create(&draft)?;
            file.write_all(
                &postcard::to_extend(self, HEADER.to_vec()).map_err(std::io::Error::other)?,
            )?;
            file.sync_all().and_then(|()| fs::rename(&draft, folder.join(EMBEDDINGS)))
        };
        write()
            .map_err(Error::at(folder.join(EMBEDDINGS)))
            .inspect_err(|_| _ = fs::remove_file(&draft))
    }
}
