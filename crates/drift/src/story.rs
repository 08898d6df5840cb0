//! One story is one finding: those that rest on the same sources are told together.
//!
//! Invariant: every finding is in exactly one story, and the strongest of a story leads it.

use relflow_core::id::{PairId, chain};
use relflow_text::Statement;
use rustc_hash::FxHashMap;

use crate::event::{Basis, DriftKind, Event};

/// How many sources stand for the evidence of a finding.
pub const SOURCES: usize = 6;

/// Hashes of the first few sources of `event`. For a test those are documents. What pages did is
/// told by sentences, since one long page has many stories.
pub fn sources(event: &Event, statements: &[Statement]) -> Vec<u32> {
    let places = if event.after.is_empty() { &event.before } else { &event.after };
    let mut sources = Vec::new();
    for said in places.iter().map(|&at| &statements[at]) {
        let version = chain(said.last.document.0, said.from.map_or(0, |time| time.0 as u64));
        let source = match event.basis {
            Basis::Test(_) => version,
            Basis::Pages(_) => chain(version, said.last.span[0].into()),
        } as u32;
        if sources.len() < SOURCES && !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

/// What is compared of a finding.
pub struct Sourced<'a> {
    /// Only findings of one [family](DriftKind::family) can be one story.
    pub kind: DriftKind,
    /// Two findings of one link are never one story.
    pub link: PairId,
    /// Its [`sources`].
    pub sources: &'a [u32],
    /// Whether it must lead a story of its own.
    pub leads: bool,
}

/// For each of `findings`, which come strongest first, the place of the one that leads its story.
/// A finding joins a stronger one that has more than half of its sources.
pub fn leaders(findings: &[Sourced<'_>]) -> Vec<usize> {
    let mut leaders_by_source = FxHashMap::<(u8, u32), Vec<usize>>::default();
    let mut leaders = Vec::with_capacity(findings.len());
    for (place, finding) in findings.iter().enumerate() {
        let keys = finding.sources.iter().map(|&source| (finding.kind.family() as u8, source));
        let mut sharing: Vec<_> =
            keys.clone().filter_map(|key| leaders_by_source.get(&key)).flatten().copied().collect();
        sharing.sort_unstable();
        let has_most = |same: &&[usize]| {
            2 * same.len() > finding.sources.len() && findings[same[0]].link != finding.link
        };
        let stronger = sharing.chunk_by(|one, next| one == next).find(has_most);
        let leader = stronger.filter(|_| !finding.leads).map_or(place, |same| same[0]);
        if leader == place {
            for key in keys {
                leaders_by_source.entry(key).or_default().push(place);
            }
        }
        leaders.push(leader);
    }
    leaders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_on_the_same_documents_are_one_story_unless_one_must_lead() {
        let finding = |link, sources, leads| Sourced {
            kind: DriftKind::Surge,
            link: PairId(link),
            sources,
            leads,
        };
        let findings = [
            finding(2, &[1, 2, 3, 4], false),
            finding(4, &[2, 3, 9], false),
            finding(6, &[4, 7, 8], false),
            finding(8, &[1, 2], true),
            finding(2, &[3], false),
        ];
        assert_eq!(leaders(&findings), [0, 0, 2, 3, 4]);
    }
}
