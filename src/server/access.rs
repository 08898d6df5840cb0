//! Who may use the server.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::{Server, console, refuse};
use crate::{Error, Result};

/// The tokens that a server accepts.
pub struct Access {
    /// Made for this run, and shared with the command line through the store.
    pub secret: String,
    /// The operator's, from the environment.
    token: Option<String>,
    /// Whether requests from this machine need no token.
    is_open: bool,
}

impl Access {
    /// The access to a server at `address`. One without an address serves the command line alone.
    pub fn new(address: Option<SocketAddr>) -> Result<Self> {
        let token = std::env::var("RELFLOW_TOKEN").ok().filter(|token| !token.is_empty());
        match address {
            Some(address) if !address.ip().is_loopback() && token.is_none() => {
                Err(Error::Invalid(format!(
                    "listening on {address} needs a token: set RELFLOW_TOKEN, and have clients send it as `Authorization: Bearer`"
                )))
            }
            _ => Ok(Self {
                secret: format!("{:032x}", rand::random::<u128>()),
                is_open: address.is_some() && token.is_none(),
                token,
            }),
        }
    }

    fn accepts(&self, given: &str) -> bool {
        // Every byte is compared, so that the time taken tells nothing.
        let equals = |token: &String| {
            token.len() == given.len()
                && token.bytes().zip(given.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b)) == 0
        };
        self.token.iter().chain([&self.secret]).any(equals)
    }
}

fn is_loopback(host: &str) -> bool {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// Lets a request through if it has a token, or if none is needed and no web page on another site
/// could have sent it.
pub async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let [host, origin, authorization] =
        [header::HOST, header::ORIGIN, header::AUTHORIZATION].map(|name| {
            request.headers().get(name).map(|value| value.to_str().unwrap_or("?").to_owned())
        });
    let host = host.unwrap_or_default();
    let has_token = authorization.is_some_and(|given| {
        given.split_once(' ').is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer") && server.access.accepts(given)
        })
    });
    // An image or a frame on another site sends no Origin.
    let site = request.headers().get("sec-fetch-site");
    let is_from_elsewhere = site.is_some_and(|site| site == "cross-site" || site == "same-site")
        && request.headers().get("sec-fetch-dest").is_none_or(|kind| kind != "document");
    let needs_token = request.uri().path() != "/healthz"
        && (!server.access.is_open || request.uri().path() == super::remote::PATH);
    let mut response = match () {
        () if origin.is_some_and(|origin| {
            origin.split_once("://").is_none_or(|(_, site)| site != host)
        }) =>
        {
            refuse(StatusCode::FORBIDDEN, "forbidden", "requests from other origins are not served")
        }
        () if let Some(file) =
            console::file(request.uri().path()).filter(|_| request.method().is_safe()) =>
        {
            file
        }
        () if is_from_elsewhere => {
            refuse(StatusCode::FORBIDDEN, "forbidden", "requests from other sites are not served")
        }
        () if has_token => next.run(request).await,
        () if needs_token => refuse(
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            "send the token as `Authorization: Bearer`",
        ),
        () if server.access.is_open && !is_loopback(&host) => refuse(
            StatusCode::FORBIDDEN,
            "forbidden",
            "the Host must be localhost or a loopback address",
        ),
        () => next.run(request).await,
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
