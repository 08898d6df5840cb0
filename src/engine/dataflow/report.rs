//! Gathers what one worker produces in a tick, and sorts it into a change to the view.

use std::rc::Rc;
use std::sync::Arc;

use differential_dataflow::Data;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::ProbeHandle;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{Operator, Probe};

use super::operators::{Said, to_cause};
use super::walk::Edges;
use super::{Collection, Local, Tick};
use crate::clicks::{Edge, Graph, Step};
use crate::cluster::Patterns;
use crate::document::Validity;
use crate::id::{DayId, FeatureId, PairId, TextId};
use crate::settings::Counting;
use crate::table::{Draft, Table, Texts};
use crate::text::{Extractor, Mention, Snippet};
use crate::view::{Ends, Sighting, View};

/// What one worker produced in one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The change to the view.
    pub change: View,
    /// How many snippets came or went.
    pub turnover: u64,
    /// How many records the operators handled.
    pub work: u64,
    /// The worker's counts of all features, if it was asked for them.
    pub counts: Table<FeatureId, PairId>,
}

/// A [`Report`] in the making.
#[derive(Default)]
pub struct Outputs {
    documents: i64,
    days: Vec<(DayId, u8, i32)>,
    pub dump: bool,
    pub assigned: Table<FeatureId, FeatureId>,
    evidence: Vec<(PairId, Sighting, i32)>,
    ends: Vec<(PairId, Ends, i32)>,
    texts: Vec<(TextId, Arc<str>, i32)>,
    snippets: Vec<(PairId, Snippet, i32)>,
    patterns: Draft<FeatureId, PairId>,
    crossings: Vec<(FeatureId, PairId, i32)>,
    vectors: Draft<PairId, FeatureId>,
    edges: Draft<TextId, Edge>,
    walk: Draft<TextId, Step>,
}

/// Directs the dataflow's results to the worker's [`Outputs`]. The probe tells when they are in.
pub fn gather<'s>(
    snippets: Collection<'s, (PairId, Said)>,
    kept: Collection<'s, (FeatureId, PairId)>,
    crossings: Collection<'s, (FeatureId, PairId)>,
    clustered: Collection<'s, (PairId, FeatureId)>,
    local: &Rc<Local>,
) -> ProbeHandle<Tick> {
    let probe = ProbeHandle::new();
    sink(snippets, local, &probe, |out, (pair, said), n| {
        out.snippets.push((pair, said.snippet, n))
    });
    sink(kept, local, &probe, |out, (feature, pair), n| match feature.is_pattern() {
        true => out.patterns.push(feature, pair, n),
        false => out.vectors.push(pair, feature, n),
    });
    sink(to_cause(crossings), local, &probe, |out, (feature, pair), n| {
        out.crossings.push((feature, pair, n))
    });
    sink(clustered, local, &probe, |out, (pair, cluster), n| out.vectors.push(pair, cluster, n));
    probe
}

/// The same for the click dataflow.
pub fn gather_clicks<'s>(
    edges: Edges<'s>,
    positives: Collection<'s, (TextId, Step)>,
    local: &Rc<Local>,
    probe: &ProbeHandle<Tick>,
) {
    sink(edges, local, probe, |out, (document, (query, clicks)), n| {
        out.edges.push(query, Edge { document, clicks }, n)
    });
    sink(positives, local, probe, |out, (query, step), n| out.walk.push(query, step, n));
}

fn sink<D: Data>(
    collection: Collection<'_, D>,
    local: &Rc<Local>,
    probe: &ProbeHandle<Tick>,
    keep: impl Fn(&mut Outputs, D, i32) + 'static,
) {
    let local = local.clone();
    let done = collection.inner.unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(
        Pipeline,
        "Gather",
        |_, _| {
            move |input, _| {
                let mut outputs = local.outputs.borrow_mut();
                input.for_each(|_, updates| {
                    updates.drain(..).for_each(|(record, _, n)| keep(&mut outputs, record, n))
                });
            }
        },
    );
    done.probe_with(probe);
}

impl Outputs {
    /// Notes a document version that comes or goes.
    pub fn register(&mut self, validity: Validity, sign: i32) {
        self.documents += i64::from(sign) * i64::from(validity.is_current());
        self.days.extend(validity.from().map(|from| (DayId::new(from.day()), 0, sign)));
    }

    /// Notes evidence that comes or goes.
    pub fn witness(&mut self, mention: Mention, sighting: Sighting, sign: i32) {
        let (link, Mention { names, snippet, .. }) = (mention.link(), mention);
        let spellings = names.each_ref().map(|name| TextId::of(&name.spelling));
        self.evidence.push((link, sighting, sign));
        self.ends.push((
            link,
            Ends { names: names.each_ref().map(|name| name.id), spellings },
            sign,
        ));
        self.texts.push((sighting.text, snippet.text, sign));
        self.texts
            .extend(spellings.into_iter().zip(names).map(|(id, name)| (id, name.spelling, sign)));
    }

    /// The finished report.
    pub(super) fn report(mut self, counting: Counting) -> Report {
        let unclustered = self.crossings.iter().filter(|crossing| !crossing.0.is_pattern());
        let mut dimensions: Table<_, _> = unclustered.map(|&(own, _, n)| (own, own, n)).collect();
        dimensions.stack(&self.assigned);
        let dated =
            self.evidence.iter().filter(|(_, sighting, _)| sighting.validity.from().is_some());
        let change = View {
            dated: dated.map(|&(.., sign)| i64::from(sign)).sum(),
            dimensions,
            snippets: self.snippets.iter().map(|&(pair, _, sign)| (pair, 0, sign)).collect(),
            patterns: Patterns { texts: self.spell(counting), counts: self.patterns.finish() },
            evidence: Table::of(self.evidence),
            ends: Table::of(self.ends),
            texts: Texts::of(self.texts),
            vectors: self.vectors.finish(),
            days: Table::of(self.days),
            clicks: Graph {
                edges: self.edges.finish(),
                walk: self.walk.finish(),
                ..Graph::default()
            },
            documents: self.documents,
            ..View::default()
        };
        Report { change, turnover: self.snippets.len() as u64, ..Report::default() }
    }

    /// The texts of the patterns that have come to be kept. Counting works on hashes alone, so
    /// the new snippets that caused the crossings are read a second time.
    fn spell(&self, counting: Counting) -> Texts<FeatureId> {
        let (mut texts, mut causes) = (Vec::new(), Draft::default());
        for &(pattern, pair, sign) in self.crossings.iter().filter(|c| c.0.is_pattern()) {
            if sign > 0 {
                causes.push(pair, pattern, 1);
            } else {
                texts.push((pattern, String::new(), -1));
            }
        }
        let (causes, mut extractor) = (causes.finish(), Extractor::new(counting));
        for own in self.snippets.chunk_by(|one, other| one.0 == other.0) {
            let mut wanted: FxHashSet<_> =
                causes.with_row(own[0].0, |patterns, _| patterns.iter().copied().collect());
            for (_, snippet, _) in own.iter().filter(|snippet| snippet.2 > 0) {
                if wanted.is_empty() {
                    break;
                }
                extractor.patterns(snippet, |pattern| {
                    texts.extend(
                        wanted.remove(&pattern.id).then(|| (pattern.id, pattern.spell(), 1)),
                    );
                });
            }
        }
        Texts::of(texts)
    }
}
