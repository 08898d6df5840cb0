//! Fetching with manners: robots.txt, a pause for each host, conditional requests, Retry-After,
//! back-off, and limits on time and size.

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
use crate::records::RECORD_LIMIT;

const ATTEMPTS: u32 = 3;
const REDIRECTS: usize = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const ONE_DAY: Duration = Duration::from_secs(86_400);

struct Host {
    /// No request goes out before this.
    next: Instant,
    /// How many requests in a row have failed.
    failures: u32,
    robots: Option<(Instant, Arc<Robot>)>,
}

/// The one way out to the web, shared by all sources.
pub struct Web {
    manners: WebOptions,
    /// For addresses that the user wrote, and for those that the web did.
    clients: [OnceLock<Client>; 2],
    hosts: Mutex<HashMap<String, Host>>,
    stop: Stop,
}

impl Web {
    /// A client whose waits end at `stop`.
    pub fn new(manners: WebOptions, stop: Stop) -> Self {
        Self { manners, clients: Default::default(), hosts: Mutex::default(), stop }
    }

    /// Calls a JSON API, which robots.txt does not govern. `key` is a header that stays secret.
    pub fn call(
        &self,
        address: &Address,
        body: Option<&Value>,
        key: Option<(&str, &str)>,
    ) -> Result<Value> {
        let reply = self.send(address, false, |client| {
            let request = body.map_or_else(
                || client.get(address.0.clone()),
                |body| client.post(address.0.clone()).json(body),
            );
            key.into_iter()
                .fold(request.header(header::ACCEPT, "application/json"), |request, (name, key)| {
                    request.header(name, key)
                })
        })?;
        if !reply.status.is_success() {
            return Err(reply.refusal());
        }
        serde_json::from_slice(&reply.body).map_err(|_| failure(address, "the reply is not JSON"))
    }

    /// Gets a page or feed, if robots.txt allows it. A `linked` address came from the web.
    pub fn get(&self, address: &Address, linked: bool, known: &Validators) -> Result<Reply> {
        self.follow(address, linked, known, |address, linked| {
            match self.robots(address, linked)?.allowed(address.0.as_str()) {
                true => Ok(()),
                false => Err(failure(address, "robots.txt does not allow it")),
            }
        })
    }

    fn follow(
        &self,
        first: &Address,
        linked: bool,
        known: &Validators,
        permit: impl Fn(&Address, bool) -> Result<()>,
    ) -> Result<Reply> {
        let mut address = first.clone();
        for hop in 0..=REDIRECTS {
            permit(&address, linked || hop > 0)?;
            let reply = self.send(&address, linked || hop > 0, |client| {
                let conditions = [
                    (header::IF_NONE_MATCH, &known.etag),
                    (header::IF_MODIFIED_SINCE, &known.modified),
                ];
                let given = conditions
                    .into_iter()
                    .filter_map(|(name, value)| Some((name, value.as_ref()?)));
                given.fold(client.get(address.0.clone()), |request, (name, value)| {
                    request.header(name, value)
                })
            })?;
            if !reply.status.is_redirection() || reply.status == StatusCode::NOT_MODIFIED {
                return Ok(reply);
            }
            address =
                address.join(reply.header("location")).map_err(|cause| failure(&address, cause))?;
        }
        Err(failure(first, "too many redirects"))
    }

    fn host<R>(&self, address: &Address, with: impl FnOnce(&mut Host) -> R) -> R {
        let mut hosts = locked(&self.hosts);
        if hosts.len() > 10_000 {
            hosts.retain(|_, host| host.next > Instant::now());
        }
        with(hosts.entry(address.0.origin().ascii_serialization()).or_insert(Host {
            next: Instant::now(),
            failures: 0,
            robots: None,
        }))
    }

    /// The site's rules, as of a day ago at most. No file allows all; no answer allows nothing.
    fn robots(&self, address: &Address, linked: bool) -> Result<Arc<Robot>> {
        if let Some((_, rules)) = self
            .host(address, |host| host.robots.clone())
            .filter(|(read, _)| read.elapsed() < ONE_DAY)
        {
            return Ok(rules);
        }
        let file = address.join("/robots.txt").map_err(|cause| failure(address, cause))?;
        let reply = self.follow(&file, linked, &Validators::default(), |_, _| Ok(()))?;
        let text = if reply.status.is_success() {
            &reply.body[..reply.body.len().min(512 << 10)]
        } else {
            &[]
        };
        let rules = Arc::new(Robot::new("relflow", text).map_err(|cause| failure(&file, cause))?);
        self.host(address, |host| host.robots = Some((Instant::now(), rules.clone())));
        Ok(rules)
    }

    /// Sends a request in the host's turn, and again while the server is busy or the line breaks.
    fn send(
        &self,
        address: &Address,
        linked: bool,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<Reply> {
        let is_guarded = linked && !self.manners.allow_private;
        if is_guarded && address.is_private() {
            return Err(failure(address, PRIVATE));
        }
        self.manners.check(address).map_err(|cause| failure(address, cause))?;
        let mut attempt = 0;
        loop {
            self.await_turn(address)?;
            let outcome = self.receive(address, request(self.client(is_guarded)?));
            let (asked, error) = match outcome {
                Ok(reply) => match reply.deferral() {
                    None => {
                        self.host(address, |host| host.failures = 0);
                        return Ok(reply);
                    }
                    Some(asked) => (asked, reply.refusal()),
                },
                Err(cause) if cause == PRIVATE || cause == crate::records::too_large() => {
                    return Err(failure(address, cause));
                }
                Err(cause) => (None, failure(address, cause)),
            };
            attempt += 1;
            self.host(address, |host| {
                host.failures = (host.failures + 1).min(24);
                let backed_off =
                    self.manners.delay.0.saturating_mul(1 << host.failures).min(ONE_DAY / 24);
                host.next =
                    host.next.max(Instant::now() + asked.unwrap_or(backed_off).min(ONE_DAY));
            });
            if attempt == ATTEMPTS {
                return Err(error);
            }
        }
    }

    /// Waits for the host's next turn and takes it. A long wait is an error instead, so that
    /// `status` shows it and the source's other hosts are served.
    fn await_turn(&self, address: &Address) -> Result<()> {
        loop {
            let wait = self.host(address, |host| {
                let asked = host
                    .robots
                    .as_ref()
                    .and_then(|(_, rules)| Duration::try_from_secs_f32(rules.delay?).ok());
                let wait = host.next.saturating_duration_since(Instant::now());
                let pause = asked.unwrap_or_default().max(self.manners.delay.0);
                if wait.is_zero() {
                    host.next = Instant::now() + pause.min(ONE_DAY);
                }
                Some(wait)
                    .filter(|&wait| wait <= self.manners.delay.0.max(LONGEST_WAIT))
                    .ok_or(wait)
            });
            let wait = wait.map_err(|wait| {
                failure(
                    address,
                    format_args!("the server gets no request for {} more seconds", wait.as_secs()),
                )
            })?;
            self.stop.sleep(wait)?;
            if wait.is_zero() {
                return Ok(());
            }
        }
    }

    fn client(&self, is_guarded: bool) -> Result<&Client> {
        let slot = &self.clients[usize::from(is_guarded)];
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let contact = self
            .manners
            .contact
            .as_ref()
            .map_or_else(String::new, |contact| format!(" ({contact})"));
        let made = client(|builder| {
            let builder =
                builder.user_agent(format!("relflow/{}{contact}", env!("CARGO_PKG_VERSION")));
            let builder = builder.timeout(self.manners.timeout.0.min(ONE_DAY));
            if is_guarded { builder.dns_resolver(Arc::new(PublicOnly)) } else { builder }
        })?;
        Ok(slot.get_or_init(|| made))
    }

    /// Reads a reply within the limits, however slowly or endlessly it comes.
    fn receive(&self, address: &Address, request: RequestBuilder) -> Result<Reply, String> {
        let (start, mut body, mut piece) = (Instant::now(), Vec::new(), [0; 1 << 14]);
        let mut response = request.send().map_err(|error| describe(&error.without_url()))?;
        while let read @ 1.. = response
            .read(&mut piece)
            .map_err(|error| format!("the reply broke off: {}", describe(&error)))?
        {
            body.extend(&piece[..read]);
            if body.len() > RECORD_LIMIT {
                return Err(crate::records::too_large());
            }
            if start.elapsed() > self.manners.timeout.0 {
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
