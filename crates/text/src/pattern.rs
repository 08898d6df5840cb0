//! Lexical patterns: short subsequences with one X, one Y and small gaps, that never skip `not`.

use relflow_core::settings::{Counting, LONGEST_PATTERN};

use crate::snippet::{Class, Term};
use crate::template::{Report, Template};

const PATTERN: Template = Template::new("_");

/// The names that a subsequence holds, as bits.
const BOTH: u8 = 0b11;

/// Reports every pattern in `terms`.
pub fn extract(terms: &[Term<'_>], limits: &Counting, report: &mut Report<'_>) {
    let Some(first) = terms.first() else { return };
    // From each place on, the nearest place by which X, Y or both have occurred.
    let mut reach = vec![[0, u32::MAX, u32::MAX, u32::MAX]; terms.len() + 1];
    for (at, term) in terms.iter().enumerate().rev() {
        let mut next = reach[at + 1];
        next[usize::from(name_bit(term))] = at as u32;
        reach[at] = [0, next[1], next[2], next[1].max(next[2])];
    }
    let mut search = Search { terms, limits, reach, chosen: [first; LONGEST_PATTERN], report };
    for start in 0..terms.len() {
        search.take(start, 0, 0, limits.max_total_gap);
    }
}

fn name_bit(term: &Term<'_>) -> u8 {
    match term.class {
        Class::X => 0b01,
        Class::Y => 0b10,
        _ => 0,
    }
}

/// A depth-first search that gives up as soon as a missing name is out of reach.
struct Search<'a, 'r> {
    terms: &'a [Term<'a>],
    limits: &'a Counting,
    reach: Vec<[u32; 4]>,
    chosen: [&'a Term<'a>; LONGEST_PATTERN],
    report: &'a mut Report<'r>,
}

impl Search<'_, '_> {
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
        self.chosen[length] = term;
        if missing == 0 {
            (self.report)(&PATTERN, &self.chosen[..=length]);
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
    use relflow_core::settings::Counting;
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
        spelled(&snippet, Counting::default())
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
            let limits = Counting { max_length, max_gap, max_total_gap, ..Counting::default() };
            let snippet = Snippet { text: format!(" {}", words.join(" ")).into(), flipped: false };
            prop_assert_eq!(spelled(&snippet, limits), by_definition(&words, limits));
        }
    }
}
