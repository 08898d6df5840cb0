//! Runs live sources, and stores what they bring.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::bounded;
use relflow_text::Matcher;
use tracing::{debug, warn};

use super::tasks::TaskSchedule;
use crate::engine::Engine;
use crate::engine::Transaction;
use crate::error::{Error, Result};
use crate::platform::spawn;
use crate::records::{BATCH_BYTES, Batch, Dating, Rejected, size};
use crate::sources::kafka::{Brokers, Consumer, Topic};
#[cfg(feature = "web")]
use crate::sources::web::{Web, WebSource};
use crate::sources::{Dialect, Input, LocalSource, Outlet, read_documents};

/// How many of a batch's rejected records are written to standard error.
const REPORTED: usize = 20;

/// The store as the source called `name` sees it.
struct SourceOutlet<'a> {
    engine: &'a Engine,
    name: &'a str,
}

impl Outlet for SourceOutlet<'_> {
    fn cursor(&self, key: &str) -> Result<Option<String>> {
        self.engine.latest().log().cursor(key)
    }

    fn cursors_under(&self, prefix: &str) -> Result<Vec<String>> {
        self.engine.latest().log().cursors_under(prefix)
    }

    fn matcher(&self) -> Result<Arc<Matcher>> {
        Ok(self.engine.reader()?.snapshot.matcher.clone())
    }

    fn put(&self, mut batch: Batch) -> Result<()> {
        for document in std::mem::take(&mut batch.documents) {
            let id = document.id.clone().unwrap_or_default();
            match document.checked() {
                Ok(document) => batch.documents.push(document),
                Err(cause) => {
                    let record = Rejected::new(self.name, 0, cause, &id);
                    batch.rejected.push(record.of_document(Some(id)));
                }
            }
        }
        for record in batch.rejected.iter().take(REPORTED) {
            warn!("rejected {record}");
        }
        let rejected = batch.rejected.len();
        let stored = self.engine.commit(Transaction::Documents(batch))?.changed;
        debug!(stored, rejected, "read from {}", self.name);
        self.engine.note(self.name, |health| {
            health.stored += stored;
            health.rejected += rejected;
        });
        Ok(())
    }
}

impl Engine {
    /// Runs one `poll` of the source called `name` on this thread.
    pub(crate) fn poll_as(
        &self,
        name: &str,
        poll: impl FnOnce(&dyn Outlet) -> Result<()>,
    ) -> Result<()> {
        let outcome = poll(&SourceOutlet { engine: self, name });
        self.note_round(name, &outcome);
        outcome
    }

    /// Stores standard input on a thread of its own, and calls `ended` with the outcome.
    pub(crate) fn follow_stdin(
        &self,
        source: LocalSource,
        ended: impl FnOnce(Result<()>) + Send + 'static,
    ) {
        let engine = self.clone();
        spawn("stdin", move || {
            ended(engine.poll_as(&source.name(), |outlet| follow(source.dialect(), outlet)))
        });
    }

    /// Polls a file or folder until the stop.
    pub(crate) fn start_local_source(&self, source: LocalSource) {
        self.start_source(source.name(), source.pause(), move |outlet| source.poll(outlet));
    }

    /// Polls a source on the web until the stop.
    #[cfg(feature = "web")]
    pub(crate) fn start_web_source(&self, source: WebSource, web: Arc<Web>) {
        source.by_site().into_iter().for_each(|site| self.start_site(site, web.clone()));
    }

    #[cfg(feature = "web")]
    fn start_site(&self, source: WebSource, web: Arc<Web>) {
        self.start_source(source.name(), source.pause(), move |outlet| {
            let cost = source.cost(outlet)?;
            let known = outlet
                .engine
                .note(outlet.name, |health| std::mem::replace(&mut health.cost, cost.clone()));
            if let (None, Some(cost)) = (known, cost) {
                warn!("{}: {cost}", outlet.name);
            }
            outlet.engine.with_lasting_health(outlet.name, || source.poll(&web, outlet))
        });
    }

    /// Reads a topic until the stop.
    pub(crate) fn start_topic(&self, brokers: &Brokers, topic: &Topic) -> Result<()> {
        let mut consumer = Consumer::new(brokers, topic)?;
        let name = format!("kafka {}", topic.topic);
        // A poll itself waits for messages.
        let schedule =
            TaskSchedule { pause: Duration::from_millis(10), longest: Duration::from_secs(30) };
        self.repeat(&name.clone(), schedule, move |engine| {
            consumer.poll(&SourceOutlet { engine, name: &name })
        });
        Ok(())
    }

    fn start_source(
        &self,
        mut name: String,
        pause: Duration,
        poll: impl Fn(&SourceOutlet<'_>) -> Result<()> + Send + 'static,
    ) {
        // One bad file or address must not slow the others down, so failures lengthen no wait.
        let schedule = TaskSchedule { pause, longest: pause };
        // Health is kept by name, so two sources at one address need two names.
        while self.health().iter().any(|other| other.name == name) {
            name += " again";
        }
        self.repeat(&name.clone(), schedule, move |engine| {
            poll(&SourceOutlet { engine, name: &name })
        });
    }
}

/// Stores standard input until it ends. Whatever arrives during one write goes into the next.
fn follow(dialect: Dialect, outlet: &dyn Outlet) -> Result<()> {
    let (sender, records) = bounded(1024);
    let reader = spawn("reader", move || {
        read_documents(Input::open("-".as_ref())?, &dialect, |record| {
            sender.send(record).map_err(|_| Error::Stopped)
        })
    });
    while let Ok(first) = records.recv() {
        let mut bytes = size(&first);
        let mut batch = vec![first];
        while bytes < BATCH_BYTES
            && let Ok(next) = records.try_recv()
        {
            bytes += size(&next);
            batch.push(next);
        }
        outlet.put(Batch::of(batch, Dating::OnArrival))?;
    }
    reader.join().unwrap_or(Err(Error::Stopped))
}
