//! `run`: keeps the engine going on a definition's sources.

use std::path::Path;

use crossbeam_channel::{Receiver, bounded, never, select};

use super::Session;
use super::args::Lists;
use super::ingest::{BATCH_BYTES, Tally, size};
use crate::engine::Write;
use crate::sources::{Definition, Dialect, Input, Parsed, Source, read_documents};
use crate::{Document, Engine, Entity, Error, Result, Time};

impl Session {
    pub(super) fn run(&mut self, path: &Path) -> Result<()> {
        let (definition, dialect) = (Definition::read(path)?, Dialect::default());
        let file = |file: &Option<toml::Spanned<_>>| {
            file.iter().map(toml::Spanned::get_ref).cloned().collect()
        };
        let watch = &definition.watch;
        let lists = Lists {
            entities: file(&watch.entities),
            pairs: file(&watch.pairs),
            discover: watch.discover,
        };
        let (mut watchlist, mut rejected) = self.read_lists(&lists, &dialect)?;
        watchlist.entities.extend(watch.names.iter().map(Entity::new));
        let labels =
            definition.labels.as_ref().map(|file| self.read_labels(file.get_ref(), &dialect));
        let (lessons, unread) = labels.transpose()?.unwrap_or_default();
        rejected.extend(unread);

        let (stop, stopped) = bounded(1);
        ctrlc::set_handler(move || _ = stop.try_send(()))
            .map_err(|cause| Error::Invalid(cause.to_string()))?;
        let engine = Engine::open(self.store(), definition.configure(self.options()))?;
        for write in [
            Write::Watch(watchlist),
            Write::Teach(lessons),
            Write::Documents { documents: Vec::new(), rejected },
        ] {
            engine.write(write)?;
        }
        self.console.note(format_args!(
            "Running {}; query the store from another terminal, and stop with Ctrl-C.",
            path.display()
        ));

        let (records, mut tally) =
            (definition.sources.first().map_or_else(never, follow), Tally::default());
        let filter = definition.alerts.filter();
        let outcome = loop {
            if let Err(error) = engine.alerts(&filter, |drift| self.console.alert(drift)) {
                break Err(error);
            }
            let first = select! {
                recv(stopped) -> _ => break Ok(()),
                recv(records) -> first => first,
            };
            let Ok(first) = first else { break engine.refit_if_due() };
            // Whatever has arrived meanwhile goes into the same transaction.
            let (mut batch, mut bytes, mut next) = (Vec::new(), 0, Some(first));
            while let Some(Ok(record)) = next.take_if(|next| next.is_ok()) {
                bytes += size(&record);
                batch.push(record);
                next = (bytes < BATCH_BYTES).then(|| records.try_recv().ok()).flatten();
            }
            let stored = self.store_batch(&engine, batch, Some(Time::now()), &mut tally);
            if let Err(error) = stored.and(next.transpose()) {
                break Err(error);
            }
        };
        // Standard output has carried alerts alone, and stays so.
        self.console.summarises = false;
        self.conclude(engine, &tally).and(outcome)
    }
}

/// The records of `source`, as they arrive.
fn follow(source: &Source) -> Receiver<Result<Parsed<Document>>> {
    let ((sender, records), dialect) = (bounded(4096), source.dialect());
    crate::engine::spawn("reader", move || {
        let send = |record| sender.send(Ok(record)).map_err(|_| Error::Stopped);
        if let Err(error) =
            Input::open("-".as_ref()).and_then(|input| read_documents(input, &dialect, send))
        {
            sender.send(Err(error)).ok();
        }
    });
    records
}
