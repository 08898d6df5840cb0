//! Finds sentences by their words.
//!
//! The log's index ranks whole documents. The sentences of the best ones are then ranked among
//! themselves, and more documents are taken until there are enough.

use relflow_core::id::NameId;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::documents::DocumentFilter;
use super::mentions::MentionFinder;
use super::reader::Reader;
use super::sentences::{Sentence, sentence_spans};
use crate::error::{Invalid, Result};
use crate::store::{SentenceIndex, Terms};

/// The first round takes at least this many documents, and each later one twice as many as the last.
const FIRST_ROUND: usize = 40;

/// A sentence that a search has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FoundSentence {
    /// The sentence.
    #[serde(flatten)]
    pub sentence: Sentence,
    /// How well it fits, where the best has 1.
    pub score: f64,
    /// The words that matched, as it writes them.
    pub matched: Vec<String>,
}

impl Reader {
    /// The `top` sentences of current documents that have all `words`, in any inflection. Words
    /// within double quotes must follow each other. A sentence that is repeated is given once.
    pub fn search(
        &self,
        words: &str,
        filter: &DocumentFilter,
        top: usize,
    ) -> Result<Vec<FoundSentence>> {
        let terms =
            Terms::of(words).ok_or(Invalid::BadValue("give a word to search for".into()))?;
        let names = self.known_names(&filter.names)?;
        let mut versions = self.log().versions_with_terms(&terms, filter.shelf())?;
        self.keep_with_names(&mut versions, &names);

        let index = SentenceIndex::new()?;
        let mut finder = MentionFinder::new(self);
        let mut sentences = Vec::new();
        let mut seen = FxHashSet::default();
        let mut matches = Vec::new();
        let mut rest = &versions[..];
        let mut round = top.max(FIRST_ROUND);
        while matches.len() < top && !rest.is_empty() {
            for &version in rest.split_off(..round.min(rest.len())).unwrap_or_default() {
                for sentence in self.sentences_naming(version, &names, &mut finder)? {
                    if seen.insert(sentence.text.clone()) {
                        index.add(sentences.len(), &sentence.text)?;
                        sentences.push(sentence);
                    }
                }
            }
            matches = index.matches(&terms)?;
            round = round.saturating_mul(2);
        }
        let best = matches.first().map_or(1.0, |best| best.score);
        let found = matches.into_iter().take(top).map(|own| FoundSentence {
            sentence: sentences[own.place].clone(),
            score: (1000.0 * own.score / best).round() / 1000.0,
            matched: own.words,
        });
        Ok(found.collect())
    }

    /// The sentences of `version` that mention all `names`, if only by a pronoun.
    fn sentences_naming(
        &self,
        version: i64,
        names: &[NameId],
        finder: &mut MentionFinder<'_>,
    ) -> Result<Vec<Sentence>> {
        let log = self.log();
        let Some(document) = log.version(version)? else { return Ok(Vec::new()) };
        let mut mentions = Vec::new();
        if !names.is_empty() {
            finder.read(&log, version, &document, |own| {
                mentions.extend(
                    names.contains(&own.id).then(|| (own.byte, own.id, own.text.to_owned())),
                );
                Ok(())
            })?;
        }
        let body = document.body();
        let sentence = |span: std::ops::Range<usize>| {
            let [first, end] =
                [span.start, span.end].map(|at| mentions.partition_point(|own| own.0 < at));
            let own = &mentions[first..end];
            let has_all = names.iter().all(|name| own.iter().any(|(_, id, _)| id == name));
            let written = own.iter().map(|(.., text)| text.clone()).collect();
            has_all.then(|| Sentence {
                names: [written, Vec::new()],
                ..Sentence::of(&document, &body[span])
            })
        };
        Ok(sentence_spans(&body).into_iter().filter_map(sentence).collect())
    }
}
