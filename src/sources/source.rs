//! The kinds of live source, as a definition describes them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::outlet::Outlet;
use super::record::Dialect;
use super::web::{Feed, Pages, Search, Web, Wiki};
use crate::Result;
use crate::settings::Interval;
use crate::time::DateOrder;

/// A `[[source]]` table.
#[derive(Clone, Debug)]
pub enum Source {
    /// Records on standard input, until it ends.
    Stdin(Local),
    /// A file or folder that grows or changes.
    Files(Local),
    /// A file or folder of click logs.
    Clicks(Local),
    /// RSS, Atom and JSON feeds.
    Feed(Feed),
    /// Web pages that are watched for changes.
    Pages(Pages),
    /// Pages of a wiki, with their past.
    Wiki(Wiki),
    /// A search service, asked about each watched pair.
    Search(Search),
}

/// A source on this machine.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Local {
    /// The file or folder.
    #[serde(default)]
    pub path: PathBuf,
    every: Option<Interval>,
    #[serde(default)]
    fields: BTreeMap<String, String>,
    dates: Option<DateOrder>,
}

impl Local {
    fn check_fields(&self, known: &[&str]) -> Result<(), String> {
        match self.fields.keys().find(|field| !known.contains(&&*field.to_lowercase())) {
            Some(field) => {
                Err(format!("a record has no field {field:?}; it has {}", known.join(", ")))
            }
            None => Ok(()),
        }
    }

    /// How its records are written.
    pub fn dialect(&self) -> Dialect {
        Dialect { fields: self.fields.clone().into_iter().collect(), dates: self.dates }
    }
}

impl Source {
    /// What `status` calls it.
    pub fn name(&self) -> String {
        let first = |urls: &[super::web::Address]| {
            urls.first().map_or_else(String::new, |url| url.shown().into())
        };
        match self {
            Self::Stdin(_) => "standard input".into(),
            Self::Files(local) => format!("files {}", local.path.display()),
            Self::Clicks(local) => format!("clicks {}", local.path.display()),
            Self::Feed(feed) => format!("feed {}", first(&feed.urls)),
            Self::Pages(pages) => format!("pages {}", first(&pages.urls)),
            Self::Wiki(wiki) => format!("mediawiki {}", wiki.url.shown()),
            Self::Search(search) => format!(
                "search {}",
                search.url().map_or_else(|_| String::new(), |url| url.shown().into())
            ),
        }
    }

    /// How long to wait between polls.
    pub fn pause(&self) -> Duration {
        let (given, seconds) = match self {
            Self::Stdin(local) | Self::Files(local) => (local.every, 1),
            Self::Clicks(local) => (local.every, 5),
            Self::Feed(feed) => (feed.every, 15 * 60),
            Self::Pages(pages) => (pages.every, 60 * 60),
            Self::Wiki(wiki) => (wiki.every, 5 * 60),
            // Each pair has a schedule of its own; a poll finds those that are new or due.
            Self::Search(search) => return search.period().min(Duration::from_secs(2)),
        };
        given.map_or(Duration::from_secs(seconds), |every| every.0)
    }

    /// Says what keeps it from working.
    pub fn check(&self, web: &super::web::Manners) -> Result<(), String> {
        match self {
            Self::Files(local) | Self::Clicks(local) if !local.path.exists() => {
                Err(format!("there is no file or folder {}", local.path.display()))
            }
            Self::Stdin(local) | Self::Files(local) => local.check_fields(&[
                "id", "time", "title", "text", "url", "source", "a", "b", "deleted",
            ]),
            Self::Clicks(local) => local.check_fields(&["query", "document", "clicks"]),
            Self::Feed(Feed { urls, .. }) | Self::Pages(Pages { urls, .. }) if urls.is_empty() => {
                Err("`urls` is empty".into())
            }
            Self::Feed(Feed { urls, .. }) | Self::Pages(Pages { urls, .. }) => {
                urls.iter().try_for_each(|url| web.check(url))
            }
            Self::Wiki(wiki) => web.check(&wiki.url),
            Self::Search(search) => search.check(web),
        }
    }

    /// Stores what is new. Standard input is followed instead.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        match self {
            Self::Stdin(_) => Ok(()),
            Self::Files(local) => super::files::poll(&local.path, &local.dialect(), outlet),
            Self::Clicks(local) => super::clicks::poll(&local.path, &local.dialect(), outlet),
            Self::Feed(feed) => feed.poll(web, outlet),
            Self::Pages(pages) => pages.poll(web, outlet),
            Self::Wiki(wiki) => wiki.poll(web, outlet),
            Self::Search(search) => search.poll(web, outlet),
        }
    }
}
