//! Precision and recall of the listed facts, against documents whose facts are known.
//!
//! A fact counts once for each such document among its sentences. Recall is over all of a
//! document's facts, also those that no single sentence states.

use std::collections::BTreeMap;

use relflow_core::id::{DocumentId, NameId};
use relflow_text::folded_id;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Missing, Result};
use crate::query::{FactFilter, Reader};
use crate::records::{GoldDocument, GoldFact};
use crate::view::Summed;

/// How well one relation is read, or all together.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct FactScore {
    /// The relation; none for all together.
    pub relation: Option<String>,
    /// How many of its facts the documents have.
    pub gold: usize,
    /// How many of those are listed.
    pub found: usize,
    /// How many facts are listed for the documents that they do not have.
    pub wrong: usize,
    /// The share of the listed facts that are right.
    pub precision: f64,
    /// The share of the documents' facts that are listed.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
}

impl FactScore {
    fn with_shares(self, relation: Option<&str>) -> Self {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Self {
            relation: relation.map(String::from),
            precision: share(self.found, self.found + self.wrong),
            recall: share(self.found, self.gold),
            f1: share(2 * self.found, self.found + self.wrong + self.gold),
            ..self
        }
    }
}

/// The scores, and what may make them mislead.
pub struct FactScores {
    /// One for each relation, and last one for all.
    pub scores: Vec<FactScore>,
    /// How many of the documents are not in the store. They are left out.
    pub missing: usize,
    /// How many of the facts that were found are labelled, and so were not held out.
    pub labelled: usize,
}

impl Reader {
    /// Scores the facts that pass `filter` on the documents of `gold`.
    pub(crate) fn eval_facts(
        &self,
        gold: &[GoldDocument],
        filter: &FactFilter,
    ) -> Result<FactScores> {
        let mut known = FxHashMap::<_, Vec<&GoldFact>>::default();
        let mut missing = FxHashSet::default();
        for GoldDocument { id, facts } in gold {
            if self.log().has_document(id.trim())? {
                known.entry(DocumentId::of(id.trim())).or_default().extend(facts);
            } else {
                missing.insert(id);
            }
        }
        if known.is_empty() {
            return Err(Missing::NoGoldDocuments.into());
        }

        let mut scores = BTreeMap::<&str, FactScore>::new();
        for fact in known.values().flatten() {
            scores.entry(&fact.relation).or_default().gold += 1;
        }
        let summing = self.summing();
        let mut found = FxHashSet::default();
        let mut labelled = 0;
        for fact in self.choose_facts(&summing, filter)? {
            let relation = summing.relation(fact.relation);
            let documents: FxHashSet<_> =
                fact.story.claims.iter().map(|(claim, _)| claim.sighting.document).collect();
            for (document, of_document) in
                documents.into_iter().filter_map(|document| Some((document, known.get(&document)?)))
            {
                let is_it = |gold: &&GoldFact| {
                    gold.relation == relation.name
                        && self.is_same_pair(&fact, gold, relation.is_symmetric)
                };
                let hits: Vec<_> =
                    (0..of_document.len()).filter(|&place| is_it(&of_document[place])).collect();
                let new = hits.iter().filter(|&&place| found.insert((document, place))).count();
                let score = scores.entry(&relation.name).or_default();
                score.wrong += usize::from(hits.is_empty());
                score.found += new;
                labelled += if fact.verdict.is_some() { new } else { 0 };
            }
        }

        let sum = |field: fn(&FactScore) -> usize| scores.values().map(field).sum();
        let all = FactScore {
            gold: sum(|score| score.gold),
            found: sum(|score| score.found),
            wrong: sum(|score| score.wrong),
            ..FactScore::default()
        };
        let by_relation =
            scores.into_iter().map(|(relation, score)| score.with_shares(Some(relation)));
        Ok(FactScores {
            scores: by_relation.chain([all.with_shares(None)]).collect(),
            missing: missing.len(),
            labelled,
        })
    }

    fn is_same_pair(&self, fact: &Summed, gold: &GoldFact, is_symmetric: bool) -> bool {
        let Some([a, b]) = self.snapshot.ends(fact.pair) else { return false };
        let has_order = |a, b| self.is_spelled(a, &gold.a) && self.is_spelled(b, &gold.b);
        has_order(a, b) || (is_symmetric && has_order(b, a))
    }

    /// Whether one of `spellings` is `name`, or a short form that some document uses for it.
    fn is_spelled(&self, name: NameId, spellings: &[String]) -> bool {
        spellings.iter().any(|spelling| {
            self.snapshot.name_as_spelled(spelling) == name
                || self.snapshot.view.names.full_names(folded_id(spelling)).contains(&name)
        })
    }
}
