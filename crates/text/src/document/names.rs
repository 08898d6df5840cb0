//! The things that one document names, and the places where it names them.
//!
//! Occurrences are by position and never overlap. Each belongs to one thing, and a thing may be
//! joined to another, whose name and type it then takes.

use std::ops::Range;
use std::sync::Arc;

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use rustc_hash::FxHashMap;

use super::spans::{Tagged, suffixed_end};
use crate::countries::Country;
use crate::folding::{SpellingKeys, core, is_possessive, words};
use crate::legal_forms::LegalFamily;
use crate::lexicon::{COMMON_FIRST_WORDS, DESCRIPTORS, SUFFIXES, TITLES};
use crate::marked::Form;
use crate::matcher::Matcher;
use crate::name::{Name, tokens_id};
use crate::people::{Gender, spells_nationality};
use crate::phrases::PhraseMatch;
use crate::token::{Case, Tokens};

/// What "Mr" before a name or "Inc" after it counts for, where a finder's guess counts 1 or 2.
const SURE_VOTE: u32 = 4;

/// The most steps from a short form to its full name, which bounds the work of following them.
const LONGEST_CHAIN: usize = 8;

/// One place that names a thing.
#[derive(Clone, Debug)]
pub struct Occurrence {
    /// Its tokens, with any legal suffix.
    pub run: Range<usize>,
    /// Where it ends for a snippet, which masks a ticker or an acronym in brackets along with it.
    pub mask_end: usize,
    /// Its sentence's place in the document.
    pub sentence: usize,
    /// The place of its thing, before any joining.
    pub thing: usize,
    /// The folded key of what is written.
    pub written: NameId,
    /// What sort of words it is.
    pub form: Form,
    /// The token of the ticker's symbol after it.
    pub ticker: Option<usize>,
    /// Whether it stands in brackets within the mask of the occurrence before it.
    pub is_aside: bool,
    /// Whether it was matched as a listed spelling.
    pub is_listed: bool,
    /// The first token of the list that it is an item of.
    pub list: Option<usize>,
}

impl Occurrence {
    /// A name of which nothing else is known yet.
    pub fn new(run: Range<usize>, sentence: usize, thing: usize, written: NameId) -> Self {
        Self {
            mask_end: run.end,
            run,
            sentence,
            thing,
            written,
            form: Form::Name,
            ticker: None,
            is_aside: false,
            is_listed: false,
            list: None,
        }
    }
}

/// Something that the document names.
pub struct Thing {
    /// Its identifier and display form.
    pub name: Name,
    /// Whether a person chose the name, which no rule then changes.
    pub is_chosen: bool,
    /// Whether it is spelled as an adjective such as "South Korean".
    pub is_nationality: bool,
    /// The type that a person gave it.
    pub stated_type: Option<NameType>,
    /// The weight of the evidence for each type.
    pub votes: [u32; 4],
    /// Which pronouns it takes, if that is known.
    pub gender: Option<Gender>,
    /// The places of its occurrences, until anaphors are added.
    pub occurrences: Vec<usize>,
    /// The thing that this is a short form of.
    joined: Option<usize>,
    /// The most steps from any short form to this.
    height: usize,
    /// Whether the display form is from a text in capitals, and so gives way to any other.
    is_in_capitals: bool,
}

impl Thing {
    /// Its type, unless nothing tells it.
    pub fn known_type(&self) -> Option<NameType> {
        let voted = NameType::ALL.into_iter().rev().max_by_key(|&one| self.votes[one as usize]);
        self.stated_type.or(voted.filter(|&one| self.votes[one as usize] > 0))
    }

    /// Its type.
    pub fn name_type(&self) -> NameType {
        self.known_type().unwrap_or(NameType::Other)
    }
}

/// The things and occurrences of one document.
pub struct DocumentNames<'a> {
    /// The document's text without markup.
    pub text: &'a str,
    /// Its tokens.
    pub tokens: &'a Tokens,
    /// Its sentences.
    pub sentences: &'a [Range<usize>],
    /// What is watched and corrected.
    pub matcher: &'a Matcher,
    /// The things, in the order of their first occurrence.
    pub things: Vec<Thing>,
    /// The occurrences.
    pub occurrences: Vec<Occurrence>,
    places: FxHashMap<NameId, usize>,
    /// For each folded key that the document gives legal forms of both families, the latest.
    namesakes: FxHashMap<NameId, LegalFamily>,
}

impl<'a> DocumentNames<'a> {
    /// Gathers the `listed` names, and the `tagged` ones that overlap none of those. Both are by
    /// position.
    pub fn new(
        text: &'a str,
        tokens: &'a Tokens,
        sentences: &'a [Range<usize>],
        matcher: &'a Matcher,
        listed: &[PhraseMatch],
        tagged: &[Tagged],
    ) -> Self {
        let mut names = Self {
            text,
            tokens,
            sentences,
            matcher,
            things: Vec::new(),
            occurrences: Vec::with_capacity(listed.len() + tagged.len()),
            places: FxHashMap::default(),
            namesakes: namesakes(tokens, tagged),
        };
        let mut tagged = tagged.iter().peekable();
        let mut listed_end = 0;
        for found in listed {
            while let Some(name) = tagged.next_if(|name| name.run.end <= found.run.start) {
                if name.run.start >= listed_end {
                    names.add_tagged(name);
                }
            }
            let guess = tagged.peek().and_then(|name| type_within(tokens, name, &found.run));
            names.add_listed(found, guess);
            listed_end = found.run.end;
        }
        for name in tagged.filter(|name| name.run.start >= listed_end) {
            names.add_tagged(name);
        }
        names.extend_listed();
        names
    }

    fn add_listed(&mut self, found: &PhraseMatch, guess: Option<NameType>) {
        let thing = self.thing_for(found.name.id, || found.name.spelling.clone());
        if !self.things[thing].is_chosen {
            self.things[thing].name = found.name.clone();
            self.things[thing].is_chosen = true;
        }
        let written = SpellingKeys::of_run(self.tokens, found.run.clone()).folded;
        self.add_occurrence(thing, found.run.clone(), written, guess).is_listed = true;
    }

    fn add_tagged(&mut self, tagged: &Tagged) {
        let Self { text, tokens, matcher, .. } = *self;
        let core = core(tokens, tagged.run.clone());
        // A watched name that was not matched here was excluded, or is in the wrong case.
        if matcher.entity(tokens_id(&tokens[core.clone()])).is_some() {
            return;
        }
        let keys = SpellingKeys::of_run(tokens, tagged.run.clone());
        let chosen = matcher.directory.chosen(keys);
        let is_in_capitals = tokens[core.clone()].iter().all(|token| {
            token.case == Case::Upper || usize::from(token.capitals) == token.source.len()
        });
        let namesake = self.namesakes.get_mut(&keys.folded).map(|latest| {
            *latest = LegalFamily::of_run(tokens, &tagged.run).or(*latest);
            latest.apart(keys.folded)
        });
        let shown = || match (chosen, namesake) {
            (Some(name), _) => name.spelling.clone(),
            (None, Some(_)) => display_form(text, tokens, &tagged.run, tagged.run.clone()),
            (None, None) => display_form(text, tokens, &tagged.run, core.clone()),
        };
        let known = self.things.len();
        let id = chosen.map(|name| name.id).or(namesake).unwrap_or(keys.folded);
        let place = self.thing_for(id, shown);
        let thing = &mut self.things[place];
        if place == known {
            thing.is_chosen = chosen.is_some();
            thing.is_in_capitals = is_in_capitals;
            let own_words = words(tokens, tagged.run.clone()).map(|word| tokens.text(word.at));
            thing.is_nationality = spells_nationality(own_words);
        } else if thing.is_in_capitals && !is_in_capitals && !thing.is_chosen {
            thing.name.spelling = shown();
            thing.is_in_capitals = false;
        }
        self.add_occurrence(place, tagged.run.clone(), keys.folded, tagged.name_type);
    }

    /// The place of the thing with this identifier, which is added if it is new.
    fn thing_for(&mut self, id: NameId, spelling: impl FnOnce() -> Arc<str>) -> usize {
        *self.places.entry(id).or_insert_with(|| {
            self.things.push(Thing {
                name: Name { id, spelling: spelling() },
                is_chosen: false,
                is_nationality: false,
                stated_type: self.matcher.name_type(id),
                votes: [0; 4],
                gender: None,
                occurrences: Vec::new(),
                joined: None,
                height: 0,
                is_in_capitals: false,
            });
            self.things.len() - 1
        })
    }

    fn add_occurrence(
        &mut self,
        place: usize,
        run: Range<usize>,
        written: NameId,
        guess: Option<NameType>,
    ) -> &mut Occurrence {
        let tokens = self.tokens;
        let thing = &mut self.things[place];
        thing.occurrences.push(self.occurrences.len());
        if let Some(guess) = guess {
            // A finder knows a full name better than one word of it.
            thing.votes[guess as usize] += if run.len() > 1 { 2 } else { 1 };
            if TITLES.has(title_before(tokens, run.start)) {
                thing.votes[NameType::Person as usize] += SURE_VOTE;
            }
            if run.clone().skip(1).any(|at| SUFFIXES.has(tokens.text(at))) {
                thing.votes[NameType::Organisation as usize] += SURE_VOTE;
            }
            let by_title = Gender::of_noun(title_before(tokens, run.start));
            let by_name = || Gender::of_given_name(tokens.text(run.start));
            thing.gender = thing.gender.or(by_title).or_else(by_name);
        }
        let sentence = self.sentences.partition_point(|sentence| sentence.end <= run.start);
        self.occurrences.push_mut(Occurrence::new(run, sentence, place, written))
    }

    /// Makes the occurrence at `place`, which has this `form`, a mention of `country`.
    pub fn give_to_country(&mut self, place: usize, country: &Country, form: Form) {
        let name = self.matcher.name(country.name);
        let named = self.thing_for(name.id, || name.spelling);
        let country = self.root(named);
        // In this document "Jordan" is short for a person or a company.
        if country != named && self.things[country].name_type() != NameType::Place {
            return;
        }
        self.things[country].votes[NameType::Place as usize] += SURE_VOTE;
        self.occurrences[place].thing = country;
        self.occurrences[place].form = form;
    }

    /// Lets the span of each listed name take in its legal suffix.
    fn extend_listed(&mut self) {
        for place in 0..self.occurrences.len() {
            let limit = self.limit_after(place);
            let occurrence = &mut self.occurrences[place];
            if occurrence.is_listed {
                let name_type = self.things[occurrence.thing].known_type();
                occurrence.run.end =
                    suffixed_end(self.tokens, occurrence.run.end, limit, name_type);
            }
        }
    }

    /// Where the next occurrence starts, or the sentence ends.
    pub fn limit_after(&self, place: usize) -> usize {
        let end = self.sentences[self.occurrences[place].sentence].end;
        self.occurrences.get(place + 1).map_or(end, |next| next.run.start.min(end))
    }

    /// The place of the thing whose name the thing at `place` takes.
    pub fn root(&self, mut place: usize) -> usize {
        while let Some(joined) = self.things[place].joined {
            place = joined;
        }
        place
    }

    /// The thing that `occurrence` names.
    pub fn thing_of(&self, occurrence: &Occurrence) -> &Thing {
        &self.things[self.root(occurrence.thing)]
    }

    /// Makes the thing at `short` take the name of the one at `full`, unless a person has decided
    /// otherwise. Says whether the two are one afterwards.
    pub fn join(&mut self, short: usize, full: usize) -> bool {
        let root = self.root(full);
        if self.root(short) == root {
            return true;
        }
        let id = |place: usize| self.things[place].name.id;
        let is_split =
            [full, root].iter().any(|&other| self.matcher.are_split(id(short), id(other)));
        let shortened = &self.things[short];
        if is_split
            || shortened.is_chosen
            || shortened.joined.is_some()
            || shortened.height >= LONGEST_CHAIN
        {
            return false;
        }
        let Thing { votes, gender, height, .. } = *shortened;
        self.things[short].joined = Some(root);
        let root = &mut self.things[root];
        root.height = root.height.max(height + 1);
        root.gender = root.gender.or(gender);
        for (sum, more) in root.votes.iter_mut().zip(votes) {
            *sum += more;
        }
        true
    }

    /// Joins two spellings of the same full name. The shorter gives way, unless it was chosen.
    pub fn equate(&mut self, short: usize, full: usize) -> bool {
        if self.things[short].is_chosen { self.join(full, short) } else { self.join(short, full) }
    }
}

/// The folded keys that `tagged` has with legal forms of both families, each with the first.
fn namesakes(tokens: &Tokens, tagged: &[Tagged]) -> FxHashMap<NameId, LegalFamily> {
    let mut firsts = FxHashMap::default();
    let mut namesakes = FxHashMap::default();
    for Tagged { run, .. } in tagged {
        let family = LegalFamily::of_run(tokens, run);
        if family != LegalFamily::Unknown {
            let key = SpellingKeys::of_run(tokens, run.clone()).folded;
            let first = *firsts.entry(key).or_insert(family);
            namesakes.extend((first != family).then_some((key, first)));
        }
    }
    namesakes
}

/// The word before the name at `start`, past any full stop.
pub fn title_before(tokens: &Tokens, start: usize) -> &str {
    match tokens.text_before(start) {
        "." if TITLES.has(tokens.text_before(start - 1)) => tokens.text_before(start - 1),
        word => word,
    }
}

/// The finder's type for a listed name at `run`, if `tagged` is that name or a person so surnamed.
fn type_within(tokens: &Tokens, tagged: &Tagged, run: &Range<usize>) -> Option<NameType> {
    let found = core(tokens, tagged.run.clone());
    let listed = core(tokens, run.clone());
    let is_surname = tagged.name_type == Some(NameType::Person) && found.end == listed.end;
    tagged.name_type.filter(|_| found == listed || is_surname)
}

/// How the name at `run`, whose core is `shown`, is to be displayed.
fn display_form(
    text: &str,
    tokens: &Tokens,
    run: &Range<usize>,
    mut shown: Range<usize>,
) -> Arc<str> {
    // Within the span, as in "Moody's Corp", it is a part of the name.
    if shown.end + 2 <= run.end && is_possessive(tokens, shown.end) {
        shown.end += 2;
    }
    // "News Corp" would not be known as "News".
    let word = tokens.text(shown.start);
    if words(tokens, shown.clone()).count() == 1
        && (COMMON_FIRST_WORDS.has(word) || DESCRIPTORS.has(word))
    {
        shown.end = run.end;
    }
    let written = &text[tokens.source(&shown)];
    if written.contains(|c: char| c.is_whitespace() && c != ' ') || written.contains("  ") {
        written.split_whitespace().collect::<Vec<_>>().join(" ").into()
    } else {
        written.into()
    }
}
