//! Sightings × joins → the same under the store's names, each at the owner of its link.
//!
//! Invariant: a sighting that goes is filed by the same joins as the one that it takes back, because
//! the leader files anew all that a change of the joins touches before anything else comes or goes.

use std::sync::Arc;

use relflow_core::id::{Id, PairId};
use relflow_names::Joins;

use super::input::{Control, SightingChange};
use super::tick::{Stream, at_owners, collecting};

/// `sightings`, which have their documents' own names, under the names that those stand for.
pub fn joined<'s>(
    sightings: Stream<'s, Vec<SightingChange>>,
    controls: Stream<'s, Control>,
) -> Stream<'s, Vec<SightingChange>> {
    let peers = sightings.scope().peers();
    let mut joins = Arc::<Joins>::default();
    at_owners(collecting("Joined", sightings, controls, move |_, sightings, controls| {
        let mut by_owner = vec![Vec::new(); peers];
        for mut seen in sightings.into_iter().flatten() {
            (seen.names, seen.sighting) = joins.file(seen.sighting);
            address(seen, &mut by_owner);
        }
        for control in controls {
            match control {
                Control::Join(next) => joins = next,
                Control::Refile(moves) => {
                    moves.iter().for_each(|seen| address(seen.clone(), &mut by_owner))
                }
                _ => {}
            }
        }
        vec![by_owner]
    }))
}

/// Adds `seen` to the list of the owner of its link.
fn address(mut seen: SightingChange, by_owner: &mut [Vec<SightingChange>]) {
    let owner = PairId::new(seen.names[0], seen.names[1]).part(by_owner.len());
    let sent = &mut by_owner[owner];
    // An owner needs one copy of a reading, however many of its pairs it has.
    let has_copy = |last: &SightingChange| {
        (last.sighting.sentence, last.sign) == (seen.sighting.sentence, seen.sign)
    };
    if sent.last().is_some_and(has_copy) {
        seen.reading = seen.reading.and(Some(Arc::default()));
    }
    sent.push(seen);
}
