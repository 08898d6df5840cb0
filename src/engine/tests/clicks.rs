//! The incremental walk equals a batch one.

use std::collections::BTreeMap;

use proptest::prelude::*;
use relflow_clicks::{Click, Graph};
use relflow_core::id::{TextId, chain};
use relflow_core::testing::seeded;

use super::manual;
use crate::engine::Engine;
use crate::records::Batch;

/// For each query, the chance of ending at each of its positives.
type Walk = BTreeMap<TextId, BTreeMap<TextId, f64>>;

fn id(prefix: char, number: u32) -> TextId {
    TextId::of(&format!("{prefix}{number}"))
}

/// Writes rows of (query, document, clicks).
fn write(engine: &Engine, rows: &[(u32, u32, i64)]) {
    let click = |&(q, d, clicks): &(u32, u32, i64)| Click {
        query: format!("q{q}"),
        document: format!("d{d}"),
        clicks,
    };
    let batch = Batch { clicks: rows.iter().map(click).collect(), ..Batch::default() };
    engine.append(batch).unwrap();
}

/// Every path of two steps, by the definition.
fn plain_walk(rows: &[(u32, u32, i64)]) -> Walk {
    let mut sums = BTreeMap::<_, i64>::new();
    for &(query, document, clicks) in rows {
        *sums.entry((id('q', query), id('d', document))).or_default() += clicks;
    }
    sums.retain(|_, clicks| *clicks > 0);
    let total = |has: &dyn Fn(&(TextId, TextId)) -> bool| {
        sums.iter().filter(|(edge, _)| has(edge)).map(|(_, clicks)| clicks).sum::<i64>() as f64
    };
    let mut walk = Walk::new();
    for (&(query, document), &there) in &sums {
        let first =
            there as f64 / total(&|edge| edge.0 == query) / total(&|edge| edge.1 == document);
        let ways_back = sums.iter().filter(|((other, via), _)| *via == document && *other != query);
        for (&(other, _), &back) in ways_back {
            *walk.entry(query).or_default().entry(other).or_default() += first * back as f64;
        }
    }
    for (query, reached) in &mut walk {
        let mut ranked: Vec<_> = std::mem::take(reached).into_iter().collect();
        ranked.sort_by(|(one, chance), (other, other_chance)| {
            let by_hash = chain(query.0, one.0).cmp(&chain(query.0, other.0));
            other_chance.total_cmp(chance).then(by_hash)
        });
        reached.extend(ranked.into_iter().take(10));
    }
    walk
}

fn walk(graph: &Graph) -> Walk {
    let mut walk = Walk::new();
    graph.walk.for_each(|query, steps, counts| {
        assert!(counts.iter().all(|&count| count == 1));
        walk.insert(query, steps.iter().map(|step| (step.query, step.probability())).collect());
    });
    walk
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_clicks_on_any_workers_give_the_batch_walk(epochs in prop::collection::vec((
        prop::collection::vec((0..25_u32, 0..5_u32, -3..5_i64), 1..30),
        prop::option::weighted(0.3, (1..4_usize, any::<bool>())),
    ), 1..7)) {
        let folder = tempfile::tempdir().unwrap();
        let mut all = Vec::new();
        let mut engine = Engine::open(&folder, manual(2)).unwrap();
        for (rows, restart) in epochs {
            write(&engine, &rows);
            all.extend(rows);
            if let Some((workers, saves)) = restart {
                if saves { engine.close().unwrap() } else { drop(engine) }
                engine = Engine::open(&folder, manual(workers)).unwrap();
            }
            let graph = &engine.reader().unwrap().snapshot.view.clicks;
            prop_assert_eq!(walk(graph), plain_walk(&all));
            prop_assert_eq!(walk(&graph.among(|_| true)), plain_walk(&all));
        }
    }
}

#[test]
fn a_document_with_many_queries_leads_to_its_most_clicked_only() {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::open(&folder, manual(2)).unwrap();
    write(&engine, &(0..3000).map(|query| (query, 0, 1)).chain([(7, 0, 2000)]).collect::<Vec<_>>());
    let walk = walk(&engine.reader().unwrap().snapshot.view.clicks);
    let reached: std::collections::BTreeSet<_> = walk.values().flat_map(BTreeMap::keys).collect();
    assert_eq!((walk.len(), reached.len()), (3000, 256));
    assert_eq!(walk[&id('q', 0)][&id('q', 7)], 1.0 / 5000.0 * 2001.0);
}
