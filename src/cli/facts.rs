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
        /// Take this merge back
        #[arg(long)]
        undo: bool,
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
    /// Set relations aside, with all their lessons
    #[command(after_help = "Example:\n  relflow relations remove supplier")]
    Remove {
        /// The relations
        #[arg(required = true, value_name = "RELATION")]
        relations: Vec<String>,
        /// Bring them back, with their lessons
        #[arg(long)]
        undo: bool,
    },
}

impl Session {
    pub fn decide(&mut self, command: FactsCommand) -> Result<()> {
        let (ids, verdict) = match command {
            FactsCommand::Confirm { ids } => (ids, Some(FactVerdict::Confirmed)),
            FactsCommand::Reject { ids } => (ids, Some(FactVerdict::Rejected)),
            FactsCommand::Clear { ids } => (ids, None),
        };
        self.require_store()?;
        // The refit waits until the verdicts are stored, since it changes what is listed.
        let connection = self.connect_with(self.options().refits(false), &[])?;
        for fact in connection.decide(ids, verdict)? {
            let state = match (verdict, fact.verdict) {
                (_, None) => "undecided",
                (None, Some(_)) => "still decided by its label, which `label --remove` takes back",
                (_, Some(FactVerdict::Confirmed)) => "confirmed",
                (_, Some(_)) => "rejected",
            };
            self.terminal.result(json!(fact), format!("{} is {state}.", triple(&fact)))?;
        }
        self.terminal.flush()?;
        self.terminal.while_spinning("learning", || {
            connection.refit_if_due()?;
            connection.close().map(drop)
        })
    }

    pub fn change_relation(&mut self, command: RelationsCommand) -> Result<()> {
        let (relations, change, done) = match command {
            RelationsCommand::Rename { relation, name } => {
                (vec![relation], RelationChange::Rename(name), "Renamed")
            }
            RelationsCommand::Merge { keep, others, undo: false } => {
                (others, RelationChange::MergeInto(keep), "Merged")
            }
            RelationsCommand::Merge { keep, others, undo: true } => {
                (others, RelationChange::SplitFrom(keep), "Brought back")
            }
            RelationsCommand::Remove { relations, undo: false } => {
                (relations, RelationChange::Remove, "Removed")
            }
            RelationsCommand::Remove { relations, undo: true } => {
                (relations, RelationChange::Restore, "Brought back")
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
        let advice = match change {
            RelationChange::MergeInto(_) | RelationChange::Remove => {
                "; the same command with --undo reverts it"
            }
            _ => "",
        };
        self.write_one(Write::Relations(relations, change), |lessons| {
            format!("{done} {changed} with {}{advice}.", count(lessons, "lesson"))
        })
    }
}
