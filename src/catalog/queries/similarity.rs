//! Which pairs relate alike, and what that relation is called.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{OnePair, Top, unzip_into, zipped};
use crate::catalog::prose::{cited, evidence, or_blank, pair, score};
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, FileInput, FilePlace, Positional,
    Query, Reply,
};
use crate::error::Result;
use crate::query::{self, Classification, Neighbour, Similarity, Suggestion};
use crate::records::Rejected;
use crate::sources::{Dialect, Input, read_pairs};
use crate::view::Period;

/// Looking for a misspelt name reads every name, which a longer list of pairs cannot afford.
const MOST_PAIRS_WITH_SUGGESTIONS: usize = 20;

/// Progress is told after every this many pairs.
const PAIRS_A_STEP: usize = 50;

/// How alike are the relations of A : B and C : D?
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Sim {
    /// The pair.
    #[serde(flatten)]
    pub pair: OnePair,
    /// The second pair's first name
    pub c: String,
    /// The second pair's second name
    pub d: String,
    /// Which evidence counts.
    #[serde(flatten)]
    pub period: Period,
}

impl Query for Sim {
    type Row = Similarity;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["sim"],
            Positional::Required(&["a", "b", "c", "d"]),
            &["relflow sim Google YouTube Microsoft GitHub"],
        )),
        route: Some("/v1/sim"),
        reply: Reply::Row,
        ..Declaration::named("sim")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let reader = context.reader.during(self.period);
        let similarity = reader.sim(self.pair.names(), (&self.c, &self.d))?;
        answer.give(&[similarity], |rows| [show_similarity(&rows[0])])
    }
}

fn show_similarity(row: &Similarity) -> Block {
    let shared =
        if row.patterns.is_empty() { "no pattern".into() } else { row.patterns.join("\n") };
    let mut fields = vec![
        ("similarity", format!("{:.3}", row.similarity)),
        ("distance", format!("{:.3}", row.distance)),
        ("shared", shared),
    ];
    fields.extend(row.sentences.iter().map(|sentence| ("evidence", cited(sentence))));
    Block::fields(fields)
}

/// Which pairs relate as A : B does?
///
/// Repeat `a` and `b` for more examples.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LikeQuery {
    /// The first name
    pub a: Vec<String>,
    /// The second name
    pub b: Vec<String>,
    /// Another example of the relation
    #[serde(default)]
    #[schemars(title = "C D")]
    pub also: Vec<String>,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
    /// Which evidence counts.
    #[serde(flatten)]
    pub period: Period,
}

impl Query for LikeQuery {
    type Row = Neighbour;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["like"],
            Positional::Required(&["a", "b"]),
            &["relflow like Google YouTube --also Facebook Instagram --top 20"],
        )),
        route: Some("/v1/like"),
        command_only: &["also"],
        ..Declaration::named("like")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let given = zipped(("a", &self.a), ("b", &self.b))?;
        let mut examples: Vec<_> = given.iter().map(|(a, b)| (a.as_str(), b.as_str())).collect();
        examples.extend(self.also.chunks_exact(2).map(|two| (two[0].as_str(), two[1].as_str())));
        let rows = context.reader.during(self.period).like(&examples, self.top.top)?;

        let header = ["pair", "similarity", "shares", "evidence"];
        let cells = |row: &Neighbour| {
            let labels = match &row.labels[..] {
                [] => String::new(),
                labels => format!("\n(labelled {})", labels.join(", ")),
            };
            [
                pair(&row.a, &row.b) + &labels,
                score(row.similarity),
                or_blank(&row.pattern),
                evidence(row.sentence.as_ref()),
            ]
        };
        answer.give_table(&rows, header, cells, "No other pair has evidence.")
    }
}

/// Which relation does A : B have?
///
/// Repeat `a` and `b` for more pairs.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Classify {
    /// The first name
    #[serde(default)]
    pub a: Vec<String>,
    /// The second name
    #[serde(default)]
    pub b: Vec<String>,
    /// Which evidence counts.
    #[serde(flatten)]
    pub period: Period,
}

impl Query for Classify {
    type Row = Classification;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["classify"],
            Positional::Required(&["a", "b"]),
            &["relflow classify Google YouTube", "relflow classify --from pairs.csv --json"],
        )),
        route: Some("/v1/classify"),
        file: Some(FileInput {
            help: "A table of pairs, with columns a and b",
            place: FilePlace::From,
            is_table: true,
        }),
        ..Declaration::named("classify")
    };

    fn read(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>> {
        let rows = read_pairs(input, dialect, |_, _| Ok(()))?;
        Ok(unzip_into(rows, &mut self.a, &mut self.b))
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let reader = context.reader.during(self.period);
        let pairs = zipped(("a", &self.a), ("b", &self.b))?;
        let suggests = pairs.len() <= MOST_PAIRS_WITH_SUGGESTIONS;
        let mut rows = Vec::new();
        for (done, (a, b)) in pairs.iter().enumerate() {
            if done > 0 && done % PAIRS_A_STEP == 0 {
                answer.progress("classifying", done, pairs.len())?;
            }
            rows.push(reader.classification(a, b, suggests)?);
        }

        let header = ["pair", "relation", "confidence", "nearest label", "evidence"];
        answer.give_table(&rows, header, classification_cells, "No pair was asked.")
    }
}

fn classification_cells(row: &Classification) -> [String; 5] {
    let relation = match (&row.relation, &row.closest) {
        (Some(relation), _) => relation.clone(),
        (None, Some(closest)) => format!("none fits; nearest {closest}"),
        (None, None) => "-".into(),
    };
    let confidence = score(row.confidence);
    let nearest = row.nearest.as_ref().map_or_else(String::new, |[a, b]| pair(a, b));
    let why = row.note.clone().unwrap_or_else(|| evidence(row.sentence.as_ref()));
    [pair(&row.a, &row.b), relation, confidence, nearest, why]
}

/// A is to B as C is to what?
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AnalogyQuery {
    /// The pair.
    #[serde(flatten)]
    pub pair: OnePair,
    /// The name whose counterpart is wanted
    pub c: String,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
    /// Which evidence counts.
    #[serde(flatten)]
    pub period: Period,
}

impl Query for AnalogyQuery {
    type Row = query::Analogy;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["analogy"],
            Positional::Required(&["a", "b", "c"]),
            &["relflow analogy Google YouTube Microsoft"],
        )),
        route: Some("/v1/analogy"),
        ..Declaration::named("analogy")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let reader = context.reader.during(self.period);
        let rows = reader.analogy(self.pair.names(), &self.c, self.top.top)?;

        let header = ["answer", "similarity", "shares", "evidence"];
        let cells = |row: &query::Analogy| {
            [
                row.answer.clone(),
                score(row.similarity),
                or_blank(&row.pattern),
                evidence(row.sentence.as_ref()),
            ]
        };
        answer.give_table(&rows, header, cells, "No answer.")
    }
}

/// The pairs whose labels would teach most
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Suggest {
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
    /// Only sentences that may state this relation
    pub relation: Option<String>,
}

impl Query for Suggest {
    type Row = Suggestion;

    // On the command line it is a flag of `label`.
    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/suggest"), ..Declaration::named("suggest") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.suggestions(self.relation.as_deref(), self.top.top)?;

        let header = ["pair", "guess", "pattern", "evidence"];
        let cells = |row: &Suggestion| {
            let guess = format!("{} {}", or_blank(&row.guess), score(row.confidence));
            [pair(&row.a, &row.b), guess, or_blank(&row.pattern), evidence(row.sentences.first())]
        };
        answer.give_table(&rows, header, cells, "No pair is left to label.")
    }
}
