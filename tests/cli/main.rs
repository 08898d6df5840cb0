//! The real binary, run as users run it.

mod archives;
mod asking;
mod clicks;
#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod damage;
mod decisions;
mod drift;
mod eval;
mod facts;
mod feeds;
mod files;
mod forgetting;
#[cfg(feature = "documents")]
mod formats;
mod given;
mod manners;
#[cfg(unix)]
mod manual;
mod names;
mod pages;
mod peers;
mod queries;
mod routes;
mod running;
mod search;
mod secrets;
mod server;
mod setup;
mod store;
mod web;
mod webhooks;
mod wiki;

use common::{Mock, Place, Reply, Running, eventually};
