//! The names in the current documents, and which of them may be one thing.

use std::cmp::Reverse;

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_names::Reason;
use relflow_text::{composed, likely_merges};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;

/// A thing that the documents name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct KnownName {
    /// The name as answers show it.
    pub name: String,
    /// What sort of thing it is.
    #[serde(rename = "type")]
    pub name_type: NameType,
    /// How often the current documents name it, without pronouns.
    pub mentions: u64,
    /// How many current documents do.
    pub documents: usize,
    /// The other ways in which they write it, the commonest first.
    pub aliases: Vec<String>,
    /// Your own ids for it, and then its tickers or its country code.
    pub identifiers: Vec<String>,
    /// The names that the store has joined to it by itself. `names split` parts them.
    pub joined: Vec<JoinedName>,
}

/// A name that the store takes for another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct JoinedName {
    /// How its documents write it.
    pub spelling: String,
    /// How it resembles the other, and what shows that they are one.
    pub reason: String,
}

/// Two names that seem to be one thing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LikelyMerge {
    /// The name to keep.
    pub name: String,
    /// The name that would join it.
    pub other: String,
    /// Why they seem to be one.
    pub reason: String,
}

/// Which names are wanted. The default is all.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct NameFilter {
    /// Only names with this text in one of their spellings, whatever the case
    pub text: Option<String>,
    /// Only names of this type
    #[serde(rename = "type")]
    pub name_type: Option<NameType>,
    /// Instead of names, list what the documents use as common words, which gives no pairs
    pub common: bool,
}

impl Reader {
    /// The `top` names that pass `filter`, the most mentioned first.
    pub fn names(&self, filter: &NameFilter, top: usize) -> Vec<KnownName> {
        self.ranked_names(filter, top, |_| Some(0))
    }

    /// The same among the names that start with `prefix`, and then those of which a later word or
    /// another spelling does.
    pub(crate) fn complete(&self, prefix: &str, filter: &NameFilter, top: usize) -> Vec<KnownName> {
        let prefix = composed(prefix.trim_start()).to_lowercase();
        let later_word = format!(" {prefix}");
        self.ranked_names(filter, top, |name| {
            let spellings = self.spellings_in_lower_case(name);
            if spellings[0].starts_with(&prefix) {
                return Some(0);
            }
            let fits =
                |spelling: &String| spelling.starts_with(&prefix) || spelling.contains(&later_word);
            spellings.iter().any(fits).then_some(1)
        })
    }

    /// The thing that `spelling` names, unless only superseded documents have it.
    pub(crate) fn named(&self, spelling: &str) -> crate::error::Result<Vec<KnownName>> {
        let meant = self.known_name(spelling)?;
        Ok(self.ranked_names(&NameFilter::default(), 1, |name| (name == meant).then_some(0)))
    }

    /// The first `top` of the names that pass `filter` and have a `rank`.
    fn ranked_names(
        &self,
        filter: &NameFilter,
        top: usize,
        rank: impl Fn(NameId) -> Option<u8>,
    ) -> Vec<KnownName> {
        let names = &self.snapshot.view.names;
        let text = filter.text.as_deref().map(|text| composed(text.trim()).to_lowercase());
        // "Acme Inc" finds Acme even if no document writes it so.
        let meant = filter.text.as_deref().map(|text| self.snapshot.name(text));
        let has_text = |name, text: &String| {
            meant == Some(name)
                || self.spellings_in_lower_case(name).iter().any(|spelling| spelling.contains(text))
        };

        let mut ranked = Vec::new();
        names.for_each(|name, mentions| {
            let passes = mentions > 0
                && names.joins.is_common_word(name) == filter.common
                && filter.name_type.is_none_or(|wanted| wanted == names.name_type(name))
                && text.as_ref().is_none_or(|text| has_text(name, text));
            if passes && let Some(rank) = rank(name) {
                ranked.push((rank, Reverse(mentions), names.spelling(name), name));
            }
        });
        ranked.sort_unstable();
        ranked.truncate(top);
        ranked
            .into_iter()
            .map(|(_, Reverse(mentions), _, name)| self.describe_name(name, mentions))
            .collect()
    }

    /// How answers show `name`, then how documents write it, then its aliases on the watchlist.
    fn spellings_in_lower_case(&self, name: NameId) -> Vec<String> {
        let names = &self.snapshot.view.names;
        let aliases =
            self.snapshot.matcher.entity(name).into_iter().flat_map(|entity| &entity.aliases);
        let spellings = [names.spelling(name)].into_iter().chain(names.written(name));
        spellings.chain(aliases.map(String::as_str)).map(str::to_lowercase).collect()
    }

    fn describe_name(&self, id: NameId, mentions: u64) -> KnownName {
        let names = &self.snapshot.view.names;
        let name = names.spelling(id).to_owned();
        let mut aliases = Vec::new();
        for written in names.written(id) {
            // A name may be wrapped over two lines.
            let alias = written.split_whitespace().collect::<Vec<_>>().join(" ");
            if alias != name && !aliases.contains(&alias) {
                aliases.push(alias);
            }
        }
        let joined = |(spelling, reason): (&str, Reason)| JoinedName {
            spelling: spelling.into(),
            reason: reason.to_string(),
        };
        KnownName {
            name,
            name_type: names.name_type(id),
            mentions,
            documents: names.documents(id),
            aliases,
            identifiers: self.identifiers(id),
            joined: names.joined(id).into_iter().map(joined).collect(),
        }
    }

    /// The user's own ids for `name`, and then those of the documents.
    pub(crate) fn identifiers(&self, name: NameId) -> Vec<String> {
        let names = &self.snapshot.view.names;
        let own = names.joins.local_ids(name).flat_map(|id| self.snapshot.matcher.identifiers(id));
        let mut identifiers: Vec<String> = Vec::new();
        for identifier in own.map(String::as_str).chain(names.identifiers(name)) {
            if identifiers.iter().all(|known| known != identifier) {
                identifiers.push(identifier.into());
            }
        }
        identifiers
    }

    /// The `top` merges that seem right, those that would move the most mentions first.
    pub fn likely_merges(&self, top: usize) -> Vec<LikelyMerge> {
        let names = &self.snapshot.view.names;
        let matcher = &self.snapshot.matcher;
        let mut ids = Vec::new();
        let mut known = Vec::new();
        names.for_each(|name, mentions| {
            if mentions > 0 && !names.joins.is_common_word(name) {
                ids.push(name);
                known.push((names.spelling(name), names.name_type(name), mentions));
            }
        });
        // A person has already said that these are two, by a split or on the watchlist.
        let are_apart = |one: NameId, other: NameId| {
            matcher.are_split(one, other)
                || [one, other].iter().all(|&name| matcher.entity(name).is_some())
        };
        let spelled = |place: usize| names.spelling(ids[place]).to_owned();
        likely_merges(&known)
            .into_iter()
            .filter(|&(keep, other, _)| !are_apart(ids[keep], ids[other]))
            .take(top)
            .map(|(keep, other, reason)| LikelyMerge {
                name: spelled(keep),
                other: spelled(other),
                reason: reason.to_string(),
            })
            .collect()
    }
}
