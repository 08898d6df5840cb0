//! The whole command line: the global options, the commands and the catalog's queries.

use std::ffi::OsString;

use clap::{Args, FromArgMatches, Subcommand};
use serde_json::{Map, Value};

use super::commands::Command;
use super::declared::{self, Asked};
use super::global::Global;
use crate::writes::WriteEntry;

/// In the help, the commands that get a user started come first. Then come the queries, and then
/// the commands that look after a store.
const FIRST_COMMANDS: &[&str] = &["demo", "init", "completions", "ingest", "label", "refit"];
const PLACE_OF_QUERIES: usize = 100;
const PLACE_OF_THE_REST: usize = 200;

/// What a command line asks for.
pub enum Invocation {
    Query(Asked),
    Write(&'static WriteEntry, Map<String, Value>),
    Command(Box<Command>),
}

/// The definition that parsing, help and completions all follow.
pub fn definition() -> clap::Command {
    let eval = clap::Command::new("eval")
        .about("Measure relflow on your own labelled files")
        .subcommand_required(true)
        .arg_required_else_help(true);
    let root = Command::augment_subcommands(clap::Command::new("relflow").subcommand(eval))
        .mut_subcommands(|command| {
            let order = command.get_display_order();
            if FIRST_COMMANDS.contains(&command.get_name()) {
                command
            } else {
                command.display_order(PLACE_OF_THE_REST + order)
            }
        });
    Global::augment_args(declared::add_commands(root, PLACE_OF_QUERIES))
        .about("Tracks how named things relate as text changes")
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help(
            "New here? Run `relflow demo`.\n\
             Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some records were rejected.",
        )
}

/// Reads a command line. Wrong usage and requests for help end the process.
pub fn parse(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> (Global, Invocation) {
    let matches = definition().get_matches_from(words);
    let global = Global::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some(asked) = declared::asked(&matches) {
        return (global, Invocation::Query(asked));
    }
    if let Some((entry, arguments, _)) = declared::named(&matches, crate::writes::all()) {
        return (global, Invocation::Write(entry, arguments));
    }
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    (global, Invocation::Command(command.into()))
}

#[cfg(test)]
mod tests {
    fn lacking(command: &clap::Command) -> Vec<String> {
        let lacks_example = !command.has_subcommands() && command.get_after_help().is_none();
        let below = command.get_subcommands().flat_map(lacking);
        below.chain(lacks_example.then(|| command.get_name().into())).collect()
    }

    #[test]
    fn every_command_has_an_example() {
        super::definition().debug_assert();
        assert_eq!(lacking(&super::definition()), [""; 0]);
    }
}
