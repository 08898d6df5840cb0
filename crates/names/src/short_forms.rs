//! Joins each short form to the one full name that the store's text shows it to stand for.
//!
//! A full name must have nearly all the support among those that could claim the short form. That
//! support must also be large for a name so common, or "Orm" would follow a stray "Orm Cloud".

use std::cmp::Reverse;

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_text::{Country, Likeness, Lookalike};
use rustc_hash::FxHashSet;

use crate::counting::distinct;
use crate::findings::{Bearer, Ground, Reason};
use crate::joiner::{Joiner, Role};
use crate::profile::Profile;

/// A full name must have this many times the support of the next, and a person of all others.
const CLEAR_LEAD: usize = 2;
const CLEAR_LEAD_OF_PEOPLE: usize = 6;

/// The short form is the one that is shown if it has this many times the documents of the full name.
const SHOWN_IF_COMMONER: usize = 1;
const ABBREVIATION_SHOWN_IF_COMMONER: usize = 4;

/// The evidence that a short form stands for one full name, in the documents of some time.
#[derive(Clone, Copy)]
struct Claim {
    full: NameId,
    likeness: Likeness,
    is_of_same_type: bool,
    /// How many documents have the short form as a name of its own, and how many have the full name.
    short_documents: usize,
    documents: usize,
    /// In how many of those the short form stands for it, and in how many it is a name beside it.
    stood: usize,
    shared_documents: usize,
    /// How many facts the full name has, and how many of them the short form has too.
    facts: usize,
    shared_facts: usize,
    has_same_ticker: bool,
}

impl Claim {
    /// In how many documents the short form goes with the full name.
    fn company(&self) -> usize {
        use Likeness::*;
        // A document joins first words to their full name unless they differ, as "Orm" and "Orm Cloud"
        // do, or the finder has mistaken their type. Then they hardly ever stand without it.
        let is_telling = match self.likeness {
            ShortForm | GenericWord => {
                self.shared_documents >= 3 && 3 * self.shared_documents >= 2 * self.short_documents
            }
            Surname | GivenName => false,
            _ => true,
        };
        self.stood + if is_telling { self.shared_documents } else { 0 }
    }

    fn support(&self) -> usize {
        self.company() + self.shared_facts + self.documents * usize::from(self.has_same_ticker)
    }

    /// Whether that company is much, for names as common as these.
    fn keeps_company(&self) -> bool {
        use Likeness::*;
        let (company, short, full) = (self.company(), self.short_documents, self.documents);
        match self.likeness {
            Contraction | LastWords => company >= 3 && 5 * company >= short && 10 * company >= full,
            Ticker => 3 * company >= short,
            // One document may have both by chance.
            Acronym if self.stood == 0 && company < 2 => company == short,
            Acronym => 10 * company >= short || 8 * full >= short,
            _ => {
                10 * company >= short
                    || (company >= 3 && 2 * company >= full && 50 * company >= short)
            }
        }
    }

    /// Whether it is of a loose kind that many names fit, and nothing speaks for it.
    fn is_chance(&self) -> bool {
        matches!(self.likeness, Likeness::Contraction | Likeness::LastWords)
            && self.ground(false).is_none()
    }

    /// What makes it credible, if anything does. It `is_alone` if no other name claims the short form.
    fn ground(&self, is_alone: bool) -> Option<Ground> {
        use Likeness::*;
        let fewest_facts =
            if self.short_documents > 20 * self.documents || !self.is_of_same_type { 2 } else { 1 };
        let has_facts = self.shared_facts >= fewest_facts && 3 * self.shared_facts >= self.facts;
        let may_be_sole = match self.likeness {
            Surname | Domain | CountryFirst | Ticker => true,
            // One "Orm Capital" does not make every "Orm" that company.
            GenericWord => self.documents >= 3,
            _ => false,
        };
        if self.has_same_ticker {
            Some(Ground::Ticker)
        } else if self.keeps_company() {
            Some(if 2 * self.stood >= self.company() { Ground::Usage } else { Ground::Company })
        } else if has_facts && self.likeness != GivenName {
            Some(Ground::Facts)
        } else {
            let is_sole = is_alone && may_be_sole && self.is_of_same_type;
            (is_sole && self.short_documents <= 2 * self.documents).then_some(Ground::SoleBearer)
        }
    }
}

impl Joiner<'_> {
    /// Joins the short forms, the longest first, so that a chain of them leads to one name.
    pub(crate) fn join_short_forms(&mut self, alike: &[Lookalike]) {
        let shortened = alike.iter().copied().filter(|alike| alike.likeness.is_short_form());
        let mut alike: Vec<_> = shortened.chain(self.tickers()).collect();
        alike.sort_by_cached_key(|alike| {
            (Reverse(self.ends(alike)[0].spelling.len()), alike.short, alike.likeness, alike.full)
        });
        let mut open: Vec<_> = alike.chunk_by(|one, other| one.short == other.short).collect();
        // Facts that two names share may show only once their counterparts are joined.
        for _ in 0..2 {
            open.retain(|rivals| !self.join_short_form(rivals));
        }
    }

    /// Joins the short form that `rivals` have in common, and says whether it did.
    fn join_short_form(&mut self, rivals: &[Lookalike]) -> bool {
        let short = self.ends(&rivals[0])[0];
        let id = short.id;
        if (Country::named(id).is_some() && self.name_type(id) == NameType::Place)
            || short.seems_common()
        {
            return false;
        }
        let years = short.years();
        let Some((claim, ground)) = self.winner(rivals, None) else {
            return self.name_type(id) == NameType::Person && self.join_by_year(id, rivals, &years);
        };
        let is_person = self.name_type(claim.full) == NameType::Person;
        let has_other_bearer = |&year: &i16| {
            !self.group(claim.full).any(|member| member.is_around(year))
                || self.winner(rivals, Some(year)).is_some_and(|(own, _)| own.full != claim.full)
        };
        if is_person && years.iter().any(has_other_bearer) {
            return self.join_by_year(id, rivals, &years);
        }
        let lead = match claim.likeness {
            // A company that has a legal form under its initials is called by them.
            Likeness::Acronym if short.incorporated() > 0 => SHOWN_IF_COMMONER,
            Likeness::Acronym | Likeness::Contraction | Likeness::Ticker => {
                ABBREVIATION_SHOWN_IF_COMMONER
            }
            _ => SHOWN_IF_COMMONER,
        };
        let is_shown = !is_person && self.documents(id) > lead * claim.documents;
        let [keep, other] = if is_shown { [id, claim.full] } else { [claim.full, id] };
        self.join(keep, other, claim.likeness, ground);
        true
    }

    /// Gives `surname` to its one bearer in each of the `years` that has one.
    fn join_by_year(&mut self, surname: NameId, rivals: &[Lookalike], years: &[i16]) -> bool {
        let bearer = |&year: &i16| {
            let (Claim { full, likeness, .. }, ground) = self.winner(rivals, Some(year))?;
            Some(Bearer { surname, year, person: full, reason: Reason { likeness, ground } })
        };
        let bearers: Vec<_> = years.iter().filter_map(bearer).collect();
        self.findings.bearers.extend(&bearers);
        !bearers.is_empty()
    }

    /// The claim among `rivals` that stands, in one `year` or over all time.
    fn winner(&self, rivals: &[Lookalike], year: Option<i16>) -> Option<(Claim, Ground)> {
        let short = self.ends(&rivals[0])[0];
        let roles = self.roles_of(short.id);
        let mut seen = FxHashSet::from_iter([self.groups.root(short.id)]);
        let fitting = rivals.iter().filter(|alike| self.fits(alike));
        let claims: Vec<_> = fitting
            .filter(|alike| seen.insert(self.groups.root(self.ends(alike)[1].id)))
            .map(|alike| self.claim(alike, &roles, year))
            .filter(|claim| claim.documents > 0 && !claim.is_chance())
            .collect();
        let best = claims.iter().max_by_key(|claim| (claim.support(), claim.documents))?;
        let others = claims.iter().filter(|claim| claim.full != best.full).map(Claim::support);
        let least = match self.name_type(best.full) {
            NameType::Person => CLEAR_LEAD_OF_PEOPLE * others.sum::<usize>(),
            _ => CLEAR_LEAD * others.max().unwrap_or(0),
        };
        let is_clear = best.support() >= least;
        let ground = best.ground(claims.len() == 1)?;
        (is_clear && !self.are_two(short, best)).then_some((*best, ground))
    }

    /// Whether the types of the two names allow their kind of likeness.
    fn fits(&self, alike: &Lookalike) -> bool {
        use NameType::*;
        let [short, full] = self.ends(alike);
        let types = [short, full].map(|profile| self.name_type(profile.id));
        // A finder often mistakes the type of a lone word, so only a sure one stands in the way.
        let may_be = |wanted: NameType| {
            types[0] == wanted || (short.votes[types[0] as usize] == 0 && types[0] != Other)
        };
        match (alike.likeness, types[1]) {
            (Likeness::Surname | Likeness::GivenName, Person) => may_be(Person),
            (Likeness::Surname | Likeness::GivenName, _) | (_, Person) => false,
            _ if types[1] == Place && Country::named(full.id).is_some() => false,
            (Likeness::Acronym | Likeness::Domain | Likeness::Ticker, _) => true,
            (Likeness::WordOrder, _) => types[0] == types[1],
            (_, Organisation) => may_be(Organisation),
            _ => false,
        }
    }

    fn claim(&self, alike: &Lookalike, roles: &FxHashSet<Role>, year: Option<i16>) -> Claim {
        let [short, full] = self.ends(alike);
        let root = self.groups.root(full.id);
        let group = || self.group(root);
        let stood = self.names.short_forms.with_row(short.id, |ties, counts| {
            let counted = ties.iter().zip(counts).filter(|(tie, _)| {
                tie.setting.is_current()
                    && year.is_none_or(|year| year == tie.setting.year)
                    && self.groups.root(NameId(tie.id)) == root
            });
            counted.map(|(_, &count)| count as usize).sum()
        });
        let shared_with = |member: &Profile<'_>| {
            let [few, many] = if member.filings.len() < short.filings.len() {
                [member, short]
            } else {
                [short, member]
            };
            few.filings.iter().map(|x| x.version).filter(|&at| many.is_in(at)).collect::<Vec<_>>()
        };
        let own_roles = self.roles_of(root);
        Claim {
            full: root,
            likeness: alike.likeness,
            is_of_same_type: self.name_type(short.id) == self.name_type(root),
            short_documents: documents_in(short, year),
            documents: group().map(|member| documents_in(member, year)).sum(),
            stood,
            shared_documents: distinct(group().flat_map(shared_with).collect()).len(),
            facts: own_roles.len(),
            shared_facts: own_roles.intersection(roles).count(),
            has_same_ticker: !matches!(alike.likeness, Likeness::Contraction | Likeness::LastWords)
                && short.ticker.is_some()
                && group().any(|member| member.ticker == short.ticker),
        }
    }

    /// The facts of the group of `id`. One with a place is left out, since many things share it.
    fn roles_of(&self, id: NameId) -> FxHashSet<Role> {
        let roles = self.groups.members(id).filter_map(|member| self.roles.get(&member));
        let roles = roles.flat_map(|roles| roles.keys());
        let telling = roles.filter(|role| self.name_type(role.counterpart) != NameType::Place);
        telling
            .map(|role| Role { counterpart: self.groups.root(role.counterpart), ..*role })
            .collect()
    }

    /// Whether the text treats `short` and the full name of `claim` as two things after all.
    fn are_two(&self, short: &Profile<'_>, claim: &Claim) -> bool {
        use Likeness::*;
        if claim.has_same_ticker || matches!(claim.likeness, Acronym | Ticker | Domain) {
            return false;
        }
        // "Orm sold Orm Cloud", or an "Orm Inc" beside it, shows a parent and its unit.
        let fewer = short.filings.len().min(claim.documents);
        let are_paired = 3 * self.together(short.id, claim.full) > fewer.max(claim.company());
        let is_whole_name = 10 * short.incorporated() > short.filings.len() + claim.stood;
        let has_other_ticker =
            short.ticker.is_some() && self.group(claim.full).any(|member| member.ticker.is_some());
        are_paired || has_other_ticker || (is_whole_name && claim.shared_facts < 2)
    }
}

/// How many documents of one `year`, or of any, have the name of `profile`.
fn documents_in(profile: &Profile<'_>, year: Option<i16>) -> usize {
    let in_year = |year| profile.filings.iter().filter(|x| x.setting.year == year).count();
    year.map_or(profile.filings.len(), in_year)
}
