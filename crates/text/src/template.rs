//! How a feature family reports what it finds: as a template, and the terms that fill it.

use crate::snippet::Term;

/// Receives a feature as a template and the terms that fill it.
pub type Report<'a> = dyn FnMut(&Template, &[&Term<'_>]) + 'a;

/// How a feature is written: `_` stands for its terms.
pub struct Template {
    /// The text.
    pub text: &'static str,
    /// Its hash, from which those of its features start.
    pub seed: u64,
}

impl Template {
    /// A template. Different texts make different features.
    pub const fn new(text: &'static str) -> Self {
        // FNV-1a, which is simple enough to run at compile time.
        let mut seed = 0xcbf2_9ce4_8422_2325_u64;
        let mut at = 0;
        while at < text.len() {
            seed = (seed ^ text.as_bytes()[at] as u64).wrapping_mul(0x0100_0000_01b3);
            at += 1;
        }
        Self { text, seed }
    }
}
