//! Chooses the pairs whose labels would teach most.
//!
//! Invariant: no candidate is chosen twice, and asking for more only adds to the end of the list.

use ndarray::{Array1, Array2, Axis};
use relflow_core::id::PairId;

use super::anchors::{Anchor, Anchors};
use super::model::{Model, Point};
use super::vector::Vector;
use super::vote::Ballot;

/// Even a pair that the model is sure of counts this much, since it may be sure and wrong.
const LEAST_UNCERTAINTY: f64 = 0.1;

impl Model {
    /// The places of `top` of the `candidates`, the best first.
    ///
    /// A label teaches about the pairs that resemble its own. Each choice is the candidate that
    /// most raises the uncertain candidates' cosines with their nearest labelled pair, counting the
    /// earlier choices as labelled. That favours what is typical, uncertain and not yet covered.
    pub fn suggest(&self, candidates: &[Point], top: usize) -> Vec<usize> {
        // As anchors, the candidates get an index that makes their inner products cheap.
        let anchor = |point: &Point| Anchor {
            pair: PairId::default(),
            vector: point.vector.clone(),
            relation: None,
        };
        let indexed = Anchors::new(candidates.iter().map(anchor).collect());
        let gram = indexed.gram(&self.space, candidates.len());
        let lengths = gram.diag().mapv(|square| square.max(1e-12).sqrt());
        let cosines = gram / &lengths / lengths.view().insert_axis(Axis(1));

        let (mut covered, uncertainties) = self.knowledge(candidates, &lengths);
        let mut open: Vec<_> = (0..candidates.len()).collect();
        let mut chosen = Vec::new();
        while chosen.len() < top {
            let gain = |candidate: usize| {
                let rises = cosines.row(candidate).into_iter().zip(&covered);
                let rises = rises.map(|(cosine, covered)| (cosine - covered).max(0.0));
                rises.zip(&uncertainties).map(|(rise, weight)| weight * rise).sum::<f64>()
            };
            let gains = open.iter().map(|&candidate| gain(candidate)).enumerate();
            let Some((best, _)) = gains.max_by(|(_, one), (_, other)| one.total_cmp(other)) else {
                break;
            };
            let choice = open.remove(best);
            // What the choice covers is worth less from here on, which keeps the list varied.
            covered.zip_mut_with(&cosines.row(choice), |most, cosine| *most = most.max(*cosine));
            chosen.push(choice);
        }
        chosen
    }

    /// For each of `points`, which have these plain `lengths`: its greatest plain cosine with an
    /// anchor, or 0; and its uncertainty.
    fn knowledge(&self, points: &[Point], lengths: &Array1<f64>) -> (Array1<f64>, Vec<f64>) {
        let all = &self.anchors.all;
        let products = |vector: &Vector| self.anchors.products(&self.space, vector, all.len());
        let length = |anchor: &Anchor| self.plain_squared_length(&anchor.vector).max(1e-12).sqrt();
        let anchor_lengths: Array1<f64> = all.iter().map(length).collect();
        // With the basis's own products at hand, the metric need not be applied to each point.
        let mut of_basis = Array2::zeros((self.basis().len(), all.len()));
        for (mut row, anchor) in of_basis.rows_mut().into_iter().zip(self.basis()) {
            row.assign(&products(&anchor.vector));
        }
        let mut coefficients = Array2::zeros((points.len(), self.basis().len()));
        for (mut row, point) in coefficients.rows_mut().into_iter().zip(points) {
            row.assign(&point.coefficients);
        }
        let learned = coefficients.dot(&of_basis);

        let mut covered = Vec::new();
        let mut uncertainties = Vec::new();
        for ((point, length), learned) in points.iter().zip(lengths).zip(learned.rows()) {
            let plain = products(&point.vector);
            covered.push(
                (&plain / &anchor_lengths)
                    .fold(0.0, |most, product| f64::max(most, product / length)),
            );
            let neighbours = self.neighbours_at(point, &(plain + learned));
            let ballot = Ballot::count(self.space.profile, self.relations.len(), neighbours);
            uncertainties.push(self.uncertainty(point, &ballot));
        }
        (covered.into(), uncertainties)
    }

    /// From 0 to 1: how near the second relation is to the first, or 1 if none fits.
    fn uncertainty(&self, point: &Point, ballot: &Ballot) -> f64 {
        let mut chances = ballot.chances(self.sharpness);
        chances.sort_by(|one, other| other.total_cmp(one));
        match (&chances[..], ballot.verdict(self.sharpness)) {
            ([first, second, ..], Some(verdict)) if self.fits(point, &verdict) => {
                (1.0 - first + second).max(LEAST_UNCERTAINTY)
            }
            _ => 1.0,
        }
    }
}
