//! How a query or a write is reached: what its parameters alone cannot say.

use serde_json::{Map, Value};

use crate::error::{Invalid, Result};

/// A query's or a write's command, route and input.
pub struct Declaration {
    /// Tells it from every other when it is handed to a running engine. A write's is its Python method.
    pub name: &'static str,
    /// Its command, if it has one of its own.
    pub command: Option<CommandDeclaration>,
    /// The path of its route, if it has one.
    pub route: Option<&'static str>,
    /// Whether that takes DELETE. Any other write takes POST.
    pub deletes: bool,
    /// The form of a route's answer.
    pub reply: Reply,
    /// The file that it reads. Over HTTP, that is the body of a POST.
    pub file: Option<FileInput>,
    /// Parameters that only the command has.
    pub command_only: &'static [&'static str],
    /// Groups of parameters, of each of which at most one may be given.
    pub exclusive: &'static [&'static [&'static str]],
    /// Whether a command answers from the checkpoint even beside a running engine, because the
    /// answer is too large to send or too slow to burden that engine with.
    pub is_heavy: bool,
}

impl Declaration {
    /// A query that answers with rows, and has neither a command nor a route.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            command: None,
            route: None,
            deletes: false,
            reply: Reply::Rows,
            file: None,
            command_only: &[],
            exclusive: &[],
            is_heavy: false,
        }
    }

    /// The same with a route at `path`.
    pub const fn at(self, path: &'static str) -> Self {
        Self { route: Some(path), ..self }
    }

    /// The same with a route that takes DELETE at `path`.
    pub const fn deleting_at(self, path: &'static str) -> Self {
        Self { route: Some(path), deletes: true, ..self }
    }

    /// The same with a command of these `words`, which takes the `positional` parameters without flags.
    pub const fn command(
        self,
        words: &'static [&'static str],
        positional: &'static [&'static str],
        examples: &'static [&'static str],
    ) -> Self {
        Self {
            command: Some(CommandDeclaration::new(
                words,
                Positional::AsTyped(positional),
                examples,
            )),
            ..self
        }
    }

    /// Whether `parameter` is needed unless the query's file is given in its place.
    pub fn is_replaced_by_file(&self, parameter: &str) -> bool {
        let has_optional_file =
            self.file.as_ref().is_some_and(|file| file.place == FilePlace::From);
        let is_positional =
            |command: &CommandDeclaration| command.positional.names().contains(&parameter);
        has_optional_file && self.command.as_ref().is_some_and(is_positional)
    }

    /// Fails if `arguments` has two parameters of one [exclusive](Self::exclusive) group.
    pub fn check_exclusive(&self, arguments: &Map<String, Value>) -> Result<()> {
        let is_given = |name: &&&str| arguments.get(**name).is_some_and(|value| *value != false);
        for group in self.exclusive {
            let mut given = group.iter().filter(is_given);
            if let Some((one, other)) = given.next().zip(given.next()) {
                return Err(Invalid::ConflictingParameters(one, other).into());
            }
        }
        Ok(())
    }
}

/// A query's command. Every parameter that is not positional is a flag of the same name.
pub struct CommandDeclaration {
    /// Its name, after those of its parents: `["clicks", "similar"]`.
    pub words: &'static [&'static str],
    /// Another spelling of its last word.
    pub alias: Option<&'static str>,
    /// The parameters that are given without a flag.
    pub positional: Positional,
    /// Command lines for its help.
    pub examples: &'static [&'static str],
}

impl CommandDeclaration {
    /// A command without an alias.
    pub const fn new(
        words: &'static [&'static str],
        positional: Positional,
        examples: &'static [&'static str],
    ) -> Self {
        Self { words, alias: None, positional, examples }
    }
}

/// The parameters of a command that are given without a flag, in order.
pub enum Positional {
    /// There are none.
    None,
    /// One value for each, unless the query's file is given instead.
    Required(&'static [&'static str]),
    /// One value for each, or none at all.
    Optional(&'static [&'static str]),
    /// One value for each, but none for an optional one, and one or more for a list.
    AsTyped(&'static [&'static str]),
    /// One parameter, which is a list and may be empty.
    Any(&'static str),
    /// One parameter, whose words need no quotes around them.
    Words(&'static str),
}

impl Positional {
    /// The parameters' names.
    pub fn names(&self) -> &[&'static str] {
        match self {
            Self::None => &[],
            Self::Required(names) | Self::Optional(names) | Self::AsTyped(names) => names,
            Self::Any(name) | Self::Words(name) => std::slice::from_ref(name),
        }
    }
}

/// The form in which a route answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// `{"epoch": …, "rows": […]}`.
    Rows,
    /// The one row, with `epoch` among its keys.
    Row,
    /// What the command writes, streamed, in one of these media types.
    Text(&'static [&'static str]),
}

/// A file that a query reads.
pub struct FileInput {
    /// What it holds.
    pub help: &'static str,
    /// How a command names it.
    pub place: FilePlace,
    /// Whether it is a table, whose columns and dates can be described.
    pub is_table: bool,
}

/// How a command names a query's file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FilePlace {
    /// With `--from`, in place of the positional parameters.
    From,
    /// As its one argument, which the help calls so.
    One(&'static str),
    /// As one argument or more.
    Several(&'static str),
}
