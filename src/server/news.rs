//! What all streams of changes share, so that many cost little more than one.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::engine::Engine;
use crate::error::Result;
use crate::platform::locked;
use crate::query::DriftFilter;

/// How many of the strongest findings the state holds.
const FINDINGS: usize = 100;

/// How often the log is read for new alerts.
pub const PAUSE: Duration = Duration::from_millis(100);

/// The strongest findings, as they were at one epoch and generation.
struct Strongest {
    moment: (u64, u64),
    made: Instant,
    /// How long they took to find.
    cost: Duration,
    findings: Value,
}

/// The latest answers to what every stream asks.
#[derive(Default)]
pub struct News {
    strongest: Mutex<Option<Strongest>>,
    /// The number of the latest alert, and when that was read.
    last_alert: Mutex<Option<(i64, Instant)>>,
}

impl News {
    /// The store's status and its strongest findings, for a stream's first event.
    pub fn state(&self, engine: &Engine) -> Result<Value> {
        let asked = Instant::now();
        let reader = engine.reader()?;
        let moment = (reader.snapshot.position.epoch, reader.snapshot.generation.number);
        let mut strongest = locked(&self.strongest);
        // A verdict makes no epoch, so they serve only for as long as it pays.
        let serves = |known: &Strongest| {
            known.made >= asked
                || (known.moment == moment && known.made.elapsed() < 10 * known.cost)
        };
        let strongest = match strongest.take().filter(serves) {
            Some(known) => strongest.insert(known),
            None => {
                let made = Instant::now();
                let findings =
                    engine.reader()?.findings(None, &DriftFilter::default(), FINDINGS)?;
                let findings = json!(findings.reports);
                strongest.insert(Strongest { moment, made, cost: made.elapsed(), findings })
            }
        };
        Ok(json!({"status": reader.status()?, "drift": strongest.findings}))
    }

    /// Whether there may be an alert after the one with this `number`. It says so to one stream in
    /// each pause, which then reads the log for all.
    pub fn may_follow(&self, number: i64) -> bool {
        let mut last_alert = locked(&self.last_alert);
        match &mut *last_alert {
            Some((latest, _)) if *latest > number => true,
            Some((_, read)) if read.elapsed() < PAUSE => false,
            stale => {
                *stale = Some((number, Instant::now()));
                true
            }
        }
    }

    /// Notes that there is an alert with this `number`.
    pub fn note(&self, number: i64) {
        if let Some((latest, _)) = &mut *locked(&self.last_alert) {
            *latest = number.max(*latest);
        }
    }
}
