//! What the property tests of all crates share.
//!
//! Invariant: a test draws the same cases on every run, so a failure can always be repeated.

use proptest::test_runner::{Config, RngSeed};

/// A property test of this many cases, the same on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2009),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}
