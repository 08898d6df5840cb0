//! What a view shows of which names are one thing.

use relflow_names::{Findings, Joiner, StatedFact};
use relflow_reading::STARTERS;

use super::snapshot::Snapshot;

/// A reading bears on names where a starter is at least this likely.
const LEAST_CHANCE: f32 = 0.7;

impl Snapshot {
    /// Weighs the evidence on the local names of the current documents. It reads the readings and
    /// not the claims, so neither lessons nor earlier joins bear on it.
    pub fn find_joins(&self) -> Findings {
        if !self.matcher.watchlist().discover {
            return Findings::default();
        }
        let mut joiner = Joiner::new(&self.view.names);
        self.view.evidence.for_each(|link, sightings, _| {
            for sighting in sightings.iter().filter(|sighting| sighting.validity.is_current()) {
                let [first, second] = sighting.local_names().map(|name| name.id);
                joiner.note_pair([first, second]);
                let reading = self.view.reading(sighting).flipped_if(sighting.is_flipped(link));
                for (order, names) in reading.orders.iter().zip([[first, second], [second, first]])
                {
                    for score in
                        order.starters.iter().filter(|score| score.chance() >= LEAST_CHANCE)
                    {
                        let starter = &STARTERS[usize::from(score.starter)];
                        joiner.note_fact(StatedFact {
                            names,
                            relation: score.starter,
                            is_symmetric: starter.is_symmetric,
                            types: starter.implied_types(),
                        });
                    }
                }
            }
        });
        joiner.findings()
    }
}
