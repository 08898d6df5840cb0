//! HTTP clients, for everything that sends requests.
//!
//! A client connects to the address that it is given, and to no other.

use reqwest::blocking::{Client, ClientBuilder};

use crate::error::{Error, Result};
use crate::platform::tls_provider;

/// The root cause of `error`, which names no address and so no secret in one.
pub fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let mut root = error;
    while let Some(cause) = root.source() {
        root = cause;
    }
    match root.to_string() {
        cause if cause.contains("UnknownIssuer") => {
            format!(
                "{cause}: no known authority has signed it; install ca-certificates, or name one in SSL_CERT_FILE"
            )
        }
        cause => cause,
    }
}

/// Has TLS use ring. It must be called before any client is built.
fn trust_ring() {
    std::sync::Arc::unwrap_or_clone(tls_provider()).install_default().ok();
}

/// A client that follows no redirect and uses no proxy, since either would bypass the guard on
/// private addresses.
pub fn client(adjust: impl Fn(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    trust_ring();
    let builder =
        || adjust(Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy());
    // A machine with no certificate authorities can trust no server, but plain HTTP needs none.
    let built = builder().build().or_else(|_| builder().tls_certs_only([]).build());
    built.map_err(|cause| Error::Source(format!("cannot set up HTTP: {}", describe(&cause))))
}
