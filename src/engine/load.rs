//! Gives empty workers the state that a view stands for.

use std::sync::Arc;

use super::dataflow::{Control, Saved};
use super::workers::Workers;
use crate::Watchlist;
use crate::id::{FeatureId, PairId};
use crate::table::{Table, Texts};
use crate::view::View;

/// One tick counts about this many sightings again, which bounds its memory.
const SIGHTINGS_A_TICK: usize = 40_000;

/// Hands each worker its part of saved `counts`, which it uses in place.
pub fn restore(workers: &mut Workers, view: &View, counts: &Table<FeatureId, PairId>) {
    let peers = workers.peers;
    workers.control(|worker| {
        Control::Load(Arc::new(Saved {
            evidence: view.evidence.part(worker, peers),
            texts: view.texts.clone(),
            dimensions: view.dimensions.part(worker, peers),
            counts: Some(counts.part(worker, peers)),
        }))
    });
}

/// Has the workers count the view's evidence again. Fails if they are lost meanwhile.
pub fn recount(workers: &mut Workers, view: &View) -> Option<()> {
    let (peers, ticks) = (workers.peers, view.evidence.size().div_ceil(SIGHTINGS_A_TICK));
    for tick in 0..ticks {
        workers.control(|worker| {
            let (part, parts, mut texts) = (worker * ticks + tick, peers * ticks, Vec::new());
            let evidence = view.evidence.part(part, parts);
            evidence.for_each(|_, sightings, _| {
                texts.extend(sightings.iter().map(|s| (s.text, view.texts.get(s.text), 1)));
            });
            let (texts, dimensions) = (Texts::of(texts), view.dimensions.part(part, parts));
            Control::Load(Arc::new(Saved { evidence, texts, dimensions, counts: None }))
        });
        drain(workers, 1)?;
    }
    Some(())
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

/// Tells the workers the watchlist before the current one, and then the current one.
pub fn watch(workers: &mut Workers, watchlists: &[Arc<Watchlist>; 2]) {
    for watchlist in watchlists {
        workers.control(|_| Control::Watch(watchlist.clone()));
    }
}

/// Waits until at most `ticks` are under way. What loading reports, the view has already.
pub fn drain(workers: &mut Workers, ticks: usize) -> Option<()> {
    while workers.under_way.len() > ticks {
        workers.collect()?;
    }
    Some(())
}
