//! A person's corrections, and how they meet each other and the watchlist.

use relflow_core::name_type::NameType;
use relflow_text::{Correction, CorrectionError, Corrections, Matcher, Watchlist};

use crate::common::{Marked, corrected, discovering, links};

pub fn merge(keep: &str, other: &str) -> Correction {
    Correction::Merge { keep: keep.into(), other: other.into() }
}

pub fn split(name: &str, alias: &str) -> Correction {
    Correction::Split { name: name.into(), alias: alias.into() }
}

pub fn ignore(name: &str) -> Correction {
    Correction::Ignore { name: name.into() }
}

pub fn retype(name: &str, name_type: NameType) -> Correction {
    Correction::Type { name: name.into(), name_type }
}

fn with(list: &[Correction]) -> Matcher {
    corrected(discovering(&[]), list)
}

#[test]
fn chains_of_merges_resolve_and_cycles_are_refused() {
    let matcher = with(&[merge("Vask", "Kelda"), merge("Orm Inc", "Vask"), merge("Kelda", "Dahl")]);
    for spelling in ["ORM", "Vask Ltd", "The Kelda", "Dahl"] {
        assert_eq!(matcher.name(spelling), matcher.name("Orm Inc"));
    }
    assert_eq!(Marked::new("{o Kelda} grew").mentions(&matcher), ["Kelda=Orm Inc"]);

    let mut corrections = matcher.corrections().clone();
    let refused = corrections.add(merge("Kelda", "Orm"));
    assert_eq!(refused.unwrap_err().to_string(), r#""Kelda" and "Orm" are already one name"#);
    assert!(matches!(corrections.add(merge(" ", "Orm")), Err(CorrectionError::BadName(_))));
    assert!(matches!(
        corrections.add(split("Orm", "ORM")),
        Err(CorrectionError::SplitFromItself(_))
    ));
    assert_eq!(&corrections, matcher.corrections());
}

#[test]
fn a_split_parts_what_folding_or_a_document_would_join() {
    let text = Marked::new("{o Orm Corp} sued {o Orm}. {p Ivo Rask} won. {p Rask} left.");
    let expected = ["Orm Corp", "Orm", "Ivo Rask", "Rask"];
    for first in [split("Orm", "Orm Corp"), split("Orm Corp", "Orm")] {
        let matcher = with(&[first, split("Ivo Rask", "Rask")]);
        assert_eq!(text.mentions(&matcher), expected);
        assert_eq!(links(&text.read(&matcher)), ["Orm:Orm Corp"]);
    }
}

#[test]
fn a_merge_and_a_split_cancel_each_other() {
    assert!(with(&[split("Orm", "Orm Corp"), merge("Orm", "Orm Corp")]).corrections().is_empty());
    let matcher = with(&[split("Orm", "Vask"), merge("Vask", "Orm")]);
    assert!(matcher.corrections().iter().eq([&merge("Vask", "Orm")]));

    let matcher = with(&[merge("Orm", "Vask"), merge("Vask", "Kelda"), split("Orm", "Kelda")]);
    assert_eq!(matcher.name("Vask").id, matcher.name("Orm").id);
    assert_ne!(matcher.name("Kelda").id, matcher.name("Orm").id);
}

#[test]
fn an_ignored_name_is_reported_and_nothing_else() {
    let matcher = with(&[ignore("Ivo Rask")]);
    let scan = Marked::new("{p Ivo Rask} won. {p Rask} said he likes {o Orm}.").read(&matcher);
    assert_eq!(scan.mentions.len(), 1);
    assert!(scan.pairs.is_empty());
    assert!(scan.ignored.contains(&matcher.name("Ivo Rask").id));
}

#[test]
fn an_adjective_may_be_merged_with_its_country() {
    let text = Marked::new("{x Danish} ships");
    assert_eq!(text.mentions(&with(&[merge("Denmark", "Danish")])), ["Danish=Denmark"]);
}

#[test]
fn the_latest_type_stands_and_each_correction_can_be_undone() {
    let matcher = with(&[retype("Orm", NameType::Person), retype("Orm Inc", NameType::Place)]);
    assert_eq!(Marked::new("{o Orm} grew").read(&matcher).mentions[0].name_type, NameType::Place);

    let list = [merge("A", "B"), split("C", "C Inc"), ignore("D"), retype("E", NameType::Place)];
    let mut corrections = with(&list).corrections().clone();
    let json = serde_json::to_string(&corrections).unwrap();
    assert_eq!(serde_json::from_str::<Corrections>(&json).unwrap(), corrections);
    let bytes = postcard::to_stdvec(&corrections).unwrap();
    assert_eq!(postcard::from_bytes::<Corrections>(&bytes).unwrap(), corrections);
    for correction in &list {
        corrections.undo(correction).unwrap();
        assert!(matches!(corrections.undo(correction), Err(CorrectionError::NotMade(_))));
    }
    assert!(corrections.is_empty());
}

#[test]
fn the_watchlist_wins_where_it_contradicts() {
    let mut watchlist = Watchlist::of(["Orm", "Vask"]);
    watchlist.entities[0].aliases.push("Ormco".into());
    watchlist.entities[0].name_type = Some(NameType::Organisation);
    let contradicted = [
        merge("Orm", "Vask"),
        ignore("Vask"),
        split("Orm", "Ormco"),
        retype("Orm", NameType::Place),
    ];
    let allowed = [merge("Kelda", "Orm"), retype("Vask", NameType::Place)];
    let plain = Matcher::new(watchlist.clone());
    assert!(contradicted.iter().all(|correction| plain.check(correction).is_err()));
    assert!(allowed.iter().all(|correction| plain.check(correction).is_ok()));

    let matcher = corrected(watchlist, &[&contradicted[..], &allowed[..]].concat());
    let scan = Marked::new("Ormco sued Vask").read(&matcher);
    assert_eq!(links(&scan), ["Orm:Vask"]);
    let types: Vec<_> = scan.mentions.iter().map(|mention| mention.name_type).collect();
    assert_eq!(types, [NameType::Organisation, NameType::Place]);
    assert_eq!(&*matcher.name("Kelda").spelling, "Orm");
}
