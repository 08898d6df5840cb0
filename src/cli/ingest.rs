//! `ingest`: reads files on one thread while another stores what has been read.

use std::path::PathBuf;
use std::time::Duration;

use crate::catalog::prose::count;
use crate::engine::Receipt;
use crate::error::{Error, Result};
use crate::models::{encoder_named, finder_named};
use crate::platform::{guarded, spawn};
use crate::records::{BATCH_BYTES, Batch, Ids, Rejected};
use crate::sources::{Dialect, Input, files_in, read_in_batches};
use crate::writes::documents::Append;
use crate::writes::learning::SetEncoder;
use crate::writes::watchlist::{SetFinder, Watch};
use clap::Args;
use crossbeam_channel::{Receiver, Sender, bounded};
use indicatif::ProgressBar;

use relflow_core::settings::Profile;
use relflow_core::time::Time;

use super::connection::WriteConnection;
use super::flags::{DialectFlags, HostFlags, ListFlags, SettingFlags, choice};
use super::session::Session;

/// How long an ingest waits for one of its other processes that is missing.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct IngestArguments {
    /// Tables, text, pages, PDF, Word, RTF, mail or archives; folders; - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub lists: ListFlags,
    /// What discovers names: `builtin`, `model` (downloaded), or a Hugging Face name or folder.
    /// The store remembers it
    #[arg(long, value_name = "FINDER")]
    pub finder: Option<String>,
    /// The features and metric of a new store
    #[arg(long, value_parser = choice::<Profile>())]
    pub profile: Option<Profile>,
    /// Add a sentence encoder's view of the text: a Hugging Face name, a folder, or `none`
    #[arg(long, value_name = "MODEL")]
    pub encoder: Option<String>,
    /// The time of records that have none
    #[arg(long, value_name = "DATE")]
    pub time: Option<Time>,
    /// What the files' ids stand for, where they only number the rows
    #[arg(long, value_parser = choice::<Ids>())]
    pub ids: Option<Ids>,
    /// Only assign new patterns to clusters, even if a refit is due
    #[arg(long)]
    pub no_refit: bool,
    #[command(flatten)]
    pub dialect: DialectFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub peers: HostFlags,
}

/// How many records were read, and how many of them were news to the store.
#[derive(Default)]
struct Tally {
    read: usize,
    receipt: Receipt,
}

impl Session {
    pub fn ingest(&mut self, arguments: &IngestArguments) -> Result<()> {
        // Whatever can be wrong with the command is found before a store is made or changed.
        let hosts = arguments.peers.leading(Some(PATIENCE))?;
        let files = self.files_under(&arguments.files)?;
        let dialect = Dialect { ids: arguments.ids, ..arguments.dialect.dialect() };
        let (watchlist, rejected) = self.read_lists(&arguments.lists, &dialect)?;
        let encoder = self.encoder(arguments.encoder.as_deref())?;

        let finder = self.finder(arguments.finder.as_deref())?;
        let mut options = self.options().hosts(hosts).refits(!arguments.no_refit);
        if let Some(profile) = arguments.profile {
            options = options.profile(profile);
        }
        let connection = self.connect_with(options, &arguments.settings.changes)?;
        if let Some(encoder) = encoder {
            connection.write(encoder)?;
        }
        if let Some(finder) = finder {
            self.set_finder(&connection, finder)?;
        }
        connection.write(Watch { watchlist })?;
        connection.write(Append::rejecting(rejected))?;

        let bar = self.terminal.progress(total_size(&files));
        let mut tally = Tally::default();
        let time_column = dialect.fields.iter().find(|(field, _)| field == "time").cloned();
        let mut has_times = false;
        let outcome = read_in_background(files, dialect, bar, connection.batch_bytes())
            .into_iter()
            .try_for_each(|batch| {
                let batch = batch?;
                has_times |= batch.documents.iter().any(|document| document.time.is_some());
                self.store_records(&connection, batch, arguments.time, &mut tally)
            });
        if let Some((_, column)) = time_column.filter(|_| tally.read > 0 && !has_times) {
            self.terminal.note(format_args!("No record has a time in a column called {column:?}."));
        }
        // What was stored before a failure is counted too, so that it shows at once.
        if outcome.is_ok() || tally.read > 0 {
            self.conclude(connection, &tally)?;
        }
        outcome
    }

    /// The files to read: those of `paths`, and those of known kinds in its folders.
    fn files_under(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in paths {
            let (known, others) = files_in(path)?;
            if others > 0 {
                let others = count(others, "file");
                self.terminal
                    .note(format_args!("{}: passed over {others} of unknown kind", path.display()));
            }
            files.extend(known);
        }
        Ok(files)
    }

    /// The write that sets the encoder called `name`, once that has proved to load.
    pub fn encoder(&mut self, name: Option<&str>) -> Result<Option<SetEncoder>> {
        let Some(name) = name else { return Ok(None) };
        let model = self.terminal.while_spinning("fetching the encoder", || encoder_named(name))?;
        Ok(Some(SetEncoder { model }))
    }

    /// The write that sets the finder called `name`, once that has proved to load.
    pub fn finder(&mut self, name: Option<&str>) -> Result<Option<SetFinder>> {
        let Some(name) = name else { return Ok(None) };
        let model =
            self.terminal.while_spinning("fetching the name model", || finder_named(name))?;
        Ok(Some(SetFinder { model }))
    }

    /// Stores documents, giving `time` to the undated, and keeps and reports the other records.
    fn store_records(
        &mut self,
        connection: &WriteConnection,
        mut batch: Batch,
        time: Option<Time>,
        tally: &mut Tally,
    ) -> Result<()> {
        for record in &batch.rejected {
            self.terminal.reject(record);
        }
        for document in &mut batch.documents {
            document.time = document.time.or(time);
        }
        let read = batch.documents.len();
        tally.receipt += self.append(connection, batch)?;
        tally.read += read;
        Ok(())
    }

    /// Finishes, and says what was read and, if no pair came of it, why.
    fn conclude(
        &mut self,
        connection: WriteConnection,
        &Tally { read, receipt }: &Tally,
    ) -> Result<()> {
        let rejected = match self.terminal.rejections {
            0 => String::new(),
            some => format!("; {some} rejected, which `relflow rejected` shows"),
        };
        let stored = receipt.changed;
        let replaced = match receipt.replaced {
            0 => String::new(),
            some => {
                format!(" ({some} replaced {})", if some == 1 { "a document" } else { "documents" })
            }
        };
        let unchanged = read - stored;
        let read = count(read, "record");
        self.terminal.note(format_args!(
            "Read {read}: {stored} stored{replaced}, {unchanged} unchanged{rejected}."
        ));
        self.terminal.replaced = receipt.replaced;
        let connection = self.finish(connection)?;
        self.explain_emptiness(&connection)
    }
}

/// The bytes in `files`, unless one is a pipe.
fn total_size(files: &[PathBuf]) -> Option<u64> {
    let size = |file: &PathBuf| {
        file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len())
    };
    files.iter().map(size).sum()
}

/// The records of `files` in batches.
fn read_in_background(
    files: Vec<PathBuf>,
    dialect: Dialect,
    bar: ProgressBar,
    most_bytes: usize,
) -> Receiver<Result<Batch>> {
    let (sender, batches) = bounded(2);
    spawn("reader", move || {
        let last = guarded(|| read_files(&files, &dialect, &bar, most_bytes, &sender));
        sender.send(last.unwrap_or_else(|crash| Err(crash.into()))).ok();
    });
    batches
}

/// Sends each full batch, and returns the last. A file that cannot be read is an error if it is
/// the only one and nothing came of it, and otherwise one rejected record.
fn read_files(
    files: &[PathBuf],
    dialect: &Dialect,
    bar: &ProgressBar,
    most_bytes: usize,
    full: &Sender<Result<Batch>>,
) -> Result<Batch> {
    let mut batch = Batch::default();
    let mut bytes = 0;
    let mut sent = 0;
    let mut remarks = std::collections::BTreeSet::new();
    for file in files {
        let take = |more: Batch| {
            if more.size() == 0 {
                return Ok(());
            }
            // A transaction rewrites much of the log's index, so they grow with a long input.
            let is_full = bytes >= BATCH_BYTES.max(sent / 8).min(most_bytes);
            if is_full || !batch.goes_on_with(&more) {
                sent += std::mem::take(&mut bytes);
                let next = Batch { file: more.file.clone(), ..Batch::default() };
                full.send(Ok(std::mem::replace(&mut batch, next))).map_err(|_| Error::Stopped)?;
            }
            bytes += more.size();
            batch = std::mem::take(&mut batch).joined(more);
            Ok(())
        };
        let input = Input::open_through(file, |bytes| bar.wrap_read(bytes));
        match input.and_then(|input| read_in_batches(input, dialect, take)) {
            Ok(notes) => {
                for note in notes {
                    // The files of a folder often call for the same remark.
                    let remark = note.split_once(": ").map_or(&*note, |(_, remark)| remark);
                    if remarks.insert(remark.to_owned()) {
                        bar.suspend(|| tracing::warn!("{note}"));
                    }
                }
            }
            Err(Error::Stopped) => return Err(Error::Stopped),
            Err(error) if files.len() == 1 && bytes + sent == 0 => return Err(error),
            Err(error) => batch.rejected.push(Rejected::whole_file(file, &error.with_hint())),
        }
    }
    Ok(batch)
}
