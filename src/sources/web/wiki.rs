//! Pages of a MediaWiki: some past revisions as history, then each change that lasts.
//!
//! A page is one document whatever it is called, with the title that it had first in its id. Its
//! stored versions have strictly rising times, so that each replaces the one before.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::address::Address;
use super::client::Web;
use super::mediawiki::{call, check_title, list, wikipedia};
use super::reply::failure;
use super::wiki_page::WikiPage;
use crate::error::Result;
use crate::records::Interval;
use crate::sources::outlet::{Outlet, each_in_turn};

/// The API takes this many titles in a request.
const TITLES_ASKED: usize = 50;

/// Wikipedia refuses an address of over about 8,000 bytes.
const TITLE_BYTES: usize = 6000;

/// How many unread revisions are read, unless the source says.
const USUAL_REVISIONS: NonZeroUsize = NonZeroUsize::new(12).unwrap();

/// For how many polls an edit must stand before it is read, unless the source says how long.
const SETTLING_POLLS: u32 = 6;

/// `titles` in groups that fit one request.
fn requests(mut titles: &[String]) -> impl Iterator<Item = &[String]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |title: &&String| {
            let encoded = url::form_urlencoded::byte_serialize(title.as_bytes());
            bytes += encoded.map(str::len).sum::<usize>() + "%7C".len();
            bytes <= TITLE_BYTES
        };
        let count = titles.iter().take(TITLES_ASKED).take_while(fits).count();
        titles.split_off(..count.max(1))
    })
}

/// A `mediawiki` source.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wiki {
    /// The wiki's `api.php`.
    pub url: Address,
    /// The pause between polls.
    pub every: Option<Interval>,
    /// How long an edit must stand before it is read, so that vandalism can be reverted first.
    pub settle: Option<Interval>,
    /// The pages; if there are none, those named as the watched things are.
    pub titles: Vec<String>,
    /// How many of a page's unread revisions are read, spread evenly up to the latest.
    pub revisions: NonZeroUsize,
}

impl Default for Wiki {
    fn default() -> Self {
        Self {
            url: wikipedia(),
            every: None,
            settle: None,
            titles: Vec::new(),
            revisions: USUAL_REVISIONS,
        }
    }
}

impl Wiki {
    /// The pause between polls.
    pub fn period(&self) -> Duration {
        self.every.map_or(Duration::from_mins(5), |every| every.0)
    }

    /// Stores the revisions that are new. Asking for the pages' latest revisions, fifty at a time,
    /// costs less than reading all recent changes, and misses nothing after a long pause.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let matcher = outlet.matcher()?;
        let watched = matcher.watchlist().entities.iter().map(|entity| entity.name.clone());
        let mut titles =
            if self.titles.is_empty() { watched.collect() } else { self.titles.clone() };
        if titles.is_empty() {
            return Err(failure(&self.url, "there are no `titles`, and no names are watched"));
        }
        let checked = each_in_turn(&titles, |title| {
            check_title(title).map_err(|cause| failure(&self.url, cause))
        });
        titles.retain(|title| check_title(title).is_ok());
        each_in_turn(requests(&titles), |titles| self.poll_titles(titles, web, outlet))?;
        checked
    }

    fn poll_titles(&self, titles: &[String], web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let titles = titles.join("|");
        let parameters =
            [("action", "query"), ("prop", "info"), ("redirects", "1"), ("titles", &titles)];
        let reply = call(web, &self.url, &parameters)?;
        let infos = list(&reply["query"]["pages"]);
        let redirects = list(&reply["query"]["redirects"]);

        let mut pages = Vec::new();
        for info in infos {
            pages.push((self.page_of(info, redirects, web, outlet)?, info));
        }
        // A title may have come to lead to another page than the one that was read under it.
        let direct = infos.iter().map(|info| (&info["title"], None));
        let redirected =
            redirects.iter().map(|redirect| (&redirect["from"], Some(&redirect["to"])));
        for (title, target) in direct.chain(redirected) {
            let former = self.page(self.id(title), web, outlet)?;
            if former.stands() && pages.iter().all(|(page, _)| page.id != former.id) {
                // The redirect may be vandalism, so its target waits until it has settled.
                pages.retain(|(page, info)| page.was_read() || Some(&info["title"]) != target);
                self.poll_by_number(former, web)?;
            }
        }
        each_in_turn(pages, |(page, info)| self.poll_page(page, info, web))?;
        match list(&reply["query"]["interwiki"]).first() {
            Some(other) => {
                Err(failure(&self.url, format_args!("{} is on another wiki", other["title"])))
            }
            None => Ok(()),
        }
    }

    /// Stores what is new of `page`, about which the API has given this `info`.
    fn poll_page(&self, page: WikiPage<'_>, info: &Value, web: &Web) -> Result<()> {
        if info["lastrevid"].is_u64() {
            return page.catch_up(info);
        }
        if !page.was_read() {
            let cause = info["invalidreason"].as_str().unwrap_or("there is no such page");
            return Err(failure(
                &self.url,
                format_args!("there is no page {}: {cause}", info["title"]),
            ));
        }
        self.poll_by_number(page, web)
    }

    /// The same for a page that its title does not lead to: it has moved, gone, or become a redirect.
    fn poll_by_number(&self, page: WikiPage<'_>, web: &Web) -> Result<()> {
        match self.info_by_number(&page, web)? {
            Some(info) if info["redirect"] == true => page.withdraw_once_settled(&info),
            Some(info) => page.catch_up(&info),
            None => page.withdraw(),
        }
    }

    /// What the API says of `page` under any title, if its number is known and it still exists.
    fn info_by_number(&self, page: &WikiPage<'_>, web: &Web) -> Result<Option<Value>> {
        let Some(number) = page.standing_number() else { return Ok(None) };
        let parameters = [("action", "query"), ("prop", "info"), ("pageids", &number.to_string())];
        let info = call(web, &self.url, &parameters)?["query"]["pages"][0].clone();
        Ok(Some(info).filter(|info| info["lastrevid"].is_u64() && info["pageid"] == number))
    }

    /// The document that the page with this `info` is.
    fn page_of<'a>(
        &'a self,
        info: &Value,
        redirects: &[Value],
        web: &'a Web,
        outlet: &'a dyn Outlet,
    ) -> Result<WikiPage<'a>> {
        let page = self.page(self.id(&info["title"]), web, outlet)?;
        let Some(number) = info["pageid"].as_u64() else { return Ok(page) };
        if let Some(id) = outlet.place(&WikiPage::key_by_number(&self.url, number))? {
            return self.page(id, web, outlet);
        }
        // A page that moved away may have left its id behind, to a new page with its old title.
        if page.standing_number() != Some(number) && self.info_by_number(&page, web)?.is_some() {
            return self.page(format!("{} {number}", page.id), web, outlet);
        }
        // An earlier release kept no numbers, so a page that it read has moved if its title leads here.
        for redirect in redirects.iter().filter(|redirect| redirect["to"] == info["title"]) {
            let former = self.page(self.id(&redirect["from"]), web, outlet)?;
            if !page.was_read() && former.stands() && former.standing_number().is_none() {
                return Ok(former);
            }
        }
        Ok(page)
    }

    fn page<'a>(
        &'a self,
        id: String,
        web: &'a Web,
        outlet: &'a dyn Outlet,
    ) -> Result<WikiPage<'a>> {
        let settling =
            self.settle.map_or(self.period().saturating_mul(SETTLING_POLLS), |settle| settle.0);
        WikiPage::open(id, &self.url, self.revisions.get(), settling, web, outlet)
    }

    /// The id of the document that a page is which is first read under `title`.
    fn id(&self, title: &Value) -> String {
        format!("{} {}", self.url.key(), title.as_str().unwrap_or(""))
    }
}
