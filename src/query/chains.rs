//! Chains of facts: those that connect two names, and the facts one step away from a name.

use std::rc::Rc;

use relflow_core::id::{NameId, PairId};
use relflow_facts::FactStatus;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fact_sentences::rounded;
use super::facts::{Fact, FactFilter};
use super::reader::Reader;
use crate::error::{Invalid, Result};
use crate::view::{Facts, Summed};

/// Longer chains are sought only while no shorter one is found, and none is longer than the second.
const USUAL_STEPS: usize = 3;
const MOST_STEPS: usize = 4;

/// Of the chains of one length, at most this many are compared.
const MOST_CHAINS: usize = 20_000;

/// Facts that lead from one name to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Chain {
    /// The product of its facts' confidences.
    pub confidence: f64,
    /// The names along it, from the first to the last.
    pub names: Vec<String>,
    /// The fact between each name and the next, which may hold in either direction.
    pub facts: Vec<Fact>,
}

/// The graph of facts, worked out only as far as a search walks it.
struct Walk<'a> {
    reader: &'a Reader,
    facts: &'a Facts<'a>,
    filter: &'a FactFilter,
    goal: NameId,
    /// The names that may lie one step from the goal.
    near: FxHashSet<NameId>,
    neighbours: FxHashMap<NameId, Rc<[NameId]>>,
    /// The surest fact of each link, if it has one.
    steps: FxHashMap<PairId, Option<Rc<Summed>>>,
}

impl Walk<'_> {
    /// The names that may share a fact with `name`.
    fn neighbours(&mut self, name: NameId) -> Rc<[NameId]> {
        let Self { reader, facts, neighbours, .. } = self;
        let all = || {
            let links = reader.links_of(facts, &[name]).into_iter();
            links
                .filter_map(|link| reader.ends_of(facts, link))
                .flatten()
                .filter(|&end| end != name)
                .collect()
        };
        neighbours.entry(name).or_insert_with(all).clone()
    }

    fn step(&mut self, from: NameId, to: NameId) -> Option<Rc<Summed>> {
        let Self { reader, facts, filter, steps, .. } = self;
        let link = PairId::new(from, to).link();
        let surest = || {
            let mut all = facts.of_relations(link, &filter.relations);
            all.retain(|fact| reader.passes(facts, filter, fact));
            all.into_iter()
                .max_by(|one, other| one.story.confidence.total_cmp(&other.story.confidence))
                .map(Rc::new)
        };
        steps.entry(link).or_insert_with(surest).clone()
    }

    /// Adds to `found` each way on from `trail` that reaches the goal in just `left` steps.
    fn extend(&mut self, trail: &mut Vec<NameId>, left: usize, found: &mut Vec<Vec<NameId>>) {
        let here = trail[trail.len() - 1];
        if left == 1 {
            if self.step(here, self.goal).is_some() {
                found.push([&trail[..], &[self.goal]].concat());
            }
            return;
        }
        for &next in self.neighbours(here).iter() {
            let may_arrive = left > 2 || self.near.contains(&next);
            let is_new = next != self.goal && !trail.contains(&next);
            if may_arrive && is_new && found.len() < MOST_CHAINS && self.step(here, next).is_some()
            {
                trail.push(next);
                self.extend(trail, left - 1, found);
                trail.pop();
            }
        }
    }

    fn facts_along(&mut self, names: &[NameId]) -> Vec<Rc<Summed>> {
        names.windows(2).filter_map(|two| self.step(two[0], two[1])).collect()
    }
}

fn confidence(facts: &[Rc<Summed>]) -> f32 {
    facts.iter().map(|fact| fact.story.confidence).product()
}

impl Reader {
    /// The `top` chains from `a` to `b` whose facts all pass `filter`: the shortest first, and of
    /// those the surest. Each fact has at most that many `sentences`. Unless `filter` names
    /// statuses, a denied fact connects nothing.
    pub fn path(
        &self,
        a: &str,
        b: &str,
        filter: &FactFilter,
        top: usize,
        sentences: usize,
    ) -> Result<Vec<Chain>> {
        let facts = self.summing();
        let (start, goal) = (self.name_with_facts(&facts, a)?, self.name_with_facts(&facts, b)?);
        if start == goal {
            return Err(Invalid::BadValue(format!("{a:?} and {b:?} are one name")).into());
        }
        self.require_relations(&filter.relations)?;
        let mut filter = filter.clone();
        if filter.statuses.is_empty() {
            filter.statuses = vec![FactStatus::Asserted, FactStatus::Planned, FactStatus::Ended];
        }
        let mut walk = Walk {
            reader: self,
            facts: &facts,
            filter: &filter,
            goal,
            near: FxHashSet::default(),
            neighbours: FxHashMap::default(),
            steps: FxHashMap::default(),
        };
        walk.near = walk.neighbours(goal).iter().copied().collect();

        let mut best = Vec::new();
        for steps in 1..=MOST_STEPS {
            if best.len() >= top || (steps > USUAL_STEPS && !best.is_empty()) {
                break;
            }
            let mut found = Vec::new();
            walk.extend(&mut vec![start], steps, &mut found);
            let mut chains: Vec<_> =
                found.into_iter().map(|names| (walk.facts_along(&names), names)).collect();
            chains.sort_by(|one, other| confidence(&other.0).total_cmp(&confidence(&one.0)));
            best.extend(chains);
        }
        let describe = |(steps, names): (Vec<Rc<Summed>>, Vec<NameId>)| {
            let spelled =
                names.windows(2).filter_map(|two| facts.spelled(PairId::new(two[0], two[1])));
            let mut names: Vec<_> = spelled.flatten().collect();
            names.dedup();
            let described = steps.iter().map(|fact| self.describe_fact(&facts, fact, sentences));
            Ok(Chain {
                confidence: rounded(confidence(&steps)),
                names,
                facts: described.collect::<Result<_>>()?,
            })
        };
        best.into_iter().take(top).map(describe).collect()
    }

    /// The facts that pass `filter`, but of the names that its names reach by `relation`, the surest
    /// first. With each comes the fact that leads to it.
    pub(crate) fn choose_facts_via(
        &self,
        facts: &Facts<'_>,
        filter: &FactFilter,
        relation: &str,
    ) -> Result<Vec<(Summed, Summed)>> {
        if filter.names.is_empty() {
            return Err(Invalid::BadValue("`via` needs a `name` to start from".into()).into());
        }
        self.require_relations(&filter.relations)?;
        let starts: Vec<_> = filter
            .names
            .iter()
            .map(|name| self.name_with_facts(facts, name))
            .collect::<Result<_>>()?;
        let first = FactFilter {
            relations: vec![relation.into()],
            names: filter.names.clone(),
            statuses: vec![FactStatus::Asserted, FactStatus::Ended],
            min_confidence: filter.min_confidence,
            on: filter.on,
            ..FactFilter::default()
        };
        // Only the second step must be recent.
        let steps = self
            .during(crate::view::Period::new(None, self.period.at))
            .choose_facts(facts, &first)?;
        let first_steps: FxHashSet<_> =
            steps.iter().map(|step| (step.pair, step.relation)).collect();
        let mut seen = FxHashSet::default();
        let mut chosen = Vec::new();
        for step in steps {
            let Some(reached) = self.reached_by(facts, &step, &starts) else { continue };
            for link in
                self.links_of(facts, &[reached]).into_iter().filter(|link| seen.insert(*link))
            {
                let own = facts.of_relations(link, &filter.relations).into_iter();
                chosen.extend(
                    own.filter(|fact| !first_steps.contains(&(fact.pair, fact.relation)))
                        .filter(|fact| self.passes(facts, filter, fact))
                        .map(|fact| (fact, step.clone())),
                );
            }
        }
        chosen.sort_by(|one, other| other.0.story.confidence.total_cmp(&one.0.story.confidence));
        Ok(chosen)
    }

    /// The name that `step` leads to from one of `starts`. Between things of two types, as from a
    /// company to its chief, it can only be meant one way; between those of one type it leads forward.
    fn reached_by(&self, facts: &Facts<'_>, step: &Summed, starts: &[NameId]) -> Option<NameId> {
        let [a, b] = self.ends_of(facts, step.pair)?;
        let names = &self.snapshot.view.names;
        let leads_back =
            facts.relation(step.relation).is_symmetric || names.name_type(a) != names.name_type(b);
        if starts.contains(&a) { Some(b) } else { leads_back.then_some(a) }
    }

    /// The two names of `pair`, which may be labelled and in no sentence.
    fn ends_of(&self, facts: &Facts<'_>, pair: PairId) -> Option<[NameId; 2]> {
        let labelled = || Some(facts.spelled(pair)?.map(|spelling| self.snapshot.name(&spelling)));
        self.snapshot.ends(pair).or_else(labelled)
    }
}
