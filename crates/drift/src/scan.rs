//! The test for one change in a sequence of vectors.
//!
//! The statistic is the squared difference of the two sides' means, U-centred and scaled by its
//! exact variance over all permutations. Its tail is that of the chi-square with the same skew,
//! with Siegmund's correction for having tried every split.

use std::f64::consts::{SQRT_2, TAU};

use ndarray::{Array1, Array2, ArrayView2, Axis};
use relflow_core::subspace::length;
use statrs::function::erf::erfc;
use statrs::function::gamma;

/// The fewest vectors on each side of a split.
pub const SIDE: usize = 4;

/// Splits whose chi-square is this close to the best one's are likely too.
const LIKELY: f64 = 6.0;

/// The skew is estimated from at most this many vectors.
const SKEW_SAMPLE: usize = 100;

/// The best split. Each place is the number of vectors before it.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The chance of so good a split somewhere, if the order meant nothing.
    pub p: f64,
    /// The place.
    pub at: usize,
    /// The first likely place.
    pub first: usize,
    /// The last likely place.
    pub last: usize,
}

/// The best split of the rows of `units`, if any is better than usual. Each is the mean of as many
/// vectors as `volumes` says.
pub fn scan(units: ArrayView2<'_, f64>, volumes: &[usize]) -> Option<Split> {
    if units.nrows() < 2 * SIDE {
        return None;
    }
    let z = directions(units)?;
    let (n, masses) = (z.nrows() as f64, z.map_axis(Axis(1), |row| row.dot(&row)));
    let (total, inner) = (masses.sum(), z.t().dot(&z));
    // The sum of squares of the U-centred Gram matrix, without building it.
    let squares = inner.pow2().sum() - masses.dot(&masses) * n / (n - 2.0)
        + total.powi(2) / ((n - 1.0) * (n - 2.0));
    if squares < 1e-9 {
        return None;
    }
    let freedom = freedom(&z);
    let (mut sum, mut mass, mut splits) = (Array1::zeros(z.ncols()), 0.0, Vec::new());
    let pull =
        |volumes: &[usize]| volumes.iter().map(|&volume| (volume as f64).sqrt()).sum::<f64>();
    let (whole_pull, mut pull_before) = (pull(volumes), 0.0);
    for at in 1..=z.nrows() - SIDE + 1 {
        pull_before += pull(&volumes[at - 1..at]);
        sum += &z.row(at - 1);
        mass += masses[at - 1];
        let k = at as f64;
        let block = sum.dot(&sum)
            - mass * (n - 2.0 * k) / (n - 2.0)
            - total * k * (k - 1.0) / ((n - 1.0) * (n - 2.0));
        let variance = 2.0 * squares * k * (k - 1.0) * (n - k) * (n - k - 1.0)
            / (n * (n - 1.0) * (n - 2.0) * (n - 3.0));
        // The median lies nearer to the busier side, which alone widens the sides' difference.
        let widening = 1.0 + (n * pull_before / whole_pull - k).powi(2) / (k * (n - k));
        splits.extend(
            (at >= SIDE - 1)
                .then(|| (at, (freedom + block * (2.0 * freedom / variance).sqrt()) / widening)),
        );
    }
    // A split that would be better still nearer to an end has too little evidence beyond it yet.
    let peaks = splits.windows(3).filter(|three| three[1].1 >= three[0].1.max(three[2].1));
    let splits = &splits[1..splits.len() - 1];
    let (at, best) = peaks.map(|three| three[1]).max_by(|one, other| one.1.total_cmp(&other.1))?;
    let mut likely = splits.iter().filter(|split| split.1 >= best - LIKELY).map(|split| split.0);
    let first = likely.next()?;
    (best > freedom + (2.0 * freedom).sqrt() && best.is_finite()).then(|| Split {
        p: tail(best, freedom, z.nrows()),
        at,
        first,
        last: likely.next_back().unwrap_or(first),
    })
}

/// Each unit's direction from the spatial median, centred. A busy week's mean lies nearer to the
/// middle than a quiet one's, and by its direction alone it counts the same.
fn directions(units: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let mut centre = units.mean_axis(Axis(0))?;
    let distances =
        |centre: &Array1<f64>| (&units - centre).map_axis(Axis(1), |row| length(row).max(1e-6));
    for _ in 0..3 {
        let nearness = distances(&centre).recip();
        centre = nearness.dot(&units) / nearness.sum();
    }
    let directions = (&units - &centre) / distances(&centre).insert_axis(Axis(1));
    Some(&directions - &directions.mean_axis(Axis(0))?)
}

/// The degrees of freedom of the chi-square that has the statistic's skew.
fn freedom(z: &Array2<f64>) -> f64 {
    let size = z.nrows().min(SKEW_SAMPLE);
    let sample = z.select(Axis(0), &(0..size).map(|at| at * z.nrows() / size).collect::<Vec<_>>());
    let (mut gram, n) = (sample.dot(&sample.t()), size as f64);
    gram.diag_mut().fill(0.0);
    let sums = gram.sum_axis(Axis(1));
    let mean = sums.sum() / ((n - 1.0) * (n - 2.0));
    gram.indexed_iter_mut()
        .filter(|((i, j), _)| i != j)
        .for_each(|((i, j), value)| *value += mean - (sums[i] + sums[j]) / (n - 2.0));
    let variance = (gram.pow2().sum() / (n * (n - 3.0))).max(1e-12);
    let skew = (gram.dot(&gram) * &gram).sum() / variance.powf(1.5) / (n * (n - 1.0) * (n - 2.0));
    skew.max(0.1).powi(-2).max(1.0)
}

/// The chance that the largest chi-square over the splits of `units` vectors exceeds `x`.
fn tail(x: f64, freedom: f64, units: usize) -> f64 {
    let crossings = (SIDE..=units - SIDE).map(|at| {
        let step = units as f64 / (at * (units - at)) as f64;
        let u = (x - freedom) * (step / x).sqrt() / 2.0;
        let below = erfc(-u / SQRT_2) / 2.0;
        step * (below - 0.5) / u / (u * below + (-u * u / 2.0).exp() / TAU.sqrt())
    });
    let density =
        ((freedom / 2.0 - 1.0) * (x / 2.0).ln() - x / 2.0 - gamma::ln_gamma(freedom / 2.0)).exp()
            / 2.0;
    let beyond = gamma::checked_gamma_ur(freedom / 2.0, x / 2.0).unwrap_or(1.0);
    (beyond + density * (x - freedom) * crossings.sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Sixty units of noise around the `mean` of each, averaged over its `volume`.
    fn units(seed: u64, mean: fn(usize) -> f64, volume: fn(usize) -> usize) -> Array2<f64> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        Array2::from_shape_fn((60, 12), |(at, _)| {
            mean(at)
                + (0..volume(at)).map(|_| random.random_range(-1.0..1.0)).sum::<f64>()
                    / volume(at) as f64
        })
    }

    fn alarms(volume: fn(usize) -> usize) -> usize {
        (0..400)
            .filter(|&seed| {
                scan(units(seed, |_| 1.0, volume).view(), &(0..60).map(volume).collect::<Vec<_>>())
                    .is_some_and(|split| split.p <= 0.05)
            })
            .count()
    }

    #[test]
    fn steady_noise_alarms_at_about_the_stated_rate_even_when_it_gets_louder() {
        assert!((8..=36).contains(&alarms(|_| 1)));
        assert!(alarms(|at| if at < 40 { 1 } else { 7 }) <= 36);
    }

    #[test]
    fn a_shift_is_found_within_its_likely_range() {
        let split =
            scan(units(1, |at| if at < 22 { 0.0 } else { 0.5 }, |_| 1).view(), &[1; 60]).unwrap();
        assert!(split.p < 1e-8 && (split.first..=split.last).contains(&22), "{split:?}");
    }

    #[test]
    fn identical_units_have_no_split() {
        assert!(scan(Array2::from_elem((30, 3), 0.3).view(), &[1; 30]).is_none());
    }
}
