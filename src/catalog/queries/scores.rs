//! The results of evaluations as people read them.

use crate::catalog::Block;
use crate::catalog::prose::{count, score};
use crate::eval::{AccuracyByLabels, AnalogyScore, ClickScore, DriftScore, LeftOut, MethodScore};

/// The most confusions of one relation with another that are listed.
const MOST_CONFUSIONS: usize = 20;

/// A share to three places, or nothing.
fn share(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(String::new, |value| format!("{value:.3}"))
}

/// Each method's figures. `in_detail` adds those of each relation.
pub fn methods(scores: &[MethodScore], in_detail: bool) -> Vec<Block> {
    let header =
        ["method", "theta", "labels each", "accuracy", "answered", "AP@10", "calibration error"];
    let rows = scores.iter().map(|row| {
        [
            row.method.into(),
            row.theta.to_string(),
            row.shots.map_or("all".into(), |shots| shots.to_string()),
            share(row.accuracy),
            share(row.answered),
            share(row.average_precision),
            share(row.calibration_error),
        ]
    });
    let legend = "A pair without evidence counts as wrong. AP@10 divides by 10, or by the relation's\n\
                  training pairs if they are fewer.";
    let mut blocks = vec![Block::table(header, rows, ""), Block::GAP, Block::Text(legend.into())];
    // Only one method's relations and confusions fit on a screen.
    if in_detail && let Some(last) = scores.last() {
        let note = format!(
            "Precision, AP@10 and confusions are those of {}; --json has all.",
            last.method
        );
        for block in [relations(last, scores), confusions(last), Block::Text(note)] {
            blocks.extend([Block::GAP, block]);
        }
    }
    blocks
}

/// Each relation's figures by one `method`, and its recall by `all` of them.
fn relations(method: &MethodScore, all: &[MethodScore]) -> Block {
    let rows = method.relations.iter().enumerate().map(|(place, scores)| {
        let recalls: Vec<_> =
            all.iter().map(|other| score(other.relations[place].recall)).collect();
        [
            scores.relation.clone(),
            scores.pairs.to_string(),
            score(scores.precision),
            score(scores.average_precision),
            recalls.join(" "),
        ]
    });
    Block::table(["relation", "pairs", "precision", "AP@10", "recall, by method"], rows, "")
}

/// The relations that `method` most often takes for others.
fn confusions(method: &MethodScore) -> Block {
    let rows = method.confusions.iter().take(MOST_CONFUSIONS);
    let rows =
        rows.map(|row| [row.relation.clone(), row.taken_for.clone(), count(row.pairs, "pair")]);
    Block::table(["relation", "taken for", ""], rows, "No relation is taken for another.")
}

/// How often "none fits" is the answer when a relation is left out.
pub fn left_out(rows: &[LeftOut]) -> Block {
    let rows = rows
        .iter()
        .map(|row| [row.left_out.clone(), score(row.flagged), score(row.others_flagged)]);
    Block::table(["left out", "none fits: its pairs", "none fits: the others"], rows, "")
}

/// How accuracy grows with suggested labels, and with random ones.
pub fn progress(rows: &[AccuracyByLabels]) -> Block {
    let rows =
        rows.iter().map(|row| [row.labels.to_string(), share(row.suggested), share(row.random)]);
    Block::table(["labels", "accuracy: suggested", "accuracy: at random"], rows, "")
}

/// The accuracy on each file of analogies.
pub fn analogies(rows: &[AnalogyScore]) -> Block {
    let header = [
        "file",
        "questions",
        "coverage",
        "on answered (chance)",
        "overall",
        "guessing the rest",
        "chance",
    ];
    let rows = rows.iter().map(|row| {
        [
            row.file.clone(),
            row.questions.to_string(),
            score(row.coverage),
            format!("{} ({})", score(row.accuracy_answered), score(row.chance_answered)),
            score(row.accuracy),
            score(row.accuracy_guessing),
            score(row.chance),
        ]
    });
    Block::table(header, rows, "")
}

/// How often the embeddings prefer the right query.
pub fn preferences(rows: &[ClickScore]) -> Block {
    let rows = rows.iter().map(|row| {
        let kind = if row.slice == "hard" { "no word is shared" } else { "the paper's negatives" };
        [kind.into(), row.triples.to_string(), share(row.accuracy), share(row.tfidf)]
    });
    Block::table(["", "triples", "embeddings", "TF-IDF"], rows, "")
}

/// How well drift finds known changes, within `tolerance` days.
pub fn drift(row: &DriftScore, tolerance: u32) -> Block {
    let changes = count(row.changes, "change");
    let steady = count(row.steady, "steady pair");
    let median = |value: Option<f64>, unit| {
        value.map_or("none".into(), |value| format!("{value:.1} {unit}"))
    };
    Block::fields([
        ("recall", format!("{} of {changes} within {tolerance} days", row.found)),
        ("false alarms", format!("{} of {steady}", row.false_alarms)),
        ("extra findings", format!("{} on pairs that did change", row.extra)),
        ("median date error", median(row.median_error_days, "days")),
        ("week by week: alerted", format!("{} of {changes}", row.alerted)),
        ("week by week: false alerts", format!("{} of {steady}", row.false_alerts)),
        ("week by week: median delay", median(row.median_delay_snippets, "snippets")),
        ("pairs without evidence", row.unknown_pairs.to_string()),
    ])
}
