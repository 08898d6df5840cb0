//! All that is learned for reading facts: the reader, and each relation's own wordings.

use std::collections::BTreeMap;

use relflow_core::id::{NameId, PairId};
use relflow_reader::{Classifier, Lessons, Relation, Scratch};
use relflow_text::{Sighting, Snippet, Tokens};
use serde::{Deserialize, Serialize};

use crate::claim::{Claim, RelationId};
use crate::stance::{Reversal, Signals, Stance};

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
    /// The fingerprints of what it was learned from.
    pub lessons: u64,
    pub sample: u64,
    /// The reversals that state it.
    pub own_wordings: Vec<Reversal>,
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

    /// Gives the claims in the `reading` of a sighting of the link with these `names`. Most claim
    /// nothing, and then the `text` of their snippet is not asked for.
    pub fn claims<'a>(
        &self,
        scratch: &mut Scratch,
        names: [NameId; 2],
        sighting: &Sighting,
        reading: &[u8],
        text: impl Fn() -> &'a str,
        mut each: impl FnMut(Claim),
    ) {
        let link = PairId::new(names[0], names[1]);
        debug_assert_eq!(link, link.link(), "the names are in the order of their link");
        let mut signals = None;
        self.classifier.predict(scratch, names, reading, sighting.is_flipped(link), |prediction| {
            let signals =
                signals.get_or_insert_with(|| Signals::of(&sighting.snippet(link, text().into())));
            let RelationNotes { id, own_wordings, .. } =
                &self.notes[usize::from(prediction.relation)];
            let pair = if prediction.is_reversed { link.reverse() } else { link };
            each(Claim::new(
                pair,
                *id,
                signals.stance(own_wordings),
                prediction.confidence,
                *sighting,
            ));
        });
    }

    /// What `snippet` says of the relation at this place, if it is about that relation.
    pub fn stance(&self, relation: u16, snippet: &Snippet) -> Stance {
        let notes = self.notes.get(usize::from(relation));
        Signals::of(snippet).stance(notes.map_or(&[], |notes| &notes.own_wordings))
    }
}

/// The reversals with which most of what is `taught` is worded.
pub(crate) fn own_wordings(taught: &Lessons) -> Vec<Reversal> {
    let mut lessons: Vec<Vec<Snippet>> = taught
        .positives
        .iter()
        .map(|pair| pair.sentences.iter().map(|sentence| sentence.snippet.clone()).collect())
        .collect();
    let phrases = taught.phrases.iter().filter(|text| !text.starts_with("not:"));
    lessons.extend(phrases.map(|text| vec![phrase_snippet(text)]));
    lessons.retain(|snippets| !snippets.is_empty());

    // A lesson counts for a wording only if all its sentences have it. A pair that bought and
    // later sold is still an example of buying.
    let mut counts = BTreeMap::<Reversal, usize>::new();
    for snippets in &lessons {
        let mut reversals = snippets.iter().map(|snippet| Signals::of(snippet).reversal);
        if let Some(Some(first)) = reversals.next()
            && reversals.all(|other| other == Some(first))
        {
            *counts.entry(first).or_default() += 1;
        }
    }
    counts
        .into_iter()
        .filter(|&(_, count)| 2 * count > lessons.len())
        .map(|(reversal, _)| reversal)
        .collect()
}

/// A phrase such as "X:person sold Y" as a sentence.
pub(crate) fn phrase_snippet(phrase: &str) -> Snippet {
    let tokens = Tokens::of(phrase);
    let mask = |at: usize| {
        let is_y = tokens.text(at) == "y";
        let is_mask = tokens.is_capitalised(at) && (is_y || tokens.text(at) == "x");
        let is_typed =
            tokens.text(at + 1) == ":" && at + 2 < tokens.len() && tokens.is_attached(at + 2);
        is_mask.then_some((at..at + if is_typed { 3 } else { 1 }, is_y))
    };
    let names: Vec<_> = (0..tokens.len()).filter_map(mask).collect();
    Snippet::new(&tokens, 0..tokens.len(), &names)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Stance, sentences: &[&str]) {
        let stance = |sentence: &&str| Signals::of(&phrase_snippet(sentence)).stance(&[]);
        let wrong: Vec<_> = sentences
            .iter()
            .map(|sentence| (sentence, stance(sentence)))
            .filter(|judged| judged.1 != expected)
            .collect();
        assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
    }

    #[test]
    fn a_doubt_denies_nothing_and_leaving_talks_ends_no_post() {
        check(Stance::Planned, &["Purchase of Y by X may not be wise"]);
        check(Stance::Denied, &["X quits talks with Y", "X dismisses rumours of a takeover of Y"]);
    }

    #[test]
    fn a_sentence_asserts_unless_its_own_clause_says_otherwise() {
        check(
            Stance::Asserted,
            &[
                "X bought Y.",
                "X buys Y to expand abroad",
                "X, which plans to expand, bought Y.",
                "X bought Y after talks with another firm failed.",
                "X completes tender offer for Y",
                "X completes previously announced acquisition of Y",
                "X completes deal to buy Y",
                "Y was sold to X.",
                "The sale of Y to software maker X",
                "X not only funds but owns Y",
                "In May X and Y merged.",
                "X in May bought Y.",
                "X holds talks with Y",
                "X plans to sell Y",
                "X will not sell Y",
                "X to step down as chief of Y",
                "X bought at the end of the year Y",
            ],
        );
    }

    #[test]
    fn talks_agreements_rumours_and_headline_futures_are_plans() {
        check(
            Stance::Planned,
            &[
                "X is in talks to buy Y.",
                "X agreed to buy Y.",
                "X to acquire Y",
                "X and Y to merge",
                "Y to be bought by X",
                "X may buy Y",
                "X bids for Y",
                "X makes Y offer",
                "Regulators approve X's takeover of Y",
                "Will X buy Y?",
                "If X buys Y, prices will rise.",
                "X expects to complete its purchase of Y",
                "X is rumoured to be buying Y.",
                "X is close to buying Y",
                "X has not yet bought Y",
                "X does not rule out a bid for Y",
            ],
        );
    }

    #[test]
    fn negations_refusals_and_failures_deny() {
        check(
            Stance::Denied,
            &[
                "X did not buy Y.",
                "X won't buy Y",
                "X dropped its bid for Y.",
                "X drops Y bid",
                "Y rejects X's offer",
                "X denied that it will buy Y.",
                "A spokesman denied that X bought Y.",
                "X and Y call off merger",
                "X's bid for Y collapsed",
                "Court blocks X's takeover of Y",
                "X ends talks with Y",
                "X has no plans to buy Y",
                "X abandoned its takeover of Y.",
                "X called off its purchase of Y.",
            ],
        );
    }

    #[test]
    fn sales_departures_and_separations_end() {
        check(
            Stance::Ended,
            &[
                "X sold Y.",
                "X sells its stake in Y",
                "X sold Y to a fund.",
                "X stepped down as chief executive of Y.",
                "Y CEO X resigns",
                "X, the former head of Y",
                "Former Y chief X",
                "X and Y divorced in 2010.",
                "X ends partnership with Y",
                "X no longer owns Y",
            ],
        );
    }

    #[test]
    fn a_reversal_that_most_lessons_have_is_the_relations_own_wording() {
        let stance = |phrases: &[&str]| {
            let phrases = phrases.iter().map(|&text| text.into()).collect();
            Signals::of(&phrase_snippet("X sold Y."))
                .stance(&own_wordings(&Lessons { phrases, ..Lessons::default() }))
        };
        assert_eq!(stance(&["X sold Y", "X:organisation sells Y"]), Stance::Asserted);
        assert_eq!(stance(&["X bought Y", "X buys Y", "X sold Y"]), Stance::Ended);
    }
}
