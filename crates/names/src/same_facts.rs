//! Joins names within one fact, where they cannot be joined everywhere.
//!
//! "Orm" may stand for several companies in a store. But if "Orm" and "Orm Tyres" are both said to buy
//! Vask, then beside Vask they are one.

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_text::{Likeness, Lookalike};
use rustc_hash::FxHashMap;

use crate::counting::{commonest_first, distinct};
use crate::findings::{Ground, PairMatch, Reason};
use crate::groups::Groups;
use crate::joiner::{Joiner, Role};

/// The fuller name is shown if it has one in this many of the commonest one's sentences.
const FULLER_SHOWN_FROM: i32 = 3;

/// For each name, those that it could be short for or written as, with how.
type Fuller = FxHashMap<NameId, Vec<(NameId, Likeness)>>;

/// The two names of a fact, in ascending order.
type Ends = [NameId; 2];

impl Joiner<'_> {
    /// Finds the pairs that are one, among the names that are `alike` but not joined.
    pub(crate) fn join_within_facts(&mut self, alike: &[Lookalike]) {
        let fuller = self.fuller_names(alike);
        let mut holders = FxHashMap::<Role, Vec<(NameId, i32)>>::default();
        for (&name, roles) in &self.roles {
            for (role, &sentences) in roles {
                let role = Role { counterpart: self.groups.root(role.counterpart), ..*role };
                holders.entry(role).or_default().push((self.groups.root(name), sentences));
            }
        }
        let mut same = Vec::new();
        let mut sentences = FxHashMap::<Ends, i32>::default();
        for (Role { counterpart, .. }, names) in holders {
            // Many things share a fact with a place.
            if names.len() > 1 && self.name_type(counterpart) != NameType::Place {
                let counts = FxHashMap::from_iter(commonest_first(names.into_iter()));
                for (both, likeness) in self.same_among(&counts, &fuller) {
                    let pairs = both.map(|name| [name.min(counterpart), name.max(counterpart)]);
                    for (name, pair) in both.iter().zip(pairs) {
                        let known = sentences.entry(pair).or_default();
                        *known = counts[name].max(*known);
                    }
                    same.push((pairs, both, likeness));
                }
            }
        }
        self.findings.pairs = self.pair_matches(&distinct(same), &sentences);
    }

    fn fuller_names(&self, alike: &[Lookalike]) -> Fuller {
        let mut fuller = Fuller::default();
        for one in alike {
            let [short, full] = self.ends(one).map(|profile| self.groups.root(profile.id));
            let is_of_people = matches!(
                one.likeness,
                Likeness::Surname | Likeness::MiddleName | Likeness::Nickname
            );
            let fits = match self.name_type(full) {
                NameType::Person => is_of_people && self.name_type(short) == NameType::Person,
                NameType::Place => false,
                _ => {
                    !is_of_people
                        && !matches!(one.likeness, Likeness::GivenName | Likeness::Contraction)
                }
            };
            if fits && short != full && self.roles.contains_key(&self.ends(one)[1].id) {
                fuller.entry(short).or_default().push((full, one.likeness));
            }
        }
        fuller
    }

    /// Of the names that have one fact, each with its count of sentences, those that are one: the
    /// shorter first.
    fn same_among(
        &self,
        counts: &FxHashMap<NameId, i32>,
        fuller: &Fuller,
    ) -> Vec<([NameId; 2], Likeness)> {
        let mut same = Vec::new();
        for (&short, &own) in counts {
            let rivals = fuller
                .get(&short)
                .into_iter()
                .flatten()
                .filter(|(full, _)| counts.contains_key(full));
            let mut rivals: Vec<_> = distinct(rivals.copied().collect());
            rivals.dedup_by_key(|(full, _)| *full);
            for &(full, likeness) in &rivals {
                let mut others = rivals
                    .iter()
                    .filter(|(other, _)| *other != full)
                    .map(|(other, _)| counts[other]);
                let is_clear = match self.name_type(full) {
                    NameType::Person => rivals.len() == 1,
                    // A rare long form beside a common short one is a finder's slip.
                    _ => others.all(|other| 2 * other <= counts[&full]) || 3 * counts[&full] <= own,
                };
                if is_clear && self.together(short, full) == 0 {
                    same.push(([short, full], likeness));
                }
            }
        }
        same
    }

    /// For each pair in a group of pairs that are the `same`, the pair that is shown for it.
    fn pair_matches(
        &self,
        same: &[([Ends; 2], [NameId; 2], Likeness)],
        sentences: &FxHashMap<Ends, i32>,
    ) -> Vec<PairMatch> {
        // Each side of a pair is a node, so the sides of a group's pairs stay in step.
        let node = |name: NameId, pair: Ends| NameId(relflow_core::id::fingerprint(&(name, pair)));
        let mut sides = Groups::default();
        let mut nodes = FxHashMap::default();
        for &(pairs, names, likeness) in same {
            let counterpart = pairs[0][usize::from(pairs[0][0] == names[0])];
            for own in [names, [counterpart; 2]] {
                let [one, other] = [0, 1].map(|at| node(own[at], pairs[at]));
                if sides.root(one) != sides.root(other) {
                    sides.join(one, other);
                }
                for at in [0, 1] {
                    let entry =
                        nodes.entry([one, other][at]).or_insert((own[at], pairs[at], likeness));
                    entry.2 = if own == names { likeness } else { entry.2 };
                }
            }
        }
        let shown = |name: NameId, pair: Ends| {
            let members = sides.members(node(name, pair)).map(|member| nodes[&member]);
            let counts = commonest_first(members.map(|(name, pair, _)| (name, sentences[&pair])));
            let usual = counts.iter().filter(|(_, count)| FULLER_SHOWN_FROM * count >= counts[0].1);
            let length = |name| self.group(name).next().map_or(0, |profile| profile.spelling.len());
            let (shown, _) =
                usual.rev().max_by_key(|(name, _)| length(*name)).unwrap_or(&counts[0]);
            (*shown, Reason { likeness: nodes[&node(name, pair)].2, ground: Ground::OneFact })
        };
        let matched = |from: Ends| {
            let [(first, first_reason), (second, second_reason)] =
                from.map(|name| shown(name, from));
            let found =
                PairMatch { from, to: [first, second], reasons: [first_reason, second_reason] };
            (found.to != from && first != second).then_some(found)
        };
        distinct(sentences.keys().copied().collect()).into_iter().filter_map(matched).collect()
    }
}
