//! Turns a verdict on what is listed into one on names as the documents write them.
//!
//! A merge, an alias or a join can be undone. The verdict then stays with the name that its sentences have.

use std::cmp::Reverse;

use relflow_core::id::{NameId, PairId};
use relflow_text::{Sighting, folded_id};
use rustc_hash::FxHashMap;

use super::facts::{Fact, USUAL_SENTENCES};
use super::reader::Reader;
use crate::error::{Missing, Result};
use crate::records::{FactVerdict, Label, Ruling};
use crate::store::{Finding, Verdict};
use crate::view::{Facts, Summed};

/// Of one fact, at most this many sentences are read for their spellings.
const MOST_READ: usize = 1000;

/// Of one finding, this many are read that are nearest in time.
const NEAREST_READ: usize = 20;

impl Reader {
    /// The facts with these `ids`, however doubtful. Fails if one is unknown.
    fn find_facts(&self, facts: &Facts<'_>, ids: &[String]) -> Result<Vec<Summed>> {
        let number = |id: &String| u64::from_str_radix(id, 16).ok();
        let places = facts.locate(&ids.iter().filter_map(number).collect::<Vec<_>>());
        let find = |id: &String| {
            let place = number(id).and_then(|number| places.get(&number));
            let &(pair, relation) = place.ok_or_else(|| Missing::UnknownFact(id.clone()))?;
            Ok(facts.get(pair, relation))
        };
        ids.iter().map(find).collect()
    }

    /// What must be stored to give the facts with these `ids` this `verdict`, and those facts as
    /// they will then be.
    pub(crate) fn ruling(
        &self,
        ids: &[String],
        verdict: Option<FactVerdict>,
    ) -> Result<(Ruling, Vec<Fact>)> {
        let facts = self.summing();
        let chosen = self.find_facts(&facts, ids)?;
        let mut ruling = Ruling { verdict, ..Ruling::default() };
        for fact in &chosen {
            let relation = facts.relation(fact.relation);
            let sightings: Vec<_> =
                fact.story.claims.iter().map(|(claim, _)| claim.sighting).collect();
            let mut pairs = self.written_pairs(fact.pair, &sightings)?;
            if pairs.is_empty() {
                pairs.extend(facts.spelled(fact.pair));
            }
            ruling.facts.extend(pairs.into_iter().map(|[a, b]| Label::new(a, b, &relation.name)));
            let earlier = self.decisions().on(fact.pair).iter().filter(|decision| {
                decision.verdict.is_some()
                    && decision.is_about(fact.pair, &relation.name, relation.is_symmetric)
            });
            ruling.earlier.extend(earlier.map(|decision| decision.label.clone()));
        }

        let mut lessons = (*self.snapshot.label_set).clone();
        lessons.rule(ruling.clone());
        let after = self.with_lessons(lessons);
        let decided = after.summing();
        let describe = |fact: &Summed| {
            let now = after.describe_fact(
                &decided,
                &decided.get(fact.pair, fact.relation),
                USUAL_SENTENCES,
            )?;
            // Without its verdict, a fact in no sentence has nothing left to spell it.
            let [a, b] = facts.spelled(fact.pair).unwrap_or_default();
            Ok(Fact { a, b, ..now })
        };
        Ok((ruling, chosen.iter().map(describe).collect::<Result<_>>()?))
    }

    /// The finding called `id` with this `verdict`, under the names that most of its sentences have.
    pub(crate) fn reviewed(&self, id: &str, verdict: Option<Verdict>) -> Result<Finding> {
        let mut finding = Finding { verdict, ..self.finding(id)? };
        let Some([a, b]) = &finding.names else { return Ok(finding) };
        let pair = self.snapshot.pair(a, b);
        let mut sightings =
            self.snapshot.view.evidence.with_row(pair.link(), |all, _| all.to_vec());
        let days_apart = |sighting: &Sighting| {
            sighting
                .validity
                .from()
                .map_or(u64::MAX, |time| time.day().abs_diff(finding.mark.time.day()))
        };
        sightings.sort_by_key(days_apart);
        sightings.truncate(NEAREST_READ);
        if let Some(names) = self.written_pairs(pair, &sightings)?.into_iter().next() {
            let ids = names.each_ref().map(|name| folded_id(name));
            if ids != [folded_id(a), folded_id(b)] {
                finding.link = PairId::new(ids[0], ids[1]).link();
                finding.names = Some(names);
            }
        }
        Ok(finding)
    }

    /// The different names under which `sightings` have `pair`, the commonest first.
    fn written_pairs(&self, pair: PairId, sightings: &[Sighting]) -> Result<Vec<[String; 2]>> {
        let Some(names) = self.snapshot.ends(pair) else { return Ok(Vec::new()) };
        let [firsts, seconds] = names.map(|name| self.separable_spellings(name));
        let mut counts = FxHashMap::<[&str; 2], usize>::default();
        if let ([a], [b]) = (&firsts[..], &seconds[..]) {
            counts.insert([a, b], 1);
        } else {
            for sighting in sightings.iter().step_by(sightings.len() / MOST_READ + 1) {
                let Some(document) = self.log().version(sighting.version)? else { continue };
                let body = document.body();
                let [first, second] =
                    sighting.places(pair).map(|place| body.get(place).unwrap_or_default());
                if let Some((a, b)) =
                    meant(&firsts, first, &body).zip(meant(&seconds, second, &body))
                {
                    *counts.entry([a, b]).or_default() += 1;
                }
            }
        }
        let mut pairs: Vec<_> = counts.into_iter().collect();
        pairs.retain(|([a, b], _)| self.snapshot.pair(a, b) == pair);
        pairs.sort_by_key(|&(names, count)| (Reverse(count), names));
        Ok(pairs.into_iter().map(|(names, _)| names.map(String::from)).collect())
    }

    /// One spelling for each name that a merge, an alias or a join has made `name`, and for `name` itself.
    fn separable_spellings(&self, name: NameId) -> Vec<String> {
        let names = &self.snapshot.view.names;
        let mut spellings: Vec<String> = Vec::new();
        for written in names.written(name) {
            // The shown spelling has no legal suffix and no line break, so it is preferred.
            let shown = names.spelling(name);
            let spelling = if folded_id(shown) == folded_id(written) { shown } else { written };
            let is_new = spellings.iter().all(|known| folded_id(known) != folded_id(spelling));
            if is_new && self.snapshot.name_as_spelled(spelling) == name {
                spellings.push(spelling.into());
            }
        }
        spellings
    }
}

/// Which of `spellings` is meant by `written`. A pronoun or a short form means one that `body` has.
fn meant<'a>(spellings: &'a [String], written: &str, body: &str) -> Option<&'a str> {
    let same = spellings.iter().find(|spelling| folded_id(spelling) == folded_id(written));
    let elsewhere = || spellings.iter().find(|spelling| body.contains(*spelling));
    same.or_else(elsewhere).or(spellings.first()).map(String::as_str)
}
