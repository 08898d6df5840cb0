//! Finds alerts and writes them to a log in the store, from which the [sinks](Sink) read.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use relflow_core::id::{PairId, fingerprint};
use rustc_hash::FxHashSet;
use tracing::warn;

use super::alert::Alert;
use super::fact_rule::FactRule;
use super::sinks::Sink;
use super::tasks::TaskSchedule;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::platform::priority::{Work, give_way};
use crate::query::{DriftFilter, Reader};

/// How often new epochs and new alerts are looked for, and how long a failure may put that off.
const SCHEDULE: TaskSchedule =
    TaskSchedule { pause: Duration::from_millis(50), longest: Duration::from_secs(60) };

/// Pairs like an example are looked for this many at a time.
const PAGE: usize = 20;

/// What is alerted.
#[derive(Clone, Debug, Default)]
pub struct AlertRules {
    /// Which findings.
    pub findings: DriftFilter,
    /// Which examples' like.
    pub like: Vec<LikeRule>,
    /// Which changes of facts, if any.
    pub facts: Option<FactRule>,
}

/// Asks for the pairs that relate as `a : b` does.
#[derive(Clone, Debug)]
pub struct LikeRule {
    /// The example's first name.
    pub a: String,
    /// Its second name.
    pub b: String,
    /// The least similarity that is alerted.
    pub similarity: f64,
}

impl LikeRule {
    /// The least similarity, unless the user says.
    pub const USUAL_SIMILARITY: f64 = 0.8;
}

/// Looks for alerts whenever there is a new epoch or generation.
pub struct AlertFinder {
    /// What it looks for.
    pub rules: AlertRules,
    /// The epoch and the generation that were looked at last.
    seen: Option<(u64, u64)>,
    /// The ids of all earlier alerts, as numbers.
    alerted: FxHashSet<u64>,
    /// Whether something has changed since the examples' like was looked for.
    is_like_due: bool,
    /// Finding an example's like ranks every pair, so it gets a tenth of the time at most.
    like_not_before: Instant,
}

impl AlertFinder {
    /// A finder that repeats no alert in the store's log.
    pub fn new(engine: &Engine, rules: AlertRules) -> Result<Self> {
        if let Some(rule) = &rules.facts {
            rule.floors.map_or(Ok(()), |floors| engine.set_alert_floors(floors))?;
            engine.follow_facts()?;
        }
        let ids = engine.latest().log().alert_ids()?;
        let alerted = ids.iter().filter_map(|id| u64::from_str_radix(id, 16).ok()).collect();
        Ok(Self { rules, seen: None, alerted, is_like_due: false, like_not_before: Instant::now() })
    }

    /// Logs every alert that the writes so far support.
    pub fn look_now(&mut self, engine: &Engine) -> Result<()> {
        self.like_not_before = Instant::now();
        engine.while_quoting(|| self.look(engine, &engine.reader()?))
    }

    fn look(&mut self, engine: &Engine, reader: &Reader) -> Result<()> {
        let state = Some((reader.snapshot.position.epoch, reader.snapshot.generation.number));
        if state != self.seen {
            // A fact says more plainly what happened, so it comes first and leads its story.
            engine.log_fact_changes()?;
            engine.alerts(&self.rules.findings, |drift| {
                log(engine, &Alert::Drift(drift.clone().into()))
            })?;
            self.seen = state;
            self.is_like_due = !self.rules.like.is_empty();
        }
        if self.is_like_due && Instant::now() >= self.like_not_before {
            self.look_for_like(engine, reader)?;
        }
        Ok(())
    }

    fn look_for_like(&mut self, engine: &Engine, reader: &Reader) -> Result<()> {
        let start = Instant::now();
        let mut lacking = None;
        for rule in &self.rules.like {
            match log_like(engine, reader, rule, &mut self.alerted) {
                // An example without evidence may get some later, and must not hold up the others.
                Err(Error::NotFound(why)) => lacking = Some(why.to_string()),
                outcome => outcome?,
            }
        }
        engine.note("alerts on examples", |health| {
            health.failures = lacking.is_some().into();
            health.error = lacking;
        });
        self.is_like_due = false;
        self.like_not_before = start + 10 * start.elapsed();
        Ok(())
    }
}

fn log(engine: &Engine, alert: &Alert) -> Result<()> {
    let json = serde_json::json!(alert).to_string();
    engine.keep(|store| store.log_alert(alert.id(), &json))
}

/// Logs each pair that is like the rule's example and not yet `alerted`.
fn log_like(
    engine: &Engine,
    reader: &Reader,
    rule: &LikeRule,
    alerted: &mut FxHashSet<u64>,
) -> Result<()> {
    let matcher = &reader.snapshot.matcher;
    let example = matcher.pair(&rule.a, &rule.b);
    // Twelve hexadecimal digits, as a finding's id has.
    let id_of = |pair: PairId| fingerprint(&(example, pair.link())) >> 16;
    loop {
        let before = alerted.len();
        let found = reader
            .like_among(&[(&rule.a, &rule.b)], PAGE, |pair| !alerted.contains(&id_of(pair)))?;
        for pair in found.into_iter().filter(|pair| pair.similarity >= rule.similarity) {
            let id = id_of(matcher.pair(&pair.a, &pair.b));
            let example = [rule.a.clone(), rule.b.clone()];
            log(
                engine,
                &Alert::Like {
                    id: format!("{id:012x}"),
                    kind: "like".into(),
                    example,
                    pair: pair.into(),
                },
            )?;
            alerted.insert(id);
        }
        if alerted.len() < before + PAGE {
            return Ok(());
        }
    }
}

/// The finding and the delivery of alerts, which go on until the engine stops.
pub struct Alerting {
    engine: Engine,
    finder: Arc<Mutex<AlertFinder>>,
    sinks: Vec<Arc<Mutex<Sink>>>,
    facts: Option<FactRule>,
}

impl Alerting {
    /// Starts a thread that finds alerts, and one for each of `sinks`.
    pub fn start(engine: &Engine, rules: AlertRules, sinks: Vec<Sink>) -> Result<Self> {
        let facts = rules.facts.clone();
        engine.pass_over_history(&rules.findings)?;
        sinks.iter().try_for_each(|sink| sink.enrol(engine))?;
        let finder = Arc::new(Mutex::new(AlertFinder::new(engine, rules)?));
        let shared = finder.clone();
        engine.repeat("alerts", SCHEDULE, move |engine| {
            give_way(Work::Chore);
            let mut finder = locked(&shared);
            engine.while_quoting(|| finder.look(engine, &engine.latest()))
        });

        let mut alerting = Self { engine: engine.clone(), finder, sinks: Vec::new(), facts };
        for sink in sinks {
            let name = sink.name();
            let sink = Arc::new(Mutex::new(sink));
            alerting.sinks.push(sink.clone());
            let facts = alerting.facts.clone();
            let finder = alerting.finder.clone();
            engine.repeat(name, SCHEDULE, move |engine| {
                // A look that is under way is to end first, so that its stories come whole.
                drop(locked(&finder));
                locked(&sink).catch_up(engine, facts.as_ref())
            });
        }
        Ok(alerting)
    }

    /// Finds and delivers alerts one last time.
    pub fn finish(self) -> Result<()> {
        locked(&self.finder).look_now(&self.engine)?;
        for sink in &self.sinks {
            let sink = locked(sink);
            if let Err(error) = sink.catch_up(&self.engine, self.facts.as_ref()) {
                warn!("some {} wait in the store for the next run: {error}", sink.name());
            }
        }
        Ok(())
    }
}
