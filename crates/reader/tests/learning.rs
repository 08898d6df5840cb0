//! The reader, trained on small made-up corpora.

use proptest::prelude::*;
use relflow_core::id::{DocumentId, NameId, PairId, chain};
use relflow_core::name_type::NameType;
use relflow_core::testing::seeded;
use relflow_reader::{
    Candidate, Classifier, Corpus, LabelledPair, Learner, Lessons, Need, Sample, Scratch,
    SentenceReader, check_phrase, combine, starters,
};
use relflow_text::{Class, NameRun, Snippet, Tokens};

const TAKEOVERS: [&str; 3] = ["X bought Y", "Y was acquired by X", "X completes takeover of Y"];
const OTHERS: [&str; 5] =
    ["X sued Y", "X beat Y on sales", "X and Y fell", "X lifts Y shares", "X thanks Y"];

struct Sentences(Vec<Candidate>);

impl Corpus for Sentences {
    fn draw(&self, part: usize, parts: usize, greatest: u64) -> Vec<Candidate> {
        let is_drawn = |candidate: &&Candidate| {
            let text = relflow_core::id::TextId::of(&candidate.snippet.text);
            let key = Candidate::key_of(candidate.names, candidate.snippet.flipped, text);
            candidate.names[0].0 as usize % parts == part && key <= greatest
        };
        self.0.iter().filter(is_drawn).cloned().collect()
    }

    fn sentences(&self, a: NameId, b: NameId) -> Vec<Candidate> {
        self.0.iter().filter(|candidate| candidate.names == [a, b]).cloned().collect()
    }

    fn spelling(&self, _: NameId) -> &str {
        "Acme"
    }

    fn size(&self) -> usize {
        self.0.len()
    }
}

/// `text`, in which X and Y are the two organisations of pair `number`.
fn sentence(number: u64, text: &str) -> Candidate {
    let tokens = Tokens::of(text);
    let name = |at: usize| {
        let mask =
            [("x", Class::X), ("y", Class::Y)].iter().find(|letter| letter.0 == tokens.text(at))?.1;
        let name_type = Some(NameType::Organisation);
        Some(NameRun { run: at..at + 1, mask: Some(mask), name_type, is_pronoun: false })
    };
    let names: Vec<_> = (0..tokens.len()).filter_map(name).collect();
    let snippet = Snippet::with_names(&tokens, 0..tokens.len(), &names);
    let mut reading = Vec::new();
    SentenceReader::default().read(&snippet.text, &mut reading);
    Candidate {
        reading,
        names: [1, 2].map(|side| NameId(chain(side, number))),
        snippet,
        document: DocumentId(number),
    }
}

/// 30 takeovers, and then 300 other sentences.
fn corpus() -> Sentences {
    let texts = TAKEOVERS.iter().cycle().take(30).chain(OTHERS.iter().cycle().take(300));
    Sentences((0..).zip(texts).map(|(number, text)| sentence(number, text)).collect())
}

fn lessons(labelled: &[Candidate], phrases: &[&str]) -> Lessons {
    let pair = |sentence: &Candidate| LabelledPair::new(sentence.names, vec![sentence.clone()]);
    Lessons {
        name: "acquirer".into(),
        positives: labelled.iter().map(pair).collect(),
        phrases: phrases.iter().map(|&phrase| phrase.into()).collect(),
        ..Lessons::default()
    }
}

fn train(lessons: &Lessons, corpus: &Sentences) -> Classifier {
    let sample = Sample::of(corpus);
    Classifier::new(&sample, vec![Learner::new(&sample).learn(lessons)])
}

#[test]
fn a_relation_is_the_same_whatever_was_learned_before_it() {
    let corpus = corpus();
    let sample = Sample::of(&corpus);
    let takeovers = lessons(&corpus.0[..8], &["X buys Y"]);
    let suits = lessons(&[sentence(999, "X took Y to court")], &["X sues Y over patents"]);
    let mut learner = Learner::new(&sample);
    let both = Classifier::new(&sample, vec![learner.learn(&suits), learner.learn(&takeovers)]);
    assert!(both.with(both.split().split_off(1)) == train(&takeovers, &corpus));
}

/// Whether `text` is listed as reversed, if it is listed.
fn listed(reader: &Classifier, text: &str) -> Option<bool> {
    let Candidate { names, snippet, reading, .. } = sentence(9999, text);
    let mut found = None;
    reader.predict(&mut Scratch::default(), names, &reading, snippet.flipped, |claim| {
        found = Some(claim).filter(|claim| claim.confidence >= reader.relations()[0].cutoff);
    });
    found.map(|claim| claim.is_reversed)
}

#[test]
fn ten_labels_and_no_none_teach_a_relation_with_its_direction() {
    let corpus = corpus();
    let reader = train(&lessons(&corpus.0[..10], &[]), &corpus);
    for text in ["X bought Y", "Y was acquired by X", "X is in talks to purchase Y"] {
        assert_eq!(listed(&reader, text), Some(false), "{text}");
    }
    assert_eq!(listed(&reader, "X was acquired by Y"), Some(true));
    for text in OTHERS {
        assert_eq!(listed(&reader, text), None, "{text}");
    }
    let relation = &reader.relations()[0];
    assert_eq!((relation.is_symmetric, relation.recall), (false, Some(1.0)));
    assert_eq!(relation.types, [Some(NameType::Organisation); 2]);
}

#[test]
fn a_phrase_teaches_its_wording_and_not_a_part_of_the_second_name() {
    let reader = train(&lessons(&[], &["X agreed to buy Y"]), &corpus());
    assert_eq!(listed(&reader, "X buys Y"), Some(false));
    assert_eq!(listed(&reader, "X buys Y's plant"), None);
    assert_eq!(listed(&reader, "X sued Y"), None);
    assert_eq!(reader.relations()[0].needs, Some(Need::Examples));
}

#[test]
fn a_relation_worded_as_a_joint_act_is_symmetric() {
    let reader = train(&lessons(&[], &["X and Y merge", "X merges with Y"]), &corpus());
    assert!(reader.relations()[0].is_symmetric);
    assert_eq!(listed(&reader, "Y merges with X"), Some(false));
}

#[test]
fn suggestions_pass_over_known_pairs_and_repeat_no_wording() {
    let corpus = corpus();
    let labelled = &corpus.0[..2];
    let reader = train(&lessons(labelled, &[]), &corpus);
    let is_known = |pair| {
        labelled.iter().any(|candidate| PairId::new(candidate.names[0], candidate.names[1]) == pair)
    };
    let suggested = reader.suggest(&corpus, &is_known, 3);
    assert_eq!(suggested.len(), 3);
    for (at, one) in suggested.iter().enumerate() {
        assert!(one.candidate.document.0 >= 2);
        let is_other = |other: &relflow_reader::DoubtfulSentence| {
            other.candidate.snippet.text != one.candidate.snippet.text
        };
        assert!(suggested[..at].iter().all(is_other));
    }
}

#[test]
fn every_starter_phrase_can_be_read_and_bad_phrases_say_why_not() {
    assert!(starters().len() > 25);
    for phrase in starters().iter().flat_map(|starter| &starter.phrases) {
        assert_eq!(check_phrase(phrase), Ok(()), "{phrase}");
    }
    for (phrase, cause) in
        [("X buys", "once each"), ("X Y", "needs a word"), ("X:cat bit Y", "no type")]
    {
        assert!(check_phrase(phrase).unwrap_err().contains(cause), "{phrase}");
    }
}

#[test]
fn further_sentences_add_less_and_less() {
    assert_eq!(combine([0.5]), 0.5);
    assert_eq!(combine([0.5, 0.5]), 0.625);
    assert!(combine([0.2; 100]) < 0.4);
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn the_order_of_sentences_and_labels_changes_nothing(
        sentences in Just(corpus().0).prop_shuffle(),
        labelled in Just(corpus().0[..8].to_vec()).prop_shuffle(),
    ) {
        let ordered = corpus();
        let expected = train(&lessons(&ordered.0[..8], &["X buys Y"]), &ordered);
        let shuffled = train(&lessons(&labelled, &["X buys Y"]), &Sentences(sentences));
        prop_assert!(shuffled == expected);
    }
}
