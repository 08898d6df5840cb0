//! Multiple-choice analogies: JSON Lines, or Turney's SAT text.
//!
//! Every question that is given out has two choices or more, and its answer is one of them.

use relflow_text::tidy;

use super::fields::{Dialect, Parsed, Record};
use super::input::{Input, Line};
use super::record::{is_json, read_records};
use crate::error::Result;
use crate::records::{AnalogyQuestion, Pair, Rejected};

/// Reads questions in either form.
pub fn read_questions(mut input: Input) -> Result<Vec<Parsed<AnalogyQuestion>>> {
    let mut all = Vec::new();
    if is_json(&mut input)? {
        read_records(input, &Dialect::default(), &[], from_record, |question| {
            all.push(question);
            Ok(())
        })?;
        return Ok(all);
    }
    if let Some(first) = input.peek(1)?.pop() {
        input.require_text(&first)?;
    }
    let mut block = Vec::new();
    while let Some(line) = input.whole_line()? {
        let ends_block = if line.is_blank() {
            // A blank line may also follow the heading, before the question's pairs.
            block.len() > 2
        } else if line.text.starts_with('#') {
            false
        } else {
            let is_answer = line.text.trim().len() == 1;
            block.push(line);
            is_answer
        };
        if ends_block {
            all.extend(parse_block(&input.name, &block));
            block.clear();
        }
    }
    all.extend(parse_block(&input.name, &block));
    Ok(all)
}

/// The question in `block`, unless that is empty.
fn parse_block(place: &str, block: &[Line]) -> Option<Parsed<AnalogyQuestion>> {
    let last = block.last()?;
    let rejected = |cause| Rejected::new(place, last.number, cause, &block[0].text);
    Some(from_block(block).map_err(rejected))
}

fn question(stem: Pair, choices: Vec<Pair>, answer: usize) -> Result<AnalogyQuestion, String> {
    let count = choices.len();
    if count < 2 {
        return Err("a question needs two choices or more".into());
    }
    if answer >= count {
        return Err(format!("the answer is not among its {count} choices"));
    }
    // Published sets join the words of a term with underscores.
    let spaced = |(a, b): Pair| (tidy(a.replace('_', " ")), tidy(b.replace('_', " ")));
    let choices = choices.into_iter().map(spaced).collect();
    Ok(AnalogyQuestion { stem: spaced(stem), choices, answer })
}

fn from_record(mut record: Record<'_>) -> Result<AnalogyQuestion, String> {
    let stem = record.json("stem").ok_or("`stem` must be a list of two words")?;
    let choices = record.json("choice").ok_or("`choice` must be a list of lists of two words")?;
    let answer = record.required("answer")?.parse();
    question(stem, choices, answer.map_err(|_| "`answer` must be a place in `choice`, from 0")?)
}

/// A line on where the question is from; lines such as `mason stone n:n`, the stem first; and the
/// letter of the answer.
fn from_block(lines: &[Line]) -> Result<AnalogyQuestion, String> {
    let pair = |line: &Line| match line.text.split_whitespace().collect::<Vec<_>>()[..] {
        [a, b, classes] if classes.contains(':') => Some((a.to_owned(), b.to_owned())),
        _ => None,
    };
    let mut pairs = lines.iter().filter_map(pair);
    let stem = pairs.next().ok_or("the question has no line like `mason stone n:n`")?;
    let last = lines.last().map_or("", |line| line.text.trim());
    match *last.to_ascii_lowercase().as_bytes() {
        [letter @ b'a'..=b'z'] => question(stem, pairs.collect(), (letter - b'a').into()),
        _ => Err("the question does not end with the letter of its answer".into()),
    }
}
