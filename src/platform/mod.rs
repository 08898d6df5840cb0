//! Threads, locks and signals: what every layer above needs of the operating system.

mod lock;
mod memory;
pub mod priority;
mod stop;
mod terminal;
mod threads;
mod tls;

pub use lock::locked;
pub use memory::{Budget, heap_bytes, release_memory, release_memory_with};
pub use stop::Stop;
pub use terminal::printable;
pub use threads::{guarded, spawn};
pub use tls::tls_provider;
