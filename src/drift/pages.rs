//! Findings that need no statistics, because pages show them: a sentence was rewritten, the
//! first one came, or the last one went.

use std::collections::{BTreeMap, BTreeSet};

use super::gist::Gist;
use super::{Basis, Event, Kind, Mark};
use crate::Time;
use crate::id::DocumentId;
use crate::view::Statement;

/// A pair has appeared only if the store had been reading for this many days without it.
const SETTLING_DAYS: i64 = 28;

/// Rewritten pages are reported once they are this many, or a third of the pair's pages.
const ENOUGH_PAGES: usize = 3;

/// What sentences assert: the stems of their predicates, each with whether X stands first and
/// whether it is denied.
type Claims = BTreeSet<(u64, bool, bool)>;

fn claims(statements: &[Statement], places: &[usize]) -> Claims {
    let mut claims = Claims::new();
    for gist in places.iter().filter_map(|&at| Gist::of(&statements[at].snippet)) {
        // The passive says the same with the names the other way round.
        let (is_forward, is_negated) = (gist.is_forward() != gist.is_passive(), gist.is_negated());
        claims
            .extend(gist.predicate().iter().map(|word| (root(word.text), is_forward, is_negated)));
    }
    claims
}

/// A word without the endings by which tense and number differ.
fn root(word: &str) -> u64 {
    let bare = ["ing", "ed", "er", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|bare| bare.len() > 2));
    let bare = bare.unwrap_or(word);
    crate::id::hash(&bare.as_bytes()[..bare.len().min(5)])
}

fn pages(statements: &[Statement], places: impl IntoIterator<Item = usize>) -> usize {
    places.into_iter().map(|at| statements[at].last.document).collect::<BTreeSet<_>>().len()
}

/// The statements that stood just before `time`.
fn standing_before(statements: &[Statement], time: Time) -> impl Iterator<Item = usize> {
    let stood = move |said: &Statement| {
        said.from < Some(time) && said.last.validity.until().is_none_or(|until| until >= time)
    };
    (0..statements.len()).filter(move |&at| stood(&statements[at]))
}

/// Pages on which what was said gave way to something with no word of its predicate in common.
/// Edits that arrive at the same new wording are one change.
pub fn rewrites(statements: &[Statement]) -> Vec<Event> {
    let mut edits = BTreeMap::<(Time, DocumentId), [Vec<usize>; 2]>::new();
    for (at, said) in statements.iter().enumerate() {
        said.last
            .validity
            .until()
            .into_iter()
            .for_each(|until| edits.entry((until, said.last.document)).or_default()[0].push(at));
    }
    for (at, said) in statements.iter().enumerate() {
        said.from
            .and_then(|from| edits.get_mut(&(from, said.last.document)))
            .into_iter()
            .for_each(|edit| edit[1].push(at));
    }
    let mut changes = Vec::<(Event, Claims)>::new();
    for ((time, document), [gone, come]) in edits {
        let is_kept = |at: &usize| statements[*at].last.document == document && !gone.contains(at);
        let (old, new) = (claims(statements, &gone), claims(statements, &come));
        if old.is_empty() || new.is_empty() || !old.is_disjoint(&new) {
            continue;
        }
        // A page that said the new thing already, or still says the old, has not changed its mind.
        let kept = claims(
            statements,
            &standing_before(statements, time).filter(is_kept).collect::<Vec<_>>(),
        );
        if old.is_subset(&kept) || new.is_subset(&kept) {
            continue;
        }
        // A page that comes back to a wording makes a new change.
        let joins = |(event, said): &(Event, Claims)| {
            !said.is_disjoint(&new)
                && event.after.iter().all(|&at| statements[at].last.document != document)
        };
        match changes.iter_mut().rev().find(|change| joins(change)) {
            Some((event, said)) => {
                event.before.extend(gone);
                event.after.extend(come);
                said.extend(new);
            }
            None => {
                let earliest = gone
                    .iter()
                    .filter_map(|&at| statements[at].last.validity.from())
                    .max()
                    .unwrap_or(time);
                let mark = Mark { kind: Kind::Changed, time, earliest, latest: time };
                changes
                    .push((Event { mark, basis: Basis::Pages(1), before: gone, after: come }, new));
            }
        }
    }
    let weighed = changes.into_iter().filter_map(|(event, _)| {
        let (rewritten, all) = (
            pages(statements, event.after.clone()),
            pages(statements, standing_before(statements, event.mark.time)),
        );
        (rewritten >= ENOUGH_PAGES || 3 * rewritten >= all)
            .then_some(Event { basis: Basis::Pages(rewritten), ..event })
    });
    weighed.collect()
}

/// The times at which the number of standing statements leaves zero, or falls to it.
pub fn comings_and_goings(statements: &[Statement], first_day: Option<i64>) -> Vec<Event> {
    // Each spell is its statements and its end. Undated evidence may have stood at any time.
    let mut spells = Vec::<(Vec<usize>, Option<Time>)>::new();
    for (at, said) in statements.iter().enumerate() {
        let until = said.last.validity.until();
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
            let mark = Mark { kind: Kind::Appeared, time, earliest: time, latest: time };
            events.push(Event {
                mark,
                basis: Basis::Pages(pages(statements, after.clone())),
                before: Vec::new(),
                after,
            });
        }
        if let Some(time) = end {
            let earliest = members
                .iter()
                .filter_map(|&at| statements[at].last.validity.until())
                .min()
                .unwrap_or(time);
            let mark = Mark { kind: Kind::Withdrawn, time, earliest, latest: time };
            events.push(Event { mark, basis, before: members, after: Vec::new() });
        }
    }
    events
}
