//! The clustering against the textbook, and across a deferred change.

use std::collections::BTreeMap;

use proptest::prelude::*;
use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::{Table, Texts};
use relflow_core::testing::seeded;

use super::*;
use crate::textbook::{algorithm_1, commonest};

fn id(pattern: &str) -> FeatureId {
    FeatureId::new(relflow_core::id::hash(pattern.as_bytes()), 0)
}

fn patterns(counts: &BTreeMap<String, BTreeMap<u64, i32>>) -> Patterns {
    let entries = counts.iter().flat_map(|(pattern, row)| {
        row.iter().map(|(&pair, &count)| (id(pattern), PairId(pair), count))
    });
    let texts = Texts::of(counts.keys().map(|pattern| (id(pattern), pattern, 1)).collect());
    Patterns { counts: Table::of(entries.collect()), texts }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_index_changes_nothing_about_algorithm_1(
        counts in prop_oneof![Just(4_u64), Just(12), Just(120)].prop_flat_map(|pairs| {
            let row = prop::collection::btree_map(0..pairs, 1..4_i32, 1..pairs as usize);
            prop::collection::btree_map("[a-z]{3}", row, 0..60)
        }),
        theta in prop::sample::select(&[0.0, 0.5, 0.7, 0.905, 1.0][..]),
        most_patterns in prop::option::of(1..60_usize),
    ) {
        let clustering = Clustering::exact(&patterns(&counts), Rule { theta, most_patterns });
        let taken = commonest(&counts, most_patterns);
        for (pattern, founder) in algorithm_1(&counts, theta) {
            let expected = taken.contains_key(&pattern).then(|| id(&founder));
            prop_assert_eq!(clustering.cluster_of(id(&pattern)), expected);
        }
    }
}

#[test]
fn a_deferred_pattern_joins_its_cluster_at_the_next_update() {
    let common = (0..300).map(|number| (format!("p{number}"), [(number, 3)].into()));
    let mut counts: BTreeMap<_, BTreeMap<_, _>> = common.collect();
    counts.insert("late".into(), [(7, 2)].into());
    let rule = Rule { theta: 0.9, most_patterns: Some(300) };
    let before = patterns(&counts);
    let clustering = Clustering::exact(&before, rule);
    assert_eq!(clustering.cluster_of(id("late")), None);
    let Moves { members, tags } = clustering.moves_from(&Table::default(), &Table::default());
    let upkeep = clustering.upkeep();
    let mut packed = Assignment { counts: before.counts, members, tags, upkeep, rule };

    counts.insert("late".into(), [(7, 3)].into());
    let after = patterns(&counts);
    assert!(packed.defer(&after, &Table::of(vec![(id("late"), PairId(7), 1)])));
    // Being packed again must not make it forget.
    packed.upkeep = Clustering::restore(&packed).upkeep();
    let moves = Clustering::restore(&packed).update(&after, &Table::default(), 1);
    assert_eq!(moves.members.row(id("late")), [(id("p7"), 1)]);

    counts.remove("p0");
    assert!(!packed.defer(&patterns(&counts), &Table::of(vec![(id("p0"), PairId(0), -3)])));
}
