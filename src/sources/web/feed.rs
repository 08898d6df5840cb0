//! Follows feeds.
//!
//! An item keeps its id from poll to poll, and one that leaves a feed stays in the store.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::client::Web;
use super::identity::{Known, identify};
use super::pages::main_text;
use super::reply::{Validators, failure};
use crate::error::{Error, Result};
use crate::records::{Dating, Document, Interval, Rejected};
use crate::sources::feed::{self, content_hash};
use crate::sources::outlet::Outlet;

/// A `feed` source.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    /// The feeds.
    pub urls: Vec<Address>,
    /// The pause between polls.
    pub every: Option<Interval>,
    /// Whether an item's text is that of the page it links to.
    #[serde(default)]
    pub follow_links: bool,
    /// Whether its addresses are kept from private hosts, as links are.
    #[serde(skip)]
    pub is_guarded: bool,
}

/// How far a feed has been read.
#[derive(Default, Serialize, Deserialize)]
struct Place {
    validators: Validators,
    /// The hashes of the items that it had, so that no link is followed twice.
    items: BTreeSet<u64>,
    #[serde(default)]
    known: Vec<Known>,
}

impl Feed {
    /// The pause between polls.
    pub fn period(&self) -> Duration {
        self.every.map_or(Duration::from_mins(15), |every| every.0)
    }

    /// Stores the items that are new or have changed.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let feeds = self.urls.iter().map(|address| (address.clone(), ())).collect();
        web.in_turns(feeds, self.period(), |address, ()| self.read(address, web, outlet))
    }

    fn read(&self, address: &Address, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let key = format!("feed {}", address.key());
        let place: Place = outlet.place(&key)?.unwrap_or_default();
        let reply = web.get(address, self.is_guarded, &place.validators)?;
        match reply.status.as_u16() {
            304 => return Ok(()),
            200..300 => {}
            _ => return Err(reply.refusal()),
        }
        let parsed = feed::parse(&reply.body, reply.header("content-type"), Some(&reply.address.0));
        let parsed =
            parsed.map_err(|cause| failure(address, format_args!("this is no feed: {cause}")))?;
        let bad_dates = parsed.bad_dates(&address.shown());
        let mut items = parsed.into_documents(&address.key());
        let known = identify(&mut items, place.known);
        let mut hashes = BTreeSet::new();
        items.retain(|item| {
            hashes.insert(content_hash(item)) && !place.items.contains(&content_hash(item))
        });
        let mut next = Place { validators: reply.validators(), items: hashes, known };

        let followed = if self.follow_links {
            self.follow(&mut items, address, &mut next, web)
        } else {
            Ok(())
        };
        // After a stop some links were not tried, and storing their items would mark them as read.
        if !matches!(followed, Err(Error::Stopped)) {
            // A bad date is reported once, with its item, and not if the linked page had a good one.
            let is_undated = |report: &Rejected| {
                let is_it = |item: &&Document| {
                    item.url
                        .as_ref()
                        .or(item.id.as_ref())
                        .is_some_and(|shown| shown.ends_with(&report.record))
                };
                items.iter().filter(is_it).any(|item| item.time.is_none())
            };
            let mut records: Vec<_> = bad_dates.into_iter().filter(is_undated).map(Err).collect();
            records.extend(items.into_iter().map(|item| feed::checked(item, &address.shown())));
            outlet.deliver(records, Dating::AsCurrent, &key, Some(next))?;
        }
        followed
    }

    /// Gives each of `items` the text of the page that it links to. If that cannot be had now, the
    /// item keeps the feed's own text, and `next` is changed so that it is tried again.
    fn follow(
        &self,
        items: &mut [Document],
        feed: &Address,
        next: &mut Place,
        web: &Web,
    ) -> Result<()> {
        let linked = |item: &Document| Address::try_from(item.url.clone()?).ok();
        let links: Vec<_> =
            items.iter_mut().filter_map(|item| Some((linked(item)?, item))).collect();
        let mut unfollowed: BTreeSet<_> =
            links.iter().map(|(_, item)| content_hash(item)).collect();
        // The feed has just had its site's turn, and must leave the links one before the next poll.
        let patience = self.period().max(web.courtesy_wait(feed));
        let outcome = web.in_turns(links, patience, |link, item| {
            let page = main_text(&web.get(link, true, &Validators::default())?)?;
            unfollowed.remove(&content_hash(item));
            item.text = page.text;
            item.time = item.time.or(page.time);
            Ok(())
        });
        if !unfollowed.is_empty() {
            next.items.retain(|hash| !unfollowed.contains(hash));
            // With its validators the feed would come back as unchanged, without the items.
            next.validators = Validators::default();
        }
        outcome
    }
}
