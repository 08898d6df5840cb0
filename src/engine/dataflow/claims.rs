//! Readings × lessons → claims, which the owner of each link keeps.
//!
//! A new generation is prepared in steps between other ticks, so it stalls nothing. Only the
//! relations that it has learned anew are weighed again.
//!
//! Invariant: on the shards that are prepared, the claims plus the pending change are those of the
//! proposed model.

use std::rc::Rc;
use std::sync::Arc;

use relflow_core::id::PairId;
use relflow_core::table::{SHARDS, Table};
use relflow_facts::{Claim, FactModel};

use super::input::{Control, Proposal};
use super::links::Links;
use super::tick::{Reports, Stream, is_loading, reporting};
use crate::view::{Claims, ClaimsBuilder, View};

/// One owner's links, with their claims in force and with those that are proposed.
#[derive(Clone)]
pub struct Claimed {
    pub in_force: Table<PairId, Claim>,
    /// The claims are right only on the shards that are prepared.
    pub proposed: View,
}

/// The links of each owner, in each tick that prepares a generation.
pub fn claims<'s>(
    links: Stream<'s, Rc<Links>>,
    controls: Stream<'s, Control>,
) -> (Stream<'s, Claimed>, Reports<'s>) {
    let mut owner = Owner::default();
    reporting("Claims", links, controls, move |tick, links, controls, report| {
        let ([links], [control]) = (&links[..], &controls[..]) else {
            unreachable!("each worker has one of each in a tick")
        };
        if !is_loading(tick) && links.change.evidence.size() > 0 {
            report.change.claims = owner.follow(links);
        }
        let mut prepared = Vec::new();
        match control {
            Control::Model(model) => owner.model = model.clone(),
            Control::Load(view) => owner.claims.add(&view.claims.by_link),
            Control::Restore(restored) => owner.claims = restored.view.claims.by_link.clone(),
            Control::Propose(proposal) => {
                owner.next = Some(Next {
                    proposal: proposal.clone(),
                    prepared: Vec::new(),
                    pending: Claims::default(),
                });
            }
            Control::Prepare(step) => prepared.extend(owner.prepare(&links.all, step.shards())),
            Control::Adopt => report.change.claims = owner.adopt(),
            _ => {}
        }
        report.links = Some(owner.with_claims(&links.all).links());
        prepared
    })
}

#[derive(Default)]
struct Owner {
    model: Arc<FactModel>,
    claims: Table<PairId, Claim>,
    next: Option<Next>,
}

/// A generation that is being prepared.
struct Next {
    proposal: Arc<Proposal>,
    prepared: Vec<usize>,
    /// The change to the claims that adopting it makes.
    pending: Claims,
}

impl Owner {
    /// Takes in the claims of the evidence that has changed, and gives them.
    fn follow(&mut self, Links { change, all }: &Links) -> Claims {
        let mut builder = ClaimsBuilder::default();
        for shard in 0..SHARDS {
            all.claim(change, shard, &self.model, |names, claim, count| {
                builder.add(names, claim, count)
            });
        }
        let claims = builder.finish();
        self.claims.add(&claims.by_link);
        if let Some(next) = &mut self.next {
            next.revise(all, change, &claims.by_link, &next.prepared.clone());
        }
        claims
    }

    fn prepare(&mut self, all: &View, shards: impl Iterator<Item = usize>) -> Option<Claimed> {
        let mut proposed = self.with_claims(all);
        let next = self.next.as_mut()?;
        let shards: Vec<_> = shards.collect();
        next.revise(all, all, &self.claims, &shards);
        next.prepared.extend(shards);
        proposed.claims.by_link.stack(&next.pending.by_link);
        Some(Claimed { in_force: self.claims.clone(), proposed })
    }

    /// Puts the prepared generation in force, and gives the change to the claims.
    fn adopt(&mut self) -> Claims {
        let Next { proposal, pending, .. } =
            self.next.take().expect("a generation is proposed first");
        self.model = proposal.revision.model.clone();
        self.claims.add(&pending.by_link);
        pending
    }

    fn with_claims(&self, all: &View) -> View {
        View { claims: Claims { by_link: self.claims.clone(), ..Claims::default() }, ..all.clone() }
    }
}

impl Next {
    /// Adds to the pending change what the new model makes otherwise of some `shards` of `change`,
    /// in which the model in force finds `claims`.
    fn revise(
        &mut self,
        all: &View,
        change: &View,
        claims: &Table<PairId, Claim>,
        shards: &[usize],
    ) {
        let revision = &self.proposal.revision;
        let mut builder = ClaimsBuilder::default();
        for &shard in shards {
            claims.for_each_in_shard(shard, |link, claims, counts| {
                let Some(names) = all.names_of(change, link) else { return };
                for (claim, count) in claims.iter().zip(counts) {
                    if revision.outdated.binary_search(&claim.relation).is_ok() {
                        builder.add(names, *claim, -count);
                    }
                }
            });
            all.claim(change, shard, &revision.relearned, |names, claim, count| {
                builder.add(names, claim, count)
            });
        }
        self.pending.add(&builder.finish());
    }
}
