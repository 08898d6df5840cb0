//! From the spellings that people use to the names and pairs of the documents, and back.
//!
//! Invariant: a spelling that is a name of its own always means that name. Only one that would
//! otherwise find nothing is taken for a short form, such as a surname.

use relflow_core::id::{NameId, PairId};
use relflow_text::{Correction, LegalFamily, LocalName, Name, folded_id, name_id};

use super::snapshot::Snapshot;

/// A spelling that is short for more names than this says too little to be looked up.
const MOST_FULL_NAMES: usize = 64;

impl Snapshot {
    /// What the store's joins make of `name`, which a person has spelled so.
    fn joined(&self, name: NameId, spelling: &str) -> NameId {
        let names = &self.view.names;
        let family = LegalFamily::of(spelling);
        let is_namesake = family != LegalFamily::Unknown
            && !self.matcher.is_chosen(name)
            && names.documents(family.apart(name)) > 0;
        let id = if is_namesake { family.apart(name) } else { name };
        names.joins.name_of(LocalName { id, family, year: 0 })
    }

    /// The thing that `spelling` is a name of, without taking it for a short form.
    pub fn name_as_spelled(&self, spelling: &str) -> NameId {
        self.joined(self.matcher.name(spelling).id, spelling)
    }

    /// The same for the two names of a pair.
    pub fn names_as_spelled(&self, a: &str, b: &str) -> [NameId; 2] {
        let [first, second] = self.matcher.names(a, b);
        self.view.names.joins.pair_of([self.joined(first.id, a), self.joined(second.id, b)])
    }

    /// The thing that `spelling` names.
    pub fn name(&self, spelling: &str) -> NameId {
        let as_spelled = self.name_as_spelled(spelling);
        if self.view.names.has(as_spelled) {
            return as_spelled;
        }
        match self.view.names.full_names(folded_id(spelling))[..] {
            [only] => only,
            _ => as_spelled,
        }
    }

    /// The pair that two spellings name.
    pub fn pair(&self, a: &str, b: &str) -> PairId {
        let [a, b] = self.pair_names(a, b);
        PairId::new(a, b)
    }

    /// The names of that pair. Of the things that two short forms may mean, those are taken that
    /// share the most sentences.
    pub fn pair_names(&self, a: &str, b: &str) -> [NameId; 2] {
        let as_spelled = self.names_as_spelled(a, b);
        // Superseded sentences do not count, so that history changes no lesson.
        let sentences = |&[a, b]: &[NameId; 2]| {
            self.view.evidence.with_row(PairId::new(a, b).link(), |sightings, _| {
                sightings
                    .iter()
                    .filter(|seen| seen.validity.is_current() && !seen.is_withheld())
                    .count()
            })
        };
        if sentences(&as_spelled) > 0 {
            return as_spelled;
        }
        let [firsts, seconds] = [(a, as_spelled[0]), (b, as_spelled[1])].map(|(spelling, id)| {
            let mut names = self.view.names.full_names(folded_id(spelling));
            if names.len() > MOST_FULL_NAMES {
                names.clear();
            }
            names.push(id);
            names
        });
        let pairs = firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b]));
        let pairs = pairs.map(|pair| self.view.names.joins.pair_of(pair));
        pairs.filter(|pair| sentences(pair) > 0).max_by_key(sentences).unwrap_or(as_spelled)
    }

    /// The two names of `pair`, if it has ever had evidence.
    pub fn ends(&self, pair: PairId) -> Option<[NameId; 2]> {
        let [first, second] = self.view.ends.get(pair.link())?;
        Some(if pair.is_reversed() { [second, first] } else { [first, second] })
    }

    /// The same, each with the spelling that answers show.
    pub fn names(&self, pair: PairId) -> Option<[Name; 2]> {
        Some(self.ends(pair)?.map(|id| Name { id, spelling: self.view.names.spelling(id).into() }))
    }

    /// `link`, and the links that its two things may have had before their spellings were joined,
    /// by a merge, an alias, the store or a later release. What a person said of those holds for this one.
    pub fn former_links(&self, link: PairId) -> Vec<PairId> {
        let mut links = vec![link];
        if let Some([firsts, seconds]) =
            self.ends(link).map(|ends| ends.map(|name| self.former_names(name)))
        {
            let pairs =
                firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| PairId::new(a, b)));
            links.extend(pairs.map(PairId::link).filter(|&other| other != link));
        }
        links
    }

    fn former_names(&self, name: NameId) -> Vec<NameId> {
        let corrected = self.matcher.corrections().iter().flat_map(Correction::spellings);
        let spellings = self.view.names.written(name).into_iter().chain(corrected);
        // A surname that one document used for this thing may be another thing's name.
        let of_name = spellings.filter(|spelling| self.name_as_spelled(spelling) == name);
        let mut names: Vec<_> =
            of_name.flat_map(|spelling| [name_id(spelling), folded_id(spelling)]).collect();
        names.push(name);
        names.sort_unstable();
        names.dedup();
        names
    }
}
