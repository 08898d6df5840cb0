//! What a pronoun could stand for in one sentence.
//!
//! The lists are bounded, so looking through them costs a constant for each pronoun.

use crate::people::Gender;

/// A sentence that names more things than this leaves every pronoun unclear.
const MOST_CANDIDATES: usize = 16;

/// Somebody or something that a pronoun could stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// The thing at this place.
    Named(usize),
    /// A person without a name, such as "a spokesman".
    Unnamed(Option<Gender>),
}

/// The referents of one sentence, each once.
#[derive(Default)]
pub struct Candidates {
    /// All of them.
    pub all: Vec<Referent>,
    /// Those that are the subject of a verb.
    pub subjects: Vec<Referent>,
}

impl Candidates {
    /// Notes a mention of `referent`.
    pub fn add(&mut self, referent: Referent, is_subject: bool) {
        if self.all.len() < MOST_CANDIDATES && !self.all.contains(&referent) {
            self.all.push(referent);
        }
        if is_subject && self.subjects.len() < MOST_CANDIDATES && !self.subjects.contains(&referent)
        {
            self.subjects.push(referent);
        }
    }

    /// Forgets them all.
    pub fn clear(&mut self) {
        self.all.clear();
        self.subjects.clear();
    }
}

/// How many of some referents fit a pronoun.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fitting {
    /// Not one.
    None,
    /// Only the thing at this place.
    One(usize),
    /// Several, or one without a name.
    Unclear,
}

impl Fitting {
    /// How many of `referents` fit.
    pub fn among(referents: &[Referent], fits: impl Fn(Referent) -> bool) -> Self {
        let mut fitting = referents.iter().copied().filter(|&referent| fits(referent));
        match (fitting.next(), fitting.next()) {
            _ if referents.len() == MOST_CANDIDATES => Self::Unclear,
            (None, _) => Self::None,
            (Some(Referent::Named(thing)), None) => Self::One(thing),
            _ => Self::Unclear,
        }
    }

    /// The place of the thing, if exactly one fits.
    pub fn thing(self) -> Option<usize> {
        if let Self::One(thing) = self { Some(thing) } else { None }
    }
}
