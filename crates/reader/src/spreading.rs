//! Which unlabelled sentences a label spreads to: those in its cluster of wordings, and its
//! neighbours in the reader's space.
//!
//! Neither depends on another relation's lessons, as the metric of ITML would.

use relflow_core::name_type::NameType;
use rustc_hash::FxHashSet;

use crate::context::{Context, ContextWord};

/// The cosine from which two readings are neighbours.
const NEAR: f32 = 0.85;

/// Only this many labelled sentences spread. With more labels, the regression has little to gain.
const MOST_SEEDS: usize = 60;

/// A wording up to words of like meaning, its direction, and the types of its names.
type Cluster = (u64, usize, [Option<NameType>; 2]);

/// Sentences that state a relation.
pub struct Seeds {
    clusters: FxHashSet<Cluster>,
    vectors: Vec<Vec<f32>>,
}

impl Seeds {
    /// Those of these contexts, each with the direction in which it states the relation.
    pub fn new<'a>(stating: impl Iterator<Item = (&'a Context, usize)>) -> Self {
        let stating: Vec<_> = stating.take(MOST_SEEDS).collect();
        let telling = stating.iter().filter(|x| x.0.between().iter().any(ContextWord::has_meaning));
        Self {
            clusters: telling.map(|&(context, direction)| cluster(context, direction)).collect(),
            vectors: stating
                .iter()
                .map(|&(context, direction)| vector(context, direction))
                .collect(),
        }
    }

    /// Whether they spread to `context` in this `direction`.
    pub fn reach(&self, context: &Context, direction: usize) -> bool {
        let own = vector(context, direction);
        self.clusters.contains(&cluster(context, direction))
            || self.vectors.iter().any(|seed| dot(seed, &own) > NEAR)
    }
}

fn cluster(context: &Context, direction: usize) -> Cluster {
    (context.wording(), direction, context.arguments.map(|argument| argument.name_type))
}

/// The reader's vectors for `direction` and its reverse, of length one together.
fn vector(context: &Context, direction: usize) -> Vec<f32> {
    unit([direction, 1 - direction].map(|order| context.reading.orders[order].vector()).concat())
}

/// `values` at length one.
pub fn unit(values: Vec<f32>) -> Vec<f32> {
    let length = dot(&values, &values).sqrt().max(f32::EPSILON);
    values.into_iter().map(|value| value / length).collect()
}

/// The inner product.
pub fn dot(one: &[f32], other: &[f32]) -> f32 {
    ndarray::aview1(one).dot(&ndarray::aview1(other))
}
