//! One story is one alert. A destination is told the first alert of a story, with the others that
//! are waiting beside it, and none that follows.
//!
//! Invariant: what is told follows from the log of alerts alone, so a restart repeats no story.

use relflow_core::id::NameId;
use relflow_core::time::{DAY, Time};
use relflow_drift::DriftKind;
use rustc_hash::FxHashMap;

use super::alert::Alert;
use super::fact_rule::FactRule;
use crate::catalog::Block;
use crate::error::Result;
use crate::platform::printable;
use crate::query::{ChangeKind, Reader};

/// A story is looked for among this many earlier alerts.
const MEMORY: i64 = 1000;

/// Alerts on the same two names are one story if their sentences are at most this far apart.
const ONE_STORY: u64 = 3 * DAY as u64;

/// An alert that is to be told.
pub struct Story {
    /// Its place in the log.
    pub number: i64,
    pub alert: Alert,
    /// The waiting alerts that it stands for.
    pub related: Vec<Alert>,
}

impl Story {
    /// The alert as programs get it.
    pub fn json(&self) -> serde_json::Value {
        let mut json = serde_json::json!(self.alert);
        if !self.related.is_empty() {
            json["related"] = serde_json::json!(self.related);
        }
        json
    }

    /// The alert as people read it.
    pub fn blocks(&self) -> Vec<Block> {
        let also = |alert: &Alert| Block::Text(printable(&format!("  also: {}", alert.title())));
        self.alert.blocks().into_iter().chain(self.related.iter().map(also)).collect()
    }

    /// The same as plain lines, for a chat.
    #[cfg(feature = "web")]
    pub(super) fn text(&self) -> String {
        let lines = |block| match block {
            Block::Text(text) => vec![text],
            Block::Table { rows, .. } => {
                rows.iter().map(|row| printable(row.join(": ").trim())).collect()
            }
        };
        self.blocks().into_iter().flat_map(lines).collect::<Vec<_>>().join("\n")
    }
}

/// What tells whether two alerts are of one story.
struct Subject {
    /// The fact, or the pair of names, that it tells a change of. A surge tells of none.
    changed: Option<String>,
    names: [NameId; 2],
    time: Option<Time>,
    /// The documents whose news it is.
    documents: Vec<String>,
}

impl Subject {
    /// That of `alert`, unless it is always told, as a retraction is.
    fn of(alert: &Alert, reader: &Reader) -> Option<Self> {
        let (changed, a, b, sentences): (_, _, _, Vec<_>) = match alert {
            Alert::Drift(drift) => {
                let sentences = drift.headline.iter().chain(&drift.after_sentences);
                let pair =
                    (drift.kind != DriftKind::Surge).then(|| format!("{} : {}", drift.a, drift.b));
                (pair, &drift.a, &drift.b, sentences.map(|x| (x.time, &x.document)).collect())
            }
            Alert::Fact(told) if matches!(told.change, ChangeKind::Began | ChangeKind::Changed) => {
                let fact = &told.fact;
                let ending = fact.ended_by.iter().flat_map(|other| &other.sentence);
                let sentences = ending.chain(&fact.sentences).map(|x| (x.time, &x.document));
                (Some(fact.id.clone()), &fact.a, &fact.b, sentences.collect())
            }
            _ => return None,
        };
        let time = sentences.first()?.0;
        let mut names = [a, b].map(|name| reader.snapshot.name(name));
        names.sort_unstable();
        let own = sentences.into_iter().filter(|(other, _)| are_close(time, *other));
        Some(Self { changed, names, time, documents: own.map(|(_, id)| id.clone()).collect() })
    }

    fn is_same_story(&self, other: &Self) -> bool {
        let shares_name = self.names.iter().any(|name| other.names.contains(name));
        let shares_document = self.documents.iter().any(|id| other.documents.contains(id));
        let is_same_pair = self.names == other.names && self.time.is_some();
        are_close(self.time, other.time) && (is_same_pair || (shares_name && shares_document))
    }
}

fn are_close(one: Option<Time>, other: Option<Time>) -> bool {
    one.zip(other).map_or(one == other, |(one, other)| one.0.abs_diff(other.0) <= ONE_STORY)
}

/// The next stories after the alert numbered `last` for one who has asked for facts by `rule`, and the
/// number of the last alert that was looked at.
pub fn stories_after(
    reader: &Reader,
    last: i64,
    rule: Option<&FactRule>,
) -> Result<(Vec<Story>, i64)> {
    let waiting = reader.log().alerts_after(last)?;
    let Some(&(latest, _)) = waiting.last() else { return Ok((Vec::new(), last)) };
    let earlier = reader.log().alerts_between(last - MEMORY, last)?;
    // Each subject so far, with the number of the alert that leads its story.
    let mut subjects = Vec::<(Subject, i64)>::new();
    // For each fact, whether its latest alert was admitted.
    let mut admitted = FxHashMap::default();
    let mut stories = Vec::<Story>::new();
    for (number, json) in earlier.into_iter().chain(waiting) {
        let alert = Alert::from_log(&json)?;
        let mut is_admitted = FactRule::admits(rule, &alert, &reader.snapshot);
        if let Alert::Fact(told) = &alert {
            let before = admitted.insert(told.fact.id.clone(), is_admitted);
            let takes_back = matches!(told.change, ChangeKind::Retracted | ChangeKind::Withdrawn);
            is_admitted = before.filter(|_| takes_back).unwrap_or(is_admitted);
        }
        if !is_admitted {
            continue;
        }
        let subject = Subject::of(&alert, reader);
        let leader = subject.as_ref().and_then(|subject| leader_of(subject, &subjects));
        subjects.extend(subject.map(|subject| (subject, leader.unwrap_or(number))));
        match leader {
            None if number > last => stories.push(Story { number, alert, related: Vec::new() }),
            None => {}
            Some(leader) => {
                if let Some(story) = stories.iter_mut().find(|story| story.number == leader) {
                    story.related.push(alert);
                }
            }
        }
    }
    Ok((stories, latest))
}

/// The number of the alert that leads the story of `subject`, if one of the `earlier` does.
fn leader_of(subject: &Subject, earlier: &[(Subject, i64)]) -> Option<i64> {
    let same: Vec<_> = earlier.iter().filter(|(other, _)| subject.is_same_story(other)).collect();
    // A fact or a pair that changes again is news again, however soon.
    let is_sequel =
        subject.changed.is_some() && same.iter().any(|(other, _)| other.changed == subject.changed);
    same.last().filter(|_| !is_sequel).map(|(_, leader)| *leader)
}
