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
use texting_robots::Robot;

use super::address::{Address, PRIVATE, PublicOnly};
use super::options::WebOptions;
use super::reply::{Reply, Validators, failure};
use super::transport::{client, describe};
use crate::error::Result;
use crate::platform::{Stop, locked};
use crate::records::{RECORD_LIMIT, too_large};

/// How often a request is sent before its failure is reported.
const ATTEMPTS: u32 = 3;

/// The most redirects that are followed.
const REDIRECTS: usize = 5;

/// A source waits at most this long for a host, unless its own delay is longer.
const LONGEST_WAIT: Duration = Duration::from_secs(90);

/// The pause after a failure doubles at most so many times, and up to this long.
const MOST_DOUBLINGS: u32 = 24;
const LONGEST_BACK_OFF: Duration = Duration::from_hours(1);

/// How long robots.txt is kept. It also caps any pause, so that adding one cannot overflow.
const ONE_DAY: Duration = Duration::from_hours(24);

/// How many bytes of robots.txt are read.
const ROBOTS_LIMIT: usize = 512 << 10;

/// Past this many hosts, those that need no waiting for are forgotten.
const MOST_HOSTS: usize = 10_000;

/// What is known of one origin.
struct Host {
    /// No request goes out before this.
    next: Instant,
    /// How many requests in a row have failed.
    failures: u32,
    /// Its robots.txt, and when that was read.
    robots: Option<(Instant, Arc<Robot>)>,
}

impl Host {
    fn new() -> Self {
        Self { next: Instant::now(), failures: 0, robots: None }
    }

    /// How long it is until the next request may go out. If that is no time, the turn is taken.
    fn take_turn(&mut self, delay: Duration) -> Duration {
        let wait = self.next.saturating_duration_since(Instant::now());
        if wait.is_zero() {
            let pause = self.crawl_delay().unwrap_or_default().max(delay);
            self.next = Instant::now() + pause.min(ONE_DAY);
        }
        wait
    }

    /// The pause that its robots.txt asks for.
    fn crawl_delay(&self) -> Option<Duration> {
        let (_, rules) = self.robots.as_ref()?;
        Duration::try_from_secs_f32(rules.delay?).ok()
    }

    /// Puts the next request off after a failure: as the server `asked`, or by twice as long as the
    /// last time.
    fn back_off(&mut self, asked: Option<Duration>, delay: Duration) {
        self.failures = (self.failures + 1).min(MOST_DOUBLINGS);
        let doubled = delay.saturating_mul(1 << self.failures).min(LONGEST_BACK_OFF);
        let pause = asked.unwrap_or(doubled).min(ONE_DAY);
        self.next = self.next.max(Instant::now() + pause);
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
            stop,
        }
    }

    /// Calls a JSON API, which robots.txt does not govern. `key` is a header that stays secret.
    pub fn call(
        &self,
        address: &Address,
        body: Option<&Value>,
        key: Option<(&str, &str)>,
    ) -> Result<Value> {
        // No redirect is followed, since the key would go with it.
        let reply = self.send(address, false, |client| {
            let mut request = match body {
                Some(body) => client.post(address.0.clone()).json(body),
                None => client.get(address.0.clone()),
            };
            request = request.header(header::ACCEPT, "application/json");
            if let Some((name, value)) = key {
                request = request.header(name, value);
            }
            request
        })?;
        if !reply.status.is_success() {
            return Err(reply.refusal());
        }
        serde_json::from_slice(&reply.body).map_err(|_| failure(address, "the reply is not JSON"))
    }

    /// Gets a page or feed, if robots.txt allows it. A linked address came from the web.
    pub fn get(&self, address: &Address, is_linked: bool, known: &Validators) -> Result<Reply> {
        self.follow(address, is_linked, known, |address, is_linked| {
            if self.robots(address, is_linked)?.allowed(address.0.as_str()) {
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
    ) -> Result<Reply> {
        let mut address = first.clone();
        for _ in 0..=REDIRECTS {
            permit(&address, is_linked)?;
            let reply =
                self.send(&address, is_linked, |client| get_if_changed(client, &address, known))?;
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

    /// Runs `action` on what is known of the host. All hosts are locked meanwhile.
    fn with_host<R>(&self, address: &Address, action: impl FnOnce(&mut Host) -> R) -> R {
        let mut hosts = locked(&self.hosts);
        if hosts.len() > MOST_HOSTS {
            hosts.retain(|_, host| host.next > Instant::now());
        }
        let origin = address.0.origin().ascii_serialization();
        action(hosts.entry(origin).or_insert_with(Host::new))
    }

    /// The site's rules, as of a day ago at most. No file allows all; no answer allows nothing.
    fn robots(&self, address: &Address, is_linked: bool) -> Result<Arc<Robot>> {
        if let Some((read, rules)) = self.with_host(address, |host| host.robots.clone())
            && read.elapsed() < ONE_DAY
        {
            return Ok(rules);
        }
        let file = address.join("/robots.txt").map_err(|cause| failure(address, cause))?;
        let reply = self.follow(&file, is_linked, &Validators::default(), |_, _| Ok(()))?;
        let mut text = if reply.status.is_success() { reply.body } else { Vec::new() };
        text.truncate(ROBOTS_LIMIT);
        let rules = Arc::new(Robot::new("relflow", &text).map_err(|cause| failure(&file, cause))?);
        self.with_host(address, |host| host.robots = Some((Instant::now(), rules.clone())));
        Ok(rules)
    }

    /// Sends a request in the host's turn, and again if the server is busy or the connection fails.
    fn send(
        &self,
        address: &Address,
        is_linked: bool,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<Reply> {
        let is_guarded = is_linked && !self.options.allow_private;
        // The guarded client checks the names that it resolves, and a number is not resolved.
        if is_guarded && address.is_private() {
            return Err(failure(address, PRIVATE));
        }
        self.options.check(address).map_err(|cause| failure(address, cause))?;
        let mut attempts = 0;
        loop {
            self.await_turn(address)?;
            let outcome = self.receive(address, request(self.client(is_guarded)?));
            let (asked_wait, error) = match outcome {
                Ok(reply) if reply.is_busy() => (reply.asked_wait(), reply.refusal()),
                Ok(reply) => {
                    self.with_host(address, |host| host.failures = 0);
                    return Ok(reply);
                }
                // Asking again would end the same way.
                Err(cause) if cause == PRIVATE || cause == too_large() => {
                    return Err(failure(address, cause));
                }
                Err(cause) => (None, failure(address, cause)),
            };
            // Also after the last attempt, so that the next poll waits too.
            self.with_host(address, |host| host.back_off(asked_wait, self.options.delay.0));
            attempts += 1;
            if attempts == ATTEMPTS {
                return Err(error);
            }
        }
    }

    /// Waits for the host's next turn and takes it. A long wait is an error instead, so that
    /// `status` shows it and the source's other hosts are served.
    fn await_turn(&self, address: &Address) -> Result<()> {
        let delay = self.options.delay.0;
        // Another source may take the turn while this one sleeps, so it asks again.
        loop {
            let wait = self.with_host(address, |host| host.take_turn(delay));
            if wait > delay.max(LONGEST_WAIT) {
                let seconds = wait.as_secs();
                let cause = format!("the server gets no request for {seconds} more seconds");
                return Err(failure(address, cause));
            }
            // Even a sleep of no length notices a stop.
            self.stop.sleep(wait)?;
            if wait.is_zero() {
                return Ok(());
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
            let builder = builder.user_agent(user_agent).timeout(timeout);
            if is_guarded { builder.dns_resolver(Arc::new(PublicOnly)) } else { builder }
        })?;
        Ok(slot.get_or_init(|| built))
    }

    /// Reads a reply within the limits, however slowly or endlessly it comes.
    fn receive(&self, address: &Address, request: RequestBuilder) -> Result<Reply, String> {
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
        Ok(Reply {
            status: response.status(),
            headers: std::mem::take(response.headers_mut()),
            body,
            address: address.clone(),
        })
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
