//! Follows the feeds that are added while the engine runs, as the console does it.

use std::collections::BTreeMap;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use url::Url;

use super::tasks::TaskSchedule;
use crate::engine::Engine;
use crate::error::{Error, Invalid, Result};
use crate::platform::Stop;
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
            for (_, gone) in
                followed.extract_if(.., |url, _| feeds.iter().all(|(listed, _)| listed != url))
            {
                engine.drop_health(&gone.name);
            }
            for (url, contact) in feeds {
                if followed.get(&url).is_some_and(|known| Instant::now() < known.due) {
                    continue;
                }
                let urls = vec![Address(url.clone())];
                let source =
                    WebSource::Feed(Feed { urls, is_guarded: are_strangers_in, ..Feed::default() });
                let web = clients.entry(contact).or_insert_with_key(|contact| {
                    Web::new(engine.options_with(contact), stop.clone())
                });
                let name = format!("added {}", source.name());
                let pause = match engine.poll_as(&name, |outlet| source.poll(web, outlet)) {
                    Ok(()) => source.pause(),
                    Err(Error::Stopped) => return Err(Error::Stopped),
                    Err(_) => RETRY,
                };
                followed.insert(url, Followed { name, due: Instant::now() + pause });
            }
            Ok(())
        })
    }
}
