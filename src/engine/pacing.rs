//! When the leader holds a refit back, and when it makes one early.

use std::time::{Duration, Instant};

use super::dataflow::EditionChange;

/// Lessons that are closer together than this are one burst.
const QUIET: Duration = Duration::from_millis(100);

/// A burst holds a refit back for at most this long.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The first preview comes after this many bytes of text. In tests, after a few documents.
const FIRST_PREVIEW: i64 = if cfg!(test) { 64 << 10 } else { 2 << 20 };

/// The next comes when the text is this many times as much. In a new store, all previews together
/// then cost at most one and a half refits of the whole.
const PREVIEW_GROWTH: i64 = 3;

/// The lessons and corrections since the last refit began. One refit after all of them costs less
/// than one after each, and slows none of them down.
#[derive(Default)]
pub struct Burst {
    /// When the first came, and the last.
    times: Option<(Instant, Instant)>,
}

impl Burst {
    /// Notes one that comes `now`.
    pub fn note(&mut self, now: Instant) {
        self.times = Some((self.times.map_or(now, |(first, _)| first), now));
    }

    /// How long from `now` a refit should wait for more.
    pub fn wait(&self, now: Instant) -> Duration {
        let end = self.times.map(|(first, last)| (last + QUIET).min(first + LONGEST_WAIT));
        end.map_or(Duration::ZERO, |end| end.saturating_duration_since(now))
    }
}

/// When a process that writes and exits saves a *preview*: a checkpoint part way through, from which
/// other commands answer, and an interrupted ingest goes on.
#[derive(Default)]
pub struct Previews {
    /// The bytes by which the store's text has grown.
    read: i64,
    /// Those at the last preview.
    shown: i64,
    /// Whether the generation is that of a preview. However little follows, the end then needs a refit.
    pub is_provisional: bool,
}

impl Previews {
    /// Notes a `change`. Text that is only read again adds nothing.
    pub fn note(&mut self, change: &EditionChange) {
        if !change.is_suspect {
            self.read += i64::from(change.sign) * change.edition.size() as i64;
        }
    }

    /// Whether one is due. If so, it counts as made.
    pub fn claim(&mut self) -> bool {
        let is_due = self.read >= FIRST_PREVIEW.max(PREVIEW_GROWTH * self.shown);
        if is_due {
            self.shown = self.read;
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_holds_a_refit_back_until_it_pauses_but_not_for_ever() {
        let start = Instant::now();
        let mut burst = Burst::default();
        assert_eq!(burst.wait(start), Duration::ZERO);
        burst.note(start);
        burst.note(start + QUIET / 2);
        assert_eq!(burst.wait(start + QUIET), QUIET / 2);
        burst.note(start + LONGEST_WAIT);
        assert_eq!(burst.wait(start + LONGEST_WAIT), Duration::ZERO);
    }
}
