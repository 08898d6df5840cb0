//! Which name each local name stands for: a refit's findings, less what a person has overruled.
//!
//! Invariant: a name that a person chose is never joined to another, and no group holds two names
//! that a person has told apart.

use relflow_core::id::{NameId, PairId};
use relflow_core::name_type::NameType;
use relflow_text::{LegalFamily, LocalName, Matcher, Sighting};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::counting::distinct;
use crate::findings::{Bearer, Findings, Match, PairMatch, Reason};
use crate::groups::Groups;

/// Where a route applies. Of two that do, the lesser counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Scope {
    Family(LegalFamily),
    Year(i16),
    Everywhere,
}

/// That a local name stands for another name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Route {
    from: NameId,
    scope: Scope,
    to: NameId,
    /// None for a namesake, which is parted and not joined.
    reason: Option<Reason>,
}

/// The joins in force. All lists are in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Joins {
    findings: Findings,
    routes: Vec<Route>,
    /// The two ends of each route, the wrong way round.
    sources: Vec<(NameId, NameId)>,
    pairs: Vec<PairMatch>,
    /// Each name that one of those gives, with the name that it stands for there, and why.
    partly: Vec<(NameId, NameId, Reason)>,
    types: Vec<(NameId, NameType)>,
    common_words: Vec<NameId>,
}

impl Joins {
    /// The joins that `findings` make where `matcher` has what people have decided.
    pub fn new(findings: Findings, matcher: &Matcher) -> Self {
        if !matcher.watchlist().discover {
            return Self::default();
        }
        let mut grouping = Grouping { matcher, groups: Groups::default(), reasons: Vec::new() };
        findings.matches.iter().for_each(|found| grouping.add(found));
        let mut routes = grouping.routes();
        routes.extend(findings.bearers.iter().filter_map(|bearer| grouping.route_of(bearer)));
        for &(from, family) in findings.namesakes.iter().filter(|(id, _)| !matcher.is_chosen(*id)) {
            let (scope, to) = (Scope::Family(family), family.apart(from));
            routes.push(Route { from, scope, to, reason: None });
        }
        routes.sort_by_key(|route| (route.from, route.scope));

        let pairs = grouping.pairs(&findings.pairs);
        let sides =
            pairs.iter().flat_map(|x| [0, 1].map(|at| (x.to[at], x.from[at], x.reasons[at])));
        let mut partly: Vec<_> = sides.filter(|(to, from, _)| to != from).collect();
        partly.sort_by_key(|&(to, ..)| to);

        let is_open = |id: NameId| !matcher.is_chosen(id) && matcher.name_type(id).is_none();
        let stated_types = routes.iter().filter_map(|route| {
            let stated = matcher.name_type(route.to).or(matcher.name_type(route.from))?;
            Some((route.to, stated))
        });
        let found_types = findings.types.iter().filter(|(id, _)| matcher.name_type(*id).is_none());
        let types: FxHashMap<_, _> = found_types.copied().chain(stated_types).collect();
        Self {
            sources: distinct(routes.iter().map(|route| (route.to, route.from)).collect()),
            routes,
            pairs,
            partly,
            types: distinct(types.into_iter().collect()),
            common_words: findings.common_words.iter().copied().filter(|&id| is_open(id)).collect(),
            findings,
        }
    }

    /// The joins that the same findings make under other decisions.
    pub fn under(&self, matcher: &Matcher) -> Self {
        Self::new(self.findings.clone(), matcher)
    }

    fn routes_from(&self, id: NameId) -> impl Iterator<Item = &Route> {
        let first = self.routes.partition_point(|route| route.from < id);
        self.routes[first..].iter().take_while(move |route| route.from == id)
    }

    /// The name that `local` stands for.
    pub fn name_of(&self, local: LocalName) -> NameId {
        let applies = |route: &&Route| match route.scope {
            Scope::Family(family) => family == local.family,
            Scope::Year(year) => year == local.year,
            Scope::Everywhere => true,
        };
        self.routes_from(local.id).find(applies).map_or(local.id, |route| route.to)
    }

    /// The names that two `names` stand for where one sentence has both, in the same order.
    pub fn pair_of(&self, names @ [a, b]: [NameId; 2]) -> [NameId; 2] {
        match self.pairs.binary_search_by_key(&[a.min(b), a.max(b)], |pair| pair.from) {
            Ok(place) if a <= b => self.pairs[place].to,
            Ok(place) => [self.pairs[place].to[1], self.pairs[place].to[0]],
            Err(_) => names,
        }
    }

    /// The links to which some sentences with `name` have gone, under a fuller or a commoner name.
    pub fn links_for(&self, name: NameId) -> impl Iterator<Item = PairId> {
        let pairs = self.pairs.iter().filter(move |pair| pair.from.contains(&name));
        pairs.map(|pair| PairId::new(pair.to[0], pair.to[1]).link())
    }

    /// The names that stand for `name` beside some other name only, with why.
    pub(crate) fn partly_joined(&self, name: NameId) -> impl Iterator<Item = (NameId, Reason)> {
        let first = self.partly.partition_point(|&(to, ..)| to < name);
        let own = self.partly[first..].iter().take_while(move |(to, ..)| *to == name);
        own.map(|&(_, from, reason)| (from, reason))
    }

    /// The names that the local name `id` is joined to, at any time.
    pub fn names_for(&self, id: NameId) -> impl Iterator<Item = NameId> {
        self.routes_from(id).filter(|route| route.reason.is_some()).map(|route| route.to)
    }

    /// The local names that may stand for `name`, itself first.
    pub fn local_ids(&self, name: NameId) -> impl Iterator<Item = NameId> {
        let first = self.sources.partition_point(|&(to, _)| to < name);
        let sources = self.sources[first..].iter().take_while(move |(to, _)| *to == name);
        std::iter::once(name).chain(sources.map(|&(_, from)| from))
    }

    /// Whether any route starts or ends at `id`.
    pub(crate) fn concerns(&self, id: NameId) -> bool {
        self.routes_from(id).next().is_some() || self.local_ids(id).nth(1).is_some()
    }

    /// Why the local name `id` is joined to `name`, if it is.
    pub(crate) fn reason(&self, id: NameId, name: NameId) -> Option<Reason> {
        self.routes_from(id).find(|route| route.to == name)?.reason
    }

    /// The type of `name`, unless it is that of most of its mentions.
    pub fn name_type(&self, name: NameId) -> Option<NameType> {
        let place = self.types.binary_search_by_key(&name, |&(id, _)| id).ok()?;
        Some(self.types[place].1)
    }

    /// Whether `name` is only a common word with a capital.
    pub fn is_common_word(&self, name: NameId) -> bool {
        self.common_words.binary_search(&name).is_ok()
    }

    /// The names of the link under which `sighting` is filed, and the sighting as it is filed there.
    pub fn file(&self, sighting: Sighting) -> ([NameId; 2], Sighting) {
        let names = self.pair_of(sighting.local_names().map(|local| self.name_of(local)));
        let is_withheld = names[0] == names[1] || names.iter().any(|&id| self.is_common_word(id));
        sighting.renamed(names, is_withheld)
    }

    /// The names here that have a sighting which `next` may file otherwise, in ascending order.
    pub fn changed_by(&self, next: &Self) -> Vec<NameId> {
        let ends = |route: &Route| (route.scope, route.to);
        let is_rerouted =
            |id: &NameId| !self.routes_from(*id).map(ends).eq(next.routes_from(*id).map(ends));
        let starts = self.routes.iter().chain(&next.routes).map(|route| route.from);
        let rerouted = starts
            .filter(is_rerouted)
            .flat_map(|id| self.routes_from(id).map(|route| route.to).chain([id]));
        let words = self.common_words.iter().chain(&next.common_words).copied();
        let rejudged = words.filter(|&id| self.is_common_word(id) != next.is_common_word(id));
        let pairs = self.pairs.iter().chain(&next.pairs).map(|pair| pair.from);
        let repaired = pairs
            .filter(|&from| self.pair_of(from) != next.pair_of(from))
            .map(|from| self.pair_of(from)[0]);
        let changed = distinct(rerouted.chain(rejudged).collect());
        // A sighting of a changed name may lie under neither of its own names.
        let hidden = self
            .pairs
            .iter()
            .filter(|pair| pair.from.iter().any(|name| changed.binary_search(name).is_ok()));
        distinct(
            hidden.map(|pair| pair.to[0]).chain(repaired).chain(changed.iter().copied()).collect(),
        )
    }
}

/// Makes the matches that no decision stands against.
struct Grouping<'a> {
    matcher: &'a Matcher,
    groups: Groups,
    /// Each name that has ceased to be a root, and why.
    reasons: Vec<(NameId, Reason)>,
}

impl Grouping<'_> {
    fn add(&mut self, found: &Match) {
        // A merge since the refit may have renamed either.
        let ends = [found.keep, found.other].map(|id| self.matcher.merged(id));
        let [mut keep, mut other] = ends.map(|id| self.groups.root(id));
        if self.matcher.is_chosen(other) {
            (keep, other) = (other, keep);
        }
        if self.may_join(keep, other) {
            self.groups.join(keep, other);
            self.reasons.push((other, found.reason));
        }
    }

    /// Whether the root `other` may give way to the root `keep`.
    fn may_join(&self, keep: NameId, other: NameId) -> bool {
        let matcher = self.matcher;
        let are_apart = |one: NameId, another: NameId| {
            let pair = PairId::new(one, another);
            let types = matcher.name_type(one).zip(matcher.name_type(another));
            matcher.are_split(one, another)
                || matcher.lists(pair)
                || matcher.lists(pair.reverse())
                || types.is_some_and(|(first, second)| first != second)
        };
        let mut kept = self.groups.members(keep);
        keep != other
            && !matcher.is_chosen(other)
            && !matcher.is_ignored(keep)
            && !matcher.is_ignored(other)
            && !kept.any(|one| self.groups.members(other).any(|another| are_apart(one, another)))
    }

    fn routes(&self) -> Vec<Route> {
        let route = |&(from, reason): &(NameId, Reason)| Route {
            from,
            scope: Scope::Everywhere,
            to: self.groups.root(from),
            reason: Some(reason),
        };
        self.reasons.iter().map(route).collect()
    }

    /// Those of the `found` pairs whose names are still as they were, and that nothing stands against.
    fn pairs(&self, found: &[PairMatch]) -> Vec<PairMatch> {
        let is_whole = |id| self.matcher.merged(id) == id && self.groups.root(id) == id;
        let stands = |pair: &&PairMatch| {
            let may_join = |side: usize| {
                pair.to[side] == pair.from[side] || self.may_join(pair.to[side], pair.from[side])
            };
            pair.from.into_iter().chain(pair.to).all(is_whole) && may_join(0) && may_join(1)
        };
        found.iter().filter(stands).copied().collect()
    }

    fn route_of(&self, bearer: &Bearer) -> Option<Route> {
        let from = self.matcher.merged(bearer.surname);
        let to = self.groups.root(self.matcher.merged(bearer.person));
        let is_alone = self.groups.members(from).nth(1).is_none();
        let route =
            Route { from, scope: Scope::Year(bearer.year), to, reason: Some(bearer.reason) };
        (is_alone && self.may_join(to, from)).then_some(route)
    }
}
