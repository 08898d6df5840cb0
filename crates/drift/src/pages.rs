//! Findings that need no statistics, because pages show them: a sentence was rewritten, the
//! first one came, or the last one went.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::DocumentId;
use relflow_core::time::Time;
use relflow_text::Statement;

use crate::gist::Gist;
use crate::{Basis, DriftKind, Event, Mark};

/// A pair has appeared only if the store had been reading for this many days without it.
const SETTLING_DAYS: i64 = 28;

/// Rewritten pages are reported once they are this many, or a third of the pair's pages.
const ENOUGH_PAGES: usize = 3;

/// Edits this close in time are one change, whatever their new wording.
const EPISODE: i64 = 35 * relflow_core::time::DAY;

/// A word of a predicate: its root, whether X is the one that acts, and whether it is denied.
type Claim = (u64, bool, bool);

/// What some sentences assert.
#[derive(Default)]
struct Claims {
    all: BTreeSet<Claim>,
    /// Those of each predicate's first and last word, one of which is its verb or head noun.
    heads: BTreeSet<Claim>,
}

impl Claims {
    fn of(statements: &[Statement], places: &[usize]) -> Self {
        let mut claims = Self::default();
        for gist in places.iter().filter_map(|&at| Gist::of(&statements[at].snippet)) {
            // The passive says the same with the names the other way round.
            let is_forward = gist.is_forward() != gist.is_passive();
            let is_negated = gist.is_negated();
            let words = gist.predicate().into_iter().filter(|word| {
                !word.text.ends_with("ly") || word.text.ends_with("pply") || word.text == "ally"
            });
            let own: Vec<_> = words.map(|word| (root(word.text), is_forward, is_negated)).collect();
            claims.heads.extend(own.first().into_iter().chain(own.last()));
            claims.all.extend(own);
        }
        claims
    }

    /// Whether these say something that none of `others` do.
    fn go_beyond(&self, others: [&Self; 2]) -> bool {
        self.heads.iter().any(|claim| others.iter().all(|other| !other.all.contains(claim)))
    }
}

/// A word without the endings by which tense and number differ.
fn root(word: &str) -> u64 {
    const IRREGULAR: &str = "bought buy sold sell led lead ran run held hold won win took take left leave fought fight met meet made make built build";
    let mut verbs = IRREGULAR.split(' ').step_by(2).zip(IRREGULAR.split(' ').skip(1).step_by(2));
    let word = verbs.find(|verb| verb.0 == word).map_or(word, |verb| verb.1);
    let bare = ["ing", "ed", "er", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|bare| bare.len() > 2));
    let bare = bare.unwrap_or(word);
    relflow_core::id::hash(&bare.as_bytes()[..bare.len().min(5)])
}

fn pages(statements: &[Statement], places: impl IntoIterator<Item = usize>) -> usize {
    places.into_iter().map(|at| statements[at].last.document).collect::<BTreeSet<_>>().len()
}

/// When a statement ended, if it has. One that an undated version replaced is not known to have
/// outlasted its last dated one.
fn end(said: &Statement) -> Option<Time> {
    let validity = said.last.validity;
    validity.until().or(validity.from()).filter(|_| !validity.is_current())
}

fn stood_before(said: &Statement, time: Time) -> bool {
    said.from < Some(time) && end(said).is_none_or(|end| end >= time)
}

/// The edits, by time, in which a page dropped what it said and said something else: each with
/// the statements that went and came, and what the new ones claim.
fn replacements(statements: &[Statement]) -> Vec<(Time, [Vec<usize>; 2], Claims)> {
    let mut edits = BTreeMap::<(DocumentId, Option<Time>), [Vec<usize>; 2]>::new();
    for (at, said) in statements.iter().enumerate() {
        edits.entry((said.last.document, said.from)).or_default()[1].push(at);
        end(said)
            .into_iter()
            .for_each(|end| edits.entry((said.last.document, Some(end))).or_default()[0].push(at));
    }
    let (mut found, mut standing) = (Vec::new(), Vec::<usize>::new());
    for ((document, time), [mut gone, mut come]) in edits {
        standing.retain(|&at| statements[at].last.document == document && !gone.contains(&at));
        come.retain(|at| !gone.contains(at));
        gone.retain(|&at| statements[at].last.validity.until().is_some());
        if let Some(time) = time.filter(|_| !gone.is_empty() && !come.is_empty()) {
            // A page that said the new thing already, or still says the old, has not changed its mind.
            let [old, new, kept] =
                [&gone, &come, &standing].map(|places| Claims::of(statements, places));
            if old.go_beyond([&new, &kept]) && new.go_beyond([&old, &kept]) {
                found.push((time, [gone, come.clone()], new));
            }
        }
        standing.extend(come);
    }
    found.sort_by_key(|edit| edit.0);
    found
}

/// Pages on which what was said gave way to something else. Edits of different pages that come
/// close in time, or one after another to the same wording, are one change.
pub fn rewrites(statements: &[Statement]) -> Vec<Event> {
    let mut changes = Vec::<(Event, Claims, BTreeSet<DocumentId>)>::new();
    for (time, [gone, come], new) in replacements(statements) {
        let document = statements[come[0]].last.document;
        match changes.last_mut() {
            Some((event, said, edited))
                if !edited.contains(&document)
                    && (time.0 - event.mark.time.0 <= EPISODE
                        || !said.heads.is_disjoint(&new.heads)) =>
            {
                event.before.extend(gone);
                event.after.extend(come);
                said.heads.extend(new.heads);
                edited.insert(document);
            }
            _ => {
                let earliest = gone
                    .iter()
                    .filter_map(|&at| statements[at].last.validity.from())
                    .max()
                    .unwrap_or(time);
                let mark = Mark { kind: DriftKind::Changed, time, earliest, latest: time };
                changes.push((
                    Event { mark, basis: Basis::Pages(1), before: gone, after: come },
                    new,
                    [document].into(),
                ));
            }
        }
    }
    let is_enough = |event: &Event, edited: usize| {
        let mut standing = BTreeSet::new();
        let earlier =
            &statements[..statements.partition_point(|said| said.from < Some(event.mark.time))];
        let mut documents = earlier
            .iter()
            .rev()
            .filter(|said| stood_before(said, event.mark.time))
            .map(|said| said.last.document);
        edited >= ENOUGH_PAGES
            || documents.all(|document| !standing.insert(document) || standing.len() <= 3 * edited)
    };
    let enough = changes.into_iter().filter(|(event, _, edited)| is_enough(event, edited.len()));
    enough.map(|(event, _, edited)| Event { basis: Basis::Pages(edited.len()), ..event }).collect()
}

/// The times at which the number of standing statements leaves zero, or falls to it.
pub fn comings_and_goings(statements: &[Statement], first_day: Option<i64>) -> Vec<Event> {
    // Each spell is its statements and its end. Undated evidence may have stood at any time.
    let mut spells = Vec::<(Vec<usize>, Option<Time>)>::new();
    for (at, said) in statements.iter().enumerate() {
        let until = end(said);
        match spells.last_mut() {
            Some((members, end)) if end.is_none() || said.from <= *end => {
                members.push(at);
                *end = end.zip(until).map(|(one, other)| one.max(other));
            }
            _ => spells.push((vec![at], until)),
        }
    }
    let mut events = Vec::new();
    for (number, (members, end)) in spells.into_iter().enumerate() {
        let basis = Basis::Pages(pages(statements, members.clone()));
        let is_late = |time: &Time| {
            number > 0 || first_day.is_some_and(|first| time.day() >= first + SETTLING_DAYS)
        };
        if let Some(time) = statements[members[0]].from.filter(is_late) {
            let is_early = |at: &usize| {
                statements[*at].from.is_some_and(|from| from.day() < time.day() + SETTLING_DAYS)
            };
            let after: Vec<_> = members.iter().copied().filter(is_early).collect();
            let mark = Mark { kind: DriftKind::Appeared, time, earliest: time, latest: time };
            events.push(Event {
                mark,
                basis: Basis::Pages(pages(statements, after.clone())),
                before: Vec::new(),
                after,
            });
        }
        // An undated deletion gives no time to report.
        let is_dated = |time: &Time| {
            members.iter().any(|&at| statements[at].last.validity.until() == Some(*time))
        };
        if let Some(time) = end.filter(is_dated) {
            let earliest = members
                .iter()
                .filter_map(|&at| statements[at].last.validity.until())
                .min()
                .unwrap_or(time);
            let mark = Mark { kind: DriftKind::Withdrawn, time, earliest, latest: time };
            events.push(Event { mark, basis, before: members, after: Vec::new() });
        }
    }
    events
}
