//! The leader's part of a refit: Algorithm 1, ITML and calibration on one snapshot, and when one is due.

use std::time::Duration;

use relflow_core::id::{FeatureId, PairId};

use relflow_core::table::Table;
use relflow_core::time::Time;

use relflow_method::cluster::{Clustering, Moves};
use relflow_method::metric::{Model, Space};

pub use super::rollout::Depth;
use super::rollout::Rollout;
use crate::view::{Generation, Snapshot};

/// From this many sightings on, a store is too large to be refitted whole for a small reason.
#[cfg(not(test))]
const LARGE: i64 = 100_000;
/// Few, so that a test can have such a store.
#[cfg(test)]
pub const LARGE: i64 = 1000;

/// New clusters, and what they change in the snapshot that they were made from.
pub struct Reclustered {
    pub clustering: Clustering,
    pub moves: Moves,
    /// The pair vectors after the moves.
    pub vectors: Table<PairId, FeatureId>,
}

/// What a refit on another thread gives.
pub struct RefitOutcome {
    /// None unless it was whole.
    pub clusters: Option<Reclustered>,
    /// The next generation, but for its fact model and its findings.
    pub metric: Generation,
    /// What the workers have yet to do for those.
    pub rollout: Rollout,
}

/// Refits `snapshot`. It reads nothing else, so the stream can go on meanwhile.
pub fn refit(mut snapshot: Snapshot, depth: Depth) -> RefitOutcome {
    let clusters = (depth == Depth::Whole).then(|| {
        let clustering = recluster(&snapshot);
        let moves = clustering.moves_from(&snapshot.view.dimensions, &snapshot.view.clusters);
        snapshot.view = snapshot.view.with_moves(&moves);
        Reclustered { clustering, moves, vectors: snapshot.view.vectors.clone() }
    });
    let (metric, rollout) =
        rayon::join(|| learn_metric(&snapshot, depth), || Rollout::new(&snapshot, depth, true));
    RefitOutcome { clusters, metric, rollout }
}

/// Algorithm 1, with the clusters' numbers carried over.
pub fn recluster(Snapshot { view, settings, .. }: &Snapshot) -> Clustering {
    let mut clustering = Clustering::exact(&view.patterns, settings.cluster_rule());
    clustering.carry_numbers(&view.dimensions, &view.clusters);
    // A refit's steps are no part of any epoch's work.
    clustering.take_work();
    clustering
}

/// The next generation, but for its fact model and its findings.
pub fn learn_metric(snapshot: &Snapshot, depth: Depth) -> Generation {
    let Snapshot { settings, view, generation: previous, .. } = snapshot;
    let teaching = snapshot.teaching(&snapshot.label_set);
    let learned = match depth {
        Depth::Whole => {
            let space = Space::fit(settings.counting.profile, &view.vectors);
            Model::learn(space, settings.learning, &view.vectors, &teaching)
        }
        Depth::Lessons => previous.model.relearn(settings.learning, &view.vectors, &teaching),
    };
    let (model, fit, failure) = match learned {
        Ok((model, fit)) => (model.into(), fit, None),
        // The last good model answers better than none.
        Err(cause) => (previous.model.clone(), previous.fit.clone(), Some(cause)),
    };
    let taught = Generation {
        model,
        fit,
        failure,
        number: previous.number + 1,
        training_fingerprint: snapshot.training_fingerprint(),
        ..previous.clone()
    };
    match depth {
        Depth::Lessons => taught,
        Depth::Whole => Generation {
            time: Some(Time::now()),
            method_fingerprint: snapshot.method_fingerprint(),
            snippets: snapshot.count_snippets(),
            sightings: view.current_sightings,
            editions_read: view.editions_read,
            turnover: snapshot.turnover,
            ..taught
        },
    }
}

/// A refit that comes of its own accord.
#[derive(Clone, Copy)]
pub struct Due {
    pub wait: Duration,
    pub depth: Depth,
}

impl Due {
    /// The next refit: at once after new lessons or enough change, else when its time has come.
    /// There is none if automatic refits are off or there is nothing new to fit. In a large store, time
    /// alone counts only for an engine that `is_lasting`, so that a small command stays small.
    pub fn of(snapshot: &Snapshot, is_lasting: bool) -> Option<Self> {
        let schedule = snapshot.settings.schedule;
        let last = &snapshot.generation;
        // The reader learns, and names are joined, also where pairs have too few snippets to count.
        let lessons = &snapshot.label_set;
        let has_lessons = lessons.examples().next().is_some() || !lessons.taught().is_empty();
        let discovers = snapshot.matcher.watchlist().discover;
        let can_read = (has_lessons || discovers || !last.facts.relations().is_empty())
            && snapshot.view.sightings > 0;
        let now = |depth| Some(Self { wait: Duration::ZERO, depth });
        if !schedule.auto_refit {
            return None;
        }
        if snapshot.turnover == 0 && !can_read {
            // With the starters in force before any text comes, its facts show write by write.
            let has_relations = !last.facts.relations().is_empty();
            let is_wanted = has_relations || (is_lasting && !lessons.starters.is_empty());
            let is_behind = last.training_fingerprint != snapshot.training_fingerprint();
            return now(Depth::Lessons).filter(|_| is_wanted && is_behind);
        }
        let changed = (snapshot.turnover - last.turnover) as f64;
        let new_sightings = snapshot.view.current_sightings.abs_diff(last.sightings) as f64;
        if last.method_fingerprint != snapshot.method_fingerprint()
            || changed > schedule.refit_change * last.snippets as f64
            || (can_read && new_sightings > schedule.refit_change * last.sightings as f64)
        {
            return now(Depth::Whole);
        }
        let is_large = snapshot.view.sightings >= LARGE;
        let is_idle = changed == 0.0
            && snapshot.view.editions_read == last.editions_read
            && snapshot.settings.sensitivity.0 == last.drift.sensitivity;
        if last.training_fingerprint != snapshot.training_fingerprint() {
            // The encoder's results may be newer than the weights, which must then be fitted too.
            let has_weights = (is_idle && last.failure.is_none())
                || (is_large && snapshot.view.encoded.size() == 0);
            return now(if has_weights { Depth::Lessons } else { Depth::Whole });
        }
        let age = last.time.map_or(i64::MAX, |time| Time::now().0 - time.0);
        let wait = schedule.refit_every.0.saturating_sub(Duration::from_micros(age.max(0) as u64));
        (!is_idle && (is_lasting || !is_large)).then_some(Self { wait, depth: Depth::Whole })
    }

    /// Its depth, if it is due now.
    pub fn now(self) -> Option<Depth> {
        self.wait.is_zero().then_some(self.depth)
    }
}
