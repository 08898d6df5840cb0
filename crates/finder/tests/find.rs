//! The finder with the weights that it ships, on model-written sentences.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use relflow_core::name_type::NameType::{self, Organisation, Other, Person, Place};
use relflow_finder::Finder;

fn typed_names(sentence: &str) -> Vec<(&str, NameType)> {
    let spans = Finder::default().find(sentence);
    spans
        .iter()
        .map(|span| (&sentence[span.start as usize..span.end as usize], span.name_type))
        .collect()
}

fn names(sentence: &str) -> Vec<&str> {
    typed_names(sentence).into_iter().map(|(name, _)| name).collect()
}

#[test]
fn prose_gives_names_with_their_types() {
    assert_eq!(
        typed_names("The Danish engineer Mette Orrsted joined Halvex Marine in Bergen last year."),
        [
            ("Danish", Other),
            ("Mette Orrsted", Person),
            ("Halvex Marine", Organisation),
            ("Bergen", Place)
        ]
    );
}

#[test]
fn a_headline_keeps_its_verbs_and_tags_out_of_names() {
    assert_eq!(names("UPDATE 2-Halvex to buy Dorrim stake for $3 billion"), ["Halvex", "Dorrim"]);
    assert_eq!(names("BRIEF-Halvex Corp says profit falls"), ["Halvex Corp"]);
    assert_eq!(names("Halvex Bancorp Announces Completion Of Tender Offer"), ["Halvex Bancorp"]);
    assert_eq!(names("HALVEX TO ACQUIRE DORRIM FOODS"), ["HALVEX", "DORRIM FOODS"]);
}

#[test]
fn marks_inside_a_name_do_not_split_it() {
    assert_eq!(
        names("Vooli! Stores sold K&T Freight to Dorrim.com on Monday."),
        ["Vooli! Stores", "K&T Freight", "Dorrim.com"]
    );
}

#[test]
fn what_stands_beside_a_name_is_left_out() {
    assert_eq!(names("Halvex Inc of Tulsa bought Dorrim."), ["Halvex Inc", "Tulsa", "Dorrim"]);
    assert_eq!(names("Halvex Corp (NYSE: HVX) Acquires Dorrim"), ["Halvex Corp", "Dorrim"]);
    assert_eq!(names("Yesterday Halvex sued Oslo-based Dorrim."), ["Halvex", "Oslo", "Dorrim"]);
}

#[test]
fn text_without_names_gives_none() {
    for sentence in
        ["", " \n", "Thanks for reading.", "Talks Collapse As Prices Rise", "雨が降った。"]
    {
        assert_eq!(names(sentence), [""; 0], "{sentence}");
    }
}

#[test]
fn a_very_long_sentence_is_read_to_its_end() {
    let sentence = "Halvex ".repeat(200_000) + "said that it had opened an office in Bergen.";
    assert_eq!(names(&sentence).last(), Some(&"Bergen"));
}

fn any_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        "[A-Z][a-z]{0,6} ?",
        "(Inc|U\\.S|of|bought|['’][sS]?|[-.&,()!]|\u{301}|\u{ad}|İ|ß|한) ?",
        any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_are_ordered_slices_whatever_was_read_before(earlier in any_text(), text in any_text()) {
        let mut finder = Finder::default();
        finder.find(&earlier);
        let spans = finder.find(&text);
        prop_assert_eq!(&spans, &Finder::default().find(&text));
        prop_assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
        for span in spans {
            let name = text.get(span.start as usize..span.end as usize);
            prop_assert!(name.is_some_and(|name| !name.is_empty() && name == name.trim()));
        }
    }
}
