//! How far the engine has got with the text that it has been given.

use std::sync::Mutex;
use std::time::Instant;

use crate::platform::locked;
use crate::query::Backlog;

/// Counts bytes of text.
#[derive(Default)]
pub struct Progress(Mutex<Counts>);

/// The counts since the engine was last idle.
#[derive(Default)]
struct Counts {
    given: u64,
    taken: u64,
    began: Option<Instant>,
}

impl Progress {
    /// Notes `bytes` that the leader is sent.
    pub(super) fn give(&self, bytes: usize) {
        let mut counts = locked(&self.0);
        if counts.taken >= counts.given {
            *counts = Counts { began: Some(Instant::now()), ..Counts::default() };
        }
        counts.given += bytes as u64;
    }

    /// Notes `bytes` that it has taken in. The workers are at most two ticks behind that.
    pub(super) fn take(&self, bytes: usize) {
        locked(&self.0).taken += bytes as u64;
    }

    /// Starts again, for a new leader, which is sent anew what the last one had not done.
    pub(super) fn restart(&self) {
        *locked(&self.0) = Counts::default();
    }

    /// What is left, if anything is.
    pub fn backlog(&self) -> Option<Backlog> {
        let Counts { given, taken, began } = *locked(&self.0);
        let unread = given.checked_sub(taken).filter(|&unread| unread > 0)?;
        let busy = began.filter(|_| taken > 0).map(|began| began.elapsed().as_secs_f64());
        let seconds_left = busy.map(|busy| (busy * unread as f64 / taken as f64).ceil() as u64);
        Some(Backlog { read: taken, unread, seconds_left })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_backlog_is_of_the_text_since_the_engine_was_last_idle() {
        let progress = Progress::default();
        progress.give(70);
        progress.take(70);
        assert_eq!(progress.backlog(), None);
        progress.give(30);
        assert_eq!(progress.backlog(), Some(Backlog { read: 0, unread: 30, seconds_left: None }));
        progress.take(10);
        let Backlog { read, unread, seconds_left } = progress.backlog().unwrap();
        assert_eq!((read, unread, seconds_left.is_some()), (10, 20, true));
    }
}
