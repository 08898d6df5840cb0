//! Which cluster each kept pattern is in.
//!
//! Invariant: each centroid is the sum of its members' current vectors.

use std::cmp::Reverse;

use relflow_core::id::{FeatureId, PairId, chain};
use relflow_core::parallel;
use relflow_core::table::{Draft, SHARDS, Table};
use rustc_hash::FxHashMap;

use super::carry::carry;
use super::centroids::Centroids;
use super::ranks::{Ranks, Vectors};
use super::tables::{Assignment, Moves, Patterns, Tag};

/// A pattern is assigned anew once its counts have moved by this share of its total.
const MATERIAL: f64 = 0.25;

/// Patterns are read this many at a time, ahead of their assignment.
const CHUNK: usize = 2048;

/// What so many patterns will need of the centroids is fetched at once.
const AHEAD: usize = 64;

#[derive(Clone, Copy)]
struct Member {
    age: u32,
    total: i32,
    /// The sum of all changes to its counts since it was assigned.
    moved: i32,
}

/// The clusters of one generation.
pub struct Clustering {
    centroids: Centroids,
    ranks: Ranks,
    members: FxHashMap<FeatureId, Member>,
    /// Each cluster's identifier and number, by age.
    clusters: Vec<(FeatureId, u32)>,
    next_number: u32,
}

impl Clustering {
    fn empty(counts: &Table<FeatureId, PairId>, theta: f64) -> Self {
        let ranks = Ranks::of(counts);
        let (centroids, members) = (Centroids::new(theta), FxHashMap::default());
        Self { centroids, ranks, members, clusters: Vec::new(), next_number: 1 }
    }

    /// Algorithm 1. A cluster is identified by its first pattern, so equal counts give equal
    /// identifiers.
    pub fn exact(patterns: &Patterns, theta: f64) -> Self {
        let mut this = Self::empty(&patterns.counts, theta);
        let mut all = Vec::new();
        patterns.counts.for_each(|pattern, _, counts| all.push((pattern, counts.iter().sum())));
        this.reserve(all.len());
        this.assign(patterns, all, |this, pattern| this.found(pattern));
        this
    }

    /// The clustering that was packed as `assignment`.
    pub fn restore(Assignment { counts, members, tags, moved, theta }: &Assignment) -> Self {
        let mut this = Self::empty(counts, *theta);
        this.reserve(counts.count_keys());
        tags.for_each(|cluster, tag, _| {
            while this.clusters.len() <= tag[0].age as usize {
                this.centroids.found();
                this.clusters.push(Default::default());
            }
            this.clusters[tag[0].age as usize] = (cluster, tag[0].number);
            this.next_number = this.next_number.max(tag[0].number + 1);
        });
        let read = |shard| {
            let (mut own, mut vectors) = (Vec::new(), Vectors::default());
            counts.for_each_in_shard(shard, |pattern, pairs, counts| {
                if let Some(Tag { age, .. }) = members.get(pattern).and_then(|c| tags.get(c)) {
                    let (total, moved) = (counts.iter().sum(), moved.total(pattern));
                    own.push((pattern, Member { age, total, moved }));
                    vectors.push(&this.ranks, pairs, counts);
                }
            });
            (own, vectors)
        };
        parallel::in_order(SHARDS, counts.size(), read, |(own, vectors)| {
            own.iter().zip(vectors.iter()).for_each(|(own, v)| this.centroids.add(own.1.age, v));
            this.members.extend(own);
        });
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
        let (mut waiting, restless) = self.absorb(change);
        let mut left = FxHashMap::default();
        for some in restless.chunks(CHUNK) {
            patterns.counts.fetch(some);
            for &pattern in some {
                let Some(Member { age, total, .. }) = self.members.remove(&pattern) else {
                    continue;
                };
                left.insert(pattern, age);
                if total > 0 {
                    let whole = |pairs: &[_], counts: &[_]| self.ranks.vector(pairs, counts, -1);
                    self.centroids.add(age, &patterns.counts.with_row(pattern, whole));
                    waiting.push((pattern, total));
                }
            }
        }
        waiting.sort_unstable();
        let joining: Vec<_> = waiting.iter().map(|&(pattern, _)| pattern).collect();
        patterns.texts.fetch(&joining);

        let born = self.clusters.len() as u32;
        self.assign(patterns, waiting, |this, pattern| match left.get(&pattern) {
            // Going back to its emptied cluster keeps what the metric has learned about it.
            Some(&age) if this.centroids.is_empty(age) => age,
            _ => this.found(FeatureId::new(chain(pattern.0, epoch), 0)),
        });
        let leaves =
            left.iter().map(|(&pattern, &age)| (pattern, self.clusters[age as usize].0, -1));
        let joins =
            joining.into_iter().filter_map(|pattern| Some((pattern, self.cluster_of(pattern)?, 1)));
        let mut ended: Vec<_> =
            left.values().copied().filter(|&age| self.centroids.is_empty(age)).collect();
        ended.sort_unstable();
        ended.dedup();
        let ends = ended.into_iter().map(|age| self.tag(age, -1));
        let births = (born..self.clusters.len() as u32).map(|age| self.tag(age, 1));
        Moves {
            members: Table::of(leaves.chain(joins).collect()),
            tags: Table::of(ends.chain(births).collect()),
        }
    }

    /// Adds `change` to the centroids. Gives the patterns that are new, with their totals, and those
    /// that have moved materially.
    fn absorb(
        &mut self,
        change: &Table<FeatureId, PairId>,
    ) -> (Vec<(FeatureId, i32)>, Vec<FeatureId>) {
        let (mut new, mut restless) = (Vec::new(), Vec::new());
        for shard in 0..SHARDS {
            let (mut changes, mut known) = (Vec::new(), Vec::new());
            change.for_each_in_shard(shard, |pattern, pairs, counts| {
                changes.push((pattern, self.ranks.vector(pairs, counts, 1)));
            });
            for (pattern, vector) in &changes {
                let counts = || vector.iter().map(|weight| weight.count);
                let Some(member) = self.members.get_mut(pattern) else {
                    new.push((*pattern, counts().sum()));
                    continue;
                };
                member.total += counts().sum::<i32>();
                member.moved += counts().map(i32::abs).sum::<i32>();
                let is_restless = f64::from(member.moved) > MATERIAL * f64::from(member.total);
                restless.extend(is_restless.then_some(*pattern));
                known.push((member.age, vector));
            }
            for some in known.chunks(AHEAD) {
                self.centroids.fetch(some.iter().map(|(age, vector)| (*age, &vector[..])));
                some.iter().for_each(|(age, vector)| self.centroids.add(*age, vector));
            }
        }
        (new, restless)
    }

    /// The paper's rule: by falling total, then by text, each pattern joins the nearest cluster
    /// above θ, or else the one that `otherwise` gives.
    fn assign(
        &mut self,
        patterns: &Patterns,
        waiting: Vec<(FeatureId, i32)>,
        mut otherwise: impl FnMut(&mut Self, FeatureId) -> u32,
    ) {
        // Sixteen bytes of the text settle nearly every comparison without fetching it.
        let with_start = |(pattern, total)| {
            let (text, mut start) = (patterns.texts.get(pattern), [0; 16]);
            start.iter_mut().zip(text.bytes()).for_each(|(to, from)| *to = from);
            (Reverse(total), u128::from_be_bytes(start), pattern)
        };
        let mut waiting: Vec<(Reverse<i32>, _, _)> = waiting.into_iter().map(with_start).collect();
        waiting.sort_unstable();
        for same in waiting.chunk_by_mut(|one, other| (one.0, one.1) == (other.0, other.1)) {
            same.sort_by_cached_key(|entry| patterns.texts.get(entry.2));
        }
        let mut waiting: Vec<_> = waiting.into_iter().map(|entry| (entry.2, entry.0.0)).collect();
        waiting.shrink_to_fit();
        let ranks = std::mem::take(&mut self.ranks);
        let chunks = waiting.chunks(CHUNK).collect::<Vec<_>>();
        let read = |chunk: usize| {
            let mut vectors = Vectors::default();
            let mut keys: Vec<_> = chunks[chunk].iter().map(|own| own.0).collect();
            keys.sort_unstable();
            patterns.counts.fetch(&keys);
            for &(pattern, _) in chunks[chunk] {
                patterns
                    .counts
                    .with_row(pattern, |pairs, counts| vectors.push(&ranks, pairs, counts));
            }
            (chunks[chunk], vectors)
        };
        parallel::in_order(chunks.len(), 50 * waiting.len(), read, |(chunk, vectors)| {
            let (mut ahead, mut members) = (vectors.iter(), Vec::with_capacity(chunk.len()));
            for (&(pattern, total), vector) in chunk.iter().zip(vectors.iter()) {
                if members.len().is_multiple_of(AHEAD) {
                    self.centroids.fetch_postings(ahead.by_ref().take(AHEAD));
                }
                let age =
                    self.centroids.nearest(vector).unwrap_or_else(|| otherwise(self, pattern));
                self.centroids.add(age, vector);
                members.push((pattern, Member { age, total, moved: 0 }));
            }
            self.members.extend(members);
        });
        self.ranks = ranks;
    }

    fn reserve(&mut self, patterns: usize) {
        self.members.reserve(patterns);
        self.clusters.reserve(patterns);
        self.centroids.reserve(patterns);
    }

    fn found(&mut self, cluster: FeatureId) -> u32 {
        self.clusters.push((cluster, self.next_number));
        self.next_number += 1;
        self.centroids.found()
    }

    fn tag(&self, age: u32, count: i32) -> (FeatureId, Tag, i32) {
        let (cluster, number) = self.clusters[age as usize];
        (cluster, Tag { age, number }, count)
    }

    /// The cluster that `pattern` is in.
    pub fn cluster_of(&self, pattern: FeatureId) -> Option<FeatureId> {
        self.members.get(&pattern).map(|member| self.clusters[member.age as usize].0)
    }

    /// Gives each cluster the number of the earlier one that it shares most patterns with.
    pub fn carry_numbers(
        &mut self,
        members: &Table<FeatureId, FeatureId>,
        tags: &Table<FeatureId, Tag>,
    ) {
        let mut shared = Vec::new();
        members.for_each(|pattern, cluster, _| {
            if let Some((member, tag)) =
                self.members.get(&pattern).and_then(|m| Some((m, tags.get(cluster[0])?)))
            {
                shared.push((member.age, tag.number));
            }
        });
        let mut highest = 0;
        tags.for_each(|_, tag, _| highest = tag[0].number.max(highest));
        let numbers = carry(self.clusters.len(), shared, highest);
        self.next_number = 1 + numbers.iter().copied().fold(highest, u32::max);
        self.clusters.iter_mut().zip(numbers).for_each(|(cluster, number)| cluster.1 = number);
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
        let alive = (0..self.clusters.len() as u32).filter(|&age| is_alive(age));
        let (mut tag_moves, mut member_moves) = (Draft::default(), Draft::default());
        alive.map(|age| self.tag(age, 1)).for_each(|(id, tag, one)| tag_moves.push(id, tag, one));
        tags.for_each(|cluster, tag, _| tag_moves.push(cluster, tag[0], -1));
        let tags = tag_moves.finish();
        for (&pattern, member) in &self.members {
            member_moves.push(pattern, self.clusters[member.age as usize].0, 1);
        }
        members.for_each(|feature, cluster, _| {
            if feature.is_pattern() {
                member_moves.push(feature, cluster[0], -1);
            }
        });
        Moves { members: member_moves.finish(), tags }
    }

    /// How far each pattern has moved since it was assigned, for [`restore`](Self::restore).
    pub fn moved(&self) -> Table<FeatureId, u8> {
        let moved = self.members.iter().filter(|(_, member)| member.moved > 0);
        Table::of(moved.map(|(&pattern, member)| (pattern, 0, member.moved)).collect())
    }

    /// The steps taken since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.centroids.work)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use relflow_core::table::Texts;
    use relflow_core::testing::seeded;

    use super::*;
    use crate::textbook::algorithm_1;

    fn id(pattern: &str) -> FeatureId {
        FeatureId::new(relflow_core::id::hash(pattern.as_bytes()), 0)
    }

    fn patterns(counts: &BTreeMap<String, BTreeMap<u64, i32>>) -> Patterns {
        let entries = counts.iter().flat_map(|(pattern, row)| {
            row.iter().map(|(&pair, &count)| (id(pattern), PairId(pair), count))
        });
        let texts = Texts::of(counts.keys().map(|pattern| (id(pattern), pattern, 1)).collect());
        Patterns { counts: Table::of(entries.collect()), texts }
    }

    proptest! {
        #![proptest_config(seeded(150))]

        #[test]
        fn the_index_changes_nothing_about_algorithm_1(
            counts in prop_oneof![Just(4_u64), Just(12), Just(120)].prop_flat_map(|pairs| {
                let row = prop::collection::btree_map(0..pairs, 1..4_i32, 1..pairs as usize);
                prop::collection::btree_map("[a-z]{3}", row, 0..60)
            }),
            theta in prop::sample::select(&[0.0, 0.5, 0.7, 0.905, 1.0][..]),
        ) {
            let clustering = Clustering::exact(&patterns(&counts), theta);
            for (pattern, founder) in algorithm_1(&counts, theta) {
                prop_assert_eq!(clustering.cluster_of(id(&pattern)), Some(id(&founder)));
            }
        }
    }
}
