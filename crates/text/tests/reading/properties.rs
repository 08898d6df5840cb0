//! What holds for any document, finder, watchlist and corrections.

use proptest::prelude::*;
use proptest::sample::select;
use relflow_core::name_type::{NameType, Span};
use relflow_core::testing::seeded;
use relflow_text::{
    Affected, Correction, Corrections, Entity, Matcher, Scan, Scanner, Watchlist, finder_texts,
};

use crate::common::{Marked, at, discovering};
use crate::corrections::{ignore, merge, retype, split};

/// Marked names that fold to, or are short for, each other in many ways.
const NAMES: [&str; 14] = [
    "o Orm",
    "o Orm Inc",
    "o Orm Corp",
    "o Orm Freight",
    "o OF",
    "p Ivo Rask",
    "p Ida Rask",
    "p Rask",
    "p Ivo B. Rask",
    "l U.S.",
    "l US",
    "x Danish",
    "o Mérode",
    "o Merode",
];

const PIECES: [&str; 48] = [
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    ".",
    ". ",
    ",",
    "!",
    "'s",
    "\"",
    "(",
    ")",
    "[",
    "]",
    "](",
    "[1]",
    "<",
    ">",
    "*",
    "_",
    "&",
    "-",
    ":",
    "$",
    "\u{ad}",
    "²",
    "é",
    "。",
    "오름",
    "이",
    "Orm",
    "Vask",
    "ORM",
    "Inc",
    "S.A",
    "The",
    "of",
    "and",
    "he",
    "its",
    "the company",
    "said",
    "is a",
    "cannot",
    "Mr",
    "7",
    "http://",
];

fn spelling() -> impl Strategy<Value = &'static str> {
    select(&NAMES[..]).prop_map(|name| &name[2..])
}

fn document() -> impl Strategy<Value = String> {
    let joints = [" sued ", ", ", " and ", ". ", " said he met ", " said it likes ", " ("];
    let part =
        (select(&NAMES[..]), select(joints.to_vec())).prop_map(|(name, joint)| match joint {
            " (" => format!("({{{name}}}) "),
            joint => format!("{{{name}}}{joint}"),
        });
    prop::collection::vec(part, 1..5).prop_map(|parts| parts.concat())
}

fn given() -> impl Strategy<Value = Option<(String, String)>> {
    prop::option::weighted(0.2, (spelling(), spelling()).prop_map(|(a, b)| (a.into(), b.into())))
}

fn watchlist() -> impl Strategy<Value = Watchlist> {
    let entity = (spelling(), prop::option::weighted(0.3, spelling())).prop_map(|(name, alias)| {
        let mut entity = Entity::new(name);
        entity.aliases.extend(alias.map(String::from));
        entity
    });
    let pair = (spelling(), spelling()).prop_map(|(a, b)| (a.to_owned(), b.to_owned()));
    let parts = (prop::collection::vec(entity, 0..3), prop::collection::vec(pair, 0..3));
    (parts, prop::bool::weighted(0.8)).prop_map(|((entities, pairs), discover)| {
        let mut more = Watchlist::default();
        more.entities = entities;
        more.pairs = pairs.into_iter().filter(|(a, b)| a != b).collect();
        more.discover = discover;
        let mut watchlist = Watchlist::default();
        watchlist.add(more).unwrap();
        watchlist
    })
}

fn correction() -> impl Strategy<Value = Correction> {
    prop_oneof![
        3 => (spelling(), spelling()).prop_map(|(keep, other)| merge(keep, other)),
        3 => (spelling(), spelling()).prop_map(|(name, alias)| split(name, alias)),
        1 => spelling().prop_map(ignore),
        1 => (spelling(), select(&NameType::ALL[..])).prop_map(|(name, to)| retype(name, to)),
    ]
}

fn read(matcher: &Matcher, text: &Marked, given: Option<&(String, String)>) -> Scan {
    Scanner::default().read(matcher, &text.body, given, &mut |sentence| text.find(sentence))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_correction_changes_only_the_documents_under_its_keys(
        watchlist in watchlist(),
        steps in prop::collection::vec((correction(), prop::option::weighted(0.25, 0..9_usize)), 1..8),
        documents in prop::collection::vec((document(), given()), 6),
    ) {
        let mut corrections = Corrections::default();
        for (correction, undone) in steps {
            let old = Matcher::with_corrections(watchlist.clone(), corrections.clone());
            let undone = undone.and_then(|place| corrections.iter().cycle().nth(place).cloned());
            match &undone {
                Some(undone) => corrections.undo(undone).unwrap(),
                None if corrections.add(correction.clone()).is_err() => continue,
                None => {}
            }
            let new = Matcher::with_corrections(watchlist.clone(), corrections.clone());
            let keys = relflow_text::corrected_keys(&old, &new);
            let affected = Affected::between(&old, &new);
            for (marked, given) in &documents {
                let text = Marked::new(marked);
                let before = read(&old, &text, given.as_ref());
                if before != read(&new, &text, given.as_ref()) {
                    prop_assert!(before.keys().any(|key| keys.contains(&key)), "{marked}");
                    prop_assert!(affected.touches(&text.body, given.as_ref()), "{marked}");
                }
            }
        }
    }

    #[test]
    fn a_new_watchlist_changes_only_the_documents_that_it_touches(
        old in watchlist(),
        more in watchlist(),
        list in prop::collection::vec(correction(), 0..3),
        documents in prop::collection::vec((document(), given()), 12),
    ) {
        let mut new = old.clone();
        new.add(more).unwrap();
        let mut corrections = Corrections::default();
        for correction in list {
            corrections.add(correction).ok();
        }
        let [old, new] = [old, new].map(|one| Matcher::with_corrections(one, corrections.clone()));
        let affected = [Affected::between(&old, &new), Affected::between(&new, &old)];
        for (marked, given) in &documents {
            let text = Marked::new(marked);
            let [before, after] = [&old, &new].map(|matcher| read(matcher, &text, given.as_ref()));
            if before.mentions != after.mentions || before.pairs != after.pairs {
                let touches = |affected: &Affected| affected.touches(&text.body, given.as_ref());
                prop_assert!(affected.iter().all(touches), "{marked}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn any_text_and_any_spans_give_sound_mentions(
        pieces in prop::collection::vec(select(&PIECES[..]), 0..30),
        spans in prop::collection::vec((0..40_u32, 0..14_u32, select(&NameType::ALL[..])), 0..8),
        watched in select(vec![&[][..], &["Orm", "오름", "Vask!"], &["Orm. Vask", "The", "&"]]),
        is_given in prop::bool::weighted(0.1),
    ) {
        let body = pieces.concat();
        let given = Some(("Orm".to_owned(), "오름".to_owned())).filter(|_| is_given);
        let mut asked = Vec::new();
        let mut find = |sentence: &str| {
            asked.push(sentence.to_owned());
            let span = |&(start, length, name_type): &(u32, u32, NameType)| {
                Span { start, end: (start + length).wrapping_sub(1), name_type }
            };
            spans.iter().map(span).collect()
        };
        let matcher = Matcher::new(discovering(watched));
        let scan = Scanner::default().read(&matcher, &body, given.as_ref(), &mut find);
        prop_assert_eq!(asked, if is_given { Vec::new() } else { finder_texts(&body) });

        let mut done = 0;
        for mention in &scan.mentions {
            prop_assert!(mention.span[0] >= done && !at(&body, mention.span).is_empty());
            done = mention.span[1];
        }
        for pair in &scan.pairs {
            prop_assert_ne!(pair.names[0].id, pair.names[1].id);
            prop_assert!(!at(&body, pair.span).is_empty());
            for [start, end] in pair.places {
                prop_assert!(pair.span[0] <= start && end <= pair.span[1]);
            }
            prop_assert!(relflow_text::closest(&pair.snippet.terms().collect::<Vec<_>>()).is_some());
        }
    }
}
