//! Findings and timelines as text for people.

use super::render::{cited, count, table};
use crate::eval::DriftScore;
use crate::live::Alert;
use crate::notice::printable;
use crate::query::Findings;
use crate::{Bucket, Drift, DriftKind, Sentence, Verdict};

/// The length of a timeline's longest bar.
const BAR: usize = 20;

/// What happened and when, how sure that is, and what a user has said of it.
pub fn headline(drift: &Drift) -> String {
    let [time, earliest, latest] =
        [drift.time, drift.earliest, drift.latest].map(|time| time.date());
    let range = if earliest == latest {
        String::new()
    } else {
        format!(" (likely {earliest} to {latest})")
    };
    let basis = match (drift.p, drift.pages.unwrap_or(0)) {
        (Some(p), _) if p < 1e-15 => "p < 1e-15".into(),
        (Some(p), _) => format!("p = {p:.0e}"),
        (None, pages) if drift.kind == DriftKind::Changed => {
            format!("{} rewritten", count(pages, "page"))
        }
        (None, pages) => count(pages, "page"),
    };
    let verdict = match drift.verdict {
        Some(Verdict::Confirmed) => ", confirmed",
        Some(Verdict::Dismissed) => ", dismissed",
        None => "",
    };
    format!("{} {time}{range}, {basis}{verdict}", drift.kind)
}

/// The sides that have evidence: what each is called, its relation and its sentences.
pub fn sides(drift: &Drift) -> impl Iterator<Item = (&str, &str, &[Sentence])> {
    let both = [
        ("before", &drift.before, &drift.before_sentences),
        ("after", &drift.after, &drift.after_sentences),
    ];
    let shown = both.into_iter().filter(|side| !side.2.is_empty());
    shown.map(|(side, relation, sentences)| {
        (side, relation.as_deref().unwrap_or("no telling words"), &sentences[..])
    })
}

/// One finding with its evidence.
fn report(drift: &Drift) -> String {
    let rows = sides(drift).flat_map(|(side, relation, sentences)| {
        let quotes = sentences.iter().map(|sentence| [String::new(), "-".into(), cited(sentence)]);
        [[format!("  {side}"), String::new(), relation.into()]].into_iter().chain(quotes)
    });
    let title = printable(&format!("{} : {} {} [{}]", drift.a, drift.b, headline(drift), drift.id));
    format!("{title}\n{}", table(["", "", ""], rows, ""))
}

/// An alert, with a blank line after it.
pub fn alert(alert: &Alert) -> String {
    match alert {
        Alert::Drift(drift) => report(drift) + "\n",
        Alert::Like { id, example: [a, b], pair, .. } => printable(&format!(
            "{} : {} is like {a} : {b}, similarity {:.2} [{id}]\n  {}\n",
            pair.a,
            pair.b,
            pair.similarity,
            pair.sentence.as_ref().map(cited).unwrap_or_default()
        )),
    }
}

/// The answer to `drift`.
pub fn findings(findings: &Findings) -> String {
    let mut parts: Vec<_> = findings.reports.iter().map(report).collect();
    parts.extend(findings.thin.iter().map(|thin| {
        let sentences = table(
            ["", ""],
            thin.sentences.iter().map(|sentence| ["-".into(), cited(sentence)]),
            "It has no dated sentence.",
        );
        format!("{}\n{sentences}", printable(&format!("{} : {} is {}.", thin.a, thin.b, thin.note)))
    }));
    if parts.is_empty() { "No drift was found.".into() } else { parts.join("\n\n") }
}

/// The `top` relations of a bucket with their counts.
pub fn mix(bucket: &Bucket, top: usize) -> String {
    let mut all: Vec<_> = bucket.mix.iter().collect();
    all.sort_by_key(|&(relation, count)| (relation == "other", std::cmp::Reverse(count)));
    all.iter()
        .take(top)
        .map(|(relation, count)| format!("{relation} {count}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A timeline as a bar chart.
pub fn chart(buckets: &[Bucket]) -> String {
    let most = buckets.iter().map(|bucket| bucket.snippets).max().unwrap_or(0).max(1);
    let rows = buckets.iter().map(|bucket| {
        let bar = "█".repeat((BAR * bucket.snippets).div_ceil(most));
        let mut changes: Vec<_> = bucket.changes.iter().collect();
        changes.sort_by_key(|change| change.time);
        let changes = changes.into_iter().map(|change| match (&change.before, &change.after) {
            (Some(before), Some(after)) if change.kind == DriftKind::Changed => {
                format!("◆ changed {}: {before} → {after}", change.time.date())
            }
            _ => format!("◆ {} {}", change.kind, change.time.date()),
        });
        [
            bucket.time.to_string(),
            format!("{bar} {}", bucket.snippets).trim().into(),
            mix(bucket, 3),
            changes.collect::<Vec<_>>().join("\n"),
        ]
    });
    table(["from", "snippets", "relations", "findings"], rows, "")
}

/// The result of `eval drift`.
pub fn score(score: &DriftScore, tolerance: u32) -> String {
    let median = |value: Option<f64>, unit| {
        value.map_or("none".into(), |value| format!("{value:.1} {unit}"))
    };
    let rows = [
        (
            "recall",
            format!(
                "{} of {} within {tolerance} days",
                score.found,
                count(score.changes, "change")
            ),
        ),
        (
            "false alarms",
            format!("{} of {}", score.false_alarms, count(score.steady, "steady pair")),
        ),
        ("extra findings", format!("{} on pairs that did change", score.extra)),
        ("median date error", median(score.median_error_days, "days")),
        (
            "week by week: alerted",
            format!("{} of {}", score.alerted, count(score.changes, "change")),
        ),
        (
            "week by week: false alerts",
            format!("{} of {}", score.false_alerts, count(score.steady, "steady pair")),
        ),
        ("week by week: median delay", median(score.median_delay_snippets, "snippets")),
        ("pairs without evidence", score.unknown_pairs.to_string()),
    ];
    table(["", ""], rows.map(|(name, value)| [name.into(), value]), "")
}
