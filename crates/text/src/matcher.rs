//! A watchlist and its corrections, prepared for reading documents and answering questions.
//!
//! Both resolve spellings here, so a question finds what a document gave.

use std::ops::Range;

use relflow_core::id::{NameId, PairId};
use relflow_core::name_type::NameType;
use rustc_hash::FxHashSet;

use crate::correction::{Correction, CorrectionError, Corrections};
use crate::directory::Directory;
use crate::folding::{SpellingKeys, folded_id, spelling_tokens};
use crate::markup::Plain;
use crate::name::{Name, case_fits, name_id};
use crate::phrases::{PhraseMatch, Phrases, Role, korean_stems, longest_first};
use crate::token::{Token, Tokens, word_key};
use crate::watchlist::{Entity, Watchlist};

/// A watchlist and its corrections, prepared for searching.
#[derive(Default)]
pub struct Matcher {
    pub(crate) directory: Directory,
    phrases: Phrases,
    pairs: FxHashSet<PairId>,
    watchlist: Watchlist,
    corrections: Corrections,
    /// Whether a scan leaves out its [sentences](crate::Scan::sentences), since nothing will read them.
    pub skips_sentences: bool,
}

impl Matcher {
    /// Prepares `watchlist`, with no corrections.
    pub fn new(watchlist: Watchlist) -> Self {
        Self::with_corrections(watchlist, Corrections::default())
    }

    /// Prepares `watchlist` and `corrections`.
    pub fn with_corrections(watchlist: Watchlist, corrections: Corrections) -> Self {
        let directory = Directory::new(&watchlist, &corrections);
        let mut phrases = Phrases::default();
        for entity in &watchlist.entities {
            for spelling in entity.spellings() {
                phrases.insert(spelling, directory.name(spelling), Some(Role::Entity));
            }
            for phrase in &entity.exclude {
                phrases.insert(phrase, directory.name(&entity.name), None);
            }
        }
        let mut pairs = FxHashSet::default();
        for (a, b) in &watchlist.pairs {
            let names = directory.names([a, b]);
            pairs.insert(PairId::new(names[0].id, names[1].id));
            for (spelling, name) in [a, b].into_iter().zip(names) {
                if directory.place(name_id(spelling)).is_none() {
                    phrases.insert(spelling, name, Some(Role::Paired));
                }
            }
        }
        Self { directory, phrases, pairs, watchlist, corrections, skips_sentences: false }
    }

    /// The watchlist that this was made from.
    pub fn watchlist(&self) -> &Watchlist {
        &self.watchlist
    }

    /// The corrections that this was made from.
    pub fn corrections(&self) -> &Corrections {
        &self.corrections
    }

    /// What `spelling` names: a watched thing, what a correction makes of it, or else the
    /// discovered name that it folds to.
    pub fn name(&self, spelling: &str) -> Name {
        self.directory.name(spelling)
    }

    /// What the halves of a pair name. Two spellings that only fold alike, such as "Acme Inc" and
    /// "Acme Corp", stay two. They are one only if aliases or a merge say so.
    pub fn names(&self, a: &str, b: &str) -> [Name; 2] {
        self.directory.names([a, b])
    }

    /// The pair that two spellings [name](Self::names).
    pub fn pair(&self, a: &str, b: &str) -> PairId {
        let [a, b] = self.names(a, b);
        PairId::new(a.id, b.id)
    }

    /// The watched thing with this name or alias.
    pub fn entity(&self, id: NameId) -> Option<&Entity> {
        self.watchlist.entities.get(self.directory.place(id)?)
    }

    /// The type that the watchlist or a correction gives to a name.
    pub fn name_type(&self, id: NameId) -> Option<NameType> {
        self.directory.name_type(id)
    }

    /// Whether a person chose the name `id`, by watching, merging or splitting it.
    pub fn is_chosen(&self, id: NameId) -> bool {
        self.directory.is_chosen(id)
    }

    /// What the watchlist or a merge makes of the discovered name `id`.
    pub fn merged(&self, id: NameId) -> NameId {
        self.directory.merged(id)
    }

    /// The identifiers that corrections give to a name.
    pub fn identifiers(&self, id: NameId) -> &[String] {
        self.directory.identifiers(id)
    }

    /// Whether a correction says that this is no name.
    pub fn is_ignored(&self, id: NameId) -> bool {
        self.directory.is_ignored(id)
    }

    /// Whether a split says that these two are different things.
    pub fn are_split(&self, one: NameId, other: NameId) -> bool {
        self.directory.are_apart(one, other)
    }

    /// Whether this ordered pair is listed.
    pub fn lists(&self, pair: PairId) -> bool {
        self.pairs.contains(&pair)
    }

    /// Fails if the watchlist contradicts `correction`, which would then have no effect.
    pub fn check(&self, correction: &Correction) -> Result<(), CorrectionError> {
        let id = |spelling: &str| self.name(spelling).id;
        let watched = match correction {
            Correction::Merge { keep, other } => {
                let are_listed = [keep, other].iter().all(|one| self.directory.is_listed(id(one)));
                (are_listed && id(keep) != id(other)).then_some(other)
            }
            Correction::Split { name, alias } => {
                let is_alias = self.entity(name_id(alias)).is_some() && id(name) == id(alias);
                is_alias.then_some(alias)
            }
            Correction::Ignore { name } => self.entity(id(name)).map(|_| name),
            Correction::Identify { .. } => None,
            Correction::Type { name, name_type } => {
                let listed = self.entity(id(name)).and_then(|entity| entity.name_type);
                listed.filter(|listed| listed != name_type).map(|_| name)
            }
        };
        watched.map_or(Ok(()), |name| Err(CorrectionError::Watched(name.clone())))
    }

    /// Whether `other` knows anything else of the thing that `spelling` names, or of who chose its name.
    pub(crate) fn differs_on(&self, other: &Self, spelling: &str) -> bool {
        let keys = SpellingKeys::of(spelling);
        let [ours, theirs] = [self, other].map(|matcher| {
            let chosen = matcher.directory.chosen(keys);
            let id = chosen.map_or(keys.folded, |name| name.id);
            (chosen, matcher.name_type(id), matcher.is_ignored(id))
        });
        ours != theirs
    }

    /// Every occurrence of a listed name outside its exclusions, by position. They may overlap.
    pub fn candidates(&self, tokens: &Tokens) -> Vec<PhraseMatch> {
        self.phrases.find(tokens)
    }

    /// The bytes of `text` that spell `name` or one of its aliases: in the right case, if any do.
    pub fn places(&self, text: &str, name: &Name) -> Vec<Range<usize>> {
        let plain = Plain::of(text);
        let tokens = Tokens::of(&plain.text);
        let aliases = self.entity(name.id).into_iter().flat_map(|entity| &entity.aliases);
        let mut in_right_case = Vec::new();
        let mut in_other_case = Vec::new();
        for listed in aliases.map(String::as_str).chain([&*name.spelling]).map(spelling_tokens) {
            for (run, particle) in loose_runs(&tokens, &listed) {
                let bytes = tokens.source(&run);
                let place = plain.source(bytes.start..bytes.end - usize::from(particle));
                if case_fits(&listed, &tokens[run]) {
                    in_right_case.push(place);
                } else {
                    in_other_case.push(place);
                }
            }
        }
        if in_right_case.is_empty() { in_other_case } else { in_right_case }
    }

    /// The watched names in `text`, as they are spelled on the watchlist.
    pub fn spellings_in(&self, text: &str) -> impl Iterator<Item = NameId> + use<> {
        let tokens = Tokens::of(&Plain::of(text).text);
        longest_first(self.candidates(&tokens)).into_iter().map(|found| found.spelling)
    }
}

/// The names that are touched as other corrections turn `old` into `new`.
///
/// A document reads differently under the two only if its [`Scan`](crate::Scan) under `old` has one
/// of these among its [keys](crate::Scan::keys).
pub fn corrected_keys(old: &Matcher, new: &Matcher) -> Vec<NameId> {
    let [before, after] =
        [old, new].map(|matcher| FxHashSet::from_iter(matcher.corrections.iter()));
    let mut keys = Vec::new();
    for &correction in before.union(&after) {
        let is_changed = before.contains(correction) != after.contains(correction)
            && !matches!(correction, Correction::Identify { .. });
        for spelling in correction.spellings() {
            // Corrections build on each other: a merge may name a spelling that another splits off.
            if is_changed || old.differs_on(new, spelling) {
                keys.extend([folded_id(spelling), old.name(spelling).id, new.name(spelling).id]);
            }
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The runs of `tokens` that spell `listed` whatever the accents, each with the bytes of the
/// Korean particle at its end.
pub fn loose_runs(tokens: &Tokens, listed: &[Token]) -> Vec<(Range<usize>, u8)> {
    let Some((last, first_ones)) = listed.split_last() else { return Vec::new() };
    let may_be_korean = !tokens.are_ascii();
    let mut runs = Vec::new();
    for (start, written) in tokens.windows(listed.len()).enumerate() {
        if !first_ones.iter().zip(written).all(|(one, other)| one.key == other.key) {
            continue;
        }
        let end = start + listed.len();
        if tokens[end - 1].key == last.key {
            runs.push((start..end, 0));
        } else if may_be_korean {
            let stems = korean_stems(tokens.text(end - 1));
            let fitting = stems.filter(|(stem, _)| word_key(stem) == last.key);
            runs.extend(fitting.map(|(_, particle)| (start..end, particle)));
        }
    }
    runs
}
