//! What search clicks have taught about queries and their words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Top, unzip_into, zipped};
use crate::catalog::prose::score;
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, FileInput, FilePlace, Positional,
    Query, Reply,
};
use crate::error::Result;
use crate::query::{Alias, NearWord, Scored, SimilarQuery};
use crate::records::Rejected;
use crate::sources::{Dialect, Input, read_query_pairs};

/// Logged queries that mean what this one does
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Similar {
    /// Any query, logged or not
    pub query: String,

    /// Rank by the inner product, which favours short, common queries
    #[serde(default)]
    pub raw: bool,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Similar {
    type Row = SimilarQuery;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["clicks", "similar"],
            Positional::Words("query"),
            &[r#"relflow clicks similar "how far is a marathon""#],
        )),
        route: Some("/v1/clicks/similar"),
        ..Declaration::named("clicks similar")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.rank_queries(&self.query, self.top.top, !self.raw)?;
        let cells =
            |row: &SimilarQuery| [row.query.clone(), score(row.score), row.documents.join("\n")];
        answer.give_table(&rows, ["query", "score", "leads to"], cells, "")
    }
}

/// Words that mean what this one does, and how well each is known
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Neighbours {
    /// One word
    pub word: String,
    /// Rank by the cosine, which is the default
    #[serde(default)]
    pub cosine: bool,
    /// Rank by the inner product, which favours very common words, and not by the cosine
    #[serde(default)]
    pub raw: bool,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Neighbours {
    type Row = NearWord;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration {
            alias: Some("neighbors"),
            ..CommandDeclaration::new(
                &["clicks", "neighbours"],
                Positional::Required(&["word"]),
                &["relflow clicks neighbours distance"],
            )
        }),
        route: Some("/v1/clicks/neighbours"),
        ..Declaration::named("clicks neighbours")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.rank_words(&self.word, self.top.top, self.cosine || !self.raw)?;
        answer.give(&rows, show_words)
    }
}

fn show_words(rows: &[NearWord]) -> [Block; 3] {
    let variance = score(rows.first().map(|row| row.own_variance));
    let cells = rows.iter().map(|row| [row.word.clone(), score(row.score), score(row.variance)]);
    [
        Block::table(["word", "score", "variance"], cells, "There is no other word."),
        Block::GAP,
        Block::Text(format!("Its own variance is {variance}; at 1.00 nothing is known of a word.")),
    ]
}

/// How alike are two queries?
///
/// Repeat `left` and `right` for more.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ScoreQuery {
    /// One query
    #[serde(default)]
    pub left: Vec<String>,
    /// The other
    #[serde(default)]
    pub right: Vec<String>,
}

impl Query for ScoreQuery {
    type Row = Scored;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["clicks", "score"],
            Positional::Required(&["left", "right"]),
            &[
                r#"relflow clicks score "lost card" "card stolen""#,
                "relflow clicks score --from pairs.tsv --json",
            ],
        )),
        route: Some("/v1/clicks/score"),
        file: Some(FileInput {
            help: "A table with columns left and right",
            place: FilePlace::From,
            is_table: true,
        }),
        ..Declaration::named("clicks score")
    };

    fn read(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>> {
        Ok(unzip_into(read_query_pairs(input, dialect)?, &mut self.left, &mut self.right))
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let pairs = zipped(("left", &self.left), ("right", &self.right))?;
        let rows = context.reader.score_pairs(&pairs)?;

        let cells = |row: &Scored| {
            let shown = row.score.map_or("no evidence".into(), |score| format!("{score:.3}"));
            [row.left.clone(), row.right.clone(), shown]
        };
        answer.give_table(&rows, ["left", "right", "score"], cells, "No pair was asked.")
    }
}

/// Queries that may be other names for watched things
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Aliases {}

impl Query for Aliases {
    type Row = Alias;

    // Its command can also accept the aliases, which is a write.
    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/clicks/aliases"), ..Declaration::named("clicks aliases") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.aliases()?;

        let header = ["name", "alias", "overlap", "clicks", "both lead to"];
        let cells = |row: &Alias| {
            [
                row.name.clone(),
                row.alias.clone(),
                score(row.overlap),
                row.clicks.to_string(),
                row.documents.join("\n"),
            ]
        };
        answer.give_table(
            &rows,
            header,
            cells,
            "No short query leads mostly where a watched name does.",
        )
    }
}

/// Write the words' means in word2vec's text format
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct VectorsQuery {}

impl Query for VectorsQuery {
    type Row = String;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["clicks", "export"],
            Positional::None,
            &["relflow clicks export > vectors.txt"],
        )),
        route: Some("/v1/clicks/export"),
        reply: Reply::Text(&["text/plain"]),
        is_heavy: true,
        ..Declaration::named("clicks export")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        context.reader.embeddings()?.word2vec().try_for_each(|line| answer.block(Block::Text(line)))
    }
}
