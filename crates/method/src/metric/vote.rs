//! Lets the nearest labelled pairs decide a relation.

use relflow_core::settings::Profile;

/// How many neighbours vote in the paper's profile.
const VOTERS: usize = 10;

/// How many of its own nearest pairs stand for each relation in the default profile.
const DELEGATES: usize = 10;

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

/// How strongly the neighbours support each relation; larger is better.
pub struct Ballot {
    scores: Vec<f64>,
    /// For each relation, the distance and place of its nearest pair.
    nearest: Vec<(f64, usize)>,
}

impl Ballot {
    /// Counts `neighbours`: (distance, place, relation) of each labelled pair.
    pub fn count(
        profile: Profile,
        relations: usize,
        mut neighbours: Vec<(f64, usize, usize)>,
    ) -> Self {
        neighbours.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut distances = vec![Vec::new(); relations];
        let (mut nearest, mut votes) = (vec![(f64::INFINITY, 0); relations], vec![0.0; relations]);
        for (rank, &(distance, place, relation)) in neighbours.iter().enumerate() {
            if distances[relation].is_empty() {
                nearest[relation] = (distance, place);
            }
            distances[relation].push(distance);
            if rank < VOTERS.min(neighbours.len().div_ceil(relations)) {
                // The sliver by rank settles a tied vote for the nearer neighbours.
                votes[relation] += 0.1 + 1e-3 / f64::from(1 << rank);
            }
        }
        let closeness = |distances: &Vec<f64>| {
            let weights = || (1..=DELEGATES.min(distances.len())).map(|rank| 1.0 / rank as f64);
            let sum: f64 =
                weights().zip(distances).map(|(weight, distance)| weight * distance).sum();
            if distances.is_empty() { f64::NEG_INFINITY } else { -sum / weights().sum::<f64>() }
        };
        let scores = match profile {
            Profile::Paper => votes,
            _ => distances.iter().map(closeness).collect(),
        };
        Self { scores, nearest }
    }

    /// The chance of each relation.
    pub fn chances(&self, sharpness: f64) -> Vec<f64> {
        let top = self.scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let odds: Vec<_> =
            self.scores.iter().map(|score| (sharpness * (score - top)).exp()).collect();
        let sum: f64 = odds.iter().sum();
        odds.into_iter().map(|odds| odds / sum).collect()
    }

    /// The winner, if any relation is labelled.
    pub fn verdict(&self, sharpness: f64) -> Option<Vote> {
        let chances = self.chances(sharpness).into_iter().enumerate().rev();
        let (relation, confidence) = chances.max_by(|one, other| one.1.total_cmp(&other.1))?;
        let (distance, nearest) = self.nearest[relation];
        Some(Vote { relation, confidence, nearest, distance })
    }
}

/// The sharpness to use when nothing could be held out.
pub const DEFAULT_SHARPNESS: f64 = 5.0;

/// The sharpness at which held-out ballots give their true relations the least log-loss.
pub fn fit_sharpness(held_out: &[(Ballot, usize)]) -> f64 {
    // As if one more ballot had been wrong: a perfect record on a few does not earn certainty.
    let doubt = 1.0 / (held_out.len() as f64 + 2.0);
    let loss = |sharpness: f64| {
        let loss = |(ballot, truth): &(Ballot, usize)| {
            let chance = ballot.chances(sharpness)[*truth];
            -(1.0 - doubt) * chance.max(1e-3).ln() - doubt * (1.0 - chance).max(1e-9).ln()
        };
        held_out.iter().map(loss).sum::<f64>()
    };
    let steps = (0..160).map(|step| 0.2 * 1.05_f64.powi(step)).filter(|_| !held_out.is_empty());
    let best =
        steps.map(|sharpness| (loss(sharpness), sharpness)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(DEFAULT_SHARPNESS, |best| best.1)
}

/// A pair this near to a labelled one has its relation, however tightly the labelled ones lie.
const LEAST_REACH: f64 = 0.6;

/// How far from its nearest labelled pair a relation still fits: as far as nine in ten held-out
/// pairs were from theirs.
pub fn fit_reach(held_out: &[(Ballot, usize)]) -> f64 {
    let mut distances: Vec<_> =
        held_out.iter().map(|(ballot, truth)| ballot.nearest[*truth].0).collect();
    distances.sort_by(f64::total_cmp);
    distances.get(distances.len() * 9 / 10).map_or(1.0, |reach| reach.clamp(LEAST_REACH, 1.5))
}
