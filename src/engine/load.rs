//! Gives empty workers the state that a view stands for.

use std::sync::Arc;

use relflow_core::id::TextId;
use relflow_core::table::Texts;

use relflow_text::Sighting;

use super::dataflow::{Control, Restored};
use super::workers::Workers;
use crate::records::NameRules;
use crate::view::{Counted, LinkTables, Snapshot, View};

/// One tick counts about this many sightings again, which bounds its memory.
const SIGHTINGS_A_TICK: usize = 40_000;

/// How the workers read. They need the previous rules too, to take back what those found.
pub struct Rules {
    previous: Arc<NameRules>,
    current: Arc<NameRules>,
}

impl Rules {
    /// Those of workers that have only ever read by `rules`.
    pub fn of(rules: &Arc<NameRules>) -> Self {
        Self { previous: rules.clone(), current: rules.clone() }
    }

    /// Makes `next` the current ones.
    pub fn advance(&mut self, next: Arc<NameRules>) {
        self.previous = std::mem::replace(&mut self.current, next);
    }
}

/// Hands each worker its `links` and its part of what was `counted`, which it uses in place.
pub fn restore(workers: &mut Workers, view: &View, links: &[LinkTables], counted: &Counted) {
    let peers = workers.peers;
    workers.load(|worker| {
        let (texts, readings) = (view.texts.clone(), view.readings.clone());
        let mut part = View {
            texts,
            readings,
            dimensions: view.dimensions.part(worker, peers),
            ..View::default()
        };
        part.set_links(&links[worker..=worker]);
        Control::Restore(Arc::new(Restored { view: part, counted: counted.part(worker, peers) }))
    });
}

/// Has the workers take in the view's links, and count them again. Fails if they are lost meanwhile.
pub fn recount(workers: &mut Workers, view: &View) -> Option<()> {
    let peers = workers.peers;
    let ticks = view.evidence.size().div_ceil(SIGHTINGS_A_TICK);
    for tick in 0..ticks {
        workers.load(|worker| {
            Control::Load(part_to_send(view, worker * ticks + tick, peers * ticks).into())
        });
        drain(workers, 1)?;
    }
    Some(())
}

/// One of the `parts` of the view, with only the texts and readings that it needs: it may be sent far.
fn part_to_send(view: &View, part: usize, parts: usize) -> View {
    let mut sent = View { dimensions: view.dimensions.part(part, parts), ..View::default() };
    sent.set_links(&[view.links().part(part, parts)]);
    let chosen = |all: &Texts<_>, id: fn(&Sighting) -> TextId| {
        let mut needed = Vec::new();
        sent.evidence.for_each(|_, sightings, counts| {
            needed.extend(
                sightings.iter().map(id).zip(counts).map(|(id, &count)| (id, all.bytes(id), count)),
            );
        });
        needed.retain(|(_, bytes, _)| !bytes.is_empty());
        Texts::of(needed)
    };
    let texts = chosen(&view.texts, |sighting| sighting.text);
    let readings = chosen(&view.readings, |sighting| sighting.sentence);
    View { texts, readings, ..sent }
}

/// Has the workers rebuild the walk from the view's clicks.
pub fn clicks(workers: &mut Workers, view: &View) {
    let peers = workers.peers;
    workers.load(|worker| {
        let mut rows = Vec::new();
        view.clicks.edges.part(worker, peers).for_each(|query, edges, _| {
            rows.extend(edges.iter().map(|edge| (edge.document, query, edge.clicks)));
        });
        Control::Clicks(rows.into())
    });
}

/// Tells the workers how to read: what is read already, the fact model, the joins, the previous
/// rules, and the current ones.
pub fn reading(workers: &mut Workers, rules: &Rules, snapshot: &Snapshot) {
    let peers = workers.peers;
    workers.load(|worker| Control::Readings(snapshot.view.readings.covering(worker, peers)));
    workers.load(|_| Control::Model(snapshot.generation.facts.clone()));
    workers.load(|_| Control::Join(snapshot.view.names.joins.clone()));
    for rules in [&rules.previous, &rules.current] {
        workers.load(|_| Control::Watch(rules.clone()));
    }
}

/// Waits until at most `ticks` are under way. What loading reports, the view has already.
pub fn drain(workers: &mut Workers, ticks: usize) -> Option<()> {
    while workers.under_way.len() > ticks {
        workers.collect()?;
    }
    Some(())
}
