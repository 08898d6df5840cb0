//! ITML beside metric-learn, on the same points, constraints and sweeps.
//!
//! `PYTHON` names an interpreter that has the packages in `benches/requirements.txt`.

mod common;

use std::process::{Command, Stdio};

use common::{quantile, report, timed};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use serde_json::json;

const POINTS: usize = 80;
const DIMENSIONS: usize = 2000;
const SWEEPS: usize = 4;
/// u, l and γ.
const AIM: [f64; 3] = [0.2, 4.0, 1.0];

fn main() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2009);
    let scale = (12.0 / DIMENSIONS as f64).sqrt();
    let points =
        Array2::from_shape_fn((POINTS, DIMENSIONS), |_| (random.random::<f64>() - 0.5) * scale);
    // metric-learn takes the similar constraints first.
    let constraints: Vec<_> = [(5, true), (10, true), (1, false), (2, false)]
        .into_iter()
        .flat_map(|(apart, similar)| (0..POINTS).map(move |i| (i, (i + apart) % POINTS, similar)))
        .collect();
    let fit = || relflow::probes::itml(points.view(), &constraints, AIM, SWEEPS);
    let ours = quantile((0..9).map(|_| timed(fit).0), 0.5);
    let distances = fit();

    let rows: Vec<_> = points.rows().into_iter().map(|row| row.to_vec()).collect();
    let problem = json!({"points": rows, "constraints": constraints, "aim": AIM, "sweeps": SWEEPS});
    let mut python = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()));
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/itml.py"));
    let answer =
        python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().and_then(|mut child| {
            if let Some(input) = child.stdin.take() {
                // If Python has ended early, reading its answer fails too.
                serde_json::to_writer(std::io::BufWriter::new(input), &problem).ok();
            }
            Ok(serde_json::from_slice::<(f64, Vec<f64>)>(&child.wait_with_output()?.stdout)?)
        });
    let Ok((theirs, expected)) = answer else {
        return println!("{ours:.4} s; metric-learn did not run, so there is no ratio");
    };
    let gap = distances.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    println!("{} constraints; the distances differ by {gap:.0e} at most", constraints.len());
    report("metric-learn", theirs, theirs);
    report("relflow, median of 9", ours, theirs);
}
