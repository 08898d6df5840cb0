//! What makes a fact news: who tells of it, and whether anybody would want to be told.

use relflow_core::time::{DAY, Time};
use relflow_facts::{Claim, FactStatus, WorldDate};
use relflow_reading::{Coordinates, STARTERS, Starter};
use rustc_hash::FxHashSet;

use super::fact_sentences::FactSentence;
use super::reader::Reader;
use crate::error::Result;
use crate::view::Summed;

/// Reports this far apart are not of one piece of news, and a date this long ago is none.
const ONE_STORY: i64 = 14 * DAY;

/// A more doubtful sentence is no source.
const LEAST_CONFIDENCE: f32 = 0.5;

/// A claim, with the time since which its document has made it.
pub type Report = (Claim, Option<Time>);

/// The latest reports of the status that `fact` has, the newest first, but for copies and looks back.
pub fn reports(fact: &Summed) -> Vec<Report> {
    let status = fact.story.status();
    let since = fact.story.course.history.last().and_then(|step| step.time);
    let is_report = |(claim, time): &&Report| {
        FactStatus::from(claim.stance()) == status
            && !claim.is_recalled()
            && claim.confidence() >= LEAST_CONFIDENCE
            && *time >= since
    };
    let mut reports: Vec<_> = fact.story.claims.iter().filter(is_report).copied().collect();
    // A confidence is never negative, so its bits are in its order.
    reports.sort_by_key(|(claim, time)| {
        std::cmp::Reverse((time.map(Time::day), claim.confidence().to_bits()))
    });
    let oldest = reports.first().and_then(|(_, time)| Some(Time((*time)?.0 - ONE_STORY)));
    let (mut documents, mut texts) = (FxHashSet::default(), FxHashSet::default());
    reports.retain(|(Claim { sighting, .. }, time)| {
        *time >= oldest && texts.insert(sighting.text) && documents.insert(sighting.document)
    });
    reports
}

/// Whether `claim` dates its fact to the days of its own document.
fn is_dated_now(claim: &Claim) -> bool {
    let earliest = claim.said().map(|said| WorldDate::day_of(Time(said.0 - ONE_STORY)));
    claim.when().zip(earliest).is_some_and(|(when, earliest)| when >= earliest)
}

impl Reader {
    /// Whether most of what is said of `a` and `b` is background, be that taught or not.
    pub(crate) fn share_background(&self, a: &str, b: &str) -> bool {
        let pair = self.snapshot.pair(a, b);
        let rows = [pair, pair.reverse()].map(|order| self.snapshot.view.vectors.row(order));
        let weight = |place: u8| -> i32 {
            let own =
                rows.iter().flatten().filter(|entry| entry.0 == Coordinates::of_starter(place));
            own.map(|entry| entry.1).sum()
        };
        let stated =
            (0..).zip(STARTERS).map(|(place, starter)| (weight(place), starter.is_background));
        stated.max().is_some_and(|(weight, is_background)| weight > 0 && is_background)
    }

    /// Whether `fact` is only background: one that texts mention in passing, such as where a town
    /// lies, which has held all along as far as they tell.
    pub(crate) fn is_background(&self, fact: &Summed) -> bool {
        let name = &self.summing().relation(fact.relation).name;
        let used = self.snapshot.label_set.starters.iter().filter(|used| used.relation == *name);
        let mut starters = used.filter_map(|used| Starter::place(&used.starter));
        let steps = &fact.story.course.history;
        starters.any(|place| STARTERS[usize::from(place)].is_background)
            && steps.iter().all(|step| step.status == FactStatus::Asserted)
            && !reports(fact).iter().any(|(claim, _)| is_dated_now(claim))
    }

    /// The sentence of the newest of the `reports` of `fact`.
    pub(crate) fn newest_sentence(
        &self,
        fact: &Summed,
        reports: &[Report],
    ) -> Result<Option<FactSentence>> {
        let Some((claim, time)) = reports.first() else { return Ok(None) };
        self.fact_sentence(fact.pair, claim, *time)
    }
}
