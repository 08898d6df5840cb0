//! The real binary, run as users run it.

mod archives;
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
mod given;
mod manners;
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
