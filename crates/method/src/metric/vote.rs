//! Lets the nearest labelled pairs decide a relation.
//!
//! Invariant: a ballot has one score for each relation, and its winner does not depend on the
//! sharpness, which only sets the confidence.

use relflow_core::settings::Profile;

/// How many neighbours vote in the paper's profile.
const VOTERS: usize = 10;

/// How many of its own nearest pairs stand for each relation in the default profile.
const NEAREST_PER_RELATION: usize = 10;

/// A relation and the chance that it is the right one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    /// The relation's place in the model's list.
    pub relation: usize,
    /// The chance that it is right, given that one of the labelled relations is.
    pub confidence: f64,
    /// The place of the relation's nearest labelled pair.
    pub nearest: usize,
    /// The distance to that pair.
    pub distance: f64,
}

/// A relation's nearest labelled pair.
#[derive(Clone, Copy)]
struct Nearest {
    distance: f64,
    place: usize,
}

/// How strongly the neighbours support each relation.
pub struct Ballot {
    /// For each relation, its score; larger is better.
    scores: Vec<f64>,
    nearest: Vec<Nearest>,
}

impl Ballot {
    /// Counts `neighbours`: (distance, place, relation) of each labelled pair.
    pub fn count(
        profile: Profile,
        relations: usize,
        mut neighbours: Vec<(f64, usize, usize)>,
    ) -> Self {
        neighbours.sort_by(|(one, ..), (other, ..)| one.total_cmp(other));
        let mut distances = vec![Vec::new(); relations];
        let mut nearest = vec![Nearest { distance: f64::INFINITY, place: 0 }; relations];
        let mut votes = vec![0.0; relations];
        for (rank, &(distance, place, relation)) in neighbours.iter().enumerate() {
            if distances[relation].is_empty() {
                nearest[relation] = Nearest { distance, place };
            }
            distances[relation].push(distance);
            // With more voters than a relation has labels, other relations would outvote it.
            let voters = VOTERS.min(neighbours.len().div_ceil(relations));
            if rank < voters {
                // The tiny second term settles a tied vote for the nearer neighbours.
                votes[relation] += 0.1 + 1e-3 / f64::from(1 << rank);
            }
        }
        let scores = match profile {
            Profile::Paper => votes,
            _ => distances.iter().map(|apart| closeness(apart)).collect(),
        };
        Self { scores, nearest }
    }

    /// The chance of each relation: the softmax of the scores times `sharpness`.
    pub fn chances(&self, sharpness: f64) -> Vec<f64> {
        // Taking off the top score keeps the exponentials from overflowing.
        let top = self.scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let odds: Vec<_> =
            self.scores.iter().map(|score| (sharpness * (score - top)).exp()).collect();
        let sum: f64 = odds.iter().sum();
        odds.into_iter().map(|odds| odds / sum).collect()
    }

    /// The winner, if any relation is labelled.
    pub fn verdict(&self, sharpness: f64) -> Option<Vote> {
        // `max_by` takes the last of equals, so in reverse a tie goes to the first relation.
        let chances = self.chances(sharpness).into_iter().enumerate().rev();
        let (relation, confidence) = chances.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        let Nearest { distance, place } = self.nearest[relation];
        Some(Vote { relation, confidence, nearest: place, distance })
    }
}

/// A relation's score in the default profile: minus the mean of the first of its `distances`,
/// which ascend, each weighted by one over its rank.
fn closeness(distances: &[f64]) -> f64 {
    if distances.is_empty() {
        return f64::NEG_INFINITY;
    }
    let weights = (1..=NEAREST_PER_RELATION.min(distances.len())).map(|rank| 1.0 / rank as f64);
    let sum: f64 = weights.clone().zip(distances).map(|(weight, distance)| weight * distance).sum();
    -sum / weights.sum::<f64>()
}

/// The sharpness to use when nothing could be held out.
pub const DEFAULT_SHARPNESS: f64 = 5.0;

/// The sharpness at which held-out ballots give their true relations the least log-loss.
pub fn fit_sharpness(held_out: &[(Ballot, usize)]) -> f64 {
    if held_out.is_empty() {
        return DEFAULT_SHARPNESS;
    }
    // As if one more ballot had been wrong: a perfect record on a few does not earn certainty.
    let smoothing = 1.0 / (held_out.len() as f64 + 2.0);
    let total_loss = |sharpness: f64| {
        let loss = |(ballot, truth): &(Ballot, usize)| {
            let chance = ballot.chances(sharpness)[*truth];
            -(1.0 - smoothing) * chance.max(1e-3).ln() - smoothing * (1.0 - chance).max(1e-9).ln()
        };
        held_out.iter().map(loss).sum::<f64>()
    };
    // The floors make the loss non-convex, so a grid is searched: from 0.2 to about 470.
    let grid = (0..160).map(|step| 0.2 * 1.05_f64.powi(step));
    let losses = grid.map(|sharpness| (total_loss(sharpness), sharpness));
    let best = losses.min_by(|(one, _), (other, _)| one.total_cmp(other));
    best.map_or(DEFAULT_SHARPNESS, |(_, sharpness)| sharpness)
}

/// A pair this near to a labelled one has its relation, however tightly the labelled ones lie.
const LEAST_RADIUS: f64 = 0.6;

/// Beyond this, no relation fits, however loosely the labelled pairs lie.
const MOST_RADIUS: f64 = 1.5;

/// The radius to use when nothing could be held out.
const DEFAULT_RADIUS: f64 = 1.0;

/// How far from its nearest labelled pair a relation still fits: as far as nine in ten held-out
/// pairs were from theirs.
pub fn fit_radius(held_out: &[(Ballot, usize)]) -> f64 {
    let mut distances: Vec<_> =
        held_out.iter().map(|(ballot, truth)| ballot.nearest[*truth].distance).collect();
    distances.sort_by(f64::total_cmp);
    match distances.get(distances.len() * 9 / 10) {
        Some(radius) => radius.clamp(LEAST_RADIUS, MOST_RADIUS),
        None => DEFAULT_RADIUS,
    }
}
