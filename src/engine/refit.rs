//! The refit: Algorithm 1, ITML, calibration, the fact model and drift on one snapshot, and when
//! one is due.

use std::time::Duration;

use relflow_core::time::Time;
use relflow_facts::FactModel;
use relflow_method::cluster::Clustering;
use relflow_method::metric::Model;

use crate::view::{Claims, Generation, Snapshot};

/// New clusters, and the models that were learned on them.
pub struct Refit {
    /// The clusters of the snapshot's patterns.
    pub clustering: Clustering,
    /// The models.
    pub generation: Generation,
    /// What the new fact model reads in the snapshot's evidence.
    pub claims: Claims,
}

/// Refits `snapshot`. It reads nothing else, so the stream can go on meanwhile.
pub fn refit(snapshot: Snapshot) -> Refit {
    let clustering = recluster(&snapshot);
    let moves = clustering.moves_from(&snapshot.view.dimensions, &snapshot.view.clusters);
    let view = snapshot.view.with_moves(&moves);
    let snapshot = Snapshot { view, ..snapshot };
    let (generation, claims) = relearn(&snapshot);
    Refit { clustering, generation, claims }
}

/// Algorithm 1, with the clusters' numbers carried over.
pub fn recluster(Snapshot { view, settings, .. }: &Snapshot) -> Clustering {
    let mut clustering = Clustering::exact(&view.patterns, settings.learning.theta);
    clustering.carry_numbers(&view.dimensions, &view.clusters);
    // A refit's steps are no part of any epoch's work.
    clustering.take_work();
    clustering
}

/// The generation that follows from a snapshot which has the new clusters, and the claims that its
/// fact model reads.
pub fn relearn(snapshot: &Snapshot) -> (Generation, Claims) {
    let mut next = Snapshot { generation: learn_models(snapshot), ..snapshot.clone() };
    next.view.claims = snapshot.view.read_claims(&next.generation.facts);
    // Drift comes last, since facts that give way to others are findings too.
    next.generation.drift = next.detect_all().into();
    (next.generation, next.view.claims)
}

fn learn_models(snapshot: &Snapshot) -> Generation {
    let settings = snapshot.settings;
    let previous = &snapshot.generation;
    let teaching = snapshot.teaching(&snapshot.label_set);
    let learned = Model::learn(
        settings.counting.profile,
        settings.learning,
        &snapshot.view.vectors,
        &teaching,
    );
    let (model, fit, failure) = match learned {
        Ok((model, fit)) => (model.into(), fit, None),
        // The last good model answers better than none.
        Err(cause) => (previous.model.clone(), previous.fit.clone(), Some(cause)),
    };
    Generation {
        drift: previous.drift.clone(),
        facts: FactModel::train(&snapshot.training(), &snapshot.view).into(),
        model,
        fit,
        failure,
        number: previous.number + 1,
        time: Some(Time::now()),
        training_fingerprint: snapshot.training_fingerprint(),
        snippets: snapshot.count_snippets(),
        sightings: snapshot.view.sightings,
        turnover: snapshot.turnover,
    }
}

/// How long until a refit is due of its own accord: at once after new labels or enough change,
/// else when its time has come. Never, if automatic refits are off or there is nothing to fit.
pub fn due_in(snapshot: &Snapshot) -> Option<Duration> {
    let schedule = snapshot.settings.schedule;
    let last = &snapshot.generation;
    // The reader also learns from pairs that have too few snippets to count.
    let has_lessons =
        !snapshot.label_set.labels.is_empty() || !snapshot.label_set.phrases.is_empty();
    let can_read =
        (has_lessons || !last.facts.relations().is_empty()) && snapshot.view.sightings > 0;
    if !schedule.auto_refit || (snapshot.turnover == 0 && !can_read) {
        return None;
    }
    let changed = (snapshot.turnover - last.turnover) as f64;
    let new_sightings = snapshot.view.sightings.abs_diff(last.sightings) as f64;
    if last.training_fingerprint != snapshot.training_fingerprint()
        || changed > schedule.refit_change * last.snippets as f64
        || (can_read && new_sightings > schedule.refit_change * last.sightings as f64)
    {
        return Some(Duration::ZERO);
    }
    let age = last.time.map_or(i64::MAX, |time| Time::now().0 - time.0);
    Some(schedule.refit_every.0.saturating_sub(Duration::from_micros(age.max(0) as u64)))
}
