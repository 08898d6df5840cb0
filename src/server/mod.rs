//! The HTTP API: a thin face over a running [`Engine`].
//!
//! Every read is a query of the [catalog](crate::catalog), and every write one of the
//! [writes](crate::writes). The router and the OpenAPI description are made from those two lists.

mod access;

mod call;
mod changes;
mod connections;
mod console;
mod embedded;
mod health;
mod metrics;
mod news;
mod openapi;
mod reads;
mod refusal;
pub mod relay;
mod serving;
mod state;
mod writes;

pub use access::Access;
pub use call::Call;
pub use embedded::Server;
pub use reads::answer;
pub use serving::{Serving, listen, start};
pub use writes::perform;
