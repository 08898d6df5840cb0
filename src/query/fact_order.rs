//! The orders in which facts can be listed.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts::count_documents;
use super::reader::Reader;
use crate::view::{Facts, Summed};

/// What facts are sorted by. Those that tie have the surest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FactOrder {
    /// The surest first
    #[default]
    Confidence,
    /// The latest change of status first
    Date,
    /// The most reported first
    Documents,
    /// The largest amount first, roughly in US dollars
    Amount,
    /// The largest stake first
    Stake,
    /// What began latest in the world first
    Began,
    /// By the first name
    A,
    /// By the relation
    Relation,
    /// By the second name
    B,
    /// By status
    Status,
    /// In a random order that stays the same, to judge a fair sample
    Random,
}

impl Reader {
    /// Puts `chosen`, which has the surest first, in `order`.
    pub(crate) fn sort_facts(&self, facts: &Facts<'_>, chosen: &mut [Summed], order: FactOrder) {
        let name = |fact: &Summed, end: usize| {
            facts.spelled(fact.pair).map(|names| names[end].to_lowercase())
        };
        match order {
            FactOrder::Confidence => {}
            FactOrder::Date => chosen.sort_by_key(|fact| {
                Reverse(fact.story.course.history.last().and_then(|step| step.time))
            }),
            FactOrder::Documents => {
                chosen.sort_by_cached_key(|fact| Reverse(count_documents(fact)))
            }
            // These are never negative, so their bits are in their order.
            FactOrder::Amount => chosen.sort_by_cached_key(|fact| {
                Reverse(facts.values(fact).amount.map(|amount| amount.rough_dollars().to_bits()))
            }),
            FactOrder::Stake => chosen
                .sort_by_cached_key(|fact| Reverse(facts.values(fact).stake.map(f64::to_bits))),
            FactOrder::Random => chosen.sort_by_cached_key(|fact| facts.id(fact)),
            FactOrder::Began => chosen.sort_by_key(|fact| Reverse(fact.story.course.began)),
            FactOrder::A => chosen.sort_by_cached_key(|fact| name(fact, 0)),
            FactOrder::Relation => chosen.sort_by_key(|fact| &facts.relation(fact.relation).name),
            FactOrder::B => chosen.sort_by_cached_key(|fact| name(fact, 1)),
            FactOrder::Status => chosen.sort_by_cached_key(|fact| fact.story.status().to_string()),
        }
    }
}
