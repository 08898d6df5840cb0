//! `run`, `serve` and `fetch`.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::mpsc;
use std::time::Duration;

use super::door::{Window, warn_unencoded};
use super::options::{Lists, Names};
use super::render::count;
use super::{Session, chronicle};
use crate::document::{Batch, Dating};
use crate::engine::{Hosts, Write};
use crate::live::{Service, Sink};
use crate::server::{self, Access};
use crate::sources::web::{Manners, Search, Web};
use crate::sources::{Definition, Dialect, Source};
use crate::stop::Stop;
use crate::store::Store;
use crate::text::{Matcher, check_pair};
use crate::{Engine, Entity, Error, Result, Watchlist};

/// How long a stop waits for the last alerts to be written.
const LAST_DELIVERY: Duration = Duration::from_secs(10);

impl Session {
    /// Runs `definition` until it is stopped, or until standard input ends if that is all it does.
    pub(super) fn run(&mut self, definition: Definition, hosts: Option<Hosts>) -> Result<()> {
        let (writes, access) = (self.preparations(&definition)?, Access::new(definition.listen)?);
        let wanted = definition.listen.unwrap_or(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        let listener = TcpListener::bind(wanted)
            .map_err(|cause| Error::Invalid(format!("cannot listen on {wanted}: {cause}")))?;
        let (end, ended) = mpsc::channel();
        let (interrupt, delivered) = (end.clone(), end.clone());
        let waiting = hosts.as_ref().map(|hosts| hosts.stop.clone());
        ctrlc::set_handler(move || {
            waiting.iter().for_each(Stop::raise);
            interrupt.send(Err(Error::Stopped)).ok();
        })
        .map_err(|cause| Error::Invalid(cause.to_string()))?;

        let engine = Engine::open(self.store(), definition.configure(self.options().hosts(hosts)))?;
        writes.into_iter().try_for_each(|write| engine.write(write).map(drop))?;

        let service = Service::new(engine, Stop::default());
        let Definition { listen, web, alerts, sources, .. } = definition;
        let print = if self.terminal.json {
            Sink::Print(|alert| serde_json::json!(alert).to_string())
        } else if std::io::stdout().is_terminal() {
            Sink::Show(chronicle::alert)
        } else {
            Sink::Print(chronicle::alert)
        };
        let sinks = [
            (!alerts.quiet).then_some(print),
            alerts.file.clone().map(|file| Sink::File(file.into_inner())),
            alerts.webhook.clone().map(Sink::webhook).transpose()?,
        ];
        let last_alerts = service.start_alerts(alerts, sinks.into_iter().flatten().collect())?;
        service.start_retention();
        service.start_encoder();
        service.start_learning();
        let address = server::start(service.clone(), listener, access)?;
        let serving =
            listen.map_or_else(String::new, |_| format!(" The console is at http://{address} ."));
        self.terminal.note(format_args!(
            "Running; other commands work on this store meanwhile. Stop with Ctrl-C.{serving}"
        ));
        let is_finite = listen.is_none() && matches!(sources[..], [Source::Stdin(_)]);
        service.start_sources(sources, Web::new(web, service.stop.clone()), move |outcome| {
            _ = is_finite.then(|| end.send(outcome))
        });

        let (outcome, patience) = match ended.recv() {
            Ok(Err(Error::Stopped)) | Err(_) => (Ok(()), LAST_DELIVERY),
            Ok(outcome) => {
                service.engine.encode(|_, _| Ok(())).unwrap_or_else(warn_unencoded);
                (service.engine.refit_if_due().and(outcome), Duration::MAX)
            }
        };
        service.stop.raise();
        crate::engine::spawn("alerts", move || delivered.send(last_alerts()));
        let (alerted, reader) = match (ended.recv_timeout(patience), service.engine.shut()) {
            (_, Err(Error::Cluster(why))) if patience == LAST_DELIVERY => {
                self.terminal.note(format_args!("cluster: {why}"));
                return Ok(());
            }
            (alerted, reader) => (alerted, reader?),
        };
        let Some(alerted) = alerted.ok().filter(|alerted| !matches!(alerted, Err(Error::Stopped)))
        else {
            // A destination is stuck, and flushing standard output could hang too.
            // The alerts wait in the store.
            std::process::exit(outcome.is_err().into());
        };
        // Rejections decide the exit status only of a run that came to its end.
        self.terminal.rejections += service
            .health()
            .iter()
            .filter(|_| is_finite)
            .map(|source| source.rejected)
            .sum::<usize>();
        self.terminal.note(super::render::summary(&reader.status()?));
        let has_clicks = reader.snapshot.position.clicks > 0;
        let explained =
            if has_clicks { Ok(()) } else { self.explain_emptiness(&Window::Own(reader)) };
        explained.and(alerted).and(outcome)
    }

    pub(super) fn stored_watchlist(&self) -> Result<Watchlist> {
        match Store::for_reading(&self.store()) {
            Err(Error::NoStore(_)) => Ok(Watchlist::default()),
            store => store?.watched(),
        }
    }

    /// The writes that give the store a definition's watchlist and labels.
    fn preparations(&mut self, definition: &Definition) -> Result<Vec<Write>> {
        let (watch, dialect) = (&definition.watch, Dialect::default());
        let file = |file: &Option<toml::Spanned<_>>| {
            file.iter().map(toml::Spanned::get_ref).cloned().collect()
        };
        let lists = Lists {
            entities: file(&watch.entities),
            pairs: file(&watch.pairs),
            discover: watch.discover,
        };
        let (mut watchlist, mut rejected) = self.read_lists(&lists, &dialect)?;
        watchlist.entities.extend(watch.names.iter().map(|name| Entity::new(name.get_ref())));
        definition.check_groups(
            &[self.stored_watchlist()?.entities, watchlist.entities.clone()].concat(),
        )?;
        let labels =
            definition.labels.as_ref().map(|file| self.read_labels(file.get_ref(), &dialect));
        let (lessons, unread) = labels.transpose()?.unwrap_or_default();
        rejected.extend(unread);
        let writes = [Write::Watch(watchlist), Write::Teach(lessons), Write::rejecting(rejected)];
        Ok(self.encoder(definition.encoder.as_deref())?.into_iter().chain(writes).collect())
    }

    pub(super) fn fetch(
        &mut self,
        Names { a, b }: Names,
        search: &Search,
        contact: Option<String>,
    ) -> Result<()> {
        let mut manners = Manners::default();
        manners.contact = contact;
        check_pair(&a, &b).and(search.check(&manners)).map_err(Error::Invalid)?;
        let watched = self.stored_watchlist()?;
        let spinner = self.terminal.spinner("searching");
        let documents =
            search.retrieve(&(a, b), &Web::new(manners, Stop::default()), &Matcher::new(watched));
        spinner.finish_and_clear();
        let (documents, door) = (documents?, self.door(self.options(), &[])?);
        let found = documents.len();
        let new = door
            .write(Write::Documents(Batch {
                documents,
                dating: Dating::AsCurrent,
                ..Batch::default()
            }))?
            .changed;
        self.terminal
            .note(format_args!("Found {} that name both; {new} new.", count(found, "snippet")));
        self.finish(door).map(drop)
    }
}
