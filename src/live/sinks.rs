//! Where alerts go. Each destination reads the store's log of them at its own pace. Its cursor
//! moves only after delivery, so a crash can repeat an alert, with the same id, but never lose one.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::alert::Alert;
use super::fact_rule::FactRule;
use super::stories::{Story, stories_after};
#[cfg(feature = "web")]
use super::webhook::Webhook;
use crate::catalog::prose::grouped;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::sources::kafka::Producer;

/// How many alerts a person is shown of a burst that has over twice as many.
const SHOWN: i64 = 3;

/// Alerts come together until none has for this long, but for at most this many such spans.
const LULL: Duration = Duration::from_millis(500);
const LULLS: usize = 60;

/// A destination.
pub enum Sink {
    /// Standard output, in the form that the function gives.
    Print(fn(&Story) -> String),
    /// The same for a person to read, which leaves out most of a burst.
    Show(fn(&Story) -> String),
    /// A file of JSON Lines.
    File(PathBuf),
    /// A topic of Kafka.
    Topic(Producer),
    /// An address that each is posted to.
    #[cfg(feature = "web")]
    Webhook(Webhook),
}

impl Sink {
    /// What `status` and its cursor call it. A webhook's address may be a secret.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Print(_) | Self::Show(_) => "alerts to standard output",
            Self::File(_) => "alerts to the file",
            Self::Topic(_) => "alerts to the topic",
            #[cfg(feature = "web")]
            Self::Webhook(..) => "alerts to the webhook",
        }
    }

    /// Gives it a cursor, which keeps retention from erasing what it has not had. A new one starts now.
    pub(super) fn enrol(&self, engine: &Engine) -> Result<()> {
        let reader = engine.latest();
        if reader.log().cursor(self.name())?.is_some() {
            return Ok(());
        }
        let latest = reader.log().last_alert()?;
        self.advance(engine, latest)
    }

    /// The number of the last alert that it has had.
    fn last(&self, engine: &Engine) -> Result<i64> {
        let cursor = engine.latest().log().cursor(self.name())?;
        Ok(cursor.and_then(|number| number.parse().ok()).unwrap_or(0))
    }

    fn advance(&self, engine: &Engine, number: i64) -> Result<()> {
        engine.keep(|store| store.set_cursor(self.name(), Some(&number.to_string())))
    }

    /// Delivers what it has not had yet, but of changes of facts only those that `facts` asks for.
    pub(super) fn catch_up(&self, engine: &Engine, facts: Option<&FactRule>) -> Result<()> {
        let through = if let Self::Show(_) = self { self.skip_burst(engine)? } else { i64::MAX };
        loop {
            let last = self.last(engine)?;
            let (stories, latest) = stories_after(&engine.latest(), last, facts)?;
            let latest = latest.min(through);
            if latest <= last {
                return Ok(());
            }
            for story in stories.iter().filter(|story| story.number <= through) {
                self.deliver(engine, story)?;
                self.advance(engine, story.number)?;
            }
            self.advance(engine, latest)?;
        }
    }

    /// Waits for a lull, and returns the number of the latest alert by then. If many have come,
    /// it says so and passes over all but the last.
    fn skip_burst(&self, engine: &Engine) -> Result<i64> {
        let last = self.last(engine)?;
        let mut latest = last;
        for _ in 0..LULLS {
            let before = latest;
            latest = engine.latest().log().last_alert()?;
            if latest == before || engine.stop.sleep(LULL).is_err() {
                break;
            }
        }
        if latest - last > 2 * SHOWN {
            print(&format!(
                "{} alerts came at once, and these are the last {SHOWN}. `relflow drift` and \
                 `relflow facts`\nlist what they are about; a pipe or `[alerts] file` gets every alert.\n",
                grouped(latest - last)
            ))?;
            self.advance(engine, latest - SHOWN)?;
        }
        Ok(latest)
    }

    fn deliver(&self, engine: &Engine, story: &Story) -> Result<()> {
        let alert = &story.alert;
        let json = &story.json().to_string();
        match self {
            Self::Print(render) | Self::Show(render) => print(&render(story)),
            Self::File(path) => append_line(path, json).map_err(Error::at(path)),
            Self::Topic(producer) => {
                // One fact's changes share a key, which keeps them in order.
                let key =
                    if let Alert::Fact(change) = alert { &change.fact.id } else { alert.id() };
                let refusal = producer.send(key, json)?;
                refusal.map_or(Ok(()), |cause| engine.set_aside(self.name(), alert.id(), cause))
            }
            #[cfg(feature = "web")]
            Self::Webhook(hook) => {
                hook.post(engine, self.name(), alert.id(), &story.text(), story.json())
            }
        }
    }
}

fn append_line(path: &Path, line: &str) -> std::io::Result<()> {
    let mut file = std::fs::File::options().append(true).create(true).open(path)?;
    file.write_all(format!("{line}\n").as_bytes())?;
    // A named pipe cannot be synced, and has had the line all the same.
    file.sync_data().ok();
    Ok(())
}

fn print(text: &str) -> Result<()> {
    writeln!(std::io::stdout(), "{text}").map_err(Error::at("standard output"))
}
