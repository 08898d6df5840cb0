//! Who may use the server.
//!
//! A request needs a token, unless the server listens on loopback without one. Then it must come
//! from the server's own user, and be one that no web page on another site could have made that
//! user's browser send.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Extension, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use subtle::ConstantTimeEq;

use super::connections::Caller;
use super::refusal::Refusal;
use super::{console, relay};
use crate::error::{Invalid, Result};

/// The tokens that a server accepts.
pub struct Access {
    /// Made for this run, and shared with the command line through the store.
    pub(super) secret: String,
    /// The operator's, from the environment.
    token: Option<String>,
    /// Whether its own user's requests from this machine need no token.
    is_open: bool,
}

impl Access {
    /// The access to a server at `address`. One without an address serves the command line alone.
    pub fn new(address: Option<SocketAddr>) -> Result<Self> {
        let token = std::env::var("RELFLOW_TOKEN").ok().filter(|token| !token.is_empty());
        if let Some(address) = address
            && !address.ip().is_loopback()
            && token.is_none()
        {
            return Err(Invalid::TokenNeeded(address).into());
        }
        Ok(Self {
            secret: format!("{:032x}", rand::random::<u128>()),
            is_open: address.is_some() && token.is_none(),
            token,
        })
    }

    /// Whether it takes the operator's token, and so may be reached from other machines.
    pub fn is_shared(&self) -> bool {
        self.token.is_some()
    }

    fn has_token(&self, request: &Request) -> bool {
        let Some((scheme, given)) =
            header_text(request, "authorization").and_then(|text| text.split_once(' '))
        else {
            return false;
        };
        let mut tokens = self.token.iter().chain([&self.secret]);
        scheme.eq_ignore_ascii_case("bearer")
            && tokens.any(|token| token.as_bytes().ct_eq(given.as_bytes()).into())
    }

    /// Fails unless `request` may read or write the store.
    fn admit(&self, request: &Request, is_owner: bool) -> Result<(), Refusal> {
        if is_embedded_elsewhere(request) {
            return Err(Refusal::forbidden("requests from other sites are not served"));
        }
        if self.has_token(request) {
            return Ok(());
        }
        let path = request.uri().path();
        if path != "/healthz" && (!self.is_open || path == relay::PATH) {
            let advice = "send the token as `Authorization: Bearer`";
            return Err(Refusal::new(
                StatusCode::UNAUTHORIZED,
                "unauthorized",
                "unauthorized",
                advice,
            ));
        }
        // Another site can point its own name at loopback, but its requests still carry that name.
        if self.is_open && !is_loopback(header_text(request, "host").unwrap_or_default()) {
            return Err(Refusal::forbidden("the Host must be localhost or a loopback address"));
        }
        if path != "/healthz" && !is_owner {
            return Err(Refusal::forbidden(
                "only the user who runs this server is served, unless it has RELFLOW_TOKEN",
            ));
        }
        Ok(())
    }
}

/// Answers a request that may not pass, serves the console's files, and lets the rest through.
pub async fn guard(
    State(access): State<Arc<Access>>,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Response {
    let is_owner = access.is_open && !access.has_token(&request) && caller.is_owner().await;
    let mut response = if has_other_origin(&request) {
        Refusal::forbidden("requests from other origins are not served").into_response()
    } else if request.method().is_safe()
        && let Some(file) = console::file(request.uri().path())
    {
        file
    } else if let Err(refusal) = access.admit(&request, is_owner) {
        refusal.into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, console::POLICY),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A header's value. One that is not text matches nothing, but still counts as sent.
fn header_text<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or("?"))
}

fn has_other_origin(request: &Request) -> bool {
    let Some(origin) = header_text(request, "origin") else { return false };
    let host = header_text(request, "host").unwrap_or_default();
    origin.split_once("://").is_none_or(|(_, site)| site != host)
}

/// Whether it is for an image or a frame on another site, which sends no Origin.
fn is_embedded_elsewhere(request: &Request) -> bool {
    matches!(header_text(request, "sec-fetch-site"), Some("cross-site" | "same-site"))
        && header_text(request, "sec-fetch-dest") != Some("document")
}

fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}
