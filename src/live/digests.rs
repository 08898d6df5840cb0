//! Sends a briefing on a schedule.
//!
//! Invariant: each destination's periods leave no gap, across restarts and failures too. Its cursor
//! is the end of the last period that it has had, and the last version that that briefing knew.

use std::path::PathBuf;
use std::time::Duration;

use relflow_core::time::Time;

use super::tasks::TaskSchedule;
#[cfg(feature = "web")]
use super::webhook::Webhook;
use crate::catalog::briefing::{Briefing, USUAL_STORIES, html, markdown};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::platform::priority::{Work, give_way};
use crate::query::DriftFilter;

/// How often the clock is looked at, and how long a failure may put that off.
const SCHEDULE: TaskSchedule =
    TaskSchedule { pause: Duration::from_secs(1), longest: Duration::from_secs(300) };

/// Where briefings go.
pub enum Recipient {
    /// A folder, which gets each as a Markdown file and as an HTML file.
    Folder(PathBuf),
    /// An address that each is posted to.
    #[cfg(feature = "web")]
    Webhook(Webhook),
}

impl Recipient {
    /// What `status` and its cursor call it.
    fn name(&self) -> &'static str {
        match self {
            Self::Folder(_) => "digests to the folder",
            #[cfg(feature = "web")]
            Self::Webhook(_) => "digests to the webhook",
        }
    }

    /// Delivers the `briefing` whose period ends at `end`.
    #[cfg_attr(not(feature = "web"), expect(unused_variables, reason = "a webhook needs it"))]
    fn deliver(&self, engine: &Engine, briefing: &Briefing, end: Time) -> Result<()> {
        let name = format!("digest-{}", end.to_the_second()).replace(':', "");
        match self {
            Self::Folder(folder) => {
                std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
                for (extension, text) in [("md", markdown(briefing)), ("html", html(briefing))] {
                    let path = folder.join(format!("{name}.{extension}"));
                    std::fs::write(&path, text).map_err(Error::at(&path))?;
                }
                Ok(())
            }
            #[cfg(feature = "web")]
            Self::Webhook(hook) => {
                let body = serde_json::json!({
                    "kind": "digest",
                    "title": briefing.title,
                    "text": markdown(briefing),
                    "html": html(briefing),
                });
                hook.post(
                    engine,
                    self.name(),
                    &name,
                    &crate::catalog::briefing::plain(briefing),
                    body,
                )
            }
        }
    }
}

impl Engine {
    /// Sends `recipient` a briefing on the pairs of `filter` whenever `every` has passed.
    pub(crate) fn start_digests(&self, every: Duration, filter: DriftFilter, recipient: Recipient) {
        let key = recipient.name();
        self.repeat(key, SCHEDULE, move |engine| {
            let now = Time::now();
            let cursor = engine.latest().log().cursor(key)?.unwrap_or_default();
            let mut parts = cursor.split(' ').map_while(|part| part.parse().ok());
            let mut version = engine.latest().snapshot.position.version;
            // The first period begins with the first run.
            if let Some(last) = parts.next().map(Time) {
                if Duration::from_micros(now.0.saturating_sub(last.0).max(0) as u64) < every {
                    return Ok(());
                }
                give_way(Work::Chore);
                // A document that has only a date counts from midnight, whenever it came that day.
                let since = Some(Time::midnight(last.date()));
                let filter = DriftFilter { since, until: Some(now), ..filter.clone() };
                let reader = engine.reader()?;
                version = reader.snapshot.position.version;
                let briefing = Briefing::of(&reader, &filter, USUAL_STORIES, parts.next())?;
                recipient.deliver(engine, &briefing, now)?;
            }
            engine.keep(|store| store.set_cursor(key, Some(&format!("{} {version}", now.0))))
        });
    }
}
