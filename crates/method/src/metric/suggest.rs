//! Chooses the pairs whose labels would teach most.
//!
//! Invariant: no candidate is chosen twice, and asking for more only adds to the end of the list.

use ndarray::{Array1, Axis};
use relflow_core::id::PairId;

use super::anchors::{Anchor, Anchors};
use super::model::{Model, Point};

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

        let coverage = |(point, &length)| self.coverage(point, length);
        let mut covered: Array1<f64> = candidates.iter().zip(&lengths).map(coverage).collect();
        let uncertainties: Vec<_> =
            candidates.iter().map(|point| self.uncertainty(point)).collect();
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
            covered.zip_mut_with(&cosines.row(choice), |most, own| *most = most.max(*own));
            chosen.push(choice);
        }
        chosen
    }

    /// The greatest plain cosine of `point`, which has this plain `length`, with an anchor; or 0.
    fn coverage(&self, point: &Point, length: f64) -> f64 {
        let products = self.anchors.products(&self.space, &point.vector, self.anchors.all.len());
        let cosines = products.iter().zip(&self.anchors.all).map(|(inner, anchor)| {
            inner / length / self.plain_squared_length(&anchor.vector).max(1e-12).sqrt()
        });
        cosines.fold(0.0, f64::max)
    }

    /// From 0 to 1: how near the second relation is to the first, or 1 if none fits.
    fn uncertainty(&self, point: &Point) -> f64 {
        let ballot = self.ballot(point);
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
