//! Chooses the pairs whose labels would teach most.

use ndarray::{Array1, Axis};
use relflow_core::id::PairId;

use super::model::{Anchor, Anchors, Model, Point};

/// Even a pair that the model is sure of counts this much, since it may be sure and wrong.
const LEAST_DOUBT: f64 = 0.1;

impl Model {
    /// The places of `top` of the `candidates`, the best first.
    ///
    /// A label teaches about the pairs that resemble its own. Each choice is the candidate that
    /// most raises the doubtful candidates' likeness to their nearest labelled pair, counting the
    /// earlier choices as labelled. That favours what is typical, in doubt and not yet covered.
    pub fn suggest(&self, candidates: &[Point], top: usize) -> Vec<usize> {
        let anchor = |point: &Point| Anchor {
            pair: PairId::default(),
            vector: point.vector.clone(),
            relation: None,
        };
        let gram = Anchors::new(candidates.iter().map(anchor).collect())
            .gram(&self.space, candidates.len());
        let lengths = gram.diag().mapv(|mass| mass.max(1e-12).sqrt());
        let likeness = gram / &lengths / lengths.view().insert_axis(Axis(1));
        let coverage = |(point, length): (&Point, &f64)| {
            let products =
                self.anchors.products(&self.space, &point.vector, self.anchors.all.len());
            let cosines =
                products.iter().zip(&self.anchors.all).map(|(inner, Anchor { vector, .. })| {
                    inner / length / self.plain_mass(vector).max(1e-12).sqrt()
                });
            cosines.fold(0.0, f64::max)
        };
        let mut covered: Array1<f64> = candidates.iter().zip(&lengths).map(coverage).collect();
        let doubts: Vec<_> = candidates.iter().map(|point| self.doubt(point)).collect();
        let (mut open, mut chosen) = ((0..candidates.len()).collect::<Vec<_>>(), Vec::new());
        while chosen.len() < top {
            let gain = |candidate: usize| {
                let others = likeness.row(candidate).into_iter().zip(&covered).zip(&doubts);
                others.map(|((own, covered), doubt)| doubt * (own - covered).max(0.0)).sum::<f64>()
            };
            let gains = open.iter().map(|&candidate| gain(candidate)).enumerate();
            let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            covered.zip_mut_with(&likeness.row(open[best]), |most, own| *most = most.max(*own));
            chosen.push(open.remove(best));
        }
        chosen
    }

    /// From 0 to 1: how near the second relation is to the first, or 1 if none fits.
    fn doubt(&self, point: &Point) -> f64 {
        let ballot = self.ballot(point);
        let mut chances = ballot.chances(self.sharpness);
        chances.sort_by(|one, other| other.total_cmp(one));
        match (&chances[..], ballot.verdict(self.sharpness)) {
            ([first, second, ..], Some(verdict)) if self.fits(point, &verdict) => {
                (1.0 - first + second).max(LEAST_DOUBT)
            }
            _ => 1.0,
        }
    }
}
