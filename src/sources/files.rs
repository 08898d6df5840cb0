//! Files and folders that grow or change.
//!
//! JSON Lines are read on from where they were left. Any other file is read again whole when it
//! has changed, which stores only what differs.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::input::extension;
use super::outlet::{Outlet, each_in_turn};
use super::{Dialect, Input, files_in, read_documents};
use crate::document::{BATCH_BYTES, Batch, Dating, RECORD_LIMIT, size};
use crate::{Document, Error, Result};

/// A file that changed more recently than this may be half written.
const SETTLING: Duration = Duration::from_secs(1);

/// How many bytes before the cursor tell that a file has grown, and not been replaced.
const OVERLAP: u64 = 4096;

/// How far a file has been read.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Place {
    /// Its length and time of change, once it has been read to the end.
    seen: Option<(u64, Duration)>,
    offset: u64,
    lines: u32,
    /// The hash of the bytes before `offset`.
    overlap: u64,
}

/// Reads what is new at `path`, and withdraws the pages whose files have gone.
pub fn poll(path: &Path, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    let root = path.canonicalize().map_err(Error::at(path))?;
    let (prefix, (files, _)) = (format!("files {} ", root.display()), files_in(&root)?);
    for gone in outlet.cursors_under(&prefix)?.iter().filter(|name| !Path::new(name).exists()) {
        // Only a file that was one document has one under its name; records outlive their file.
        outlet.deliver(
            vec![Ok(Document::deletion(gone))],
            Dating::AsCurrent,
            &format!("{prefix}{gone}"),
            None::<Place>,
        )?;
    }
    each_in_turn(&files, |file| {
        let (key, facts) =
            (format!("{prefix}{}", file.display()), file.metadata().map_err(Error::at(file))?);
        let changed = facts.modified().map_err(Error::at(file))?;
        let seen = Some((facts.len(), changed.duration_since(UNIX_EPOCH).unwrap_or_default()));
        let place = outlet.place::<Place>(&key)?.unwrap_or_default();
        let reading = Reading {
            file,
            key,
            seen,
            is_settled: !changed.elapsed().is_ok_and(|age| age < SETTLING),
            dialect,
            outlet,
        };
        match place.seen == seen {
            true => Ok(()),
            false if is_json_lines(file).map_err(Error::at(file))? => reading.read_on(place),
            false if reading.is_settled => reading.read_whole(),
            false => Ok(()),
        }
    })
}

/// Whether `file` is JSON Lines in bytes that can be cut at line ends.
fn is_json_lines(file: &Path) -> std::io::Result<bool> {
    let is_named_so = matches!(&*extension(&file.to_string_lossy()), "jsonl" | "ndjson");
    Ok(is_named_so
        && matches!(
            BufReader::new(File::open(file)?).fill_buf()?,
            [] | [b'{' | b' ' | b'\r' | b'\n' | 0xef, ..]
        ))
}

struct Reading<'a> {
    file: &'a Path,
    key: String,
    seen: Option<(u64, Duration)>,
    is_settled: bool,
    dialect: &'a Dialect,
    outlet: &'a dyn Outlet,
}

impl Reading<'_> {
    fn read_whole(&self) -> Result<()> {
        let (mut records, mut bytes) = (Vec::new(), 0);
        let read = read_documents(Input::open(self.file)?, self.dialect, |record| {
            bytes += size(&record);
            records.push(record);
            if bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            self.outlet.put(Batch::of(std::mem::take(&mut records), Dating::OnArrival))
        });
        let place = Place { seen: self.seen.filter(|_| read.is_ok()), ..Place::default() };
        self.outlet.deliver(records, Dating::OnArrival, &self.key, Some(place)).and(read)
    }

    fn read_on(&self, mut place: Place) -> Result<()> {
        let failed = |error| Error::at(self.file)(error);
        let mut file = BufReader::new(File::open(self.file).map_err(failed)?);
        let is_same_length = place.seen.zip(self.seen).is_some_and(|(then, now)| then.0 == now.0);
        if is_same_length || overlap(&mut file, place.offset).map_err(failed)? != place.overlap {
            place = Place::default();
        }
        loop {
            let mut chunk = Vec::new();
            file.seek(SeekFrom::Start(place.offset)).map_err(failed)?;
            (&mut file).take(BATCH_BYTES as u64).read_to_end(&mut chunk).map_err(failed)?;
            let is_last = (&mut file)
                .take(RECORD_LIMIT as u64)
                .read_until(b'\n', &mut chunk)
                .map_err(failed)?
                == 0;
            // A last line without its end waits until it is whole and the file is at rest.
            let lines = chunk.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            let tail = &chunk[lines..];
            let is_whole = tail.is_empty()
                || tail.len() > RECORD_LIMIT
                || (self.is_settled
                    && !serde_json::from_slice::<serde::de::IgnoredAny>(tail)
                        .is_err_and(|error| error.is_eof()));
            chunk.truncate(if is_whole { chunk.len() } else { lines });
            if chunk.is_empty() && !is_whole {
                return Ok(());
            }
            let (first_line, mut records) = (place.lines + 1, Vec::new());
            place.offset += chunk.len() as u64;
            place.lines += chunk.iter().filter(|&&byte| byte == b'\n').count() as u32;
            place.overlap = overlap(&mut file, place.offset).map_err(failed)?;
            place.seen = self.seen.filter(|_| is_last && is_whole);
            let input = Input::new(&self.file.display().to_string(), std::io::Cursor::new(chunk))?
                .starting_at(first_line);
            read_documents(input, self.dialect, |record| {
                records.push(record);
                Ok(())
            })?;
            self.outlet.deliver(records, Dating::OnArrival, &self.key, Some(place))?;
            if is_last || !is_whole {
                return Ok(());
            }
        }
    }
}

fn overlap(file: &mut BufReader<File>, offset: u64) -> std::io::Result<u64> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset.saturating_sub(OVERLAP)))?;
    file.take(offset.min(OVERLAP)).read_to_end(&mut bytes)?;
    Ok(crate::id::hash(&bytes))
}
