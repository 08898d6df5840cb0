//! Answers as text for people.

use comfy_table::{ContentArrangement, Table, presets};

use crate::notice::printable;
use crate::query::{Answer, Explanation, Sentence, Similarity, Status};
use crate::settings::Settings;

/// The width of tables when the output is not a terminal.
const WIDTH: u16 = 120;

/// A sentence in a table is cut after this many characters.
const EXCERPT: usize = 220;

/// `3 pairs`, `1 pair`, `12,000 pairs`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(0);
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}

/// A table under `header`, which may be empty; or `otherwise` if there are no rows.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    otherwise: &str,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(table.width().unwrap_or(WIDTH));
    if header.iter().any(|title| !title.is_empty()) {
        table.set_header(header.map(str::to_uppercase));
    }
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 1)));
    if table.is_empty() { otherwise.into() } else { table.trim_fmt() }
}

/// A score to two places, or nothing.
pub fn score(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.2}"))
}

/// A sentence, then its date and address.
pub fn cited(sentence: &Sentence) -> String {
    let Sentence { text, time, url, source, .. } = sentence;
    let excerpt = text
        .char_indices()
        .nth(EXCERPT)
        .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]));
    let date = time.map(|time| time.date().to_string());
    match [date.as_ref(), url.as_ref().or(source.as_ref())]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
    {
        citation if citation.is_empty() => excerpt,
        citation => format!("{excerpt} [{}]", citation.join(" ")),
    }
}

fn evidence(sentence: Option<&Sentence>) -> String {
    sentence.map(cited).unwrap_or_default()
}

/// Any answer.
pub fn answer(answer: &Answer) -> String {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let pair = |a: &str, b: &str| format!("{a} : {b}");
    match answer {
        Answer::Sim(rows) => rows.iter().map(similarity).collect(),
        Answer::Explain(rows) => {
            let alike = rows
                .first()
                .and_then(|row| row.similarity)
                .map(|alike| format!("Similarity of the two periods: {alike:.2}"));
            rows.iter().map(explanation).chain(alike).collect::<Vec<_>>().join("\n\n")
        }
        Answer::Drift(findings) => super::chronicle::findings(findings),
        Answer::SimilarQueries(rows) => super::clicks::queries(rows),
        Answer::NearWords(rows) => super::clicks::words(rows),
        Answer::Scores(rows) => super::clicks::scores(rows),
        Answer::Aliases(rows) => super::clicks::aliases(rows),
        Answer::Notes(notes) => notes.join("\n"),
        Answer::Timeline(buckets) => super::chronicle::chart(buckets),
        Answer::Status(rows) => rows.iter().map(status).collect(),
        Answer::Like(rows) => {
            let rows = rows.iter().map(|r| {
                [
                    pair(&r.a, &r.b),
                    score(Some(r.similarity)),
                    text(&r.pattern),
                    evidence(r.sentence.as_ref()),
                ]
            });
            table(["pair", "similarity", "shares", "evidence"], rows, "No other pair has evidence.")
        }
        Answer::Analogy(rows) => {
            let rows = rows.iter().map(|r| {
                [
                    r.answer.clone(),
                    score(Some(r.similarity)),
                    text(&r.pattern),
                    evidence(r.sentence.as_ref()),
                ]
            });
            table(["answer", "similarity", "shares", "evidence"], rows, "No answer.")
        }
        Answer::Classify(rows) => {
            let rows = rows.iter().map(|r| {
                let nearest = r.nearest.as_ref().map_or_else(String::new, |[a, b]| pair(a, b));
                let why = r.note.clone().unwrap_or_else(|| evidence(r.sentence.as_ref()));
                [
                    pair(&r.a, &r.b),
                    match (&r.relation, r.fits) {
                        (Some(relation), Some(false)) => format!("none fits; nearest {relation}"),
                        (relation, _) => relation.clone().unwrap_or("-".into()),
                    },
                    score(r.confidence.filter(|_| r.fits != Some(false))),
                    nearest,
                    why,
                ]
            });
            table(
                ["pair", "relation", "confidence", "nearest label", "evidence"],
                rows,
                "No pair was asked.",
            )
        }
        Answer::Suggest(rows) => {
            let rows = rows.iter().map(|r| {
                let guess = format!("{} {}", text(&r.guess), score(r.confidence));
                [pair(&r.a, &r.b), guess, text(&r.pattern), evidence(r.sentences.first())]
            });
            table(["pair", "guess", "pattern", "evidence"], rows, "No pair is left to label.")
        }
        Answer::Entity(rows) => {
            let rows = rows.iter().map(|r| {
                let relation = match r.fits {
                    Some(false) => "none fits".into(),
                    _ => format!("{} {}", text(&r.relation), score(r.confidence)),
                };
                [
                    pair(&r.a, &r.b),
                    r.snippets.to_string(),
                    relation,
                    text(&r.pattern),
                    evidence(r.sentence.as_ref()),
                ]
            });
            table(
                ["pair", "snippets", "relation", "pattern", "evidence"],
                rows,
                "No evidence: its sentences are withdrawn.",
            )
        }
        Answer::Clusters(rows) => {
            let rows = rows.iter().map(|r| {
                let examples: Vec<_> = r.examples.iter().map(|[a, b]| pair(a, b)).collect();
                [
                    r.cluster.to_string(),
                    r.size.to_string(),
                    r.pairs.to_string(),
                    r.patterns.join("\n"),
                    examples.join("\n"),
                    r.ties
                        .iter()
                        .map(|t| format!("{}: {} ({:.3})", t.cluster, t.pattern, t.strength))
                        .collect::<Vec<_>>()
                        .join("\n"),
                ]
            });
            table(
                ["cluster", "size", "pairs", "patterns", "examples", "tied to"],
                rows,
                "No pattern is common enough to be kept yet.",
            )
        }
        Answer::Watchlist(rows) => {
            let rows = rows.iter().map(|r| {
                let matches: Vec<_> = r
                    .matches
                    .iter()
                    .map(|(spelling, count)| format!("{spelling} {count}"))
                    .collect();
                [r.name.clone(), text(&r.group), matches.join(", "), r.exclude.join(", ")]
            });
            table(
                ["name", "group", "matches", "not in"],
                rows,
                "No name is listed; add some with `relflow watch add NAME...`.",
            )
        }
        Answer::Rejected(rows) => {
            let rows = rows.iter().map(|r| {
                [
                    r.place.clone(),
                    r.line.to_string(),
                    r.cause.clone(),
                    r.record.chars().take(EXCERPT).collect(),
                ]
            });
            table(["place", "line", "cause", "record"], rows, "No record has been rejected.")
        }
    }
}

fn similarity(row: &Similarity) -> String {
    let shared =
        if row.patterns.is_empty() { "no pattern".into() } else { row.patterns.join("\n") };
    let facts = [
        ("similarity", format!("{:.3}", row.similarity)),
        ("distance", format!("{:.3}", row.distance)),
        ("shared", shared),
    ];
    let sentences = row.sentences.iter().map(|sentence| ("evidence", cited(sentence)));
    table(
        ["", ""],
        facts.into_iter().chain(sentences).map(|(name, value)| [name.into(), value]),
        "",
    )
}

fn explanation(row: &Explanation) -> String {
    let relation = match (&row.relation, row.fits) {
        (Some(_), Some(false)) => ", and no labelled relation fits".into(),
        (Some(name), _) => format!(", {name} ({})", score(row.confidence)),
        (None, _) => String::new(),
    };
    let patterns = row.patterns.iter().map(|cue| {
        [
            cue.pattern.clone(),
            cue.count.to_string(),
            cue.cluster.map_or_else(String::new, |number| number.to_string()),
        ]
    });
    format!(
        "{}\n\n{}\n\n{}",
        printable(&format!(
            "X = {}, Y = {}{}: {}{relation}",
            row.a,
            row.b,
            row.period.describe(),
            count(row.snippets, "snippet")
        )),
        table(
            ["pattern", "snippets", "cluster"],
            patterns,
            "The names stand too far apart for a pattern."
        ),
        table(
            ["", "evidence"],
            row.sentences.iter().map(|sentence| ["-".into(), cited(sentence)]),
            ""
        )
    )
}

/// What a store holds, in a line or two.
pub fn summary(status: &Status) -> String {
    let mut text = format!(
        "The store has {}, {}, {} and {} in {}.",
        count(status.documents, "document"),
        count(status.snippets, "snippet"),
        count(status.pairs, "pair"),
        count(status.patterns, "pattern"),
        count(status.clusters, "cluster")
    );
    if status.click_rows > 0 {
        let rows = count(status.click_rows, "row");
        let linked = indicatif::HumanCount(status.linked_queries as u64);
        let start = if status.documents == 0 { "The store has".into() } else { text + "\nIt has" };
        text = format!("{start} {rows} of clicks; queries that share a document: {linked}.");
    }
    if status.learned > 0 {
        let accuracy = status.accuracy.map_or_else(String::new, |share| {
            format!("; held out, {:.0}% are classified rightly", 100.0 * share)
        });
        text +=
            &format!("\nIt has learned from {}{accuracy}.", count(status.learned, "labelled pair"));
    }
    text
}

fn status(status: &Status) -> String {
    let refit = status.refitted.map_or("never".into(), |time| {
        format!(
            "{time}, generation {}; {} changed since",
            status.generation,
            count(status.changed_since_refit, "snippet")
        )
    });
    let watching = format!(
        "{} names and pairs{}",
        status.watched,
        if status.discover { ", and discovering" } else { "" }
    );
    let facts = [
        ("profile", format!("{:?}", status.profile).to_lowercase()),
        ("watching", watching),
        ("labels", status.labels.to_string()),
        ("last refit", refit),
        ("epoch", status.epoch.to_string()),
        ("rejected", count(status.rejected, "record")),
    ];
    let sources = status.sources.iter().filter_map(|source| match &source.error {
        Some(error) => Some((
            "failing",
            format!("{}, {} in a row: {error}", source.name, count(source.failures, "time")),
        )),
        None => (source.stored > 0).then(|| {
            ("source", format!("{}: {} stored", source.name, count(source.stored, "version")))
        }),
    });
    let aim =
        status.aim.map(|[u, l, gamma]| ("metric", format!("u = {u:.2}, l = {l:.2}, γ = {gamma}")));
    let encoder = status
        .encoder
        .as_ref()
        .map(|model| ("encoder", format!("{model}; {} encoded", count(status.encoded, "pair"))));
    let details = aim
        .into_iter()
        .chain(encoder)
        .chain(sources)
        .chain(status.warnings.iter().map(|warning| ("warning", warning.clone())));
    format!(
        "{}\n\n{}",
        summary(status),
        table(
            ["", ""],
            facts.into_iter().chain(details).map(|(name, value)| [name.into(), value]),
            ""
        )
    )
}

/// Each setting with its value.
pub fn settings(settings: &Settings) -> String {
    let rows = settings.list().into_iter().map(|(name, value)| match value {
        serde_json::Value::Null if name == "retention" => [name, "forever".into()],
        serde_json::Value::Null => [name, "auto".into()],
        serde_json::Value::String(text) => [name, text],
        other => [name, other.to_string()],
    });
    table(["setting", "value"], rows, "")
}
