//! Findings and timelines as people read them.

use relflow_drift::DriftKind;

use crate::catalog::Block;
use crate::catalog::prose::{cited, count, pair};
use crate::platform::printable;
use crate::query::{Bucket, Drift, Findings, Sentence, Thin};
use crate::store::Verdict;

/// The length of a timeline's longest bar.
const BAR: usize = 20;

/// What happened and when, how sure that is, and what a user has said of it.
pub fn headline(drift: &Drift) -> String {
    let earliest = drift.earliest.date();
    let latest = drift.latest.date();
    let range = if earliest == latest {
        String::new()
    } else {
        format!(" (likely {earliest} to {latest})")
    };
    let pages = count(drift.pages.unwrap_or(0), "page");
    let basis = match drift.p {
        Some(p) if p < 1e-15 => "p < 1e-15".into(),
        Some(p) => format!("p = {p:.0e}"),
        None if drift.kind == DriftKind::Changed => format!("{pages} rewritten"),
        None => pages,
    };
    let verdict = match drift.verdict {
        Some(Verdict::Confirmed) => ", confirmed",
        Some(Verdict::Dismissed) => ", dismissed",
        None => "",
    };
    format!("{} {}{range}, {basis}{verdict}", drift.kind, drift.time.date())
}

/// What was said on one side of a finding.
pub struct Side<'a> {
    /// `before` or `after`.
    pub name: &'static str,
    /// The relation then.
    pub relation: &'a str,
    /// Its evidence.
    pub sentences: &'a [Sentence],
}

/// The sides of a finding that have evidence.
pub fn sides(drift: &Drift) -> impl Iterator<Item = Side<'_>> {
    let both = [
        ("before", &drift.before, &drift.before_sentences),
        ("after", &drift.after, &drift.after_sentences),
    ];
    let both = both.into_iter().map(|(name, relation, sentences)| Side {
        name,
        relation: relation.as_deref().unwrap_or("no telling words"),
        sentences,
    });
    both.filter(|side| !side.sentences.is_empty())
}

/// One finding with its evidence.
pub fn show_finding(drift: &Drift) -> Vec<Block> {
    let mut rows = Vec::new();
    for side in sides(drift) {
        rows.push([format!("  {}", side.name), String::new(), side.relation.into()]);
        rows.extend(
            side.sentences.iter().map(|sentence| [String::new(), "-".into(), cited(sentence)]),
        );
    }
    let title = format!("{} {} [{}]", pair(&drift.a, &drift.b), headline(drift), drift.id);
    vec![Block::Text(printable(&title)), Block::table(["", "", ""], rows, "")]
}

fn show_thin(thin: &Thin) -> Vec<Block> {
    let title = format!("{} is {}.", pair(&thin.a, &thin.b), thin.note);
    let sentences = thin.sentences.iter().map(|sentence| ["-".into(), cited(sentence)]);
    vec![
        Block::Text(printable(&title)),
        Block::table(["", ""], sentences, "It has no dated sentence."),
    ]
}

/// The answer to `drift`.
pub fn show(findings: &Findings) -> Vec<Block> {
    let mut parts: Vec<_> = findings.reports.iter().map(show_finding).collect();
    parts.extend(findings.thin.iter().map(show_thin));
    if parts.is_empty() {
        return vec![Block::Text("No drift was found.".into())];
    }
    parts.join(&Block::GAP)
}

/// The `top` relations of a bucket with their counts.
pub fn mix(bucket: &Bucket, top: usize) -> String {
    let mut relations: Vec<_> = bucket.mix.iter().collect();
    relations.sort_by_key(|&(relation, count)| (relation == "other", std::cmp::Reverse(count)));
    let shown: Vec<_> =
        relations.iter().take(top).map(|(relation, count)| format!("{relation} {count}")).collect();
    shown.join(", ")
}

/// A timeline as a bar chart.
pub fn chart(buckets: &[Bucket]) -> Block {
    let most = buckets.iter().map(|bucket| bucket.snippets).max().unwrap_or(0).max(1);
    let rows = buckets.iter().map(|bucket| {
        let bar = "█".repeat((BAR * bucket.snippets).div_ceil(most));
        let volume = format!("{bar} {}", bucket.snippets).trim().into();
        let mut changes: Vec<_> = bucket.changes.iter().collect();
        changes.sort_by_key(|change| change.time);
        let markers: Vec<_> = changes.into_iter().map(marker).collect();
        [bucket.time.to_string(), volume, mix(bucket, 3), markers.join("\n")]
    });
    Block::table(["from", "snippets", "relations", "findings"], rows, "")
}

/// A finding in a line of the chart.
fn marker(change: &Drift) -> String {
    let marker = format!("◆ {} {}", change.kind, change.time.date());
    match (&change.before, &change.after) {
        (Some(before), Some(after)) if change.kind == DriftKind::Changed => {
            format!("{marker}: {before} → {after}")
        }
        _ => marker,
    }
}
