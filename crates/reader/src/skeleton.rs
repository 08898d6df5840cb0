//! The skeleton of a sentence: the words that tell how its two names relate.
//!
//! Tense, articles and stance are left out, so "X is in talks to buy Y" and "X bought Y" have one
//! skeleton. It runs in the order of the text, so it is the same for both orders of the pair.

use relflow_core::id::{NameId, chain};
use relflow_core::name_type::NameType;
use relflow_text::{Class, Snippet, Term};

use crate::words::{Kind, LEXICON, Word};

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
}

/// A sentence, cut down.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skeleton {
    /// The words, with the two names among them.
    pub words: Vec<Word>,
    /// The two mentions of the names that stand closest, in the order of the text.
    pub arguments: [Argument; 2],
    /// Whether Y is the earlier of them.
    pub is_y_first: bool,
}

/// The word that stands for any name of a type, other than the pair's.
pub fn name_word(name_type: Option<NameType>) -> Word {
    Word { stem: chain(Kind::Name as u64, type_code(name_type)), ..Word::any(Kind::Name) }
}

/// A different small number for each type, and for none.
pub fn type_code(name_type: Option<NameType>) -> u64 {
    name_type.map_or(0, |name_type| 1 + name_type as u64)
}

impl Skeleton {
    /// Becomes the skeleton of `snippet`. Returns false if that lacks X or Y.
    pub fn read(&mut self, snippet: &Snippet) -> bool {
        self.words.clear();
        let mut latest: Option<(Argument, Class)> = None;
        let mut closest = usize::MAX;
        let mut follows_apostrophe = false;
        let mut terms = snippet.terms().peekable();
        while let Some(term) = terms.next() {
            if matches!(term.class, Class::X | Class::Y) {
                let argument = Argument {
                    at: self.words.len(),
                    name_type: term.name_type,
                    is_pronoun: term.is_pronoun,
                    is_modifier: terms.peek().is_some_and(continues_noun_phrase),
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
                self.words.push(Word::any(Kind::Argument));
            } else if follows_apostrophe && term.text == "s" {
                self.push(Word::any(Kind::Possessive));
            } else if let Some(word) = word_of(&term) {
                self.push(word);
            }
            follows_apostrophe = matches!(term.text, "'" | "’");
        }
        closest < usize::MAX
    }

    fn push(&mut self, word: Word) {
        match word.kind {
            Kind::Filler => return,
            Kind::Content | Kind::Stance => self.drop_stance(),
            // "$ 2.5 billion" and "4 May 1990" are one number each.
            Kind::Number if self.last_kind() == Kind::Number => return,
            _ => {}
        }
        self.words.push(word);
    }

    /// Drops what leads up to a content word and only tells the stance on it: "in talks to".
    fn drop_stance(&mut self) {
        if self.words.last().is_some_and(|last| last.stem == LEXICON.to) {
            self.words.pop();
        }
        if self.last_kind() == Kind::Stance {
            self.words.pop();
            if let [.., before, last] = self.words[..]
                && last.kind == Kind::Preposition
                && before.kind != Kind::Content
            {
                self.words.pop();
            }
        }
    }

    fn last_kind(&self) -> Kind {
        self.words.last().map_or(Kind::Edge, |word| word.kind)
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
        let head = path.iter().rposition(Word::has_meaning)?;
        let preposition = path[head..].iter().rfind(|word| word.kind == Kind::Preposition);
        Some(chain(path[head].group, preposition.map_or(0, |word| word.stem)))
    }

    /// Identifies the first content word of the path with the prepositions, commas and clauses
    /// around it. "X buys software maker Y" and "X buys Y" have one frame.
    pub fn frame(&self) -> Option<u64> {
        let path = self.path();
        let verb = path.iter().position(Word::has_meaning)?;
        let parts_clause = |word: &&Word| {
            matches!(word.kind, Kind::Preposition | Kind::Comma | Kind::Clause | Kind::Mark)
        };
        let joints = path[verb..].iter().filter(parts_clause);
        let lead = path[..verb]
            .iter()
            .filter(|word| matches!(word.kind, Kind::Name | Kind::Preposition | Kind::Conjunction));
        Some(lead.chain([&path[verb]]).chain(joints).fold(0, |id, word| chain(id, word.group)))
    }

    /// Whether the second name ends its noun phrase, unlike in "Y's plant" and "Y software".
    pub fn ends_phrase(&self) -> bool {
        let is_owner = self.after().first().is_some_and(|word| word.kind == Kind::Possessive);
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
    pub fn before(&self) -> &[Word] {
        &self.words[..self.arguments[0].at]
    }

    /// The words between the names.
    pub fn between(&self) -> &[Word] {
        &self.words[self.arguments[0].at + 1..self.arguments[1].at]
    }

    /// The words after the second name.
    pub fn after(&self) -> &[Word] {
        &self.words[self.arguments[1].at + 1..]
    }

    /// The words between the names, without the names that are only listed with one of them:
    /// "X born in N , Y" gives "born in".
    pub fn path(&self) -> &[Word] {
        let joins = |word: &Word| matches!(word.kind, Kind::Comma | Kind::Conjunction);
        let mut path = self.between();
        while let [rest @ .., name, joint] = path
            && name.kind == Kind::Name
            && joins(joint)
            && !rest.is_empty()
        {
            path = rest;
        }
        while let [joint, name, rest @ ..] = path
            && name.kind == Kind::Name
            && joins(joint)
            && !rest.is_empty()
        {
            path = rest;
        }
        path
    }
}

fn continues_noun_phrase(next: &Term<'_>) -> bool {
    let kind = word_of(next).map(|word| word.kind);
    matches!(kind, Some(Kind::Content | Kind::Name | Kind::Hyphen))
}

/// What a term other than X and Y adds to a skeleton.
fn word_of(term: &Term<'_>) -> Option<Word> {
    if term.name_type.is_some() {
        return (!term.continues_name).then(|| name_word(term.name_type));
    }
    match (term.class, term.text) {
        (Class::Number, _) | (Class::Mark, "$" | "€" | "£" | "%") => {
            Some(Word::any(Kind::Number))
        }
        (Class::Mark, ",") => Some(Word::any(Kind::Comma)),
        (Class::Mark, "-") => Some(Word::any(Kind::Hyphen)),
        (Class::Mark, "&") => Some(Word::any(Kind::Conjunction)),
        (Class::Mark, "'" | "’" | "‘" | "\"" | "“" | "”" | "`" | "." | "®" | "™") => {
            None
        }
        (Class::Mark, _) => Some(Word { stem: term.hash, group: term.hash, kind: Kind::Mark }),
        _ => Some(LEXICON.word(term.text, term.hash)),
    }
}
