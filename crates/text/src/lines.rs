//! Tells a line break that ends a sentence from one that an editor made to fit a width.
//!
//! Each paragraph is judged by itself, so the answer never depends on text beyond a blank line.

use std::ops::{Range, RangeInclusive};

use crate::lexicon::FUNCTION_WORDS;
use crate::token::{Kind, Tokens};

/// A line of this many characters may have been wrapped, whatever the other lines show.
const LONG_LINE: usize = 50;

/// The widths that prose is wrapped to.
const COLUMNS: RangeInclusive<usize> = 20..=160;

/// The tokens that start a line without continuing the line before, in ascending order.
pub fn hard_breaks(text: &str, tokens: &Tokens) -> Vec<usize> {
    let mut breaks = Vec::new();
    if !text.contains('\n') {
        return breaks;
    }
    let mut lines = Vec::new();
    let mut line_start = 0;
    for next in 1..=tokens.len() {
        let count = if next == tokens.len() { 2 } else { line_breaks(text, tokens, next) };
        if count == 0 {
            continue;
        }
        lines.push(line_start..next);
        line_start = next;
        if count > 1 {
            Paragraph { text, tokens, lines: &lines }.add_hard_breaks(&mut breaks);
            breaks.push(next);
            lines.clear();
        }
    }
    breaks
}

/// How many line breaks stand before the token at `next`.
pub fn line_breaks(text: &str, tokens: &Tokens, next: usize) -> usize {
    let space = &text.as_bytes()[tokens[next - 1].source.end..tokens[next].source.start];
    space.iter().filter(|&&byte| byte == b'\n').count()
}

struct Paragraph<'a> {
    text: &'a str,
    tokens: &'a Tokens,
    /// The tokens of each line.
    lines: &'a [Range<usize>],
}

impl Paragraph<'_> {
    fn add_hard_breaks(&self, breaks: &mut Vec<usize>) {
        let [_, later_lines @ ..] = self.lines else { return };
        let Some(last_line) = later_lines.last() else { return };
        let column = self.lines.iter().map(|line| self.width(line)).max().unwrap_or(0);
        let run_ons = later_lines.iter().filter(|line| self.runs_on(line.start)).count();
        let stops = later_lines.iter().filter(|line| self.tokens.text_before(line.start) == ".");
        // In a file of headlines a few lines run on by chance. A break after a stop tells nothing.
        let is_wrapped = run_ons > 0 && 3 * run_ons >= later_lines.len() - stops.count();
        let ends_with_stop = self.tokens.text_before(last_line.end) == ".";

        for (line, next) in self.lines.iter().zip(later_lines) {
            let width = self.width(line);
            let next_word = self.text[self.tokens.source(next)].split_whitespace().next();
            let with_next_word = width + 1 + next_word.map_or(0, |word| word.chars().count());
            // Some editors even lines out, so a line may stop a little short.
            let is_full = COLUMNS.contains(&column) && 10 * with_next_word > 9 * column;
            let ends_in_lower_case = self.tokens.is_lower_word(line.end - 1);
            let continues = self.runs_on(next.start)
                || (is_full && is_wrapped)
                || (ends_in_lower_case && (width >= LONG_LINE || (is_full && ends_with_stop)));
            let is_heading_or_row = matches!(self.tokens.text(line.start), "#" | "|")
                && !self.tokens.is(line.start + 1, Kind::Number);
            if !continues || is_heading_or_row || self.starts_item(next.start) {
                breaks.push(next.start);
            }
        }
    }

    fn width(&self, line: &Range<usize>) -> usize {
        self.text[self.tokens.source(line)].chars().count()
    }

    /// Whether the words on both sides of the break before `next` show that the sentence goes on.
    fn runs_on(&self, next: usize) -> bool {
        let last = self.tokens.text_before(next);
        let dangles = self.tokens.is_lower_word(next - 1) && FUNCTION_WORDS.has(last);
        self.tokens.is_lower_word(next) || last == "," || dangles
    }

    /// Whether the line at `start` is a heading, an item of a list or a row of a table.
    fn starts_item(&self, start: usize) -> bool {
        let tokens = self.tokens;
        match tokens.text(start) {
            "#" => !tokens.is(start + 1, Kind::Number),
            "|" | "•" => true,
            "-" | "*" | "+" => !tokens.is_attached(start + 1),
            number if tokens.is(start, Kind::Number) && number.len() <= 2 => {
                matches!(tokens.text(start + 1), "." | ")") && !self.runs_on(start)
            }
            _ => false,
        }
    }
}
