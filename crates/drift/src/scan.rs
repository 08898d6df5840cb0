//! The test for one change in a sequence of vectors.
//!
//! The statistic is the squared difference of the two sides' means, U-centred and scaled by its
//! exact variance over all permutations. Its tail is that of the chi-square with the same skew,
//! with Siegmund's correction for having tried every split.
//!
//! Invariant: nothing is drawn at random, and every place in a [`Split`] has at least [`SIDE`]
//! vectors on each side.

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

/// A place to split at, with the statistic there.
#[derive(Clone, Copy)]
struct Candidate {
    at: usize,
    chi_square: f64,
}

/// The best split of the rows of `units`, if any is better than usual. Each is the mean of as many
/// vectors as `volumes` says.
pub fn scan(units: ArrayView2<'_, f64>, volumes: &[usize]) -> Option<Split> {
    debug_assert_eq!(units.nrows(), volumes.len());
    if units.nrows() < 2 * SIDE {
        return None;
    }
    let z = directions(units)?;
    let (candidates, degrees) = chi_squares(&z, volumes)?;

    // Only a peak counts. A split that would be better still nearer to an end has too little
    // evidence beyond it yet.
    let peaks = candidates.array_windows().filter_map(|&[before, middle, after]| {
        (middle.chi_square >= before.chi_square.max(after.chi_square)).then_some(middle)
    });
    let best = peaks.max_by(|one, other| one.chi_square.total_cmp(&other.chi_square))?;
    // Within one standard deviation of the mean, it is not worth a p-value.
    let is_unusual = best.chi_square > degrees + (2.0 * degrees).sqrt();
    if !is_unusual || !best.chi_square.is_finite() {
        return None;
    }

    let allowed = &candidates[1..candidates.len() - 1];
    let mut likely = allowed.iter().filter(|split| split.chi_square >= best.chi_square - LIKELY);
    let first = likely.next()?.at;
    let last = likely.next_back().map_or(first, |split| split.at);
    Some(Split { p: tail(best.chi_square, degrees, z.nrows()), at: best.at, first, last })
}

/// The statistic at every allowed place and one more at each end, and its degrees of freedom.
/// There is none if the rows of `z`, which must be centred, are all alike.
fn chi_squares(z: &Array2<f64>, volumes: &[usize]) -> Option<(Vec<Candidate>, f64)> {
    let n = z.nrows() as f64;
    let squared_lengths = z.map_axis(Axis(1), |row| row.dot(&row));
    let total = squared_lengths.sum();
    // ZᵀZ has the same sum of squares as ZZᵀ, so the smaller of the two is made.
    let gram = if z.nrows() < z.ncols() { z.dot(&z.t()) } else { z.t().dot(z) };
    // The sum of squares of the U-centred Gram matrix.
    let squares = gram.pow2().sum() - squared_lengths.dot(&squared_lengths) * n / (n - 2.0)
        + total.powi(2) / ((n - 1.0) * (n - 2.0));
    if squares < 1e-9 {
        return None;
    }
    let degrees = degrees_of_freedom(z);
    // A mean of v vectors is √v times nearer to the middle, and so draws the median that much more.
    let weight = |volume: usize| (volume as f64).sqrt();
    let total_weight: f64 = volumes.iter().copied().map(weight).sum();

    let mut sum_before = Array1::zeros(z.ncols());
    let mut squares_before = 0.0;
    let mut weight_before = 0.0;
    let mut candidates = Vec::new();
    for at in 1..=z.nrows() - SIDE + 1 {
        sum_before += &z.row(at - 1);
        squares_before += squared_lengths[at - 1];
        weight_before += weight(volumes[at - 1]);
        if at < SIDE - 1 {
            continue;
        }
        let k = at as f64;
        // The sum of the U-centred Gram matrix over the first k units, and its variance.
        let statistic = sum_before.dot(&sum_before)
            - squares_before * (n - 2.0 * k) / (n - 2.0)
            - total * k * (k - 1.0) / ((n - 1.0) * (n - 2.0));
        let variance = 2.0 * squares * k * (k - 1.0) * (n - k) * (n - k - 1.0)
            / (n * (n - 1.0) * (n - 2.0) * (n - 3.0));
        // Scaled to the mean and variance of the chi-square.
        let scaled = degrees + statistic * (2.0 * degrees / variance).sqrt();
        // The median lies nearer to the busier side, which alone widens the sides' difference.
        let widening = 1.0 + (n * weight_before / total_weight - k).powi(2) / (k * (n - k));
        candidates.push(Candidate { at, chi_square: scaled / widening });
    }
    Some((candidates, degrees))
}

/// Each unit's direction from the spatial median, centred. A busy week's mean lies nearer to the
/// middle than a quiet one's, and by its direction alone it counts the same.
fn directions(units: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let mut centre = units.mean_axis(Axis(0))?;
    let distances =
        |centre: &Array1<f64>| (&units - centre).map_axis(Axis(1), |row| length(row).max(1e-6));
    // A few steps of Weiszfeld's method lead from the mean to near the median.
    for _ in 0..3 {
        let nearness = distances(&centre).recip();
        centre = nearness.dot(&units) / nearness.sum();
    }
    let directions = (&units - &centre) / distances(&centre).insert_axis(Axis(1));
    Some(&directions - &directions.mean_axis(Axis(0))?)
}

/// The degrees of freedom of the chi-square that has the statistic's skew.
fn degrees_of_freedom(z: &Array2<f64>) -> f64 {
    // The cost is cubic, so a long series is sampled at even steps.
    let size = z.nrows().min(SKEW_SAMPLE);
    let rows: Vec<_> = (0..size).map(|at| at * z.nrows() / size).collect();
    let sample = z.select(Axis(0), &rows);
    let n = size as f64;

    // U-centring: the diagonal is zero, and every row sums to zero.
    let mut gram = sample.dot(&sample.t());
    gram.diag_mut().fill(0.0);
    let sums = gram.sum_axis(Axis(1));
    let mean = sums.sum() / ((n - 1.0) * (n - 2.0));
    for ((i, j), value) in gram.indexed_iter_mut() {
        if i != j {
            *value += mean - (sums[i] + sums[j]) / (n - 2.0);
        }
    }

    let variance = (gram.pow2().sum() / (n * (n - 3.0))).max(1e-12);
    let skew = (gram.dot(&gram) * &gram).sum() / variance.powf(1.5) / (n * (n - 1.0) * (n - 2.0));
    // The result stays between 1 and 100, where the estimate can be trusted.
    skew.max(0.1).powi(-2).max(1.0)
}

/// The chance that the largest chi-square over the splits of `units` vectors exceeds `x`.
fn tail(x: f64, degrees: f64, units: usize) -> f64 {
    // Neighbouring splits are nearly the same test, so each adds only the chance that the
    // statistic first crosses x there.
    let crossings = (SIDE..=units - SIDE).map(|at| {
        let step = units as f64 / (at * (units - at)) as f64;
        let u = (x - degrees) * (step / x).sqrt() / 2.0;
        // Siegmund's ν, from the normal distribution and density at u.
        let normal_below = erfc(-u / SQRT_2) / 2.0;
        let normal_density = (-u * u / 2.0).exp() / TAU.sqrt();
        step * (normal_below - 0.5) / u / (u * normal_below + normal_density)
    });
    // The chi-square's own density at x, and its tail beyond x.
    let half = degrees / 2.0;
    let density = ((half - 1.0) * (x / 2.0).ln() - x / 2.0 - gamma::ln_gamma(half)).exp() / 2.0;
    let beyond = gamma::checked_gamma_ur(half, x / 2.0).unwrap_or(1.0);
    (beyond + density * (x - degrees) * crossings.sum::<f64>()).min(1.0)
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
