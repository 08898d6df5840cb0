//! Sources on the web, and the manners that all of them keep.

mod address;
mod client;
mod feed;
mod pages;
mod search;
mod services;
mod wiki;

pub use address::Address;
#[cfg(feature = "encoder")]
pub use client::trust_ring;
pub use client::{Manners, Web, client, describe};
pub use feed::Feed;
pub use pages::Pages;
pub use search::Search;
pub use wiki::Wiki;
