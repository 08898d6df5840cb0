//! Finds alerts and writes them to a log in the store, from which the [sinks](Sink) read.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Service, Sink};
use crate::engine::locked;
use crate::id::{PairId, fingerprint};
use crate::notice::warn;
use crate::parallel::{Work, give_way};
use crate::sources::{Alerts, Like};
use crate::{Drift, Error, Neighbour, Reader, Result};

/// How often new epochs and new alerts are looked for.
const PAUSE: Duration = Duration::from_millis(50);

/// The longest wait before a failed delivery is tried again.
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// The similarity at which a pair is like an example, unless the example says.
const SIMILARITY: f64 = 0.8;

/// Such pairs are looked for this many at a time.
const PAGE: usize = 20;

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

impl Alert {
    /// What tells it from every other.
    pub(super) fn id(&self) -> &str {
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
        for like in &self.wanted.like {
            match find_like(like, &reader, &mut self.alerted, log) {
                Err(Error::NotFound(why)) => lacking = Some(why),
                outcome => outcome?,
            }
        }
        service.note("alerts on examples", |health| {
            (health.failures, health.error) = (lacking.is_some().into(), lacking)
        });
        (self.like_after, self.like_rested) = (None, start + 10 * start.elapsed());
        Ok(())
    }
}

/// Gives `log` each pair that is like the example and not yet `alerted`.
fn find_like(
    Like { a, b, similarity }: &Like,
    reader: &Reader,
    alerted: &mut FxHashSet<u64>,
    log: impl Fn(Alert) -> Result<()>,
) -> Result<()> {
    let matcher = &reader.snapshot.matcher;
    let least = similarity.as_ref().map_or(SIMILARITY, |least| *least.get_ref());
    let example = matcher.pair(a, b);
    let id = |pair: PairId| fingerprint(&(example, pair.link())) >> 16;
    loop {
        let before = alerted.len();
        let found = reader.like_among(&[(a, b)], PAGE, |pair| !alerted.contains(&id(pair)))?;
        for pair in found.into_iter().filter(|pair| pair.similarity >= least) {
            let id = id(matcher.pair(&pair.a, &pair.b));
            log(Alert::Like {
                id: format!("{id:012x}"),
                kind: "like".into(),
                example: [a.clone(), b.clone()],
                pair: pair.into(),
            })?;
            alerted.insert(id);
        }
        if alerted.len() < before + PAGE {
            return Ok(());
        }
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
            sink.enrol(self)?;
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
