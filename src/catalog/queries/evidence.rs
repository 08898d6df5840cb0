//! The patterns and sentences behind a pair, and the clusters of all patterns.

use relflow_core::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{OnePair, PeriodText, Top};
use super::facts::show_facts;
use crate::catalog::prose::{cited, count, pair, score};
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Positional, Query, Reply,
};
use crate::error::Result;
use crate::platform::printable;
use crate::query::{Cluster, Explanation};
use crate::view::Period;

/// The facts, patterns and sentences behind A : B
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Explain {
    /// The pair.
    #[serde(flatten)]
    pub pair: OnePair,
    /// Compare what was said before this date with what was said from then on
    pub compare: Option<Time>,
    /// Compare with this other period; either end may be left out
    #[schemars(with = "Option<String>", title = "SINCE..AT")]
    pub versus: Option<PeriodText>,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
    /// Which evidence counts.
    #[serde(flatten)]
    pub period: Period,
}

impl Query for Explain {
    type Row = Explanation;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["explain"],
            Positional::Required(&["a", "b"]),
            &[
                "relflow explain Google YouTube",
                "relflow explain T-Mobile Sprint --compare 2020-04-01",
            ],
        )),
        route: Some("/v1/explain"),
        reply: Reply::Row,
        // These give two rows, so over HTTP comparing is a query of its own.
        command_only: &["compare", "versus"],
        exclusive: &[&["compare", "versus"]],
        ..Declaration::named("explain")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let (a, b) = self.pair.names();
        let periods = match (self.compare, self.versus) {
            (Some(date), _) => Some(split(self.period, date)),
            (None, Some(PeriodText(other))) => Some([self.period, other]),
            (None, None) => None,
        };
        let rows = match periods {
            Some(periods) => context.reader.compare(a, b, periods, self.top.top)?.into(),
            None => vec![context.reader.during(self.period).explain(a, b, self.top.top)?],
        };
        answer.give(&rows, show_explanations)
    }
}

/// A : B before a date, and from then on
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Compare {
    /// The pair.
    #[serde(flatten)]
    pub pair: OnePair,
    /// The first day of the second period
    pub date: Time,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Compare {
    type Row = Explanation;

    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/compare"), ..Declaration::named("compare") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let (a, b) = self.pair.names();
        let periods = split(Period::default(), self.date);
        answer.give(&context.reader.compare(a, b, periods, self.top.top)?, show_explanations)
    }
}

/// The part of `period` before `date`, and the rest.
fn split(period: Period, date: Time) -> [Period; 2] {
    [Period::between(period.since, Some(date)), Period::new(Some(date), period.at)]
}

fn show_explanations(rows: &[Explanation]) -> Vec<Block> {
    let mut parts: Vec<_> = rows.iter().map(show_explanation).collect();
    if let Some(similarity) = rows.first().and_then(|row| row.similarity) {
        parts.push(vec![Block::Text(format!("Similarity of the two periods: {similarity:.2}"))]);
    }
    parts.join(&Block::GAP)
}

fn show_explanation(row: &Explanation) -> Vec<Block> {
    let relation = match (&row.relation, row.fits) {
        (_, Some(false)) => ", and no relation fits".into(),
        (Some(name), _) => format!(", {name} ({})", score(row.confidence)),
        (None, _) => String::new(),
    };
    let snippets = count(row.snippets, "snippet");
    let title =
        format!("X = {}, Y = {}{}: {snippets}{relation}", row.a, row.b, row.period.describe());
    let patterns = row.patterns.iter().map(|cue| {
        let cluster = cue.cluster.map_or_else(String::new, |number| number.to_string());
        [cue.pattern.clone(), cue.count.to_string(), cluster]
    });
    let sentences = row.sentences.iter().map(|sentence| ["-".into(), cited(sentence)]);
    let no_patterns = "The names stand too far apart for a pattern.";
    let mut blocks = vec![Block::Text(printable(&title)), Block::GAP];
    if !row.facts.is_empty() {
        blocks.extend([show_facts(&row.facts), Block::GAP]);
    }
    blocks.extend([
        Block::table(["pattern", "snippets", "cluster"], patterns, no_patterns),
        Block::GAP,
        Block::table(["", "evidence"], sentences, ""),
    ]);
    blocks
}

/// The relations found, as clusters of patterns
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ClustersQuery {
    /// Show this cluster alone, in more detail
    pub number: Option<u32>,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for ClustersQuery {
    type Row = Cluster;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["clusters"],
            Positional::Optional(&["number"]),
            &["relflow clusters --top 20"],
        )),
        route: Some("/v1/clusters"),
        ..Declaration::named("clusters")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = match self.number {
            Some(number) => vec![context.reader.cluster(number, self.top.top)?],
            None => context.reader.clusters(self.top.top),
        };
        let header = ["cluster", "size", "pairs", "patterns", "examples", "tied to"];
        answer.give_table(
            &rows,
            header,
            cluster_cells,
            "No pattern is common enough to be kept yet.",
        )
    }
}

fn cluster_cells(row: &Cluster) -> [String; 6] {
    let examples: Vec<_> = row.examples.iter().map(|[a, b]| pair(a, b)).collect();
    let ties: Vec<_> = row
        .ties
        .iter()
        .map(|tie| format!("{}: {} ({:.3})", tie.cluster, tie.pattern, tie.strength))
        .collect();
    [
        row.cluster.to_string(),
        row.size.to_string(),
        row.pairs.to_string(),
        row.patterns.join("\n"),
        examples.join("\n"),
        ties.join("\n"),
    ]
}
