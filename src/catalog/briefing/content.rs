//! What a briefing says: the largest stories of its period, and then what worsened, improved, began and
//! ended in it.
//!
//! Invariant: it rests on nothing that was said after its period.

use relflow_core::id::NameId;
use relflow_core::time::Time;
use relflow_drift::{Direction, DriftKind, Mark};
use relflow_facts::{FactStatus, Step};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::prose::{count, others, pair};
use crate::error::Result;
use crate::query::{Burst, Drift, DriftFilter, Fact, FactFilter, Reader, Sentence, reports};
use crate::store::Verdict;
use crate::view::{Period, Summed};

/// How many findings, and how many facts, a section has unless the user says.
pub const USUAL_STORIES: usize = 10;

/// How many of the largest stories lead it.
const LEADING_STORIES: usize = 5;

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
    /// The second name; empty if one name is the story.
    pub b: String,
    /// The sentence that says what happened.
    pub headline: Option<Sentence>,
    /// Further things to know, each under a label.
    pub details: Vec<(&'static str, String)>,
}

impl Briefing {
    /// The briefing on the period of `filter`, with at most `top` findings and `top` facts under
    /// each heading. The last briefing, if there was one, `knew` the versions up to this number.
    pub fn of(
        reader: &Reader,
        filter: &DriftFilter,
        top: usize,
        knew: Option<i64>,
    ) -> Result<Self> {
        let heading = |mark: Mark, direction| Heading::of_finding(mark.kind, direction);
        // In a store that discovers names, nearly every pair has appeared.
        let mut listing = filter.clone();
        if filter.kinds.is_empty() && reader.snapshot.matcher.watchlist().discover {
            listing.kinds = vec![DriftKind::Changed, DriftKind::Surge, DriftKind::Withdrawn];
        }
        let (mut findings, mut counts) = reader.findings_in_period(&listing, top, heading)?;
        // News from a town names its country too, which is nothing between the two.
        let is_trivial = |drift: &mut Drift| {
            drift.kind == DriftKind::Surge
                && drift.direction.is_none()
                && reader.share_background(&drift.a, &drift.b)
        };
        for trivial in findings.extract_if(.., is_trivial) {
            counts.entry(Heading::of_finding(trivial.kind, None)).and_modify(|count| *count -= 1);
        }
        let late = reader.late_findings(filter, knew.unwrap_or(i64::MAX), top)?;
        let then = reader.during(Period::new(filter.since, filter.until));
        let is_whole =
            filter.kinds.is_empty() && filter.verdict.is_none() && filter.direction.is_none();
        let mut changed = if is_whole { newsworthy_facts(&then, filter)? } else { Vec::new() };

        let mut summary = count(counts.values().sum::<usize>() + late.len(), "finding");
        if !changed.is_empty() {
            summary += &format!(" and {}", count(changed.len(), "new or changed fact"));
        }
        let mut sections = Vec::new();
        if is_whole {
            let names = prominent_names(&then, filter, &findings, &changed);
            let bursts = then.bursts(&names, top.min(LEADING_STORIES))?;
            let stories = bursts.into_iter().map(BriefingItem::of_burst).collect();
            sections.push(Section { title: "Largest stories", stories, more: 0 });
        }
        // A finding tells of its own facts.
        let facts = then.summing();
        let told: FxHashSet<_> =
            findings.iter().flat_map(|finding| &finding.facts).map(|fact| &*fact.id).collect();
        changed.retain(|fact| !told.contains(&*format!("{:012x}", facts.id(fact))));
        for heading in Heading::ALL {
            let is_own =
                |drift: &&Drift| Heading::of_finding(drift.kind, drift.direction) == heading;
            let mut stories: Vec<_> =
                findings.iter().filter(is_own).map(BriefingItem::of_finding).collect();
            let own_facts =
                changed.iter().filter(|fact| Heading::of_fact(fact.story.status()) == heading);
            for fact in own_facts.clone().take(top) {
                let headline = then.newest_sentence(fact, &reports(fact))?.map(Into::into);
                let mut described = then.describe_fact(&facts, fact, 1)?;
                let headline = headline.or(described.sentences.pop().map(Into::into));
                stories.push(BriefingItem::of_fact(described, headline));
            }
            let all = counts.get(&heading).copied().unwrap_or(0) + own_facts.count();
            sections.push(Section { title: heading.title(), more: all - stories.len(), stories });
        }
        let stories = late.iter().map(BriefingItem::of_finding).collect();
        sections.push(Section { title: "Earlier, and only now clear", stories, more: 0 });
        sections.retain(|section| !section.stories.is_empty());
        Ok(Self { title: title(filter.since, filter.until), summary: summary + ".", sections })
    }
}

/// The facts that began or changed in the period of `then` and are no background, the most reported first.
fn newsworthy_facts(then: &Reader, filter: &DriftFilter) -> Result<Vec<Summed>> {
    let wanted = FactFilter { names: filter.names.clone(), ..FactFilter::default() };
    let mut changed = then.choose_facts(&then.summing(), &wanted)?;
    changed.retain(|fact| {
        let is_told = fact.ended_by.is_some() || !reports(fact).is_empty();
        fact.story.from().is_some()
            && is_told
            && then.concerns(filter, fact.pair.link())
            && !then.is_background(fact)
    });
    changed.sort_by_cached_key(|fact| std::cmp::Reverse(reports(fact).len()));
    Ok(changed)
}

/// The names that may be a story: those that `filter` asks for, or else the watched ones and those of
/// the leading `findings` and `facts`.
fn prominent_names(
    then: &Reader,
    filter: &DriftFilter,
    findings: &[Drift],
    facts: &[Summed],
) -> Vec<NameId> {
    let snapshot = &then.snapshot;
    let is_wanted = |entity: &&relflow_text::Entity| {
        filter.groups.is_empty() || filter.groups.iter().any(|group| entity.is_in(group))
    };
    let watched = snapshot.matcher.watchlist().entities.iter().filter(is_wanted).map(|x| &x.name);
    let is_open = filter.groups.is_empty() && snapshot.matcher.watchlist().entities.is_empty();
    let mut names: Vec<_> = match &filter.names[..] {
        [] if is_open => {
            let found = findings.iter().flat_map(|finding| [&finding.a, &finding.b]);
            let ends = facts.iter().take(5 * USUAL_STORIES).filter_map(|x| snapshot.ends(x.pair));
            found.map(|name| snapshot.name(name)).chain(ends.flatten()).collect()
        }
        [] => watched.map(|name| snapshot.name(name)).collect(),
        asked => asked.iter().map(|name| snapshot.name(name)).collect(),
    };
    names.sort_unstable();
    names.dedup();
    names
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
        if self.b.is_empty() { self.a.clone() } else { pair(&self.a, &self.b) }
    }

    fn of_burst(Burst { name, also, documents, headline }: Burst) -> Self {
        let mut details =
            vec![("coverage", format!("{} in two days", count(documents, "document")))];
        if !also.is_empty() {
            details.push(("also", also.join("; ")));
        }
        Self { a: name, b: String::new(), headline: Some(headline), details }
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
        let Drift { kind, time, .. } = finding;
        details.push(("finding", format!("{kind} {}{verdict}", time.date())));
        Self {
            a: finding.a.clone(),
            b: finding.b.clone(),
            headline: finding.headline.clone(),
            details,
        }
    }

    fn of_fact(
        Fact { a, relation, b, history, documents, .. }: Fact,
        headline: Option<Sentence>,
    ) -> Self {
        let latest = &history[history.len().saturating_sub(3)..];
        let steps: Vec<_> = latest.iter().map(Step::to_string).collect();
        let told =
            format!("{a} {relation} {b}: {} ({})", steps.join(", "), count(documents, "document"));
        Self { a, b, headline, details: vec![("fact", told)] }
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
