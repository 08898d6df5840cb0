//! The steps of the dataflow, each described by what it means in batch.

use std::rc::Rc;

use differential_dataflow::{AsCollection, Data, VecCollection};
use serde::{Deserialize, Serialize};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Exchange, Inspect, Operator};

use super::index::Tables;
use super::supported::Threshold;
use super::{Collection, Control, Local, Phase, Reading, Tick};
use crate::id::{FeatureId, Id, PairId};
use crate::settings::Counting;
use crate::table::Draft;
use crate::text::{Extractor, FAMILIES, Matcher, Scanner, Snippet, Standing, Support};
use crate::view::Sighting;

/// A snippet of a pair, and whether the pair counts whatever its number of snippets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Said {
    pub snippet: Snippet,
    watched: bool,
}

/// Snippets by their pair and wording.
type Mentions<'s> = Collection<'s, ((PairId, u64), Said)>;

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
        Control::Watch(watchlist) => {
            let [current, previous] = &mut *local.matchers.borrow_mut();
            *previous = std::mem::replace(current, Matcher::new((**watchlist).clone()));
        }
        Control::Dump => local.outputs.borrow_mut().dump = true,
        Control::Load(saved) if saved.counts.is_some() => local.phase.set(Phase::Restoring),
        Control::Load(_) | Control::Clicks { are_saved: true, .. } => {
            local.phase.set(Phase::Recounting)
        }
        Control::Clicks { .. } => {}
        Control::Assign(members) => local.outputs.borrow_mut().assigned.stack(members),
    })
}

/// The snippet of a current sighting, for each order of `link` that it counts in.
fn orders(
    link: PairId,
    sighting: &Sighting,
    text: &std::sync::Arc<str>,
) -> impl Iterator<Item = ((PairId, u64), Said)> {
    let counts = |pair: &PairId| {
        sighting.validity.is_current() && sighting.standing(*pair) != Standing::Uncounted
    };
    [link, link.reverse()].into_iter().filter(counts).map(|pair| {
        let snippet = sighting.snippet(pair, text.clone());
        let watched = sighting.standing(pair) == Standing::Watched;
        ((pair, snippet.wording()), Said { snippet, watched })
    })
}

/// Documents → sentences → names → the snippets of the current versions. Every mention, current
/// or not, is also reported as evidence.
pub fn mentions<'s>(readings: StreamVec<'s, Tick, Reading>, local: &Rc<Local>) -> Mentions<'s> {
    let (mut scanner, local) = (Scanner::default(), local.clone());
    let spread = readings.exchange(|reading| reading.edition.document.0);
    expand(spread, "Mentions", move |Reading { edition, sign, outdated }, give| {
        let matcher = &local.matchers.borrow()[usize::from(outdated)];
        let mut outputs = local.outputs.borrow_mut();
        outputs.register(edition.validity, sign);
        for mention in scanner.mentions(matcher, &edition.body, edition.pair.as_ref()) {
            let sighting = Sighting::new(&edition, &mention);
            orders(mention.link(), &sighting, &mention.snippet.text)
                .for_each(|said| give(said, sign));
            outputs.witness(mention, sighting, sign);
            local.count_work(1);
        }
    })
}

/// For each pair and wording, one snippet: the least, so that arrival order plays no part.
pub fn distinct(mentions: Mentions<'_>) -> Collection<'_, (PairId, Said)> {
    let one_each = mentions.reduce(|_, copies: &[(&Said, i32)], output| {
        let watched = copies.iter().any(|(said, _)| said.watched);
        output.push((Said { snippet: copies[0].0.snippet.clone(), watched }, 1));
    });
    one_each.map(|((pair, _), said)| (pair, said))
}

struct PairSupport(i64);

impl Threshold<PairId, Said> for PairSupport {
    const FROM: Phase = Phase::Recounting;

    fn needed(&self, _: &PairId) -> i64 {
        self.0
    }

    fn support(&self, _: &PairId, said: &Said, count: i32) -> i64 {
        i64::from(count) * if said.watched { self.0 } else { 1 }
    }
}

/// A watched pair always counts; a discovered one while it has enough snippets.
pub fn pair_support(counting: Counting) -> impl Threshold<PairId, Said> {
    PairSupport(counting.min_snippets.into())
}

/// (feature, pair), once for each of the pair's snippets that has the feature.
pub fn features<'s>(
    snippets: Collection<'s, (PairId, Said)>,
    local: &Rc<Local>,
) -> Tables<'s, FeatureId, PairId> {
    let (mut extractor, mut draft) = (Extractor::new(local.counting), Draft::default());
    snippets.inner.unary::<CapacityContainerBuilder<Vec<_>>, _, _, _>(
        Pipeline,
        "Features",
        |_, _| {
            move |input, output| {
                input.for_each_stamp(|capability, containers| {
                    for ((pair, said), _, sign) in containers.flat_map(std::mem::take) {
                        extractor
                            .features(&said.snippet, |feature| draft.push(feature.id, pair, sign));
                    }
                    output.session(&capability).give(draft.finish());
                });
            }
        },
    )
}

struct FeatureSupport(i64);

impl Threshold<FeatureId, PairId> for FeatureSupport {
    const FROM: Phase = Phase::Running;

    #[inline]
    fn needed(&self, feature: &FeatureId) -> i64 {
        match FAMILIES[feature.family()].support {
            Support::Total => self.0,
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
    FeatureSupport(counting.min_count.into())
}

/// (pattern, cluster), as the leader has decided.
pub fn assignments(controls: StreamVec<'_, Tick, Control>) -> Tables<'_, FeatureId, FeatureId> {
    controls.flat_map(|control| match control {
        Control::Load(saved) => Some(saved.dimensions.filter(|feature, _| feature.is_pattern())),
        Control::Assign(members) => Some(members),
        _ => None,
    })
}

/// What [`mentions`] had produced when the state was saved.
pub fn loaded_mentions(controls: StreamVec<'_, Tick, Control>) -> Mentions<'_> {
    expand(controls, "LoadMentions", move |control, give| {
        let Control::Load(saved) = control else { return };
        saved.evidence.for_each(|link, sightings, counts| {
            for (sighting, &count) in sightings.iter().zip(counts) {
                let text = saved.texts.get(sighting.text).into();
                orders(link, sighting, &text).for_each(|said| give(said, count));
            }
        });
    })
}

/// What [`features`] had produced when the state was saved.
pub fn loaded_counts(controls: StreamVec<'_, Tick, Control>) -> Tables<'_, FeatureId, PairId> {
    controls.flat_map(|control| match control {
        Control::Load(saved) => saved.counts.clone(),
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
