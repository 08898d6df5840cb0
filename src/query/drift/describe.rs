//! Turns findings into reports, with their headlines, their facts and sentences from both sides.
//!
//! Invariant: a report quotes nothing from after the end of the reader's period.

use relflow_core::id::PairId;
use relflow_core::time::DAY;
use relflow_drift::{Basis, Contrast, DriftKind, Event, NEAREST, headline, mean_tone};
use relflow_text::Statement;

use super::finding::{Drift, Found};
use crate::error::Result;
use crate::query::fact_sentences::rounded;
use crate::query::facts::Fact;
use crate::query::reader::Reader;
use crate::view::{LinkHistory, Summed};

/// A fact goes with a finding if its status changed at most so long before it, or after it.
const FACT_BEFORE: i64 = 7 * DAY;
const FACT_AFTER: i64 = 35 * DAY;

/// A fact names a side if this share of the side's sentences claim it, and this many times the share
/// of the other side's.
const LEAST_SHARE: f64 = 0.15;
const LEAST_RATIO: f64 = 3.0;

/// A link's history, with the order in which it is shown.
struct Shown {
    pair: PairId,
    /// Its statements are in that order.
    history: LinkHistory,
}

impl Shown {
    fn new(mut history: LinkHistory, link: PairId, order: Option<PairId>) -> Self {
        let pair = order.unwrap_or_else(|| history.usual_order(link));
        if pair != link {
            for statement in &mut history.statements {
                statement.pair = pair;
                statement.snippet = statement.snippet.mirrored();
            }
        }
        Self { pair, history }
    }

    fn statements<'a>(&self, places: impl Iterator<Item = &'a usize>) -> Vec<&Statement> {
        places.take(NEAREST).filter_map(|&at| self.history.statements.get(at)).collect()
    }

    /// The share of the statements at `places` that claim the fact at this place.
    fn share(&self, fact: usize, places: &[usize]) -> f64 {
        let claims = self.history.claims.iter().filter(|claim| claim.fact == fact);
        let within = claims.filter(|claim| places.contains(&claim.statement));
        within.count() as f64 / places.len().max(1) as f64
    }

    /// The places of the facts that set `side` apart from `other`, the commonest first.
    fn telling_facts(&self, side: &[usize], other: &[usize]) -> Vec<usize> {
        let shares = (0..self.history.facts.len()).map(|fact| (self.share(fact, side), fact));
        let is_telling = |&(share, fact): &(f64, usize)| {
            share >= LEAST_SHARE && share >= LEAST_RATIO * self.share(fact, other)
        };
        let mut telling: Vec<_> = shares.filter(is_telling).collect();
        telling.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        telling.into_iter().map(|(_, fact)| fact).collect()
    }
}

impl Reader {
    /// The history of `link`, as it was known at the end of the reader's period.
    pub(crate) fn link_history(&self, link: PairId) -> LinkHistory {
        let facts = self.summing();
        LinkHistory::of(&facts, link, facts.of(link))
    }

    /// The reports on `found`, in the same order.
    pub(crate) fn reports(&self, found: Vec<Found>) -> Result<Vec<Drift>> {
        // Reading a history is the costly part, so the findings of one pair are taken together.
        let mut found: Vec<_> = found.into_iter().enumerate().collect();
        found.sort_by_key(|(_, found)| found.link);
        let mut reports = Vec::new();
        for same in found.chunk_by(|(_, one), (_, other)| one.link == other.link) {
            let (_, Found { link, order, .. }) = same[0];
            let shown = Shown::new(self.link_history(link), link, order);
            for (place, found) in same {
                reports.push((*place, self.report(found, &shown)?));
            }
        }
        reports.sort_by_key(|(place, _)| *place);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    fn report(&self, Found { event, finding, also, .. }: &Found, shown: &Shown) -> Result<Drift> {
        // On both sides, the statement nearest to the change comes first.
        let before = shown.statements(event.before.iter().rev());
        let after = shown.statements(event.after.iter());
        let before_contrast = Contrast::new(&before, &after);
        let after_contrast = Contrast::new(&after, &before);
        let old_facts = shown.telling_facts(&event.before, &event.after);
        let new_facts = shown.telling_facts(&event.after, &event.before);
        let mut labels = [(&before, &old_facts), (&after, &new_facts)].map(|(side, facts)| {
            let named = facts.first().map(|&fact| self.fact_label(shown, fact));
            named.or_else(|| self.fitting_label(shown.pair, side))
        });
        if labels[0] == labels[1] {
            // One label for both sides would hide what changed.
            labels = [None, None];
        }
        let [before_label, after_label] = labels;

        let [a, b] = self.spelled(shown.pair).unwrap_or_default();
        let mark = event.mark;
        let (p, pages) = match event.basis {
            Basis::Test(p) => (Some(p), None),
            Basis::Pages(pages) => (None, Some(pages)),
        };
        let statements = &shown.history.statements;
        let headline = headline(event, statements).map(|at| &statements[at]);
        Ok(Drift {
            id: finding.id.clone(),
            a,
            b,
            kind: mark.kind,
            time: mark.time,
            earliest: mark.earliest,
            latest: mark.latest,
            score: event.score,
            p,
            pages,
            before: before_label.or_else(|| self.wording(&before, &after, &before_contrast)),
            after: after_label.or_else(|| self.wording(&after, &before, &after_contrast)),
            before_sentences: self.samples(&before, &before_contrast)?,
            after_sentences: self.samples(&after, &after_contrast)?,
            verdict: finding.verdict,
            direction: event.direction,
            tone: mean_tone(&after).map(|tone| rounded(tone as f32)),
            headline: self.sentences(headline)?.pop(),
            facts: self.facts_with(
                event,
                &shown.history.facts,
                &[old_facts, new_facts].concat(),
            )?,
            also: also.iter().filter_map(|&link| self.spelled_in_order(link)).collect(),
        })
    }

    /// The relation of the fact at this place, with its names if it holds the other way round.
    fn fact_label(&self, shown: &Shown, place: usize) -> String {
        let fact = &shown.history.facts[place];
        let relation = self.summing().relation(fact.relation);
        match self.spelled(fact.pair) {
            Some([a, b]) if fact.pair != shown.pair && !relation.is_symmetric => {
                format!("{} ({a} : {b})", relation.name)
            }
            _ => relation.name.clone(),
        }
    }

    /// Those of a pair's `facts` that began or changed status with `event`, by their first times.
    /// The ones at the `telling` places go with a change whatever their times are.
    fn facts_with(&self, event: &Event, facts: &[Summed], telling: &[usize]) -> Result<Vec<Fact>> {
        let around = event.mark.time.0 - FACT_BEFORE..=event.mark.time.0 + FACT_AFTER;
        let goes_with = |&(place, fact): &(usize, &Summed)| {
            let mut times = fact.story.course.history.iter().filter_map(|step| step.time);
            (event.mark.kind == DriftKind::Changed && telling.contains(&place))
                || times.any(|time| around.contains(&time.0))
        };
        let mut of_side: Vec<_> = facts.iter().enumerate().filter(goes_with).collect();
        of_side.sort_by_key(|(_, fact)| fact.story.from());
        let summing = self.summing();
        of_side.into_iter().map(|(_, fact)| self.describe_fact(&summing, fact, 1)).collect()
    }

    /// The names of `link` by the alphabet, since its own order is that of hashes.
    fn spelled_in_order(&self, link: PairId) -> Option<[String; 2]> {
        let mut names = self.spelled(link)?;
        names.sort();
        Some(names)
    }
}
