//! Questions about change over time.

mod describe;
mod timeline;

use std::borrow::Cow;

use relflow_core::id::{PairId, fingerprint};
use relflow_core::time::Time;
use relflow_drift::{Detector, DriftKind, Event, Mark, Space, recognise};
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use timeline::{Bucket, Every};

use super::{Reader, Sentence};
use crate::error::{Error, Invalid, Missing, Result};
use crate::records::Pair;
use crate::store::{Finding, Verdict};
use crate::view::Period;

/// Something that happened to a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// Stays the same once the finding has been alerted, confirmed or dismissed.
    pub id: String,
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// What happened.
    pub kind: DriftKind,
    /// The likeliest time.
    pub time: Time,
    /// The start of the likely range.
    pub earliest: Time,
    /// The end of the likely range.
    pub latest: Time,
    /// Its strength: −log₁₀ `p`, or 2 + log₂ `pages`.
    pub score: f64,
    /// If it rests on a test: the chance of so strong a result had nothing happened.
    pub p: Option<f64>,
    /// If it rests on what pages did: how many.
    pub pages: Option<usize>,
    /// The relation before: a label where one fits, else the leading pattern or words.
    pub before: Option<String>,
    /// The relation after.
    pub after: Option<String>,
    /// Typical sentences from before.
    pub before_sentences: Vec<Sentence>,
    /// Typical sentences from after.
    pub after_sentences: Vec<Sentence>,
    /// What a user has said of it.
    pub verdict: Option<Verdict>,
}

/// Which findings are wanted. The default is all that are not dismissed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DriftFilter {
    /// Only findings on or after this date
    pub since: Option<Time>,
    /// Only findings on or before this date
    pub until: Option<Time>,
    /// Only pairs with one of these names
    pub names: Vec<String>,
    /// Only pairs with a name in one of these groups
    pub groups: Vec<String>,
    /// Only these kinds
    pub kinds: Vec<DriftKind>,
    /// The accepted chance of a false change for each pair; higher finds more [default: the store's]
    pub sensitivity: Option<f64>,
    /// Include dismissed findings
    pub dismissed: bool,
}

/// A pair with too few dated sentences to test for a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thin {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// Always `thin`.
    pub kind: String,
    /// Why it cannot be tested.
    pub note: String,
    /// What little it has.
    pub sentences: Vec<Sentence>,
}

/// Findings, with what the user should know besides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The findings, the strongest first.
    pub reports: Vec<Drift>,
    /// The one pair that was asked for, if it cannot be tested.
    pub thin: Option<Thin>,
    /// What the user should know about them.
    pub notes: Vec<String>,
}

/// An event of a pair, and what the store remembers of it.
pub struct Found {
    /// The pair, in the order in which it is shown.
    pub pair: PairId,
    /// What the detector found.
    pub event: Event,
    /// What the store would remember of it.
    pub finding: Finding,
}

impl Found {
    /// An event that the store does not know yet.
    pub fn new(pair: PairId, event: Event) -> Self {
        let Mark { kind, time, .. } = event.mark;
        let id = format!("{:012x}", fingerprint(&(pair.link(), kind, time.0)) >> 16);
        Self {
            pair,
            finding: Finding { id, link: pair.link(), mark: event.mark, verdict: None },
            event,
        }
    }
}

impl Reader {
    /// What has happened to all pairs, the strongest finding first.
    pub fn drift(&self, filter: &DriftFilter) -> Result<Vec<Drift>> {
        Ok(self.findings(None, filter, usize::MAX)?.reports)
    }

    /// The `top` findings for one pair or for all.
    pub fn findings(
        &self,
        asked: Option<&Pair>,
        filter: &DriftFilter,
        top: usize,
    ) -> Result<Findings> {
        let pair = asked.map(|(a, b)| self.known_pair(a, b)).transpose()?;
        self.check(filter)?;
        let (space, calendar) = (self.drift_space(), self.snapshot.view.calendar());
        let detector =
            Detector { space: &space, calendar: &calendar, sensitivity: self.sensitivity(filter) };
        let (mut found, mut undated, mut thin) = (Vec::new(), 0, None);
        let links = pair.map_or_else(|| self.snapshot.followed_links(), |pair| vec![pair.link()]);
        for link in links.into_iter().filter(|&link| self.concerns(filter, link)) {
            let (pair, statements) = pair
                .map_or_else(|| self.story(link), |pair| (pair, self.snapshot.view.history(pair)));
            undated += statements.iter().filter(|statement| statement.from.is_none()).count();
            found.extend(
                self.remembered(pair, detector.events(&statements))?
                    .into_iter()
                    .filter(|found| filter.admits(found)),
            );
            if asked.is_some() && !detector.can_test(&statements) {
                thin = Some(self.thin(pair, &statements)?);
            }
        }
        found.sort_by(|one, other| {
            let tie =
                |found: &Found| (found.event.mark.time, found.event.mark.kind, found.pair.link());
            other
                .event
                .score()
                .total_cmp(&one.event.score())
                .then_with(|| tie(one).cmp(&tie(other)))
        });
        let mut notes = Vec::new();
        notes.extend((found.len() > top).then(|| {
            format!("these are the strongest {top} of {}; --top shows more", found.len())
        }));
        notes.extend((undated > 0).then(|| format!("undated sentences are left out ({undated}); give their documents a `time`, or ingest with --time")));
        found.truncate(top);
        Ok(Findings { reports: self.reports(found)?, thin, notes })
    }

    /// The pair that two names make, if anything was ever said of it.
    fn known_pair(&self, a: &str, b: &str) -> Result<PairId> {
        let pair = self.snapshot.matcher.pair(a, b);
        self.spelled(pair).map(|_| pair).ok_or_else(|| self.no_evidence(a, b))
    }

    /// The last refit's drift space, or one fitted now if the dated evidence has outgrown it.
    pub fn drift_space(&self) -> Cow<'_, Space> {
        let frozen = &*self.snapshot.generation.drift;
        if self.snapshot.view.dated_sightings() > 2 * frozen.sightings {
            Cow::Owned(self.snapshot.view.drift_space(None))
        } else {
            Cow::Borrowed(frozen)
        }
    }

    pub(crate) fn sensitivity(&self, filter: &DriftFilter) -> f64 {
        filter.sensitivity.unwrap_or(self.snapshot.settings.sensitivity.0)
    }

    /// Fails on a filter that can only be a mistake.
    pub(crate) fn check(&self, filter: &DriftFilter) -> Result<()> {
        let mut settings = self.snapshot.settings;
        settings.set("sensitivity", &self.sensitivity(filter).to_string())?;
        filter.names.iter().try_for_each(|name| self.pairs_of(name).map(drop))?;
        if let Some((since, until)) =
            filter.since.zip(filter.until).filter(|(since, until)| since > until)
        {
            return Err(Error::Invalid(Invalid::BackwardPeriod { since, until }));
        }

        let entities = &self.snapshot.matcher.watchlist().entities;
        let is_used = |group: &&String| entities.iter().any(|entity| entity.is_in(group));
        match filter.groups.iter().find(|group| !is_used(group)) {
            Some(group) => Err(Error::NotFound(Missing::UnknownGroup(group.clone()))),
            None => Ok(()),
        }
    }

    /// Whether the names of `link` pass `filter`.
    pub(crate) fn concerns(&self, filter: &DriftFilter, link: PairId) -> bool {
        let matcher = &self.snapshot.matcher;
        let ends = self.snapshot.view.ends.get(link).map(|ends| ends.names).unwrap_or_default();
        let has_group = |group: &String| {
            ends.iter().filter_map(|&name| matcher.entity(name)).any(|entity| entity.is_in(group))
        };
        (filter.names.is_empty()
            || filter.names.iter().any(|name| ends.contains(&matcher.name(name).id)))
            && (filter.groups.is_empty() || filter.groups.iter().any(has_group))
    }

    /// The order of `link` that reports use, and its history: the order that was given, or else
    /// the one that most sentences have, or else that of the first.
    pub(crate) fn story(&self, link: PairId) -> (PairId, Vec<Statement>) {
        let history = self.snapshot.view.history(link);
        let lean = |pair: PairId| {
            let given = history
                .iter()
                .filter(|said| said.last.standing(pair) > said.last.standing(pair.reverse()))
                .count();
            let leads = || history.iter().map(|said| said.snippet.flipped == pair.is_reversed());
            (given, leads().filter(|&leads| leads).count(), leads().next())
        };
        if lean(link) >= lean(link.reverse()) {
            (link, history)
        } else {
            (link.reverse(), self.snapshot.view.history(link.reverse()))
        }
    }

    /// Gives each event the id and verdict of the stored finding that it is.
    fn remembered(&self, pair: PairId, events: Vec<Event>) -> Result<Vec<Found>> {
        let known =
            if events.is_empty() { Vec::new() } else { self.log().findings(pair.link())? };
        let matches =
            recognise(&events, &known.iter().map(|finding| finding.mark).collect::<Vec<_>>());
        let found = events.into_iter().zip(matches).map(|(event, place)| match place {
            Some(place) => Found { pair, event, finding: known[place].clone() },
            None => Found::new(pair, event),
        });
        Ok(found.collect())
    }

    fn thin(&self, pair: PairId, statements: &[Statement]) -> Result<Thin> {
        let ([a, b], fewest) =
            (self.spelled(pair).unwrap_or_default(), relflow_drift::FEWEST_UNITS);
        let note = format!(
            "too thin to test for a change, which takes sentences from {fewest} different days"
        );
        let dated = statements.iter().filter(|statement| statement.from.is_some());
        Ok(Thin { a, b, kind: "thin".into(), note, sentences: self.sentences(dated.take(100))? })
    }

    /// The finding called `id`, as the store would remember it.
    pub fn finding(&self, id: &str) -> Result<Finding> {
        if let Some(stored) = self.log().finding(id)? {
            return Ok(stored);
        }
        // The finding may have been listed at any sensitivity, so the usual ones are tried.
        let (space, calendar) = (self.drift_space(), self.snapshot.view.calendar());
        for sensitivity in
            [self.snapshot.settings.sensitivity.0, 0.05, 0.01, 0.001, 0.1, 0.2, 0.5, 0.02, 0.0001]
        {
            let detector = Detector { space: &space, calendar: &calendar, sensitivity };
            let events = |link| {
                detector
                    .events(&self.story(link).1)
                    .into_iter()
                    .map(move |event| Found::new(link, event))
            };
            if let Some(found) = self
                .snapshot
                .followed_links()
                .into_iter()
                .flat_map(events)
                .find(|found| found.finding.id == id)
            {
                return Ok(found.finding);
            }
        }
        Err(Error::NotFound(Missing::UnknownFinding(id.into())))
    }
}

impl DriftFilter {
    /// Whether the kind, time and verdict of `found` pass.
    pub(crate) fn admits(&self, found: &Found) -> bool {
        let Mark { kind, time, .. } = found.event.mark;
        (self.kinds.is_empty() || self.kinds.contains(&kind))
            && Some(time) >= self.since
            && Period::new(None, self.until).end().is_none_or(|end| time <= end)
            && (self.dismissed || found.finding.verdict != Some(Verdict::Dismissed))
    }
}
