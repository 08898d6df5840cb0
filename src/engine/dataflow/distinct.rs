//! From sightings to the snippets that count.
//!
//! In batch terms: a pair has one snippet for each sequence of words, the least, so that arrival
//! order plays no part. A watched pair always counts, and a discovered one while it has enough.
//!
//! Invariant: a change reads the sightings with its own words, and of the others only as many as
//! it takes to know whether the pair counts.

use std::rc::Rc;
use std::sync::Arc;

use differential_dataflow::AsCollection;
use differential_dataflow::consolidation::consolidate;
use relflow_core::id::{Id, PairId, TextId};
use relflow_core::table::{Table, Texts};
use relflow_text::{Snippet, Standing};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;

use super::local::{Collection, Local, Sighted, Tick};
use crate::view::Wording;

/// Current sightings by their link, each with its snippet's text.
pub type Sightings<'s> = Collection<'s, (PairId, Wording, Arc<str>)>;

/// Wordings in ascending order, with their counts.
type Row = [(Wording, i32)];

/// The snippets of the pairs that count.
pub fn distinct<'s>(
    sightings: Sightings<'s>,
    local: &Rc<Local>,
) -> Collection<'s, (PairId, Snippet)> {
    let local = local.clone();
    let peers = sightings.scope().peers();
    let owner =
        Exchange::new(move |((link, ..), ..): &((PairId, Wording, Arc<str>), Tick, i32)| {
            link.part(peers) as u64
        });
    let mut wordings = Vec::new();
    let mut texts = Vec::new();
    // The right to give results in the tick that the changes belong to.
    let mut held = None;
    let snippets = sightings.inner.unary_frontier::<CapacityContainerBuilder<Vec<_>>, _, _, _>(
        owner,
        "Distinct",
        |_, _| {
            move |(input, frontier), output| {
                input.for_each(|capability, updates| {
                    held = Some(capability.retain_stamp(0));
                    for ((link, wording, text), _, count) in updates.drain(..) {
                        wordings.push((link, wording, count));
                        texts.push((wording.text, text, count));
                    }
                });
                let Some(held) = held.take_if(|held| !frontier.less_equal(held[0].time())) else {
                    return;
                };
                let tick = *held[0].time();
                let mut session = output.session(&held[0]);
                let change = Table::of(std::mem::take(&mut wordings));
                local.count_work(change.size());
                let texts = std::mem::take(&mut texts);
                let needed = local.counting.min_snippets as usize;
                absorb(
                    &mut local.sighted.borrow_mut(),
                    &change,
                    texts,
                    needed,
                    |pair, snippet, sign| {
                        session.give(((pair, snippet), tick, sign));
                    },
                );
            }
        },
    );
    snippets.as_collection()
}

/// Adds one tick's `change` to `sighted`, and gives the snippets that come or go with it.
fn absorb(
    sighted: &mut Sighted,
    change: &Table<PairId, Wording>,
    texts: Vec<(TextId, Arc<str>, i32)>,
    needed: usize,
    mut give: impl FnMut(PairId, Snippet, i32),
) {
    let arrived = Texts::of(texts);
    let comparison = Comparison {
        past: &sighted.wordings,
        texts: [&arrived, &sighted.texts, &sighted.saved_texts],
        needed,
    };
    let mut changes = Vec::new();
    change.for_each(|link, wordings, counts| {
        changes.clear();
        changes.extend(wordings.iter().copied().zip(counts.iter().copied()));
        comparison.of_link(link, &changes, &mut give);
    });
    sighted.wordings.add(change);
    sighted.texts.add(&arrived);
}

/// Compares links before and after a change.
struct Comparison<'a> {
    past: &'a Table<PairId, Wording>,
    /// Between them they have the text of every wording, old or new.
    texts: [&'a Texts<TextId>; 3],
    /// How many distinct snippets a discovered pair needs.
    needed: usize,
}

impl Comparison<'_> {
    fn of_link(&self, link: PairId, changes: &Row, give: &mut impl FnMut(PairId, Snippet, i32)) {
        let is_new = self.past.row_size(link) == 0;
        let mut before = Vec::new();
        for same in by_words(changes).filter(|_| !is_new) {
            self.past.read_range(link, &same[0].0.alike(), &mut before);
        }
        let mut after = [&before, changes].concat();
        consolidate(&mut after);

        for pair in [link, link.reverse()] {
            if changes.iter().all(|(own, _)| own.standing(pair) == Standing::Uncounted) {
                continue;
            }
            let others = if is_new { Vec::new() } else { self.enough_others(pair, changes) };
            let counts =
                |row: &Row| self.support(pair, row) + self.support(pair, &others) >= self.needed;
            let (counted, counts) = (counts(&before), counts(&after));
            let mut chosen = Vec::new();
            for (row, sign, is_wanted) in [
                (&before, -1, counted),
                (&after, 1, counts),
                // When the pair crosses the threshold, the others were too few to be cut short.
                (&others, if counts { 1 } else { -1 }, counted != counts),
            ] {
                let least =
                    by_words(row).filter(|_| is_wanted).filter_map(|same| self.least(pair, same));
                chosen.extend(least.map(|wording| (wording, sign)));
            }
            let mut snippets: Vec<_> = chosen
                .into_iter()
                .map(|(wording, sign)| (wording.snippet(pair, self.text(wording.text)), sign))
                .collect();
            // A snippet that stands for its words before and after has not changed.
            if counted && counts && !before.is_empty() {
                consolidate(&mut snippets);
            }
            for (snippet, sign) in snippets {
                give(pair, snippet, sign);
            }
        }
    }

    /// The sightings for `pair` whose words no change has: all, or so many that it counts anyway.
    fn enough_others(&self, pair: PairId, changes: &Row) -> Vec<(Wording, i32)> {
        let mut others: Vec<(Wording, i32)> = Vec::new();
        let mut support = 0;
        self.past.read_row(pair.link(), &mut Vec::new(), |&own, count| {
            let is_changed =
                changes.binary_search_by_key(&own.words(), |(own, _)| own.words()).is_ok();
            if count != 0 && !is_changed && own.standing(pair) != Standing::Uncounted {
                let is_another = others.last().is_none_or(|(last, _)| last.words() != own.words());
                let is_watched = own.standing(pair) == Standing::Watched;
                support += if is_watched { self.needed } else { usize::from(is_another) };
                others.push((own, count));
            }
            support < self.needed
        });
        others
    }

    /// How many distinct snippets `row` has for `pair`. A watched one is worth all that are needed.
    fn support(&self, pair: PairId, row: &Row) -> usize {
        let worth = |same: &Row| match same.iter().map(|(own, _)| own.standing(pair)).max() {
            Some(Standing::Watched) => self.needed,
            Some(Standing::Discovered) => 1,
            _ => 0,
        };
        by_words(row).map(worth).sum()
    }

    /// The one that stands for `same`, which share their words, if any counts for `pair`.
    fn least(&self, pair: PairId, same: &Row) -> Option<Wording> {
        let counted = same.iter().map(|&(own, _)| own);
        let counted = counted.filter(|own| own.standing(pair) != Standing::Uncounted);
        counted.min_by(|one, other| self.text(one.text).cmp(self.text(other.text)))
    }

    fn text(&self, id: TextId) -> &str {
        self.texts.iter().map(|texts| texts.get(id)).find(|text| !text.is_empty()).unwrap_or("")
    }
}

fn by_words(row: &Row) -> impl Iterator<Item = &Row> {
    row.chunk_by(|(one, _), (other, _)| one.words() == other.words())
}
