//! Names that a finder reports: their spans, their identity and their pairs.

use relflow_core::name_type::{NameType, Span};
use relflow_text::{Entity, Matcher, Scanner, Standing};

use crate::common::{Marked, at, discovering, links, mentions, snippets};

fn pairs(marked: &str) -> Vec<String> {
    links(&Marked::new(marked).read(&Matcher::new(discovering(&[]))))
}

#[test]
fn a_span_has_its_suffix_and_neither_title_nor_possessive() {
    assert_eq!(
        mentions("{p President Ivo Rask's} aide left {o the Orm}, Inc. for {o Vask} S.A. today"),
        ["Ivo Rask", "Orm, Inc.=Orm", "Vask S.A.=Vask"]
    );
    assert_eq!(mentions("{o BRIEF-Orm`s} ${x 40MM} loan"), ["Orm"]);
    assert_eq!(mentions("{o Orm Corp of Vaskby} grew"), ["Orm Corp=Orm", "Vaskby"]);
    assert_eq!(mentions("{o Orm} co-founder left {l Denver}, CO"), ["Orm", "Denver"]);
    assert_eq!(
        mentions("He saw the {l U.S}. and {o The Kelda Co}."),
        ["U.S.", "The Kelda Co.=Kelda"]
    );
}

#[test]
fn marks_within_a_name_do_not_cut_it() {
    assert_eq!(
        mentions("Then {o Orm}! Foods sued {o Vask}.com and K&{o D Freight}"),
        ["Orm! Foods", "Vask.com", "K&D Freight"]
    );
    assert_eq!(pairs("I love {l Vaskby}! {p Rask} does not."), [""; 0]);
}

#[test]
fn a_ticker_is_no_thing_and_a_nationality_is_its_country() {
    let text = "{x European} firm {o Orm Inc} <{o ORMX}.N> sued {o Vask} ({o NYSE}: {o VSK}) \
                and {o Kelda Corp} ({o KDA}).";
    let scan = Marked::new(text).read(&Matcher::new(discovering(&[])));
    assert_eq!(links(&scan), ["Kelda:Orm", "Kelda:Vask", "Orm:Vask"]);
    assert!(
        snippets(&scan)
            .contains(&"Kelda:Orm european firm Y sued vask ( nyse : vsk ) and X .".into())
    );
    assert_eq!(mentions("{x South Korean} firm {o Orm} won."), ["South Korean=South Korea", "Orm"]);
    assert_eq!(mentions("Mr {p French} won."), [""; 0]);
    assert_eq!(
        mentions("{p Ivo Jordan} won. {p Jordan} met a {x Jordanian} envoy."),
        ["Ivo Jordan", "Jordan=Ivo Jordan"]
    );
    assert_eq!(
        mentions("{p Ida French} won. {p French} spoke."),
        ["Ida French", "French=Ida French"]
    );
}

#[test]
fn a_question_may_use_any_spelling() {
    let matcher = Matcher::new(discovering(&[]));
    let scan = Marked::new("{o ORM & VASK LTD} sued {l the U.S.}").read(&matcher);
    assert_eq!(scan.pairs[0].link(), matcher.pair("The Orm and Vask Company", "us").link());
}

#[test]
fn short_forms_join_their_full_name() {
    let cases: [(&str, &[&str]); 5] = [
        (
            "{p Rask} wins\n\n{p Ivo B. Rask} won. Friends call {p Ivo Rask} just {p Ivo}.",
            &["Rask=Ivo B. Rask", "Ivo B. Rask", "Ivo Rask=Ivo B. Rask", "Ivo=Ivo B. Rask"],
        ),
        (
            "{o ORM FREIGHT} GROWS\n\n{o Orm Freight Inc} grew. Sales at {o Orm} rose.",
            &["ORM FREIGHT=Orm Freight", "Orm Freight Inc=Orm Freight", "Orm=Orm Freight"],
        ),
        (
            "The {o Board of Kelda Water} ({x BKW}) met. Nobody trusts the BKW.",
            &["Board of Kelda Water", "BKW=Board of Kelda Water", "BKW=Board of Kelda Water"],
        ),
        (
            "{p Ida van Dahl} left. Nobody saw {p Van Dahl}.",
            &["Ida van Dahl", "Van Dahl=Ida van Dahl"],
        ),
        ("{p Ida Dahl} left. Nobody saw Dahl on Dahl Street.", &["Ida Dahl", "Dahl=Ida Dahl"]),
    ];
    for (text, expected) in cases {
        assert_eq!(mentions(text), expected);
    }
}

#[test]
fn a_short_form_that_could_be_another_thing_stays_its_own() {
    let texts = [
        "{p Ivo Rask} married {p Ida Rask}. Then {p Rask} left.",
        "{p Ivo Rask Jr.} met {p Ivo Rask}. Then {p Rask} left.",
        "{p John Rask} fell ill. Nobody told Mrs {p Rask}.",
        "{p Ivo Rask} was a baker. He died in {l Rask}.",
        "{o Rask Motors} was sold by {o Rask}.",
        "The {o Rask Water Board} met. Then {o Rask} left.",
    ];
    for text in texts {
        assert_eq!(mentions(text).last().unwrap(), "Rask", "{text}");
    }
}

#[test]
fn a_name_has_one_type_and_is_found_where_the_finder_missed_it() {
    let body = "Orm won. Orm lost. Orm drew. All of Orm wept.";
    let mut guesses = [NameType::Place, NameType::Organisation, NameType::Organisation].into_iter();
    let mut find = |_: &str| {
        Vec::from_iter(guesses.next().map(|name_type| Span { start: 0, end: 3, name_type }))
    };
    let scan = Scanner::default().read(&Matcher::new(discovering(&[])), body, None, &mut find);
    let told: Vec<_> =
        scan.mentions.iter().map(|one| (at(body, one.span), one.name_type)).collect();
    assert_eq!(told, [("Orm", NameType::Organisation); 4]);
}

#[test]
fn neighbours_in_a_list_are_no_pair() {
    assert_eq!(
        pairs("{o Orm} sued {o A1}, {o B2}, and the {o C3}."),
        ["A1:Orm", "B2:Orm", "C3:Orm"]
    );
    assert_eq!(pairs("{o Orm}, {o Vask}, {o Kelda} post losses ({o AP}) ({o BBC})").len(), 6);
    let no_lists = [
        "{o Orm} and {o Vask} agreed to merge.",
        "{o Orm}, {o Vask} in merger talks",
        "She lives in {l Vaskby}, {l Ormland}.",
        "{p Ida Dahl}, {o Orm}'s chief, spoke.",
    ];
    for text in no_lists {
        assert_eq!(pairs(text).len(), 1, "{text}");
    }
    assert_eq!(pairs("Born in {l Vaskby}, {l Kelda}, {l Ormland}, she left.").len(), 3);
    assert!(pairs("In {l Vaskby}, {o Orm} and {o Kelda} agreed.").contains(&"Kelda:Orm".into()));
}

#[test]
fn a_discovered_name_pairs_with_its_next_six() {
    let found =
        pairs("{p A1} met {p B2} by {p C3} by {p D4} by {p E5} by {p F6} by {p G7} by {p H8}");
    assert_eq!(found.len(), 8 * 7 / 2 - 1);
    assert!(!found.contains(&"A1:H8".into()));
}

#[test]
fn a_roll_of_names_gives_few_pairs_and_short_snippets() {
    let roll: String = (0..300).map(|number| format!("{{o N{number}}} by ")).collect();
    let scan = Marked::new(&roll).read(&Matcher::new(discovering(&[])));
    assert_eq!(scan.pairs.len(), 60);
    assert!(scan.pairs.iter().all(|pair| pair.snippet.terms().count() <= 23));
}

#[test]
fn a_sentence_with_too_many_pairs_gives_the_listed_ones_and_the_closest() {
    let names: Vec<_> = (0..24).map(|number| format!("N{number}")).collect();
    let mut watchlist = relflow_text::Watchlist::of(&names);
    watchlist.pairs.push(("N0".into(), "N23".into()));
    let scan = Marked::new(&names.join(" met ")).read(&Matcher::new(watchlist));
    let apart = |pair: &relflow_text::PairMention| {
        let [a, b] = pair.names.each_ref().map(|name| name.spelling[1..].parse::<u8>().unwrap());
        a.abs_diff(b)
    };
    let count = |distance| scan.pairs.iter().filter(|pair| apart(pair) == distance).count();
    assert_eq!([1, 2, 3, 4, 23].map(count), [23, 22, 14, 0, 1]);
}

#[test]
fn the_watchlist_wins_over_the_finder_but_cuts_no_longer_name() {
    let mut watchlist = discovering(&["Vask Inc", "Ida Dahl"]);
    let mut orm = Entity::new("Ormland");
    orm.aliases = vec!["Orm".into(), "Danish".into()];
    orm.exclude = vec!["Orm Corp".into()];
    orm.name_type = Some(NameType::Place);
    watchlist.entities.push(orm);
    let matcher = Matcher::new(watchlist);
    let text = Marked::new(
        "{p Ida Dahl} left the {o Orm Savings Bank}. {p Dahl} joined {o Vask}. \
         The {x Danish} {o Orm Corp} grew.",
    );
    let expected =
        ["Ida Dahl", "Orm Savings Bank", "Dahl=Ida Dahl", "Vask=Vask Inc", "Danish=Ormland"];
    assert_eq!(text.mentions(&matcher), expected);
    let scan = text.read(&matcher);
    assert_eq!(scan.mentions[4].name_type, NameType::Place);
    assert!(scan.pairs.iter().any(|pair| pair.standing == [Standing::Watched; 2]));
}

#[test]
fn a_label_with_a_suffix_meets_the_discovered_name() {
    let mut watchlist = discovering(&[]);
    watchlist.pairs.push(("Orm Inc".into(), "Vask".into()));
    let matcher = Matcher::new(watchlist);
    let pair = &Marked::new("{o Orm} bought {o Vask Ltd}").read(&matcher).pairs[0];
    let side = usize::from(matcher.pair("Orm Inc", "Vask").is_reversed());
    assert_eq!(pair.standing[side], Standing::Watched);
    assert_eq!(pair.standing[1 - side], Standing::Discovered);
}

#[test]
fn the_built_in_finder_fits() {
    let body = "Maria Lindqvist joined Norvane Systems Inc. in Chicago. She left Norvane in 2019.";
    let matcher = Matcher::new(discovering(&[]));
    let mut finder = relflow_finder::Finder::default();
    let scan = Scanner::default().read(&matcher, body, None, &mut |sentence| finder.find(sentence));
    let last = scan.pairs.last().unwrap();
    assert_eq!(last.link(), matcher.pair("Maria Lindqvist", "Norvane Systems").link());
    assert!(last.places.iter().any(|&place| at(body, place) == "She"));
}

#[test]
fn a_span_is_mended_where_a_finder_cuts_or_joins_names() {
    let cases: [(&str, &[&str]); 5] = [
        ("The {l United} {o States Senate} voted.", &["United States Senate"]),
        ("The {l Norway-Sweden} talks failed.", &["Norway", "Sweden"]),
        ("Troops fought al-{o Vask} today.", &["al-Vask"]),
        ("So said {p Han Min}-su.", &["Han Min-su"]),
        ("{o Did Orm Corp} buy {o Vask Inc. Kelda Corp}?", &["Orm", "Vask", "Kelda"]),
    ];
    for (text, expected) in cases {
        let scan = Marked::new(text).read(&Matcher::new(discovering(&[])));
        let names: Vec<_> = scan.mentions.iter().map(|mention| &*mention.name.spelling).collect();
        assert_eq!(names, expected, "{text}");
    }
}
