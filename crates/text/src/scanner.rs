//! Reads a document and says which names and pairs it mentions, in which snippets.
//!
//! The result depends only on the body, the given pair, the matcher and what the finder answers.
//! What the finder is asked depends on the body alone.

use std::ops::Range;

use relflow_core::id::{NameId, PairId};
use relflow_core::name_type::Span;

use crate::choice::{Judge, Question};
use crate::document::furniture::without_furniture;
use crate::document::given::{Spelling, find_given};
use crate::document::names::DocumentNames;
use crate::document::pairs::ScanBuilder;
use crate::document::spans::{Tagged, find_names, finder_text};
use crate::document::{acronyms, anaphors, lists, repeats, short_forms, states, tickers};
use crate::folding::{SpellingKeys, core, folded_id};
use crate::lines::line_breaks;
use crate::markup::Plain;
use crate::matcher::Matcher;
use crate::mention::{PairMention, Scan, Standing};
use crate::name::Name;
use crate::phrases::{PhraseMatch, Role, longest_first};
use crate::sentence::{finder_sentences, sentences};
use crate::token::Tokens;

/// The texts that [`Scanner::read`] passes to its finder for this body, in order.
pub fn finder_texts(body: &str) -> Vec<String> {
    let text = Plain::of(body).text;
    let tokens = Tokens::of(&text);
    let sentences = finder_sentences(&text, &tokens);
    sentences.iter().map(|run| finder_text(&text, &tokens, run).into_owned()).collect()
}

/// Finds mentions. It holds only scratch memory.
#[derive(Default)]
pub struct Scanner {
    tokens: Tokens,
}

impl Scanner {
    /// What `body` says: of the given pair, or else of whatever `matcher` watches.
    ///
    /// If the watchlist has `discover` and no pair is given, `find` is called once for each of the
    /// body's [`finder_texts`]. Spans that do not fit their text are passed over.
    pub fn read(
        &mut self,
        matcher: &Matcher,
        body: &str,
        given: Option<&(String, String)>,
        find: &mut dyn FnMut(&str) -> Vec<Span>,
    ) -> Scan {
        self.read_judged(matcher, body, given, find, &mut Question::chances)
    }

    /// The same with another `judge` of the learned choices, which is how they are trained.
    pub fn read_judged(
        &mut self,
        matcher: &Matcher,
        body: &str,
        given: Option<&(String, String)>,
        find: &mut dyn FnMut(&str) -> Vec<Span>,
        judge: Judge<'_>,
    ) -> Scan {
        let mut scan = match given {
            Some((a, b)) => self.read_given(matcher, body, [a, b]),
            None if matcher.watchlist().is_empty() => Scan::default(),
            None => self.read_text(matcher, body, find, judge),
        };
        scan.ignored.sort_unstable();
        scan.ignored.dedup();
        scan
    }

    /// The pairs that [`read`](Self::read) gives without a finder, so with no discovered names.
    pub fn mentions(
        &mut self,
        matcher: &Matcher,
        body: &str,
        given: Option<&(String, String)>,
    ) -> Vec<PairMention> {
        self.read(matcher, body, given, &mut |_| Vec::new()).pairs
    }

    fn read_text(
        &mut self,
        matcher: &Matcher,
        body: &str,
        find: &mut dyn FnMut(&str) -> Vec<Span>,
        judge: Judge<'_>,
    ) -> Scan {
        let plain = Plain::of(body);
        let text = &*plain.text;
        self.tokens.read(text);
        let discovers = matcher.watchlist().discover;
        let mut tagged = if discovers { find_names(text, &self.tokens, find) } else { Vec::new() };

        let mut candidates = matcher.candidates(&self.tokens);
        if candidates.is_empty() && tagged.is_empty() {
            return Scan::default();
        }
        let is_in_paragraph = |next| line_breaks(text, &self.tokens, next) < 2;
        candidates.retain(|found| (found.run.start + 1..found.run.end).all(is_in_paragraph));
        let mut sentences = sentences_around(text, &self.tokens, &candidates, &tagged);
        // Whoever lists names wants them found wherever they stand.
        if discovers {
            sentences = without_furniture(text, &self.tokens, &sentences, &tagged, judge);
            tagged.retain(|name| is_within(&sentences, &name.run));
            candidates.retain(|found| is_within(&sentences, &found.run));
        }
        let ignored = yield_to_longer_names(matcher, &self.tokens, &tagged, &mut candidates);
        let (listed, passed_over) = settle(matcher, &sentences, candidates);
        self.note_particles(&listed);

        repeats::add_repeats(&self.tokens, &sentences, &mut tagged);
        let mut names =
            DocumentNames::new(text, &self.tokens, &sentences, matcher, &listed, &tagged);
        if discovers {
            tickers::mark_tickers(&mut names);
            acronyms::join_defined(&mut names);
            short_forms::join_short_forms(&mut names);
            states::resolve_countries(&mut names, judge);
            anaphors::resolve_anaphors(&mut names, judge);
            lists::mark_lists(&mut names);
        }
        let (mut report, placed) = ScanBuilder::new(&names, &plain);
        report.add_pairs(&placed);
        report.scan.ignored.extend(passed_over.into_iter().chain(ignored));
        report.scan
    }

    /// The whole text as one snippet for the `given` pair, if it names both.
    fn read_given(&mut self, matcher: &Matcher, body: &str, given: [&str; 2]) -> Scan {
        let names = matcher.names(given[0], given[1]);
        let exact = self.read_pair(matcher, &Plain::verbatim(body), given, &names, Spelling::Exact);
        if !exact.pairs.is_empty() {
            return exact;
        }
        self.read_pair(matcher, &Plain::of(body), given, &names, Spelling::Loose)
    }

    fn read_pair(
        &mut self,
        matcher: &Matcher,
        plain: &Plain<'_>,
        given: [&str; 2],
        pair: &[Name; 2],
        spelling: Spelling,
    ) -> Scan {
        self.tokens.read(&plain.text);
        let found = find_given(matcher, &self.tokens, given, pair, spelling);
        self.note_particles(&found);
        let whole = 0..self.tokens.len();
        let sentences = std::slice::from_ref(&whole);
        let names = DocumentNames::new(&plain.text, &self.tokens, sentences, matcher, &found, &[]);
        let (mut report, placed) = ScanBuilder::new(&names, plain);
        let ids = [pair[0].id, pair[1].id];
        report.add_sentence(
            &placed,
            [(ids, [Standing::Watched, Standing::Uncounted])].into_iter(),
            true,
        );
        for (id, spelling) in ids.into_iter().zip(given) {
            if placed.iter().all(|placed| placed.id() != id) {
                report.scan.ignored.extend([id, folded_id(spelling)]);
            }
        }
        report.scan
    }

    fn note_particles(&mut self, names: &[PhraseMatch]) {
        for found in names {
            self.tokens.set_particle(found.run.end - 1, found.particle);
        }
    }
}

/// The sentences of `text`, none of which ends within a listed or a tagged name.
fn sentences_around(
    text: &str,
    tokens: &Tokens,
    listed: &[PhraseMatch],
    tagged: &[Tagged],
) -> Vec<Range<usize>> {
    let listed = listed.iter().map(|found| found.run.clone());
    let mut runs: Vec<_> = listed.chain(tagged.iter().map(|name| name.run.clone())).collect();
    runs.sort_by_key(|run| run.start);
    sentences(text, tokens, runs.into_iter())
}

/// Whether `run` starts in one of `sentences`.
fn is_within(sentences: &[Range<usize>], run: &Range<usize>) -> bool {
    let place = sentences.partition_point(|sentence| sentence.end <= run.start);
    sentences.get(place).is_some_and(|sentence| sentence.contains(&run.start))
}

/// Drops the `candidates` that would cut one of the `tagged` names, as "Delta" cuts "Delta Dental".
/// A name that a correction ignores protects nothing; those are given back.
fn yield_to_longer_names(
    matcher: &Matcher,
    tokens: &Tokens,
    tagged: &[Tagged],
    candidates: &mut Vec<PhraseMatch>,
) -> Vec<NameId> {
    // In "Orm bought Vask! Vask rose" the finder has missed the end of a sentence.
    let opens_sentence = |at: &usize| *at > 0 && matches!(tokens.text(at - 1), "!" | "?");
    let mut openings: Vec<_> =
        candidates.iter().map(|found| found.run.start).filter(opens_sentence).collect();
    openings.sort_unstable();
    let spans_sentences = |name: &Tagged| {
        let next = openings.partition_point(|&at| at <= name.run.start);
        openings.get(next).is_some_and(|at| name.run.contains(at))
    };
    let mut ignored = Vec::new();
    candidates.retain(|found| {
        let listed = &found.run;
        let first = tagged.partition_point(|name| name.run.end <= listed.start);
        let Some(name) = tagged.get(first) else { return true };
        // An article or a legal suffix makes no other name.
        let longer = core(tokens, name.run.clone());
        let is_cut = longer.start <= listed.start
            && listed.end <= name.run.end
            && (longer.start < listed.start || listed.end < longer.end);
        if !is_cut || spans_sentences(name) {
            return true;
        }
        let keys = SpellingKeys::of_run(tokens, name.run.clone());
        let id = matcher.directory.chosen(keys).map_or(keys.folded, |chosen| chosen.id);
        let is_ignored = matcher.is_ignored(id);
        if is_ignored {
            ignored.extend([id, keys.folded]);
        }
        is_ignored
    });
    ignored
}

/// Chooses among overlapping `candidates`, sentence by sentence. Gives those that stand, by
/// position, and the other names that decided which halves of pairs do.
fn settle(
    matcher: &Matcher,
    sentences: &[Range<usize>],
    candidates: Vec<PhraseMatch>,
) -> (Vec<PhraseMatch>, Vec<NameId>) {
    if candidates.iter().all(|found| found.role == Role::Entity) {
        return (longest_first(candidates), Vec::new());
    }
    let sentence_of =
        |found: &PhraseMatch| sentences.partition_point(|run| run.end <= found.run.start);
    let mut kept = Vec::new();
    let mut present = Vec::new();
    for sentence in candidates.chunk_by(|one, next| sentence_of(one) == sentence_of(next)) {
        present.clear();
        present.extend(sentence.iter().map(|found| found.name.id));
        present.sort_unstable();
        present.dedup();
        // A half whose partner is absent is dropped, so that it hides no other name.
        let has_partner = |half: &PhraseMatch| {
            let mut pairs = present.iter().map(|&other| PairId::new(half.name.id, other));
            pairs.any(|pair| matcher.lists(pair) || matcher.lists(pair.reverse()))
        };
        let is_kept = |found: &&PhraseMatch| found.role == Role::Entity || has_partner(found);
        kept.extend(sentence.iter().filter(is_kept).cloned());
    }
    let kept = longest_first(kept);
    let mut used: Vec<_> = kept.iter().map(|found| found.name.id).collect();
    used.sort_unstable();
    let seen = candidates.iter().map(|found| found.name.id);
    (kept, seen.filter(|id| used.binary_search(id).is_err()).collect())
}
