//! From sightings to the snippets that count, whose readings are a part of their pair's vector.
//!
//! In batch terms: a pair has one snippet for each sequence of words, the least, so that arrival
//! order plays no part. A watched pair always counts, and a discovered one while it has enough.
//!
//! Invariant: a change reads the sightings with its wording words, and of the others only as many as
//! it takes to know whether the pair counts.

use std::rc::Rc;

use differential_dataflow::consolidation::consolidate;
use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_core::settings::Counting;
use relflow_core::table::{Table, TableBuilder, Texts};
use relflow_reading::{Coordinates, PairReading, pair_bytes};
use relflow_text::{Snippet, Standing};

use super::input::Control;
use super::links::Links;
use super::tick::{Reports, Stream, is_loading, reporting};
use crate::view::Wording;

/// The snippets that come (+1) or go (-1) in one tick, pair by pair.
pub type Snippets = Rc<Vec<(PairId, Snippet, i32)>>;

/// Wordings in ascending order, with their counts.
type Row = [(Wording, i32)];

/// The snippets of the pairs that count.
pub fn snippets<'s>(
    links: Stream<'s, Rc<Links>>,
    controls: Stream<'s, Control>,
    counting: Counting,
) -> (Stream<'s, Snippets>, Reports<'s>) {
    // For each link, its current sightings.
    let mut wordings = Table::default();
    reporting("Distinct", links, controls, move |tick, links, controls, report| {
        match &controls[..] {
            [Control::Restore(restored)] => wordings = restored.counted.wordings.clone(),
            [Control::Dump { .. }] => report.counted.wordings = wordings.clone(),
            _ => {}
        }
        let Some(links) = links.first().filter(|links| links.change.evidence.size() > 0) else {
            return Vec::new();
        };
        let change = current_wordings(links);
        let mut comparison = Comparison {
            past: &wordings,
            texts: &links.all.texts,
            readings: (counting.counts_readings() && !is_loading(tick))
                .then_some(&links.all.readings),
            needed: counting.min_snippets as usize,
            vectors: TableBuilder::default(),
        };
        let mut snippets = Vec::new();
        let mut row = Vec::new();
        change.for_each(|link, changed, counts| {
            row.clear();
            row.extend(changed.iter().copied().zip(counts.iter().copied()));
            comparison.of_link(link, &row, &mut |pair, snippet, sign| {
                snippets.push((pair, snippet, sign))
            });
        });
        report.change.vectors = comparison.vectors.finish();
        wordings.add(&change);

        report.work = change.size();
        if !is_loading(tick) {
            report.change.snippets =
                snippets.iter().map(|&(pair, _, sign)| (pair, 0, sign)).collect();
            report.turnover = snippets.len() as u64;
        }
        vec![Rc::new(snippets)]
    })
}

/// The change to the sightings in current versions.
fn current_wordings(Links { change, all }: &Links) -> Table<PairId, Wording> {
    let mut wordings = TableBuilder::default();
    change.evidence.for_each(|link, sightings, counts| {
        for (sighting, &count) in sightings.iter().zip(counts) {
            if sighting.validity.is_current() {
                let snippet = sighting.snippet(link, all.texts.get(sighting.text).into());
                wordings.push(link, Wording::new(link, sighting, &snippet), count);
            }
        }
    });
    wordings.finish()
}

/// Compares links before and after a change.
struct Comparison<'a> {
    past: &'a Table<PairId, Wording>,
    /// The text of every wording, old or new.
    texts: &'a Texts<TextId>,
    /// How many distinct snippets a discovered pair needs.
    needed: usize,
    /// The readings, if they count, and the change that they make to the vectors.
    readings: Option<&'a Texts<TextId>>,
    vectors: TableBuilder<PairId, FeatureId>,
}

impl Comparison<'_> {
    fn of_link(
        &mut self,
        link: PairId,
        changes: &Row,
        give: &mut impl FnMut(PairId, Snippet, i32),
    ) {
        let is_new = self.past.row_size(link) == 0;
        let mut before = Vec::new();
        for same in by_words(changes).filter(|_| !is_new) {
            self.past.read_range(link, &same[0].0.alike(), &mut before);
        }
        let mut after = [&before, changes].concat();
        consolidate(&mut after);

        for pair in [link, link.reverse()] {
            if changes.iter().all(|(wording, _)| wording.standing(pair) == Standing::Uncounted) {
                continue;
            }
            let others = if is_new { Vec::new() } else { self.enough_others(pair, changes) };
            let is_enough =
                |row: &Row| self.support(pair, row) + self.support(pair, &others) >= self.needed;
            let (was_counted, is_counted) = (is_enough(&before), is_enough(&after));
            let mut chosen = Vec::new();
            for (row, sign, is_wanted) in [
                (&before, -1, was_counted),
                (&after, 1, is_counted),
                // When the pair crosses the threshold, the others were too few to be cut short.
                (&others, if is_counted { 1 } else { -1 }, was_counted != is_counted),
            ] {
                let least =
                    by_words(row).filter(|_| is_wanted).filter_map(|same| self.least(pair, same));
                chosen.extend(least.map(|wording| (wording, sign)));
            }
            self.add_readings(pair, &chosen);
            let mut snippets: Vec<_> = chosen
                .into_iter()
                .map(|(wording, sign)| (wording.snippet(pair, self.texts.get(wording.text)), sign))
                .collect();
            // A snippet that stands for its words before and after has not changed.
            if was_counted && is_counted && !before.is_empty() {
                consolidate(&mut snippets);
            }
            for (snippet, sign) in snippets {
                give(pair, snippet, sign);
            }
        }
    }

    fn add_readings(&mut self, pair: PairId, chosen: &Row) {
        let Some(readings) = self.readings.filter(|_| !chosen.is_empty()) else { return };
        let mut sum = Coordinates::default();
        for (wording, sign) in chosen {
            let bytes = pair_bytes(readings.bytes(wording.sentence), wording.slot());
            sum.add(&PairReading::of(bytes).flipped_if(wording.is_flipped(pair)), *sign);
        }
        sum.entries().for_each(|(dimension, value)| self.vectors.push(pair, dimension, value));
    }

    /// The sightings of `pair` with other words than the `changes`. Reading stops once they alone
    /// make the pair count.
    fn enough_others(&self, pair: PairId, changes: &Row) -> Vec<(Wording, i32)> {
        let mut others: Vec<(Wording, i32)> = Vec::new();
        let mut support = 0;
        self.past.read_row(pair.link(), &mut Vec::new(), |&wording, count| {
            let is_changed = changes
                .binary_search_by_key(&wording.words(), |(wording, _)| wording.words())
                .is_ok();
            if count != 0 && !is_changed && wording.standing(pair) != Standing::Uncounted {
                let is_another =
                    others.last().is_none_or(|(last, _)| last.words() != wording.words());
                let is_watched = wording.standing(pair) == Standing::Watched;
                support += if is_watched { self.needed } else { usize::from(is_another) };
                others.push((wording, count));
            }
            support < self.needed
        });
        others
    }

    /// How many distinct snippets `row` has for `pair`. A watched one is worth all that are needed.
    fn support(&self, pair: PairId, row: &Row) -> usize {
        let worth = |same: &Row| match same.iter().map(|(wording, _)| wording.standing(pair)).max()
        {
            Some(Standing::Watched) => self.needed,
            Some(Standing::Discovered) => 1,
            _ => 0,
        };
        by_words(row).map(worth).sum()
    }

    /// The one that stands for `same`, which share their words, if any counts for `pair`.
    fn least(&self, pair: PairId, same: &Row) -> Option<Wording> {
        let counted = same.iter().map(|&(wording, _)| wording);
        let counted = counted.filter(|wording| wording.standing(pair) != Standing::Uncounted);
        counted.min_by_key(|one| (self.texts.get(one.text), one.sentence, one.slot()))
    }
}

fn by_words(row: &Row) -> impl Iterator<Item = &Row> {
    row.chunk_by(|(one, _), (other, _)| one.words() == other.words())
}
