//! Weights that depend on the whole store, frozen at a refit: idf and the centre.

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::id::{FeatureId, PairId};
use crate::settings::Profile;
use crate::table::{Column, Keys, Table, pack_fields};
use crate::text::FAMILIES;

/// The centre is the mean of all pairs and this many at the origin, so that in a tiny store no
/// pair falls on it.
const PHANTOM_PAIRS: f64 = 10.0;

/// A weighted pair vector of length one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    /// The dimensions in ascending order, with their values.
    pub entries: Vec<(FeatureId, f64)>,
    /// Its inner product with the centre.
    pub lean: f64,
    /// What each family's damped, idf-weighted counts were multiplied by.
    pub scales: [f64; FAMILIES.len()],
}

impl Vector {
    /// The products with `other`, dimension by dimension.
    pub fn products<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (FeatureId, f64)> + 'a {
        let mut theirs = other.entries.iter().peekable();
        self.entries.iter().filter_map(move |&(dimension, value)| {
            while theirs.next_if(|entry| entry.0 < dimension).is_some() {}
            Some((dimension, value * theirs.next_if(|entry| entry.0 == dimension)?.1))
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    idf: f32,
    centre: f32,
}

/// Turns counts into [`Vector`]s. The paper's profile has neither idf nor centre.
#[derive(Clone, Default)]
pub struct Space {
    dimensions: Keys<FeatureId>,
    axes: Column<Axis>,
    /// The profile.
    pub profile: Profile,
    pairs: u64,
    /// The centre's squared length.
    pub centre_mass: f64,
}

pack_fields!(Space { dimensions, axes; profile, pairs, centre_mass });

impl Space {
    /// The space before any refit, in which every dimension weighs the same.
    pub fn unfitted(profile: Profile) -> Self {
        Self { profile, ..Self::default() }
    }

    /// The space of these pair vectors.
    pub fn fit(profile: Profile, vectors: &Table<PairId, FeatureId>) -> Self {
        let mut space = Self::unfitted(profile);
        if profile == Profile::Paper {
            return space;
        }
        let mut spread = FxHashMap::<FeatureId, u32>::default();
        vectors.for_each(|_, dimensions, _| {
            space.pairs += 1;
            dimensions.iter().for_each(|&dimension| *spread.entry(dimension).or_default() += 1);
        });
        let mut spread: Vec<_> = spread.into_iter().collect();
        spread.sort_unstable();
        let axis = |&(_, pairs): &_| Axis { idf: space.idf_of(pairs) as f32, centre: 0.0 };
        let mut axes: Vec<_> = spread.iter().map(axis).collect();
        let dimensions =
            Keys::from(spread.into_iter().map(|(dimension, _)| dimension).collect::<Vec<_>>());
        let (mut sums, mut places) = (vec![0.0; axes.len()], Vec::new());
        vectors.for_each(|_, own, counts| {
            places.clear();
            places.extend(own.iter().filter_map(|&dimension| dimensions.find(dimension)));
            let vector = space.weigh(own, counts, places.iter().map(|&place| axes[place]));
            places.iter().zip(vector.entries).for_each(|(&place, (_, value))| sums[place] += value);
        });
        for (axis, sum) in axes.iter_mut().zip(sums) {
            axis.centre = (sum / (space.pairs as f64 + PHANTOM_PAIRS)) as f32;
            space.centre_mass += f64::from(axis.centre).powi(2);
        }
        Self { dimensions, axes: axes.into(), ..space }
    }

    fn idf_of(&self, pairs: u32) -> f64 {
        (1.0 + self.pairs.max(1) as f64 / f64::from(pairs)).ln().sqrt()
    }

    /// A dimension that is newer than the space takes the rarest idf.
    fn axis(&self, dimension: FeatureId) -> Axis {
        match self.dimensions.find(dimension) {
            Some(place) => self.axes[place],
            None => Axis { idf: self.idf_of(1) as f32, centre: 0.0 },
        }
    }

    /// The weight of a dimension.
    pub fn idf(&self, dimension: FeatureId) -> f64 {
        self.axis(dimension).idf.into()
    }

    /// What a count is worth before idf. A logarithm would let the many features that a
    /// well-covered pair has once outweigh the few that it has often.
    #[inline]
    pub fn damp(&self, count: i32) -> f64 {
        if count == 1 || self.profile == Profile::Paper {
            count.into()
        } else {
            f64::from(count).powf(0.75)
        }
    }

    /// The vector of these counts: each family is normalised, then given its share.
    pub fn vector(&self, dimensions: &[FeatureId], counts: &[i32]) -> Vector {
        self.weigh(dimensions, counts, dimensions.iter().map(|&dimension| self.axis(dimension)))
    }

    fn weigh(
        &self,
        dimensions: &[FeatureId],
        counts: &[i32],
        axes: impl Iterator<Item = Axis>,
    ) -> Vector {
        let (mut masses, mut leans) = ([0.0; FAMILIES.len()], [0.0; FAMILIES.len()]);
        let weighted =
            dimensions.iter().zip(counts).zip(axes).map(|((&dimension, &count), axis)| {
                let value = self.damp(count) * f64::from(axis.idf);
                masses[dimension.family()] += value * value;
                leans[dimension.family()] += value * f64::from(axis.centre);
                (dimension, value)
            });
        let mut entries: Vec<_> = weighted.collect();
        let share = |family: usize| if masses[family] > 0.0 { FAMILIES[family].share } else { 0.0 };
        let shares: f64 = (0..FAMILIES.len()).map(share).sum();
        let scale =
            |family| (share(family) / (shares * masses[family]).max(f64::MIN_POSITIVE)).sqrt();
        let scales: [f64; FAMILIES.len()] = std::array::from_fn(scale);
        entries.iter_mut().for_each(|(dimension, value)| *value *= scales[dimension.family()]);
        Vector {
            entries,
            lean: leans.iter().zip(scales).map(|(lean, scale)| lean * scale).sum(),
            scales,
        }
    }
}
