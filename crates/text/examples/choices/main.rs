//! Learns `data/choices.bin` from the marked texts in `tools/`, and prints its held-out scores.
//!
//! Run it in the project's folder. The scanner reads each text with the marks as its judge, so the
//! examples have the features, and the finder's mistakes, of a real reading.

mod learning;
mod marked;

use std::collections::BTreeMap;
use std::{fs, io};

use learning::{Example, fit};
use marked::{Mark, Marked};
use relflow_finder::Finder;
use relflow_text::choice::{Judge, Question, Task, WEIGHT_UNIT};
use relflow_text::{Form, Matcher, Scan, Scanner, Watchlist};

/// One text in this many is held out for the scores. The weights then learn from all.
const HELD_OUT: usize = 8;

/// What a text's marks can be trusted for.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// Everything.
    Article,
    /// The anaphors that it marks. It may have more.
    Passage,
    /// Only whether it is furniture.
    Line { is_furniture: bool },
}

fn main() -> io::Result<()> {
    let texts = texts()?;
    let mut reader = Reader::new();
    let examples: Vec<_> =
        texts.iter().map(|(source, marked)| reader.examples(*source, marked)).collect();
    let is_held_out = |place: usize| place.is_multiple_of(HELD_OUT);

    let training = examples.iter().enumerate().filter(|(place, _)| !is_held_out(*place));
    let weights = fit(&training.flat_map(|(_, own)| own).collect::<Vec<_>>());
    let weight = |place: usize| f32::from(weights[place]) * WEIGHT_UNIT;
    let mut judge = |question: &Question| question.chances_by(weight);
    print_choices(examples.iter().step_by(HELD_OUT).flatten(), &mut judge);
    let articles = texts.iter().step_by(HELD_OUT).filter(|(source, _)| *source == Source::Article);
    print_anaphors(articles.map(|(_, marked)| (marked, reader.scan(&marked.text, &mut judge))));

    let weights = fit(&examples.iter().flatten().collect::<Vec<_>>());
    fs::write("crates/text/data/choices.bin", bytemuck::cast_slice(&weights))
}

/// Every text that is learned from, in a fixed order.
fn texts() -> io::Result<Vec<(Source, Marked)>> {
    let mut texts = Vec::new();
    for (_, file) in files("tools/reader/articles")? {
        texts.extend(marked::articles(&file).map(|marked| (Source::Article, marked)));
    }
    for (name, file) in files("tools/reader/corpus")? {
        // That file mixes text and furniture.
        let passages = marked::passages(&file).filter(|_| name != "page-furniture.txt");
        texts.extend(passages.map(|marked| (Source::Passage, marked)));
    }
    for (name, file) in files("tools/furniture")? {
        let source = Source::Line { is_furniture: name.starts_with("furniture") };
        let unmarked = |line: &str| Marked { text: format!("{line}\n\n"), marks: Vec::new() };
        texts.extend(marked::lines(&file).map(|line| (source, unmarked(line))));
    }
    Ok(texts)
}

/// The text of each file in `folder`, by its name.
fn files(folder: &str) -> io::Result<BTreeMap<String, String>> {
    let named = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name().to_string_lossy().into(), fs::read_to_string(entry.path())?))
    };
    fs::read_dir(folder)?.map(named).collect()
}

struct Reader {
    matcher: Matcher,
    scanner: Scanner,
    finder: Finder,
}

impl Reader {
    fn new() -> Self {
        let mut watchlist = Watchlist::default();
        watchlist.discover = true;
        let matcher = Matcher::new(watchlist);
        Self { matcher, scanner: Scanner::default(), finder: Finder::default() }
    }

    fn scan(&mut self, text: &str, judge: Judge<'_>) -> Scan {
        let mut find = |sentence: &str| self.finder.find(sentence);
        self.scanner.read_judged(&self.matcher, text, None, &mut find, judge)
    }

    /// The questions that reading `marked` raises and that its marks answer.
    fn examples(&mut self, source: Source, marked: &Marked) -> Vec<Example> {
        let mut examples = Vec::new();
        // A lone sentence, or a text without names, is not weighed for furniture.
        let text = format!("{}The weather in Norway was fine.", marked.text);
        self.scan(&text, &mut |question| {
            let is_own = question.span.end <= marked.text.len();
            let right = is_own.then(|| answer(source, marked, question)).flatten();
            let mut chances = vec![0.0; question.candidates.len()];
            chances[right.as_ref().map_or(0, |right| right[0])] = 1.0;
            // What a passage marks is no fair sample of the words that could be anaphors.
            let is_fair = source != Source::Passage
                || matches!(question.task, Task::Furniture | Task::Antecedent);
            examples.extend(
                right
                    .filter(|_| is_fair)
                    .map(|right| Example { question: question.clone(), right }),
            );
            chances
        });
        examples
    }
}

/// The places of the right candidates, if the marks tell.
fn answer(source: Source, marked: &Marked, question: &Question) -> Option<Vec<usize>> {
    let yes_if = |holds: bool| Some(vec![usize::from(holds)]);
    if let Source::Line { is_furniture } = source {
        return yes_if(is_furniture).filter(|_| question.task == Task::Furniture);
    }
    let mark = marked.mark_at(&question.span);
    let ending_here = mark.filter(|mark| mark.span.end == question.span.end);
    match question.task {
        Task::Furniture => yes_if(false),
        Task::Capital => {
            let mark = mark?;
            let first = marked.marks.iter().find(|first| first.thing == mark.thing)?;
            let is_respelt = marked.text[first.span.clone()] != marked.text[mark.span.clone()];
            yes_if(mark.kind.or(first.kind) == Some('c') || (mark.kind.is_none() && is_respelt))
        }
        Task::Title => yes_if(ending_here.is_some_and(|mark| mark.kind == Some('t'))),
        Task::Anaphor => yes_if(ending_here.is_some_and(|mark| mark.kind.is_none())),
        Task::Antecedent => {
            let Some(&Mark { thing, .. }) = mark else {
                return yes_if(false).filter(|_| source == Source::Article);
            };
            let is_right = |&place: &usize| {
                let named = marked.mark_at(&question.candidates[place].named_at);
                named.is_some_and(|named| named.thing == thing)
            };
            let right: Vec<_> = (1..question.candidates.len()).filter(is_right).collect();
            Some(if right.is_empty() { vec![0] } else { right })
        }
    }
}

/// How many answers were given, how many of those were right, and how many were wanted.
#[derive(Default)]
struct Tally {
    given: u32,
    right: u32,
    wanted: u32,
}

impl Tally {
    fn print(&self, name: &str) {
        let share = |of: u32| f64::from(self.right) / f64::from(of);
        let (precision, recall) = (share(self.given), share(self.wanted));
        println!("{name}: precision {precision:.3}, recall {recall:.3} of {}", self.wanted);
    }
}

/// Prints how each task is answered where the earlier choices were right.
fn print_choices<'a>(examples: impl Iterator<Item = &'a Example>, judge: Judge<'_>) {
    let mut tallies = BTreeMap::<Task, Tally>::new();
    for Example { question, right } in examples {
        let tally = tallies.entry(question.task).or_default();
        let chosen = judge(question).iter().position(|&chance| chance >= 0.7).filter(|&at| at > 0);
        tally.given += u32::from(chosen.is_some());
        tally.right += u32::from(chosen.is_some_and(|chosen| right.contains(&chosen)));
        tally.wanted += u32::from(right != &[0]);
    }
    tallies.iter().for_each(|(task, tally)| tally.print(&format!("{task:?}")));
}

/// Prints how the anaphors of whole articles are resolved.
fn print_anaphors<'a>(scans: impl Iterator<Item = (&'a Marked, Scan)>) {
    let mut tallies = BTreeMap::<Form, Tally>::new();
    for (marked, scan) in scans {
        let thing_at = |[start, end]: [u32; 2]| {
            marked.mark_at(&(start as usize..end as usize)).map(|mark| mark.thing)
        };
        for anaphor in scan.mentions.iter().filter(|mention| mention.form.is_anaphor()) {
            let named = scan.mentions.iter().find(|mention| mention.name.id == anaphor.name.id);
            let meant = thing_at(anaphor.span);
            let tally = tallies.entry(anaphor.form).or_default();
            tally.given += 1;
            tally.right +=
                u32::from(meant.is_some() && meant == named.and_then(|x| thing_at(x.span)));
        }
        for mark in &marked.marks {
            let written = &marked.text[mark.span.clone()];
            let form = match (mark.kind, &*written.to_lowercase()) {
                (Some('t'), _) => Form::Title,
                (None, "he" | "him" | "his" | "she" | "her" | "it" | "its") => Form::Pronoun,
                (None, noun) if noun == written && !matches!(noun, "we" | "our") => {
                    Form::Description
                }
                _ => continue,
            };
            tallies.entry(form).or_default().wanted += 1;
        }
    }
    tallies.iter().for_each(|(form, tally)| tally.print(&format!("{form:?} in articles")));
}
