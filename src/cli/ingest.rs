//! `ingest`: reads files on one thread while another stores what has been read.

use std::path::PathBuf;

use crossbeam_channel::{Receiver, bounded};
use indicatif::ProgressBar;

use super::Session;
use super::args::Ingest;
use super::render::count;
use crate::engine::Write;
use crate::sources::{Dialect, Input, Parsed, files_in, read_documents};
use crate::store::Rejected;
use crate::{Document, Engine, Error, Result, Time};

/// One transaction stores about this much text.
pub const BATCH_BYTES: usize = 4 << 20;

/// How many records were read, and how many of them were news to the store.
#[derive(Default)]
pub struct Tally {
    pub read: usize,
    pub stored: usize,
}

/// About how much memory a record takes.
pub fn size(record: &Parsed<Document>) -> usize {
    100 + record.as_ref().map_or_else(|bad| bad.record.len(), |document| document.body().len())
}

impl Session {
    pub(super) fn ingest(&mut self, arguments: &Ingest) -> Result<()> {
        let mut files = Vec::new();
        for path in &arguments.files {
            let (known, others) = files_in(path)?;
            if others > 0 {
                self.console.note(format_args!(
                    "{}: passed over {} of unknown kind",
                    path.display(),
                    count(others, "file")
                ));
            }
            files.extend(known);
        }
        let (watchlist, rejected) = self.read_lists(&arguments.lists, &arguments.dialect)?;
        let options = arguments.profile.into_iter().fold(self.options(), crate::Options::profile);
        let engine =
            self.engine(options.refits(!arguments.no_refit), &arguments.tuning.settings)?;
        engine.write(Write::Watch(watchlist))?;
        engine.write(Write::Documents { documents: Vec::new(), rejected })?;

        let sizes = files.iter().map(|file| {
            file.metadata().ok().filter(std::fs::Metadata::is_file).map(|meta| meta.len())
        });
        let bar = self.console.progress(sizes.sum());
        let mut tally = Tally::default();
        let read = read_in_background(files, arguments.dialect.clone(), bar)
            .into_iter()
            .try_for_each(|batch| self.store_batch(&engine, batch?, arguments.time, &mut tally));
        if read.is_ok() || tally.read > 0 {
            self.conclude(engine, &tally)?;
        }
        read
    }

    /// Stores documents, giving `time` to the undated, and keeps and reports the other records.
    pub(super) fn store_batch(
        &mut self,
        engine: &Engine,
        batch: Vec<Parsed<Document>>,
        time: Option<Time>,
        tally: &mut Tally,
    ) -> Result<()> {
        let (mut documents, mut rejected) = (Vec::new(), Vec::new());
        for record in batch {
            match record.inspect_err(|record| self.console.reject(record)) {
                Ok(document) => {
                    documents.push(Document { time: document.time.or(time), ..document })
                }
                Err(record) => rejected.push(record),
            }
        }
        tally.read += documents.len();
        tally.stored += engine.write(Write::Documents { documents, rejected })?.changed;
        Ok(())
    }

    /// Finishes, and says what was read and, if no pair came of it, why.
    pub(super) fn conclude(
        &mut self,
        engine: Engine,
        Tally { read, stored }: &Tally,
    ) -> Result<()> {
        let rejected = match self.console.rejections {
            0 => String::new(),
            some => format!("; {some} rejected, which `relflow rejected` shows"),
        };
        self.console.note(format_args!(
            "Read {}: {stored} stored, {} unchanged{rejected}.",
            count(*read, "record"),
            read - stored
        ));
        let reader = self.finish(engine)?;
        if reader.snapshot.count_snippets() == 0 {
            self.console.note(format_args!("No pairs were found: {}.", reader.why_no_pairs()?));
        }
        Ok(())
    }
}

/// The records of `files` in batches. A file that cannot be read is an error if it is the only
/// one and nothing came of it, and otherwise one rejected record.
fn read_in_background(
    files: Vec<PathBuf>,
    dialect: Dialect,
    bar: ProgressBar,
) -> Receiver<Result<Vec<Parsed<Document>>>> {
    let (sender, batches) = bounded(2);
    crate::engine::spawn("reader", move || {
        let (mut batch, mut bytes, mut records) = (Vec::new(), 0, 0);
        for file in &files {
            let read = Input::open_through(file, |bytes| bar.wrap_read(bytes)).and_then(|input| {
                read_documents(input, &dialect, |record| {
                    (bytes, records) = (bytes + size(&record), records + 1);
                    batch.push(record);
                    if bytes >= BATCH_BYTES {
                        bytes = 0;
                        sender.send(Ok(std::mem::take(&mut batch))).map_err(|_| Error::Stopped)?;
                    }
                    Ok(())
                })
            });
            match read {
                Ok(()) => {}
                Err(Error::Stopped) => return,
                Err(error) if files.len() == 1 && records == 0 => {
                    return drop(sender.send(Err(error)));
                }
                Err(error) => {
                    let (place, message) = (file.display().to_string(), error.to_string());
                    let cause = message
                        .strip_prefix(&place)
                        .unwrap_or(&message)
                        .trim_start_matches([',', ':', ' ']);
                    batch.push(Err(Rejected::new(&place, 0, cause, "")));
                }
            }
        }
        sender.send(Ok(batch)).ok();
    });
    batches
}
