//! `names merge`, `names split`, `names ignore` and `names type`.

use clap::{Args, Subcommand};
use relflow::internal::catalog::prose::count;
use relflow::internal::error::Result;
use relflow_core::name_type::NameType;
use relflow_text::Correction;

use super::flags::choice;
use super::session::Session;

#[derive(Subcommand)]
pub enum NamesCommand {
    /// Make several names one thing, in stored documents too
    #[command(after_help = "Example:\n  relflow names merge 'Barack Obama' Obama")]
    Merge {
        /// The name that answers use
        keep: String,
        /// The names that join it
        #[arg(required = true, value_name = "OTHER")]
        others: Vec<String>,
        #[command(flatten)]
        undo: Undo,
    },
    /// Make a spelling a name of its own
    #[command(after_help = "Example:\n  relflow names split Apple 'Apple Corps'")]
    Split {
        /// The thing that it was taken for
        name: String,
        /// The spelling
        alias: String,
        #[command(flatten)]
        undo: Undo,
    },
    /// Say that what was discovered is no name
    #[command(after_help = "Example:\n  relflow names ignore 'Q3 Results'")]
    Ignore {
        /// Any spelling of each
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        undo: Undo,
    },
    /// Give a name its type
    #[command(after_help = "Example:\n  relflow names type Amazon organisation")]
    Type {
        /// Any of its spellings
        name: String,
        /// Its type
        #[arg(value_name = "TYPE", value_parser = choice::<NameType>(), required_unless_present = "undo")]
        name_type: Option<NameType>,
        #[command(flatten)]
        undo: Undo,
    },
}

#[derive(Args)]
pub struct Undo {
    /// Take this correction back
    #[arg(long)]
    undo: bool,
}

impl Session {
    pub fn correct(&mut self, command: NamesCommand) -> Result<()> {
        let (corrections, Undo { undo }) = match command {
            NamesCommand::Merge { keep, others, undo } => {
                let merge = |other| Correction::Merge { keep: keep.clone(), other };
                (others.into_iter().map(merge).collect(), undo)
            }
            NamesCommand::Split { name, alias, undo } => {
                (vec![Correction::Split { name, alias }], undo)
            }
            NamesCommand::Ignore { names, undo } => {
                (names.into_iter().map(|name| Correction::Ignore { name }).collect(), undo)
            }
            NamesCommand::Type { name, name_type, undo } => {
                // Undoing takes back whichever type was given.
                let name_type = name_type.unwrap_or(NameType::Other);
                (vec![Correction::Type { name, name_type }], undo)
            }
        };
        self.require_store()?;
        let connection = self.connect()?;
        let receipt = connection.correct(corrections, undo)?;
        let changed = count(receipt.changed, "correction");
        let replaced = match receipt.replaced {
            0 => String::new(),
            some => format!(", in place of {}", count(some, "earlier one")),
        };
        if undo {
            self.terminal.note(format_args!("Took back {changed}."));
        } else {
            self.terminal.note(format_args!(
                "Made {changed}{replaced}; the same command with --undo reverts it."
            ));
        }
        self.terminal.replaced = receipt.replaced;
        self.finish(connection).map(drop)
    }
}
