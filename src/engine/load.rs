//! Gives empty workers the state that a view stands for.

use std::sync::Arc;

use relflow_core::table::Texts;
use relflow_facts::FactModel;

use super::dataflow::{Control, Restored, Saved};
use super::workers::Workers;
use crate::records::NameRules;
use crate::view::{Counted, View};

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

/// Hands each worker its part of what was `counted`, which it uses in place.
pub fn restore(workers: &mut Workers, view: &View, counted: &Counted) {
    let peers = workers.peers;
    workers.control(|worker| {
        Control::Restore(Arc::new(Restored {
            counted: counted.part(worker, peers),
            texts: view.texts.clone(),
            dimensions: view.dimensions.part(worker, peers),
        }))
    });
}

/// Has the workers count the view's evidence again. Fails if they are lost meanwhile.
pub fn recount(workers: &mut Workers, view: &View) -> Option<()> {
    let peers = workers.peers;
    let ticks = view.evidence.size().div_ceil(SIGHTINGS_A_TICK);
    for tick in 0..ticks {
        workers.control(|worker| {
            Control::Load(uncounted(view, worker * ticks + tick, peers * ticks).into())
        });
        drain(workers, 1)?;
    }
    Some(())
}

/// One of so many `parts` of the view, with only the texts that it needs: it may be sent far.
fn uncounted(view: &View, part: usize, parts: usize) -> Saved {
    let evidence = view.evidence.part(part, parts);
    let mut texts = Vec::new();
    evidence.for_each(|_, sightings, _| {
        texts.extend(
            sightings.iter().map(|sighting| (sighting.text, view.texts.get(sighting.text), 1)),
        );
    });
    Saved { evidence, texts: Texts::of(texts), dimensions: view.dimensions.part(part, parts) }
}

/// Has the workers rebuild the walk from the view's clicks.
pub fn clicks(workers: &mut Workers, view: &View) {
    let peers = workers.peers;
    workers.control(|worker| {
        let mut rows = Vec::new();
        view.clicks.edges.part(worker, peers).for_each(|query, edges, _| {
            rows.extend(edges.iter().map(|edge| (edge.document, query, edge.clicks)));
        });
        Control::Clicks { rows: rows.into(), are_saved: true }
    });
}

/// Tells the workers how to read: the fact model, the previous rules, and the current ones.
pub fn reading(workers: &mut Workers, rules: &Rules, facts: &Arc<FactModel>) {
    workers.control(|_| Control::ReadClaims(facts.clone()));
    for own in [&rules.previous, &rules.current] {
        workers.control(|_| Control::Watch(own.clone()));
    }
}

/// Waits until at most `ticks` are under way. What loading reports, the view has already.
pub fn drain(workers: &mut Workers, ticks: usize) -> Option<()> {
    while workers.under_way.len() > ticks {
        workers.collect()?;
    }
    Some(())
}
