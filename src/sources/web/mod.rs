//! Sources on the web, and the rules for fetching that all of them keep.
//!
//! Every source fetches through one [`Web`], so that the pause for a host holds across all of them.

mod address;
mod client;
mod feed;
mod host;
mod identity;
mod mediawiki;
mod options;
mod pages;
mod reply;
mod revisions;
mod robots;
mod search;
mod services;
mod setbacks;
mod source;
mod transport;
mod turns;
mod wiki;
mod wiki_page;

pub use address::Address;
pub use client::Web;
pub use feed::Feed;
pub use options::WebOptions;
pub use pages::Pages;
pub use reply::WebReply;
pub use search::Search;
pub use services::Service as SearchService;
pub use source::WebSource;

pub use transport::{client, describe};
pub use wiki::Wiki;
