//! The steps of the dataflow, each described by what it means in batch.

use std::rc::Rc;

use differential_dataflow::{AsCollection, Data, VecCollection};
use relflow_core::id::{FeatureId, Id, PairId};
use relflow_core::settings::Counting;
use relflow_core::table::{Draft, Table, Texts};
use relflow_text::{Extractor, FAMILIES, Snippet, Support};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Exchange, Inspect, Operator};

use super::index::Tables;
use super::input::Control;
use super::local::{Collection, Local, Phase, Sighted, Tick};
use super::supported::Threshold;

/// A draft takes more memory than its table, so it is finished after so many snippets.
const SNIPPETS_A_DRAFT: usize = 50_000;

/// Turns each input into any number of (record, count), without collecting them in between.
pub fn expand<'s, I: 'static, D: Data, R: Data>(
    inputs: StreamVec<'s, Tick, I>,
    name: &str,
    mut logic: impl FnMut(I, &mut dyn FnMut(D, R)) + 'static,
) -> VecCollection<'s, Tick, D, R> {
    let outputs =
        inputs.unary::<CapacityContainerBuilder<Vec<_>>, _, _, _>(Pipeline, name, |_, _| {
            move |input, output| {
                input.for_each_stamp(|capability, containers| {
                    let Some(&tick) = capability.least() else { return };
                    let mut session = output.session(&capability);
                    for input in containers.flat_map(std::mem::take) {
                        logic(input, &mut |record, count| session.give((record, tick, count)));
                    }
                });
            }
        });
    outputs.as_collection()
}

/// Hands each of the leader's controls to its worker, and follows those that need no operator.
pub fn obey<'s>(
    controls: StreamVec<'s, Tick, (usize, Control)>,
    local: &Rc<Local>,
) -> StreamVec<'s, Tick, Control> {
    let local = local.clone();
    let own = controls.exchange(|(worker, _)| *worker as u64).map(|(_, control)| control);
    own.inspect(move |control| match control {
        Control::Watch(rules) => {
            let previous = local.matcher.replace(rules.matcher());
            local.previous_matcher.replace(previous);
        }
        Control::ReadClaims(model) => _ = local.facts.replace(model.clone()),
        Control::Dump(texts) => {
            local.outputs.borrow_mut().dump = true;
            let mut sighted = local.sighted.borrow_mut();
            sighted.saved_texts = texts.clone();
            sighted.texts = Texts::default();
        }
        Control::Restore(restored) => {
            local.phase.set(Phase::Restoring);
            local.sighted.replace(Sighted {
                wordings: restored.counted.wordings.clone(),
                saved_texts: restored.texts.clone(),
                texts: Texts::default(),
            });
        }
        Control::Reassign(_) => local.phase.set(Phase::Restoring),
        Control::Load(_) | Control::Clicks { are_saved: true, .. } => {
            local.phase.set(Phase::Recounting)
        }
        Control::Clicks { .. } => {}
        Control::Assign(members) => local.outputs.borrow_mut().assigned.stack(members),
    })
}

/// (feature, pair), once for each of the pair's snippets that has the feature.
pub fn features<'s>(
    snippets: Collection<'s, (PairId, Snippet)>,
    local: &Rc<Local>,
) -> Tables<'s, FeatureId, PairId> {
    let mut extractor = Extractor::new(local.counting);
    let mut draft = Draft::default();
    snippets.inner.unary::<CapacityContainerBuilder<Vec<_>>, _, _, _>(
        Pipeline,
        "Features",
        |_, _| {
            move |input, output| {
                input.for_each_stamp(|capability, containers| {
                    let mut session = output.session(&capability);
                    let snippets = containers.flat_map(std::mem::take).zip(1_usize..);
                    for (((pair, snippet), _, sign), read) in snippets {
                        extractor.features(&snippet, |feature| draft.push(feature.id, pair, sign));
                        if read.is_multiple_of(SNIPPETS_A_DRAFT) {
                            session.give(draft.finish());
                        }
                    }
                    session.give(draft.finish());
                });
            }
        },
    )
}

/// What a feature needs, by its family: a total count, or two pairs that share it.
struct FeatureSupport {
    min_count: i64,
}

impl Threshold<FeatureId, PairId> for FeatureSupport {
    #[inline]
    fn needed(&self, feature: &FeatureId) -> i64 {
        match FAMILIES[feature.family()].support {
            Support::Total => self.min_count,
            Support::Shared => 2,
        }
    }

    #[inline]
    fn support(&self, feature: &FeatureId, _: &PairId, count: i32) -> i64 {
        match FAMILIES[feature.family()].support {
            Support::Total => count.into(),
            Support::Shared => count.min(1).into(),
        }
    }
}

/// A feature is kept while it has the support that its family asks for.
pub fn feature_support(counting: Counting) -> impl Threshold<FeatureId, PairId> {
    FeatureSupport { min_count: counting.min_count.into() }
}

/// (pattern, cluster), as the leader has decided.
pub fn assignments(controls: StreamVec<'_, Tick, Control>) -> Tables<'_, FeatureId, FeatureId> {
    let patterns_in =
        |all: &Table<FeatureId, FeatureId>| all.filter(|feature, _| feature.is_pattern());
    controls.flat_map(move |control| match control {
        Control::Load(saved) => Some(patterns_in(&saved.dimensions)),
        Control::Restore(restored) => Some(patterns_in(&restored.dimensions)),
        Control::Assign(members) | Control::Reassign(members) => Some(members),
        _ => None,
    })
}

/// What [`features`] had produced when the state was saved.
pub fn loaded_counts(controls: StreamVec<'_, Tick, Control>) -> Tables<'_, FeatureId, PairId> {
    controls.flat_map(|control| match control {
        Control::Restore(restored) => Some(restored.counted.counts.clone()),
        _ => None,
    })
}

/// Sends each crossing to the worker that holds the snippets of the pair that caused it.
pub fn to_cause(
    crossings: Collection<'_, (FeatureId, PairId)>,
) -> Collection<'_, (FeatureId, PairId)> {
    let peers = crossings.scope().peers();
    crossings.inner.exchange(move |((_, pair), _, _)| pair.part(peers) as u64).as_collection()
}
