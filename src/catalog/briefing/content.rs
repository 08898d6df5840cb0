//! What a briefing says: what worsened, improved, began and ended in its period, story by story.
//!
//! Invariant: it rests on nothing that was said after its period.

use relflow_core::time::Time;
use relflow_drift::{Direction, DriftKind, Mark};
use relflow_facts::{FactStatus, Step};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::prose::{count, others, pair};
use crate::error::Result;
use crate::query::{Drift, DriftFilter, Fact, FactFilter, Reader, Sentence};
use crate::store::Verdict;
use crate::view::Period;

/// How many findings, and how many facts, a section has unless the user says.
pub const USUAL_STORIES: usize = 10;

/// Which section a story is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Heading {
    Worsened,
    Improved,
    Began,
    Ended,
    Other,
}

impl Heading {
    const ALL: [Self; 5] = [Self::Worsened, Self::Improved, Self::Began, Self::Ended, Self::Other];

    fn of_finding(kind: DriftKind, direction: Option<Direction>) -> Self {
        match (kind, direction) {
            (_, Some(Direction::Worse)) => Self::Worsened,
            (_, Some(_)) => Self::Improved,
            (DriftKind::Appeared, None) => Self::Began,
            (DriftKind::Withdrawn, None) => Self::Ended,
            (_, None) => Self::Other,
        }
    }

    fn of_fact(status: FactStatus) -> Self {
        match status {
            FactStatus::Asserted | FactStatus::Planned => Self::Began,
            _ => Self::Ended,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Worsened => "Worsened",
            Self::Improved => "Improved",
            Self::Began => "Began",
            Self::Ended => "Ended",
            Self::Other => "Other changes",
        }
    }
}

/// A briefing, as plain text that a format has yet to escape.
#[derive(Serialize, JsonSchema)]
pub struct Briefing {
    /// What it is called, with its period.
    pub title: String,
    /// How much happened.
    pub summary: String,
    /// Those that have a story.
    pub sections: Vec<Section>,
}

/// The stories under one heading.
#[derive(Serialize, JsonSchema)]
pub struct Section {
    /// The heading.
    pub title: &'static str,
    /// The strongest first.
    pub stories: Vec<BriefingItem>,
    /// How many weaker ones are left out.
    pub more: usize,
}

/// A finding or a fact.
#[derive(Serialize, JsonSchema)]
pub struct BriefingItem {
    /// The first name of the pair that it is about.
    pub a: String,
    /// The second name.
    pub b: String,
    /// The sentence that says what happened.
    pub headline: Option<Sentence>,
    /// Further things to know, each under a label.
    pub details: Vec<(&'static str, String)>,
}

impl Briefing {
    /// The briefing on the period of `filter`, with at most `top` findings and `top` facts under
    /// each heading.
    pub fn of(reader: &Reader, filter: &DriftFilter, top: usize) -> Result<Self> {
        let heading = |mark: Mark, direction| Heading::of_finding(mark.kind, direction);
        let (findings, counts) = reader.findings_in_period(filter, top, heading)?;
        let then = reader.during(Period::new(filter.since, filter.until));
        let facts = then.summing();
        // A finding tells of its own facts.
        let told: FxHashSet<_> =
            findings.iter().flat_map(|finding| &finding.facts).map(|fact| &*fact.id).collect();
        let mut changed = Vec::new();
        if filter.kinds.is_empty() && filter.verdict.is_none() && filter.direction.is_none() {
            let names = filter.names.clone();
            changed = then.choose_facts(&facts, &FactFilter { names, ..FactFilter::default() })?;
        }
        changed
            .retain(|fact| fact.story.from().is_some() && then.concerns(filter, fact.pair.link()));
        let mut summary = count(counts.values().sum::<usize>(), "finding");
        if !changed.is_empty() {
            summary += &format!(" and {}", count(changed.len(), "new or changed fact"));
        }
        summary += ".";
        changed.retain(|fact| !told.contains(&*format!("{:012x}", facts.id(fact))));
        // A fact that many documents report is the bigger news.
        changed.sort_by_key(|fact| std::cmp::Reverse(fact.story.claims.len()));

        let mut sections = Vec::new();
        for heading in Heading::ALL {
            let is_own =
                |drift: &&Drift| Heading::of_finding(drift.kind, drift.direction) == heading;
            let mut stories: Vec<_> =
                findings.iter().filter(is_own).map(BriefingItem::of_finding).collect();
            let own_facts =
                changed.iter().filter(|fact| Heading::of_fact(fact.story.status()) == heading);
            for fact in own_facts.clone().take(top) {
                stories.push(BriefingItem::of_fact(then.describe_fact(&facts, fact, 1)?));
            }
            let all = counts.get(&heading).copied().unwrap_or(0) + own_facts.count();
            if all > 0 {
                sections.push(Section {
                    title: heading.title(),
                    more: all - stories.len(),
                    stories,
                });
            }
        }
        Ok(Self { title: title(filter.since, filter.until), summary, sections })
    }
}

fn title(since: Option<Time>, until: Option<Time>) -> String {
    match [since, until].map(|time| time.map(Time::date)) {
        [Some(since), Some(until)] => format!("Briefing, {since} to {until}"),
        [Some(since), None] => format!("Briefing since {since}"),
        [None, Some(until)] => format!("Briefing up to {until}"),
        [None, None] => "Briefing".into(),
    }
}

impl BriefingItem {
    /// Whom it is about.
    pub fn title(&self) -> String {
        pair(&self.a, &self.b)
    }

    fn of_finding(finding: &Drift) -> Self {
        let mut details = Vec::new();
        if finding.kind == DriftKind::Changed && finding.before != finding.after {
            details.extend(finding.before.clone().map(|words| ("before", words)));
            details.extend(finding.after.clone().map(|words| ("after", words)));
        }
        for fact in &finding.facts {
            let Fact { a, relation, b, status, .. } = fact;
            details.push(("fact", format!("{a} {relation} {b}, {status}")));
        }
        if !finding.also.is_empty() {
            details.push(("also", others(&finding.also)));
        }
        let verdict = match finding.verdict {
            Some(Verdict::Confirmed) => ", confirmed",
            Some(Verdict::Dismissed) => ", dismissed",
            None => "",
        };
        let Drift { kind, time, id, .. } = finding;
        details.push(("finding", format!("{kind} {}{verdict} ({id})", time.date())));
        Self {
            a: finding.a.clone(),
            b: finding.b.clone(),
            headline: finding.headline.clone(),
            details,
        }
    }

    fn of_fact(Fact { a, relation, b, history, mut sentences, documents, .. }: Fact) -> Self {
        let steps: Vec<_> = history.iter().map(Step::to_string).collect();
        let told =
            format!("{a} {relation} {b}: {} ({})", steps.join(", "), count(documents, "document"));
        Self { a, b, headline: sentences.pop().map(Into::into), details: vec![("fact", told)] }
    }
}

/// Where a sentence is from.
pub enum Provenance<'a> {
    /// An address on the web, with nothing in it that could end a link early.
    Link(&'a str),
    /// Any other address, or the name of a source.
    Text(&'a str),
}

/// Where `sentence` is from, if its document says.
pub fn origin(sentence: &Sentence) -> Option<Provenance<'_>> {
    let can_link_to = |url: &str| {
        let is_web = url.starts_with("http://") || url.starts_with("https://");
        is_web && !url.contains(|c: char| c.is_whitespace() || c.is_control() || "<>".contains(c))
    };
    match sentence.url.as_deref() {
        Some(url) if can_link_to(url) => Some(Provenance::Link(url)),
        url => url.or(sentence.source.as_deref()).map(Provenance::Text),
    }
}

/// The day of `sentence`.
pub fn date(sentence: &Sentence) -> String {
    sentence.time.map_or("undated".into(), |time| time.date().to_string())
}
