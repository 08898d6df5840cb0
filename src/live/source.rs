//! Sources that the library's user polls.

use std::path::PathBuf;
#[cfg(feature = "web")]
use std::sync::Arc;

use crate::engine::Engine;
use crate::error::{Invalid, Result};
#[cfg(feature = "web")]
use crate::sources::web::{Address, Feed, Pages, Web, WebOptions, WebSource, Wiki};
use crate::sources::{LocalKind, LocalSource};

/// A place that is [polled](Engine::poll) for what is new. The store remembers how far it has been
/// read, so a poll after a restart repeats nothing.
#[derive(Clone)]
pub struct Source(Kind);

#[derive(Clone)]
enum Kind {
    Local(LocalSource),
    /// With its client, which remembers between polls how often each host may be asked.
    #[cfg(feature = "web")]
    Web(WebSource, Arc<Web>),
}

impl Source {
    /// A file or folder of documents that grows or changes.
    pub fn files(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Local(LocalSource {
            kind: LocalKind::Files,
            path: path.into(),
            ..LocalSource::default()
        }))
    }

    /// A file or folder of click logs.
    pub fn click_logs(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Local(LocalSource {
            kind: LocalKind::Clicks,
            path: path.into(),
            ..LocalSource::default()
        }))
    }
}

/// Each of these takes a `contact`: your e-mail or web address, which the sites are told.
#[cfg(feature = "web")]
impl Source {
    /// RSS, Atom and JSON feeds.
    pub fn feeds(urls: &[&str], contact: &str) -> Result<Self> {
        let feed = Feed { urls: addresses(urls)?, ..Feed::default() };
        Self::on_the_web(WebSource::Feed(feed), contact)
    }

    /// Web pages, each of which is one document with a version for every change.
    pub fn pages(urls: &[&str], contact: &str) -> Result<Self> {
        Self::on_the_web(WebSource::Pages(Pages { urls: addresses(urls)?, every: None }), contact)
    }

    /// The pages with these `titles`, and their past, in the wiki whose `api.php` is at `url`.
    pub fn wiki(url: &str, titles: &[&str], contact: &str) -> Result<Self> {
        let titles = titles.iter().map(ToString::to_string).collect();
        Self::on_the_web(
            WebSource::Wiki(Wiki { url: address(url)?, titles, ..Wiki::default() }),
            contact,
        )
    }

    fn on_the_web(source: WebSource, contact: &str) -> Result<Self> {
        let mut options = WebOptions::default();
        options.contact = Some(contact.into());
        source.check(&options).map_err(Invalid::BadSource)?;
        Ok(Self(Kind::Web(source, Web::new(options, Default::default()).into())))
    }
}

#[cfg(feature = "web")]
fn address(url: &str) -> Result<Address> {
    Ok(Address::try_from(url.to_owned()).map_err(Invalid::BadSource)?)
}

#[cfg(feature = "web")]
fn addresses(urls: &[&str]) -> Result<Vec<Address>> {
    urls.iter().copied().map(address).collect()
}

impl Engine {
    /// Stores what `source` has that is new. Call it now and then.
    pub fn poll(&self, source: &Source) -> Result<()> {
        match &source.0 {
            Kind::Local(source) => {
                source.check().map_err(Invalid::BadSource)?;
                self.poll_as(&source.name(), |outlet| source.poll(outlet))
            }
            #[cfg(feature = "web")]
            Kind::Web(source, web) => {
                self.poll_as(&source.name(), |outlet| source.poll(web, outlet))
            }
        }
    }
}
