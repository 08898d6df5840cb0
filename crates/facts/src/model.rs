//! All that a store has learned for turning readings into claims.

use relflow_core::id::PairId;
use relflow_reader::{Classifier, Relation, Scratch};
use relflow_reading::PairReading;
use relflow_text::Sighting;
use serde::{Deserialize, Serialize};

use crate::claim::{Claim, RelationId};

/// Turns readings into claims. The default knows no relation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FactModel {
    pub(crate) classifier: Classifier,
    /// For each relation, what is known of it besides its weights.
    pub(crate) notes: Vec<RelationNotes>,
}

/// What is known of a relation besides its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RelationNotes {
    pub id: RelationId,
    /// The fingerprint of its lessons.
    pub lessons: u64,
    /// That of the sample, if it was learned from one.
    pub sample: Option<u64>,
}

impl FactModel {
    /// What tells the relations apart.
    pub fn classifier(&self) -> &Classifier {
        &self.classifier
    }

    /// The relations that it reads, by their place.
    pub fn relations(&self) -> &[Relation] {
        self.classifier.relations()
    }

    /// The place of `relation`.
    pub fn place(&self, relation: RelationId) -> Option<u16> {
        self.notes.iter().position(|notes| notes.id == relation).map(|place| place as u16)
    }

    /// Gives the claims in the `reading` of a sighting of `link`. Most claim nothing, and then the
    /// `text` of their snippet is not asked for.
    pub fn claims<'a>(
        &self,
        scratch: &mut Scratch,
        link: PairId,
        sighting: &Sighting,
        reading: PairReading,
        text: impl FnOnce() -> &'a str,
        mut each: impl FnMut(Claim),
    ) {
        let snippet = || sighting.snippet(link, text().into());
        self.classifier.predict(scratch, reading.clone(), snippet, |prediction| {
            let pair = if prediction.is_reversed { link.reverse() } else { link };
            let place = usize::from(prediction.relation);
            let order = usize::from(sighting.is_flipped(pair));
            let stage = reading.stage_with(prediction.stance, order);
            let claim =
                Claim::new(pair, self.notes[place].id, stage, prediction.confidence, *sighting);
            each(claim.detailed(&reading.orders[order], self.relations()[place].nature));
        });
    }
}
