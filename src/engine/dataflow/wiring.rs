//! Wires the operators together, one a line.

use relflow_core::settings::Counting;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Concat, Concatenate, Exchange};

use super::index::index;
use super::input::{Control, EditionChange};
use super::join::join;
use super::report::Report;
use super::tick::{Reports, Stream, collecting, is_loading};
use super::vectors::PairChange;
use super::{
    claims, distinct, features, findings, joins, learning, links, readings, scan, vectors, walk,
};

/// Builds one worker's share of the dataflow on the leader's two inputs. It gives one report a tick.
pub fn wire<'s>(
    editions: Stream<'s, EditionChange>,
    controls: Stream<'s, (usize, Control)>,
    counting: Counting,
) -> Reports<'s> {
    let scope = editions.scope();
    let controls = controls.exchange(|(worker, _)| *worker as u64).map(|(_, control)| control);
    let control = || controls.clone();

    // Documents → sightings → readings → joined names. From there on each link is with its owner.
    let (sentences, names) = scan::sightings(editions, control(), counting);
    let (sightings, sentences_read) = readings::readings(sentences, control());
    let (links, evidence) = links::links(joins::joined(sightings, control()), control());

    // Readings × lessons → claims → facts → changes.
    let relations = learning::relations(control());
    let (claimed, claims) = claims::claims(links.clone(), control());
    let findings = findings::findings(claimed, control(), counting);

    // Sightings → snippets → features → counts → clusters → pair vectors.
    let (snippets, counted_pairs) = distinct::snippets(links, control(), counting);
    let counts = index(features::features(snippets.clone(), control(), counting));
    let (unclustered, patterns) = features::kept(counts.clone(), control(), counting);
    let (clusters, dimensions) = vectors::assignments(control());
    let (clustered, joining) = join(counts, index(clusters));
    let clustered = clustered.map(|vectors| PairChange { vectors, ..PairChange::default() });
    let vectors = vectors::vectors(clustered.concat(unclustered), snippets, counting);

    // Clicks → the click graph → queries that lead to the same documents.
    let edges = walk::edges(walk::clicks(control()));
    let clicks = walk::graph(edges.clone(), walk::walk(edges));

    let reports = [
        names,
        sentences_read,
        evidence,
        relations,
        claims,
        findings,
        counted_pairs,
        patterns,
        dimensions,
        joining,
        vectors,
        clicks,
    ];
    let worker = scope.index();
    collecting("Report", scope.concatenate(reports), controls, move |tick, reports, _| {
        let news = reports.into_iter().filter(|_| !is_loading(tick));
        vec![news.fold(Report { worker, ..Report::default() }, Report::merged)]
    })
}
