//! Phrases such as "X agreed to buy Y", which teach a relation with no example pair.

use relflow_core::name_type::NameType;
use relflow_reading::{PairReading, SentenceReader};
use relflow_text::{Class, Mark, MarkedSentence, NameRun, Reference, Snippet, Tokens};

use crate::context::Context;

/// Opens a phrase that does not state its relation.
const COUNTER: &str = "not:";

/// The most tokens in a phrase.
const LONGEST: usize = 40;

/// A phrase that has been read.
#[derive(Clone, Debug)]
pub struct ParsedPhrase {
    /// Its words and its reading.
    pub context: Context,
    /// Whether it is a wording that does not state the relation.
    pub is_counter: bool,
    /// The text of each of its words.
    pub texts: Vec<String>,
}

/// Checks a phrase, and says what is wrong with it.
///
/// A phrase has X and Y once each. `X:person` gives the usual type of a name, and N stands for any
/// third name. A phrase that opens with `not:` is a wording that does not state the relation.
pub fn check_phrase(text: &str) -> Result<(), String> {
    ParsedPhrase::parse(text, |_| PairReading::default()).map(drop)
}

impl ParsedPhrase {
    /// The phrase in `text` with its reading, unless something is wrong with it.
    pub fn read(text: &str, reader: &SentenceReader) -> Option<Self> {
        Self::parse(text, |sentence| reader.read_pairs(sentence).remove(0)).ok()
    }

    fn parse(
        text: &str,
        read: impl FnOnce(&MarkedSentence) -> PairReading,
    ) -> Result<Self, String> {
        let counter = text.trim_start().strip_prefix(COUNTER);
        let words = counter.unwrap_or(text);
        let tokens = Tokens::of(words);
        let length = tokens.len();
        if length > LONGEST {
            return Err(format!("a phrase has at most {LONGEST} words"));
        }
        let names = (0..length).filter_map(|at| name_at(&tokens, at).transpose());
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let count = |class| names.iter().filter(|name| name.mask == Some(class)).count();
        let has_both_once = count(Class::X) == 1 && count(Class::Y) == 1;
        let snippet = Snippet::with_names(&tokens, 0..length, &names);
        let context = has_both_once
            .then(|| Context::of(&snippet, read(&marked(words, &tokens, &names))))
            .flatten()
            .ok_or_else(|| {
                format!("{text:?} must have X and Y once each, as in \"X agreed to buy Y\"")
            })?;
        // Names with types have more tokens, and tell something by those.
        if length == 2 {
            return Err(format!("{text:?} needs a word besides X and Y"));
        }
        let terms = snippet.terms().filter(|term| !term.continues_name);
        let texts = terms.map(|term| term.text.into()).collect();
        Ok(Self { context, is_counter: counter.is_some(), texts })
    }

    /// The direction in which it states its relation: 0 if X stands first, and else 1.
    pub fn direction(&self) -> usize {
        usize::from(self.context.is_y_first)
    }
}

/// The phrase in `text` as a sentence, whose `names` have their types and no words.
fn marked(text: &str, tokens: &Tokens, names: &[NameRun]) -> MarkedSentence {
    let mark = |(thing, name): (usize, &NameRun)| {
        let bytes = tokens.source(&name.run);
        // A bare N may be a name of any type.
        let name_type = name.name_type.filter(|_| name.run.len() > 1);
        Mark {
            span: bytes.start..bytes.start,
            end: bytes.end,
            thing,
            reference: Reference::Name(name_type),
        }
    };
    let of_pair: Vec<_> = (0..names.len()).filter(|&place| names[place].mask.is_some()).collect();
    MarkedSentence {
        text: text.into(),
        marks: names.iter().enumerate().map(mark).collect(),
        pairs: of_pair.as_chunks().0.into(),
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
