//! Which cluster each kept pattern is in.
//!
//! Invariant: each centroid is the sum of its members' current vectors.

use crate::shards::by_shard;
use relflow_core::id::{FeatureId, Id, PairId, chain};
use relflow_core::table::{SHARDS, Table, TableBuilder};
use rustc_hash::FxHashMap;

use super::carry::carry;
use super::centroids::Centroids;
use super::order::{Unassigned, in_assignment_order, read_vectors};
use super::ranks::{RankedVectors, Ranks};
use super::rule::Rule;
use super::tables::{Assignment, Moves, Patterns, Tag, Upkeep};

/// A pattern is assigned anew once its counts have moved by this share of its total.
const MATERIAL: f64 = 0.25;

/// Patterns are read this many at a time, ahead of their assignment.
const CHUNK: usize = 2048;

/// What this many patterns will need of the centroids is fetched at once.
const AHEAD: usize = 64;

/// What a cluster is called.
#[derive(Clone, Copy, Default)]
struct Cluster {
    id: FeatureId,
    /// The number that users see.
    number: u32,
}

/// A pattern that is in a cluster.
#[derive(Clone, Copy)]
struct Member {
    /// The cluster's age.
    age: u32,
    /// The sum of the pattern's counts.
    total: i32,
    /// The sum of all changes to its counts since it was assigned.
    moved: i32,
}

impl Member {
    fn has_moved_materially(&self) -> bool {
        f64::from(self.moved) > MATERIAL * f64::from(self.total)
    }
}

/// The clusters of one generation.
pub struct Clustering {
    rule: Rule,
    /// A pattern joins a cluster only if its total is above this.
    floor: i32,
    /// The patterns whose change was [deferred](Assignment::defer), or may have been.
    overdue: Vec<FeatureId>,
    centroids: Centroids,
    ranks: Ranks,
    members: FxHashMap<FeatureId, Member>,
    /// By age, including those that have become empty.
    clusters: Vec<Cluster>,
    next_number: u32,
}

impl Clustering {
    fn empty(counts: &Table<FeatureId, PairId>, rule: Rule, floor: i32) -> Self {
        Self {
            rule,
            floor,
            overdue: Vec::new(),
            centroids: Centroids::new(rule.theta),
            ranks: Ranks::of(counts),
            members: FxHashMap::default(),
            clusters: Vec::new(),
            next_number: 1,
        }
    }

    /// Algorithm 1. A cluster is identified by its first pattern, so equal counts give equal
    /// identifiers.
    pub fn exact(patterns: &Patterns, rule: Rule) -> Self {
        let mut this = Self::empty(&patterns.counts, rule, rule.floor(&patterns.counts));
        let mut all = Vec::new();
        patterns.counts.for_each(|pattern, _, counts| {
            let total = counts.iter().sum();
            if total > this.floor {
                all.push(Unassigned { pattern, total });
            }
        });
        this.reserve(all.len());
        this.assign(patterns, all, Self::new_cluster);
        this
    }

    /// The clustering that was packed as `assignment`.
    pub fn restore(Assignment { counts, members, tags, upkeep, rule }: &Assignment) -> Self {
        let Upkeep { moved, floor } = upkeep;
        let mut this = Self::empty(counts, *rule, *floor);
        tags.for_each(|id, tag, _| {
            let Tag { age, number } = tag[0];
            // Tags come in no order of age, and a cluster that has ended leaves a gap.
            while this.clusters.len() <= age as usize {
                this.centroids.push_empty();
                this.clusters.push(Cluster::default());
            }
            this.clusters[age as usize] = Cluster { id, number };
            this.next_number = this.next_number.max(number + 1);
        });
        let read_shard = |shard| {
            let mut found = Vec::new();
            let mut vectors = RankedVectors::default();
            counts.for_each_in_shard(shard, |pattern, pairs, counts| {
                if let Some(Tag { age, .. }) = members.get(pattern).and_then(|id| tags.get(id)) {
                    let total = counts.iter().sum();
                    found.push((pattern, Member { age, total, moved: moved.total(pattern) }));
                    vectors.push(&this.ranks, pairs, counts);
                }
            });
            (found, vectors)
        };
        for (found, vectors) in by_shard(read_shard) {
            for ((_, member), vector) in found.iter().zip(vectors.iter()) {
                this.centroids.add(member.age, vector);
            }
            this.members.extend(found);
        }
        moved.for_each(|pattern, _, _| {
            if this.members.get(&pattern).is_none_or(Member::has_moved_materially) {
                this.overdue.push(pattern);
            }
        });
        // Restoring is no part of the work that a change causes.
        this.centroids.work = 0;
        this
    }

    /// Follows a `change` that `patterns` already includes: withdraws the patterns that are no
    /// longer kept, and assigns those that are new or have moved materially.
    pub fn update(
        &mut self,
        patterns: &Patterns,
        change: &Table<FeatureId, PairId>,
        epoch: u64,
    ) -> Moves {
        if self.members.is_empty() {
            self.floor = self.rule.floor(&patterns.counts);
        }
        let mut unsettled = self.absorb(change);
        unsettled.append(&mut self.overdue);
        unsettled.sort_unstable();
        unsettled.dedup();
        let (moved, strangers): (Vec<_>, Vec<_>) =
            unsettled.into_iter().partition(|pattern| self.members.contains_key(pattern));
        let mut waiting = self.above_floor(patterns, &strangers);
        let old_ages = self.withdraw(patterns, &moved, &mut waiting);
        waiting.sort_unstable();
        let joining: Vec<_> = waiting.iter().map(|unassigned| unassigned.pattern).collect();
        patterns.texts.fetch(&joining);

        let first_new_age = self.clusters.len() as u32;
        self.assign(patterns, waiting, |this, pattern| match old_ages.get(&pattern) {
            // Going back to its emptied cluster keeps what the metric has learned about it.
            Some(&age) if this.centroids.is_empty(age) => age,
            // A cluster that the pattern began earlier may live on, even from this epoch.
            _ => {
                let id = chain(chain(pattern.bits(), epoch), this.next_number.into());
                this.new_cluster(FeatureId::new(id, 0))
            }
        });

        // A pattern that ends up where it was both leaves and joins, which cancels in the table.
        let leaves = old_ages.iter().map(|(&pattern, &age)| (pattern, self.id(age), -1));
        let joins =
            joining.into_iter().filter_map(|pattern| Some((pattern, self.cluster_of(pattern)?, 1)));
        let mut emptied: Vec<_> =
            old_ages.values().copied().filter(|&age| self.centroids.is_empty(age)).collect();
        emptied.sort_unstable();
        emptied.dedup();
        let ended = emptied.into_iter().map(|age| (self.id(age), self.tag(age), -1));
        let new_ages = first_new_age..self.clusters.len() as u32;
        let begun = new_ages.map(|age| (self.id(age), self.tag(age), 1));
        Moves { members: leaves.chain(joins).collect(), tags: ended.chain(begun).collect() }
    }

    /// Those of `strangers` that belong in a cluster.
    fn above_floor(&self, patterns: &Patterns, strangers: &[FeatureId]) -> Vec<Unassigned> {
        let mut above = Vec::new();
        for chunk in strangers.chunks(CHUNK) {
            patterns.counts.fetch(chunk);
            let with_total =
                |&pattern| Unassigned { pattern, total: patterns.counts.total(pattern) };
            above.extend(
                chunk.iter().map(with_total).filter(|unassigned| unassigned.total > self.floor),
            );
        }
        above
    }

    /// Adds `change` to the centroids. Gives its patterns that are in no cluster, and those that
    /// have moved materially.
    fn absorb(&mut self, change: &Table<FeatureId, PairId>) -> Vec<FeatureId> {
        let mut unsettled = Vec::new();
        for shard in 0..SHARDS {
            let mut changes = Vec::new();
            change.for_each_in_shard(shard, |pattern, pairs, counts| {
                changes.push((pattern, self.ranks.vector(pairs, counts, 1)));
            });
            let mut additions = Vec::new();
            for &(pattern, ref vector) in &changes {
                let Some(member) = self.members.get_mut(&pattern) else {
                    unsettled.push(pattern);
                    continue;
                };
                member.total += vector.iter().map(|weight| weight.count).sum::<i32>();
                member.moved += vector.iter().map(|weight| weight.count.abs()).sum::<i32>();
                if member.has_moved_materially() {
                    unsettled.push(pattern);
                }
                additions.push((member.age, &vector[..]));
            }
            for batch in additions.chunks(AHEAD) {
                self.centroids.prefetch(batch.iter().copied());
                for &(age, vector) in batch {
                    self.centroids.add(age, vector);
                }
            }
        }
        unsettled
    }

    /// Takes the `moved` patterns out of their clusters, and adds those that are still above the
    /// floor to `waiting`. Gives the age of the cluster that each was in.
    fn withdraw(
        &mut self,
        patterns: &Patterns,
        moved: &[FeatureId],
        waiting: &mut Vec<Unassigned>,
    ) -> FxHashMap<FeatureId, u32> {
        let mut old_ages = FxHashMap::default();
        for chunk in moved.chunks(CHUNK) {
            patterns.counts.fetch(chunk);
            for &pattern in chunk {
                let Some(Member { age, total, .. }) = self.members.remove(&pattern) else {
                    continue;
                };
                old_ages.insert(pattern, age);
                // Of a pattern that is gone, the change has left nothing in the centroid.
                if total > 0 {
                    let negate = |pairs: &[_], counts: &[_]| self.ranks.vector(pairs, counts, -1);
                    self.centroids.add(age, &patterns.counts.with_row(pattern, negate));
                }
                if total > self.floor {
                    waiting.push(Unassigned { pattern, total });
                }
            }
        }
        old_ages
    }

    /// The paper's rule: by falling total, then by text, each pattern joins the nearest cluster
    /// above θ, or else the one that `otherwise` gives.
    fn assign(
        &mut self,
        patterns: &Patterns,
        waiting: Vec<Unassigned>,
        mut otherwise: impl FnMut(&mut Self, FeatureId) -> u32,
    ) {
        let waiting = in_assignment_order(waiting, &patterns.texts);
        let chunks: Vec<_> = waiting.chunks(CHUNK).collect();
        // Other threads read the ranks while this one changes the rest of `self`.
        let ranks = std::mem::take(&mut self.ranks);
        let read = |chunk: Option<&&[Unassigned]>| {
            chunk.map(|chunk| read_vectors(patterns, &ranks, chunk))
        };
        let mut next = read(chunks.first());
        for (at, chunk) in chunks.iter().enumerate() {
            let vectors = next.take().unwrap_or_default();
            // Each assignment depends on those before it, so only the next chunk is read beside it.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = read(chunks.get(at + 1)));
                let mut ahead = vectors.iter();
                let mut members = Vec::with_capacity(chunk.len());
                for (&Unassigned { pattern, total }, vector) in chunk.iter().zip(vectors.iter()) {
                    if members.len().is_multiple_of(AHEAD) {
                        self.centroids.prefetch_postings(ahead.by_ref().take(AHEAD));
                    }
                    let nearest = self.centroids.nearest(vector);
                    let age = nearest.unwrap_or_else(|| otherwise(self, pattern));
                    self.centroids.add(age, vector);
                    members.push((pattern, Member { age, total, moved: 0 }));
                }
                self.members.extend(members);
            });
        }
        self.ranks = ranks;
    }

    fn reserve(&mut self, patterns: usize) {
        self.members.reserve(patterns);
        self.clusters.reserve(patterns);
        self.centroids.reserve(patterns);
    }

    /// Begins an empty cluster, and gives its age.
    fn new_cluster(&mut self, id: FeatureId) -> u32 {
        let age = self.centroids.push_empty();
        debug_assert_eq!(age as usize, self.clusters.len(), "each cluster has one centroid");
        self.clusters.push(Cluster { id, number: self.next_number });
        self.next_number += 1;
        age
    }

    fn id(&self, age: u32) -> FeatureId {
        self.clusters[age as usize].id
    }

    fn tag(&self, age: u32) -> Tag {
        Tag { age, number: self.clusters[age as usize].number }
    }

    /// The cluster that `pattern` is in.
    pub fn cluster_of(&self, pattern: FeatureId) -> Option<FeatureId> {
        self.members.get(&pattern).map(|member| self.id(member.age))
    }

    /// Gives each cluster the number of the earlier one that it shares most patterns with.
    pub fn carry_numbers(
        &mut self,
        members: &Table<FeatureId, FeatureId>,
        tags: &Table<FeatureId, Tag>,
    ) {
        let mut shared = Vec::new();
        members.for_each(|pattern, cluster, _| {
            if let Some(member) = self.members.get(&pattern)
                && let Some(tag) = tags.get(cluster[0])
            {
                shared.push((member.age, tag.number));
            }
        });
        let mut highest = 0;
        tags.for_each(|_, tag, _| highest = tag[0].number.max(highest));
        let numbers = carry(self.clusters.len(), shared, highest);
        self.next_number = 1 + numbers.iter().copied().fold(highest, u32::max);
        for (cluster, number) in self.clusters.iter_mut().zip(numbers) {
            cluster.number = number;
        }
    }

    /// The moves that turn the given assignment into this one.
    pub fn moves_from(
        &self,
        members: &Table<FeatureId, FeatureId>,
        tags: &Table<FeatureId, Tag>,
    ) -> Moves {
        self.moves_to(|age| !self.centroids.is_empty(age), members, tags)
    }

    /// As [`moves_from`](Self::moves_from), with the centroids freed first.
    pub fn into_moves_from(
        mut self,
        members: &Table<FeatureId, FeatureId>,
        tags: &Table<FeatureId, Tag>,
    ) -> Moves {
        let ages = 0..self.clusters.len() as u32;
        let is_alive: Vec<_> = ages.map(|age| !self.centroids.is_empty(age)).collect();
        self.centroids = Centroids::new(0.0);
        self.moves_to(|age| is_alive[age as usize], members, tags)
    }

    fn moves_to(
        &self,
        is_alive: impl Fn(u32) -> bool,
        members: &Table<FeatureId, FeatureId>,
        tags: &Table<FeatureId, Tag>,
    ) -> Moves {
        // All that is new is added and all that is old is taken back. What has not changed cancels.
        let mut tag_moves = TableBuilder::default();
        for age in (0..self.clusters.len() as u32).filter(|&age| is_alive(age)) {
            tag_moves.push(self.id(age), self.tag(age), 1);
        }
        tags.for_each(|cluster, tag, _| tag_moves.push(cluster, tag[0], -1));
        let tags = tag_moves.finish();

        let mut member_moves = TableBuilder::default();
        for (&pattern, member) in &self.members {
            member_moves.push(pattern, self.id(member.age), 1);
        }
        members.for_each(|feature, cluster, _| {
            if feature.is_pattern() {
                member_moves.push(feature, cluster[0], -1);
            }
        });
        Moves { members: member_moves.finish(), tags }
    }

    /// The greatest total at which a pattern is left out of the clusters.
    pub fn floor(&self) -> i32 {
        self.floor
    }

    /// What [`restore`](Self::restore) needs besides the view's tables.
    pub fn upkeep(&self) -> Upkeep {
        let members = self.members.iter().map(|(&pattern, member)| (pattern, 0, member.moved));
        let strangers = self.overdue.iter().filter(|pattern| !self.members.contains_key(pattern));
        let all = members.chain(strangers.map(|&pattern| (pattern, 0, 1)));
        Upkeep { moved: all.filter(|&(.., moved)| moved > 0).collect(), floor: self.floor }
    }

    /// The steps taken since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.centroids.work)
    }
}
