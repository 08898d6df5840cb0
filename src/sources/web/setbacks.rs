//! Keeps the pairs whose searches fail from holding up the others.
//!
//! Pairs that have failed wait in a lane of their own. A lane's round ends after a few failures,
//! since the service itself may be at fault, and its next round comes later each time.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::records::Pair;

/// After this many failures, a lane's other pairs wait for its next round.
const MOST_FAILURES: usize = 5;

const LONGEST_PAUSE: Duration = Duration::from_hours(1);

#[derive(Debug, Default)]
struct Lane {
    /// Its rounds with failures since the last success.
    bad_rounds: u32,
    not_before: Option<Instant>,
}

/// What has failed since the start.
#[derive(Debug, Default)]
pub struct Setbacks {
    /// Each pair with its cause, in the order of their last failures.
    failed: Vec<(Pair, String)>,
    /// For the pairs that have not failed, and for those that have.
    lanes: [Lane; 2],
}

impl Setbacks {
    /// Does `search` for those of the `due` pairs whose turn it is. `pause` is the least between
    /// rounds. It fails as long as any pair does.
    pub fn go_through(
        &mut self,
        due: &[&Pair],
        pause: Duration,
        mut search: impl FnMut(&Pair) -> Result<()>,
    ) -> Result<()> {
        let Self { failed, lanes } = self;
        failed.retain(|(pair, _)| due.contains(&pair));
        let again: Vec<_> = failed.iter().map(|(pair, _)| pair.clone()).collect();
        let first = due.iter().copied().filter(|pair| !again.contains(pair)).cloned().collect();
        for (lane, pairs) in lanes.iter_mut().zip([first, again]) {
            if lane.not_before.is_some_and(|time| Instant::now() < time) {
                continue;
            }
            let mut failures = 0;
            for pair in pairs {
                failed.retain(|(other, _)| *other != pair);
                match search(&pair) {
                    Ok(()) => lane.bad_rounds = 0,
                    Err(Error::Stopped) => return Err(Error::Stopped),
                    Err(error) => {
                        failed.push((pair, error.to_string()));
                        failures += 1;
                    }
                }
                if failures == MOST_FAILURES {
                    break;
                }
            }
            if failures > 0 {
                let wait = pause.saturating_mul(1 << lane.bad_rounds.min(20)).min(LONGEST_PAUSE);
                *lane = Lane {
                    bad_rounds: lane.bad_rounds + 1,
                    not_before: Some(Instant::now() + wait),
                };
            }
        }
        let Some(((a, b), cause)) = failed.last() else { return Ok(()) };
        let others = if failed.len() > 1 {
            format!(" and {} more", failed.len() - 1)
        } else {
            String::new()
        };
        Err(Error::Source(format!("{cause}; this holds up {a} : {b}{others}")))
    }
}
