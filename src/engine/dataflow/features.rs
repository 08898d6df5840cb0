//! Snippets → features → the counts of those that are kept.

use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::Counting;
use relflow_core::table::{Table, TableBuilder, Texts};
use relflow_text::{Extractor, FAMILIES, Support};

use super::distinct::Snippets;
use super::index::{Index, Tables, advance, before, sum};
use super::input::Control;
use super::supported::{Threshold, supported};
use super::tick::{Reports, Stream, collecting, is_loading, reporting};
use super::vectors::PairChange;

/// A builder takes more memory than its table, so it is finished after this many snippets.
const SNIPPETS_A_TABLE: usize = 50_000;

/// (feature, pair), once for each of the pair's snippets that has the feature.
pub fn features<'s>(
    snippets: Stream<'s, Snippets>,
    controls: Stream<'s, Control>,
    counting: Counting,
) -> Tables<'s, FeatureId, PairId> {
    let mut extractor = Extractor::new(counting);
    collecting("Features", snippets, controls, move |_, snippets, controls| {
        if let [Control::Restore(restored)] = &controls[..] {
            return vec![restored.counted.counts.clone()];
        }
        let parts = snippets.iter().flat_map(|snippets| snippets.chunks(SNIPPETS_A_TABLE));
        let tables = parts.map(|part| {
            let mut builder = TableBuilder::default();
            for (pair, snippet, sign) in part {
                extractor.features(snippet, |feature| builder.push(feature.id, *pair, *sign));
            }
            builder.finish()
        });
        tables.collect()
    })
}

/// What a feature needs, by its family: a total count, or two pairs that share it.
struct FeatureSupport {
    min_count: i64,
}

impl Threshold<FeatureId, PairId> for FeatureSupport {
    #[inline]
    fn needed(&self, feature: &FeatureId) -> i64 {
        match FAMILIES[feature.family()].support {
            Support::Total => self.min_count,
            Support::Shared => 2,
        }
    }

    #[inline]
    fn support(&self, feature: &FeatureId, _: &PairId, count: i32) -> i64 {
        match FAMILIES[feature.family()].support {
            Support::Total => count.into(),
            Support::Shared => count.min(1).into(),
        }
    }
}

/// Keeps each feature while it has the support that its family asks for. The counts of patterns are
/// reported, to be clustered. Every other feature is a dimension of the pair vectors itself.
pub fn kept<'s>(
    counts: Index<'s, FeatureId, PairId>,
    controls: Stream<'s, Control>,
    counting: Counting,
) -> (Stream<'s, PairChange>, Reports<'s>) {
    let threshold = FeatureSupport { min_count: counting.min_count.into() };
    let mut trace = counts.trace;
    reporting("Kept", counts.stream, controls, move |tick, spans, controls, report| {
        let mut changes = Vec::new();
        if !is_loading(tick) && !spans.is_empty() {
            let (mut patterns, mut vectors) = (TableBuilder::default(), TableBuilder::default());
            let keep = |feature: FeatureId, pair, count| match feature.is_pattern() {
                true => patterns.push(feature, pair, count),
                false => vectors.push(pair, feature, count),
            };
            let mut crossings = Vec::new();
            let cross = |feature, cause, sign| crossings.push((feature, cause, sign));
            report.work =
                supported(&sum(spans), &before(&mut trace, tick), &threshold, keep, cross);

            let of_patterns = || crossings.iter().filter(|(feature, ..)| feature.is_pattern());
            let others = crossings.iter().filter(|(feature, ..)| !feature.is_pattern());
            let gone = of_patterns().filter(|(.., sign)| *sign < 0);
            let change = &mut report.change;
            change.patterns.counts = patterns.finish();
            // Taking a text back needs only its id.
            change.patterns.texts =
                Texts::of(gone.map(|&(pattern, ..)| (pattern, "", -1)).collect());
            change.kept_patterns = of_patterns().map(|&(.., sign)| i64::from(sign)).sum();
            change.dimensions =
                others.map(|&(feature, _, sign)| (feature, feature, sign)).collect();
            let new = of_patterns().filter(|(.., sign)| *sign > 0);
            let unspelled: Table<_, _> =
                new.map(|&(pattern, pair, _)| (pair, pattern, 1)).collect();
            changes.push(PairChange { vectors: vectors.finish(), unspelled });
        }
        if let [Control::Dump { .. }] = controls[..] {
            report.counted.counts = before(&mut trace, tick + 1);
        }
        // A handle that is left behind keeps its trace from merging, at ten times the memory.
        advance(&mut trace, tick + 1);
        changes
    })
}
