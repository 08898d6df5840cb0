//! The skeleton of a sentence: the words that tell how its two names relate.
//!
//! Tense, articles and stance are left out, so "X is in talks to buy Y" and "X bought Y" have one
//! skeleton. It runs in the order of the text, so it is the same for both orders of the pair.

use relflow_core::id::{NameId, chain};
use relflow_core::name_type::NameType;
use relflow_text::{Class, Snippet};

use crate::trim;
use crate::words::{LEXICON, SkeletonWord, WordClass};

/// One of the pair's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Argument {
    /// Its place among the words.
    pub at: usize,
    /// Its type, if that is known.
    pub name_type: Option<NameType>,
    /// Whether a pronoun stands for it.
    pub is_pronoun: bool,
    /// Whether a content word or a hyphen follows at once, as in "Y software" and "Y-based".
    pub is_modifier: bool,
    /// Whether it follows a verb at once.
    pub is_object: bool,
}

/// A sentence, cut down.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skeleton {
    /// The words, with the two names among them.
    pub words: Vec<SkeletonWord>,
    /// The two mentions of the names that stand closest, in the order of the text.
    pub arguments: [Argument; 2],
    /// Whether Y is the earlier of them.
    pub is_y_first: bool,
    /// How many of the words between the names come before the path, and how many after it.
    pub off_path: [usize; 2],
}

impl Skeleton {
    /// Becomes the skeleton of `snippet`. Returns false if that lacks X or Y.
    pub fn read(&mut self, snippet: &Snippet) -> bool {
        self.words.clear();
        let mut latest: Option<(Argument, Class)> = None;
        let mut closest = usize::MAX;
        let mut previous = ["", ""];
        let mut terms = snippet.terms().peekable();
        while let Some(term) = terms.next() {
            if matches!(term.class, Class::X | Class::Y) {
                let argument = Argument {
                    at: self.words.len(),
                    name_type: term.name_type,
                    is_pronoun: term.is_pronoun,
                    is_modifier: terms.peek().is_some_and(trim::continues_noun_phrase),
                    is_object: trim::takes_object(previous),
                };
                if let Some((earlier, class)) = latest
                    && class != term.class
                    && argument.at - earlier.at < closest
                {
                    closest = argument.at - earlier.at;
                    self.arguments = [earlier, argument];
                    self.is_y_first = class == Class::Y;
                }
                latest = Some((argument, term.class));
                self.words.push(SkeletonWord::any(WordClass::Argument));
            } else {
                trim::append(&mut self.words, &term, previous[1]);
            }
            previous = [previous[1], term.text];
        }
        if closest == usize::MAX {
            return false;
        }
        self.off_path = off_path(self.between());
        true
    }

    /// The names of X and Y, in the order of the text.
    pub fn in_text_order(&self, [x, y]: [NameId; 2]) -> [NameId; 2] {
        if self.is_y_first { [y, x] } else { [x, y] }
    }

    /// Identifies the path, up to words of like meaning.
    pub fn wording(&self) -> u64 {
        self.path().iter().fold(0, |id, word| chain(id, word.group))
    }

    /// Identifies the last content word of the path with the preposition that follows it, whatever
    /// stands between them.
    pub fn head(&self) -> Option<u64> {
        let path = self.path();
        let head = path.iter().rposition(SkeletonWord::has_meaning)?;
        let preposition = path[head..].iter().rfind(|word| word.kind == WordClass::Preposition);
        Some(chain(path[head].group, preposition.map_or(0, |word| word.stem)))
    }

    /// Identifies the first content word of the path with the prepositions, commas and clauses
    /// around it. "X buys software maker Y" and "X buys Y" have one frame.
    pub fn frame(&self) -> Option<u64> {
        let path = self.path();
        let verb = path.iter().position(SkeletonWord::has_meaning)?;
        let parts_clause = |word: &&SkeletonWord| {
            matches!(
                word.kind,
                WordClass::Preposition | WordClass::Comma | WordClass::Clause | WordClass::Mark
            )
        };
        let joints = path[verb..].iter().filter(parts_clause);
        let lead = path[..verb].iter().filter(|word| {
            matches!(word.kind, WordClass::Name | WordClass::Preposition | WordClass::Conjunction)
        });
        Some(lead.chain([&path[verb]]).chain(joints).fold(0, |id, word| chain(id, word.group)))
    }

    /// Whether the second name ends its noun phrase, unlike in "Y's plant" and "Y software".
    pub fn ends_phrase(&self) -> bool {
        let is_owner = self.after().first().is_some_and(|word| word.kind == WordClass::Possessive);
        !is_owner && !self.arguments[1].is_modifier
    }

    /// These words in the place of the names of `host` and of what stands between them.
    ///
    /// A bare phrase differs from real sentences in having nothing around it, and a model would
    /// learn that difference.
    pub fn set_in(&self, host: &Self) -> Self {
        let before = if self.before().is_empty() { host.before() } else { &[] };
        let after = if self.after().is_empty() { host.after() } else { &[] };
        let mut arguments = self.arguments;
        for (argument, hosted) in arguments.iter_mut().zip(host.arguments) {
            argument.at += before.len();
            argument.name_type = hosted.name_type;
        }
        Self { words: [before, &self.words, after].concat(), arguments, ..*self }
    }

    /// The same sentence with made-up content words, which differ from `draw` to `draw`.
    ///
    /// As a negative it shows that "X buys Y" states its relation by "buys", and not by its shape.
    pub fn decoy(&self, draw: u64) -> Self {
        let mut decoy = self.clone();
        for word in decoy.words.iter_mut().filter(|word| word.has_meaning()) {
            word.stem = chain(word.stem, draw);
            word.group = word.stem;
        }
        decoy
    }

    /// The words before the first name.
    pub fn before(&self) -> &[SkeletonWord] {
        &self.words[..self.arguments[0].at]
    }

    /// The words between the names.
    pub fn between(&self) -> &[SkeletonWord] {
        &self.words[self.arguments[0].at + 1..self.arguments[1].at]
    }

    /// The words after the second name.
    pub fn after(&self) -> &[SkeletonWord] {
        &self.words[self.arguments[1].at + 1..]
    }

    /// The words between the names that bear on both of them.
    pub fn path(&self) -> &[SkeletonWord] {
        let between = self.between();
        &between[self.off_path[0]..between.len() - self.off_path[1]]
    }
}

/// How many words at each end of `between` belong to one name alone: an aside on the first, and
/// the names that are listed with either. "X, a poet, was born in N, Y" leaves "born in".
fn off_path(between: &[SkeletonWord]) -> [usize; 2] {
    let is_listed = |name: &SkeletonWord, joint: &SkeletonWord| {
        name.kind == WordClass::Name
            && matches!(joint.kind, WordClass::Comma | WordClass::Conjunction)
    };
    let mut path = between;
    while let [rest @ .., name, joint] = path
        && is_listed(name, joint)
        && !rest.is_empty()
    {
        path = rest;
    }
    let end = path.len();
    while let [joint, name, rest @ ..] = path
        && is_listed(name, joint)
        && !rest.is_empty()
    {
        path = rest;
    }
    while let Some(rest) = after_aside(path) {
        path = rest;
    }
    [end - path.len(), between.len() - end]
}

/// What follows the aside in commas or in brackets that opens `words`, if there are both.
fn after_aside(words: &[SkeletonWord]) -> Option<&[SkeletonWord]> {
    let first = words.first()?;
    let end = if first.kind == WordClass::Comma {
        1 + words[1..].iter().position(|word| *word == SkeletonWord::COMMA_BEFORE_VERB)?
    } else if first.stem == LEXICON.brackets[0] {
        words.iter().position(|word| word.stem == LEXICON.brackets[1])?
    } else {
        return None;
    };
    Some(&words[end + 1..]).filter(|rest| !rest.is_empty())
}
