//! The kinds of live source on the web.
//!
//! A source holds its settings alone. How far it has read is kept in the store, as cursors.

use std::collections::BTreeMap;
use std::time::Duration;

use super::address::Address;
use super::client::Web;
use super::feed::Feed;
use super::options::WebOptions;
use super::pages::Pages;
use super::search::Search;
use super::wiki::Wiki;
use crate::error::Result;
use crate::sources::outlet::Outlet;

/// A source on the web.
#[derive(Clone, Debug)]
pub enum WebSource {
    /// RSS, Atom and JSON feeds.
    Feed(Feed),
    /// Web pages that are watched for changes.
    Pages(Pages),
    /// Pages of a wiki, with their past.
    Wiki(Wiki),
    /// A search service, asked about each watched pair.
    Search(Search),
}

impl WebSource {
    /// One source for each site of this one, so that a site which hangs holds up no other.
    pub fn by_site(self) -> Vec<Self> {
        fn sites(addresses: &[Address]) -> impl Iterator<Item = Vec<Address>> + use<> {
            let mut sites = BTreeMap::<_, Vec<_>>::new();
            for address in addresses {
                sites
                    .entry(address.0.origin().ascii_serialization())
                    .or_default()
                    .push(address.clone());
            }
            sites.into_values()
        }
        match self {
            Self::Feed(all) => {
                sites(&all.urls).map(|urls| Self::Feed(Feed { urls, ..all.clone() })).collect()
            }
            Self::Pages(all) => {
                sites(&all.urls).map(|urls| Self::Pages(Pages { urls, ..all.clone() })).collect()
            }
            other => vec![other],
        }
    }

    /// What `status` calls it.
    pub fn name(&self) -> String {
        let shown = |address: Option<&Address>| address.map(Address::shown).unwrap_or_default();
        match self {
            Self::Feed(feed) => format!("feed {}", shown(feed.urls.first())),
            Self::Pages(pages) => format!("pages {}", shown(pages.urls.first())),
            Self::Wiki(wiki) => format!("mediawiki {}", wiki.url.shown()),
            Self::Search(search) => format!("search {}", shown(search.url().ok().as_ref())),
        }
    }

    /// How long to wait between polls.
    pub fn pause(&self) -> Duration {
        match self {
            Self::Feed(feed) => feed.period(),
            Self::Pages(pages) => pages.period(),
            Self::Wiki(wiki) => wiki.period(),
            Self::Search(search) => search.pause(),
        }
    }

    /// How many requests it takes, if a service may charge for them.
    pub fn cost(&self, outlet: &dyn Outlet) -> Result<Option<String>> {
        let Self::Search(search) = self else { return Ok(None) };
        Ok(search.cost(outlet.matcher()?.watchlist().pairs.len()))
    }

    /// Says what keeps it from working.
    pub fn check(&self, options: &WebOptions) -> Result<(), String> {
        match self {
            Self::Feed(Feed { urls, .. }) | Self::Pages(Pages { urls, .. }) => {
                if urls.is_empty() {
                    return Err("`urls` is empty".into());
                }
                urls.iter().try_for_each(|url| options.check(url))
            }
            Self::Wiki(wiki) => options.check(&wiki.url),
            Self::Search(search) => search.check(options),
        }
    }

    /// Stores what is new.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        match self {
            Self::Feed(feed) => feed.poll(web, outlet),
            Self::Pages(pages) => pages.poll(web, outlet),
            Self::Wiki(wiki) => wiki.poll(web, outlet),
            Self::Search(search) => search.poll(web, outlet),
        }
    }
}
