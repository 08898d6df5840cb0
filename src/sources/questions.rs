//! Multiple-choice analogies: JSON Lines, or Turney's SAT text.

use relflow_text::tidy;

use super::input::{Input, Line};
use super::record::{Dialect, Parsed, Record, is_json, read_records};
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
    let mut block = Vec::<Line>::new();
    loop {
        let line = input.whole_line()?;
        let is_last = line.is_none();
        let is_blank = line.as_ref().is_some_and(|line| line.text.trim().is_empty());
        block.extend(
            line.filter(|line| !line.text.trim().is_empty() && !line.text.starts_with('#')),
        );
        if let Some(last) = block
            .last()
            .filter(|line| is_last || (is_blank && block.len() > 2) || line.text.trim().len() == 1)
        {
            let rejected = |cause| Rejected::new(&input.name, last.number, cause, &block[0].text);
            all.push(from_block(&block).map_err(rejected));
            block.clear();
        }
        if is_last {
            return Ok(all);
        }
    }
}

fn question(stem: Pair, choices: Vec<Pair>, answer: usize) -> Result<AnalogyQuestion, String> {
    let plain = |(a, b): Pair| (tidy(a.replace('_', " ")), tidy(b.replace('_', " ")));
    match choices.len() {
        ..2 => Err("a question needs two choices or more".into()),
        count if answer >= count => Err(format!("the answer is not among its {count} choices")),
        _ => Ok(AnalogyQuestion {
            stem: plain(stem),
            choices: choices.into_iter().map(plain).collect(),
            answer,
        }),
    }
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
    match lines.last().map(|line| line.text.trim().to_ascii_lowercase().into_bytes()).as_deref() {
        Some(&[letter @ b'a'..=b'z']) => question(stem, pairs.collect(), (letter - b'a').into()),
        _ => Err("the question does not end with the letter of its answer".into()),
    }
}
