//! `run` and `serve`: an engine that goes on until it is stopped.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::catalog::queries::status;
use crate::engine::{Engine, Hosts};
use crate::error::{Error, Invalid, Result};
use crate::live::{Alerting, Sink};
use crate::platform::{inert_json, spawn};
use crate::records::LabelSet;
use crate::server::{self, Access};
use crate::sources::kafka::Producer;
use crate::sources::web::Web;
use crate::sources::{Dialect, LocalKind};
use crate::writes::Write;
use crate::writes::documents::Append;
use relflow_text::Entity;

use super::connection::{ReadConnection, warn_unencoded};
use super::definition::{Definition, SourceTable};
use super::flags::ListFlags;
use super::render;
use super::session::Session;

/// How long a stop waits for the last alerts to be written.
const LAST_DELIVERY: Duration = Duration::from_secs(10);

/// How often a run looks whether its engine has crashed.
const GLANCE: Duration = Duration::from_millis(200);

/// What the main thread waits for.
enum Event {
    /// Ctrl-C, or another signal to stop.
    Interrupted,
    /// Standard input has ended, and there is nothing else to do.
    InputEnded(Result<()>),
    /// The last alerts are written.
    Delivered(Result<()>),
}

/// A definition at work.
struct Running {
    engine: Engine,
    alerting: Alerting,
    events: Receiver<Event>,
    tell: Sender<Event>,
    /// Whether it ends with standard input.
    is_finite: bool,
}

impl Session {
    /// Runs `definition` until it is stopped, or until standard input ends if that is all it does.
    pub fn run(&mut self, definition: Definition, hosts: Option<Hosts>) -> Result<()> {
        let running = self.start(definition, hosts)?;
        let engine = &running.engine;
        let event = loop {
            match running.events.recv_timeout(GLANCE) {
                Ok(event) => break event,
                // Going on without an engine would hide the failure from whatever restarts us.
                Err(_) => engine.check_alive()?,
            }
        };
        let Event::InputEnded(outcome) = event else {
            return self.stop(running, Ok(()), LAST_DELIVERY);
        };
        engine.encode(|_, _| Ok(())).unwrap_or_else(warn_unencoded);
        let outcome = engine.refit_if_due().and(outcome);
        self.stop(running, outcome, Duration::MAX)
    }

    fn start(&mut self, definition: Definition, hosts: Option<Hosts>) -> Result<Running> {
        // Whatever can be wrong with the definition is found before a store is made or changed.
        let prepare = self.preparations(&definition)?;
        let access = Access::new(definition.listen)?;
        // Without an address the server still listens, for the commands on this machine.
        let listener = server::listen(
            definition.listen.unwrap_or(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))),
        )?;
        let (tell, events) = mpsc::channel();
        on_interrupt(tell.clone(), hosts.as_ref())?;

        let engine = Engine::open(self.store(), definition.configure(self.options().hosts(hosts)))?;
        prepare(&engine)?;
        let alerting =
            Alerting::start(&engine, definition.alerts.rules(), self.sinks(&definition)?)?;
        engine.start_chores();
        engine.start_added_feeds(definition.web.clone(), access.is_shared(), engine.stop.clone());
        if let Some(digest) = &definition.digest {
            // It is on the same pairs as the alerts, but on findings of every kind.
            let mut filter = definition.alerts.rules().findings;
            filter.kinds.clear();
            for recipient in digest.recipients()? {
                engine.start_digests(digest.every.get_ref().0, filter.clone(), recipient);
            }
        }
        let serving = server::start(engine.clone(), listener, access)?;
        let console = match definition.listen {
            Some(_) => format!(" The console is at http://{} .", serving.address),
            None => String::new(),
        };
        // The server ends with the process. Stopping it would wait for requests that may be stuck.
        std::mem::forget(serving);
        self.terminal.note(format_args!(
            "Running; other commands work on this store meanwhile. Stop with Ctrl-C.{console}"
        ));

        let is_finite = definition.is_finite();
        start_sources(&engine, definition, is_finite.then(|| tell.clone()))?;
        Ok(Running { engine, alerting, events, tell, is_finite })
    }

    /// Waits at most `patience` for the last alerts, saves, and gives the run's `outcome`.
    fn stop(&mut self, running: Running, outcome: Result<()>, patience: Duration) -> Result<()> {
        let Running { engine, alerting, events, tell, is_finite } = running;
        engine.stop.raise();
        spawn("alerts", move || tell.send(Event::Delivered(alerting.finish())).ok());
        let delivery = events.recv_timeout(patience);

        let reader = match engine.shut() {
            // A user who stops a run that waits for a process has lost nothing by it.
            Err(Error::Cluster(why)) if patience == LAST_DELIVERY => {
                self.terminal.note(format_args!("cluster: {why}"));
                return Ok(());
            }
            reader => reader?,
        };
        let alerted = match delivery {
            Ok(Event::Delivered(alerted)) if !matches!(alerted, Err(Error::Stopped)) => alerted,
            // A destination is stuck, and flushing standard output could hang too. The alerts
            // wait in the store.
            _ => std::process::exit(outcome.is_err().into()),
        };

        // Rejections decide the exit status only of a run that came to its end.
        if is_finite {
            self.terminal.rejections +=
                engine.health().iter().map(|source| source.rejected).sum::<usize>();
        }
        self.terminal.note(status::summary(&reader.status()?));
        if reader.snapshot.position.clicks == 0 {
            self.explain_emptiness(&ReadConnection::Own(reader))?;
        }
        alerted.and(outcome)
    }

    /// What gives an engine a definition's models, watchlist and labels, once those have been read.
    fn preparations(
        &mut self,
        definition: &Definition,
    ) -> Result<impl FnOnce(&Engine) -> Result<()> + use<>> {
        let watch = &definition.watch;
        let dialect = Dialect::default();
        let path = |file: &toml::Spanned<std::path::PathBuf>| file.get_ref().clone();
        let lists = ListFlags {
            entities: watch.entities.iter().map(path).collect(),
            pairs: watch.pairs.iter().map(path).collect(),
            discover: watch.discover,
        };
        let (mut watchlist, mut rejected) = self.read_lists(&lists, &dialect)?;
        watchlist.entities.extend(watch.names.iter().map(|name| Entity::new(name.get_ref())));
        definition.check_groups(
            &[self.stored_watchlist()?.entities, watchlist.entities.clone()].concat(),
        )?;

        let labels =
            definition.labels.as_ref().map(|file| self.read_labels(file.get_ref(), &dialect));
        let (label_set, unread) = labels.transpose()?.unwrap_or_default();
        rejected.extend(unread);

        let encoder = self.encoder(definition.encoder.as_deref())?;
        let finder = self.finder(watch.finder.as_deref())?;
        let names: Vec<_> = definition.starters.iter().map(|name| name.get_ref()).collect();
        let starters =
            if names.is_empty() { LabelSet::default() } else { LabelSet::of_starters(&names)? };
        Ok(move |engine: &Engine| {
            encoder.map(|write| write.perform(engine)).transpose()?;
            finder.map(|write| write.perform(engine)).transpose()?;
            engine.watch(watchlist)?;
            engine.teach(label_set, false)?;
            engine.teach(starters, false)?;
            Append::rejecting(rejected).perform(engine).map(drop)
        })
    }

    /// Where the alerts of `definition` go.
    fn sinks(&self, Definition { alerts, kafka, .. }: &Definition) -> Result<Vec<Sink>> {
        let mut sinks = Vec::new();
        if !alerts.quiet {
            sinks.push(if self.terminal.json {
                Sink::Print(|story| inert_json(&story.json()))
            } else if std::io::stdout().is_terminal() {
                Sink::Show(render::alert)
            } else {
                Sink::Print(render::alert)
            });
        }
        if let Some(file) = &alerts.file {
            sinks.push(Sink::File(file.get_ref().clone()));
        }
        if let Some((brokers, topic)) = kafka.as_ref().zip(alerts.topic.as_ref()) {
            sinks.push(Sink::Topic(Producer::new(brokers.get_ref(), topic.get_ref())?));
        }
        sinks.extend(alerts.webhook()?.map(Sink::Webhook));
        Ok(sinks)
    }
}

/// Has Ctrl-C tell the main thread, and end any wait for the other processes.
fn on_interrupt(tell: Sender<Event>, hosts: Option<&Hosts>) -> Result<()> {
    let waiting = hosts.map(|hosts| hosts.stop.clone());
    let handler = move || {
        if let Some(waiting) = &waiting {
            waiting.raise();
        }
        tell.send(Event::Interrupted).ok();
    };
    ctrlc::set_handler(handler).map_err(|cause| {
        Invalid::CannotStart { action: "catch Ctrl-C".into(), cause: cause.to_string() }.into()
    })
}

/// Starts a thread for each source. The end of standard input is told to `tell_end`, if given.
fn start_sources(
    engine: &Engine,
    definition: Definition,
    tell_end: Option<Sender<Event>>,
) -> Result<()> {
    let web = Arc::new(Web::new(definition.web, engine.stop.clone()));
    for source in definition.sources {
        match source {
            SourceTable::Local(source) if source.kind == LocalKind::Stdin => {
                let tell_end = tell_end.clone();
                engine.follow_stdin(source, move |outcome| {
                    if let Some(tell) = tell_end {
                        tell.send(Event::InputEnded(outcome)).ok();
                    }
                });
            }
            SourceTable::Local(source) => engine.start_local_source(source),
            SourceTable::Web(source) => engine.start_web_source(source, web.clone()),
            SourceTable::Kafka(topic) => {
                definition
                    .kafka
                    .iter()
                    .try_for_each(|brokers| engine.start_topic(brokers.get_ref(), &topic))?;
            }
        }
    }
    Ok(())
}
