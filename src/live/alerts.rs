//! Alerts are written to a log in the store, and each destination reads it at its own pace.
//! A destination's cursor moves only after delivery, so a crash can repeat an alert, with the same
//! id, but never lose one.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Service;
use crate::engine::locked;
use crate::id::{PairId, fingerprint};
use crate::notice::warn;
use crate::parallel::{Work, give_way};
use crate::sources::web::{Address, client, describe};
use crate::sources::{Alerts, Like};
use crate::{Drift, Error, Neighbour, Result};

/// How often new epochs and new alerts are looked for.
const PAUSE: Duration = Duration::from_millis(50);

/// The longest wait before a failed delivery is tried again.
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// The similarity at which a pair is like an example, unless the example says.
const SIMILARITY: f64 = 0.8;

/// Something to tell the user.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Alert {
    /// A drift finding.
    Drift(Box<Drift>),
    /// A pair that relates as a saved example does.
    Like {
        id: String,
        /// Always `like`.
        kind: String,
        example: [String; 2],
        #[serde(flatten)]
        pair: Box<Neighbour>,
    },
}

/// Where alerts go.
pub enum Sink {
    /// Standard output, in the form that the function gives.
    Print(fn(&Alert) -> String),
    /// A file of JSON Lines.
    File(PathBuf),
    /// An address that each is posted to.
    Webhook(Address, reqwest::blocking::Client),
}

impl Sink {
    /// The sink that posts to `address`.
    pub fn webhook(address: Address) -> Result<Self> {
        Ok(Self::Webhook(address, client(|builder| builder)?))
    }

    /// What `status` and its cursor call it. A webhook's address may be a secret.
    fn name(&self) -> &'static str {
        match self {
            Self::Print(_) => "alerts to standard output",
            Self::File(_) => "alerts to the file",
            Self::Webhook(..) => "alerts to the webhook",
        }
    }

    /// Delivers what it has not had yet.
    fn catch_up(&self, service: &Service) -> Result<()> {
        let reader = service.engine.latest();
        let mut last =
            reader.log().cursor(self.name())?.and_then(|number| number.parse().ok()).unwrap_or(0);
        loop {
            let waiting = reader.log().alerts_after(last)?;
            if waiting.is_empty() {
                return Ok(());
            }
            for (number, json) in waiting {
                self.deliver(&json)?;
                service
                    .engine
                    .keep(|store| store.set_cursor(self.name(), Some(&number.to_string())))?;
                last = number;
            }
        }
    }

    fn deliver(&self, json: &str) -> Result<()> {
        let alert: Alert = serde_json::from_str(json)
            .map_err(|cause| Error::Corrupt(format!("alerts: {cause}")))?;
        match self {
            Self::Print(render) => writeln!(std::io::stdout(), "{}", render(&alert))
                .map_err(Error::at("standard output")),
            Self::File(path) => {
                let file = std::fs::File::options().append(true).create(true).open(path);
                let append = |mut file: std::fs::File| {
                    file.write_all(format!("{json}\n").as_bytes()).map(|()| _ = file.sync_data())
                };
                file.and_then(append).map_err(Error::at(path))
            }
            Self::Webhook(address, client) => {
                let request = client
                    .post(address.0.clone())
                    .header("Idempotency-Key", alert.id())
                    .json(&alert);
                match request
                    .send()
                    .map_err(|error| Error::Source(describe(&error.without_url())))?
                    .status()
                {
                    status if status.is_success() => Ok(()),
                    status => Err(Error::Source(format!("the server answered {status}"))),
                }
            }
        }
    }
}

impl Alert {
    fn id(&self) -> &str {
        match self {
            Self::Drift(drift) => &drift.id,
            Self::Like { id, .. } => id,
        }
    }
}

/// Looks for alerts whenever there is a new epoch or generation.
struct Finder {
    wanted: Alerts,
    seen: Option<(u64, u64)>,
    /// The ids of all earlier alerts, as numbers.
    alerted: FxHashSet<u64>,
    /// Finding an example's like reads every pair, so it gets a tenth of the time at most.
    like_after: Option<Instant>,
    like_rested: Instant,
}

impl Finder {
    fn look(&mut self, service: &Service, is_last: bool) -> Result<()> {
        let reader = if is_last { service.engine.reader()? } else { service.engine.latest() };
        let log = |alert: Alert| {
            service
                .engine
                .keep(|store| store.log_alert(alert.id(), &serde_json::json!(alert).to_string()))
        };
        let state = Some((reader.snapshot.position.epoch, reader.snapshot.generation.number));
        if state != self.seen {
            service
                .engine
                .alerts(&self.wanted.filter(), |drift| log(Alert::Drift(drift.clone().into())))?;
            (self.seen, self.like_after) = (state, Some(self.like_rested));
        }
        let start = Instant::now();
        if self.wanted.like.is_empty()
            || self.like_after.is_none_or(|after| start < after && !is_last)
        {
            return Ok(());
        }
        let mut lacking = None;
        for Like { a, b, similarity } in &self.wanted.like {
            let example = reader.snapshot.matcher.pair(a, b);
            let id = |pair: PairId| fingerprint(&(example, pair.link())) >> 16;
            loop {
                let found = match reader
                    .like_among(&[(a, b)], 20, |pair| !self.alerted.contains(&id(pair)))
                {
                    Err(Error::NotFound(why)) => {
                        lacking = Some(why);
                        break;
                    }
                    found => found?,
                };
                let alike: Vec<_> = found
                    .into_iter()
                    .filter(|pair| {
                        pair.similarity
                            >= similarity.as_ref().map_or(SIMILARITY, |least| *least.get_ref())
                    })
                    .collect();
                let before = self.alerted.len();
                for pair in alike {
                    let id = id(reader.snapshot.matcher.pair(&pair.a, &pair.b));
                    log(Alert::Like {
                        id: format!("{id:012x}"),
                        kind: "like".into(),
                        example: [a.clone(), b.clone()],
                        pair: pair.into(),
                    })?;
                    self.alerted.insert(id);
                }
                if self.alerted.len() < before + 20 {
                    break;
                }
            }
        }
        service.note("alerts on examples", |health| {
            (health.failures, health.error) = (lacking.is_some().into(), lacking)
        });
        (self.like_after, self.like_rested) = (None, start + 10 * start.elapsed());
        Ok(())
    }
}

impl Service {
    /// Starts finding alerts and delivering them. The function that this returns does both one
    /// last time.
    pub fn start_alerts(
        self: &Arc<Self>,
        wanted: Alerts,
        sinks: Vec<Sink>,
    ) -> Result<impl FnOnce() -> Result<()> + use<>> {
        let alerted = self
            .engine
            .latest()
            .log()
            .alert_ids()?
            .iter()
            .filter_map(|id| u64::from_str_radix(id, 16).ok())
            .collect();
        let finder = Arc::new(Mutex::new(Finder {
            wanted,
            seen: None,
            alerted,
            like_after: None,
            like_rested: Instant::now(),
        }));
        let shared = finder.clone();
        self.repeat("alerts".into(), PAUSE, LONGEST_RETRY, move |service| {
            give_way(Work::Chore);
            locked(&shared).look(service, false)
        });
        let mut all = Vec::new();
        for sink in sinks {
            // A cursor also keeps retention from erasing what has not been delivered.
            self.engine.keep(|store| {
                store.set_cursor(
                    sink.name(),
                    Some(&store.cursor(sink.name())?.unwrap_or("0".into())),
                )
            })?;
            let (name, sink) = (sink.name(), Arc::new(Mutex::new(sink)));
            all.push((name, sink.clone()));
            self.repeat(name.into(), PAUSE, LONGEST_RETRY, move |service| {
                locked(&sink).catch_up(service)
            });
        }
        let this = self.clone();
        Ok(move || {
            locked(&finder).look(&this, true)?;
            for (name, sink) in all {
                if let Err(error) = locked(&sink).catch_up(&this) {
                    warn(format_args!("some {name} wait in the store for the next run: {error}"));
                }
            }
            Ok(())
        })
    }
}
