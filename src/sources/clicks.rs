//! Click logs: reading one, and following files that grow.
//!
//! Counts add up, so a followed row must be stored exactly once. A cursor therefore holds marks,
//! each the number and digest of a file's first rows, and whatever file starts with marked rows
//! is read on from there. That covers a log that grows, and one that is renamed or compressed.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use relflow_clicks::Click;
use relflow_core::id::{chain, fingerprint};
use serde::{Deserialize, Serialize};

use super::documents::files_where;
use super::files::SETTLING;
use super::outlet::{Outlet, each_in_turn};
use super::record::{Record, read_records};
use super::{Dialect, Input, Parsed};
use crate::error::{Error, Result};
use crate::records::Batch;

/// A file's cursor keeps this many marks: two for each of its latest contents.
const MARKS: usize = 32;

/// So many equal first rows tell that a file is the same log.
const HEAD: usize = 3;

/// Gives each row of a table of `query,document,clicks`.
pub fn read_clicks(
    input: Input,
    dialect: &Dialect,
    each: impl FnMut(Parsed<Click>) -> Result<()>,
) -> Result<()> {
    let parse = |mut record: Record<'_>| {
        Click::new(
            &record.required("query")?,
            &record.required("document")?,
            &record.required("clicks")?,
        )
    };
    read_records(input, dialect, &[&["query", "document", "clicks"]], parse, each)
}

#[derive(Default, Serialize, Deserialize)]
struct Place {
    /// The file's length and time of change, once it has been read to the end.
    seen: Option<(u64, SystemTime)>,
    marks: Vec<(usize, u64)>,
    /// The digest of its first few rows.
    head: Option<u64>,
}

impl Place {
    fn under(&self, key: String) -> Vec<(String, Option<String>)> {
        vec![(key, Some(serde_json::json!(self).to_string()))]
    }
}

/// `path` if it is a file; else the tables and logs under it, rotated ones included.
pub fn logs_in(path: &Path) -> Result<Vec<PathBuf>> {
    let is_log = |name: &str| {
        let mut parts = name.split(['.', '-', '_']).skip(1);
        parts.any(|part| ["csv", "tsv", "json", "jsonl", "ndjson", "log"].contains(&part))
    };
    let is_wanted = |file: &Path| {
        file.file_name().is_some_and(|name| is_log(&name.to_string_lossy().to_lowercase()))
    };
    Ok(files_where(path, is_wanted)?.0)
}

/// The files beside `file` whose names go on from its own, as `clicks.tsv.1` does.
fn rotations(file: &Path) -> Vec<PathBuf> {
    let beside = file.parent().filter(|_| file.is_file()).and_then(|folder| folder.read_dir().ok());
    let paths = beside.into_iter().flatten().flatten().map(|entry| entry.path());
    let goes_on = |path: &PathBuf| path.to_string_lossy().starts_with(&*file.to_string_lossy());
    paths.filter(|path| goes_on(path) && path != file && path.is_file()).collect()
}

/// Stores the new rows of the files at `path`.
pub fn poll(path: &Path, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    let (root, mut marks) = (path.canonicalize().map_err(Error::at(path))?, Vec::new());
    for name in outlet.cursors_under("clicks ")? {
        marks.extend(outlet.place::<Place>(&format!("clicks {name}"))?.unwrap_or_default().marks);
    }
    each_in_turn(logs_in(&root)?.into_iter().chain(rotations(&root)), |file| {
        let key = format!("clicks {}", file.display());
        let facts = file.metadata().map_err(Error::at(&file))?;
        let changed = facts.modified().map_err(Error::at(&file))?;
        let mut place = outlet.place::<Place>(&key)?.unwrap_or_default();
        if place.seen == Some((facts.len(), changed)) || facts.len() == 0 {
            return Ok(());
        }
        let (mut rows, mut digests) = (Vec::new(), vec![0]);
        read_clicks(Input::open(&file)?, dialect, |row| {
            digests.push(chain(digests[rows.len()], fingerprint(&row.as_ref().ok())));
            rows.push(row);
            Ok(())
        })?;
        // The last row may be half written, unless the file is at rest: for longer, without a line's end.
        let is_whole = !changed.elapsed().is_ok_and(|age| age < SETTLING)
            && (ends_a_line(&file, facts.len())
                || changed.elapsed().is_ok_and(|age| age > 10 * SETTLING));
        let is_whole = is_whole && file.metadata().is_ok_and(|now| now.len() == facts.len());
        let end = rows.len().saturating_sub(usize::from(!is_whole));
        let is_start = |&(rows, digest): &(usize, u64)| digests.get(rows) == Some(&digest);
        let start = marks.iter().copied().filter(is_start).map(|mark| mark.0).max().unwrap_or(0);
        if start == 0 && root.is_file() && file != root {
            // An older rotation, which was never followed.
            return outlet.put(Batch {
                cursors: Place { seen: Some((facts.len(), changed)), ..place }.under(key),
                ..Batch::default()
            });
        }
        // A file that still starts as it did has been edited or cut short, not replaced.
        let is_same = place.head.is_some_and(|head| digests.get(HEAD) == Some(&head));
        let start = start
            .max(place.marks.first().filter(|_| is_same).map_or(0, |mark| mark.0.min(rows.len())));
        let end = end.max(start);
        place.head = digests.get(HEAD).copied().filter(|_| end >= HEAD);
        place.marks.retain(|mark| !is_start(mark));
        place.marks.splice(..0, [end, end.saturating_sub(1)].map(|rows| (rows, digests[rows])));
        place.marks.truncate(MARKS);
        place.seen = is_whole.then_some((facts.len(), changed));
        outlet.put(Batch {
            cursors: place.under(key),
            ..Batch::of_clicks(rows.drain(start..end).collect())
        })?;
        marks.extend(place.marks);
        Ok(())
    })
}

fn ends_a_line(file: &Path, length: u64) -> bool {
    let mut last = [0];
    let read = std::fs::File::open(file).and_then(|mut file| {
        file.seek(SeekFrom::Start(length - 1)).and(file.read_exact(&mut last))
    });
    read.is_ok() && matches!(last, [b'\n' | 0])
}
