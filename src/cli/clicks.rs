//! The `clicks` commands that write.

use std::path::PathBuf;

use crate::catalog::prose::count;
use crate::catalog::queries::clicks::Aliases;
use crate::error::{Missing, Result};
use crate::query::Alias;
use crate::records::Batch;
use crate::sources::{Dialect, Input, Parsed, UnreadClicks, logs_in, read_clicks};
use crate::store::Store;
use crate::writes::documents::Append;
use crate::writes::watchlist::Watch;
use clap::Subcommand;
use relflow_clicks::{Click, TrainingOptions, normalised};
use relflow_text::{Entity, Watchlist};
use serde_json::json;

use super::connection::WriteConnection;
use super::flags::DialectFlags;
use super::session::Session;

/// A running engine is sent at most about this many bytes of clicks at a time.
const MOST_SENT: usize = 8 << 20;

#[derive(Subcommand)]
pub enum ClicksCommand {
    /// Add clicks, or take them back with negative counts
    #[command(
        after_help = "Counts add up. Rows at the start of a file that were read before, under any \
        name, are left out.\n\nExample:\n  relflow clicks ingest clicks.tsv.gz"
    )]
    Ingest {
        /// Tables of query,document,clicks; folders; - for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Count them even if the same rows were read before
        #[arg(long)]
        again: bool,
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
            ClicksCommand::Ingest { files, again, dialect } => {
                self.ingest_clicks(&files, again, &dialect.dialect())
            }
            ClicksCommand::Train { dimensions, passes, seed } => {
                self.train(TrainingOptions { dimensions, passes, seed })
            }
            ClicksCommand::Aliases { accept: None } => self.ask(&Aliases {}),
            ClicksCommand::Aliases { accept: Some(wanted) } => self.accept(&wanted),
        }
    }

    fn ingest_clicks(&mut self, paths: &[PathBuf], again: bool, dialect: &Dialect) -> Result<()> {
        // A file that cannot be read fails the command before anything is stored.
        let logs = self.read_click_logs(paths, dialect)?;
        let connection = self.connect()?;
        let mut unread = UnreadClicks::of(&Store::for_reading(&self.store())?)?;
        let is_remote = matches!(connection, WriteConnection::Running { .. });
        let mut batches = Vec::<Batch>::new();
        for rows in logs {
            if again {
                unread = UnreadClicks::default();
            }
            batches.extend(unread.batches(rows, if is_remote { MOST_SENT } else { usize::MAX }));
        }
        if !is_remote {
            batches = vec![batches.into_iter().fold(Batch::default(), Batch::joined)];
        }
        let mut stored = 0;
        for batch in batches {
            stored += connection.write(Append { batch })?.changed;
        }

        let repeated = match unread.repeated {
            0 => String::new(),
            some => {
                format!(", and left out {some} that were read before, which --again would count")
            }
        };
        // A running engine learns from new clicks by itself.
        let advice = if is_remote { "" } else { "; `relflow clicks train` learns from them" };
        self.terminal
            .note(format_args!("Stored {} of clicks{repeated}{advice}.", count(stored, "row")));
        self.finish(connection).map(drop)
    }

    /// The rows of each file.
    fn read_click_logs(
        &mut self,
        paths: &[PathBuf],
        dialect: &Dialect,
    ) -> Result<Vec<Vec<Parsed<Click>>>> {
        let mut logs = Vec::new();
        for path in paths {
            for file in logs_in(path)? {
                let mut rows = Vec::new();
                read_clicks(Input::open(&file)?, dialect, |row| {
                    rows.push(row.inspect_err(|record| self.terminal.reject(record)));
                    Ok(())
                })?;
                logs.push(rows);
            }
        }
        Ok(logs)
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
        connection.write(Watch { watchlist })?;
        for (name, alias) in chosen {
            self.terminal.note(format_args!("{alias:?} now names {name}."));
        }
        self.finish(connection).map(drop)
    }
}
