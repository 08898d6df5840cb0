//! Lexical patterns: short subsequences with one X, one Y and small gaps, that never skip `not`.
//!
//! Two names close together in a long sentence have over a hundred, most of them scraps of the
//! words around. The default profile therefore takes only `max_patterns`: those that skip least.

use relflow_core::settings::{Counting, LONGEST_PATTERN, Profile};

use crate::snippet::{Class, Term};
use crate::template::{Report, Template};

const PATTERN: Template = Template::new("_");

/// The names that a subsequence holds, as bits.
const BOTH: u8 = 0b11;

/// A subsequence that is a pattern.
#[derive(Clone, Copy)]
struct PhraseMatch {
    /// The places of its terms.
    places: [u32; LONGEST_PATTERN],
    length: usize,
    /// How many terms it passes over.
    skipped: usize,
}

/// Reports the patterns of `terms`. Which they are, and their order, depends on places alone, so a
/// snippet's mirror image gives their mirror images.
pub fn extract(terms: &[Term<'_>], limits: &Counting, report: &mut Report<'_>) {
    let Some(first) = terms.first() else { return };
    for PhraseMatch { places, length, .. } in search(terms, limits) {
        let mut chosen = [first; LONGEST_PATTERN];
        for (term, &place) in chosen.iter_mut().zip(&places[..length]) {
            *term = &terms[place as usize];
        }
        report(&PATTERN, &chosen[..length]);
    }
}

/// Keeps the `most` patterns that skip least, the earlier among equals.
fn keep_closest(all: &mut Vec<PhraseMatch>, most: usize) {
    if all.len() <= most {
        return;
    }
    let with_at_most = |skipped| all.iter().filter(|pattern| pattern.skipped <= skipped).count();
    let (mut widest, mut room) = (0, most);
    while with_at_most(widest) < most {
        room = most - with_at_most(widest);
        widest += 1;
    }
    all.retain(|pattern| {
        let takes_room = pattern.skipped == widest && room > 0;
        room -= usize::from(takes_room);
        pattern.skipped < widest || takes_room
    });
}

/// The patterns in `terms`, as far as the limits allow.
fn search(terms: &[Term<'_>], limits: &Counting) -> Vec<PhraseMatch> {
    // From each place on, the nearest place by which X, Y or both have occurred.
    let mut reach = vec![[0, u32::MAX, u32::MAX, u32::MAX]; terms.len() + 1];
    for (at, term) in terms.iter().enumerate().rev() {
        let mut next = reach[at + 1];
        next[usize::from(name_bit(term))] = at as u32;
        reach[at] = [0, next[1], next[2], next[1].max(next[2])];
    }
    let most = if limits.profile == Profile::Paper { usize::MAX } else { limits.max_patterns };
    let found = Vec::with_capacity(128);
    let mut search = Search { terms, limits, reach, chosen: [0; LONGEST_PATTERN], found };
    for start in 0..terms.len() {
        search.take(start, 0, 0, limits.max_total_gap);
        // A very long text has too many to hold at once.
        if search.found.len() / 64 > most {
            keep_closest(&mut search.found, most);
        }
    }
    keep_closest(&mut search.found, most);
    search.found
}

fn name_bit(term: &Term<'_>) -> u8 {
    match term.class {
        Class::X => 0b01,
        Class::Y => 0b10,
        _ => 0,
    }
}

/// A depth-first search that gives up as soon as a missing name is out of reach.
struct Search<'a> {
    terms: &'a [Term<'a>],
    limits: &'a Counting,
    reach: Vec<[u32; 4]>,
    chosen: [u32; LONGEST_PATTERN],
    found: Vec<PhraseMatch>,
}

impl Search<'_> {
    /// Adds the term at `at` to a subsequence of `length` terms, which holds the `names` and may
    /// still skip `slack` terms.
    fn take(&mut self, at: usize, length: usize, names: u8, slack: usize) {
        let term = &self.terms[at];
        if names & name_bit(term) != 0 {
            return;
        }
        let names = names | name_bit(term);
        // How many more terms the pattern can take.
        let room = self.limits.max_length - length - 1;
        let missing = BOTH & !names;
        let furthest = at + room + slack.min(room * self.limits.max_gap);
        if self.reach[at + 1][usize::from(missing)] as usize > furthest
            || missing.count_ones() as usize > room
        {
            return;
        }
        self.chosen[length] = at as u32;
        if missing == 0 {
            let skipped = self.limits.max_total_gap - slack;
            self.found.push(PhraseMatch { places: self.chosen, length: length + 1, skipped });
        }
        if room == 0 {
            return;
        }
        let following = (at + 1..self.terms.len()).take(1 + slack.min(self.limits.max_gap));
        for (gap, next) in following.enumerate() {
            self.take(next, length + 1, names, slack - gap);
            // Skipping a negation would turn the pattern's meaning round.
            if self.terms[next].text == "not" {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use relflow_core::settings::{Counting, Profile};
    use relflow_core::testing::seeded;

    use crate::{Extractor, Matcher, Scanner, Snippet};

    fn spelled(snippet: &Snippet, counting: Counting) -> BTreeSet<String> {
        let mut all = BTreeSet::new();
        Extractor::new(counting).patterns(snippet, |pattern| assert!(all.insert(pattern.spell())));
        all
    }

    fn patterns(text: &str, a: &str, b: &str) -> BTreeSet<String> {
        let pair = (a.to_owned(), b.to_owned());
        let mention = Scanner::default().mentions(&Matcher::default(), text, Some(&pair)).remove(0);
        let forward = *mention.names[0].spelling == *a;
        let snippet = if forward { mention.snippet } else { mention.snippet.mirrored() };
        spelled(&snippet, paper())
    }

    fn paper() -> Counting {
        Counting { profile: Profile::Paper, ..Counting::default() }
    }

    #[test]
    fn the_default_profile_keeps_the_patterns_that_skip_least() {
        let snippet = Snippet { text: " a b c d X buys Y e f g h".into(), flipped: false };
        let kept = spelled(&snippet, Counting::default());
        let unbroken = spelled(&snippet, Counting { max_total_gap: 0, ..paper() });
        let all = spelled(&snippet, paper());
        assert_eq!((unbroken.len(), kept.len()), (6, 24));
        assert!(unbroken.is_subset(&kept) && kept.is_subset(&all) && all.len() > 60);
    }

    #[test]
    fn figure_one_gives_the_patterns_that_the_paper_lists() {
        let text = "Google to acquire YouTube for $1.65 billion in stock.";
        let found = patterns(text, "Google", "YouTube");
        for pattern in ["X to acquire Y", "X acquire Y", "X to acquire Y for", "X Y for $ D"] {
            assert!(found.contains(pattern), "{pattern}");
        }
    }

    #[test]
    fn a_negation_is_never_skipped() {
        for text in ["Pluto is not a planet", "Pluto isn't a planet", "Pluto isn’t a planet"] {
            let found = patterns(text, "Pluto", "planet");
            assert!(found.contains("X is not a Y"));
            assert!(found.iter().all(|pattern| pattern.contains("not")), "{found:?}");
        }
    }

    /// The definition, applied to every subset of the words.
    fn by_definition(words: &[&str], limits: Counting) -> BTreeSet<String> {
        let subsets = (0..1_u32 << words.len())
            .map(|bits| (0..words.len()).filter(|at| bits >> at & 1 == 1).collect::<Vec<_>>());
        let allowed = subsets.filter(|places| {
            let once = |name| places.iter().filter(|&&at| words[at] == name).count() == 1;
            let gaps = || places.windows(2).map(|two| &words[two[0] + 1..two[1]]);
            once("X")
                && once("Y")
                && places.len() <= limits.max_length
                && gaps().all(|gap| gap.len() <= limits.max_gap && !gap.contains(&"not"))
                && gaps().map(<[_]>::len).sum::<usize>() <= limits.max_total_gap
        });
        allowed
            .map(|places| places.iter().map(|&at| words[at]).collect::<Vec<_>>().join(" "))
            .collect()
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn the_pruned_search_finds_what_the_definition_says(
            words in prop::collection::vec(
                prop::sample::select(&["X", "Y", "not", "a", "b", "c", "x", ","][..]), 1..12),
            (max_length, max_gap, max_total_gap) in (2..7_usize, 0..4_usize, 0..6_usize),
        ) {
            let limits = Counting { max_length, max_gap, max_total_gap, ..paper() };
            let snippet = Snippet { text: format!(" {}", words.join(" ")).into(), flipped: false };
            prop_assert_eq!(spelled(&snippet, limits), by_definition(&words, limits));
        }
    }
}
