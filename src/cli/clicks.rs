//! The `clicks` commands that write.

use std::path::PathBuf;

use clap::Subcommand;
use relflow::internal::catalog::prose::count;
use relflow::internal::catalog::queries::clicks::Aliases;
use relflow::internal::engine::Write;
use relflow::internal::error::{Missing, Result};
use relflow::internal::query::Alias;
use relflow::internal::records::Batch;
use relflow::internal::sources::{Dialect, Input, logs_in, read_clicks};
use relflow_clicks::{TrainingOptions, normalised};
use relflow_text::{Entity, Watchlist};
use serde_json::json;

use super::connection::WriteConnection;
use super::flags::DialectFlags;
use super::session::Session;

/// A running engine is sent at most about this many bytes of clicks at a time.
const MOST_SENT: usize = 8 << 20;

/// About how many bytes of JSON a click takes besides its texts.
const CLICK_OVERHEAD: usize = 50;

/// Of one command's bad rows, so many are kept for `rejected`.
const MOST_REJECTED: usize = 10_000;

#[derive(Subcommand)]
pub enum ClicksCommand {
    /// Add clicks, or take them back with negative counts
    #[command(after_help = "Counts add up, so a file that is ingested twice counts twice.\n\n\
        Example:\n  relflow clicks ingest clicks.tsv.gz")]
    Ingest {
        /// Tables of query,document,clicks; folders; - for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        dialect: DialectFlags,
    },
    /// Learn word embeddings anew from all clicks
    #[command(after_help = "Example:\n  relflow clicks train --dimensions 128 --passes 3")]
    Train {
        /// The length of a word's vector
        #[arg(long, value_name = "D", default_value_t = TrainingOptions::default().dimensions)]
        #[arg(value_parser = clap::value_parser!(u16).range(1..=512))]
        dimensions: u16,
        /// Passes over the triples; more rank better, but leave the variances too small
        #[arg(long, value_name = "N", default_value_t = TrainingOptions::default().passes)]
        #[arg(value_parser = clap::value_parser!(u8).range(1..))]
        passes: u8,
        /// The same seed and clicks give the same embeddings
        #[arg(long, default_value_t = TrainingOptions::default().seed)]
        seed: u64,
    },
    /// Queries that may be other names for watched things
    #[command(after_help = "Example:\n  relflow clicks aliases --accept \"big blue\"")]
    Aliases {
        /// Watch these suggestions as aliases; with none named, all of them
        #[arg(long, value_name = "ALIAS", num_args = 0..)]
        accept: Option<Vec<String>>,
    },
}

impl Session {
    pub fn clicks(&mut self, command: ClicksCommand) -> Result<()> {
        match command {
            ClicksCommand::Ingest { files, dialect } => {
                self.ingest_clicks(&files, &dialect.dialect())
            }
            ClicksCommand::Train { dimensions, passes, seed } => {
                self.train(TrainingOptions { dimensions, passes, seed })
            }
            ClicksCommand::Aliases { accept: None } => self.ask(&Aliases {}),
            ClicksCommand::Aliases { accept: Some(wanted) } => self.accept(&wanted),
        }
    }

    fn ingest_clicks(&mut self, paths: &[PathBuf], dialect: &Dialect) -> Result<()> {
        // Counts add up, so all rows are read before any is stored: a failed run can be repeated.
        let Batch { clicks, rejected, .. } = self.read_click_logs(paths, dialect)?;
        let rows = count(clicks.len(), "row");
        let connection = self.connect()?;
        let is_remote = matches!(connection, WriteConnection::Running { .. });
        connection.write(Write::rejecting(rejected))?;

        let mut batch = Batch::default();
        let mut bytes = 0;
        for click in clicks {
            bytes += click.query.len() + click.document.len() + CLICK_OVERHEAD;
            batch.clicks.push(click);
            if is_remote && bytes > MOST_SENT {
                connection.write(Write::Documents(std::mem::take(&mut batch)))?;
                bytes = 0;
            }
        }
        connection.write(Write::Documents(batch))?;

        // A running engine learns from new clicks by itself.
        let advice = if is_remote { "" } else { "; `relflow clicks train` learns from them" };
        self.terminal.note(format_args!("Stored {rows} of clicks{advice}."));
        self.finish(connection).map(drop)
    }

    fn read_click_logs(&mut self, paths: &[PathBuf], dialect: &Dialect) -> Result<Batch> {
        let mut batch = Batch::default();
        for path in paths {
            for file in logs_in(path)? {
                read_clicks(Input::open(&file)?, dialect, |row| {
                    match row {
                        Ok(click) => batch.clicks.push(click),
                        Err(record) => {
                            self.terminal.reject(&record);
                            batch.rejected.push(record);
                            batch.rejected.truncate(MOST_REJECTED);
                        }
                    }
                    Ok(())
                })?;
            }
        }
        Ok(batch)
    }

    fn train(&mut self, options: TrainingOptions) -> Result<()> {
        let reader = self.reader()?;
        let progress = self.terminal.steps("training");
        let trained = reader.train(options, |done, all| {
            progress.set_length(all as u64);
            progress.set_position(done as u64);
        });
        progress.finish_and_clear();

        let trained = trained?;
        let words = count(trained.words, "word");
        let triples = count(trained.triples, "triple");
        let text = format!("Learned {words} in {} dimensions from {triples}.", trained.dimensions);
        self.terminal.result(json!(trained), text)
    }

    /// Watches the `wanted` aliases, as the user spells them; or all that are suggested.
    fn accept(&mut self, wanted: &[String]) -> Result<()> {
        let offered: Vec<Alias> = self.connect_to_read()?.rows(&Aliases {})?;
        let mut chosen = Vec::new();
        if wanted.is_empty() {
            chosen.extend(offered.iter().map(|offer| (&offer.name, &offer.alias)));
        }
        for alias in wanted {
            let offer = offered.iter().find(|offer| offer.alias == normalised(alias));
            chosen.push((&offer.ok_or_else(|| Missing::UnknownAlias(alias.clone()))?.name, alias));
        }

        let mut watchlist = Watchlist::default();
        for &(name, alias) in &chosen {
            let mut entity = Entity::new(name);
            entity.aliases.push(alias.clone());
            watchlist.entities.push(entity);
        }
        let connection = self.connect()?;
        connection.write(Write::Watch(watchlist))?;
        for (name, alias) in chosen {
            self.terminal.note(format_args!("{alias:?} now names {name}."));
        }
        self.finish(connection).map(drop)
    }
}
