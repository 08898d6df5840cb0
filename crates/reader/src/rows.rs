//! Sentences as rows of numbered features, for all relations to learn from.
//!
//! A row is read in one of two directions: 0 claims the relation from the earlier name to the
//! later, and 1 the other way.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::features::{self, ContextFeature, FeatureSet, WeightTying};

static PRIORS: LazyLock<FxHashMap<u64, f32>> = LazyLock::new(|| features::priors().collect());

/// A feature of a row.
#[derive(Clone, Copy, Debug)]
pub struct RowEntry {
    /// The place of its weight, for each direction.
    pub slots: [u32; 2],
    /// Its value.
    pub value: f32,
}

/// The rows, and the numbering of their features.
#[derive(Default)]
pub struct DesignMatrix {
    /// Which features the rows have.
    pub set: FeatureSet,
    entries: Vec<RowEntry>,
    ends: Vec<usize>,
    /// The first slot of each feature, by its id.
    first_slots: FxHashMap<u64, u32>,
    /// The slots of each feature, by its key.
    pub slots: FxHashMap<u64, [u32; 2]>,
    /// The weight of each slot before any lesson.
    pub priors: Vec<f32>,
    /// The key and the id of each feature, in the order in which they were numbered.
    numbered: Vec<(u64, u64)>,
    scratch: Vec<ContextFeature>,
}

/// How far the rows have grown.
#[derive(Clone, Copy, Default)]
pub struct RowsMark {
    rows: usize,
    slots: usize,
    features: usize,
}

impl DesignMatrix {
    /// No rows yet, for features of this `set`.
    pub fn new(set: FeatureSet) -> Self {
        Self { set, ..Self::default() }
    }

    /// Adds a row and returns its number.
    pub fn push(&mut self, context: &Context) -> usize {
        let mut features = std::mem::take(&mut self.scratch);
        features::extract(context, self.set, &mut features);
        for feature in &features {
            let slots = match self.slots.get(&feature.key()) {
                Some(slots) => *slots,
                None => self.number(feature),
            };
            self.entries.push(RowEntry { slots, value: feature.value });
        }
        self.scratch = features;
        self.ends.push(self.entries.len());
        self.ends.len() - 1
    }

    fn number(&mut self, feature: &ContextFeature) -> [u32; 2] {
        let first = *self.first_slots.entry(feature.id).or_insert_with(|| {
            let first = self.priors.len() as u32;
            let prior = PRIORS.get(&feature.id).copied().unwrap_or(0.0);
            self.priors.extend([prior; 2]);
            first
        });
        let slots = match feature.scope {
            WeightTying::Shared => [first, first],
            WeightTying::Ordered | WeightTying::Name(0) => [first, first + 1],
            WeightTying::Name(_) => [first + 1, first],
        };
        self.slots.insert(feature.key(), slots);
        self.numbered.push((feature.key(), feature.id));
        slots
    }

    /// How far they have grown.
    pub fn extent(&self) -> RowsMark {
        RowsMark { rows: self.count(), slots: self.priors.len(), features: self.numbered.len() }
    }

    /// Forgets all that was added since they had this `extent`.
    pub fn truncate(&mut self, extent: RowsMark) {
        for (key, id) in self.numbered.drain(extent.features..) {
            self.slots.remove(&key);
            if self.first_slots.get(&id).is_some_and(|&slot| slot as usize >= extent.slots) {
                self.first_slots.remove(&id);
            }
        }
        self.priors.truncate(extent.slots);
        self.ends.truncate(extent.rows);
        self.entries.truncate(self.ends.last().copied().unwrap_or(0));
    }

    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The features of a row.
    pub fn row(&self, row: usize) -> &[RowEntry] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start..self.ends[row]]
    }

    /// The score of a row in one direction.
    pub fn score(&self, weights: &[f32], row: usize, direction: usize) -> f32 {
        let terms = self.row(row).iter();
        terms.map(|entry| weights[entry.slots[direction] as usize] * entry.value).sum()
    }
}
