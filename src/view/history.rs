//! What drift reads: the calendar of the whole store, the links to follow, and each one's history.
//!
//! Invariant: all of it follows from the view alone, not from the order in which it was written.

use relflow_core::id::PairId;
use relflow_core::settings::Counting;
use relflow_core::time::Time;
use relflow_core::validity::Validity;
use relflow_drift::{Calendar, History, Told};
use relflow_text::{Sighting, Standing, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::link_facts::{LinkFacts, Summed};
use super::snapshot::Snapshot;
use super::tables::View;

/// A claim that is more doubtful than this is no sign of when its fact held.
const LEAST_CONFIDENCE: f32 = 0.25;

/// What has been said of one link, in the link's own order.
pub struct LinkHistory {
    /// By time.
    pub statements: Vec<Statement>,
    /// The link's listed facts.
    pub facts: Vec<Summed>,
    /// Which statement claims which of those facts, by time.
    pub claims: Vec<Told>,
}

impl LinkHistory {
    /// The history of `link`, whose facts were `summed` by `facts`, as it was known then.
    pub fn of(facts: &LinkFacts<'_>, link: PairId, summed: Vec<Summed>) -> Self {
        let mut statements = facts.view.history(link);
        if let Some(end) = facts.end {
            cut(&mut statements, end);
        }
        let mut listed = summed;
        listed.retain(|fact| facts.is_listed(fact));
        let claims = told(&statements, &listed);
        Self { statements, facts: listed, claims }
    }

    /// What the detector reads.
    pub fn borrow(&self) -> History<'_> {
        History { statements: &self.statements, claims: &self.claims }
    }

    /// The order of `link` that reports use: the order that was given, or else the one that most
    /// sentences have, or else that of the first.
    pub fn usual_order(&self, link: PairId) -> PairId {
        // The three tests, in a tuple that compares them in that order.
        let preference = |pair: PairId| {
            let is_given = |statement: &&Statement| {
                statement.last.standing(pair) > statement.last.standing(pair.reverse())
            };
            let is_in_order =
                |statement: &Statement| statement.snippet.flipped == pair.is_reversed();
            let given = self.statements.iter().filter(is_given).count();
            let in_order = self.statements.iter().filter(|said| is_in_order(said)).count();
            (given, in_order, self.statements.first().map(is_in_order))
        };
        if preference(link) >= preference(link.reverse()) { link } else { link.reverse() }
    }
}

/// Makes `statements` what they were at `end`: none is later, and none has been edited away since.
fn cut(statements: &mut Vec<Statement>, end: Time) {
    statements.retain(|said| said.from.is_some_and(|from| from <= end));
    for said in statements {
        if said.last.validity.until() > Some(end) {
            said.last.validity = Validity::current(said.from);
        }
    }
}

fn told(statements: &[Statement], facts: &[Summed]) -> Vec<Told> {
    if facts.is_empty() {
        return Vec::new();
    }
    let key = |sighting: &Sighting| (sighting.document, sighting.text);
    let places: FxHashMap<_, _> = statements.iter().map(|said| key(&said.last)).zip(0..).collect();
    let mut all = Vec::new();
    for (fact, summed) in facts.iter().enumerate() {
        for (claim, _) in &summed.story.claims {
            let Some(&statement) = places.get(&key(&claim.sighting)) else { continue };
            let said: &Statement = &statements[statement];
            if let Some(time) = said.from.filter(|_| claim.confidence() >= LEAST_CONFIDENCE) {
                all.push(Told { time, statement, fact });
            }
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}

impl View {
    /// How many dated document versions there are, day by day, up to `end` if there is one.
    pub fn calendar(&self, end: Option<Time>) -> Calendar {
        let mut days = Vec::new();
        self.days.for_each(|day, _, count| days.push((day.number(), count[0] as u64)));
        days.retain(|&(day, _)| end.is_none_or(|end| day <= end.day()));
        Calendar::new(days)
    }
}

impl Snapshot {
    /// Whether drift follows `link`: it has dates, and is watched or has had the sentences that a
    /// discovered pair needs.
    pub fn follows(&self, link: PairId) -> bool {
        self.view
            .evidence
            .with_row(link, |sightings, _| is_followed(link, sightings, self.settings.counting))
    }
}

/// As [`Snapshot::follows`], for a link whose `sightings` are at hand.
pub fn is_followed(link: PairId, sightings: &[Sighting], counting: Counting) -> bool {
    let is_dated =
        |sighting: &Sighting| sighting.validity.from().or(sighting.validity.until()).is_some();
    if !sightings.iter().any(|sighting| is_dated(sighting) && !sighting.is_withheld()) {
        return false;
    }
    let is_watched =
        |pair| sightings.iter().any(|sighting| sighting.standing(pair) == Standing::Watched);
    if is_watched(link) || is_watched(link.reverse()) {
        return true;
    }
    let fewest = counting.min_snippets as usize;
    // Superseded sentences count too, so that a pair's withdrawal can be found.
    let mut texts = FxHashSet::default();
    sightings.len() >= fewest
        && sightings.iter().any(|sighting| texts.insert(sighting.text) && texts.len() >= fewest)
}
