//! The click dataflow: from clicks to each query's positives, which are the queries that a walk
//! from it to a clicked document and back most likely reaches.
//!
//! Invariant: the walk uses only edges whose clicks add up to more than zero.

use differential_dataflow::VecCollection;
use differential_dataflow::operators::CountTotal;
use relflow_clicks::{Page, Step, positives};
use relflow_core::id::TextId;
use timely::dataflow::StreamVec;

use super::input::Control;
use super::local::{Collection, Tick};
use super::operators::expand;

/// (document, (query, clicks)).
pub type Edges<'s> = Collection<'s, (TextId, (TextId, i64))>;

/// (document, query), once for each click.
pub fn clicks(
    controls: StreamVec<'_, Tick, Control>,
) -> VecCollection<'_, Tick, (TextId, TextId), i64> {
    expand(controls, "Clicks", |control, give| {
        if let Control::Clicks { rows, .. } = control {
            for &(document, query, clicks) in rows.iter() {
                give((document, query), clicks);
            }
        }
    })
}

/// The sum of the clicks of each query on each document, unless that is zero.
pub fn edges(clicks: VecCollection<'_, Tick, (TextId, TextId), i64>) -> Edges<'_> {
    clicks.count_total_core::<i32>().map(|((document, query), clicks)| (document, (query, clicks)))
}

/// (query, positive) for the likeliest ends of the two-step walk.
///
/// A document's queries are one record, so the join has a record for each edge, not for each path.
pub fn walk(edges: Edges<'_>) -> Collection<'_, (TextId, Step)> {
    // Corrections are negative clicks, and can take a sum below zero.
    let edges = edges.filter(|(_, (_, clicks))| *clicks > 0);
    let pages = edges.clone().reduce(|&document, queries, page| {
        let queries = queries.iter().map(|(query, _)| **query).collect();
        page.push((Page::new(document, queries), 1));
    });
    let paths = edges.join_core(pages.arrange_by_key(), |_, &(query, clicks), page: &Page| {
        Some((query, (page.clone(), clicks)))
    });
    paths.reduce(|&query, pages: &[(&(Page, i64), i32)], steps| {
        let pages = pages.iter().map(|((page, clicks), _)| (page, *clicks));
        steps.extend(positives(query, pages).into_iter().map(|step| (step, 1)));
    })
}
