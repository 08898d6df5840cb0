//! Fetches from the web without burdening a site: robots.txt, a pause for each host, conditional
//! requests, Retry-After, back-off, and limits on time and size.
//!
//! An address that came from the web, by a link or a redirect, never reaches a private host unless
//! the operator allows it.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{StatusCode, header};
use serde_json::Value;

use super::address::{Address, PRIVATE, PublicOnly};
use super::host::{Host, ONE_DAY};
use super::options::WebOptions;
use super::reply::{Validators, WebReply, failure};
use super::robots::Robots;
use super::transport::{client, describe};
use crate::error::Result;
use crate::platform::{Stop, locked};
use crate::records::{RECORD_LIMIT, too_large};
use crate::sources::codings;

/// How often a request is sent before its failure is reported.
const ATTEMPTS: u32 = 3;

/// The most redirects that are followed.
const REDIRECTS: usize = 5;

/// A source waits at most this long for a host that has failed, unless its own delay is longer.
pub const LONGEST_WAIT: Duration = Duration::from_secs(90);

/// It waits at most this long for one that only asks for pauses.
const LONGEST_COURTESY: Duration = Duration::from_hours(1);

/// Wikimedia's robot policy asks for this rest after a reply that took this long.
const WIKI_REST: Duration = Duration::from_secs(5);
const SLOW_REPLY: Duration = Duration::from_secs(1);

/// Its wikis share their servers, and so their turns.
const WIKIMEDIA: &str = "wikipedia wikimedia wikinews wikidata wiktionary wikiquote wikisource \
    wikibooks wikivoyage wikiversity mediawiki";

/// Past this many hosts, those that need no waiting for are forgotten.
const MOST_HOSTS: usize = 10_000;

/// How an API is called.
#[derive(Clone, Copy, Default)]
pub struct ApiCall<'a> {
    /// What is posted, if anything is.
    pub body: Option<&'a Value>,
    /// A header that stays secret.
    pub key: Option<(&'a str, &'a str)>,
    /// Whether it is a MediaWiki's.
    pub is_wiki: bool,
}

impl ApiCall<'_> {
    /// The name under which turns at `address` are taken.
    fn host(&self, address: &Address) -> String {
        let mut labels = address.0.domain().unwrap_or_default().rsplit('.');
        let project = (labels.next() == Some("org")).then(|| labels.next()).flatten();
        if self.is_wiki && WIKIMEDIA.split_whitespace().any(|known| Some(known) == project) {
            return "Wikimedia".into();
        }
        address.0.origin().ascii_serialization()
    }

    /// The words that an error must not repeat.
    fn secrets(&self) -> Vec<&str> {
        self.key.iter().flat_map(|(_, value)| value.split_whitespace()).collect()
    }
}

/// The client that all sources share.
pub struct Web {
    options: WebOptions,
    /// For addresses that the user wrote.
    open_client: OnceLock<Client>,
    /// For addresses that came from the web. It connects to public hosts only.
    guarded_client: OnceLock<Client>,
    hosts: Mutex<HashMap<String, Host>>,
    /// When each address last had its turn.
    pub(super) served: Mutex<HashMap<String, Instant>>,
    stop: Stop,
}

impl Web {
    /// A client whose waits end at `stop`.
    pub fn new(options: WebOptions, stop: Stop) -> Self {
        Self {
            options,
            open_client: OnceLock::new(),
            guarded_client: OnceLock::new(),
            hosts: Mutex::default(),
            served: Mutex::default(),
            stop,
        }
    }

    /// Calls a JSON API, which robots.txt does not govern.
    pub(super) fn call(&self, address: &Address, call: ApiCall<'_>) -> Result<Value> {
        // No redirect is followed, since the key would go with it.
        let reply = self.send(address, false, call, |client| {
            let mut request = match call.body {
                Some(body) => client.post(address.0.clone()).json(body),
                None => client.get(address.0.clone()),
            };
            request = request.header(header::ACCEPT, "application/json");
            if let Some((name, value)) = call.key {
                request = request.header(name, value);
            }
            request
        })?;
        if !reply.status.is_success() {
            return Err(failure(address, reply.cause(&call.secrets())));
        }
        serde_json::from_slice(&reply.body).map_err(|_| failure(address, "the reply is not JSON"))
    }

    /// Gets a page or feed, if robots.txt allows it. A linked address came from the web.
    pub fn get(&self, address: &Address, is_linked: bool, known: &Validators) -> Result<WebReply> {
        self.follow(address, is_linked, known, |address, is_linked| {
            if self.robots(address, is_linked)?.allow(address) {
                Ok(())
            } else {
                Err(failure(address, "robots.txt does not allow it"))
            }
        })
    }

    /// Gets `first` and follows its redirects, as long as `permit` allows each address.
    fn follow(
        &self,
        first: &Address,
        mut is_linked: bool,
        known: &Validators,
        permit: impl Fn(&Address, bool) -> Result<()>,
    ) -> Result<WebReply> {
        let mut address = first.clone();
        for _ in 0..=REDIRECTS {
            permit(&address, is_linked)?;
            let reply = self.send(&address, is_linked, ApiCall::default(), |client| {
                get_if_changed(client, &address, known)
            })?;
            // "Not modified" has a redirect's number, but is an answer.
            if !reply.status.is_redirection() || reply.status == StatusCode::NOT_MODIFIED {
                return Ok(reply);
            }
            address =
                address.join(reply.header("location")).map_err(|cause| failure(&address, cause))?;
            // The server chose this address, whoever chose the first.
            is_linked = true;
        }
        Err(failure(first, "too many redirects"))
    }

    /// Runs `action` on what is known of the host with this `name`. All hosts are locked meanwhile.
    fn with_host<R>(&self, name: &str, action: impl FnOnce(&mut Host) -> R) -> R {
        let mut hosts = locked(&self.hosts);
        if hosts.len() > MOST_HOSTS {
            hosts.retain(|_, host| !host.wait().is_zero());
        }
        action(hosts.entry(name.into()).or_insert_with(Host::new))
    }

    /// How long the site of `address` asks to be left alone. A wait after a failure does not count.
    pub(super) fn courtesy_wait(&self, address: &Address) -> Duration {
        let wait =
            |host: &mut Host| if host.cause.is_some() { Duration::ZERO } else { host.wait() };
        self.with_host(&ApiCall::default().host(address), wait)
    }

    /// The site's rules, as of a day ago at most. No file allows all; no answer allows nothing.
    fn robots(&self, address: &Address, is_linked: bool) -> Result<Arc<Robots>> {
        let host = ApiCall::default().host(address);
        if let Some(rules) = self.with_host(&host, |host| host.robots()) {
            return Ok(rules);
        }
        let file = address.join("/robots.txt").map_err(|cause| failure(address, cause))?;
        let reply = self.follow(&file, is_linked, &Validators::default(), |_, _| Ok(()))?;
        let text = if reply.status.is_success() { reply.body } else { Vec::new() };
        let rules = Arc::new(Robots::parse(&text).map_err(|cause| failure(&file, cause))?);
        self.with_host(&host, |host| host.keep_robots(rules.clone()));
        Ok(rules)
    }

    /// Sends a request in the host's turn, and again if the server is busy or the connection fails.
    fn send(
        &self,
        address: &Address,
        is_linked: bool,
        call: ApiCall<'_>,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<WebReply> {
        let is_guarded = is_linked && !self.options.allow_private;
        // The guarded client checks the names that it resolves, and a number is not resolved.
        if is_guarded && address.is_private() {
            return Err(failure(address, PRIVATE));
        }
        self.options.check(address).map_err(|cause| failure(address, cause))?;
        let host = call.host(address);
        let mut attempt = 0;
        loop {
            attempt += 1;
            let request = request(self.client(is_guarded)?);
            self.await_turn(&host, address)?;
            let start = Instant::now();
            let outcome = self.receive(address, request);
            let rest = if call.is_wiki && start.elapsed() > SLOW_REPLY {
                WIKI_REST
            } else {
                Duration::ZERO
            };
            let setback = match &outcome {
                Ok(reply) if reply.is_busy() => {
                    Some((reply.cause(&call.secrets()), reply.asked_wait()))
                }
                // Asking again would end the same way.
                Err(cause) if *cause != PRIVATE && *cause != too_large() => {
                    Some((cause.clone(), None))
                }
                _ => None,
            };
            self.with_host(&host, |host| {
                host.end_turn(rest);
                match setback.clone() {
                    Some((cause, asked)) => {
                        host.fail(cause, asked, self.options.delay.0, attempt, ATTEMPTS)
                    }
                    None => host.succeed(),
                }
            });
            match setback {
                None => return outcome.map_err(|cause| failure(address, cause)),
                Some((cause, _)) if attempt == ATTEMPTS => return Err(failure(address, cause)),
                Some(_) => {}
            }
        }
    }

    /// Waits for the next turn of `host` and takes it. A long wait is an error instead, so that
    /// `status` shows it and the source's other hosts are served.
    fn await_turn(&self, host: &str, address: &Address) -> Result<()> {
        let delay = self.options.delay.0;
        // Even a sleep of no length notices a stop.
        let mut wait = Duration::ZERO;
        // Another source may take the turn while this one sleeps, so it asks again.
        loop {
            self.stop.sleep(wait)?;
            let cause;
            (wait, cause) =
                self.with_host(host, |host| (host.take_turn(delay), host.cause.clone()));
            if wait.is_zero() {
                return Ok(());
            }
            if wait > delay.max(if cause.is_some() { LONGEST_WAIT } else { LONGEST_COURTESY }) {
                let cause = cause.unwrap_or("robots.txt asks for long pauses".into());
                let notice =
                    format!("the server gets no request for {} more seconds", wait.as_secs());
                return Err(failure(address, format_args!("{cause}; {notice}")));
            }
        }
    }

    /// One of the two clients. Each starts a thread, so it is built when first needed.
    fn client(&self, is_guarded: bool) -> Result<&Client> {
        let slot = if is_guarded { &self.guarded_client } else { &self.open_client };
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let version = env!("CARGO_PKG_VERSION");
        let user_agent = match &self.options.contact {
            Some(contact) => format!("relflow/{version} ({contact})"),
            None => format!("relflow/{version}"),
        };
        let timeout = self.options.timeout.0.min(ONE_DAY);
        let built = client(|builder| {
            let builder = builder.user_agent(&user_agent).timeout(timeout);
            if is_guarded { builder.dns_resolver(Arc::new(PublicOnly)) } else { builder }
        })?;
        Ok(slot.get_or_init(|| built))
    }

    /// Reads a reply within the limits, however slowly or endlessly it comes.
    fn receive(&self, address: &Address, request: RequestBuilder) -> Result<WebReply, String> {
        let start = Instant::now();
        let mut response = request.send().map_err(|error| describe(&error.without_url()))?;
        let broke_off = |error| format!("the reply broke off: {}", describe(&error));
        let mut body = Vec::new();
        let mut piece = [0; 1 << 14];
        while let read @ 1.. = response.read(&mut piece).map_err(broke_off)? {
            body.extend(&piece[..read]);
            if body.len() > RECORD_LIMIT {
                return Err(too_large());
            }
            // The client's own timeout starts again with each read.
            if start.elapsed() > self.options.timeout.0 {
                return Err("the reply timed out".into());
            }
        }
        let headers = std::mem::take(response.headers_mut());
        let mut reply = WebReply {
            status: response.status(),
            headers,
            body: Vec::new(),
            address: address.clone(),
        };
        // Some servers use a coding that they were not offered.
        reply.body = codings::undo(reply.header("content-encoding"), body.into())?.into_owned();
        Ok(reply)
    }
}

/// A request that the server may answer with "not modified".
fn get_if_changed(client: &Client, address: &Address, known: &Validators) -> RequestBuilder {
    let mut request = client.get(address.0.clone());
    if let Some(etag) = &known.etag {
        request = request.header(header::IF_NONE_MATCH, etag);
    }
    if let Some(modified) = &known.modified {
        request = request.header(header::IF_MODIFIED_SINCE, modified);
    }
    request
}
