//! Alerts as a stream that can be resumed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::alert::Alert;
use super::alerting::{AlertFinder, AlertRules, LikeRule};
use super::fact_rule::FactRule;
use super::stories::{Story, stories_after};
use crate::engine::Engine;
use crate::error::Result;
use crate::query::DriftFilter;
use crate::store::AlertFloors;

/// How often a subscription that waits looks for new writes.
const PAUSE: Duration = Duration::from_millis(50);

/// The alerts of a store, in the order in which they were found.
///
/// A store has one log of alerts, which `relflow run` and `/v1/changes` read too. A subscription
/// adds to that log what it is asked to look for, and gives one alert for each story in it; but
/// changes of facts only if it has [asked](Self::facts) for them.
pub struct Subscription<'a> {
    engine: &'a Engine,
    finder: AlertFinder,
    /// The place in the log of the last alert that was given.
    position: i64,
    waiting: VecDeque<Story>,
    /// The place of the last alert that has been looked at.
    read: i64,
}

impl Engine {
    /// Subscribes to the findings that pass `filter`, from now on.
    pub fn subscribe(&self, filter: &DriftFilter) -> Result<Subscription<'_>> {
        let rules = AlertRules { findings: filter.clone(), ..AlertRules::default() };
        let position = self.latest().log().last_alert()?;
        Ok(Subscription {
            engine: self,
            finder: AlertFinder::new(self, rules)?,
            position,
            read: position,
            waiting: VecDeque::new(),
        })
    }
}

impl Subscription<'_> {
    /// Also looks for pairs whose `similarity` to `example` is at least this.
    pub fn like(mut self, example: (&str, &str), similarity: f64) -> Self {
        let (a, b) = example;
        self.finder.rules.like.push(LikeRule { a: a.into(), b: b.into(), similarity });
        self
    }

    /// Also gives each fact of these `relations`, or of any, that begins, changes status or is
    /// withdrawn. From then on the store logs such changes whenever alerts are looked for.
    pub fn facts(mut self, relations: &[&str]) -> Result<Self> {
        self.engine.follow_facts()?;
        let relations = relations.iter().map(|&relation| relation.into()).collect();
        self.finder.rules.facts = Some(FactRule { relations, ..FactRule::default() });
        Ok(self)
    }

    /// Has only those changes of facts logged that have this `confidence` and so many `sources`, here
    /// and in later runs. They are at first 0.85 and 2.
    pub fn floors(self, confidence: f64, sources: usize) -> Result<Self> {
        self.engine.set_alert_floors(AlertFloors { confidence, sources })?;
        Ok(self)
    }

    /// Goes on after an earlier [`position`](Self::position), or from the start with 0.
    pub fn after(self, position: i64) -> Self {
        Self { position, read: position, waiting: VecDeque::new(), ..self }
    }

    /// How far it has got. Keep this to miss nothing across a restart.
    pub fn position(&self) -> i64 {
        self.position
    }

    /// The next alert. If the writes so far support none, it waits at most `patience` for more.
    pub fn next(&mut self, patience: Duration) -> Result<Option<Alert>> {
        let start = Instant::now();
        loop {
            if let Some(story) = self.waiting.pop_front() {
                self.position = story.number;
                return Ok(Some(story.alert));
            }
            self.position = self.read;
            self.finder.look_now(self.engine)?;
            let rule = self.finder.rules.facts.as_ref();
            let (stories, read) = stories_after(&self.engine.latest(), self.position, rule)?;
            (self.waiting, self.read) = (stories.into(), read);
            if read == self.position {
                if start.elapsed() >= patience {
                    return Ok(None);
                }
                std::thread::sleep(PAUSE);
            }
        }
    }
}
