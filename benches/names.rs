//! Tagging names on one core, beside all the rest of extraction for the same text.
//!
//! A second argument names a downloaded model, which is timed on a sample of the sentences.

mod common;

use common::{arguments, fastest, raw_text, report, timed};
use relflow::probes::{NameModel, finder_named};
use relflow_core::name_type::Span;
use relflow_core::settings::Counting;
use relflow_finder::Finder;
use relflow_text::{Extractor, Matcher, Scanner, finder_texts};

const ROUNDS: usize = 3;

/// About how many sentences a model reads.
const SAMPLE: usize = 1000;

/// Reads `bodies` down to the features of each pair in both orders, with their `spans` at hand.
fn extract(bodies: &[String], matcher: &Matcher, spans: &[Vec<Span>]) -> usize {
    let mut scanner = Scanner::default();
    let mut extractor = Extractor::new(Counting::default());
    let mut spans = spans.iter();
    let mut features = 0;
    for body in bodies {
        let scan = scanner.read(matcher, body, None, &mut |_| spans.next().unwrap().clone());
        for pair in scan.pairs {
            extractor.features(&pair.snippet, |_| features += 1);
            extractor.features(&pair.snippet.mirrored(), |_| features += 1);
        }
    }
    features
}

fn main() {
    let corpus = raw_text();
    let bodies: Vec<_> =
        corpus.documents.iter().map(|document| document.body().into_owned()).collect();
    let sentences: Vec<_> = bodies.iter().flat_map(|body| finder_texts(body)).collect();
    let matcher = Matcher::new(corpus.watched);

    let mut finder = Finder::default();
    let mut tag = || sentences.iter().map(|sentence| finder.find(sentence)).collect::<Vec<_>>();
    let spans = tag();
    let tagging = fastest(ROUNDS, tag);
    let extraction = fastest(ROUNDS, || extract(&bodies, &matcher, &spans));
    println!("{} sentences; the best of {ROUNDS} runs, and its speed", sentences.len());
    report("extraction without tagging", extraction, extraction);
    report("the built-in finder", tagging, extraction);

    let Some(name) = arguments().get(1).and_then(|name| finder_named(name).unwrap()) else {
        return;
    };
    let model = NameModel::load(&name).unwrap();
    let every = sentences.len().div_ceil(SAMPLE);
    let sample: Vec<_> = sentences.iter().step_by(every).map(String::as_str).collect();
    let (seconds, _) = timed(|| model.find(&sample).unwrap());
    let for_all = seconds * sentences.len() as f64 / sample.len() as f64;
    report("the model on all cores, scaled up from a sample", for_all, extraction);
    println!("The model reads {:.0} sentences a second.", sample.len() as f64 / seconds);
}
