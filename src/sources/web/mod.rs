//! Sources on the web, and the manners that all of them keep.

mod address;
mod client;
mod feed;
mod manners;
mod pages;
mod reply;
mod search;
mod services;
mod transport;
mod wiki;

pub use address::Address;
pub use client::Web;
pub use feed::Feed;
pub use manners::Manners;
pub use pages::Pages;
pub use search::Search;
#[cfg(feature = "encoder")]
pub use transport::trust_ring;
pub use transport::{client, describe};
pub use wiki::Wiki;
