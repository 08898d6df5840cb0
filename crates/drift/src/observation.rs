//! A pair's dated statements as the tests see them: what each says, in what tone, and how much it
//! is about the pair.
//!
//! Invariant: observations ascend in time, and those of one document weigh at most 1 together.

use relflow_core::id::DocumentId;
use relflow_core::time::{DAY, Time};
use relflow_text::Statement;
use rustc_hash::FxHashMap;

use crate::gist::{Gist, Stated};

/// A sentence of at least this many terms is not repeated by chance.
const DISTINCTIVE: usize = 8;

/// A copy shares this much of its words with a sentence of the week before.
const COPIED_SHARE: f64 = 0.85;

/// A sentence is compared with at most this many before it, in the search for copies.
const MOST_COMPARED: usize = 30;

/// A dated statement that says something about its pair.
pub struct Observation {
    /// Its place among the statements.
    pub statement: usize,
    /// When it was first said.
    pub time: Time,
    /// Its [features](Gist::features).
    pub features: Vec<(u64, f64)>,
    /// Its [tone](Gist::tone).
    pub tone: f64,
    /// Its [focus](Gist::focus).
    pub focus: f64,
    /// Its focus, shared with the other sentences that its document has on the pair.
    pub weight: f64,
    /// The starters that it [states](Gist::stated).
    pub stated: Vec<Stated>,
    /// Whether it only [looks back](Gist::is_recalled) on them.
    pub is_recalled: bool,
    /// The document that has it.
    pub document: DocumentId,
    stems: Vec<u64>,
    is_distinctive: bool,
    is_finished: bool,
}

/// The observations among `statements`, which must be by time. Headings and copies are none.
pub fn observe(statements: &[Statement]) -> Vec<Observation> {
    let observations = statements.iter().enumerate().filter_map(|(statement, said)| {
        let time = said.from?;
        let gist = Gist::of(said)?;
        let focus = gist.focus();
        Some(Observation {
            statement,
            time,
            features: gist.features(),
            tone: gist.tone(),
            focus,
            weight: focus,
            stated: gist.stated().collect(),
            is_recalled: gist.is_recalled(),
            stems: gist.stems(),
            document: said.last.document,
            is_distinctive: gist.length() >= DISTINCTIVE,
            is_finished: gist.is_finished(),
        })
    });
    let mut observations: Vec<_> = observations.collect();

    // Among whole sentences, the odd line without a closing mark is a heading.
    let unfinished = observations.iter().filter(|seen| !seen.is_finished).count();
    if 10 * unfinished < observations.len() {
        observations.retain(|seen| seen.is_finished);
    }
    let mut observations = without_copies(observations);
    share_weights(&mut observations);
    observations
}

/// The observations from `start` up to, but without, `end`. Both are days.
pub fn during(observations: &[Observation], start: i64, end: i64) -> &[Observation] {
    let first_from = |day: i64| observations.partition_point(|seen| seen.time.day() < day);
    &observations[first_from(start)..first_from(end)]
}

/// The places of `observations` among the statements.
pub fn places(observations: &[Observation]) -> Vec<usize> {
    observations.iter().map(|seen| seen.statement).collect()
}

/// Drops what repeats a sentence of the seven days before, as a wire story does on many sites.
fn without_copies(all: Vec<Observation>) -> Vec<Observation> {
    let mut kept = Vec::<Observation>::new();
    for next in all {
        let latest = kept.iter().rev().take(MOST_COMPARED);
        let mut recent = latest.take_while(|earlier| next.time.0 - earlier.time.0 < 7 * DAY);
        if !next.is_distinctive || !recent.any(|earlier| is_copy(&next, earlier)) {
            kept.push(next);
        }
    }
    kept
}

fn is_copy(one: &Observation, other: &Observation) -> bool {
    let most = one.stems.len().max(other.stems.len());
    let tolerated = ((1.0 - COPIED_SHARE) * most as f64) as usize;
    let is_missing = |stem: &&u64| other.stems.binary_search(stem).is_err();
    one.stems.len() + tolerated >= most
        && one.stems.iter().filter(is_missing).nth(tolerated).is_none()
}

/// Makes a long article count as much as a line of news.
fn share_weights(observations: &mut [Observation]) {
    for same_time in observations.chunk_by_mut(|one, next| one.time == next.time) {
        let mut sentences = FxHashMap::<_, f64>::default();
        for seen in &*same_time {
            *sentences.entry(seen.document).or_default() += 1.0;
        }
        for seen in same_time {
            seen.weight /= sentences[&seen.document];
        }
    }
}
