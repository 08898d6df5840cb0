//! Posts to a webhook, as fast as it allows.

use std::io::Read;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use reqwest::blocking::Client;
use serde_json::Value;

use super::chat::WebhookFormat;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::sources::web::{Address, WebReply, client, describe};

/// How much of a reply is read.
const REPLY_BYTES: u64 = 64 << 10;

/// The longest pause that a webhook can ask for.
const LONGEST_PAUSE: Duration = Duration::from_hours(24);

/// An address that messages are posted to.
pub struct Webhook {
    address: Address,
    format: WebhookFormat,
    client: Client,
    /// It has asked for no request before this.
    not_before: Mutex<Instant>,
    /// Why it gets no more requests, once it has said that it does not exist.
    gone: OnceLock<String>,
}

impl Webhook {
    /// The webhook at `address`, whose `format` follows from that unless it is given.
    pub fn new(mut address: Address, format: Option<WebhookFormat>) -> Result<Self> {
        let own = WebhookFormat::of(&address.0);
        // Discord's address for Slack's messages cannot be kept from mentioning people.
        let format =
            format.filter(|&given| (given, own) != (WebhookFormat::Slack, WebhookFormat::Discord));
        let format = format.unwrap_or(own);
        let version = env!("CARGO_PKG_VERSION");
        let mut user_agent = format!("relflow/{version}");
        if format == WebhookFormat::Discord {
            user_agent = format!("DiscordBot (relflow, {version})");
            let path = address.0.path().trim_end_matches("/slack").to_owned();
            address.0.set_path(&path);
            // Without this, Discord reports success for a message that it has not saved.
            if address.0.query_pairs().all(|(name, _)| name != "wait") {
                address.0.query_pairs_mut().append_pair("wait", "true");
            }
        }
        Ok(Self {
            address,
            format,
            client: client(|builder| builder.user_agent(&user_agent))?,
            not_before: Instant::now().into(),
            gone: OnceLock::new(),
        })
    }

    /// Posts the message called `key`, as `text` or as `data`, for the task called `name`. One that
    /// is refused for good is set aside, so that it holds up no other. Any other failure is an error.
    pub(super) fn post(
        &self,
        engine: &Engine,
        name: &str,
        key: &str,
        text: &str,
        data: Value,
    ) -> Result<()> {
        if let Some(cause) = self.gone.get() {
            return Err(Error::Source(cause.clone()));
        }
        let wait = locked(&self.not_before).saturating_duration_since(Instant::now());
        if !wait.is_zero() {
            engine.stop.sleep(wait)?;
        }
        let reply = self.send(key, &self.format.body(text, data))?;
        // The connectors of Teams say with status 200 that they are busy.
        let is_throttled = self.format == WebhookFormat::Teams
            && String::from_utf8_lossy(&reply.body).contains("HTTP error 429");
        if reply.status.is_success() && !is_throttled {
            return Ok(());
        }
        // The path of a webhook's address is its secret.
        let cause = reply.cause(&self.address.0.path().split('/').collect::<Vec<_>>());
        // Discord restricts those who go on calling a webhook that has been deleted.
        if self.format == WebhookFormat::Discord && matches!(reply.status.as_u16(), 401 | 404) {
            let cause =
                format!("{cause}; messages wait until relflow starts with a working address");
            return Err(Error::Source(self.gone.get_or_init(|| cause).clone()));
        }
        if !is_for_good(&reply) {
            *locked(&self.not_before) =
                Instant::now() + reply.asked_wait().unwrap_or_default().min(LONGEST_PAUSE);
            return Err(Error::Source(cause));
        }
        engine.set_aside(name, key, cause)
    }

    fn send(&self, key: &str, body: &Value) -> Result<WebReply> {
        let request =
            self.client.post(self.address.0.clone()).header("Idempotency-Key", key).json(body);
        let mut response =
            request.send().map_err(|error| Error::Source(describe(&error.without_url())))?;
        let mut body = Vec::new();
        // Its status is the answer, whatever becomes of its body.
        response.by_ref().take(REPLY_BYTES).read_to_end(&mut body).ok();
        let headers = std::mem::take(response.headers_mut());
        Ok(WebReply { status: response.status(), body, address: self.address.clone(), headers })
    }
}

/// Whether the fault is the message's, so that sending it again is of no use. A missing right or
/// route, an archived channel and a workflow that is switched off can all be mended.
fn is_for_good(reply: &WebReply) -> bool {
    let is_switched_off = String::from_utf8_lossy(&reply.body).contains("WorkflowTrigger");
    matches!(reply.status.as_u16(), 400 | 413 | 415 | 422) && !is_switched_off
}
