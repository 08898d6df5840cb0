//! Files and folders that grow or change.
//!
//! JSON Lines are read on from where they were left. Any other file is read again whole when it
//! has changed, which stores only what differs.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use relflow_core::id::{chain, fingerprint, hash};
use serde::{Deserialize, Serialize};

use super::documents::read_documents;
use super::fields::{Dialect, Parsed};
use super::folders::files_in;
use super::input::{Input, extension};
use super::numbering::Numbering;
use super::outlet::{Outlet, each_in_turn};
use crate::error::{Error, Invalid, Result};
use crate::records::{BATCH_BYTES, Batch, Dating, Document, RECORD_LIMIT, Rejected, size};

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

/// Whether a file that last `changed` then has been at rest long enough to be taken as written.
pub fn has_settled(changed: SystemTime) -> bool {
    // A time in the future comes from a wrong clock, and must not hold the file back.
    !changed.elapsed().is_ok_and(|age| age < SETTLING)
}

/// Reads what is new at `path`, and withdraws the pages whose files have gone.
pub fn poll(path: &Path, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    let root = canonical(path).map_err(Error::at(path))?;
    let prefix = format!("files {}\n", root.display());
    let listed = files_in(&root);
    // New files go first, so that one which has only been moved is not withdrawn as news.
    let files = listed.iter().flat_map(|(files, _)| files);
    let read = each_in_turn(files, |file| {
        poll_file(file, format!("{prefix}{}", file.display()), dialect, outlet)
    });
    for name in outlet.cursors_under(&prefix)? {
        let is_missing = Path::new(&name).try_exists().is_ok_and(|exists| !exists);
        // A folder that is missing altogether is more likely unmounted than emptied.
        let was_removed = is_missing && (listed.is_ok() || root == Path::new(&name));
        if was_removed {
            // Only a file that was one document has one under its name; records outlive their file.
            let deletion = vec![Ok(Document::deletion(&name))];
            outlet.deliver(
                deletion,
                Dating::AsCurrent,
                &format!("{prefix}{name}"),
                None::<Place>,
            )?;
        }
    }
    listed.and(read)
}

/// The path without links. A single file may be gone for a while, so only its folder must exist.
fn canonical(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    absolute.canonicalize().or_else(|error| match absolute.parent().zip(absolute.file_name()) {
        Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
        None => Err(error),
    })
}

/// Reads what is new in the file whose cursor is under `key`.
fn poll_file(file: &Path, key: String, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
    let metadata = file.metadata().map_err(Error::at(file))?;
    let changed = metadata.modified().map_err(Error::at(file))?;
    let seen = Some((metadata.len(), changed.duration_since(UNIX_EPOCH).unwrap_or_default()));
    let place = match outlet.place::<Place>(&key)? {
        Some(place) if place.dialect == fingerprint(dialect) => place,
        _ => Place::start(dialect),
    };
    if place.seen == seen {
        return Ok(());
    }
    let reading = Reading { file, key, seen, is_settled: has_settled(changed), dialect, outlet };
    if is_json_lines(file).map_err(Error::at(file))? {
        reading.read_on(place)
    } else if reading.is_settled {
        reading.read_whole(place)
    } else {
        // Half a table or page would be stored as an edit, so it waits for a later poll.
        Ok(())
    }
}

/// Whether `file` is JSON Lines in bytes that can be cut at line ends.
fn is_json_lines(file: &Path) -> io::Result<bool> {
    if !matches!(&*extension(&file.to_string_lossy()), "jsonl" | "ndjson") {
        return Ok(false);
    }
    // This rules out compression and UTF-16. The byte-order mark of UTF-8 starts with 0xef.
    let mut bytes = BufReader::new(File::open(file)?);
    Ok(matches!(bytes.fill_buf()?, [] | [b'{' | b' ' | b'\r' | b'\n' | 0xef, ..]))
}

/// One poll of a file that has changed.
struct Reading<'a> {
    file: &'a Path,
    /// The key of its cursor.
    key: String,
    /// Its length and time of change when the poll began.
    seen: Option<(u64, Duration)>,
    is_settled: bool,
    dialect: &'a Dialect,
    outlet: &'a dyn Outlet,
}

/// About a batch of lines.
struct Chunk {
    bytes: Vec<u8>,
    /// Whether the file ended with them.
    is_last: bool,
    /// Whether an unfinished line after them was left for a later poll.
    has_held_back: bool,
}

impl Reading<'_> {
    fn deliver(
        &self,
        records: Vec<Parsed<Document>>,
        numbering: &mut Numbering,
        place: Place,
    ) -> Result<()> {
        // A page that has changed is an edit as of now, though it keeps its date of publication.
        let is_page =
            matches!(&records[..], [Ok(only)] if only.id.as_deref() == self.file.to_str());
        let dating = if is_page { Dating::AsCurrent } else { Dating::OnArrival };
        let cursors = vec![(self.key.clone(), Some(serde_json::json!(place).to_string()))];
        self.outlet.put(Batch { cursors, ..numbering.batch(records, dating) })
    }

    /// Reads the file's records, and moves `place` past each before `each` gets it.
    fn scan(
        &self,
        place: &mut Place,
        mut each: impl FnMut(Parsed<Document>, &Place) -> Result<()>,
    ) -> Result<()> {
        let input = Input::open(self.file)?;
        let notes = input.notes.clone();
        read_documents(input, self.dialect, |record| {
            place.records += 1;
            place.digest = chain(place.digest, fingerprint(&record));
            each(record, place)
        })
        .inspect(|()| notes.log())
    }

    /// How many records are `known`, if the file still starts with all of them; else none.
    fn unchanged_records(&self, known: Place) -> Result<u64> {
        let mut unchanged = 0;
        let compared = self.scan(&mut Place::default(), |_, place| {
            if place.records < known.records {
                return Ok(());
            }
            if place.records == known.records && place.digest == known.digest {
                unchanged = known.records;
            }
            // An error is the only way to end the scan early.
            Err(Error::Stopped)
        });
        match compared {
            Err(error @ Error::Io { .. }) => Err(error),
            // What is wrong with the content is reported when the file is read for storing.
            _ => Ok(unchanged),
        }
    }

    /// Stores the records, without those at the start that are as they were: an undated one that
    /// came again would undo the edits after it.
    fn read_whole(&self, known: Place) -> Result<()> {
        let unchanged = self.unchanged_records(known)?;
        let mut place = Place::start(self.dialect);
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        let name = self.file.display().to_string();
        let mut numbering = Numbering::of(&name, self.dialect, 0);
        let read = self.scan(&mut place, |record, place| {
            numbering.note(&record);
            if place.records > unchanged {
                batch_bytes += size(&record);
                batch.push(record);
            } else {
                numbering.pass_over();
            }
            if batch_bytes < BATCH_BYTES {
                return Ok(());
            }
            batch_bytes = 0;
            self.deliver(std::mem::take(&mut batch), &mut numbering, *place)
        });
        match read {
            // A page that has been emptied says nothing any more.
            Ok(()) if place.records == 0 => batch.push(Ok(Document::deletion(name))),
            Ok(()) => {}
            // It will be no better next time, unless it changes.
            Err(Error::Invalid(cause)) if !matches!(cause, Invalid::RowNumbersTaken(_)) => {
                batch.push(Err(Rejected::new(&name, 0, cause.to_string(), "")));
            }
            Err(error) => return Err(error),
        }
        self.deliver(batch, &mut numbering, Place { seen: self.seen, ..place })
    }

    /// Stores the lines after `place`, or all of them if the file has been replaced.
    fn read_on(&self, mut place: Place) -> Result<()> {
        let failed = |error| Error::at(self.file)(error);
        let name = self.file.display().to_string();
        let mut file = BufReader::new(File::open(self.file).map_err(failed)?);
        if self.is_replaced(&mut file, &place).map_err(failed)? {
            place = Place::start(self.dialect);
        }
        let mut numbering = Numbering::of(&name, self.dialect, place.lines.into());
        loop {
            let Chunk { bytes, is_last, has_held_back } =
                self.chunk_at(&mut file, place.offset).map_err(failed)?;
            if bytes.is_empty() && has_held_back {
                return Ok(());
            }
            let first_line = place.lines + 1;
            place.offset += bytes.len() as u64;
            place.digest = digest(place.digest, &bytes[..]).map_err(failed)?;
            place.lines += bytes.iter().filter(|&&byte| byte == b'\n').count() as u32;
            place.overlap = overlap(&mut file, place.offset).map_err(failed)?;
            // Until all is read, the next poll must not take the file as unchanged.
            place.seen = if is_last && !has_held_back { self.seen } else { None };

            let input = Input::new(&name, io::Cursor::new(bytes))?.starting_at(first_line);
            let mut records = Vec::new();
            let read = read_documents(input, self.dialect, |record| {
                numbering.note(&record);
                records.push(record);
                Ok(())
            });
            // The lines that were given up on are passed over, so that later ones can be read.
            records.extend(
                read.err().map(|cause| Err(Rejected::whole_file(self.file, &cause.to_string()))),
            );
            self.deliver(records, &mut numbering, place)?;
            if is_last || has_held_back {
                return Ok(());
            }
        }
    }

    /// Whether `file`, which stands at its start, differs from what was read up to `place`.
    fn is_replaced(&self, file: &mut BufReader<File>, place: &Place) -> io::Result<bool> {
        // A file that has changed without growing was edited in place, which may be anywhere.
        let is_same_length = place.seen.zip(self.seen).is_some_and(|(then, now)| then.0 == now.0);
        if is_same_length && digest(0, &mut *file)? != place.digest {
            return Ok(true);
        }
        Ok(overlap(file, place.offset)? != place.overlap)
    }

    fn chunk_at(&self, file: &mut BufReader<File>, offset: u64) -> io::Result<Chunk> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.by_ref().take(BATCH_BYTES as u64).read_to_end(&mut bytes)?;
        let rest_of_line = file.by_ref().take(RECORD_LIMIT as u64).read_until(b'\n', &mut bytes)?;

        let tail_start = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let has_held_back = self.is_unfinished(&bytes[tail_start..]);
        if has_held_back {
            bytes.truncate(tail_start);
        }
        Ok(Chunk { bytes, is_last: rest_of_line == 0, has_held_back })
    }

    /// Whether a last line without its end must wait: until it is whole and the file is at rest.
    fn is_unfinished(&self, tail: &[u8]) -> bool {
        // A line that is too long will be rejected however it goes on.
        if tail.is_empty() || tail.len() > RECORD_LIMIT {
            return false;
        }
        if !self.is_settled {
            return true;
        }
        serde_json::from_slice::<serde::de::IgnoredAny>(tail).is_err_and(|error| error.is_eof())
    }
}

/// The hash of `lines`, chained on to the hash of the lines before them.
fn digest(start: u64, lines: impl BufRead) -> io::Result<u64> {
    lines.split(b'\n').try_fold(start, |digest, line| Ok(chain(digest, hash(&line?))))
}

/// The hash of the last bytes before `offset`.
fn overlap(file: &mut BufReader<File>, offset: u64) -> io::Result<u64> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset.saturating_sub(OVERLAP)))?;
    file.take(offset.min(OVERLAP)).read_to_end(&mut bytes)?;
    Ok(hash(&bytes))
}
