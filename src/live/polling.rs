//! Runs the sources of a definition.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::bounded;

use super::Service;
use crate::document::{BATCH_BYTES, Batch, Dating, size};
use crate::engine::{Write, spawn};
use crate::notice::warn;
use crate::sources::web::Web;
use crate::sources::{Dialect, Input, Outlet, Source, read_documents};
use crate::store::Rejected;
use crate::text::Matcher;
use crate::{Error, Result};

/// How many of a batch's rejected records are written to standard error.
const REPORTED: usize = 20;

/// The store as the source called `name` sees it.
struct SourceOutlet<'a> {
    service: &'a Service,
    name: &'a str,
}

impl Outlet for SourceOutlet<'_> {
    fn cursor(&self, key: &str) -> Result<Option<String>> {
        self.service.engine.latest().log().cursor(key)
    }

    fn cursors_under(&self, prefix: &str) -> Result<Vec<String>> {
        self.service.engine.latest().log().cursors_under(prefix)
    }

    fn matcher(&self) -> Result<Arc<Matcher>> {
        Ok(self.service.engine.reader()?.snapshot.matcher.clone())
    }

    fn put(&self, mut batch: Batch) -> Result<()> {
        for document in std::mem::take(&mut batch.documents) {
            let id = document.id.clone().unwrap_or_default();
            match document.checked() {
                Ok(document) => batch.documents.push(document),
                Err(cause) => batch.rejected.push(Rejected::new(self.name, 0, cause, &id)),
            }
        }
        batch
            .rejected
            .iter()
            .take(REPORTED)
            .for_each(|record| warn(format_args!("rejected {record}")));
        let rejected = batch.rejected.len();
        let stored = self.service.engine.write(Write::Documents(batch))?.changed;
        self.service.note(self.name, |health| {
            (health.stored, health.rejected) = (health.stored + stored, health.rejected + rejected)
        });
        Ok(())
    }
}

impl Service {
    /// Starts a thread for each source. `ended` is called with the outcome if standard input ends.
    pub fn start_sources(
        self: &Arc<Self>,
        sources: Vec<Source>,
        web: Web,
        ended: impl FnOnce(Result<()>) + Send + 'static,
    ) {
        let (web, mut ended) = (Arc::new(web), Some(ended));
        for source in sources {
            let (this, web, mut name) = (self.clone(), web.clone(), source.name());
            while self.health().iter().any(|other| other.name == name) {
                name += " again";
            }
            if let Source::Stdin(local) = &source {
                let (dialect, ended) = (local.dialect(), ended.take());
                spawn("stdin", move || {
                    let outcome = follow(dialect, &SourceOutlet { service: &this, name: &name });
                    this.note_round(
                        &name,
                        outcome
                            .as_ref()
                            .map(|_| ())
                            .map_err(|error| Error::Source(error.to_string())),
                    );
                    ended.map(|ended| ended(outcome))
                });
                continue;
            }
            // One bad file or address must not slow the others down; the web backs off by host.
            // A search has one host, which may refuse every request for good.
            let longest =
                Duration::from_secs(if matches!(source, Source::Search(_)) { 3600 } else { 0 });
            self.repeat(name.clone(), source.pause(), longest, move |service| {
                source.poll(&web, &SourceOutlet { service, name: &name })
            });
        }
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
        let (mut bytes, mut batch) = (size(&first), vec![first]);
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
