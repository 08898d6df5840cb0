//! Click logs: reading one, and following files that grow.
//!
//! Counts add up, so a followed row must be stored exactly once. A cursor therefore holds marks,
//! each the number and digest of a file's first rows, and whatever file starts with marked rows
//! is read on from there. That covers a log that grows, and one that is renamed or compressed.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::files::SETTLING;
use super::outlet::{Outlet, each_in_turn};
use super::record::{Record, read_records};
use super::{Dialect, Input, Parsed, files_in};
use crate::clicks::Click;
use crate::document::Batch;
use crate::id::{chain, fingerprint};
use crate::{Error, Result};

/// A file's cursor keeps this many marks: two for each of its latest contents.
const MARKS: usize = 32;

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
}

/// Stores the new rows of the files at `path`.
pub fn poll(path: &Path, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    let (root, mut marks) = (path.canonicalize().map_err(Error::at(path))?, Vec::new());
    for name in outlet.cursors_under("clicks ")? {
        marks.extend(outlet.place::<Place>(&format!("clicks {name}"))?.unwrap_or_default().marks);
    }
    each_in_turn(files_in(&root)?.0, |file| {
        let (key, facts) =
            (format!("clicks {}", file.display()), file.metadata().map_err(Error::at(&file))?);
        let (changed, mut place) = (
            facts.modified().map_err(Error::at(&file))?,
            outlet.place::<Place>(&key)?.unwrap_or_default(),
        );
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
        let end = end.max(start);
        place.marks.retain(|mark| !is_start(mark));
        place.marks.splice(..0, [end, end.saturating_sub(1)].map(|rows| (rows, digests[rows])));
        place.marks.truncate(MARKS);
        place.seen = is_whole.then_some((facts.len(), changed));
        let cursors = vec![(key, Some(serde_json::json!(place).to_string()))];
        outlet.put(Batch { cursors, ..Batch::of_clicks(rows.drain(start..end).collect()) })?;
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
