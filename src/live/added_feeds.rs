//! Follows the feeds that are added while the engine runs, as the console does it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use url::Url;

use super::tasks::TaskSchedule;
use crate::engine::Engine;
use crate::error::{Invalid, Result};
use crate::platform::{Stop, spawn};
use crate::records::address;
use crate::sources::web::{Address, Feed, Web, WebOptions, WebSource};

/// How often the list is looked at.
const SCHEDULE: TaskSchedule =
    TaskSchedule { pause: Duration::from_millis(500), longest: Duration::from_secs(60) };

/// The pause after a poll that has failed.
const RETRY: Duration = Duration::from_secs(30);

/// A feed that is being followed.
struct Followed {
    name: String,
    due: Instant,
    /// Its poll, if one is under way, which gives the pause before the next. Each has a thread, so
    /// that a feed which hangs holds up no other.
    poll: Option<JoinHandle<Duration>>,
}

impl Followed {
    /// Whether no poll is under way.
    fn is_idle(&mut self) -> bool {
        if let Some(poll) = self.poll.take_if(|poll| poll.is_finished()) {
            self.due = Instant::now() + poll.join().unwrap_or(RETRY);
        }
        self.poll.is_none()
    }
}

impl Drop for Followed {
    /// A poll holds the store until it ends.
    fn drop(&mut self) {
        self.poll.take().map(JoinHandle::join);
    }
}

/// The source that reads the feed at `url`, and what `status` calls it.
fn source_of(url: &Url, is_guarded: bool) -> (WebSource, String) {
    let source =
        WebSource::Feed(Feed { urls: vec![Address(url.clone())], is_guarded, ..Feed::default() });
    let name = format!("added {}", source.name());
    (source, name)
}

impl Engine {
    /// Stores a feed to follow from now on, also after a restart.
    pub(crate) fn add_feed(&self, url: &str, contact: &str) -> Result<()> {
        let address = Address::try_from(url.to_owned()).map_err(Invalid::BadSource)?;
        let options = self.options_with(contact);
        if options.contact.is_none() && !address.is_private() {
            return Err(Invalid::BadSource(
                "sites need a way to reach you: give your e-mail or web address".into(),
            )
            .into());
        }
        options.check(&address).map_err(Invalid::BadSource)?;
        self.keep(|store| store.add_feed(&address.0, contact.trim()))
    }

    /// Stops following the feed that has this address, or is listed so. Its documents stay.
    pub(crate) fn remove_feed(&self, url: &str) -> Result<()> {
        Address::try_from(url.to_owned()).map_err(Invalid::BadSource)?;
        self.keep(|store| store.remove_feed(url))
    }

    /// Has the added feed that has this address, or is listed so, polled now.
    pub(crate) fn check_feed(&self, url: &str) -> Result<()> {
        let feeds = self.latest().log().added_feeds()?;
        let is_it = |own: &&(Url, String)| own.0.as_str() == url || address::id(&own.0) == url;
        let (found, _) = feeds
            .iter()
            .find(is_it)
            .ok_or(Invalid::BadSource("no such feed has been added".into()))?;
        self.note(&source_of(found, false).1, |health| health.is_due = true);
        Ok(())
    }

    fn options_with(&self, contact: &str) -> WebOptions {
        let mut options = self.web_options.get().cloned().unwrap_or_default();
        options.contact =
            Some(contact.trim().to_owned()).filter(|given| !given.is_empty()).or(options.contact);
        options
    }

    /// Polls the added feeds until `stop`. If `are_strangers_in`, others than the operator may
    /// add one, so its address counts as a link's does.
    pub(crate) fn start_added_feeds(
        &self,
        options: WebOptions,
        are_strangers_in: bool,
        stop: Stop,
    ) -> JoinHandle<()> {
        self.web_options.get_or_init(|| options);
        let mut followed = BTreeMap::<Url, Followed>::new();
        let mut clients = BTreeMap::new();
        self.repeat_until(stop.clone(), "added feeds", SCHEDULE, move |engine| {
            let feeds = engine.latest().log().added_feeds()?;
            let is_gone = |url: &Url, feed: &mut Followed| {
                feeds.iter().all(|(listed, _)| listed != url) && feed.is_idle()
            };
            for (_, gone) in followed.extract_if(.., is_gone) {
                engine.drop_health(&gone.name)?;
            }
            for (url, contact) in feeds {
                let (source, name) = source_of(&url, are_strangers_in);
                let new = || Followed { name: name.clone(), due: Instant::now(), poll: None };
                let feed = followed.entry(url).or_insert_with(new);
                let is_asked = || engine.note(&name, |health| std::mem::take(&mut health.is_due));
                if !feed.is_idle() || !(is_asked() || feed.due <= Instant::now()) {
                    continue;
                }
                let web = clients.entry(contact).or_insert_with_key(|contact| {
                    Arc::new(Web::new(engine.options_with(contact), stop.clone()))
                });
                let (engine, web) = (engine.clone(), web.clone());
                feed.poll = Some(spawn("feed", move || {
                    let outcome = engine.poll_as(&name, |outlet| {
                        engine.with_lasting_health(&name, || source.poll(&web, outlet))
                    });
                    outcome.map_or(RETRY, |()| source.pause())
                }));
            }
            Ok(())
        })
    }
}
