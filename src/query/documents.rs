//! The current documents: a list of them, and one with its names and facts.

use relflow_core::id::{DocumentId, NameId, PairId};
use relflow_core::name_type::NameType;
use relflow_core::time::Time;
use relflow_text::tidy;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts::Fact;
use super::mentions::MentionFinder;
use super::reader::Reader;
use crate::error::{Missing, Result};
use crate::records::Document;
use crate::store::Shelf;
use crate::view::Period;

/// How many characters of a text a list shows.
const START: usize = 160;

/// Which documents are wanted. The default admits all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct DocumentFilter {
    /// Only what mentions this name
    #[serde(rename = "name")]
    pub names: Vec<String>,
    /// Only documents from this source, or from the files in this folder
    pub source: Option<String>,
    /// Only documents of this date or later
    pub since: Option<Time>,
    /// Only documents up to the end of this day
    pub until: Option<Time>,
}

impl DocumentFilter {
    pub(super) fn shelf(&self) -> Shelf<'_> {
        let source = self.source.as_deref().map(|source| source.trim_end_matches('/'));
        Shelf { source, since: self.since, until: Period::new(None, self.until).end() }
    }
}

/// A document in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ListedDocument {
    /// Its id.
    pub id: String,
    /// When it was published or changed.
    pub time: Option<Time>,
    /// Its title.
    pub title: Option<String>,
    /// Its address.
    pub url: Option<String>,
    /// Its source.
    pub source: Option<String>,
    /// How its text starts.
    pub start: String,
}

impl ListedDocument {
    fn of(document: &Document) -> Self {
        let Document { id, time, title, url, source, text, .. } = document.clone();
        let text = text.unwrap_or_default();
        let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let start = words.take(START).collect::<String>().trim_end().into();
        Self { id: id.unwrap_or_default(), time, title, url, source, start }
    }
}

/// A document with what was read in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReadDocument {
    /// What a list says of it.
    #[serde(flatten)]
    pub about: ListedDocument,
    /// Its text.
    pub text: Option<String>,
    /// The places where it names something, in order.
    pub mentions: Vec<DocumentMention>,
    /// The listed facts that it speaks of, each with its own sentences on that.
    pub facts: Vec<Fact>,
}

/// One place where a document names a thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DocumentMention {
    /// `title` or `text`.
    pub field: String,
    /// The code point of that field at which it starts.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// What stands there.
    pub text: String,
    /// The thing, as answers show it.
    pub name: String,
    /// The type of that.
    #[serde(rename = "type")]
    pub name_type: NameType,
}

impl Reader {
    /// The `top` documents that pass `filter` after the first `skip`, the latest first, and how many
    /// pass in all.
    pub fn documents(
        &self,
        filter: &DocumentFilter,
        skip: usize,
        top: usize,
    ) -> Result<(Vec<ListedDocument>, usize)> {
        let names = self.known_names(&filter.names)?;
        let mut versions = self.log().versions_on(filter.shelf())?;
        self.keep_with_names(&mut versions, &names);
        let mut listed = Vec::new();
        for &version in versions.iter().skip(skip).take(top) {
            listed.extend(self.log().version(version)?.as_ref().map(ListedDocument::of));
        }
        Ok((listed, versions.len()))
    }

    pub(super) fn known_names(&self, spellings: &[String]) -> Result<Vec<NameId>> {
        spellings.iter().map(|name| self.known_name(name)).collect()
    }

    /// Keeps those of `versions` that mention all `names`.
    pub(super) fn keep_with_names(&self, versions: &mut Vec<i64>, names: &[NameId]) {
        for &name in names {
            let own: FxHashSet<_> =
                self.snapshot.view.names.current_versions(name).into_iter().collect();
            versions.retain(|version| own.contains(version));
        }
    }

    /// The current document called `id`, with its names and facts.
    pub fn document(&self, id: &str) -> Result<ReadDocument> {
        let id = tidy(id.into());
        let found = self.log().current_version(&id)?;
        let (version, document) = found.ok_or_else(|| Missing::UnknownDocument(id.clone()))?;
        let mut mentions = Vec::new();
        let links = MentionFinder::new(self).read(&self.log(), version, &document, |own| {
            mentions.push(DocumentMention {
                field: own.field.into(),
                start: own.start,
                end: own.end,
                text: own.text.into(),
                name: own.name.into(),
                name_type: own.name_type,
            });
            Ok(())
        })?;
        let facts = self.facts_in(DocumentId::of(&id), links)?;
        Ok(ReadDocument {
            about: ListedDocument::of(&document),
            text: document.text,
            mentions,
            facts,
        })
    }

    /// The listed facts of these `links` that `document` speaks of.
    fn facts_in(&self, document: DocumentId, links: Vec<PairId>) -> Result<Vec<Fact>> {
        let facts = self.summing();
        let mut seen = FxHashSet::default();
        let all =
            links.into_iter().filter(|link| seen.insert(*link)).flat_map(|link| facts.of(link));
        let mut described = Vec::new();
        for fact in all.filter(|fact| facts.is_listed(fact)) {
            let mut sentences = Vec::new();
            for (claim, _) in &fact.story.claims {
                if claim.sighting.document == document && claim.sighting.validity.is_current() {
                    sentences.extend(self.fact_sentence(fact.pair, claim, claim.said())?);
                }
            }
            if !sentences.is_empty() {
                described.push(Fact { sentences, ..self.describe_fact(&facts, &fact, 0)? });
            }
        }
        Ok(described)
    }
}
