//! Documents from files, folders and the web.

use std::path::{Path, PathBuf};
#[cfg(feature = "web")]
use std::sync::Arc;

use relflow_core::error::{Error, Result};

use super::engine::Engine;
use crate::engine::Write;
use crate::records::{Ids, Rejected};
#[cfg(feature = "web")]
use crate::sources::web::{Address, Feed, Pages, Web, WebOptions, WebSource, Wiki};
use crate::sources::{Dialect, Input, LocalKind, LocalSource, files_in, read_in_batches};

/// What came of reading files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ingested {
    /// How many document versions were new to the store.
    pub stored: usize,
    /// How many of those took the place of a stored document.
    pub replaced: usize,
    /// The records that could not be read. The store keeps them too.
    pub rejected: Vec<Rejected>,
}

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
        source.check(&options).map_err(Error::Invalid)?;
        Ok(Self(Kind::Web(source, Web::new(options, Default::default()).into())))
    }
}

#[cfg(feature = "web")]
fn address(url: &str) -> Result<Address> {
    Address::try_from(url.to_owned()).map_err(Error::Invalid)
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
                source.check().map_err(Error::Invalid)?;
                Ok(self.service.poll(&source.name(), |outlet| source.poll(outlet))?)
            }
            #[cfg(feature = "web")]
            Kind::Web(source, web) => {
                Ok(self.service.poll(&source.name(), |outlet| source.poll(web, outlet))?)
            }
        }
    }

    /// Stores the documents of a file or a folder, in any form that `relflow ingest` reads. A
    /// record that cannot be read costs no other.
    ///
    /// It fails on a file whose ids only number its rows, if documents from another file have them.
    pub fn ingest_path(&self, path: impl AsRef<Path>) -> Result<Ingested> {
        self.ingest_in(path.as_ref(), &Dialect::default())
    }

    /// The same for files whose `ids` stand for what is said here.
    pub fn ingest_path_with(&self, path: impl AsRef<Path>, ids: Ids) -> Result<Ingested> {
        self.ingest_in(path.as_ref(), &Dialect { ids: Some(ids), ..Dialect::default() })
    }

    fn ingest_in(&self, path: &Path, dialect: &Dialect) -> Result<Ingested> {
        let mut ingested = Ingested::default();
        let (files, _unknown) = files_in(path)?;
        for file in files {
            read_in_batches(Input::open(&file)?, dialect, |batch| {
                ingested.rejected.extend_from_slice(&batch.rejected);
                let receipt = self.inner().write(Write::Documents(batch))?;
                ingested.stored += receipt.changed;
                ingested.replaced += receipt.replaced;
                Ok(())
            })?;
        }
        Ok(ingested)
    }
}
