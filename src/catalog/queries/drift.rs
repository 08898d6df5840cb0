//! What has changed over time.

use relflow_core::time::Time;
use relflow_drift::{Direction, DriftKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::common::{OnePair, Top, zipped};
use super::findings;
use crate::catalog::briefing::{Briefing, USUAL_STORIES, html, markdown};
use crate::catalog::prose::csv_record;
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Format, Positional, Query, Reply,
};
use crate::error::Result;
use crate::query::{self, Bucket, Drift, DriftFilter, Every, FindingOrder, Thin};
use crate::store::Verdict;
use crate::view::Period;

/// Which findings are wanted: a [`DriftFilter`] under the names of its flags.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Filter {
    /// Only findings on or after this date
    pub since: Option<Time>,
    /// Only findings on or before this date
    pub until: Option<Time>,
    /// Only pairs with one of these names
    #[serde(default)]
    pub name: Vec<String>,
    /// Only pairs with a name in one of these groups
    #[serde(default)]
    pub group: Vec<String>,
    /// Only these kinds
    #[serde(default)]
    pub kind: Vec<DriftKind>,
    /// The accepted chance of a false change for each pair; higher finds more (default: the store's)
    #[schemars(title = "P")]
    pub sensitivity: Option<f64>,
    /// Include dismissed findings
    #[serde(default)]
    pub dismissed: bool,
    /// Only findings with this verdict
    pub verdict: Option<Verdict>,
    /// Only findings in this direction
    pub direction: Option<Direction>,
}

impl From<&Filter> for DriftFilter {
    fn from(filter: &Filter) -> Self {
        Self {
            since: filter.since,
            until: filter.until,
            names: filter.name.clone(),
            groups: filter.group.clone(),
            kinds: filter.kind.clone(),
            sensitivity: filter.sensitivity,
            dismissed: filter.dismissed,
            verdict: filter.verdict,
            direction: filter.direction,
        }
    }
}

/// A finding, or word that the one pair which was asked for has too few dated sentences to test.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum FindingRow {
    /// A finding.
    Finding(Box<Drift>),
    /// The pair that cannot be tested.
    Thin(Thin),
}

/// Whose relation changed, when, and from what to what
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FindingsQuery {
    /// Only the pair with this first name
    pub a: Option<String>,
    /// Its second name
    pub b: Option<String>,
    /// See [`Filter`].
    #[serde(flatten)]
    pub filter: Filter,
    /// What to sort by
    #[serde(default)]
    #[schemars(title = "BY")]
    pub sort: FindingOrder,
    /// How many to show (default: 10, or all as JSON)
    #[schemars(title = "K", range(min = 1))]
    pub top: Option<usize>,
}

impl Query for FindingsQuery {
    type Row = FindingRow;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["drift"],
            Positional::Optional(&["a", "b"]),
            &[
                "relflow drift --kind changed --since 2022",
                "relflow drift --direction worse --since 2024",
                "relflow drift Russia Ukraine",
                "relflow drift dismiss 3fa2c81b09de",
            ],
        )),
        route: Some("/v1/drift"),
        ..Declaration::named("drift")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let asked = zipped(("a", self.a.as_slice()), ("b", self.b.as_slice()))?.pop();
        let top = self.top.unwrap_or(match answer.format() {
            Format::Json => usize::MAX,
            Format::Text => Top::usual(),
        });
        let found =
            context.reader.findings_by(self.sort, asked.as_ref(), &(&self.filter).into(), top)?;
        give_findings(found, answer)
    }
}

/// A briefing on a period: its largest stories, and what worsened, improved, began and ended
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DigestQuery {
    /// See [`Filter`].
    #[serde(flatten)]
    pub filter: Filter,
    /// How many findings, and how many facts, each section has (default: 10)
    #[schemars(title = "K", range(min = 1))]
    pub top: Option<usize>,
    /// Write a page of HTML instead of Markdown
    #[serde(default)]
    pub html: bool,
}

impl Query for DigestQuery {
    type Row = FindingRow;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["digest"],
            Positional::None,
            &[
                "relflow digest --since 2024-04-08 --until 2024-04-14 > briefing.md",
                "relflow digest --since 2024-04-08 --html > briefing.html",
            ],
        )),
        route: Some("/v1/digest"),
        reply: Reply::Text(&["text/markdown", "text/html"]),
        is_heavy: true,
        ..Declaration::named("digest")
    };

    fn media_type(&self) -> &'static str {
        if self.html { "text/html" } else { "text/markdown" }
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let filter = (&self.filter).into();
        if answer.format() == Format::Json {
            let top = self.top.unwrap_or(usize::MAX);
            let (reports, _) = context.reader.findings_in_period(&filter, top, |_, _| ())?;
            let mut rows = reports.into_iter().map(|report| FindingRow::Finding(report.into()));
            return rows.try_for_each(|row| answer.row(&row));
        }
        let briefing =
            Briefing::of(&context.reader, &filter, self.top.unwrap_or(USUAL_STORIES), None)?;
        let text = if self.html { html(&briefing) } else { markdown(&briefing) };
        answer.block(Block::Text(text.trim_end().into()))
    }
}

/// The digest as data: its sections and their stories
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stories {
    /// See [`Filter`].
    #[serde(flatten)]
    pub filter: Filter,
    /// How many findings, and how many facts, each section has.
    #[serde(flatten)]
    pub top: Top,
}

impl Query for Stories {
    type Row = Briefing;

    const DECLARATION: Declaration = Declaration {
        route: Some("/v1/briefing"),
        reply: Reply::Row,
        ..Declaration::named("briefing")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        answer.row(&Briefing::of(&context.reader, &(&self.filter).into(), self.top.top, None)?)
    }
}

fn give_findings(found: query::Findings, answer: &mut Answer<'_, FindingRow>) -> Result<()> {
    for note in &found.notes {
        answer.note(format!("note: {note}"))?;
    }
    if answer.format() == Format::Text {
        return findings::show(&found).into_iter().try_for_each(|block| answer.block(block));
    }
    let reports = found.reports.into_iter().map(|report| FindingRow::Finding(report.into()));
    reports.chain(found.thin.map(FindingRow::Thin)).try_for_each(|row| answer.row(&row))
}

/// What a timeline covers, and how finely.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Steps {
    /// The length of a step (default: one that suits the evidence)
    #[schemars(title = "STEP")]
    pub every: Option<Every>,
    /// Only what was first said on or after this date
    pub since: Option<Time>,
    /// Only what was first said by the end of this day
    pub at: Option<Time>,
}

impl Steps {
    fn period(&self) -> Period {
        Period::new(self.since, self.at)
    }
}

/// One name over time: volume, tone, and the names that stand with it
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NameTimeline {
    /// The name, or an alias of it
    pub name: String,
    /// Its steps.
    #[serde(flatten)]
    pub steps: Steps,
}

impl Query for NameTimeline {
    type Row = Bucket;

    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/names/timeline"), ..Declaration::named("name timeline") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let buckets =
            context.reader.name_timeline(&self.name, self.steps.every, self.steps.period())?;
        answer.give(&buckets, |buckets| [findings::chart(buckets)])
    }
}

/// One pair over time: volume, tone, relations and changes
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    /// The pair.
    #[serde(flatten)]
    pub pair: OnePair,
    /// Its steps.
    #[serde(flatten)]
    pub steps: Steps,
    /// Write CSV instead of a chart
    #[serde(default)]
    pub csv: bool,
}

impl Query for Timeline {
    type Row = Bucket;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["timeline"],
            Positional::Required(&["a", "b"]),
            &["relflow timeline Russia Ukraine --every year"],
        )),
        route: Some("/v1/timeline"),
        command_only: &["csv"],
        ..Declaration::named("timeline")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let (a, b) = self.pair.names();
        let buckets =
            context.reader.timeline_within(a, b, self.steps.every, self.steps.period())?;

        let snapshot = &context.reader.snapshot;
        let history = snapshot.view.history(snapshot.pair(a, b));
        let undated = history.iter().filter(|statement| statement.from.is_none()).count();
        if undated > 0 {
            answer.note(format!("note: undated sentences are left out ({undated})"))?;
        }
        answer.give(&buckets, |buckets| {
            if self.csv { timeline_csv(buckets) } else { vec![findings::chart(buckets)] }
        })
    }
}

fn timeline_csv(buckets: &[Bucket]) -> Vec<Block> {
    let header = ["a", "b", "time", "snippets", "mix", "changes", "tone"].map(Into::into);
    let records = buckets.iter().map(|bucket| {
        let changes: Vec<_> = bucket
            .changes
            .iter()
            .map(|change| format!("{} {}", change.kind, change.time))
            .collect();
        [
            json!(bucket.a),
            json!(bucket.b),
            json!(bucket.time),
            json!(bucket.snippets),
            json!(findings::mix(bucket, usize::MAX)),
            json!(changes.join(", ")),
            json!(bucket.tone),
        ]
    });
    std::iter::once(header).chain(records).map(|record| Block::Text(csv_record(record))).collect()
}
