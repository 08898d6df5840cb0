//! A running engine with its sources and alerts, each on a thread of its own.

mod alerts;
mod learning;
mod polling;
mod request;
mod sinks;

pub use alerts::Alert;
pub use request::Request;
pub use sinks::Sink;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::engine::locked;
use crate::notice::warn;
use crate::parallel::{Work, give_way};
use crate::query::Health;
use crate::stop::Stop;
use crate::{Engine, Error, Result, Time};

/// The longest pause between rounds of retention.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// However long its usual pause, a task that has failed is first tried again after this.
const FIRST_RETRY: Duration = Duration::from_secs(30);

/// Tasks that every engine has, and most have no use for. They are shown only when they fail.
const QUIET: [&str; 2] = ["encoder", "embeddings"];

/// What the threads of a running engine share.
pub struct Service {
    /// The engine.
    pub engine: Engine,
    /// Ends every thread's next wait.
    pub stop: Stop,
    health: Mutex<BTreeMap<String, Health>>,
}

impl Service {
    /// A service with nothing running yet but the engine.
    pub fn new(engine: Engine, stop: Stop) -> Arc<Self> {
        Arc::new(Self { engine, stop, health: Mutex::default() })
    }

    /// How each source and each of the alerts' destinations is doing.
    pub fn health(&self) -> Vec<Health> {
        let is_shown = |task: &&Health| task.error.is_some() || !QUIET.contains(&&*task.name);
        locked(&self.health).values().filter(is_shown).cloned().collect()
    }

    fn note<R>(&self, name: &str, change: impl FnOnce(&mut Health) -> R) -> R {
        change(
            locked(&self.health)
                .entry(name.into())
                .or_insert_with(|| Health { name: name.into(), ..Health::default() }),
        )
    }

    /// Notes how a round of the task called `name` went, and gives its failures in a row. A new
    /// kind of failure is also written to standard error.
    fn note_round(&self, name: &str, outcome: Result<()>) -> u32 {
        self.note(name, |health| {
            let error = outcome.err().map(|error| error.to_string());
            if let Some(error) = error.as_ref().filter(|_| error != health.error) {
                warn(format_args!("{name}: {error}"));
            }
            health.failures = if error.is_some() { health.failures + 1 } else { 0 };
            health.succeeded =
                error.is_none().then(|| Time::now().to_the_second()).or(health.succeeded);
            health.error = error;
            health.failures
        })
    }

    /// Runs `round` on a thread until the stop, with `pause` between rounds. After failures the
    /// wait doubles, up to `longest` or `pause`. A failure or panic in it shows in `status` and stops nothing else.
    fn repeat(
        self: &Arc<Self>,
        name: String,
        pause: Duration,
        longest: Duration,
        mut round: impl FnMut(&Self) -> Result<()> + Send + 'static,
    ) {
        let this = self.clone();
        self.note(&name, |_| ());
        crate::engine::spawn("task", move || {
            loop {
                let outcome =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| round(&this)));
                let outcome = outcome
                    .unwrap_or_else(|_| Err(Error::Source("it failed on what it was sent".into())));
                if matches!(outcome, Err(Error::Stopped)) {
                    break;
                }
                // Having nothing to do is shown, but is no reason to wait longer.
                let is_idle = matches!(outcome, Err(Error::NotFound(_)));
                let wait = match this.note_round(&name, outcome).checked_sub(1).filter(|_| !is_idle)
                {
                    Some(failures) => pause
                        .min(FIRST_RETRY)
                        .saturating_mul(1 << failures.min(20))
                        .min(longest.max(pause)),
                    None => pause,
                };
                if this.stop.sleep(wait).is_err() {
                    break;
                }
            }
        });
    }

    /// Keeps encoding new evidence, whenever the store has an encoder.
    pub fn start_encoder(self: &Arc<Self>) {
        let mut done = None;
        self.repeat("encoder".into(), Duration::from_secs(1), LONGEST_PAUSE, move |this| {
            let position = Some(this.engine.latest().snapshot.position);
            if position != done {
                give_way(Work::Chore);
                this.engine.encode(|_, _| this.stop.sleep(Duration::ZERO))?;
            }
            done = position;
            Ok(())
        });
    }

    /// Keeps erasing the history that the retention setting no longer covers.
    pub fn start_retention(self: &Arc<Self>) {
        if let Some(retention) = self.engine.latest().snapshot.settings.retention {
            let pause = (retention.0 / 10).clamp(Duration::from_millis(100), LONGEST_PAUSE);
            self.repeat("retention".into(), pause, LONGEST_PAUSE, |this| this.engine.expire());
        }
    }
}
