//! The click dataflow: from clicks to each query's positives, which are the queries that a walk
//! from it to a clicked document and back most likely reaches.
//!
//! Invariant: the walk uses only edges whose clicks add up to more than zero.

use differential_dataflow::operators::CountTotal;
use differential_dataflow::{AsCollection, VecCollection};
use relflow_clicks::{Edge, Page, Step, positives};
use relflow_core::id::TextId;
use timely::dataflow::operators::vec::Map;

use super::input::Control;
use super::report::Report;
use super::tick::{Reports, Stream, Tick, collecting};

/// A differential collection over ticks.
type Collection<'s, D> = VecCollection<'s, Tick, D, i32>;

/// (document, (query, clicks)).
pub type Edges<'s> = Collection<'s, (TextId, (TextId, i64))>;

/// (document, query), once for each click.
pub fn clicks(controls: Stream<'_, Control>) -> VecCollection<'_, Tick, (TextId, TextId), i64> {
    let rows = controls
        .flat_map(|control| if let Control::Clicks(rows) = control { Some(rows) } else { None });
    let nothing = rows.clone().flat_map(|_| None::<()>);
    let updates = collecting("Clicks", rows, nothing, |tick, rows, _| {
        let all = rows.iter().flat_map(|rows| rows.iter());
        all.map(|&(document, query, clicks)| ((document, query), tick, clicks)).collect()
    });
    updates.as_collection()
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

/// Reports the click graph, and where the walk on it leads.
pub fn graph<'s>(edges: Edges<'s>, positives: Collection<'s, (TextId, Step)>) -> Reports<'s> {
    collecting("Graph", edges.inner, positives.inner, |_, edges, positives| {
        let mut report = Report::default();
        let edge =
            |((document, (query, clicks)), _, sign)| (query, Edge { document, clicks }, sign);
        report.change.clicks.edges = edges.into_iter().map(edge).collect();
        report.change.clicks.walk =
            positives.into_iter().map(|((query, step), _, sign)| (query, step, sign)).collect();
        vec![report]
    })
}
