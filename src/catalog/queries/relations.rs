//! The relations that are taught, those that could be, and the starters.

use relflow_core::name_type::NameType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::prose::{cited, grouped, or_blank, score};
use crate::catalog::{Answer, Block, CommandDeclaration, Context, Declaration, Positional, Query};
use crate::error::Result;
use crate::query::{RelationReport, SuggestedRelation};
use crate::records::OneAtATime;

/// How many relations are suggested unless the user says, and how many other wordings a table shows.
const USUAL_SUGGESTIONS: usize = 20;
const SHOWN_WORDINGS: usize = 3;

/// Each relation, how well it is read, and what it needs
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RelationsQuery {
    /// Instead, list the kinds of relation that the store holds and nobody has taught
    #[serde(default)]
    pub suggest: bool,
    /// How many to suggest [default: 20]
    #[schemars(title = "K", range(min = 1))]
    pub top: Option<usize>,
}

/// A relation that is taught, or a suggested one.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum RelationRow {
    /// A taught one.
    Taught(RelationReport),
    /// A suggested one.
    Suggested(SuggestedRelation),
}

impl Query for RelationsQuery {
    type Row = RelationRow;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["relations"],
            Positional::None,
            &["relflow relations", "relflow relations --suggest"],
        )),
        route: Some("/v1/relations"),
        ..Declaration::named("relations")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        if self.suggest {
            let kinds = context.reader.suggest_relations(self.top.unwrap_or(USUAL_SUGGESTIONS))?;
            let rows: Vec<_> = kinds.iter().cloned().map(RelationRow::Suggested).collect();
            return answer.give(&rows, |_| show_suggestions(&kinds));
        }
        let taught = context.reader.relations()?;
        let rows: Vec<_> = taught.iter().cloned().map(RelationRow::Taught).collect();
        let header =
            ["relation", "between", "facts", "labels", "phrases", "precision", "recall", "needs"];
        let otherwise = "No relation is taught; start with `relflow label --starter`, \
            or `relflow relations --suggest`.";
        answer.give(&rows, |_| [Block::table(header, taught.iter().map(relation_cells), otherwise)])
    }
}

fn show_suggestions(kinds: &[SuggestedRelation]) -> Vec<Block> {
    let cells = |kind: &SuggestedRelation| {
        let [a, b] = type_names(kind.types);
        let others = &kind.wordings[..kind.wordings.len().min(SHOWN_WORDINGS)];
        [
            kind.number.to_string(),
            format!("{}\n({a}, {b})", kind.wording),
            grouped(kind.pairs),
            others.join("\n"),
            kind.sentences.first().map(cited).unwrap_or_default(),
        ]
    };
    let header = ["number", "wording", "pairs", "also said", "example"];
    let table =
        Block::table(header, kinds.iter().map(cells), "No untaught relation has three pairs.");
    let next = Block::Text("`relflow relations adopt NUMBER NAME` makes one a relation.".into());
    [table].into_iter().chain((!kinds.is_empty()).then_some(next)).collect()
}

fn type_names(types: [Option<NameType>; 2]) -> [&'static str; 2] {
    types.map(|usual| usual.map_or("any", NameType::as_str))
}

fn relation_cells(row: &RelationReport) -> [String; 8] {
    let [a, b] = type_names(row.types);
    let precision = row
        .precision_interval
        .map(|[low, high]| format!("{} ({low:.2} to {high:.2})", score(row.precision)));
    let arrow = if row.symmetric { "↔" } else { "→" };
    let between = match row.one_at_a_time {
        OneAtATime::A => format!("one {a} {arrow} {b}"),
        OneAtATime::B => format!("{a} {arrow} one {b}"),
        OneAtATime::No => format!("{a} {arrow} {b}"),
    };
    let labels = match row.labels.saturating_sub(row.labels_with_sentences) {
        0 => grouped(row.labels),
        unseen => format!("{} ({unseen} in no sentence)", grouped(row.labels)),
    };
    let phrases = match (row.starters.is_empty(), row.phrases) {
        (true, count) => grouped(count),
        (false, 0) => "starter".into(),
        (false, count) => format!("starter + {}", grouped(count)),
    };
    [
        row.relation.clone(),
        between,
        grouped(row.facts),
        labels,
        phrases,
        or_blank(&precision),
        score(row.recall),
        or_blank(&row.needs),
    ]
}

/// The relations that the built-in reader knows
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Starters {}

/// A relation that the built-in reader knows.
#[derive(Serialize, JsonSchema)]
pub struct Starter {
    /// The set that it is in.
    set: &'static str,
    /// Its name.
    relation: &'static str,
    /// One way to say it.
    example: &'static str,
}

impl Query for Starters {
    type Row = Starter;

    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/starters"), ..Declaration::named("starters") };

    fn answer(&self, _: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        relflow_reading::STARTERS.iter().try_for_each(|starter| {
            answer.row(&Starter {
                set: starter.set,
                relation: starter.relation,
                example: starter.example,
            })
        })
    }
}

/// Those of these phrases that no sentence has
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UnmatchedPhrases {
    /// The phrases
    pub phrase: Vec<String>,
}

impl Query for UnmatchedPhrases {
    type Row = String;

    const DECLARATION: Declaration =
        Declaration::named("unmatched phrases").at("/v1/phrases/unmatched");

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let phrases: Vec<_> = self.phrase.iter().map(String::as_str).collect();
        let unmatched = context.reader.unmatched_phrases(&phrases);
        unmatched.into_iter().try_for_each(|phrase| answer.row(&phrase.into()))
    }
}
