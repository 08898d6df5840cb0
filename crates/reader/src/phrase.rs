//! Phrases such as "X agreed to buy Y", which teach a relation with no example pair.

use relflow_core::name_type::NameType;
use relflow_text::{Class, NameRun, Snippet, Tokens};

use crate::skeleton::Skeleton;
use crate::words::SkeletonWord;

/// Opens a phrase that does not state its relation.
const COUNTER: &str = "not:";

/// The most tokens in a phrase.
const LONGEST: usize = 40;

/// A phrase that has been read.
#[derive(Clone, Debug)]
pub struct ParsedPhrase {
    /// Its words.
    pub skeleton: Skeleton,
    /// Whether it is a wording that does not state the relation.
    pub is_counter: bool,
}

/// Checks a phrase, and says what is wrong with it.
///
/// A phrase has X and Y once each. `X:person` gives the usual type of a name, and N stands for any
/// third name. A phrase that opens with `not:` is a wording that does not state the relation.
pub fn check_phrase(text: &str) -> Result<(), String> {
    ParsedPhrase::parse(text).map(drop)
}

impl ParsedPhrase {
    /// Reads `text`. Fails with what is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        let counter = text.trim_start().strip_prefix(COUNTER);
        let tokens = Tokens::of(counter.unwrap_or(text));
        let length = tokens.len();
        if length > LONGEST {
            return Err(format!("a phrase has at most {LONGEST} words"));
        }
        let names = (0..length).filter_map(|at| name_at(&tokens, at).transpose());
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let count = |class| names.iter().filter(|name| name.mask == Some(class)).count();
        let mut skeleton = Skeleton::default();
        let is_read = skeleton.read(&Snippet::with_names(&tokens, 0..length, &names));
        if !is_read || count(Class::X) != 1 || count(Class::Y) != 1 {
            return Err(format!(
                "{text:?} must have X and Y once each, as in \"X agreed to buy Y\""
            ));
        }
        let has_types = skeleton.arguments.iter().all(|argument| argument.name_type.is_some());
        if length == 2 && !has_types {
            return Err(format!("{text:?} needs a word besides X and Y"));
        }
        Ok(Self { skeleton, is_counter: counter.is_some() })
    }

    /// The direction in which it states its relation: 0 if X stands first, and else 1.
    pub fn direction(&self) -> usize {
        usize::from(self.skeleton.is_y_first)
    }

    /// Whether it has a content word. "X of Y" has none, and tells only by its types.
    pub fn is_telling(&self) -> bool {
        self.skeleton.words.iter().any(SkeletonWord::has_meaning)
    }

    /// Whether `sentence` has the words of the phrase, up to words of like meaning.
    pub fn matches(&self, sentence: &Skeleton) -> bool {
        let wanted = &self.skeleton;
        let alike = |(one, other): (&SkeletonWord, &SkeletonWord)| one.group == other.group;
        wanted.path().len() == sentence.path().len()
            && wanted.before().len() <= sentence.before().len()
            && wanted.after().len() <= sentence.after().len()
            && wanted.path().iter().zip(sentence.path()).all(alike)
            && wanted.before().iter().rev().zip(sentence.before().iter().rev()).all(alike)
            && wanted.after().iter().zip(sentence.after()).all(alike)
            && (self.is_telling() || self.fits_types(sentence))
    }

    /// Whether the names of `sentence` have the types that the phrase gives.
    pub fn fits_types(&self, sentence: &Skeleton) -> bool {
        let mut arguments = self.skeleton.arguments.iter().zip(sentence.arguments);
        arguments.all(|(argument, found)| {
            argument.name_type.is_none() || argument.name_type == found.name_type
        })
    }
}

/// The X, Y or N at `at`, with the type that is written after it.
fn name_at(tokens: &Tokens, at: usize) -> Result<Option<NameRun>, String> {
    let mask = match tokens.text(at) {
        _ if !tokens.is_capitalised(at) => return Ok(None),
        "x" => Some(Class::X),
        "y" => Some(Class::Y),
        "n" => None,
        _ => return Ok(None),
    };
    let is_typed =
        tokens.text(at + 1) == ":" && at + 2 < tokens.len() && tokens.is_attached(at + 2);
    if !is_typed {
        let name_type = mask.is_none().then_some(NameType::Other);
        return Ok(Some(NameRun { run: at..at + 1, mask, name_type, is_pronoun: false }));
    }
    let written = tokens.text(at + 2).replace("organization", "organisation");
    match NameType::ALL.into_iter().find(|name_type| name_type.as_str() == written) {
        None => Err(format!("{written:?} is no type: use person, organisation, place or other")),
        name_type => Ok(Some(NameRun { run: at..at + 3, mask, name_type, is_pronoun: false })),
    }
}
