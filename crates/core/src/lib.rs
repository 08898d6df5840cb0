//! What all of relflow's crates build on: identifiers, time, settings and tables.
//!
//! This crate is a part of `relflow`, whose API is the stable one. It does no I/O.

pub mod id;
pub mod name_type;

pub mod settings;
pub mod subspace;
pub mod table;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod time;
pub mod validity;
