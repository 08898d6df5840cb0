//! The documents themselves: searched, listed, and shown with what was read in them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{PageSize, Top};
use super::facts::show_facts;
use crate::catalog::prose::{cited, count, or_blank, score};
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Positional, Query, Reply,
};
use crate::error::Result;
use crate::query::{DocumentFilter, FoundSentence, ListedDocument, ReadDocument};

/// Find sentences by their words, the best first
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SearchQuery {
    /// The words that a sentence must have, in any inflection; a phrase goes in double quotes
    pub words: String,
    /// Which documents.
    #[serde(flatten)]
    pub filter: DocumentFilter,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for SearchQuery {
    type Row = FoundSentence;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["search"],
            Positional::Words("words"),
            &[
                "relflow search hostile bid --since 2008-01-01",
                "relflow search '\"chief executive\"' --name Google",
            ],
        )),
        ..Declaration::named("search").at("/v1/search")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.search(&self.words, &self.filter, self.top.top)?;
        let cells = |row: &FoundSentence| {
            [score(row.score), cited(&row.sentence), row.sentence.document.clone()]
        };
        answer.give_table(
            &rows,
            ["score", "sentence", "document"],
            cells,
            "No sentence has all these words.",
        )
    }
}

/// List the documents, the latest first
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DocumentsQuery {
    /// Which documents.
    #[serde(flatten)]
    pub filter: DocumentFilter,
    /// Leave out this many from the start
    #[schemars(title = "N")]
    pub skip: Option<usize>,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub page: PageSize,
}

impl Query for DocumentsQuery {
    type Row = ListedDocument;

    const DECLARATION: Declaration = Declaration::named("documents").at("/v1/documents").command(
        &["documents"],
        &[],
        &[
            "relflow documents --source Reuters --since 2024-01-01",
            "relflow documents --name Google",
        ],
    );

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let top = self.page.size(answer.format());
        let (rows, total) = context.reader.documents(&self.filter, self.skip.unwrap_or(0), top)?;
        answer.total(total)?;
        let cells = |row: &ListedDocument| {
            let title = row.title.clone().unwrap_or_else(|| row.start.clone());
            [date(row), or_blank(&row.source), title, row.id.clone()]
        };
        answer.give(&rows, |rows| {
            let table = Block::table(
                ["date", "source", "title", "id"],
                rows.iter().map(cells),
                "No document is found.",
            );
            let rest = format!(
                "These are {} of {}; --top shows more.",
                rows.len(),
                count(total, "document")
            );
            [table].into_iter().chain((rows.len() < total).then_some(Block::Text(rest)))
        })
    }
}

fn date(document: &ListedDocument) -> String {
    document.time.map(|time| time.date().to_string()).unwrap_or_default()
}

/// Show one document, with its names marked and its facts
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DocumentQuery {
    /// The document's id
    pub id: String,
}

impl Query for DocumentQuery {
    type Row = ReadDocument;

    const DECLARATION: Declaration = Declaration {
        reply: Reply::Row,
        ..Declaration::named("document").at("/v1/documents/show").command(
            &["documents", "show"],
            &["id"],
            &["relflow documents show 17"],
        )
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let document = context.reader.document(&self.id)?;
        answer.give(std::slice::from_ref(&document), |_| {
            let about = &document.about;
            let fields = [
                ("date", date(about)),
                ("source", or_blank(&about.source)),
                ("address", or_blank(&about.url)),
                ("title", marked(&document, "title", &about.title)),
                ("text", marked(&document, "text", &document.text)),
            ];
            let facts = match &document.facts[..] {
                [] => Block::Text("It states no fact that is listed.".into()),
                facts => show_facts(facts),
            };
            [
                Block::fields(fields.into_iter().filter(|(_, value)| !value.is_empty())),
                Block::GAP,
                facts,
            ]
        })
    }
}

/// The `text` of a `field` with each name in brackets, and after a pronoun the name that it stands for.
fn marked(document: &ReadDocument, field: &str, text: &Option<String>) -> String {
    let mut letters = text.as_deref().unwrap_or_default().chars();
    let mut marked = String::new();
    let mut at = 0;
    for mention in document.mentions.iter().filter(|mention| mention.field == field) {
        marked.extend(letters.by_ref().take(mention.start - at));
        let written: String = letters.by_ref().take(mention.end - mention.start).collect();
        marked += &match written.contains(&mention.name) || mention.name.contains(&written) {
            true => format!("[{written}]"),
            false => format!("[{written} = {}]", mention.name),
        };
        at = mention.end;
    }
    marked.extend(letters);
    marked
}
