//! The cryptography that every TLS connection uses.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The algorithms of ring.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone"
)]
pub fn tls_provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
