//! The real binary, run as users run it.

mod clicks;
#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod damage;
mod drift;
mod eval;
mod facts;
mod files;
mod forgetting;
mod names;
mod peers;
mod queries;
mod routes;
mod running;
mod search;
mod server;
mod setup;
mod store;
mod web;

use common::{Mock, Place, Reply, Running, eventually};
