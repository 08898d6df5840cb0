//! Relations, taught on small made-up corpora.

use std::sync::LazyLock;

use proptest::prelude::*;
use relflow_core::id::{DocumentId, NameId};
use relflow_core::name_type::NameType;
use relflow_core::testing::seeded;
use relflow_reader::{
    Asking, Candidate, Classifier, Corpus, LabelledPair, Learner, Lessons, Need, Prediction,
    Sample, Scratch, check_phrase, combine, discover, unmatched_phrases,
};
use relflow_reading::{PairReading, STARTERS, SentenceReader, Stance, Starter, pair_bytes};
use relflow_text::{Matcher, Scanner, Watchlist};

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

    fn size(&self) -> usize {
        self.0.len()
    }
}

/// `text`, in which X and Y are the two organisations of pair `number`.
fn sentence(number: u64, text: &str) -> Candidate {
    let mut watchlist = Watchlist::of(["Orm", "Vask"]);
    for entity in &mut watchlist.entities {
        entity.name_type = Some(NameType::Organisation);
    }
    let matcher = Matcher::new(watchlist);
    let body = text.replace('X', "Orm").replace('Y', "Vask");
    let scan = Scanner::default().read(&matcher, &body, None, &mut |_| Vec::new());
    let pair = &scan.pairs[0];
    let is_x_first = &*pair.names[0].spelling == "Orm";
    Candidate {
        reading: pair_bytes(&SentenceReader::default().read(&scan.sentences[0]), 0).into(),
        names: [1, 2].map(|side| NameId(relflow_core::id::chain(side, number))),
        snippet: if is_x_first { pair.snippet.clone() } else { pair.snippet.mirrored() },
        document: DocumentId(number),
    }
}

/// 30 takeovers, and then 300 other sentences.
fn corpus() -> Sentences {
    static ALL: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
        let texts = TAKEOVERS.iter().cycle().take(30).chain(OTHERS.iter().cycle().take(300));
        (0..).zip(texts).map(|(number, text)| sentence(number, text)).collect()
    });
    Sentences(ALL.clone())
}

fn pair(sentence: &Candidate) -> LabelledPair {
    LabelledPair::new(sentence.names, vec![sentence.clone()])
}

fn lessons(labelled: &[Candidate], phrases: &[&str]) -> Lessons {
    Lessons {
        name: "acquirer".into(),
        positives: labelled.iter().map(pair).collect(),
        phrases: phrases.iter().map(|&phrase| phrase.into()).collect(),
        ..Lessons::default()
    }
}

fn train(lessons: &Lessons, corpus: &Sentences) -> Classifier {
    Classifier::new(vec![Learner::new(Sample::of(corpus).into()).learn(lessons)])
}

/// The same `lessons` on top of the starter `acquirer`.
fn on_starter(lessons: Lessons) -> Lessons {
    Lessons { starters: Vec::from_iter(Starter::place("acquirer")), ..lessons }
}

#[test]
fn a_relation_is_the_same_whatever_was_learned_before_it() {
    let corpus = corpus();
    let takeovers = lessons(&corpus.0[..8], &["X buys Y"]);
    let suits = lessons(&[sentence(999, "X took Y to court")], &["X sues Y over patents"]);
    let mut learner = Learner::new(Sample::of(&corpus).into());
    let both = Classifier::new(vec![learner.learn(&suits), learner.learn(&takeovers)]);
    assert!(Classifier::new(both.split().split_off(1)) == train(&takeovers, &corpus));
}

fn prediction(reader: &Classifier, text: &str) -> Option<Prediction> {
    let Candidate { snippet, reading, .. } = sentence(9999, text);
    let mut found = None;
    reader.predict(
        &mut Scratch::default(),
        PairReading::of(&reading),
        || snippet,
        |claim| found = Some(claim),
    );
    found
}

/// Whether `text` is listed as reversed, if it is listed.
fn listed(reader: &Classifier, text: &str) -> Option<bool> {
    let sure =
        prediction(reader, text).filter(|claim| claim.confidence >= reader.relations()[0].cutoff);
    sure.map(|claim| claim.is_reversed)
}

#[test]
fn a_starter_is_the_same_in_any_corpus_and_after_lessons_that_it_agrees_with() {
    let corpus = corpus();
    let alone = train(&on_starter(lessons(&[], &[])), &Sentences(Vec::new()));
    assert_eq!(listed(&alone, "Y was acquired by X"), Some(false));
    for taught in [lessons(&[], &[]), lessons(&corpus.0[..30], &["X buys Y"])] {
        let reader = train(&on_starter(taught), &corpus);
        for text in TAKEOVERS.into_iter().chain(OTHERS) {
            assert_eq!(prediction(&reader, text), prediction(&alone, text), "{text}");
        }
    }
}

#[test]
fn examples_only_raise_a_starter_and_counterexamples_only_lower_it() {
    let corpus = corpus();
    let confidences = |taught: Lessons| {
        let reader = train(&on_starter(taught), &corpus);
        let texts = ["X vacuumed Y", "X bought Y", "Y was acquired by X", "X sued Y"];
        texts.map(|text| prediction(&reader, text).map_or(0.0, |claim| claim.confidence))
    };
    let untaught = confidences(lessons(&[], &[]));
    for taught in [lessons(&[], &["X vacuumed Y"]), lessons(&[sentence(999, "X vacuumed Y")], &[])]
    {
        let raised = confidences(taught);
        assert!(untaught[0] < 0.6 && raised[0] > 0.6, "{untaught:?} {raised:?}");
        assert_eq!(raised[1..], untaught[1..]);
    }

    let rejected = corpus.0[..30].iter().step_by(3).map(pair).collect();
    let lowered = confidences(Lessons { rejected, ..lessons(&[], &[]) });
    assert!(lowered[1] < 0.6, "{lowered:?}");
    assert_eq!(lowered[2..], untaught[2..]);
}

#[test]
fn a_wording_that_ends_other_relations_asserts_one_that_is_taught_by_it() {
    let text = "X sold its stake in Y";
    let stance = |phrases: &[&str]| {
        prediction(&train(&lessons(&[], phrases), &corpus()), text).unwrap().stance
    };
    assert_eq!(stance(&[text]), Stance::Asserted);
    assert_eq!(stance(&[text, "X has a stake in Y", "X holds a stake in Y"]), Stance::Ended);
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
fn a_phrase_stays_literal_and_keeps_its_direction() {
    let reader = train(&lessons(&[], &["X downgraded Y", "not: X downgraded Y again"]), &corpus());
    assert_eq!(listed(&reader, "X, a broker, downgrades Y"), Some(false));
    assert_eq!(listed(&reader, "Y has downgraded X"), Some(true));
    for text in ["X upgraded Y", "X downgraded a plant in Y", "X downgraded Y again"] {
        assert_eq!(listed(&reader, text), None, "{text}");
    }
    assert_ne!(listed(&reader, "X was downgraded by Y"), Some(false));
    assert_eq!(unmatched_phrases(&corpus(), &["X thanked Y", "X bit Y"]), ["X bit Y"]);
}

#[test]
fn paraphrases_in_both_voices_are_one_kind_until_it_is_taught() {
    let corpus = corpus();
    let kinds = discover(&corpus, &Classifier::default());
    let takeovers = kinds.iter().find(|kind| kind.starter == Starter::place("acquirer")).unwrap();
    for wording in ["X bought Y", "Y was acquired by X"] {
        assert!(takeovers.wordings.iter().any(|own| own == wording), "{takeovers:?}");
    }
    let thanks = |kinds: &[relflow_reader::Kind]| {
        kinds
            .iter()
            .find(|kind| kind.wordings[0] == "X thanks Y")
            .map(|kind| (kind.number, kind.pairs))
    };
    assert_eq!(thanks(&kinds).unwrap().1, 60);

    let later = discover(&corpus, &train(&on_starter(lessons(&[], &[])), &corpus));
    assert!(later.iter().all(|kind| kind.starter != takeovers.starter));
    assert_eq!(thanks(&later), thanks(&kinds));
    assert_eq!(thanks(&discover(&corpus, &train(&lessons(&[], &["X thanks Y"]), &corpus))), None);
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
    let is_known = |link| labelled.iter().any(|candidate| candidate.pair().link() == link);
    let asking = Asking { is_known: &is_known, labels: 2, only: Some(0), top: 3 };
    let suggested = reader.suggest(&corpus, &asking);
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
fn every_starters_example_is_a_phrase_and_bad_phrases_say_why_not() {
    for starter in STARTERS {
        assert_eq!(check_phrase(starter.example), Ok(()), "{starter:?}");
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
