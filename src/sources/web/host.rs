//! When a host may be asked next, and why not sooner.
//!
//! Invariant: a host has one request at a time, whatever the number of sources.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::robots::Robots;

/// The pause after a failure doubles at most this many times, and up to this long.
const MOST_DOUBLINGS: u32 = 24;
const LONGEST_BACK_OFF: Duration = Duration::from_hours(1);

/// How long robots.txt is kept. It also caps any pause, so that adding one cannot overflow.
pub const ONE_DAY: Duration = Duration::from_hours(24);

/// How often somebody looks whether another source's request has ended.
const GLANCE: Duration = Duration::from_millis(5);

/// What is known of one origin.
pub struct Host {
    /// No request goes out before this.
    next: Instant,
    is_being_asked: bool,
    /// How many requests in a row have failed, and why the last one did.
    failures: u32,
    pub cause: Option<String>,
    robots: Option<(Instant, Arc<Robots>)>,
}

impl Host {
    pub fn new() -> Self {
        Self { next: Instant::now(), is_being_asked: false, failures: 0, cause: None, robots: None }
    }

    /// How long it is until the next request may go out.
    pub fn wait(&self) -> Duration {
        let wait = self.next.saturating_duration_since(Instant::now());
        if self.is_being_asked { wait.max(GLANCE) } else { wait }
    }

    /// The same. If that is no time, the turn is taken, and must be [ended](Self::end_turn).
    pub fn take_turn(&mut self, delay: Duration) -> Duration {
        let wait = self.wait();
        if wait.is_zero() {
            let asked = self.robots.as_ref().and_then(|(_, rules)| rules.delay());
            self.put_off(asked.unwrap_or_default().max(delay));
            self.is_being_asked = true;
        }
        wait
    }

    /// Lets others ask again, after a `rest`.
    pub fn end_turn(&mut self, rest: Duration) {
        self.is_being_asked = false;
        self.put_off(rest);
    }

    fn put_off(&mut self, pause: Duration) {
        self.next = self.next.max(Instant::now() + pause.min(ONE_DAY));
    }

    /// Notes that it has answered.
    pub fn succeed(&mut self) {
        self.failures = 0;
        self.cause = None;
    }

    /// Puts the next attempt off: as the server `asked`, or by twice as long as the last time.
    /// Only a request's `last` attempt counts beyond that request, so that a few addresses which
    /// always fail do not shut the host off.
    pub fn fail(
        &mut self,
        cause: String,
        asked: Option<Duration>,
        delay: Duration,
        attempt: u32,
        last: u32,
    ) {
        if attempt == last {
            self.failures = (self.failures + 1).min(MOST_DOUBLINGS);
        }
        let doublings = if attempt == last { self.failures } else { attempt };
        self.put_off(asked.unwrap_or(delay.saturating_mul(1 << doublings).min(LONGEST_BACK_OFF)));
        self.cause = Some(cause);
    }

    /// Its rules, as of a day ago at most.
    pub fn robots(&self) -> Option<Arc<Robots>> {
        self.robots
            .as_ref()
            .filter(|(read, _)| read.elapsed() < ONE_DAY)
            .map(|(_, kept)| kept.clone())
    }

    pub fn keep_robots(&mut self, rules: Arc<Robots>) {
        self.robots = Some((Instant::now(), rules));
    }
}
