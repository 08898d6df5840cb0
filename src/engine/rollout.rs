//! The workers' part of a refit, a tick at a time: they learn the relations that need it, prepare
//! the new claims and findings of their links, and adopt them.
//!
//! Invariant: nothing shows in the view before the last tick, so the steps of workers that are lost
//! can simply be repeated.

use std::sync::Arc;

use relflow_core::id::PairId;
use relflow_core::table::SHARDS;
use relflow_facts::{FactModel, LearnedRelation, Relearning};
use rustc_hash::FxHashSet;

use super::dataflow::{Control, Proposal, Report, ShardStep};
use crate::view::{Decisions, Detected, Kept, Snapshot};

/// Beside a stream, each worker prepares about this many sightings in a tick.
#[cfg(not(test))]
const SIGHTINGS_A_STEP: usize = 20_000;
/// Few in tests, so that writes come between the steps.
#[cfg(test)]
const SIGHTINGS_A_STEP: usize = 8;

/// How much a refit learns anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The metric, and the relations whose lessons have changed. The clusters and the weights stay.
    Lessons,
    /// Everything.
    Whole,
}

/// A generation on its way to the workers.
pub struct Rollout {
    /// What it is learned from.
    snapshot: Snapshot,
    depth: Depth,
    /// Whether its ticks are short, because others wait between them.
    shares_workers: bool,
    relearning: Relearning,
    learned: Vec<LearnedRelation>,
    proposal: Option<Arc<Proposal>>,
    progress: Progress,
}

/// What one start of the workers has been told and has found.
#[derive(Default)]
struct Progress {
    /// Tells that start from the others.
    restarts: u64,
    has_sample: bool,
    /// The next step to prepare, once the generation is proposed.
    step: Option<ShardStep>,
    detected: Vec<(PairId, Detected)>,
    is_adopting: bool,
}

impl Rollout {
    /// Finds out what the workers must learn of `snapshot`.
    pub fn new(snapshot: &Snapshot, depth: Depth, shares_workers: bool) -> Self {
        let relearning = snapshot.generation.facts.relearning(
            snapshot.lessons(),
            &snapshot.view,
            depth == Depth::Whole,
        );
        Self {
            snapshot: snapshot.clone(),
            depth,
            shares_workers,
            relearning,
            learned: Vec::new(),
            proposal: None,
            progress: Progress::default(),
        }
    }

    /// The next tick for `peers` workers, which have had this many `restarts`.
    pub fn next_controls(&mut self, peers: usize, restarts: u64) -> Vec<Control> {
        if self.progress.restarts != restarts {
            self.progress = Progress { restarts, ..Progress::default() };
        }
        if self.learned.len() < self.relearning.lessons.len() {
            return self.deal_lessons(peers);
        }
        let control = match &mut self.progress.step {
            None => {
                let share = self.snapshot.view.evidence.size() / peers;
                let steps = if self.shares_workers { share.div_ceil(SIGHTINGS_A_STEP) } else { 1 };
                self.progress.step =
                    Some(ShardStep { number: 0, steps: steps.min(SHARDS / peers).max(1) });
                Control::Propose(self.proposal())
            }
            Some(next) if next.number < next.steps => {
                let step = *next;
                next.number += 1;
                Control::Prepare(step)
            }
            Some(_) => {
                self.progress.is_adopting = true;
                Control::Adopt
            }
        };
        vec![control; peers]
    }

    fn deal_lessons(&mut self, peers: usize) -> Vec<Control> {
        let left = &self.relearning.lessons[self.learned.len()..];
        let dealt = if self.shares_workers { &left[..left.len().min(peers)] } else { left };
        let had_sample = std::mem::replace(&mut self.progress.has_sample, true);
        let learn = |worker: usize| {
            let sample = (!had_sample).then(|| self.relearning.sample.clone());
            Control::Learn(sample, dealt[worker..].iter().step_by(peers).cloned().collect())
        };
        (0..dealt.len().min(peers)).map(learn).collect()
    }

    fn proposal(&mut self) -> Arc<Proposal> {
        let Self { snapshot, depth, relearning, learned, proposal, .. } = self;
        let make = || {
            let revision = relearning.revision(learned.clone());
            snapshot.generation.facts = revision.model.clone();
            let sensitivity = snapshot.settings.sensitivity.0;
            let keeps_findings =
                *depth == Depth::Lessons && snapshot.generation.drift.sensitivity == sensitivity;
            Arc::new(Proposal {
                revision,
                decisions: Decisions::of(snapshot),
                days: snapshot.view.days.clone(),
                sensitivity,
                untested: keeps_findings.then(|| snapshot.untested.clone()),
            })
        };
        proposal.get_or_insert_with(make).clone()
    }

    /// Takes what is for it out of the `reports` on its last tick. If the workers have adopted the
    /// generation, it gives that one's fact model and findings.
    pub fn take_in(&mut self, reports: &mut [Report]) -> Option<(Arc<FactModel>, Kept)> {
        for report in reports {
            self.learned.append(&mut report.learned);
            self.progress.detected.append(&mut report.detected);
        }
        let proposal = self.proposal.as_ref().filter(|_| self.progress.is_adopting)?;
        let mut detected = std::mem::take(&mut self.progress.detected);
        if let Some(untested) = &proposal.untested {
            let earlier = &self.snapshot.generation.drift;
            let tested: FxHashSet<_> = detected.iter().map(|(link, _)| *link).collect();
            let is_settled =
                |link: &PairId| !tested.contains(link) && untested.row_size(*link) == 0;
            let settled = earlier.summaries.keys().into_iter().filter(is_settled);
            detected.extend(settled.map(|link| (link, earlier.at_refit(link))));
        }
        Some((proposal.revision.model.clone(), Kept::new(proposal.sensitivity, detected)))
    }
}
