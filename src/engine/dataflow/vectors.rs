//! Counts ⋈ clusters → pair vectors, which the owner of each link sums.

use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::Counting;
use relflow_core::table::{Table, Texts};
use relflow_text::{Extractor, Snippet};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::Exchange;
use timely::dataflow::operators::vec::Map;

use super::distinct::Snippets;
use super::index::Tables;
use super::input::Control;
use super::report::Report;
use super::tick::{Reports, Stream, collecting, is_loading};

/// What the owners of features have for the owners of links.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PairChange {
    /// The change to each pair's count in each dimension.
    pub vectors: Table<PairId, FeatureId>,
    /// The patterns that have come to be kept, each under a pair whose new snippet has it.
    pub unspelled: Table<PairId, FeatureId>,
}

/// (pattern, cluster), as the leader has decided. It reports what is new of that.
pub fn assignments(
    controls: Stream<'_, Control>,
) -> (Tables<'_, FeatureId, FeatureId>, Reports<'_>) {
    let patterns_in =
        |all: &Table<FeatureId, FeatureId>| all.filter(|feature, _| feature.is_pattern());
    let assigned = controls.flat_map(move |control| match control {
        Control::Load(view) => Some(patterns_in(&view.dimensions)),
        Control::Restore(restored) => Some(patterns_in(&restored.view.dimensions)),
        Control::Assign(members) => Some(members),
        _ => None,
    });
    let reports = assigned.clone().map(|members| {
        let mut report = Report::default();
        report.change.dimensions = members;
        report
    });
    (assigned, reports)
}

/// Reports the change to the vectors of each owner's pairs, and the texts of new patterns.
pub fn vectors<'s>(
    changes: Stream<'s, PairChange>,
    snippets: Stream<'s, Snippets>,
    counting: Counting,
) -> Reports<'s> {
    let peers = changes.scope().peers();
    let parts = changes.flat_map(move |change| {
        (0..peers).map(move |owner| {
            let (vectors, unspelled) =
                (change.vectors.part(owner, peers), change.unspelled.part(owner, peers));
            (owner as u64, PairChange { vectors, unspelled })
        })
    });
    let owned = parts.exchange(|(owner, _)| *owner);
    collecting("Vectors", owned, snippets, move |tick, parts, snippets| {
        let mut report = Report::default();
        if !is_loading(tick) {
            report.change.vectors = Table::stacked(parts.iter().map(|(_, part)| &part.vectors));
            report.change.vectors.compact_on_heap();
            let unspelled = Table::stacked(parts.iter().map(|(_, part)| &part.unspelled));
            report.change.patterns.texts =
                spell(&unspelled, snippets.first().map_or(&[], |snippets| snippets), counting);
        }
        vec![report]
    })
}

/// The texts of the `unspelled` patterns. Counting works on hashes alone, so the new `snippets` that
/// have them are gone through a second time.
fn spell(
    unspelled: &Table<PairId, FeatureId>,
    snippets: &[(PairId, Snippet, i32)],
    counting: Counting,
) -> Texts<FeatureId> {
    let mut texts = Vec::new();
    let mut extractor = Extractor::new(counting);
    for of_one_pair in snippets.chunk_by(|(one, ..), (other, ..)| one == other) {
        let (pair, ..) = of_one_pair[0];
        let mut wanted: FxHashSet<_> =
            unspelled.with_row(pair, |patterns, _| patterns.iter().copied().collect());
        for (_, snippet, _) in of_one_pair.iter().filter(|&&(.., sign)| sign > 0) {
            if wanted.is_empty() {
                break;
            }
            extractor.patterns(snippet, |pattern| {
                if wanted.remove(&pattern.id) {
                    texts.push((pattern.id, pattern.spell(), 1));
                }
            });
        }
    }
    Texts::of(texts)
}
