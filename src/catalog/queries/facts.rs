//! The table of facts, and the same as a graph.

use relflow_core::time::Time;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::PageSize;
use crate::catalog::prose::{cited, count, score};
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Format, Positional, Query, Reply,
};
use crate::error::{Missing, Result};
use crate::query::{Edge, Fact, FactFilter, FactOrder, GraphFormat, Reader, USUAL_SENTENCES};
use crate::records::FactVerdict;
use crate::view::Period;

/// Which facts are wanted, and as of when.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// Which facts.
    #[serde(flatten)]
    pub filter: FactFilter,
    /// The facts as they stood at the end of this day, by what had been said until then
    pub at: Option<Time>,
    /// Only facts that began or changed status on or after this date
    pub since: Option<Time>,
}

impl Selection {
    fn reader(&self, context: &Context) -> Reader {
        context.reader.during(Period::new(self.since, self.at))
    }
}

/// A number of sentences, written as a count or as `all`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SentenceCount(usize);

impl TryFrom<String> for SentenceCount {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.as_str() {
            "all" => Ok(Self(usize::MAX)),
            number => {
                number.parse().map(Self).map_err(|_| "`sentences` must be a whole number, or `all`")
            }
        }
    }
}

impl From<SentenceCount> for String {
    fn from(SentenceCount(count): SentenceCount) -> Self {
        count.to_string()
    }
}

/// What the documents state, the surest first
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct FactsQuery {
    /// Which facts.
    #[serde(flatten)]
    pub selection: Selection,
    /// Only facts that also have this name
    #[schemars(title = "NAME")]
    pub with: Option<String>,
    /// Instead of the facts of --name, those of the names that it reaches by this relation
    #[schemars(title = "RELATION")]
    pub via: Option<String>,
    /// Their order [default: confidence]
    #[serde(default)]
    #[schemars(title = "BY")]
    pub sort: FactOrder,
    /// Turn the order around
    #[serde(default)]
    pub reverse: bool,
    /// Leave out this many from the start
    #[schemars(title = "N")]
    pub skip: Option<usize>,
    /// How many rows are wanted.
    #[serde(flatten)]
    pub page: PageSize,
    /// How many sentences to show for each [default: 1, or 3 in JSON]
    #[schemars(with = "Option<String>", title = "K|all")]
    pub sentences: Option<SentenceCount>,
}

/// A fact, and how it was reached.
#[derive(Serialize, JsonSchema)]
pub struct FactRow {
    /// The fact.
    #[serde(flatten)]
    fact: Fact,
    /// With `via`, the fact that leads to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<Fact>,
}

impl Query for FactsQuery {
    type Row = FactRow;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["facts"],
            Positional::None,
            &[
                "relflow facts --relation acquirer --status planned",
                "relflow facts --name Google --sentences 3",
                "relflow facts --relation leader_of --on 2015-06-30 --json",
                "relflow facts --relation acquirer --since 2013-01-01 --sort amount --top 10",
                "relflow facts --role CFO --status ended",
                "relflow facts --name Google --via acquirer --relation founder",
            ],
        )),
        route: Some("/v1/facts"),
        ..Declaration::named("facts")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let reader = self.selection.reader(context);
        // An empty table is a fair answer to a program, but a person needs the next step.
        if reader.snapshot.label_set.taught().is_empty() {
            let why = crate::error::Error::from(Missing::NoRelations).with_hint();
            return answer.note(format!("There are no facts: {why}."));
        }
        let summing = reader.summing();
        let mut steps = FxHashMap::default();
        let mut chosen = match &self.via {
            None => reader.choose_facts(&summing, &self.selection.filter)?,
            Some(relation) => {
                let reached =
                    reader.choose_facts_via(&summing, &self.selection.filter, relation)?;
                let note = |(fact, step)| {
                    steps.insert(summing.id(&fact), step);
                    fact
                };
                reached.into_iter().map(note).collect()
            }
        };
        if let Some(other) = self.with.as_deref().map(|name| reader.known_name(name)).transpose()? {
            chosen.retain(|fact| {
                reader.snapshot.ends(fact.pair).is_some_and(|ends| ends.contains(&other))
            });
        }
        reader.sort_facts(&summing, &mut chosen, self.sort);
        if self.reverse {
            chosen.reverse();
        }
        answer.total(chosen.len())?;
        let rest = chosen.get(self.skip.unwrap_or(0)..).unwrap_or_default();
        let shown = &rest[..rest.len().min(self.page.size(answer.format()))];
        let usual = if answer.format() == Format::Json { USUAL_SENTENCES } else { 1 };
        let sentences = self.sentences.map_or(usual, |SentenceCount(count)| count);
        let mut facts = shown.iter().map(|fact| -> Result<FactRow> {
            let describe = |fact| reader.describe_fact(&summing, fact, sentences);
            Ok(FactRow {
                fact: describe(fact)?,
                via: steps.get(&summing.id(fact)).map(describe).transpose()?,
            })
        });

        if answer.format() == Format::Json {
            return facts.try_for_each(|fact| answer.row(&fact?));
        }
        if chosen.is_empty() {
            return answer.block(Block::Text(reader.why_no_facts().into()));
        }
        let rows = facts.collect::<Result<Vec<_>>>()?;
        let (facts, steps): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|row| (row.fact, row.via)).unzip();
        answer.block(show_facts(&facts))?;
        let mut seen = FxHashSet::default();
        let steps: Vec<_> =
            steps.into_iter().flatten().filter(|step| seen.insert(step.id.clone())).collect();
        if !steps.is_empty() {
            answer.block(Block::Text("\nThey are reached by:".into()))?;
            answer.block(show_facts(&steps))?;
        }
        if shown.len() < chosen.len() {
            let are_surest =
                self.sort == FactOrder::Confidence && !self.reverse && self.skip.is_none();
            let which = if are_surest { "the surest " } else { "" };
            let rest = format!(
                "These are {which}{} of {}; --top shows more.",
                shown.len(),
                count(chosen.len(), "fact")
            );
            answer.block(Block::Text(rest))?;
        }
        Ok(())
    }
}

/// `Google acquirer YouTube`, with the relation set off.
pub fn triple(fact: &Fact) -> String {
    format!("{} –{}→ {}", fact.a, fact.relation, fact.b)
}

/// The status of `fact`, and then its dates and values, a line each.
fn standing(fact: &Fact) -> Vec<String> {
    let stage = fact.stage.map(|stage| format!(" ({stage})")).unwrap_or_default();
    let told = fact.history.last().and_then(|step| step.time).map(|time| time.date().to_string());
    let dates = match (fact.began, fact.ended) {
        (Some(began), Some(ended)) if began == ended => Some(format!("on {began}")),
        (Some(began), Some(ended)) => Some(format!("{began} to {ended}")),
        (Some(began), None) => Some(format!("since {began}")),
        (None, Some(ended)) => Some(format!("until {ended}")),
        (None, None) => told,
    };
    let amount = fact.amount.as_ref().map(|amount| amount.text.clone());
    let details = [dates, amount, fact.stake.map(|stake| format!("{stake}%")), fact.role.clone()];
    [format!("{}{stage}", fact.status)].into_iter().chain(details.into_iter().flatten()).collect()
}

/// Facts with their sentences.
pub fn show_facts(facts: &[Fact]) -> Block {
    let cells = |fact: &Fact| {
        let confidence = match fact.verdict {
            _ if fact.by_agent => "an agent's".into(),
            Some(FactVerdict::Confirmed) => "confirmed".into(),
            Some(FactVerdict::Rejected) => "rejected".into(),
            None => score(fact.confidence),
        };
        let ending = fact.ended_by.iter().filter_map(|other| other.sentence.as_ref());
        let sentences: Vec<_> =
            ending.chain(&fact.sentences).map(|sentence| cited(&sentence.clone().into())).collect();
        let status = standing(fact).join("\n");
        [
            fact.a.clone(),
            fact.relation.clone(),
            fact.b.clone(),
            status,
            confidence,
            sentences.join("\n"),
            fact.id.clone(),
        ]
    };
    Block::table(
        ["a", "relation", "b", "status", "sure", "evidence", "id"],
        facts.iter().map(cells),
        "",
    )
}

/// Write the facts as a graph, with their dates and sources
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GraphQuery {
    /// The kind of file [default: csv]
    #[serde(default)]
    pub format: GraphFormat,
    /// Which facts.
    #[serde(flatten)]
    pub selection: Selection,
}

impl Query for GraphQuery {
    type Row = Edge;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration {
            alias: Some("facts"),
            ..CommandDeclaration::new(
                &["export", "graph"],
                Positional::None,
                &[
                    "relflow export graph --format graphml > facts.graphml",
                    "relflow export graph --status asserted > facts.csv",
                ],
            )
        }),
        route: Some("/v1/export/graph"),
        reply: Reply::Text(&[
            "text/csv",
            "application/graphml+xml",
            "text/turtle",
            "application/vnd.apache.parquet",
            "application/jsonl",
        ]),
        is_heavy: true,
        ..Declaration::named("export graph")
    };

    fn media_type(&self) -> &'static str {
        self.format.media_type()
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let edges = self.selection.reader(context).edges(&self.selection.filter)?;
        // A format that was asked for by name wins over JSON.
        if answer.format() == Format::Json && self.format == GraphFormat::Csv {
            return edges.iter().try_for_each(|edge| answer.row(edge));
        }
        let file = self.format.write(&edges);
        if self.format == GraphFormat::Parquet {
            return answer.bytes(file);
        }
        answer.block(Block::Text(String::from_utf8_lossy(&file).trim_end_matches('\n').into()))
    }
}
