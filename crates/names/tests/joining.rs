//! Which names are joined, in stores of a few model-written documents.

use relflow_core::name_type::{NameType, Span};
use relflow_core::time::{DAY, Time};
use relflow_core::validity::Validity;
use relflow_names::{Joiner, Joins, Names, NamesBuilder, StatedFact};
use relflow_text::{Correction, Corrections, Matcher, Scanner, Watchlist, folded_id};

/// A store's documents, each with its year. `{o Orm}` marks a name and its type.
#[derive(Default)]
struct Store {
    documents: Vec<(i64, String)>,
    facts: Vec<[&'static str; 2]>,
    corrections: Corrections,
}

impl Store {
    fn of(documents: &[&str]) -> Self {
        documents.iter().fold(Self::default(), |store, text| store.with(1, 2020, text))
    }

    fn with(mut self, copies: usize, year: i64, text: &str) -> Self {
        self.documents.extend(vec![(year, text.to_owned()); copies]);
        self
    }

    fn names(&self) -> Names {
        let mut watchlist = Watchlist::default();
        watchlist.discover = true;
        let matcher = Matcher::with_corrections(watchlist, self.corrections.clone());
        let mut builder = NamesBuilder::default();
        let mut pairs = Vec::new();
        for (version, (year, marked)) in (1..).zip(&self.documents) {
            let (body, spellings) = unmarked(marked);
            let scan = Scanner::default().read(&matcher, &body, None, &mut |x| find(x, &spellings));
            let time = Time(((year - 1970) * 365 + 180) * DAY);
            builder.add(version, Validity::current(Some(time)), &body, &scan, 1);
            pairs.extend(scan.pairs.iter().map(|pair| pair.names.each_ref().map(|name| name.id)));
        }
        let mut names = builder.finish();
        let mut joiner = Joiner::new(&names);
        pairs.into_iter().for_each(|pair| joiner.note_pair(pair));
        for pair in &self.facts {
            let types = [None, Some(NameType::Organisation)];
            joiner.note_fact(StatedFact {
                names: pair.map(folded_id),
                relation: 0,
                is_symmetric: false,
                types,
            });
        }
        names.joins = Joins::new(joiner.findings(), &matcher).into();
        names
    }

    /// Each join, as `name < spelling: reason`.
    fn joins(&self) -> Vec<String> {
        let names = self.names();
        let mut joins = Vec::new();
        names.for_each(|name, _| {
            let spell = |(other, reason)| format!("{} < {other}: {reason}", names.spelling(name));
            joins.extend(names.joined(name).into_iter().map(spell));
        });
        joins.sort();
        joins
    }
}

fn unmarked(marked: &str) -> (String, Vec<(&str, NameType)>) {
    let mut parts = marked.split('{');
    let mut body = parts.next().unwrap().to_owned();
    let mut spellings = Vec::new();
    for (inside, after) in parts.map(|part| part.split_once('}').unwrap()) {
        spellings.push((&inside[2..], NameType::ALL["polx".find(&inside[..1]).unwrap()]));
        body.extend([&inside[2..], after]);
    }
    (body, spellings)
}

fn find(sentence: &str, spellings: &[(&str, NameType)]) -> Vec<Span> {
    let spans = spellings.iter().flat_map(|&(spelling, name_type)| {
        let span =
            move |(at, _)| Span { start: at as u32, end: (at + spelling.len()) as u32, name_type };
        sentence.match_indices(spelling).map(span)
    });
    spans.collect()
}

#[test]
fn two_spellings_of_one_full_name_are_joined() {
    let store = Store::of(&[
        "{o Vask Mart} rose, said {p Robert Dahl} in {l Britain}.",
        "{o Vask Mart} fell, said {p Robert Dahl} in the {l United Kingdom}.",
        "{o VaskMart} rose, said {p Bob Dahl}.",
        "So said {p Robert J. Dahl}.",
    ]);
    let expected = [
        "Robert Dahl < Bob Dahl: nickname",
        "Robert Dahl < Robert J. Dahl: middle name",
        "United Kingdom < Britain: country",
        "Vask Mart < VaskMart: spacing",
    ];
    assert_eq!(store.joins(), expected);
}

#[test]
fn a_short_form_follows_the_documents_that_spell_it_out() {
    let store = Store::of(&[
        "Shares of {o Ormley} fell.",
        "The {o KWB} objected.",
        "Traders sold {o ORMX}.",
    ])
    .with(2, 2020, "{o Ormley Freight} (NYSE: ORMX) rose. Later {o Ormley} fell.")
    .with(1, 2020, "The {o Kelda Water Board} met. The {o KWB} voted.");
    let expected = [
        "Kelda Water Board < KWB: acronym, used for it in documents",
        "Ormley Freight < ORMX: ticker, of no other name",
        "Ormley Freight < Ormley: generic last word, used for it in documents",
    ];
    assert_eq!(store.joins(), expected);
}

#[test]
fn shared_facts_join_names_that_no_document_has_together() {
    let mut store =
        Store::of(&["{o Tovely} bids for {o Vask}", "{o Tovely Lines} bids for {o Vask}"]);
    assert_eq!(store.joins(), [""; 0]);
    store.facts = vec![["Tovely", "Vask"], ["Tovely Lines", "Vask"]];
    assert_eq!(store.joins(), ["Tovely Lines < Tovely: short form, with the same facts"]);
}

#[test]
fn an_ambiguous_short_form_is_joined_within_each_of_its_facts() {
    let mut store = Store::of(&[
        "{o Tovely Air} rose",
        "{o Tovely Post} rose",
        "{o Tovely} rose",
        "{o Vask} and {o Kelda}",
    ]);
    store.facts = vec![
        ["Tovely", "Vask"],
        ["Tovely Air", "Vask"],
        ["Tovely", "Kelda"],
        ["Tovely Post", "Kelda"],
    ];
    let beside =
        |store: &Store, other| store.names().joins.pair_of(["Tovely", other].map(folded_id))[0];
    assert_eq!(
        ["Vask", "Kelda", "Orm"].map(|other| beside(&store, other)),
        ["Tovely Air", "Tovely Post", "Tovely"].map(folded_id)
    );
    assert_eq!(
        store.joins()[0],
        "Tovely Air < Tovely: short form, only in the facts that they share"
    );
    store
        .corrections
        .add(Correction::Split { name: "Tovely Air".into(), alias: "Tovely".into() })
        .unwrap();
    assert_eq!(beside(&store, "Vask"), folded_id("Tovely"));
}

#[test]
fn what_differs_stays_apart() {
    let stores = [
        Store::of(&[
            "{o Ormley} sold {o Ormley Cloud}.",
            "{o Ormley Cloud} grew.",
            "{o Ormley} fell.",
        ]),
        Store::of(&["{p Ivo Rask} spoke.", "{p Ida Rask} spoke.", "Then {p Rask} left."]),
        Store::of(&["{p Ivo Rask} founded {o Rask Inc}.", "Shares of {o Rask} fell."]),
        Store::of(&["{p Ivo B. Rask} spoke.", "{p Ivo C. Rask} spoke.", "{p Ivo Rask} left."]),
        Store::of(&[
            "{o Tovely Air} rose. So {o Tovely} paid.",
            "{o Tovely Post} fell. So {o Tovely} cut.",
            "{o Tovely} won.",
        ]),
        Store::of(&["{p Ivo Rask} spoke."]).with(1, 1990, "Then {p Rask} left."),
    ];
    for store in stores {
        assert_eq!(store.joins(), [""; 0], "{:?}", store.documents);
    }
}

#[test]
fn a_surname_goes_to_its_one_bearer_of_each_year() {
    let store = Store::default()
        .with(2, 2001, "{p Ivo Rask} spoke. Then {p Rask} left.")
        .with(2, 2015, "{p Ida Rask} spoke. Then {p Rask} left.")
        .with(1, 2001, "Crowds cheered {p Rask}.")
        .with(3, 2015, "Crowds cheered {p Rask}.");
    let names = store.names();
    let documents = ["Ivo Rask", "Ida Rask", "Rask"].map(|name| names.documents(folded_id(name)));
    assert_eq!(documents, [3, 5, 0]);
}

#[test]
fn facts_and_legal_forms_outweigh_a_finder_on_a_type() {
    let mut store = Store::default().with(3, 2020, "Analysts at {p Dahl Morgan} spoke.");
    assert_eq!(store.names().name_type(folded_id("Dahl Morgan")), NameType::Person);
    store.facts = vec![["Ida Rask", "Dahl Morgan"]];
    assert_eq!(store.names().name_type(folded_id("Dahl Morgan")), NameType::Organisation);
}

#[test]
fn a_common_word_is_no_name_unless_it_is_a_company_or_a_person_says_so() {
    let is_common = |store: &Store| store.names().joins.is_common_word(folded_id("Margin"));
    let mut store =
        Store::default().with(6, 2020, "{o Margin} Falls Again\n\nThe margin was thin.");
    assert!(is_common(&store));
    let name_type = NameType::Organisation;
    store.corrections.add(Correction::Type { name: "Margin".into(), name_type }).unwrap();
    assert!(!is_common(&store));
    store.corrections = Corrections::default();
    assert!(!is_common(&store.with(1, 2020, "{o Margin Inc} rose.")));
}

#[test]
fn a_split_parts_a_name_from_its_whole_group_and_a_chosen_name_is_shown() {
    let mut store =
        Store::of(&["{l Britain} won.", "The {l UK} won.", "The {l United Kingdom} won."]);
    store
        .corrections
        .add(Correction::Split { name: "UK".into(), alias: "Britain".into() })
        .unwrap();
    assert_eq!(store.joins().len(), 1);
    store.corrections = Corrections::default();
    store.corrections.add(Correction::Merge { keep: "UK".into(), other: "Albion".into() }).unwrap();
    assert_eq!(store.joins(), ["UK < Britain: country", "UK < United Kingdom: country"]);
}
