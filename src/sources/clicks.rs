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

use super::fields::{Dialect, Parsed, Record};
use super::files::{SETTLING, has_settled};
use super::folders::files_where;
use super::input::Input;
use super::outlet::{Outlet, each_in_turn};
use super::record::read_records;
use crate::error::{Error, Result};
use crate::records::Batch;
use crate::store::Store;

/// How the keys of the cursors start.
const PREFIX: &str = "clicks ";

/// A file's cursor keeps this many marks: two for each of its latest contents.
const MARKS: usize = 32;

/// About how many bytes of JSON a click takes besides its texts.
const CLICK_OVERHEAD: usize = 50;

/// This many equal first rows tell that a file is the same log.
const HEAD: usize = 3;

/// Gives each row of a table of `query,document,clicks`.
pub fn read_clicks(
    input: Input,
    dialect: &Dialect,
    each: impl FnMut(Parsed<Click>) -> Result<()>,
) -> Result<()> {
    let parse = |mut record: Record<'_>| {
        let query = record.required("query")?;
        let document = record.required("document")?;
        let clicks = record.required("clicks")?;
        Click::new(&query, &document, &clicks)
    };
    read_records(input, dialect, &[&["query", "document", "clicks"]], parse, each)
}

/// A number of first rows, and their digest.
type Mark = (usize, u64);

/// How far a log has been read.
#[derive(Default, Serialize, Deserialize)]
struct Place {
    /// The file's length and time of change, once it has been read to the end.
    seen: Option<(u64, SystemTime)>,
    /// The latest first.
    marks: Vec<Mark>,
    /// The digest of its first few rows.
    head: Option<u64>,
}

impl Place {
    /// This place as a batch's cursors.
    fn under(&self, key: String) -> Vec<(String, Option<String>)> {
        vec![(key, Some(serde_json::json!(self).to_string()))]
    }
}

/// The digest of some rows and one more, from `digest` of the former.
fn digest_with(digest: u64, row: &Parsed<Click>) -> u64 {
    // A rejected row names its file, and the digest must survive a new name.
    chain(digest, fingerprint(&row.as_ref().ok()))
}

/// The marks of the logs with these `names`. A renamed log's are under its old name.
fn all_marks(
    names: Vec<String>,
    cursor: impl Fn(&str) -> Result<Option<String>>,
) -> Result<Vec<Mark>> {
    let mut marks = Vec::new();
    for name in names {
        let place =
            cursor(&format!("{PREFIX}{name}"))?.and_then(|json| serde_json::from_str(&json).ok());
        marks.extend(place.into_iter().flat_map(|place: Place| place.marks));
    }
    Ok(marks)
}

/// Picks from logs that are read once the rows that no earlier reading had.
#[derive(Default)]
pub struct UnreadClicks {
    marks: Vec<Mark>,
    /// How many rows have been left out.
    pub repeated: usize,
}

impl UnreadClicks {
    /// Those that `store` has not had.
    pub fn of(store: &Store) -> Result<Self> {
        Ok(Self {
            marks: all_marks(store.cursors_under(PREFIX)?, |key| store.cursor(key))?,
            repeated: 0,
        })
    }

    /// The new ones among the `rows` of one log, in batches of about that many `bytes`. Each carries
    /// its own mark, so reading the log again after an interruption stores just what is missing.
    pub fn batches(&mut self, rows: Vec<Parsed<Click>>, bytes: usize) -> Vec<Batch> {
        let mut digests = vec![0];
        rows.iter().for_each(|row| digests.push(digest_with(digests[digests.len() - 1], row)));
        let matching =
            self.marks.iter().filter(|&&(count, digest)| digests.get(count) == Some(&digest));
        let mut end = matching.map(|&(count, _)| count).max().unwrap_or(0);
        self.repeated += end;

        let mut rows = rows.into_iter().skip(end).peekable();
        let mut batches = Vec::new();
        while rows.peek().is_some() {
            let mut size = 0;
            let mut some = Vec::new();
            while let Some(row) = rows.next_if(|_| size < bytes) {
                size += CLICK_OVERHEAD
                    + row.as_ref().map_or_else(
                        |bad| bad.record.len(),
                        |click| click.query.len() + click.document.len(),
                    );
                some.push(row);
            }
            end += some.len();
            let place = Place { marks: vec![(end, digests[end])], ..Place::default() };
            let cursors = place.under(format!("{PREFIX}up to {:x}", digests[end]));
            batches.push(Batch { cursors, ..Batch::of_clicks(some) });
            self.marks.extend(place.marks);
        }
        batches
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
    let (logs, _) = files_where(path, is_wanted)?;
    Ok(logs)
}

/// The files beside `file` whose names go on from its own, as `clicks.tsv.1` does.
fn rotations(file: &Path) -> Vec<PathBuf> {
    if !file.is_file() {
        return Vec::new();
    }
    let Some(Ok(entries)) = file.parent().map(Path::read_dir) else { return Vec::new() };
    let paths = entries.flatten().map(|entry| entry.path());
    let goes_on = |path: &PathBuf| path.to_string_lossy().starts_with(&*file.to_string_lossy());
    paths.filter(|path| goes_on(path) && path != file && path.is_file()).collect()
}

/// Stores the new rows of the files at `path`.
pub fn poll(path: &Path, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    let root = path.canonicalize().map_err(Error::at(path))?;
    let mut marks = all_marks(outlet.cursors_under(PREFIX)?, |key| outlet.cursor(key))?;
    let mut files = logs_in(&root)?;
    files.extend(rotations(&root));
    each_in_turn(files, |file| {
        let is_rotation = root.is_file() && file != root;
        poll_file(&file, is_rotation, &mut marks, dialect, outlet)
    })
}

/// Stores the rows of `file` that come after any of `marks`, and adds its own marks to them.
fn poll_file(
    file: &Path,
    is_rotation: bool,
    marks: &mut Vec<Mark>,
    dialect: &Dialect,
    outlet: &dyn Outlet,
) -> Result<()> {
    let key = format!("{PREFIX}{}", file.display());
    let metadata = file.metadata().map_err(Error::at(file))?;
    let length = metadata.len();
    let changed = metadata.modified().map_err(Error::at(file))?;
    let seen = Some((length, changed));
    let mut place: Place = outlet.place(&key)?.unwrap_or_default();
    if place.seen == seen || length == 0 {
        return Ok(());
    }

    let mut rows = Vec::new();
    // The digest of the first n rows is at index n.
    let mut digests = vec![0];
    read_clicks(Input::open(file)?, dialect, |row| {
        digests.push(digest_with(digests[rows.len()], &row));
        rows.push(row);
        Ok(())
    })?;

    let starts_with = |&(count, digest): &Mark| digests.get(count) == Some(&digest);
    let matching = marks.iter().copied().filter(starts_with);
    let mut start = matching.map(|(count, _)| count).max().unwrap_or(0);
    if start == 0 && is_rotation {
        // This was rotated before the log was first followed, so its rows are not asked for.
        place.seen = seen;
        return outlet.put(Batch { cursors: place.under(key), ..Batch::default() });
    }
    // A file that still starts as it did has been edited or cut short, not replaced.
    let head = digests.get(HEAD).copied();
    let is_same_log = head.is_some() && head == place.head;
    if is_same_log && let Some(&(stored, _)) = place.marks.first() {
        start = start.max(stored.min(rows.len()));
    }
    let is_whole = is_last_row_whole(file, length, changed);
    let whole_rows = if is_whole { rows.len() } else { rows.len().saturating_sub(1) };
    let end = whole_rows.max(start);

    place.head = if end >= HEAD { head } else { None };
    // The new marks replace those of this content. The second still matches if the last row was
    // cut short after all, and is completed later.
    place.marks.retain(|mark| !starts_with(mark));
    place.marks.splice(..0, [end, end.saturating_sub(1)].map(|count| (count, digests[count])));
    place.marks.truncate(MARKS);
    place.seen = if is_whole { seen } else { None };
    let new_rows = rows.drain(start..end).collect();
    outlet.put(Batch { cursors: place.under(key), ..Batch::of_clicks(new_rows) })?;
    marks.extend(place.marks);
    Ok(())
}

/// Whether the last row that was read is surely not half written. `length` and `changed` are from
/// before the file was read.
fn is_last_row_whole(file: &Path, length: u64, changed: SystemTime) -> bool {
    if !has_settled(changed) {
        return false;
    }
    // Without a line's end the writer may only have paused, so the file must rest for longer.
    let has_rested_long = changed.elapsed().is_ok_and(|age| age > 10 * SETTLING);
    // The last byte of a line's end is zero in UTF-16.
    let ends_a_line = matches!(byte_at(file, length - 1), Ok(b'\n' | 0));
    let is_same_length = file.metadata().is_ok_and(|now| now.len() == length);
    (ends_a_line || has_rested_long) && is_same_length
}

fn byte_at(file: &Path, offset: u64) -> std::io::Result<u8> {
    let mut file = std::fs::File::open(file)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut byte = [0];
    file.read_exact(&mut byte)?;
    Ok(byte[0])
}
