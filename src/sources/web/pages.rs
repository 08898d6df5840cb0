//! Watched web pages: a change is an edit, and 404 or 410 a delete.
//!
//! A page's address, without any key, is its id. Any other failure leaves the stored page as it is.

use std::time::Duration;

use serde::Deserialize;

use super::address::Address;
use super::client::Web;
use super::reply::{Validators, WebReply, failure};
use crate::error::Result;
use crate::records::{Dating, Document, Interval, address};
use crate::sources::html;
use crate::sources::outlet::Outlet;

/// A `pages` source.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pages {
    /// The pages.
    pub urls: Vec<Address>,
    /// The pause between polls.
    pub every: Option<Interval>,
}

/// The title and main text of a page that was fetched.
pub fn main_text(reply: &WebReply) -> Result<Document> {
    if !reply.status.is_success() {
        return Err(reply.refusal());
    }
    let page = html::document(&reply.body, reply.header("content-type"))
        .unwrap_or_else(|| Err("it is neither HTML nor text".into()));
    page.and_then(Document::checked).map_err(|cause| failure(&reply.address, cause))
}

impl Pages {
    /// The pause between polls.
    pub fn period(&self) -> Duration {
        self.every.map_or(Duration::from_hours(1), |every| every.0)
    }

    /// Stores the pages that have changed.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let pages = self.urls.iter().map(|address| (address.clone(), ())).collect();
        web.in_turns(pages, self.period(), |address, ()| poll_page(address, web, outlet))
    }
}

fn poll_page(address: &Address, web: &Web, outlet: &dyn Outlet) -> Result<()> {
    let id = address::id(&address.0);
    let key = format!("page {id}");
    let known: Option<Validators> = outlet.place(&key)?;
    let was_read = known.is_some();
    let reply = web.get(address, false, &known.unwrap_or_default())?;
    let (page, validators) = match reply.status.as_u16() {
        304 => return Ok(()),
        // A page that was never there is more likely a mistyped address, which `status` should show.
        404 | 410 if was_read => (Document::deletion(id), Validators::default()),
        _ => {
            let page = Document { url: Some(address.link()), ..main_text(&reply)?.with_id(id) };
            (page, reply.validators())
        }
    };
    outlet.deliver(vec![Ok(page)], Dating::AsCurrent, &key, Some(validators))
}
