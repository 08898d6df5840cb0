//! Finds the two names of a record that says which pair it is about.
//!
//! The whole text is then one sentence, and no other name is looked for.

use std::ops::Range;

use crate::folding::spelling_tokens;
use crate::matcher::{Matcher, loose_runs};
use crate::name::{Name, case_fits, name_id};
use crate::phrases::{PhraseMatch, Role, longest_first};
use crate::token::Tokens;

/// How closely a text must spell a given name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Letter for letter, in any case.
    Exact,
    /// Also with other accents or Unicode forms, or with a Korean particle.
    Loose,
}

/// The places of `names`, which the record spells as in `given`, by position.
pub fn find_given(
    matcher: &Matcher,
    tokens: &Tokens,
    given: [&str; 2],
    names: &[Name; 2],
    spelling: Spelling,
) -> Vec<PhraseMatch> {
    let watched = matcher.candidates(tokens);
    let mut found = Vec::new();
    for (given, name) in given.into_iter().zip(names) {
        let listed = match spelling {
            Spelling::Exact => Tokens::of(given),
            Spelling::Loose => spelling_tokens(given),
        };
        let mut runs = loose_runs(tokens, &listed);
        if spelling == Spelling::Exact {
            let is_same = |run: &Range<usize>| {
                tokens[run.clone()].iter().zip(listed.iter()).all(|(a, b)| a.hash == b.hash)
            };
            runs.retain(|(run, _)| is_same(run));
        }
        // The record says that the name is there, so any case will do if the right one is not.
        let fits = |(run, _): &(Range<usize>, u8)| case_fits(&listed, &tokens[run.clone()]);
        if runs.iter().any(fits) {
            runs.retain(fits);
        }
        let spelling = name_id(given);
        for (run, particle) in runs {
            found.push(PhraseMatch {
                run,
                name: name.clone(),
                role: Role::Paired,
                spelling,
                particle,
            });
        }
        let is_alias =
            |other: &&PhraseMatch| other.role == Role::Entity && other.name.id == name.id;
        found.extend(watched.iter().filter(is_alias).cloned());
    }
    longest_first(found)
}
