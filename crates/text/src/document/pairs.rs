//! Turns a document's occurrences into its mentions, and those of each sentence into pairs.
//!
//! A sentence gives each pair once, and no name is paired with itself.

use std::cmp::Reverse;
use std::ops::Range;

use relflow_core::id::{NameId, PairId, TextId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{DocumentNames, Occurrence, Thing};
use crate::legal_forms::LegalFamily;
use crate::lexicon::FUNCTION_WORDS;
use crate::marked::{Form, Mark, MarkedSentence, Reference};
use crate::markup::Plain;
use crate::mention::{Mention, PairMention, Scan, Standing};
use crate::snippet::{Class, NameRun, Snippet};
use crate::token::Tokens;

/// A discovered name pairs with this many names after it.
const DISCOVERY_REACH: usize = 6;

/// A sentence with more names than this is a table or a roll, in which each name pairs with its
/// next [`CROWDED_REACH`] only.
const CROWDED: usize = 25;

const CROWDED_REACH: usize = 3;

/// A sentence gives at most this many pairs: those that are listed, and then the closest.
const MOST_PAIRS: usize = 60;

/// Once a document has given this many pairs, each further sentence gives only [`FEW_PAIRS`].
const MANY_PAIRS: usize = 50_000;
const FEW_PAIRS: usize = 3;

/// In a crowded sentence a snippet has this many tokens on each side of the pair. Whole snippets
/// would take hundreds of times the document's size.
const CROWDED_CONTEXT: usize = 10;

/// An occurrence that counts, with its thing.
pub struct Placed<'a> {
    occurrence: &'a Occurrence,
    thing: &'a Thing,
    /// Its bytes in the body.
    span: [u32; 2],
    /// The family of the legal form that the document has given its name.
    family: LegalFamily,
}

impl Placed<'_> {
    /// The identifier of its name.
    pub fn id(&self) -> NameId {
        self.thing.name.id
    }
}

/// Two names of one sentence that make a pair.
struct Link {
    ids: [NameId; 2],
    standing: [Standing; 2],
    /// How many names stand between the two, and how many before them.
    between: usize,
    place: usize,
}

/// Writes down what a document says.
pub struct ScanBuilder<'a> {
    names: &'a DocumentNames<'a>,
    plain: &'a Plain<'a>,
    /// The mentions, and the pairs so far.
    pub scan: Scan,
    runs: Vec<NameRun>,
}

impl<'a> ScanBuilder<'a> {
    /// Reports the mentions among `names`. Also gives those that can be in a pair, by position.
    pub fn new(names: &'a DocumentNames<'a>, plain: &'a Plain<'a>) -> (Self, Vec<Placed<'a>>) {
        let mut scan = Scan::default();
        let mut placed = Vec::with_capacity(names.occurrences.len());
        let mut families = first_families(names);
        let tokens = names.tokens;
        let common_words = common_words(names);
        for occurrence in &names.occurrences {
            let thing = names.thing_of(occurrence);
            let family = &mut families[names.root(occurrence.thing)];
            *family = LegalFamily::of_run(names.tokens, &occurrence.run).or(*family);
            if !occurrence.is_listed && is_left_out(names, thing) {
                scan.ignored.extend([thing.name.id, occurrence.written]);
                continue;
            }
            let bytes = names.tokens.source(&occurrence.run);
            let particle = names.tokens.particle(occurrence.run.end - 1);
            let span = offsets(plain.source(bytes.start..bytes.end - particle.len()));
            scan.mentions.push(Mention {
                name: thing.name.clone(),
                name_type: thing.name_type(),
                span,
                form: occurrence.form,
                written: occurrence.written,
                family: *family,
                ticker: occurrence.ticker.map(|at| names.tokens.text(at).to_uppercase()),
                is_indefinite: is_indefinite(tokens, &occurrence.run),
                has_common_words: tokens[occurrence.run.clone()]
                    .iter()
                    .all(|token| common_words.contains(&token.hash)),
            });
            if !occurrence.is_aside {
                placed.push(Placed { occurrence, thing, span, family: *family });
            }
        }
        (Self { names, plain, scan, runs: Vec::new() }, placed)
    }

    /// Reports the pairs of every sentence.
    pub fn add_pairs(&mut self, placed: &[Placed<'_>]) {
        let mut links = Vec::new();
        for sentence in placed.chunk_by(|a, b| a.occurrence.sentence == b.occurrence.sentence) {
            let reach = if sentence.len() > CROWDED { CROWDED_REACH } else { CROWDED };
            links.clear();
            for (place, one) in sentence.iter().enumerate() {
                for (between, other) in sentence[place + 1..].iter().take(reach).enumerate() {
                    let [a, b] = if one.id() < other.id() { [one, other] } else { [other, one] };
                    let standing = self.standing(a, b, between);
                    if a.id() != b.id() && standing != [Standing::Uncounted; 2] {
                        links.push(Link { ids: [a.id(), b.id()], standing, between, place });
                    }
                }
            }
            links.sort_unstable_by_key(|ends| {
                (ends.ids, Reverse(ends.standing), ends.between, ends.place)
            });
            links.dedup_by_key(|link| link.ids);
            self.keep_closest(&mut links);
            links.sort_unstable_by_key(|link| (link.place, link.between));
            self.add_sentence(sentence, links.iter().map(|link| (link.ids, link.standing)), false);
        }
    }

    /// Reports `sentence` with these `links`, but for those of which it lacks a name.
    pub fn add_sentence(
        &mut self,
        sentence: &[Placed<'_>],
        links: impl Iterator<Item = ([NameId; 2], [Standing; 2])>,
        is_given: bool,
    ) {
        let first = self.scan.pairs.len();
        let pairs: Vec<_> = links
            .filter_map(|(ids, standing)| self.add_pair(sentence, ids, standing, is_given))
            .collect();
        if pairs.is_empty() || self.names.matcher.skips_sentences {
            return;
        }
        let marked = MarkedSentence { pairs, ..self.marked(sentence) };
        let id = marked.id();
        for (slot, pair) in self.scan.pairs[first..].iter_mut().enumerate() {
            pair.sentence = id;
            pair.slot = slot as u8;
        }
        self.scan.sentences.push(marked);
    }

    /// The text and the marks of `sentence`.
    fn marked(&self, sentence: &[Placed<'_>]) -> MarkedSentence {
        let DocumentNames { text, tokens, sentences, .. } = self.names;
        let whole = tokens.source(&sentences[sentence[0].occurrence.sentence]);
        let mut first_marks = FxHashMap::default();
        let mark = |(place, placed): (usize, &Placed<'_>)| {
            let Placed { occurrence, thing, .. } = placed;
            let span = tokens.source(&occurrence.run);
            let end = tokens[occurrence.mask_end.max(occurrence.run.end) - 1].source.end;
            let reference = match occurrence.form {
                Form::Pronoun | Form::Description => Reference::Pronoun,
                Form::Adjective => Reference::Adjective,
                Form::Title => Reference::Title,
                Form::Name | Form::Capital => Reference::Name(thing.known_type()),
            };
            Mark {
                span: span.start - whole.start..span.end - whole.start,
                end: end - whole.start,
                thing: *first_marks.entry(placed.id()).or_insert(place),
                reference,
            }
        };
        let marks = sentence.iter().enumerate().map(mark).collect();
        MarkedSentence { text: text[whole].into(), marks, pairs: Vec::new() }
    }

    /// Keeps as many of one sentence's `links` as it may give.
    fn keep_closest(&self, links: &mut Vec<Link>) {
        let most = if self.scan.pairs.len() < MANY_PAIRS { MOST_PAIRS } else { FEW_PAIRS };
        if links.len() <= most {
            return;
        }
        links.sort_by_cached_key(|link| {
            let pair = PairId::new(link.ids[0], link.ids[1]);
            let is_listed =
                [pair, pair.reverse()].iter().any(|&order| self.names.matcher.lists(order));
            (!is_listed, !link.standing.contains(&Standing::Watched), link.between, link.place)
        });
        links.truncate(most);
    }

    /// How `a : b` and `b : a` count, with this many names `between` the two.
    fn standing(&self, a: &Placed<'_>, b: &Placed<'_>, between: usize) -> [Standing; 2] {
        let matcher = self.names.matcher;
        let are_watched = matcher.entity(a.id()).is_some() && matcher.entity(b.id()).is_some();
        let share_list = a.occurrence.list.is_some() && a.occurrence.list == b.occurrence.list;
        let is_discovered =
            matcher.watchlist().discover && between < DISCOVERY_REACH && !share_list;
        let pair = PairId::new(a.id(), b.id());
        [pair, pair.reverse()].map(|pair| {
            if are_watched || matcher.lists(pair) {
                Standing::Watched
            } else if is_discovered {
                Standing::Discovered
            } else {
                Standing::Uncounted
            }
        })
    }

    /// Reports the pair `ids` in `sentence`, unless one of the two is not in it. Gives it as one of
    /// the [pairs](MarkedSentence::pairs) of that sentence.
    fn add_pair(
        &mut self,
        sentence: &[Placed<'_>],
        mut ids: [NameId; 2],
        mut standing: [Standing; 2],
        is_given: bool,
    ) -> Option<[usize; 2]> {
        if PairId::new(ids[0], ids[1]).is_reversed() {
            ids.reverse();
            standing.reverse();
        }
        let [one, other] = closest(sentence, ids)?;
        let closest = [&sentence[one], &sentence[other]];
        let tokens = self.names.tokens;
        let whole = &self.names.sentences[closest[0].occurrence.sentence];
        let is_crowded = sentence.len() > CROWDED && !is_given;
        let shown = if is_crowded { surroundings(closest, whole) } else { whole.clone() };
        let first = sentence.partition_point(|placed| placed.occurrence.run.start < shown.start);
        let last = sentence.partition_point(|placed| placed.occurrence.mask_end <= shown.end);
        self.runs.clear();
        for Placed { occurrence, thing, .. } in &sentence[first..last] {
            let side = ids.iter().position(|&id| id == thing.name.id);
            // A title keeps its words, and the name stands after them.
            let start = if occurrence.form == Form::Title {
                occurrence.mask_end
            } else {
                occurrence.run.start
            };
            self.runs.push(NameRun {
                run: start..occurrence.mask_end,
                mask: side.map(|side| [Class::X, Class::Y][side]),
                name_type: if is_given { thing.known_type() } else { Some(thing.name_type()) },
                is_pronoun: occurrence.form.is_anaphor(),
            });
        }

        let snippet = Snippet::with_names(tokens, shown, &self.runs);
        let marks = if snippet.flipped { [other, one] } else { [one, other] };
        self.scan.pairs.push(PairMention {
            names: closest.map(|placed| placed.thing.name.clone()),
            families: closest.map(|placed| placed.family),
            snippet,
            standing,
            span: offsets(self.plain.source_with_markup(tokens.source(whole))),
            places: closest.map(|placed| placed.span),
            sentence: TextId::default(),
            slot: 0,
        });
        Some(marks)
    }
}

/// Whether the name at `run` is the noun of "a Buy", and not the modifier of "an Orm report".
fn is_indefinite(tokens: &Tokens, run: &Range<usize>) -> bool {
    let next = tokens.text(run.end);
    let ends_phrase = matches!(next, "" | "." | "," | ")") || FUNCTION_WORDS.has(next);
    ends_phrase && matches!(tokens.text_before(run.start), "a" | "an")
}

/// The hashes of the words that a document has in lower case outside its names, if it discovers any.
fn common_words(names: &DocumentNames<'_>) -> FxHashSet<u64> {
    let tokens = names.tokens;
    let searched = if names.matcher.watchlist().discover { 0..tokens.len() } else { 0..0 };
    // A word of an address, as in "news@orm.com", is attached to another by a mark.
    let is_prose = |&at: &usize| {
        let leads_on = tokens.is_attached(at + 1)
            && tokens.is_attached(at + 2)
            && tokens.is_lower_word(at + 2);
        tokens.is_lower_word(at) && !tokens.is_attached(at) && !leads_on
    };
    let mut words: FxHashSet<_> = searched.filter(is_prose).map(|at| tokens[at].hash).collect();
    for name in names.occurrences.iter().filter(|name| !name.form.is_anaphor()) {
        if tokens.is_lower_word(name.run.start) {
            words.remove(&tokens[name.run.start].hash);
        }
    }
    words
}

/// For each thing, the family of the first legal form that it is written with.
fn first_families(names: &DocumentNames<'_>) -> Vec<LegalFamily> {
    let mut families = vec![LegalFamily::Unknown; names.things.len()];
    for occurrence in &names.occurrences {
        let family = &mut families[names.root(occurrence.thing)];
        *family = family.or(LegalFamily::of_run(names.tokens, &occurrence.run));
    }
    families
}

/// The tokens of `sentence` from a little before the two mentions to a little after them.
fn surroundings(mentions: [&Placed<'_>; 2], sentence: &Range<usize>) -> Range<usize> {
    let [one, other] = mentions.map(|placed| placed.occurrence);
    let start = one.run.start.min(other.run.start).saturating_sub(CROWDED_CONTEXT);
    let end = one.mask_end.max(other.mask_end) + CROWDED_CONTEXT;
    start.max(sentence.start)..end.min(sentence.end)
}

fn offsets(bytes: Range<usize>) -> [u32; 2] {
    [bytes.start as u32, bytes.end as u32]
}

/// The places of the mentions of the two `ids` that stand closest, in that order.
fn closest(sentence: &[Placed<'_>], ids: [NameId; 2]) -> Option<[usize; 2]> {
    let id = |place: usize| sentence[place].id();
    let of_link = || (0..sentence.len()).filter(|&place| ids.contains(&id(place)));
    let neighbours = of_link().zip(of_link().skip(1)).filter(|&(one, next)| id(one) != id(next));
    let distance = |&(one, next): &(usize, usize)| {
        sentence[next].occurrence.run.start - sentence[one].occurrence.run.end
    };
    let (one, next) = neighbours.min_by_key(distance)?;
    Some(if id(one) == ids[0] { [one, next] } else { [next, one] })
}

/// Whether a discovered thing is ignored, or only an adjective that nobody has made a name.
fn is_left_out(names: &DocumentNames<'_>, thing: &Thing) -> bool {
    let is_decided = thing.is_chosen || thing.stated_type.is_some();
    names.matcher.is_ignored(thing.name.id) || (thing.is_nationality && !is_decided)
}
