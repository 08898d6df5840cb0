//! Finds which local names are one thing, from the store's own text.
//!
//! Only names that [look alike](lookalikes) are weighed. Those that are two spellings of one full
//! name are joined first, and then each [short form](crate::short_forms) to its full name.

use relflow_core::id::{NameId, PairId};
use relflow_core::name_type::NameType;
use relflow_text::{Country, LegalFamily, Likeness, Lookalike, folded_id, lookalikes};
use rustc_hash::FxHashMap;

use crate::findings::{Findings, Ground, Match, Reason};
use crate::groups::Groups;
use crate::names::Names;
use crate::profile::{Profile, SURE_VOTES, likeliest};

/// A fact that a sentence states from one local name to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedFact {
    /// The two names.
    pub names: [NameId; 2],
    /// Tells its relation from the others.
    pub relation: u8,
    /// Whether that holds both ways.
    pub is_symmetric: bool,
    /// The type that it implies for each name.
    pub types: [Option<NameType>; 2],
}

/// A fact as one of its names has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Role {
    pub relation: u8,
    /// Whether the name comes second in a relation that has a direction.
    pub is_object: bool,
    pub counterpart: NameId,
}

/// Gathers the evidence on names, and then weighs it.
pub struct Joiner<'a> {
    pub(crate) names: &'a Names,
    profiles: Vec<Profile<'a>>,
    /// Each name's facts, with how many sentences state each.
    pub(crate) roles: FxHashMap<NameId, FxHashMap<Role, i32>>,
    /// The names that look alike, by their places among the profiles.
    lookalikes: Vec<Lookalike>,
    /// For each link between two of those, how many sentences have both.
    together: FxHashMap<PairId, usize>,
    pub(crate) groups: Groups,
    pub(crate) findings: Findings,
}

impl<'a> Joiner<'a> {
    /// Begins with what `names` holds.
    pub fn new(names: &'a Names) -> Self {
        let profiles = Profile::all(names);
        let spellings: Vec<_> = profiles.iter().map(|profile| profile.spelling).collect();
        let lookalikes = lookalikes(&spellings);
        let link =
            |alike: &Lookalike| PairId::new(profiles[alike.short].id, profiles[alike.full].id);
        Self {
            names,
            together: lookalikes.iter().map(|alike| (link(alike).link(), 0)).collect(),
            lookalikes,
            profiles,
            roles: FxHashMap::default(),
            groups: Groups::default(),
            findings: Findings::default(),
        }
    }

    /// Takes in that a sentence of a current document has these two local names.
    pub fn note_pair(&mut self, [a, b]: [NameId; 2]) {
        self.together.entry(PairId::new(a, b).link()).and_modify(|count| *count += 1);
    }

    /// Takes in a fact of such a sentence.
    pub fn note_fact(&mut self, fact: StatedFact) {
        for side in [0, 1] {
            let is_object = side == 1 && !fact.is_symmetric;
            let role =
                Role { relation: fact.relation, is_object, counterpart: fact.names[1 - side] };
            let sentences =
                self.roles.entry(fact.names[side]).or_default().entry(role).or_default();
            *sentences += 1;
            let is_new = *sentences == 1;
            if let Some((place, implied)) = self.place(fact.names[side]).zip(fact.types[side]) {
                self.profiles[place].votes[implied as usize] += SURE_VOTES * i32::from(is_new);
            }
        }
    }

    /// Weighs the evidence.
    pub fn findings(mut self) -> Findings {
        self.join_countries();
        self.part_namesakes();
        self.join_spellings();
        let alike = std::mem::take(&mut self.lookalikes);
        self.join_short_forms(&alike);
        self.join_within_facts(&alike);
        for profile in &self.profiles {
            let id = profile.id;
            let name_type = self.name_type(id);
            let by_mentions = likeliest(|at| self.group(id).map(|member| member.types[at]).sum());
            if self.groups.root(id) == id && name_type != by_mentions {
                self.findings.types.push((id, name_type));
            }
            if self.is_common_word(id) {
                self.findings.common_words.push(id);
            }
        }
        self.findings
    }

    fn place(&self, id: NameId) -> Option<usize> {
        self.profiles.binary_search_by_key(&id, |profile| profile.id).ok()
    }

    /// Each name that is spelled as another's ticker, with that other.
    pub(crate) fn tickers(&self) -> impl Iterator<Item = Lookalike> {
        self.profiles.iter().enumerate().filter_map(|(full, profile)| {
            let short = self.place(folded_id(profile.ticker?))?;
            let is_symbol = profile.ticker == Some(self.profiles[short].spelling);
            is_symbol.then_some(Lookalike { short, full, likeness: Likeness::Ticker })
        })
    }

    /// The two names of `alike`, the short one first.
    pub(crate) fn ends(&self, alike: &Lookalike) -> [&Profile<'a>; 2] {
        [&self.profiles[alike.short], &self.profiles[alike.full]]
    }

    /// The profiles of the names that are one with `id` so far.
    pub(crate) fn group(&self, id: NameId) -> impl Iterator<Item = &Profile<'a>> + Clone {
        self.groups.members(id).filter_map(|member| Some(&self.profiles[self.place(member)?]))
    }

    /// About how many documents have any of those.
    pub(crate) fn documents(&self, id: NameId) -> usize {
        self.group(id).map(|member| member.filings.len()).sum()
    }

    /// Their type, by all their mentions and facts.
    pub(crate) fn name_type(&self, id: NameId) -> NameType {
        likeliest(|at| self.group(id).map(|member| member.types[at] + member.votes[at]).sum())
    }

    /// How many sentences have one of the group of `one` beside one of the group of `other`.
    pub(crate) fn together(&self, one: NameId, other: NameId) -> usize {
        let links = |a| self.groups.members(other).map(move |b| PairId::new(a, b).link());
        self.groups.members(one).flat_map(links).filter_map(|link| self.together.get(&link)).sum()
    }

    /// Whether `id` is used as a common word is, and stands for no other name.
    fn is_common_word(&self, id: NameId) -> bool {
        let is_bearer = || self.findings.bearers.iter().any(|bearer| bearer.surname == id);
        // The root of a group is mostly its commonest name, and its plural goes with it.
        self.group(id).next().is_some_and(Profile::seems_common)
            && self.group(id).all(|member| member.incorporated() == 0 || member.id == id)
            && self.groups.root(id) == id
            && Country::named(id).is_none()
            && !is_bearer()
    }

    /// Joins the groups of two names. That of `keep` gives the name.
    pub(crate) fn join(&mut self, keep: NameId, other: NameId, likeness: Likeness, ground: Ground) {
        if self.groups.root(keep) != self.groups.root(other) {
            self.groups.join(keep, other);
            self.findings.matches.push(Match { keep, other, reason: Reason { likeness, ground } });
        }
    }

    /// Joins the forms of each country's name, under the usual one or else the commonest.
    fn join_countries(&mut self) {
        let form = |profile: &Profile<'_>| {
            let country = Country::named(profile.id)?;
            let is_usual = folded_id(country.name) == profile.id;
            let is_place = self.name_type(profile.id) == NameType::Place;
            is_place.then_some((country.name, is_usual, profile.filings.len(), profile.id))
        };
        let mut forms: Vec<_> = self.profiles.iter().filter_map(form).collect();
        forms.sort_unstable_by(|one, other| other.cmp(one));
        for same in forms.chunk_by(|one, other| one.0 == other.0) {
            for other in same {
                self.join(same[0].3, other.3, Likeness::Country, Ground::Spelling);
            }
        }
    }

    /// Where a name has legal forms of both families, the rarer is another thing's.
    fn part_namesakes(&mut self) {
        const FAMILIES: [LegalFamily; 2] = [LegalFamily::CommonLaw, LegalFamily::CivilLaw];
        let mut parted_in_documents = Vec::new();
        for profile in self.profiles.iter().filter(|profile| profile.incorporated() > 0) {
            let apart = FAMILIES.map(|family| self.place(family.apart(profile.id)));
            let counts = [0, 1].map(|at| {
                let in_own = apart[at].map_or(0, |place| self.profiles[place].filings.len());
                profile.documents_in(FAMILIES[at]) + in_own
            });
            let usual = usize::from(counts[1] > counts[0]);
            if counts[1 - usual] > 0 {
                self.findings.namesakes.push((profile.id, FAMILIES[1 - usual]));
                parted_in_documents
                    .extend(apart[usual].map(|at| (profile.id, self.profiles[at].id)));
            }
        }
        for (name, usual) in parted_in_documents {
            self.join(name, usual, Likeness::LegalForm, Ground::Spelling);
        }
    }

    /// Joins the names that differ only in spacing, number, a middle name or a nickname.
    fn join_spellings(&mut self) {
        for likeness in
            [Likeness::Spacing, Likeness::Plural, Likeness::MiddleName, Likeness::Nickname]
        {
            let mut alike: Vec<_> =
                self.lookalikes.iter().filter(|x| x.likeness == likeness).collect();
            alike.sort_by_key(|alike| alike.short);
            let by_short = alike.chunk_by(|one, other| one.short == other.short);
            let found: Vec<_> = by_short.flat_map(|rivals| self.same_spellings(rivals)).collect();
            for mut names in found {
                names.sort_by_key(|&id| std::cmp::Reverse(self.documents(id)));
                self.join(names[0], names[1], likeness, Ground::Spelling);
            }
        }
    }

    /// Those of `rivals`, which share their shorter name, that are one name with it.
    fn same_spellings(&self, rivals: &[&Lookalike]) -> Vec<[NameId; 2]> {
        let mut pairs: Vec<_> = rivals.iter().map(|alike| self.ends(alike).map(|x| x.id)).collect();
        let is_thing = |id| self.name_type(id) == NameType::Other;
        match rivals[0].likeness {
            Likeness::Spacing => pairs.retain(|&[one, other]| self.may_be_respaced(one, other)),
            Likeness::Plural => pairs.retain(|&[one, other]| is_thing(one) && is_thing(other)),
            _ => return self.same_people(pairs),
        }
        pairs
    }

    /// Whether two names with the same letters also have the same capitals or type.
    fn may_be_respaced(&self, one: NameId, other: NameId) -> bool {
        let capitals = |id| {
            let spelling = self.group(id).next().map_or("", |profile| profile.spelling);
            spelling.matches(char::is_uppercase).count()
        };
        capitals(one) == capitals(other) || self.name_type(one) == self.name_type(other)
    }

    /// Those of `pairs`, which share their shorter name, that are one person.
    fn same_people(&self, mut pairs: Vec<[NameId; 2]>) -> Vec<[NameId; 2]> {
        let is_person = |id| self.name_type(id) == NameType::Person;
        // "Ivo Rask" may be "Ivo B. Rask" or "Ivo C. Rask", who are two.
        pairs.retain(|&[short, full]| is_person(short) && is_person(full));
        let total: usize = pairs.iter().map(|&[_, full]| self.documents(full)).sum();
        pairs.retain(|&[short, full]| {
            let years = self.group(short).flat_map(Profile::years);
            let share_time =
                || years.into_iter().any(|year| self.group(full).any(|x| x.is_around(year)));
            10 * self.documents(full) >= 9 * total
                && self.together(short, full) == 0
                && share_time()
        });
        pairs
    }
}
