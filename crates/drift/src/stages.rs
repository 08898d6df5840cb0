//! Turns in the course of a deal: an offer is rejected, renewed, agreed or completed.
//!
//! They need no baseline, so a store of a few weeks has them.
//!
//! Invariant: a deal turns only once several documents say so within a few days.

use std::collections::BTreeSet;

use relflow_core::time::DAY;
use relflow_reading::{Nature, Stage};

use crate::event::{Basis, DriftKind, Event, Mark, NEAREST};
use crate::observation::Observation;
use crate::tone::Direction;

/// A turn needs this many documents within so long, and they must be this share of all on the deal.
const FEWEST_DOCUMENTS: usize = 2;
const WINDOW: i64 = 3 * DAY;
const LEAST_SHARE: f64 = 0.4;

/// Reports lag, so an earlier stage is not believed again for this long after a turn.
const LAG: i64 = 4 * DAY;

/// Headlines say "buys" of a deal that is only agreed, so it is not taken for done sooner than this.
const SHORTEST_CLOSING: i64 = 8 * DAY;

/// How far a deal has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Proposed,
    Refused,
    Agreed,
    Completed,
}

impl Progress {
    /// What `seen` says of a deal between its two names, if it is news of one.
    fn of(seen: &Observation) -> Option<Self> {
        let mut stated = seen.stated.iter().filter(|_| !seen.is_recalled);
        match stated.find(|one| matches!(one.nature(), Nature::Takeover | Nature::Merger))?.stage {
            Stage::Rumoured | Stage::Offered => Some(Self::Proposed),
            Stage::Denied | Stage::Ended => Some(Self::Refused),
            Stage::Agreed => Some(Self::Agreed),
            Stage::Holds => Some(Self::Completed),
        }
    }

    /// Whether `next` can be news, so long after this was `reached`.
    fn can_turn_to(self, next: Self, reached: i64) -> bool {
        match (self, next) {
            // A done deal is still called a bid, and an agreed one an offer.
            (Self::Completed, _) | (Self::Agreed, Self::Proposed) => false,
            (Self::Agreed, Self::Completed) => reached >= SHORTEST_CLOSING,
            (Self::Refused, Self::Proposed) => reached >= LAG,
            _ => self != next && reached > 0,
        }
    }

    fn direction(self) -> Option<Direction> {
        match self {
            Self::Proposed => None,
            Self::Refused => Some(Direction::Worse),
            Self::Agreed | Self::Completed => Some(Direction::Better),
        }
    }
}

type Report<'a> = (&'a Observation, Progress);

/// The turns of the deal that `observations` tell of, by time.
pub fn deal_turns(observations: &[Observation]) -> Vec<Event> {
    let reports: Vec<_> = observations.iter().filter_map(|x| Some((x, Progress::of(x)?))).collect();
    // One sentence opens a bid, but it takes more to believe that a deal is further on.
    let opens =
        |&at: &usize| reports[at].1 == Progress::Proposed || support(&reports[at..]).is_some();
    let Some(mut reached) = (0..reports.len()).find(opens) else { return Vec::new() };
    let mut events = Vec::new();
    for (at, &(first, next)) in reports.iter().enumerate().skip(reached) {
        let (since, progress) = reports[reached];
        if !progress.can_turn_to(next, first.time.0 - since.time.0) {
            continue;
        }
        let Some((after, documents)) = support(&reports[at..]) else { continue };
        let earlier = reports[reached.max(at.saturating_sub(NEAREST))..at].iter();
        let before = earlier.map(|(seen, _)| seen.statement).collect();
        let time = first.time;
        let mark = Mark { kind: DriftKind::Changed, time, earliest: time, latest: time };
        let event = Event::new(mark, Basis::Pages(documents), before, after);
        events.push(Event { direction: next.direction(), ..event });
        reached = at;
    }
    events
}

/// The statements that soon agree with the first of `reports`, and their documents, if that is enough.
fn support(reports: &[Report<'_>]) -> Option<(Vec<usize>, usize)> {
    let (first, progress) = reports.first()?;
    let soon = reports.iter().take_while(|(seen, _)| seen.time.0 - first.time.0 <= WINDOW);
    let soon = soon.take(NEAREST);
    let agreeing: Vec<_> = soon.clone().filter(|x| x.1 == *progress).map(|x| x.0).collect();
    let documents = agreeing.iter().map(|seen| seen.document).collect::<BTreeSet<_>>().len();
    let is_enough =
        documents >= FEWEST_DOCUMENTS && agreeing.len() as f64 >= LEAST_SHARE * soon.count() as f64;
    is_enough.then(|| (agreeing.iter().map(|seen| seen.statement).collect(), documents))
}
