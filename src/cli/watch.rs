//! `watch add` and `watch remove`.

use crate::error::Result;
use crate::records::Rejected;
use crate::sources::{Dialect, Input, keep_readable, read_entities, read_pairs};
use crate::writes::Write;
use crate::writes::documents::Append;
use crate::writes::watchlist::{Unwatch, Watch};
use clap::{Args, Subcommand};
use relflow_core::name_type::NameType;
use relflow_text::{Entity, Watchlist, check_pair};

use super::flags::{DialectFlags, ListFlags, choice};
use super::session::Session;
use super::usage::misuse;

#[derive(Subcommand)]
pub enum WatchCommand {
    /// Watch more; this applies to stored documents too
    #[command(
        after_help = "Examples:\n  relflow watch add Google YouTube\n  relflow watch add Russia --alias Russian --group country"
    )]
    Add {
        #[command(flatten)]
        what: WatchedArguments,
        /// Another name for the one thing added
        #[arg(long, value_name = "NAME", requires = "names")]
        alias: Vec<String>,
        /// A phrase in which that thing's name means something else
        #[arg(long, value_name = "PHRASE", requires = "names")]
        exclude: Vec<String>,
        /// The group of the things added
        #[arg(long, requires = "names")]
        group: Option<String>,
        /// The type of the things added
        #[arg(long = "type", value_name = "TYPE", requires = "names", value_parser = choice::<NameType>())]
        name_type: Option<NameType>,
    },
    /// Stop watching names, aliases, pairs or discovered names
    #[command(after_help = "Example:\n  relflow watch remove Google")]
    Remove(WatchedArguments),
}

#[derive(Args)]
#[command(arg_required_else_help = true)]
pub struct WatchedArguments {
    /// Names
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// One ordered pair
    #[arg(long, num_args = 2, value_names = ["A", "B"])]
    pub pair: Vec<String>,
    #[command(flatten)]
    pub lists: ListFlags,
    #[command(flatten)]
    pub dialect: DialectFlags,
}

impl Session {
    pub fn watch(&mut self, command: WatchCommand) -> Result<()> {
        match command {
            WatchCommand::Add { what, alias, exclude, group, name_type } => {
                if what.names.len() > 1 && alias.len() + exclude.len() > 0 {
                    misuse("--alias and --exclude go with one NAME");
                }
                let mut details = Entity::default();
                details.aliases = alias;
                details.exclude = exclude;
                details.group = group;
                details.name_type = name_type;
                self.change_watchlist(&what, &details, |watchlist| Watch { watchlist })
            }
            WatchCommand::Remove(what) => {
                self.require_store()?;
                self.change_watchlist(&what, &Entity::default(), |watchlist| Unwatch { watchlist })
            }
        }
    }

    /// Stores the `write` of everything in `what`. Each of its names gets the `details`.
    fn change_watchlist<W: Write>(
        &mut self,
        what: &WatchedArguments,
        details: &Entity,
        write: fn(Watchlist) -> W,
    ) -> Result<()> {
        let (mut watchlist, rejected) = self.read_lists(&what.lists, &what.dialect.dialect())?;
        for name in &what.names {
            let mut entity = details.clone();
            entity.name = name.clone();
            watchlist.entities.push(entity);
        }
        watchlist
            .pairs
            .extend(what.pair.chunks_exact(2).map(|two| (two[0].clone(), two[1].clone())));

        let connection = self.connect()?;
        connection.write(write(watchlist))?;
        connection.write(Append::rejecting(rejected))?;
        self.finish(connection).map(drop)
    }

    /// The watchlist that these files hold, and their unreadable rows, which are reported.
    pub fn read_lists(
        &mut self,
        lists: &ListFlags,
        dialect: &Dialect,
    ) -> Result<(Watchlist, Vec<Rejected>)> {
        let mut watchlist = Watchlist::default();
        watchlist.discover = lists.discover;
        let mut rejected = Vec::new();
        for file in &lists.entities {
            let rows = read_entities(Input::open(file)?, dialect)?;
            rejected.extend(keep_readable(rows, &mut watchlist.entities));
        }
        for file in &lists.pairs {
            let rows = read_pairs(Input::open(file)?, dialect, check_pair)?;
            rejected.extend(keep_readable(rows, &mut watchlist.pairs));
        }
        for record in &rejected {
            self.terminal.reject(record);
        }
        Ok((watchlist, rejected))
    }
}
