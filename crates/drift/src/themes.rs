//! What drift knows of English words: the theme of each, and whether it is hostile or friendly.
//! The lists are in data/themes.txt.
//!
//! A word that is not listed, in any language, has no theme and no tone.

use std::sync::LazyLock;

use relflow_core::id::hash;
use relflow_text::{Term, inflections};
use rustc_hash::FxHashMap;

/// What a word does to its sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// It gives it this tone, from −1 for the most hostile to 1 for the most friendly.
    Tone(f64),
    /// It reverses the tone of a word after it.
    Undoing,
    /// It reverses the tone of a friendly word before it.
    Failing,
    /// It shows that the sentence tells of something that befell the two names.
    Incidental,
    /// Nothing.
    Neutral,
}

/// A list of words that go together.
#[derive(Clone, Copy, Debug)]
pub struct Theme {
    /// What it is called.
    pub title: &'static str,
    /// The hash of its title.
    pub id: u64,
    /// What its words do to the tone.
    pub effect: Effect,
}

/// By the hash of each form of each word.
static THEMES: LazyLock<FxHashMap<u64, Theme>> =
    LazyLock::new(|| parse(include_str!("../data/themes.txt")));

/// The theme of `term`, if it is listed.
pub fn theme_of(term: &Term<'_>) -> Option<Theme> {
    THEMES.get(&term.hash).copied()
}

fn parse(text: &'static str) -> FxHashMap<u64, Theme> {
    let mut themes = FxHashMap::default();
    for (heading, words) in text.split("\n[").skip(1).filter_map(|list| list.split_once(']')) {
        let heading: Vec<_> = heading.split(' ').collect();
        let gravity = |number: &str| number.parse::<f64>().expect("a gravity is a number");
        let effect = match heading[1..] {
            ["hostile", number] => Effect::Tone(-gravity(number)),
            ["friendly", number] => Effect::Tone(gravity(number)),
            ["undoing"] => Effect::Undoing,
            ["failing"] => Effect::Failing,
            ["incidental"] => Effect::Incidental,
            _ => Effect::Neutral,
        };
        let title = heading[0];
        let theme = Theme { title, id: hash(title.as_bytes()), effect };
        for word in words.split_whitespace() {
            for form in inflections(word).into_iter().chain([word.to_string()]) {
                themes.entry(hash(form.as_bytes())).or_insert(theme);
            }
        }
    }
    themes.retain(|_, theme: &mut Theme| theme.title != "none");
    themes
}
