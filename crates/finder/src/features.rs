//! The features of a word in its sentence, as rows of the table of weights.
//!
//! Finding and training share this code. A feature's row depends on its place in the list, so any
//! change here needs new weights.

use crate::hash::combine;
use crate::model::ROW_BITS;
use crate::reading::{MARGIN, Reading, Style, TaggerWord};
use crate::token::Shape;

/// How many features a word has.
pub const FEATURES: usize = 48;

/// The rows of the features of the word at `at`.
pub fn rows(reading: &Reading, at: usize) -> [u32; FEATURES] {
    let words = &reading.words;
    let word = &words[at];
    let before = &words[at - 1];
    let after = &words[at + 1];
    let two_before = &words[at - 2];
    let two_after = &words[at + 2];
    let run_first = &words[word.run_first];
    let run_last = &words[word.run_last];
    let before_run = &words[word.run_first - 1];
    let after_run = &words[word.run_last + 1];

    let style = reading.style as u8;
    let capital = capital(word, reading.style);
    let place = (at - MARGIN).min(4) as u8;
    let from_run_start = (at - word.run_first).min(3) as u8;
    let to_run_end = (word.run_last - at).min(3) as u8;
    let run_place = (word.run_first - MARGIN).min(1) as u8;
    let distinctive = 2 * u8::from(word.distinctive_before) + u8::from(word.distinctive_after);
    let prefix = u64::from(word.token.prefix);
    let suffix = u64::from(word.token.suffix);
    let length = word.token.length.min(10) as u8;
    let is_known = u8::from(word.entry.casing != 0);

    // A feature says one thing where a capital marks a name and another where it does not.
    let by_capital = |value: u64| combine(value, u64::from(capital));
    let by_run =
        |value: u64| combine(value, pack([capital, from_run_start.min(1), to_run_end.min(1)]));

    let values: [u64; FEATURES] = [
        // Spellings.
        key(word),
        by_capital(key(word)),
        by_capital(key(before)),
        by_capital(key(after)),
        by_capital(key(two_before)),
        by_capital(key(two_after)),
        combine(key(before), key(word)),
        combine(key(word), key(after)),
        by_capital(prefix >> 8),
        by_capital(suffix & 0xffff),
        by_capital(suffix & 0xff_ffff),
        by_capital(suffix),
        by_capital(u64::from(after.token.suffix & 0xffff)),
        // Shapes.
        pack([style, look(word), word.token.contents, length, is_known]),
        pack([style, look(before), look(word), look(after)]),
        pack([style, look(two_before), look(before), look(word)]),
        pack([style, look(word), look(after), look(two_after)]),
        // Case in other text.
        pack([style, look(word), word.entry.casing, place]),
        pack([capital, look(before), before.entry.casing, word.entry.casing]),
        pack([capital, look(after), after.entry.casing, word.entry.casing]),
        pack([capital, usual_case(before), usual_case(word), usual_case(after)]),
        pack([capital, usual_case(two_before), usual_case(before), usual_case(word)]),
        pack([capital, usual_case(word), usual_case(after), usual_case(two_after)]),
        // Roles in other text.
        pack([capital, word.entry.role, usual_case(word)]),
        pack([capital, before.entry.role, look(before)]),
        pack([capital, after.entry.role, look(after)]),
        pack([capital, two_after.entry.role, usual_case(after)]),
        pack([capital, word.pair_role, after.pair_role]),
        by_run(u64::from(word.entry.role)),
        // Clusters.
        pack([capital, word.entry.fine_cluster]),
        pack([capital, before.entry.fine_cluster, look(before)]),
        pack([capital, after.entry.fine_cluster, look(after)]),
        pack([capital, two_before.entry.fine_cluster]),
        pack([capital, two_after.entry.fine_cluster]),
        pack([capital, words[at + 3].entry.fine_cluster]),
        pack([capital, before.entry.coarse_cluster, word.entry.coarse_cluster]),
        pack([capital, word.entry.coarse_cluster, after.entry.coarse_cluster]),
        pack([capital, two_before.entry.coarse_cluster, before.entry.coarse_cluster]),
        pack([capital, after.entry.coarse_cluster, two_after.entry.coarse_cluster]),
        combine(key(before), pack([capital, usual_case(word), usual_case(two_before)])),
        combine(key(after), pack([capital, usual_case(word), usual_case(two_after)])),
        // The run of capitalised words, whose ends tell the type of a long name.
        pack([style, look(word), from_run_start, to_run_end]),
        by_run(key(run_last)),
        by_run(pack([distinctive, usual_case(word), run_place])),
        pack([capital, distinctive, run_place, after_run.entry.coarse_cluster]),
        pack([capital, run_first.entry.role, run_last.entry.role]),
        by_capital(combine(
            key(before_run),
            u64::from(words[word.run_first - 2].entry.fine_cluster),
        )),
        by_capital(combine(key(after_run), u64::from(words[word.run_last + 2].entry.fine_cluster))),
    ];
    std::array::from_fn(|number| row_of(number, values[number]))
}

fn row_of(number: usize, value: u64) -> u32 {
    (combine(number as u64 + 1, value) >> (64 - ROW_BITS)) as u32
}

/// Several small values as one.
fn pack<const N: usize>(values: [u8; N]) -> u64 {
    values.iter().fold(0, |packed, &value| packed << 8 | u64::from(value))
}

fn key(word: &TaggerWord) -> u64 {
    word.token.key
}

/// 0 without a capital, 1 with a capital that marks a name, 2 with one that the style explains.
fn capital(word: &TaggerWord, style: Style) -> u8 {
    match (word.token.shape.stands_out(), style) {
        (false, _) => 0,
        (true, Style::Prose) => 1,
        (true, Style::Title | Style::Capitals) => 2,
    }
}

/// The shape, or a mark's last character, and whether a space comes before it.
fn look(word: &TaggerWord) -> u8 {
    let shape = match word.token.shape {
        Shape::Mark => word.token.suffix as u8,
        shape => shape as u8,
    };
    shape << 1 | u8::from(word.token.attached)
}

/// How often a capitalised word has its capital elsewhere; for any other token, its shape.
fn usual_case(word: &TaggerWord) -> u8 {
    if word.token.shape.stands_out() {
        16 + word.entry.usual_case()
    } else {
        word.token.shape as u8
    }
}
