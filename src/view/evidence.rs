//! A pair's evidence over document time.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::View;
use crate::Time;
use crate::document::{Edition, Validity};
use crate::id::{DocumentId, NameId, PairId, TextId};
use crate::text::{Mention, Snippet, Standing};
use crate::time::DAY;

/// One sentence of one version of a document that names both ends of a link.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Sighting {
    /// When the version stands.
    pub validity: Validity,
    /// The document.
    pub document: DocumentId,
    /// The snippet's text.
    pub text: TextId,
    /// The version's place in the log.
    pub version: i64,
    /// Where the sentence starts and ends in the version's body.
    pub span: [u32; 2],
    standing: [u16; 2],
    flipped: u32,
}

impl Sighting {
    /// The sighting of `mention` in `edition`.
    pub fn new(edition: &Edition, mention: &Mention) -> Self {
        Self {
            validity: edition.validity,
            document: edition.document,
            text: TextId::of(&mention.snippet.text),
            version: edition.version,
            span: mention.span,
            standing: mention.standing.map(|standing| standing as u16),
            flipped: mention.snippet.flipped.into(),
        }
    }

    /// How it counts for one order of its link.
    pub fn standing(&self, pair: PairId) -> Standing {
        match self.standing[usize::from(pair.is_reversed())] {
            0 => Standing::Uncounted,
            1 => Standing::Discovered,
            _ => Standing::Watched,
        }
    }

    /// Its snippet for one order of its link, given the snippet's text.
    pub fn snippet(&self, pair: PairId, text: std::sync::Arc<str>) -> Snippet {
        Snippet { text, flipped: (self.flipped == 1) != pair.is_reversed() }
    }
}

/// The two names of a link, and one way to spell each.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Ends {
    /// The names.
    pub names: [NameId; 2],
    /// Their spellings.
    pub spellings: [TextId; 2],
}

/// A snippet for as long as one document held it without a break, through any number of edits.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The pair that was asked for.
    pub pair: PairId,
    /// The snippet, in the order of that pair.
    pub snippet: Snippet,
    /// Its [wording](Snippet::wording).
    pub wording: u64,
    /// When the document first said it.
    pub from: Option<Time>,
    /// Its sighting in the last version that said it.
    pub last: Sighting,
}

/// Which evidence a question is about. The default is what the documents say now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[non_exhaustive]
pub struct Period {
    /// Use only what was first said on or after this date
    #[arg(long, value_name = "DATE")]
    pub since: Option<Time>,
    /// Use what the documents said on this date
    #[arg(long, value_name = "DATE")]
    pub at: Option<Time>,
}

impl Period {
    /// What was first said at or after `since`, and stood at `at`. A plain date as `at` means the
    /// end of that day. Undated evidence belongs to no period that has either bound.
    pub fn new(since: Option<Time>, at: Option<Time>) -> Self {
        Self { since, at }
    }

    /// From `from` up to, but without, `until`.
    pub(crate) fn between(from: Option<Time>, until: Option<Time>) -> Self {
        Self { since: from, at: until.map(|until| Time(until.0 - 1)) }
    }

    /// The period in words, or nothing for the present.
    pub(crate) fn describe(&self) -> String {
        let bounds = [(" since", self.since), (" as of", self.at)];
        bounds
            .iter()
            .filter_map(|(word, time)| Some(format!("{word} {}", time.as_ref()?.date())))
            .collect()
    }

    /// The last instant of the period.
    pub(crate) fn end(&self) -> Option<Time> {
        self.at.map(|at| if at.0 % DAY == 0 { Time(at.0 + DAY - 1) } else { at })
    }

    pub(crate) fn holds(&self, statement: &Statement) -> bool {
        let validity = statement.last.validity;
        let stands = match self.end() {
            None => validity.is_current(),
            Some(end) => {
                statement.from.is_some_and(|from| from <= end)
                    && (validity.is_current() || validity.until() > Some(end))
            }
        };
        stands && statement.from >= self.since
    }
}

impl View {
    /// Everything ever said for `pair`, by time. If nothing was said in its order, what was said
    /// for the reverse is mirrored.
    pub fn statements(&self, pair: PairId) -> Vec<Statement> {
        let counts = |sighting: &Sighting| sighting.standing(pair) != Standing::Uncounted;
        self.evidence.with_row(pair.link(), |sightings, _| {
            let mirror = !sightings.iter().any(|s| counts(s) && s.validity.is_current());
            self.joined(pair, sightings.iter().filter(|sighting| mirror || counts(sighting)))
        })
    }

    /// Everything ever said for `pair` in either order, by time, read in the order of `pair`.
    pub fn history(&self, pair: PairId) -> Vec<Statement> {
        self.evidence.with_row(pair.link(), |sightings, _| self.joined(pair, sightings.iter()))
    }

    /// Joins the sightings of one wording in consecutive versions of one document.
    fn joined<'a>(
        &self,
        pair: PairId,
        sightings: impl Iterator<Item = &'a Sighting>,
    ) -> Vec<Statement> {
        let statement = |&last: &Sighting| {
            let snippet = last.snippet(pair, self.texts.get(last.text).into());
            Statement {
                pair,
                wording: snippet.wording(),
                snippet,
                from: last.validity.from(),
                last,
            }
        };
        let mut all: Vec<_> = sightings.map(statement).collect();
        // An undated version is the current one, so it goes last.
        all.sort_by_key(|s| {
            (s.last.document, s.wording, s.from.is_none(), s.last.validity, s.last.span)
        });
        all.dedup_by(|later, earlier| {
            let (old, new) = (earlier.last.validity, later.last.validity);
            let same =
                (earlier.last.document, earlier.wording) == (later.last.document, later.wording);
            let follows = same && !old.is_current() && old.until() == new.from();
            if follows {
                (earlier.last, earlier.snippet) = (later.last, later.snippet.clone());
            }
            follows || (same && old == new)
        });
        all.sort_by(|a, b| {
            (a.from, &a.snippet, a.last.document).cmp(&(b.from, &b.snippet, b.last.document))
        });
        all
    }
}
