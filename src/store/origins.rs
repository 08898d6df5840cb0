//! Tells documents apart by the files that they came from, where their ids do not.
//!
//! Ids that only count a file's rows mean nothing outside it, and the path of a file that is one
//! document changes when it is moved.

use std::path::Path;

use super::log::Store;
use crate::error::{Invalid, Result};
use crate::records::{Batch, Document, FileRows, Ids};

/// A file that was read before is another one now if this many of its rows differ, and none is left.
const REWRITTEN_FROM: usize = 3;

/// How a file's rows compare with the stored documents that have their ids.
#[derive(Default)]
struct Overlap {
    same: usize,
    differing: usize,
}

impl Store {
    /// Gives the documents of `batch` the ids that they are stored under. Fails if they would take
    /// the place of another file's, only because both files number their rows.
    pub fn tell_files_apart(&self, batch: &mut Batch) -> Result<()> {
        let Some(file) = batch.file.take() else { return Ok(()) };
        let by_name = format!("rows of {}", file.name);
        let by_head = file.head.map(|head| format!("rows from {head:x}"));
        let known =
            if file.is_start { None } else { self.cursor(by_head.as_ref().unwrap_or(&by_name))? };
        let prefix = match known {
            Some(prefix) => prefix,
            None => {
                let prefix =
                    self.choose_prefix(&file, &batch.documents, &by_name, by_head.as_deref())?;
                for key in by_head.iter().chain([&by_name]) {
                    self.set_cursor(key, prefix.as_deref())?;
                }
                prefix.unwrap_or_default()
            }
        };
        if !prefix.is_empty() {
            let documents = batch.documents.iter_mut().map(|document| &mut document.id);
            let rejected = batch.rejected.iter_mut().map(|record| &mut record.document);
            documents.chain(rejected).flatten().for_each(|id| id.insert_str(0, &prefix));
        }
        Ok(())
    }

    /// What goes before the ids of `file`. There is nothing to remember if they refer to documents
    /// from elsewhere.
    fn choose_prefix(
        &self,
        file: &FileRows,
        rows: &[Document],
        by_name: &str,
        by_head: Option<&str>,
    ) -> Result<Option<String>> {
        if file.ids == Some(Ids::Shared) {
            return Ok(Some(String::new()));
        }
        // It was read before under this name, and may have been edited since.
        if let Some(prefix) = self.cursor(by_name)? {
            let Overlap { same, differing } = self.overlap(&prefix, rows)?;
            let is_same_file = match file.has_path {
                true => same > 0 || differing < REWRITTEN_FROM,
                false => same > 0 && same >= differing,
            };
            if is_same_file {
                return Ok(Some(prefix));
            }
        }
        // It was read before under another name, or by a release that remembered no files.
        let moved = by_head.map(|key| self.cursor(key)).transpose()?.flatten().unwrap_or_default();
        let overlap = self.overlap(&moved, rows)?;
        if overlap.same > 0 && overlap.differing == 0 {
            return Ok(Some(moved));
        }
        if file.ids == Some(Ids::PerFile) {
            let name = Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy();
            let tag = relflow_core::id::fingerprint(&(&file.name, file.head)) >> 32;
            return Ok(Some(format!("{name}:{tag:08x}#")));
        }
        let taken = if moved.is_empty() { overlap } else { self.overlap("", rows)? };
        match taken.differing {
            0 => Ok(Some(String::new())),
            _ if file.counts_rows => Err(Invalid::RowNumbersTaken(file.name.clone()).into()),
            _ => Ok(None),
        }
    }

    fn overlap(&self, prefix: &str, rows: &[Document]) -> Result<Overlap> {
        let mut overlap = Overlap::default();
        for row in rows {
            let versions =
                self.history(&format!("{prefix}{}", row.id.as_deref().unwrap_or_default()))?;
            if versions.iter().any(|version| version.title == row.title && version.text == row.text)
            {
                overlap.same += 1;
            } else if versions.last().is_some_and(|current| !current.deleted) {
                overlap.differing += 1;
            }
        }
        Ok(overlap)
    }

    /// If `document` is a whole file that was stored under a path where there is none any more, the
    /// withdrawal of that one. It has the time of what it withdraws, which then never counted.
    pub fn withdrawal_of_moved(&self, document: &Document) -> Result<Option<Document>> {
        let Some(path) = document.id.as_ref().filter(|_| document.id == document.source) else {
            return Ok(None);
        };
        if !Path::new(path).is_file() || self.has_document(path)? {
            return Ok(None);
        }
        let sql = "SELECT DISTINCT id FROM versions WHERE id = source
            AND length(text) = length(?1) AND substr(text, 1, 32) = substr(?1, 1, 32) AND text = ?1";
        let mut select = self.database.prepare_cached(sql)?;
        for old in select.query_map([&document.text], |row| row.get::<_, String>(0))? {
            let old = old?;
            let is_gone = Path::new(&old).is_absolute()
                && Path::new(&old).try_exists().is_ok_and(|exists| !exists);
            if is_gone
                && let Some(current) = self.history(&old)?.pop()
                && current.body() == document.body()
            {
                return Ok(Some(Document { time: current.time, ..Document::deletion(old) }));
            }
        }
        Ok(None)
    }
}
