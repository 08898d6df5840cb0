//! Threads, locks and signals: what every layer above needs of the operating system.

pub mod environment;
mod lock;
mod memory;
pub mod priority;
#[cfg(feature = "server")]
mod socket_owner;
mod stop;
mod terminal;
mod threads;
mod tls;
mod truncation;

pub use lock::locked;
pub use memory::{Budget, heap_bytes, release_memory, release_memory_with};
#[cfg(feature = "server")]
pub use socket_owner::is_from_this_user;
pub use stop::Stop;
pub use terminal::{inert_json, printable};
pub use threads::{guarded, spawn};
pub use tls::tls_provider;
pub use truncation::survive_truncation;
