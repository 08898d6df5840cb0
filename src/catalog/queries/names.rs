//! Names: which there are, which are watched, and what each is paired with.

use relflow_text::Correction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{PageSize, Top};
use super::facts::show_facts;
use crate::catalog::prose::{evidence, grouped, or_blank, pair, score};
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Format, Positional, Query,
};
use crate::error::Result;
use crate::query::{Counterpart, FactFilter, KnownName, LikelyMerge, NameFilter, Watched};
use crate::view::Period;

/// A table shows at most this many other spellings of a name.
const MOST_ALIASES_SHOWN: usize = 5;

/// A name's facts, and its counterparts with their relations
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EntityQuery {
    /// The name, or an alias of it
    pub name: String,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
    /// Which evidence counts.
    #[serde(flatten)]
    pub period: Period,
}

impl Query for EntityQuery {
    type Row = Counterpart;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["entity"],
            Positional::Required(&["name"]),
            &["relflow entity Google"],
        )),
        route: Some("/v1/entity"),
        ..Declaration::named("entity")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let reader = context.reader.during(self.period);
        let rows = reader.entity(&self.name, self.top.top)?;
        // In JSON each row has its own facts.
        if answer.format() == Format::Text {
            let filter = FactFilter { names: vec![self.name.clone()], ..FactFilter::default() };
            let facts = reader.facts(&filter, self.top.top, 1)?;
            if !facts.is_empty() {
                answer.block(show_facts(&facts))?;
                answer.block(Block::GAP)?;
            }
        }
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

/// The names in the documents, the most mentioned first
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NamesQuery {
    /// Which names.
    #[serde(flatten)]
    pub filter: NameFilter,
    /// Instead, list the names that seem to be one thing, and why
    #[serde(default)]
    pub suggest: bool,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub page: PageSize,
}

/// A row of either thing that [`NamesQuery`] lists.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum NamesRow {
    /// A name.
    Name(KnownName),
    /// A merge that seems right.
    Merge(LikelyMerge),
}

impl Query for NamesQuery {
    type Row = NamesRow;

    // Its routes are two queries of their own, whose answers are bounded.
    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["names"],
            Positional::Optional(&["text"]),
            &["relflow names --type person", "relflow names obama", "relflow names --suggest"],
        )),
        exclusive: &[&["suggest", "text"], &["suggest", "type"], &["suggest", "common"]],
        ..Declaration::named("names")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let top = self.page.size(answer.format());
        if self.suggest {
            let merges = context.reader.likely_merges(top);
            let rows: Vec<_> = merges.iter().cloned().map(NamesRow::Merge).collect();
            return answer.give(&rows, |_| [show_merges(&merges)]);
        }
        let names = context.reader.names(&self.filter, top);
        let rows: Vec<_> = names.iter().cloned().map(NamesRow::Name).collect();
        // Whoever looks a name up also sees why it has its spellings.
        let has_joins =
            self.filter.text.is_some() && names.iter().any(|row| !row.joined.is_empty());
        let joins = has_joins.then(|| [Block::GAP, show_joins(&names)]);
        answer.give(&rows, |_| [show_names(&names)].into_iter().chain(joins.into_iter().flatten()))
    }
}

fn show_names(names: &[KnownName]) -> Block {
    let cells = |row: &KnownName| {
        let mut aliases: Vec<_> = row.aliases.iter().take(MOST_ALIASES_SHOWN).cloned().collect();
        if row.aliases.len() > MOST_ALIASES_SHOWN {
            aliases.push(format!("and {} more", row.aliases.len() - MOST_ALIASES_SHOWN));
        }
        [
            row.name.clone(),
            row.name_type.to_string(),
            grouped(row.mentions),
            grouped(row.documents),
            row.identifiers.join(", "),
            aliases.join("; "),
        ]
    };
    let header = ["name", "type", "mentions", "documents", "ids", "also written"];
    Block::table(header, names.iter().map(cells), "No such name is known.")
}

fn show_joins(names: &[KnownName]) -> Block {
    let rows = names.iter().flat_map(|row| {
        row.joined.iter().map(|one| [row.name.clone(), one.spelling.clone(), one.reason.clone()])
    });
    Block::table(["name", "joined", "reason"], rows, "")
}

fn show_merges(merges: &[LikelyMerge]) -> Block {
    let cells = |row: &LikelyMerge| [row.name.clone(), row.other.clone(), row.reason.clone()];
    Block::table(
        ["name", "other", "reason"],
        merges.iter().map(cells),
        "No two names seem to be one.",
    )
}

/// The names in the documents, the most mentioned first
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Completions {
    /// The start of a word of the name, or of an alias. Names that start so come first
    #[serde(default)]
    pub prefix: String,
    /// Only the one thing that this is a spelling of
    pub name: Option<String>,
    /// Which names.
    #[serde(flatten)]
    pub filter: NameFilter,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Completions {
    type Row = KnownName;

    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/names"), ..Declaration::named("completions") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = match &self.name {
            Some(spelling) => context.reader.named(spelling)?,
            None => context.reader.complete(&self.prefix, &self.filter, self.top.top),
        };
        answer.give(&rows, |rows| [show_names(rows)])
    }
}

/// The names that seem to be one thing, and why
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Merges {
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Merges {
    type Row = LikelyMerge;

    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/names/suggest"), ..Declaration::named("merges") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        answer.give(&context.reader.likely_merges(self.top.top), |rows| [show_merges(rows)])
    }
}

/// The corrections that are in force, the oldest first
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CorrectionsQuery {}

impl Query for CorrectionsQuery {
    type Row = Correction;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["names", "corrections"],
            Positional::None,
            &["relflow names corrections"],
        )),
        route: Some("/v1/names/corrections"),
        ..Declaration::named("corrections")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows: Vec<_> = context.reader.snapshot.rules.corrections.iter().cloned().collect();
        answer.give_table(
            &rows,
            ["correction"],
            |row| [row.to_string()],
            "No name has been corrected.",
        )
    }
}

/// The watchlist, with matches for each alias
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WatchlistQuery {}

impl Query for WatchlistQuery {
    type Row = Watched;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["watch", "list"],
            Positional::None,
            &["relflow watch list --json"],
        )),
        route: Some("/v1/watchlist"),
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
