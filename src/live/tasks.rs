//! The tasks that run beside an engine: how each is repeated, and how it is doing.
//!
//! Invariant: a task that fails or panics shows in `status`, is tried again, and stops no other.

use std::thread::JoinHandle;
use std::time::Duration;

use relflow_core::time::Time;
use tracing::warn;

use crate::catalog::Context;
use crate::engine::{Engine, Transaction};
use crate::error::{Error, Result};
use crate::platform::{Stop, guarded, locked, spawn};
use crate::query::{Health, Reader};
use crate::records::{Batch, Rejected};

/// However long its usual pause, a task that has failed is first tried again after this.
const FIRST_RETRY: Duration = Duration::from_secs(30);

/// Tasks that every engine has, and most have no use for. They are shown only when they fail.
const QUIET: [&str; 3] = ["encoder", "embeddings", "added feeds"];

/// When a task runs.
#[derive(Clone, Copy)]
pub(super) struct TaskSchedule {
    /// The wait between rounds that went well.
    pub pause: Duration,
    /// After each failure the wait doubles, up to this.
    pub longest: Duration,
}

impl TaskSchedule {
    fn wait_after(self, failures: u32) -> Duration {
        let Some(doublings) = failures.checked_sub(1) else { return self.pause };
        let doubled = self.pause.min(FIRST_RETRY).saturating_mul(1 << doublings.min(20));
        doubled.min(self.longest.max(self.pause))
    }
}

impl Engine {
    /// How each source and each of the alerts' destinations is doing.
    pub(crate) fn health(&self) -> Vec<Health> {
        let is_shown = |task: &&Health| task.error.is_some() || !QUIET.contains(&&*task.name);
        locked(&self.tasks).values().filter(is_shown).cloned().collect()
    }

    /// What queries need in order to answer from `reader`.
    pub(crate) fn context(&self, reader: Reader) -> Context {
        Context { reader, sources: self.health(), backlog: self.backlog() }
    }

    /// Changes the health of the task called `name`, which is listed from then on.
    pub(super) fn note<R>(&self, name: &str, change: impl FnOnce(&mut Health) -> R) -> R {
        let mut all = locked(&self.tasks);
        change(
            all.entry(name.into())
                .or_insert_with(|| Health { name: name.into(), ..Health::default() }),
        )
    }

    /// Lists the task called `name` no longer, and forgets how it has done.
    #[cfg(feature = "web")]
    pub(super) fn drop_health(&self, name: &str) -> Result<()> {
        locked(&self.tasks).remove(name);
        self.keep(|store| store.set_cursor(&format!("health {name}"), None))
    }

    /// Runs one `round` of the task called `name`, whose counts and last success outlast a restart.
    #[cfg(feature = "web")]
    pub(super) fn with_lasting_health(
        &self,
        name: &str,
        round: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        /// A later success alone is worth a write to the disk only after this many microseconds.
        const RESOLUTION: i64 = 60_000_000;
        let key = format!("health {name}");
        let kept =
            self.latest().log().cursor(&key)?.and_then(|json| serde_json::from_str(&json).ok());
        let (stored, rejected, succeeded): (usize, usize, Option<Time>) = kept.unwrap_or_default();
        self.note(name, |health| {
            health.stored = health.stored.max(stored);
            health.rejected = health.rejected.max(rejected);
            health.succeeded = health.succeeded.or(succeeded);
        });
        let outcome = round();
        let counts = self.note(name, |health| (health.stored, health.rejected));
        let now = Time::now().to_the_second();
        let is_stale = outcome.is_ok() && succeeded.is_none_or(|time| now.0 - time.0 >= RESOLUTION);
        if is_stale || counts != (stored, rejected) {
            let json = serde_json::json!((
                counts.0,
                counts.1,
                outcome.is_ok().then_some(now).or(succeeded)
            ));
            self.keep(|store| store.set_cursor(&key, Some(&json.to_string())))?;
        }
        outcome
    }

    /// Notes that the task called `name` has given up on the message called `key`.
    pub(super) fn set_aside(&self, name: &str, key: &str, cause: String) -> Result<()> {
        // The record is only the key, since the message may quote a document that is forgotten later.
        warn!("{name}: {key} is set aside: {cause}");
        let rejected = vec![Rejected::new(name, 0, &cause, key)];
        self.commit(Transaction::Documents(Batch { rejected, ..Batch::default() }))?;
        self.note(name, |health| {
            health.rejected += 1;
            health.refusal = Some(cause);
        });
        Ok(())
    }

    /// Notes how a round of the task called `name` went, and gives its failures in a row.
    pub(super) fn note_round(&self, name: &str, outcome: &Result<()>) -> u32 {
        self.note(name, |health| {
            match outcome {
                Ok(()) => {
                    health.failures = 0;
                    health.succeeded = Some(Time::now().to_the_second());
                    health.error = None;
                }
                Err(error) => {
                    let error = error.to_string();
                    // A source that is down for a day must not fill the log with one message.
                    // What follows a semicolon only says what comes of the cause.
                    let cause = |error: &str| error.split(';').next().map(String::from);
                    if health.error.as_deref().and_then(cause) != cause(&error) {
                        warn!("{name}: {error}");
                    }
                    health.failures += 1;
                    health.error = Some(error);
                }
            }
            health.failures
        })
    }

    /// Runs `round` again and again on a thread of its own, until the stop.
    pub(super) fn repeat(
        &self,
        name: &str,
        schedule: TaskSchedule,
        round: impl FnMut(&Self) -> Result<()> + Send + 'static,
    ) {
        self.repeat_until(self.stop.clone(), name, schedule, round);
    }

    /// The same until another `stop`. The thread holds the store until it ends.
    pub(super) fn repeat_until(
        &self,
        stop: Stop,
        name: &str,
        schedule: TaskSchedule,
        mut round: impl FnMut(&Self) -> Result<()> + Send + 'static,
    ) -> JoinHandle<()> {
        self.note(name, |_| ());
        let engine = self.clone();
        let name = name.to_owned();
        spawn("task", move || {
            loop {
                let outcome = guarded(|| round(&engine))
                    .unwrap_or_else(|_| Err(Error::Source("it failed on what it was sent".into())));
                let wait = match outcome {
                    Err(Error::Stopped) => return,
                    // Having nothing to do is shown, but is no reason to wait longer.
                    Err(Error::NotFound(_)) => {
                        engine.note_round(&name, &outcome);
                        schedule.pause
                    }
                    _ => schedule.wait_after(engine.note_round(&name, &outcome)),
                };
                if stop.sleep(wait).is_err() {
                    return;
                }
            }
        })
    }
}
