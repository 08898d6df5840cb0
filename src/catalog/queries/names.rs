//! Names: which there are, which are watched, and what each is paired with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::Top;
use crate::catalog::prose::{evidence, or_blank, pair, score};
use crate::catalog::{Answer, Command, Context, Declaration, Positional, Query};
use crate::error::Result;
use crate::query::{Counterpart, Watched};

/// A name's counterparts and their relations
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    /// The name, or an alias of it
    pub name: String,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Entity {
    type Row = Counterpart;

    const DECLARATION: Declaration = Declaration {
        command: Some(Command::new(
            &["entity"],
            Positional::Required(&["name"]),
            &["relflow entity Google"],
        )),
        routes: &["/v1/entity"],
        ..Declaration::named("entity")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.entity(&self.name, self.top.top)?;
        let header = ["pair", "snippets", "relation", "pattern", "evidence"];
        answer.give_table(
            &rows,
            header,
            counterpart_cells,
            "No evidence: its sentences are withdrawn.",
        )
    }
}

fn counterpart_cells(row: &Counterpart) -> [String; 5] {
    let relation = match row.fits {
        Some(false) => "none fits".into(),
        _ => format!("{} {}", or_blank(&row.relation), score(row.confidence)),
    };
    [
        pair(&row.a, &row.b),
        row.snippets.to_string(),
        relation,
        or_blank(&row.pattern),
        evidence(row.sentence.as_ref()),
    ]
}

/// Known names with a word that starts so
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Names {
    /// The start of a word of the name, or of an alias
    #[serde(default)]
    pub prefix: String,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

/// A known name.
#[derive(Serialize, JsonSchema)]
pub struct KnownName {
    /// The name as answers show it.
    pub name: String,
}

impl Query for Names {
    type Row = KnownName;

    const DECLARATION: Declaration =
        Declaration { routes: &["/v1/names"], ..Declaration::named("names") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let names = context.reader.complete(&self.prefix, self.top.top);
        let rows: Vec<_> = names.into_iter().map(|name| KnownName { name }).collect();
        answer.give_table(&rows, ["name"], |row| [row.name.clone()], "No name is known.")
    }
}

/// The watchlist, with matches for each alias
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Watchlist {}

impl Query for Watchlist {
    type Row = Watched;

    const DECLARATION: Declaration = Declaration {
        command: Some(Command::new(
            &["watch", "list"],
            Positional::None,
            &["relflow watch list --json"],
        )),
        routes: &["/v1/watchlist"],
        ..Declaration::named("watchlist")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.watched()?;

        let cells = |row: &Watched| {
            let matches: Vec<_> =
                row.matches.iter().map(|(spelling, count)| format!("{spelling} {count}")).collect();
            [row.name.clone(), or_blank(&row.group), matches.join(", "), row.exclude.join(", ")]
        };
        let otherwise = "No name is listed; add some with `relflow watch add NAME...`.";
        answer.give_table(&rows, ["name", "group", "matches", "not in"], cells, otherwise)
    }
}
