//! The commands of queries and writes: built from their declarations, and read back into them.

use std::path::PathBuf;

use crate::catalog::{
    self, Entry, FileInput, FilePlace, Parameter, Positional, QUERIES, Question, ValueKind,
};
use crate::sources::Dialect;
use clap::builder::{PossibleValue, PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Map, Value};

use super::flags::DialectFlags;
use super::usage::misuse;

/// The id of the argument that names a query's files.
const FILES: &str = "files";

/// A query that was asked on the command line.
pub struct Asked {
    pub question: Box<dyn Question>,
    /// The files that it is still to read.
    pub files: Vec<PathBuf>,
    pub dialect: Dialect,
}

/// Adds the command of every query and write to `root`. In the help they stand at `place`, in order.
pub fn add_commands(root: Command, place: usize) -> Command {
    let root = QUERIES
        .iter()
        .zip(place..)
        .fold(root, |root, (entry, place)| add_declared(root, entry, place));
    crate::writes::all()
        .zip(place + QUERIES.len()..)
        .fold(root, |root, (entry, place)| add_declared(root, entry, place))
}

fn add_declared<H>(root: Command, entry: &Entry<H>, place: usize) -> Command {
    match &entry.declaration.command {
        Some(declared) => add_command(root, declared.words, entry, place),
        None => root,
    }
}

fn add_command<H>(
    mut parent: Command,
    words: &[&'static str],
    entry: &Entry<H>,
    place: usize,
) -> Command {
    let [word, rest @ ..] = words else { return describe(parent, entry).display_order(place) };
    // A query may share its word with commands that write, as `drift` does with `drift confirm`.
    if parent.find_subcommand(word).is_none() {
        parent = parent.subcommand(Command::new(word));
    }
    parent.mut_subcommand(word, |command| add_command(command, rest, entry, place))
}

/// Gives `command` the help and the arguments of `entry`.
fn describe<H>(mut command: Command, entry: &Entry<H>) -> Command {
    let declaration = &entry.declaration;
    let Some(declared) = &declaration.command else { return command };
    let heading = if declared.examples.len() == 1 { "Example" } else { "Examples" };
    // The query is what the word means on its own, even if it also has subcommands.
    command = command
        .disable_help_subcommand(true)
        .subcommand_required(false)
        .subcommand_negates_reqs(true)
        .arg_required_else_help(false)
        .about(entry.summary())
        .after_help(format!("{heading}:\n  {}", declared.examples.join("\n  ")))
        .visible_aliases(declared.alias);

    let names = declared.positional.names();
    for parameter in entry.parameters() {
        let argument = match names.iter().position(|&name| name == parameter.name) {
            Some(place) if declaration.is_replaced_by_file(&parameter.name) => argument(&parameter)
                .index(place + 1)
                .required_unless_present(FILES)
                .conflicts_with(FILES),
            Some(place) => positional(&parameter, place, &declared.positional),
            None => flag(&parameter),
        };
        command = command.arg(argument);
    }
    for (number, &group) in declaration.exclusive.iter().enumerate() {
        command = command.group(ArgGroup::new(format!("exclusive {number}")).args(group));
    }
    match &declaration.file {
        Some(file) if file.is_table => {
            DialectFlags::augment_args(command.arg(files(file))).about(entry.summary())
        }
        Some(file) => command.arg(files(file)),
        None => command,
    }
}

/// What flags and positional arguments have in common.
fn argument(parameter: &Parameter) -> Arg {
    let help = match &parameter.schema["default"] {
        usual if usual.is_number() => format!("{} [default: {usual}]", parameter.help),
        _ => parameter.help.clone(),
    };
    let value_name =
        parameter.value_name().map_or_else(|| parameter.name.to_uppercase(), String::from);
    Arg::new(&parameter.name).help(help).value_name(value_name).value_parser(parser(parameter))
}

fn positional(parameter: &Parameter, place: usize, positional: &Positional) -> Arg {
    let argument = argument(parameter).index(place + 1);
    match positional {
        Positional::Optional(names) => {
            argument.requires_all(names.iter().filter(|&&other| other != parameter.name))
        }
        Positional::AsTyped(_) if parameter.is_list => argument.required(true).num_args(1..),
        Positional::Any(_) => argument.num_args(1..),
        Positional::AsTyped(_) => argument.required(parameter.is_required),
        Positional::Words(_) => argument.required(true).num_args(1..),
        Positional::None | Positional::Required(_) => argument.required(true),
    }
}

fn flag(parameter: &Parameter) -> Arg {
    let long = parameter.name.replace('_', "-");
    if let Some(value) = parameter.bare_value() {
        return argument(parameter)
            .long(long)
            .num_args(0..=1)
            .default_missing_value(value.to_owned());
    }
    if parameter.kind == ValueKind::Switch {
        let switch =
            Arg::new(&parameter.name).long(long).help(&parameter.help).action(ArgAction::SetTrue);
        // Both say what form the output has.
        return if parameter.name == "csv" { switch.conflicts_with("json") } else { switch };
    }
    let mut flag = argument(parameter).long(long).required(parameter.is_required);
    if parameter.is_list {
        flag = flag.action(ArgAction::Append);
    }
    if parameter.splits_at_commas() {
        flag = flag.value_delimiter(',');
    }
    // A value's name such as `C D` says that the flag takes that many at once.
    let words: Vec<_> =
        parameter.value_name().unwrap_or_default().split(' ').map(String::from).collect();
    if words.len() > 1 { flag.num_args(words.len()).value_names(words) } else { flag }
}

fn files(file: &FileInput) -> Arg {
    let argument = Arg::new(FILES).help(file.help).value_parser(clap::value_parser!(PathBuf));
    match file.place {
        FilePlace::From => argument.long("from").value_name("FILE"),
        FilePlace::One(name) => argument.value_name(name).required(true),
        FilePlace::Several(name) => argument.value_name(name).required(true).num_args(1..),
    }
}

/// Checks a value and keeps it as text, so that clap reports a wrong one with its flag.
fn parser(parameter: &Parameter) -> ValueParser {
    if let ValueKind::Choice(choices) = &parameter.kind {
        let choices = choices.iter().map(|(word, help)| PossibleValue::new(word).help(help));
        return PossibleValuesParser::new(choices).into();
    }
    let parameter = parameter.clone();
    ValueParser::new(move |text: &str| {
        parameter.check_bounds(&parameter.value(text)?)?;
        Ok::<_, String>(text.to_owned())
    })
}

/// The one of `entries` that `root` names, if any, with its arguments and its part of the command line.
pub fn named<H>(
    root: &ArgMatches,
    mut entries: impl Iterator<Item = &'static Entry<H>>,
) -> Option<(&'static Entry<H>, Map<String, Value>, &ArgMatches)> {
    let mut words = Vec::new();
    let mut matches = root;
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    let entry = entries.find(|entry| {
        entry.declaration.command.as_ref().is_some_and(|command| command.words == words)
    })?;
    let parameters = entry.parameters();
    let arguments = catalog::arguments(&parameters, &given(entry, &parameters, matches));
    Some((entry, arguments.unwrap_or_else(|error| misuse(&error.to_string())), matches))
}

/// The query that `root` names, if it names one.
pub fn asked(root: &ArgMatches) -> Option<Asked> {
    let (entry, arguments, matches) = named(root, QUERIES.iter())?;
    let question = entry.question(&arguments);
    let mut asked = Asked {
        question: question.unwrap_or_else(|error| misuse(&error.to_string())),
        files: Vec::new(),
        dialect: Dialect::default(),
    };
    if let Some(file) = &entry.declaration.file {
        asked.files.extend(matches.get_many::<PathBuf>(FILES).into_iter().flatten().cloned());
        if file.is_table {
            asked.dialect = DialectFlags::from_arg_matches(matches)
                .unwrap_or_else(|error| error.exit())
                .dialect();
        }
    }
    Some(asked)
}

/// Each parameter's name with each of its values, as an address would give them.
fn given<H>(
    entry: &Entry<H>,
    parameters: &[Parameter],
    matches: &ArgMatches,
) -> Vec<(String, String)> {
    let positional = entry.declaration.command.as_ref().map(|command| &command.positional);
    let mut given = Vec::new();
    for parameter @ Parameter { name, kind, .. } in parameters {
        if *kind == ValueKind::Switch && parameter.bare_value().is_none() {
            given.push((name.clone(), matches.get_flag(name).to_string()));
            continue;
        }
        let mut values: Vec<_> =
            matches.get_many::<String>(name).into_iter().flatten().cloned().collect();
        if matches!(positional, Some(Positional::Words(words)) if words == name) {
            values = vec![values.join(" ")];
        }
        given.extend(values.into_iter().map(|value| (name.clone(), value)));
    }
    given
}
