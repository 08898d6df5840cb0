//! Files and folders that grow or change.
//!
//! JSON Lines are read on from where they were left. Any other file is read again whole when it
//! has changed, which stores only what differs.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use relflow_core::id::{chain, fingerprint, hash};
use serde::{Deserialize, Serialize};

use super::input::extension;
use super::outlet::{Outlet, each_in_turn};
use super::{Dialect, Input, Parsed, files_in, read_documents};
use crate::error::{Error, Result};
use crate::records::{BATCH_BYTES, Dating, Document, RECORD_LIMIT, Rejected, size};

/// A file that changed more recently than this may be half written.
pub const SETTLING: Duration = Duration::from_secs(1);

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
    /// The hash of all lines so far, or of all records of a file that is read whole.
    digest: u64,
    /// How many such records there were.
    records: u64,
    /// The fingerprint of the dialect that it was read in. Another has it read again.
    dialect: u64,
}

impl Place {
    fn start(dialect: &Dialect) -> Self {
        Self { dialect: fingerprint(dialect), ..Self::default() }
    }
}

/// Reads what is new at `path`, and withdraws the pages whose files have gone.
pub fn poll(path: &Path, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    // A single file may be gone for now, so its folder is what must exist.
    let absolute = std::path::absolute(path).map_err(Error::at(path))?;
    let in_folder = |error| {
        absolute
            .parent()
            .zip(absolute.file_name())
            .map_or(Err(error), |(folder, name)| Ok(folder.canonicalize()?.join(name)))
    };
    let root = absolute.canonicalize().or_else(in_folder).map_err(Error::at(path))?;
    let (prefix, listed) = (format!("files {}\n", root.display()), files_in(&root));
    // A folder that is missing altogether is more likely unmounted than emptied.
    let is_gone = |name: &&String| {
        Path::new(name).try_exists().is_ok_and(|exists| !exists)
            && (listed.is_ok() || root == Path::new(name))
    };
    for gone in outlet.cursors_under(&prefix)?.iter().filter(is_gone) {
        // Only a file that was one document has one under its name; records outlive their file.
        outlet.deliver(
            vec![Ok(Document::deletion(gone))],
            Dating::AsCurrent,
            &format!("{prefix}{gone}"),
            None::<Place>,
        )?;
    }
    let (files, _) = listed?;
    each_in_turn(&files, |file| {
        let key = format!("{prefix}{}", file.display());
        let facts = file.metadata().map_err(Error::at(file))?;
        let changed = facts.modified().map_err(Error::at(file))?;
        let seen = Some((facts.len(), changed.duration_since(UNIX_EPOCH).unwrap_or_default()));
        let place = outlet
            .place::<Place>(&key)?
            .filter(|place| place.dialect == fingerprint(dialect))
            .unwrap_or(Place::start(dialect));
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
            false if reading.is_settled => reading.read_whole(place),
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
    /// Reads the file's records, and moves `place` past each before `each` gets it.
    fn scan(
        &self,
        place: &mut Place,
        mut each: impl FnMut(Parsed<Document>, &Place) -> Result<()>,
    ) -> Result<()> {
        read_documents(Input::open(self.file)?, self.dialect, |record| {
            (place.records, place.digest) =
                (place.records + 1, chain(place.digest, fingerprint(&record)));
            each(record, place)
        })
    }

    /// Stores the records, without those at the start that are as they were: an undated one that
    /// came again would undo the edits after it.
    fn read_whole(&self, known: Place) -> Result<()> {
        let mut unchanged = 0;
        let compared = self.scan(&mut Place::default(), |_, place| {
            unchanged = if (place.records, place.digest) == (known.records, known.digest) {
                known.records
            } else {
                0
            };
            if place.records < known.records { Ok(()) } else { Err(Error::Stopped) }
        });
        if let Err(error @ Error::Io { .. }) = compared {
            return Err(error);
        }
        let (mut place, mut records, mut bytes) = (Place::start(self.dialect), Vec::new(), 0);
        let read = self.scan(&mut place, |record, place| {
            if place.records > unchanged {
                bytes += size(&record);
                records.push(record);
            }
            if bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            self.outlet.deliver(
                std::mem::take(&mut records),
                Dating::OnArrival,
                &self.key,
                Some(place),
            )
        });
        let name = self.file.display().to_string();
        match read {
            Ok(()) if place.records == 0 => records.push(Ok(Document::deletion(name))),
            Ok(()) => {}
            // It will be no better next time, unless it changes.
            Err(Error::Invalid(cause)) => {
                records.push(Err(Rejected::new(&name, 0, cause.to_string(), "")))
            }
            Err(error) => return Err(error),
        }
        self.outlet.deliver(
            records,
            Dating::OnArrival,
            &self.key,
            Some(Place { seen: self.seen, ..place }),
        )
    }

    fn read_on(&self, mut place: Place) -> Result<()> {
        let failed = |error| Error::at(self.file)(error);
        let mut file = BufReader::new(File::open(self.file).map_err(failed)?);
        let is_same_length = place.seen.zip(self.seen).is_some_and(|(then, now)| then.0 == now.0);
        let is_rewritten = is_same_length && digest(0, &mut file).map_err(failed)? != place.digest;
        if is_rewritten || overlap(&mut file, place.offset).map_err(failed)? != place.overlap {
            place = Place::start(self.dialect);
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
            place.digest = digest(place.digest, &chunk[..]).map_err(failed)?;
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

fn digest(start: u64, lines: impl BufRead) -> std::io::Result<u64> {
    lines.split(b'\n').try_fold(start, |digest, line| Ok(chain(digest, hash(&line?))))
}

fn overlap(file: &mut BufReader<File>, offset: u64) -> std::io::Result<u64> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset.saturating_sub(OVERLAP)))?;
    file.take(offset.min(OVERLAP)).read_to_end(&mut bytes)?;
    Ok(hash(&bytes))
}
