//! Finding the names that a question gives, and saying why one has no answer.

use relflow_core::id::{NameId, PairId};
use relflow_text::{Correction, CorrectionError, folded_id};

use super::reader::Reader;
use crate::error::{Error, Invalid, Missing, NoEvidence, Result};
use crate::view::Period;

/// A known name is offered for an unknown one if at least this share of their letters agree.
const LEAST_LIKENESS: f64 = 0.7;

/// A known name that has the unknown one as a word counts as this much alike.
const LIKENESS_OF_A_PART: f64 = 0.75;

/// No name is offered for a longer text, since comparing it with every name would take long.
const LONGEST_MISSPELLING: usize = 200;

impl Reader {
    /// The names of `pair` as answers show them.
    pub(crate) fn spelled(&self, pair: PairId) -> Option<[String; 2]> {
        Some(self.snapshot.ends(pair)?.map(|name| self.snapshot.view.names.spelling(name).into()))
    }

    /// The thing that `spelling` names. Fails if no document has ever mentioned it.
    pub(crate) fn known_name(&self, spelling: &str) -> Result<NameId> {
        match self.unknown(spelling) {
            Some(why) => Err(Missing::UnknownName(why).into()),
            None => Ok(self.snapshot.name(spelling)),
        }
    }

    /// Every pair with evidence that has `name` first.
    pub(super) fn pairs_of(&self, name: &str) -> Result<Vec<PairId>> {
        let id = self.known_name(name)?;
        let mut pairs = Vec::new();
        let is_common = |name| self.snapshot.view.names.joins.is_common_word(name);
        self.snapshot.view.ends.for_each(|link, ends, _| match ends[0] {
            [first, second] if first == second || [first, second].into_iter().any(is_common) => {}
            [first, _] if first == id => pairs.push(link),
            [_, second] if second == id => pairs.push(link.reverse()),
            _ => {}
        });
        if pairs.is_empty() {
            return Err(Missing::UnknownName(self.unpaired(name)).into());
        }
        Ok(pairs)
    }

    fn unpaired(&self, name: &str) -> String {
        let id = self.snapshot.name(name);
        if self.snapshot.view.names.joins.is_common_word(id) {
            return format!(
                "the documents use {name:?} as a common word; `relflow names type` makes it a name"
            );
        }
        let is_watched = self.snapshot.matcher.entity(id).is_some();
        let standing = if is_watched { "watched" } else { "mentioned" };
        format!("{name:?} is {standing}, but no sentence pairs it with another name")
    }

    /// If no document has `name`: says so, with the known name that is spelled most like it.
    fn unknown(&self, name: &str) -> Option<String> {
        let id = self.snapshot.name(name);
        if self.snapshot.view.names.has(id) {
            return None;
        }
        if self.snapshot.matcher.entity(id).is_some() {
            return Some(self.unpaired(name));
        }
        let offer = self.most_alike(name).map(|known| format!(" (did you mean {known:?}?)"));
        Some(format!("{name:?} is not a known name{}", offer.unwrap_or_default()))
    }

    fn most_alike(&self, name: &str) -> Option<&str> {
        if name.len() >= LONGEST_MISSPELLING {
            return None;
        }
        let names = &self.snapshot.view.names;
        let entities = &self.snapshot.matcher.watchlist().entities;
        let mut known: Vec<_> =
            entities.iter().flat_map(|entity| &entity.aliases).map(|alias| (1, &**alias)).collect();
        names.for_each(|id, mentions| known.push((mentions, names.spelling(id))));

        let wanted = name.to_lowercase();
        let likeness = |known: &str| {
            let known = known.to_lowercase();
            let is_part = wanted.len() > 2 && known.split(' ').any(|word| word == wanted);
            let least = if is_part { LIKENESS_OF_A_PART } else { 0.0 };
            strsim::normalized_damerau_levenshtein(&known, &wanted).max(least)
        };
        // Of two that are equally alike, the one with more mentions is offered.
        let (_, (_, spelling)) = known
            .into_iter()
            .map(|entry @ (_, spelling)| (likeness(spelling), entry))
            .filter(|&(likeness, _)| likeness >= LEAST_LIKENESS)
            .max_by(|(one, first), (other, second)| one.total_cmp(other).then(first.cmp(second)))?;
        Some(spelling)
    }

    /// Fails if `correction` is about a name that no document has, which is likely a slip. The
    /// name that a merge keeps may be a new one. Namesakes can be merged only if they are parted.
    pub(crate) fn check_correction(&self, correction: &Correction) -> Result<()> {
        if let Correction::Merge { keep, other } = correction
            && folded_id(keep) == folded_id(other)
            && self.snapshot.name_as_spelled(keep) == self.snapshot.name_as_spelled(other)
        {
            let already = CorrectionError::AlreadyOne(keep.clone(), other.clone());
            return Err(Invalid::BadCorrection(already).into());
        }
        let is_merge = matches!(correction, Correction::Merge { .. });
        for spelling in correction.spellings().skip(is_merge.into()) {
            let id = self.snapshot.matcher.name(spelling).id;
            let is_watched = self.snapshot.matcher.entity(id).is_some();
            if !is_watched
                && self.snapshot.view.names.versions(&[id, folded_id(spelling)]).is_empty()
            {
                self.known_name(spelling)?;
            }
        }
        Ok(())
    }

    /// Says why `a : b` has no answer.
    pub(crate) fn no_evidence(&self, a: &str, b: &str) -> Error {
        let pair = self.snapshot.pair(a, b);
        let unknown: Vec<_> = [a, b].iter().filter_map(|name| self.unknown(name)).collect();
        let why = if !unknown.is_empty() {
            NoEvidence::UnknownNames(unknown.join("; "))
        } else if self.snapshot.view.history(pair).is_empty() {
            NoEvidence::NeverTogether
        } else if !self.snapshot.distinct(pair, self.period).is_empty() {
            NoEvidence::NoKeptPattern
        } else if self.period != Period::default() {
            NoEvidence::NotInPeriod
        } else {
            NoEvidence::Withdrawn
        };
        Missing::NoEvidence { a: a.into(), b: b.into(), why }.into()
    }
}
