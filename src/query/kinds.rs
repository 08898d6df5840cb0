//! The kinds of relation that the store holds and nobody has taught, and the phrases that it lacks.

use relflow_core::name_type::NameType;
use relflow_reader::{Candidate, Kind, discover, unmatched_phrases};
use relflow_reading::STARTERS;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use super::sentences::Sentence;
use crate::error::{Missing, Result};
use crate::records::{LabelSet, Phrase};

/// A kind of relation that nobody has taught.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SuggestedRelation {
    /// What `relations adopt` calls it. Adopting another does not change it.
    pub number: u32,
    /// How it is said, with X for the first name and Y for the second.
    pub wording: String,
    /// Other ways in which the store's sentences say it.
    pub wordings: Vec<String>,
    /// The types that most of its first names have, and of its second.
    pub types: [Option<NameType>; 2],
    /// How many pairs have it, in a sample of up to 100,000 sentences.
    pub pairs: usize,
    /// Some of its sentences.
    pub sentences: Vec<Sentence>,
    /// The starter that reads it, if one does.
    pub starter: Option<String>,
}

impl Reader {
    /// The `top` kinds of relation that nobody has taught, the largest first.
    pub fn suggest_relations(&self, top: usize) -> Result<Vec<SuggestedRelation>> {
        self.kinds().into_iter().take(top).map(|kind| self.describe_kind(kind)).collect()
    }

    fn kinds(&self) -> Vec<Kind> {
        discover(&self.snapshot.view, self.snapshot.generation.facts.classifier())
    }

    fn describe_kind(&self, mut kind: Kind) -> Result<SuggestedRelation> {
        let sentences = kind.sentences.iter().filter_map(|one| self.sentence_of(one).transpose());
        Ok(SuggestedRelation {
            number: kind.number,
            sentences: sentences.collect::<Result<_>>()?,
            starter: starter_of(&kind).map(String::from),
            wording: kind.wordings.remove(0),
            wordings: kind.wordings,
            types: kind.types,
            pairs: kind.pairs,
        })
    }

    fn sentence_of(&self, candidate: &Candidate) -> Result<Option<Sentence>> {
        let pair = candidate.pair();
        let view = &self.snapshot.view;
        let sighting = view.evidence.with_row(pair.link(), |sightings, _| {
            let mut own = sightings.iter().filter(|seen| seen.document == candidate.document);
            own.rfind(|seen| view.texts.get(seen.text) == &*candidate.snippet.text).copied()
        });
        sighting.map_or(Ok(None), |seen| self.sentence(pair, &seen, seen.validity.from()))
    }

    /// The lessons that make the kind with this `number` the relation called `name`.
    pub(crate) fn adoption(&self, number: u32, name: &str) -> Result<LabelSet> {
        let kind = self.kinds().into_iter().find(|kind| kind.number == number);
        let kind = kind.ok_or(Missing::UnknownSuggestion(number))?;
        if let Some(starter) = starter_of(&kind) {
            return Ok(LabelSet::of_starters(&[starter])?.renamed(name));
        }
        let phrases =
            kind.wordings.into_iter().map(|phrase| Phrase { relation: name.into(), phrase });
        Ok(LabelSet { phrases: phrases.collect(), ..LabelSet::default() })
    }

    /// Those of `phrases` that no sentence has.
    pub fn unmatched_phrases<'a>(&self, phrases: &[&'a str]) -> Vec<&'a str> {
        unmatched_phrases(&self.snapshot.view, phrases)
    }
}

fn starter_of(kind: &Kind) -> Option<&'static str> {
    kind.starter.map(|place| STARTERS[usize::from(place)].relation)
}
