//! Findings and timelines as people read them.

use relflow_drift::DriftKind;

use crate::catalog::Block;
use crate::catalog::prose::{cited, count, others, pair, score};
use crate::platform::printable;
use crate::query::{Bucket, Drift, Fact, Findings, Thin};
use crate::store::Verdict;

/// The length of a timeline's longest bar.
const BAR: usize = 20;

/// What happened and when, how sure that is, and what a user has said of it.
fn summary(drift: &Drift) -> String {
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
        None if drift.kind == DriftKind::Changed && drift.facts.is_empty() => {
            format!("{pages} rewritten")
        }
        None => pages,
    };
    let verdict = match drift.verdict {
        Some(Verdict::Confirmed) => ", confirmed",
        Some(Verdict::Dismissed) => ", dismissed",
        None => "",
    };
    let direction = drift.direction.map(|direction| format!(", {direction}")).unwrap_or_default();
    format!("{} {}{range}{direction}, {basis}{verdict}", drift.kind, drift.time.date())
}

/// One finding with its evidence.
pub fn show_finding(drift: &Drift) -> Vec<Block> {
    let mut rows = Vec::new();
    let mut add = |label: &str, text: String| rows.push([format!("  {label}"), text]);
    if let Some(headline) = &drift.headline {
        add("headline", cited(headline));
    }
    if let (DriftKind::Changed, Some(before), Some(after)) =
        (drift.kind, &drift.before, &drift.after)
        && before != after
    {
        add("change", format!("{before}, then {after}"));
    }
    for Fact { a, relation, b, status, .. } in &drift.facts {
        add("fact", format!("{a} {relation} {b}, {status}"));
    }
    // One more sentence from each side is enough to judge it by; JSON has the rest.
    let sides = [("before", &drift.before_sentences), ("after", &drift.after_sentences)];
    for (label, sentences) in sides {
        let mut others =
            sentences.iter().filter(|sentence| Some(*sentence) != drift.headline.as_ref());
        let nearest = if label == "before" { others.next_back() } else { others.next() };
        if let Some(sentence) = nearest {
            add(label, cited(sentence));
        }
    }
    if !drift.also.is_empty() {
        add("also", others(&drift.also));
    }
    let title = format!("{} {} [{}]", pair(&drift.a, &drift.b), summary(drift), drift.id);
    vec![Block::Text(printable(&title)), Block::table(["", ""], rows, "")]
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
        [bucket.time.to_string(), volume, score(bucket.tone), mix(bucket, 3), markers.join("\n")]
    });
    Block::table(["from", "snippets", "tone", "relations", "findings"], rows, "")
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
