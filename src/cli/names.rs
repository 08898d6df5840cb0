//! `names import`. The other commands on names follow from their queries and writes.

use std::path::PathBuf;

use clap::Subcommand;

use super::flags::DialectFlags;
use super::session::Session;
use crate::error::Result;
use crate::sources::{Input, keep_readable, read_corrections};
use crate::writes::Write;
use crate::writes::documents::Append;
use crate::writes::names::ImportNames;

#[derive(Subcommand)]
pub enum NamesCommand {
    /// Merge names, and give them types and your own ids, from a table
    #[command(after_help = "Example:\n  relflow names import companies.csv")]
    Import {
        /// A table of name,alias,type,id; any of the last three may be empty
        file: PathBuf,
        /// Take its corrections back
        #[arg(long)]
        undo: bool,
        #[command(flatten)]
        dialect: DialectFlags,
    },
}

impl Session {
    pub fn names(
        &mut self,
        NamesCommand::Import { file, undo, dialect }: NamesCommand,
    ) -> Result<()> {
        let mut rows = Vec::new();
        let rejected =
            keep_readable(read_corrections(Input::open(&file)?, &dialect.dialect())?, &mut rows);
        for record in &rejected {
            self.terminal.reject(record);
        }
        let import = || ImportNames { corrections: Vec::new(), undo };
        let connection = self.connect()?;
        let receipt = connection.write(ImportNames { corrections: rows.concat(), ..import() })?;
        connection.write(Append::rejecting(rejected))?;
        self.terminal.note(import().tell(&receipt));
        self.finish(connection).map(drop)
    }
}
