//! `ingest`: reads files on one thread while another stores what has been read.

use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded};
use indicatif::ProgressBar;

use super::Session;
use super::door::{Door, Window};
use super::options::Ingest;
use super::render::count;
use crate::document::{BATCH_BYTES, Batch, Dating, size};
use crate::encoder::resolve;
use crate::engine::Write;
use crate::query::Query;
use crate::sources::{Dialect, Input, Parsed, files_in, read_documents};
use crate::store::{Encoder, Rejected};
use crate::{Document, Error, Result, Time};

/// How long an ingest waits for a missing process of its cluster.
const PATIENCE: Duration = Duration::from_secs(60);

/// How many records were read, and how many of them were news to the store.
#[derive(Default)]
pub struct Tally {
    pub read: usize,
    pub stored: usize,
}

impl Session {
    pub(super) fn ingest(&mut self, arguments: &Ingest) -> Result<()> {
        let (hosts, mut files) = (arguments.peers.leading(Some(PATIENCE))?, Vec::new());
        for path in &arguments.files {
            let (known, others) = files_in(path)?;
            if others > 0 {
                self.terminal.note(format_args!(
                    "{}: passed over {} of unknown kind",
                    path.display(),
                    count(others, "file")
                ));
            }
            files.extend(known);
        }
        let (watchlist, rejected) = self.read_lists(&arguments.lists, &arguments.dialect)?;
        let options = match arguments.profile {
            Some(profile) => self.options().profile(profile),
            None => self.options(),
        };
        let encoder = self.encoder(arguments.encoder.as_deref())?;
        let options = options.hosts(hosts).refits(!arguments.no_refit);
        let door = self.door(options, &arguments.tuning.settings)?;
        encoder.map(|write| door.write(write)).transpose()?;
        door.write(Write::Watch(watchlist))?;
        door.write(Write::rejecting(rejected))?;

        let sizes = files.iter().map(|file| {
            file.metadata().ok().filter(std::fs::Metadata::is_file).map(|meta| meta.len())
        });
        let bar = self.terminal.progress(sizes.sum());
        let mut tally = Tally::default();
        let read = read_in_background(files, arguments.dialect.clone(), bar)
            .into_iter()
            .try_for_each(|batch| self.store_batch(&door, batch?, arguments.time, &mut tally));
        if read.is_ok() || tally.read > 0 {
            self.conclude(door, &tally)?;
        }
        read
    }

    /// The write that sets the encoder called `name`, once that has proved to load.
    pub(super) fn encoder(&mut self, name: Option<&str>) -> Result<Option<Write>> {
        let Some(name) = name else { return Ok(None) };
        let (spinner, model) = (self.terminal.spinner("fetching the encoder"), resolve(name));
        spinner.finish_and_clear();
        Ok(Some(Write::Encoder(Encoder(model?))))
    }

    /// Stores documents, giving `time` to the undated, and keeps and reports the other records.
    pub(super) fn store_batch(
        &mut self,
        door: &Door,
        batch: Vec<Parsed<Document>>,
        time: Option<Time>,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut batch = Batch::of(batch, Dating::AsGiven);
        batch.rejected.iter().for_each(|record| self.terminal.reject(record));
        batch.documents.iter_mut().for_each(|document| document.time = document.time.or(time));
        let read = batch.documents.len();
        tally.stored += door.write(Write::Documents(batch))?.changed;
        tally.read += read;
        Ok(())
    }

    /// Finishes, and says what was read and, if no pair came of it, why.
    pub(super) fn conclude(&mut self, door: Door, Tally { read, stored }: &Tally) -> Result<()> {
        let rejected = match self.terminal.rejections {
            0 => String::new(),
            some => format!("; {some} rejected, which `relflow rejected` shows"),
        };
        self.terminal.note(format_args!(
            "Read {}: {stored} stored, {} unchanged{rejected}.",
            count(*read, "record"),
            read - stored
        ));
        let window = self.finish(door)?;
        self.explain_emptiness(&window)
    }

    /// If no pair counts, says why and what to do.
    pub(super) fn explain_emptiness(&self, window: &Window) -> Result<()> {
        let reasons = window.answer(Query::WhyNoPairs)?.notes();
        reasons
            .iter()
            .for_each(|why| self.terminal.note(format_args!("No pairs were found: {why}.")));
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
