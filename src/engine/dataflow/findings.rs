//! Claims → facts → drift findings, for a generation to keep. Each owner tests its own links.

use std::sync::Arc;

use relflow_core::id::PairId;
use relflow_core::settings::Counting;
use relflow_core::table::Table;
use relflow_drift::Detector;
use relflow_facts::Claim;

use super::claims::Claimed;
use super::input::{Control, Proposal, ShardStep};
use super::report::Report;
use super::tick::{Reports, Stream, collecting};
use crate::view::{Detected, LinkFacts, View, is_followed};

/// Reports the findings on the links that are prepared in a tick.
pub fn findings<'s>(
    claimed: Stream<'s, Claimed>,
    controls: Stream<'s, Control>,
    counting: Counting,
) -> Reports<'s> {
    let mut proposed: Option<Arc<Proposal>> = None;
    collecting("Findings", claimed, controls, move |_, claimed, controls| {
        match (&controls[..], &claimed[..], &proposed) {
            ([Control::Propose(proposal)], ..) => proposed = Some(proposal.clone()),
            ([Control::Adopt], ..) => proposed = None,
            ([Control::Prepare(step)], [claimed], Some(proposal)) => {
                return vec![Report {
                    detected: test(claimed, proposal, *step, counting),
                    ..Report::default()
                }];
            }
            _ => {}
        }
        Vec::new()
    })
}

/// The events on the links of `step`. Unless all links are tested, those without any are listed too,
/// since they may have had some before.
fn test(
    claimed: &Claimed,
    proposal: &Proposal,
    step: ShardStep,
    counting: Counting,
) -> Vec<(PairId, Detected)> {
    let Proposal { revision, decisions, days, sensitivity, untested } = proposal;
    let view = &claimed.proposed;
    let calendar = View { days: days.clone(), ..View::default() }.calendar(None);
    let detector = Detector { calendar: &calendar, sensitivity: *sensitivity };
    let facts = LinkFacts { view, model: &revision.model, decisions, end: None };
    let may_differ = |link| {
        let is_revised = |claims: &Table<PairId, Claim>| {
            claims
                .with_row(link, |all, _| all.iter().any(|claim| revision.concerns(claim.relation)))
        };
        untested.as_ref().is_none_or(|untested| {
            untested.row_size(link) > 0
                || !decisions.on(link).is_empty()
                || is_revised(&claimed.in_force)
                || is_revised(&view.claims.by_link)
        })
    };
    let mut found = Vec::new();
    for shard in step.shards() {
        view.evidence.for_each_in_shard(shard, |link, sightings, _| {
            if is_followed(link, sightings, counting) && may_differ(link) {
                let detected = facts.detect(&detector, link);
                if untested.is_some() || !detected.summaries.is_empty() {
                    found.push((link, detected));
                }
            }
        });
    }
    found
}
