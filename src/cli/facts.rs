//! The commands under `facts` and `relations` that write.

use clap::{ArgGroup, Subcommand};
use relflow::internal::catalog::prose::count;
use relflow::internal::catalog::queries::facts::triple;
use relflow::internal::engine::Write;
use relflow::internal::error::Result;
use relflow::internal::records::RelationChange;
use relflow::{FactVerdict, OneAtATime, RelationSettings, RequiredType};
use serde_json::json;

use super::flags::choice;
use super::session::Session;

#[derive(Subcommand)]
pub enum FactsCommand {
    /// Say that facts are right, which also teaches
    #[command(after_help = "Example:\n  relflow facts confirm 3fa2c81b09de")]
    Confirm {
        /// The facts' ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Say that facts are wrong, which hides them and also teaches
    #[command(after_help = "Example:\n  relflow facts reject 3fa2c81b09de")]
    Reject {
        /// The facts' ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Take verdicts back
    #[command(after_help = "Example:\n  relflow facts clear 3fa2c81b09de")]
    Clear {
        /// The facts' ids; `facts --verdict rejected` shows those that are hidden
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum RelationsCommand {
    /// Give a relation another name
    #[command(after_help = "Example:\n  relflow relations rename acquirer bought")]
    Rename {
        /// The relation
        relation: String,
        /// Its new name
        name: String,
    },
    /// Make several relations one
    #[command(after_help = "Example:\n  relflow relations merge acquirer buyer")]
    Merge {
        /// The relation that stays
        keep: String,
        /// The relations whose lessons go to it
        #[arg(required = true, value_name = "OTHER")]
        others: Vec<String>,
    },
    /// Change how a relation behaves
    #[command(
        group = ArgGroup::new("settings").required(true).multiple(true),
        after_help = "Examples:\n  relflow relations set rival --symmetric\n  \
                      relflow relations set head_of --one-at-a-time a --a-type person"
    )]
    Set {
        /// The relation
        relation: String,
        /// Whether it holds both ways, and is listed once
        #[arg(long, group = "settings", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
        symmetric: Option<bool>,
        /// The type that the first name must have
        #[arg(long, group = "settings", value_name = "TYPE", value_parser = choice::<RequiredType>())]
        a_type: Option<RequiredType>,
        /// The type that the second name must have
        #[arg(long, group = "settings", value_name = "TYPE", value_parser = choice::<RequiredType>())]
        b_type: Option<RequiredType>,
        /// Whether a new fact ends an older one that shares a name with it
        #[arg(long, group = "settings", value_name = "SIDE", num_args = 0..=1, default_missing_value = "a", value_parser = choice::<OneAtATime>())]
        one_at_a_time: Option<OneAtATime>,
    },
    /// Forget all lessons of relations
    #[command(after_help = "Example:\n  relflow relations remove supplier")]
    Remove {
        /// The relations
        #[arg(required = true, value_name = "RELATION")]
        relations: Vec<String>,
    },
}

impl Session {
    pub fn decide(&mut self, command: FactsCommand) -> Result<()> {
        let (ids, verdict, word) = match command {
            FactsCommand::Confirm { ids } => (ids, Some(FactVerdict::Confirmed), "confirmed"),
            FactsCommand::Reject { ids } => (ids, Some(FactVerdict::Rejected), "rejected"),
            FactsCommand::Clear { ids } => (ids, None, "undecided"),
        };
        self.require_store()?;
        // One refit at the end learns from all of them.
        let connection = self.connect_with(self.options().refits(false), &[])?;
        let outcome = ids.iter().try_for_each(|id| {
            let fact = connection.decide(id, verdict)?;
            let text =
                relflow::internal::platform::printable(&format!("{} is {word}.", triple(&fact)));
            self.terminal.result(json!(fact), text)
        });
        self.terminal.flush()?;
        self.terminal.while_spinning("learning", || {
            connection.refit_if_due()?;
            connection.close()
        })?;
        outcome
    }

    pub fn change_relation(&mut self, command: RelationsCommand) -> Result<()> {
        let (relations, change, done) = match command {
            RelationsCommand::Rename { relation, name } => {
                (vec![relation], RelationChange::Rename(name), "Renamed")
            }
            RelationsCommand::Merge { keep, others } => {
                (others, RelationChange::MergeInto(keep), "Merged")
            }
            RelationsCommand::Remove { relations } => {
                (relations, RelationChange::Remove, "Removed")
            }
            RelationsCommand::Set { relation, symmetric, a_type, b_type, one_at_a_time } => {
                let mut settings = RelationSettings::default();
                settings.symmetric = symmetric;
                settings.a_type = a_type;
                settings.b_type = b_type;
                settings.one_at_a_time = one_at_a_time;
                (vec![relation], RelationChange::Set(settings), "Changed")
            }
        };
        self.require_store()?;
        let changed = count(relations.len(), "relation");
        self.write_one(Write::Relations(relations, change), |lessons| {
            format!("{done} {changed} with {}.", count(lessons, "lesson"))
        })
    }
}
