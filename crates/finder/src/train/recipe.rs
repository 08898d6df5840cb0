//! The steps of training, and the mixture of text that the perceptron sees.
//!
//! A first model learns from the labelled sentences and tags the whole corpus. That gives each word
//! its usual role in names, with which the final model learns.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use relflow_core::name_type::NameType;

use super::example::{Random, TaggedSentence};
use super::grammar::{Grammar, GrammarError};
use super::labels::{self, Labelled};
use super::perceptron::Perceptron;
use super::statistics::Statistics;
use super::{phrases, recase};
use crate::finder::Finder;
use crate::model::TaggerModel;

/// How many examples the first model sees, for each labelled sentence.
const FIRST_DRAWS: usize = 3;

/// How many examples the final model sees, for each labelled sentence.
const FINAL_DRAWS: usize = 10;

/// Learns a model from `labelled` sentences, the `corpus` that they are part of, and `templates`.
pub fn train(
    labelled: &[Labelled],
    corpus: &[&str],
    templates: &str,
) -> Result<Box<TaggerModel>, GrammarError> {
    let mut random = Random::seed_from_u64(1);
    let taught = labels::examples(labelled);
    let grammar = Grammar::parse(templates, phrases::collect(&taught))?;

    let mut model = bytemuck::zeroed_box::<TaggerModel>();
    let mut statistics = Statistics::new(corpus);
    statistics.fill(&mut model.lexicon);
    fit(&mut model, FIRST_DRAWS * taught.len(), &mut random, |random| draw(&taught, random));

    let self_tagged = tag(corpus, &model);
    for example in &self_tagged {
        statistics.count_roles(example);
    }
    statistics.fill(&mut model.lexicon);

    let draws = FINAL_DRAWS * taught.len();
    let mixture = Mixture { taught, self_tagged, grammar };
    fit(&mut model, draws, &mut random, |random| mixture.example(random));
    Ok(model)
}

/// Replaces the model's weights with ones learned from this many examples.
fn fit(
    model: &mut TaggerModel,
    examples: usize,
    random: &mut Random,
    next: impl Fn(&mut Random) -> TaggedSentence,
) {
    let mut perceptron = Perceptron::default();
    for _ in 0..examples {
        perceptron.learn(&next(random), &model.lexicon, random);
    }
    perceptron.export(model);
}

fn tag(corpus: &[&str], model: &TaggerModel) -> Vec<TaggedSentence> {
    let mut finder = Finder::default();
    let tagged = corpus.iter().map(|&sentence| TaggedSentence {
        text: sentence.to_owned(),
        names: finder.find_with(model, sentence),
    });
    tagged.collect()
}

fn draw(examples: &[TaggedSentence], random: &mut Random) -> TaggedSentence {
    examples.choose(random).cloned().unwrap_or_default()
}

/// The sources of the final model's examples.
struct Mixture {
    /// Labelled by the large model.
    taught: Vec<TaggedSentence>,
    /// Labelled by the first model. With its case taken away, such a sentence still has a lesson.
    self_tagged: Vec<TaggedSentence>,
    grammar: Grammar,
}

impl Mixture {
    fn example(&self, random: &mut Random) -> TaggedSentence {
        match random.random_range(0..100) {
            0..36 => self.varied(&self.taught, random),
            36..50 => recase::title_case(&self.varied(&self.taught, random), random),
            50..58 => recase::capitals(&self.varied(&self.taught, random)),
            58..65 => recase::title_case(&self.varied(&self.self_tagged, random), random),
            65..70 => recase::capitals(&self.varied(&self.self_tagged, random)),
            70..83 => self.grammar.sentence(random),
            83..96 => recase::title_case(&self.grammar.sentence(random), random),
            _ => recase::capitals(&self.grammar.sentence(random)),
        }
    }

    /// A real sentence, sometimes clipped like a headline or about made-up companies.
    fn varied(&self, examples: &[TaggedSentence], random: &mut Random) -> TaggedSentence {
        let mut example = draw(examples, random);
        if random.random_bool(0.25) {
            example = recase::clipped(&recase::shortened(&example, random));
        }
        if random.random_bool(0.15) {
            example = self.with_other_companies(&example, random);
        }
        example
    }

    fn with_other_companies(
        &self,
        example: &TaggedSentence,
        random: &mut Random,
    ) -> TaggedSentence {
        let mut copy = TaggedSentence::default();
        let mut copied = 0;
        for name in &example.names {
            copy.text.push_str(example.slice(copied, name.start));
            let start = copy.text.len();
            if name.name_type == NameType::Organisation {
                self.grammar.append_company(&mut copy, random);
            } else {
                copy.text.push_str(example.slice(name.start, name.end));
                copy.name_from(start, name.name_type);
            }
            copied = name.end;
        }
        copy.text.push_str(&example.text[copied as usize..]);
        copy
    }
}
