//! What a running engine does for itself, beside counting: encoding, learning and retention.

use std::time::Duration;

use super::learning::learn_from_clicks;
use super::tasks::TaskSchedule;
use crate::engine::Engine;
use crate::platform::priority::{Work, give_way};

/// The longest pause between the rounds of a chore.
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

fn every(pause: Duration) -> TaskSchedule {
    TaskSchedule { pause, longest: LONGEST_PAUSE }
}

impl Engine {
    /// Starts all chores.
    pub(crate) fn start_chores(&self) {
        self.start_retention();
        self.start_encoder();
        self.start_learning();
    }

    /// Keeps erasing the history that the retention setting no longer covers.
    fn start_retention(&self) {
        let Some(retention) = self.latest().snapshot.settings.retention else { return };
        let pause = (retention.0 / 10).clamp(Duration::from_millis(100), LONGEST_PAUSE);
        self.repeat("retention", every(pause), |engine| engine.expire());
    }

    /// Keeps encoding new evidence, whenever the store has an encoder.
    fn start_encoder(&self) {
        let mut encoded_through = None;
        self.repeat("encoder", every(Duration::from_secs(1)), move |engine| {
            let position = Some(engine.latest().snapshot.position);
            if position != encoded_through {
                give_way(Work::Chore);
                // Sleeping for no time fails once the stop has come, which ends a long run early.
                engine.encode(|_, _| engine.stop.sleep(Duration::ZERO))?;
            }
            encoded_through = position;
            Ok(())
        });
    }

    /// Keeps the word embeddings learning as clicks arrive. Each round rewrites their file.
    fn start_learning(&self) {
        let mut learned_through = 0;
        self.repeat("embeddings", every(Duration::from_secs(2)), move |engine| {
            let reader = engine.latest();
            let clicks = reader.snapshot.position.clicks;
            if clicks > learned_through && learn_from_clicks(&reader)? {
                learned_through = clicks;
            }
            Ok(())
        });
    }
}
