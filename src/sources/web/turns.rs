//! Shares a source's time among its addresses, when some of their sites ask for long pauses.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::address::Address;
use super::client::{LONGEST_WAIT, Web};
use crate::error::Result;
use crate::platform::locked;
use crate::sources::outlet::each_in_turn;

/// Past this many addresses, it is forgotten when each was served.
const MOST_REMEMBERED: usize = 100_000;

impl Web {
    /// Does `each` for all `items`, the one whose address has waited longest first. A site that
    /// asks for a long pause is waited for only when nothing else is left, and for at most
    /// `patience`. What is left then leads the next time.
    pub fn in_turns<T>(
        &self,
        mut items: Vec<(Address, T)>,
        patience: Duration,
        mut each: impl FnMut(&Address, T) -> Result<()>,
    ) -> Result<()> {
        let start = Instant::now();
        items.sort_by_cached_key(|(address, _)| {
            locked(&self.served).get(address.0.as_str()).copied()
        });
        let mut items = VecDeque::from(items);
        let next = || {
            let is_near = |(address, _): &(Address, T)| self.courtesy_wait(address) <= LONGEST_WAIT;
            let soonest = || {
                let waits = items.iter().map(|(address, _)| self.courtesy_wait(address)).zip(0..);
                let (wait, place) = waits.min()?;
                // The time that this has taken to ask is no reason to give up.
                (wait
                    <= patience
                        .saturating_sub(start.elapsed())
                        .saturating_add(Duration::from_secs(1)))
                .then_some(place)
            };
            let place = items.iter().position(is_near).or_else(soonest)?;
            items.remove(place)
        };
        each_in_turn(std::iter::from_fn(next), |(address, item)| {
            let mut served = locked(&self.served);
            if served.len() > MOST_REMEMBERED {
                served.clear();
            }
            served.insert(address.0.to_string(), Instant::now());
            drop(served);
            each(&address, item)
        })
    }
}
