//! Reads a document and says which pairs it mentions, in which snippets.

use std::ops::Range;

use relflow_core::id::PairId;
use serde::{Deserialize, Serialize};

use crate::discover::discover;
use crate::names::{Found, Matcher, Name, Role, case_fits, longest_first, tokens_id};
use crate::sentence::{line_breaks, sentences};
use crate::snippet::Snippet;
use crate::token::Tokens;

/// A discovered name pairs with this many names after it.
const DISCOVERY_REACH: usize = 3;

/// A sentence with more names than this is a list, in which each pairs with its next few only.
const LIST: usize = 25;

/// How a mention counts for one order of its pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    /// Not at all: the pair was given in the other order.
    #[default]
    Uncounted,
    /// Once the pair has enough distinct snippets.
    Discovered,
    /// Always.
    Watched,
}

/// Two names in one sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PairMention {
    /// The names, in the order of their [link](PairId::link).
    pub names: [Name; 2],
    /// The sentence, with the first of `names` as X.
    pub snippet: Snippet,
    /// How it counts for the link, and for the link's reverse.
    pub standing: [Standing; 2],
    /// Where the sentence starts and ends in the document's body, in bytes.
    pub span: [u32; 2],
}

impl PairMention {
    /// The pair that this is filed under.
    pub fn link(&self) -> PairId {
        PairId::new(self.names[0].id, self.names[1].id)
    }
}

/// Finds mentions. It holds only scratch memory.
#[derive(Default)]
pub struct Scanner {
    tokens: Tokens,
    name: Tokens,
}

impl Scanner {
    /// The mentions in `body`: of the given pair, or else of whatever `matcher` watches.
    pub fn mentions(
        &mut self,
        matcher: &Matcher,
        body: &str,
        given: Option<&(String, String)>,
    ) -> Vec<PairMention> {
        if given.is_none() && matcher.watchlist().is_empty() {
            return Vec::new();
        }
        self.tokens.read(body);
        let mut candidates = matcher.candidates(&self.tokens);
        if let Some((a, b)) = given {
            return self.given(matcher, candidates, [a, b]).into_iter().collect();
        }
        let tokens = &self.tokens;
        let in_paragraph = |next| line_breaks(body, tokens, next) < 2;
        candidates.retain(|found| (found.run.start + 1..found.run.end).all(in_paragraph));
        let sentences = sentences(body, tokens, candidates.iter().map(|found| found.run.clone()));
        let mut candidates = candidates.into_iter().peekable();
        let mut mentions = Vec::new();
        for sentence in sentences {
            let within = std::iter::from_fn(|| candidates.next_if(|f| f.run.start < sentence.end));
            let mut found = longest_first(without_lone_halves(matcher, within.collect()));
            if matcher.watchlist().discover {
                found = with_discovered(matcher, body, tokens, &sentence, found);
            }
            for (names, standing) in pairs(matcher, &found) {
                mentions.push(mention(tokens, &sentence, &found, names, standing));
            }
        }
        mentions
    }

    /// The whole text as one snippet for `pair`, if it names both.
    fn given(
        &mut self,
        matcher: &Matcher,
        aliases: Vec<Found>,
        pair: [&str; 2],
    ) -> Option<PairMention> {
        let mut found = Vec::new();
        let names = pair.map(|spelling| {
            self.name.read(spelling);
            let name = matcher.name_with_id(tokens_id(&self.name), spelling);
            let (listed, tokens) = (&self.name[..], &self.tokens[..]);
            let spells = |run: &Range<usize>| {
                tokens[run.clone()].iter().zip(listed).all(|(one, other)| one.hash == other.hash)
            };
            let starts = 0..(tokens.len() + 1).saturating_sub(listed.len());
            let mut runs: Vec<_> = starts.map(|at| at..at + listed.len()).filter(spells).collect();
            // The record says that the name is there, so any case will do if the right one is not.
            let fits = |run: &Range<usize>| case_fits(listed, &tokens[run.clone()]);
            if runs.iter().any(fits) {
                runs.retain(fits);
            }
            let aliases = aliases.iter().filter(|f| f.role == Role::Entity && f.name.id == name.id);
            runs.extend(aliases.map(|found| found.run.clone()));
            found.extend(runs.into_iter().map(|run| Found {
                run,
                name: name.clone(),
                role: Role::Paired,
            }));
            name
        });
        let found = longest_first(found);
        let is_found = |name: &Name| found.iter().any(|found| found.name.id == name.id);
        let [a, b] = &names;
        (a.id != b.id && is_found(a) && is_found(b)).then(|| {
            let standing = [Standing::Watched, Standing::Uncounted];
            mention(&self.tokens, &(0..self.tokens.len()), &found, [a, b], standing)
        })
    }
}

/// Drops halves of watched pairs whose partner is absent, so that they hide no other name.
fn without_lone_halves(matcher: &Matcher, found: Vec<Found>) -> Vec<Found> {
    let has_partner = |half: &Found| {
        let pairs = found.iter().map(|other| PairId::new(half.name.id, other.name.id));
        pairs.into_iter().any(|pair| matcher.lists(pair) || matcher.lists(pair.reverse()))
    };
    found.iter().filter(|found| found.role == Role::Entity || has_partner(found)).cloned().collect()
}

/// Adds the capitalised names that stand between the listed ones.
fn with_discovered(
    matcher: &Matcher,
    body: &str,
    tokens: &Tokens,
    sentence: &Range<usize>,
    listed: Vec<Found>,
) -> Vec<Found> {
    let mut all = Vec::new();
    let mut start = sentence.start;
    for next in listed.into_iter().map(Some).chain([None]) {
        let end = next.as_ref().map_or(sentence.end, |next| next.run.start);
        for run in discover(tokens, sentence.start, start..end) {
            let id = tokens_id(&tokens[run.clone()]);
            // A watched name that was not matched here was excluded, or is in the wrong case.
            if matcher.entity(id).is_none() {
                let name =
                    Name { id, spelling: body[tokens.source(&run)].replace('\n', " ").into() };
                all.push(Found { run, name, role: Role::Discovered });
            }
        }
        start = next.as_ref().map_or(end, |next| next.run.end);
        all.extend(next);
    }
    all
}

/// The pairs among the names of one sentence, each once, with its standing in both orders.
fn pairs<'a>(matcher: &Matcher, found: &'a [Found]) -> Vec<([&'a Name; 2], [Standing; 2])> {
    let mut pairs = Vec::new();
    for (place, one) in found.iter().enumerate() {
        for (apart, other) in found[place + 1..].iter().enumerate().take(if found.len() > LIST {
            DISCOVERY_REACH
        } else {
            LIST
        }) {
            let [a, b] = if one.name.id < other.name.id { [one, other] } else { [other, one] };
            let link = PairId::new(a.name.id, b.name.id);
            let standing = [link, link.reverse()].map(|pair| match (a.role, b.role) {
                (Role::Entity, Role::Entity) => Standing::Watched,
                _ if matcher.lists(pair) => Standing::Watched,
                _ if matcher.watchlist().discover && apart < DISCOVERY_REACH => {
                    Standing::Discovered
                }
                _ => Standing::Uncounted,
            });
            if a.name.id != b.name.id && standing != [Standing::Uncounted; 2] {
                pairs.push(([&a.name, &b.name], standing));
            }
        }
    }
    pairs.sort_by_key(|([a, b], standing)| (a.id, b.id, std::cmp::Reverse(*standing)));
    pairs.dedup_by_key(|([a, b], _)| (a.id, b.id));
    pairs
}

fn mention(
    tokens: &Tokens,
    sentence: &Range<usize>,
    found: &[Found],
    mut names: [&Name; 2],
    mut standing: [Standing; 2],
) -> PairMention {
    if PairId::new(names[0].id, names[1].id).is_reversed() {
        names.reverse();
        standing.reverse();
    }
    let own = found.iter().filter(|found| names.iter().any(|name| name.id == found.name.id));
    let runs: Vec<_> = own.map(|found| (found.run.clone(), found.name.id == names[1].id)).collect();
    let span = tokens.source(sentence);
    PairMention {
        names: names.map(Name::clone),
        snippet: Snippet::new(tokens, sentence.clone(), &runs),
        standing,
        span: [span.start as u32, span.end as u32],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Entity, Watchlist};

    /// Each counted order of each mention, as `A:B snippet`.
    fn read(watchlist: &Watchlist, text: &str, given: Option<(&str, &str)>) -> Vec<String> {
        let given = given.map(|(a, b)| (a.to_owned(), b.to_owned()));
        let matcher = Matcher::new(watchlist.clone());
        let mut all = Vec::new();
        for m in Scanner::default().mentions(&matcher, text, given.as_ref()) {
            for (a, b, snippet) in [(0, 1, m.snippet.clone()), (1, 0, m.snippet.mirrored())] {
                let terms = snippet.terms().map(|term| term.text).collect::<Vec<_>>().join(" ");
                if m.standing[a] != Standing::Uncounted {
                    all.push(format!("{}:{} {terms}", m.names[a].spelling, m.names[b].spelling));
                }
            }
        }
        all.sort();
        all
    }

    #[test]
    fn a_given_pair_counts_in_its_order_and_takes_titles_and_suffixes() {
        let text = "Dr. Lee sold 3.5 x to Acme Co., Ltd. Really.";
        let found = read(&Watchlist::default(), text, Some(("acme", "Lee")));
        assert_eq!(found, ["acme:Lee Y sold D x to X really ."]);
    }

    #[test]
    fn a_pair_in_running_text_counts_in_both_orders() {
        let found = read(&Watchlist::of(["Yahoo!", "Acme"]), "Yahoo! Sued Acme. Acme won.", None);
        assert_eq!(found, ["Acme:Yahoo! Y sued X .", "Yahoo!:Acme X sued Y ."]);
    }

    #[test]
    fn case_matters_except_in_headlines() {
        let watchlist = Watchlist::of(["US", "Apple"]);
        assert!(read(&watchlist, "Give us an Apple. The US likes apple pie.", None).is_empty());
        assert_eq!(read(&watchlist, "US SUES APPLE", None).len(), 2);
    }

    #[test]
    fn aliases_exclusions_and_longer_names_are_respected() {
        let mut watchlist = Watchlist::of(["Sudan", "South Sudan"]);
        let (aliases, exclude) = (vec!["Chinese".into()], vec!["South China Sea".into()]);
        watchlist.entities.push(Entity { aliases, exclude, ..Entity::new("China") });
        assert!(read(&watchlist, "Sudan sails the South China Sea.", None).is_empty());
        let found = read(&watchlist, "Chinese aid reaches South Sudan", None);
        assert_eq!(found[0], "China:South Sudan X aid reaches Y");
        assert_eq!(found.len(), 2);
    }

    #[test]
    fn a_listed_pair_pairs_with_nothing_else() {
        let pairs = vec![("Acme".into(), "Globex".into()), ("Hooli".into(), "Initech".into())];
        let found = read(&Watchlist { pairs, ..Watchlist::default() }, "Globex, Acme, Hooli", None);
        assert_eq!(found, ["Acme:Globex Y , X , hooli"]);
    }

    #[test]
    fn a_discovered_name_pairs_with_its_next_three() {
        let watchlist = Watchlist { discover: true, ..Watchlist::default() };
        let found = read(&watchlist, "Ann met Bob, Cy, Dee and Ed.", None);
        assert_eq!(found.len(), 2 * 9);
        assert!(!found.iter().any(|line| line.starts_with("Ann:Ed")));
    }

    #[test]
    fn names_are_found_in_text_without_spaces() {
        let found = read(&Watchlist::of(["谷歌", "YouTube"]), "谷歌收购了YouTube。天气好。", None);
        assert_eq!(found[1], "谷歌:YouTube X 收 购 了 Y 。");
    }
}
