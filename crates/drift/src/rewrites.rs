//! Changes that need no statistics, because a page shows them: its sentence was rewritten.
//!
//! Invariant: only a dated edit that both drops a claim and makes a new one counts, and a page
//! counts once in a change.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::DocumentId;
use relflow_core::time::{DAY, Time};
use relflow_text::Statement;

use crate::claims::Assertions;
use crate::event::{Basis, DriftKind, Event, Mark};
use crate::presence::end_of;

/// Rewritten pages are reported once they are this many, or a third of the pair's pages.
const ENOUGH_PAGES: usize = 3;

/// Edits this close in time are one change, whatever their new wording.
const EPISODE: i64 = 35 * DAY;

/// What one version of a page did, as places among the statements.
#[derive(Default)]
struct Edit {
    removed: Vec<usize>,
    added: Vec<usize>,
}

/// An edit in which a page dropped what it said and said something else.
struct Replacement {
    document: DocumentId,
    time: Time,
    edit: Edit,
    /// What the added statements claim.
    claims: Assertions,
}

/// The replacements of several pages that tell of one change.
struct Change {
    mark: Mark,
    edit: Edit,
    claims: Assertions,
    pages: BTreeSet<DocumentId>,
}

impl Change {
    fn new(Replacement { document, time, edit, claims }: Replacement, all: &[Statement]) -> Self {
        // The change came after the last version that is known to have said the old thing.
        let last_said = edit.removed.iter().filter_map(|&at| all[at].last.validity.from()).max();
        let earliest = last_said.unwrap_or(time);
        let mark = Mark { kind: DriftKind::Changed, time, earliest, latest: time };
        Self { mark, edit, claims, pages: [document].into() }
    }

    /// Whether `next`, which is no earlier, is another page catching up with this change.
    fn includes(&self, next: &Replacement) -> bool {
        let is_soon = next.time.0 - self.mark.time.0 <= EPISODE;
        !self.pages.contains(&next.document) && (is_soon || self.claims.agree_with(&next.claims))
    }

    fn add(&mut self, next: Replacement) {
        self.edit.removed.extend(next.edit.removed);
        self.edit.added.extend(next.edit.added);
        self.claims.extend(next.claims);
        self.pages.insert(next.document);
    }

    /// Whether [enough](ENOUGH_PAGES) pages were rewritten.
    fn is_widespread(&self, statements: &[Statement]) -> bool {
        if self.pages.len() >= ENOUGH_PAGES {
            return true;
        }
        let time = self.mark.time;
        let earlier = &statements[..statements.partition_point(|said| said.from < Some(time))];
        let mut standing_pages = BTreeSet::new();
        // The latest are the likeliest to be standing, so this order stops soonest.
        for said in earlier.iter().rev().filter(|said| stood_before(said, time)) {
            standing_pages.insert(said.last.document);
            if standing_pages.len() > 3 * self.pages.len() {
                return false;
            }
        }
        true
    }

    fn into_event(self) -> Event {
        let basis = Basis::Pages(self.pages.len());
        Event::new(self.mark, basis, self.edit.removed, self.edit.added)
    }
}

/// Whether `said` stood right up to `time`.
fn stood_before(said: &Statement, time: Time) -> bool {
    said.from < Some(time) && end_of(said).is_none_or(|end| end >= time)
}

/// Every edit, by page and then by time.
fn edits(statements: &[Statement]) -> BTreeMap<(DocumentId, Option<Time>), Edit> {
    let mut edits = BTreeMap::<_, Edit>::new();
    for (at, said) in statements.iter().enumerate() {
        let document = said.last.document;
        edits.entry((document, said.from)).or_default().added.push(at);
        if let Some(end) = end_of(said) {
            edits.entry((document, Some(end))).or_default().removed.push(at);
        }
    }
    edits
}

/// The replacements among the edits, by time.
fn replacements(statements: &[Statement]) -> Vec<Replacement> {
    let mut found = Vec::new();
    // What the page of the present edit says besides.
    let mut standing = Vec::<usize>::new();
    for ((document, time), Edit { mut removed, mut added }) in edits(statements) {
        standing.retain(|&at| statements[at].last.document == document && !removed.contains(&at));
        // A statement that began and ended at one time never stood.
        added.retain(|at| !removed.contains(at));
        // One that an undated version dropped was not dropped by this edit.
        removed.retain(|&at| statements[at].last.validity.until().is_some());
        if let Some(time) = time
            && !removed.is_empty()
            && !added.is_empty()
        {
            let old = Assertions::of(statements, &removed);
            let new = Assertions::of(statements, &added);
            let kept = Assertions::of(statements, &standing);
            // A page that said the new thing already, or still says the old, shows no change.
            if old.go_beyond([&new, &kept]) && new.go_beyond([&old, &kept]) {
                let edit = Edit { removed, added: added.clone() };
                found.push(Replacement { document, time, edit, claims: new });
            }
        }
        standing.extend(added);
    }
    found.sort_by_key(|replacement| replacement.time);
    found
}

/// Pages on which what was said gave way to something else. Edits of different pages that come
/// close in time, or one after another to the same wording, are one change.
pub fn rewrites(statements: &[Statement]) -> Vec<Event> {
    let mut changes = Vec::<Change>::new();
    for replacement in replacements(statements) {
        match changes.last_mut() {
            Some(change) if change.includes(&replacement) => change.add(replacement),
            _ => changes.push(Change::new(replacement, statements)),
        }
    }
    changes.retain(|change| change.is_widespread(statements));
    changes.into_iter().map(Change::into_event).collect()
}
