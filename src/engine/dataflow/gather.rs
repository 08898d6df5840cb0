//! The ends of the dataflow, which hand its results to the worker's [`Outputs`].

use std::rc::Rc;

use differential_dataflow::Data;
use relflow_clicks::{Edge, Step};
use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_text::Snippet;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::ProbeHandle;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{Operator, Probe};

use super::local::{Collection, Local, Tick};
use super::report::Outputs;
use super::walk::Edges;

/// Adds ends to a dataflow.
pub struct Gather {
    local: Rc<Local>,
    /// Tells when the results of a tick are all in.
    pub probe: ProbeHandle<Tick>,
}

impl Gather {
    pub fn new(local: &Rc<Local>) -> Self {
        Self { local: local.clone(), probe: ProbeHandle::new() }
    }

    /// The distinct snippets of the pairs that count.
    pub fn snippets(&self, snippets: Collection<'_, (PairId, Snippet)>) {
        self.sink(snippets, |outputs, (pair, snippet), count| {
            outputs.snippets.push((pair, snippet, count))
        });
    }

    /// The counts of kept features. Patterns reach the vectors through their clusters, and every
    /// other feature is a dimension itself.
    pub fn kept_features(&self, kept: Collection<'_, (FeatureId, PairId)>) {
        self.sink(kept, |outputs, (feature, pair), count| {
            if feature.is_pattern() {
                outputs.patterns.push(feature, pair, count);
            } else {
                outputs.vectors.push(pair, feature, count);
            }
        });
    }

    /// The features that come to be kept or cease to be, each with a pair that caused it.
    pub fn crossings(&self, crossings: Collection<'_, (FeatureId, PairId)>) {
        self.sink(crossings, |outputs, (feature, pair), sign| {
            outputs.crossings.push((feature, pair, sign))
        });
    }

    /// Each pair's counts in the clusters.
    pub fn clustered(&self, clustered: Collection<'_, (PairId, FeatureId)>) {
        self.sink(clustered, |outputs, (pair, cluster), count| {
            outputs.vectors.push(pair, cluster, count)
        });
    }

    /// The click graph, and where the walk on it leads.
    pub fn clicks<'s>(&self, edges: Edges<'s>, positives: Collection<'s, (TextId, Step)>) {
        self.sink(edges, |outputs, (document, (query, clicks)), sign| {
            outputs.edges.push(query, Edge { document, clicks }, sign);
        });
        self.sink(positives, |outputs, (query, step), sign| outputs.walk.push(query, step, sign));
    }

    fn sink<D: Data>(
        &self,
        collection: Collection<'_, D>,
        keep: impl Fn(&mut Outputs, D, i32) + 'static,
    ) {
        let local = self.local.clone();
        // The output stays empty. It is there for the probe to follow.
        let done = collection.inner.unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(
            Pipeline,
            "Gather",
            |_, _| {
                move |input, _| {
                    let mut outputs = local.outputs.borrow_mut();
                    input.for_each(|_, updates| {
                        for (record, _, count) in updates.drain(..) {
                            keep(&mut outputs, record, count);
                        }
                    });
                }
            },
        );
        done.probe_with(&self.probe);
    }
}
