//! Lets the nearest labelled pairs decide a relation.
//!
//! Invariant: a ballot has one score for each relation.

use relflow_core::settings::Profile;

/// How many neighbours vote in the paper's profile.
const VOTERS: usize = 10;

/// How many of its own nearest pairs stand for each relation in the default profile.
const NEAREST_PER_RELATION: usize = 10;

/// The relation that wins a ballot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    /// The relation's place in the model's list.
    pub relation: usize,
    /// Its share of the nearest labelled pairs.
    pub share: f64,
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
    votes: Vec<f64>,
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
            Profile::Paper => votes.clone(),
            _ => distances.iter().map(|apart| closeness(apart)).collect(),
        };
        Self { scores, votes, nearest }
    }

    /// The log-loss of the softmax of the scores times `sharpness`, if this is the `truth`.
    pub fn loss(&self, truth: usize, sharpness: f64) -> f64 {
        let odds = self.scores.iter().map(|score| (sharpness * (score - self.scores[truth])).exp());
        // The cap keeps one wrong label from deciding a choice.
        odds.sum::<f64>().min(1e3).ln()
    }

    /// The winner, if any labelled pair has voted.
    pub fn verdict(&self) -> Option<Vote> {
        // `max_by` takes the last of equals, so in reverse a tie goes to the first relation.
        let scores = self.scores.iter().enumerate().rev();
        let (relation, _) = scores.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        let Nearest { distance, place } = self.nearest[relation];
        let share = self.votes[relation] / self.votes.iter().sum::<f64>();
        distance.is_finite().then_some(Vote { relation, share, nearest: place, distance })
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

/// The sharpness at which held-out ballots give their true relations the least log-loss. Settings are
/// compared at their own best one.
pub fn fit_sharpness(held_out: &[(Ballot, usize)]) -> f64 {
    let total_loss = |sharpness: f64| -> f64 {
        held_out.iter().map(|(ballot, truth)| ballot.loss(*truth, sharpness)).sum()
    };
    // The floor makes the loss non-convex, so a grid is searched: from 0.2 to about 45.
    let grid = (0..30).map(|step| 0.2 * 1.2_f64.powi(step));
    let losses = grid.map(|sharpness| (total_loss(sharpness), sharpness));
    losses.min_by(|(one, _), (other, _)| one.total_cmp(other)).map_or(1.0, |(_, best)| best)
}
