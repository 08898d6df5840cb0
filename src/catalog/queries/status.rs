//! What a store holds, and what it could not use.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bytesize::ByteSize;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::zipped;
use crate::catalog::prose::{EXCERPT, count, grouped};
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Positional, Query, Reply,
};
use crate::error::Result;
use crate::query::{self, Health};
use crate::records::{self, LabelSet, Pair};

/// How much the store holds, and how its sources are doing
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct StatusQuery {}

impl Query for StatusQuery {
    type Row = query::Status;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["status"],
            Positional::None,
            &["relflow status --json"],
        )),
        route: Some("/v1/status"),
        reply: Reply::Row,
        ..Declaration::named("status")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let mut status = context.reader.status()?;
        status.sources = context.sources.clone();
        status.backlog = context.backlog;
        answer
            .give(&[status], |rows| [Block::Text(summary(&rows[0])), Block::GAP, details(&rows[0])])
    }
}

/// What a store holds, in a line or two.
pub fn summary(status: &query::Status) -> String {
    let has_clicks = status.click_rows > 0;
    let mut lines = Vec::new();
    if status.documents > 0 && status.pairs == 0 && status.snippets == 0 {
        // It may well have facts, so a row of zeros would mislead.
        lines.push(format!("The store has {}.", count(status.documents, "document")));
    } else if status.documents > 0 || !has_clicks {
        lines.push(format!(
            "The store has {}, {}, {} and {} in {}.",
            count(status.documents, "document"),
            count(status.snippets, "snippet"),
            count(status.pairs, "pair"),
            count(status.patterns, "pattern"),
            count(status.clusters, "cluster")
        ));
    }
    if has_clicks {
        let subject = if lines.is_empty() { "The store" } else { "It" };
        let rows = count(status.click_rows, "row");
        let linked = grouped(status.linked_queries);
        lines.push(format!(
            "{subject} has {rows} of clicks; queries that share a document: {linked}."
        ));
    }
    if status.learned > 0 {
        let learned = count(status.learned, "labelled pair");
        let accuracy = status.accuracy.map_or_else(String::new, |share| {
            format!("; held out, {:.0}% are classified rightly", 100.0 * share)
        });
        lines.push(format!("It has learned from {learned}{accuracy}."));
    }
    lines.join("\n")
}

fn details(status: &query::Status) -> Block {
    let refit = status.refitted.map_or("never".into(), |time| {
        let changed = count(status.changed_since_refit, "snippet");
        format!("{time}, generation {}; {changed} changed since", status.generation)
    });
    let discovering = match status.finder.as_str() {
        _ if !status.discover => String::new(),
        "builtin" => ", and discovering".into(),
        model => format!(", and discovering with {model}"),
    };
    let mut fields = vec![
        ("profile", format!("{:?}", status.profile).to_lowercase()),
        ("watching", format!("{} names and pairs{discovering}", status.watched)),
        ("labels", status.labels.to_string()),
        ("last refit", refit),
        ("epoch", status.epoch.to_string()),
        ("rejected", count(status.rejected, "record")),
        ("memory", by_part(&status.memory, &format!(" of {}", ByteSize(status.memory_budget)))),
        ("disk", by_part(&status.disk, "")),
    ];
    if let Some([upper, lower, gamma]) = status.aim {
        fields.push(("metric", format!("u = {upper:.2}, l = {lower:.2}, γ = {gamma}")));
    }
    if let Some(model) = &status.encoder {
        fields.push(("encoder", format!("{model}; {} encoded", count(status.encoded, "pair"))));
    }
    fields.extend(status.sources.iter().flat_map(source_fields));
    fields.extend(status.warnings.iter().map(|warning| ("warning", warning.clone())));
    Block::fields(fields)
}

/// The sum of `parts`, then `limit`, then those parts that are a hundredth of the sum or more.
fn by_part(parts: &BTreeMap<String, u64>, limit: &str) -> String {
    let sum: u64 = parts.values().sum();
    let mut large: Vec<_> = parts.iter().filter(|&(_, &bytes)| bytes > sum / 100).collect();
    large.sort_by_key(|&(_, &bytes)| Reverse(bytes));
    let large: Vec<_> =
        large.iter().map(|&(name, &bytes)| format!("{name} {}", ByteSize(bytes))).collect();
    format!("{}{limit}: {}", ByteSize(sum), large.join(", ")).trim_end_matches([':', ' ']).into()
}

/// What is worth a line about `source`.
fn source_fields(source: &Health) -> impl Iterator<Item = (&'static str, String)> {
    let Health { name, stored, rejected, failures, error, refusal, cost, .. } = source;
    let state = match error {
        Some(error) => {
            Some(("failing", format!("{name}, {} in a row: {error}", count(*failures, "time"))))
        }
        None => (*stored > 0)
            .then(|| ("source", format!("{name}: {} stored", count(*stored, "version")))),
    };
    let set_aside = |cause| {
        format!("{name}: {} set aside, as `rejected` lists; {cause}", count(*rejected, "message"))
    };
    let refused = refusal.as_ref().map(|cause| ("refused", set_aside(cause)));
    let requests = cost.as_ref().map(|cost| ("requests", format!("{name}: {cost}")));
    [state, refused, requests].into_iter().flatten()
}

/// The records that could not be read
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RejectedQuery {
    /// Only the latest K
    #[schemars(title = "K", range(min = 1))]
    pub top: Option<u32>,
}

impl Query for RejectedQuery {
    type Row = records::Rejected;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["rejected"],
            Positional::None,
            &["relflow rejected --json"],
        )),
        route: Some("/v1/rejected"),
        ..Declaration::named("rejected")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let rows = context.reader.latest_rejected(self.top)?;

        let header = ["place", "line", "cause", "record"];
        let cells = |row: &records::Rejected| {
            let excerpt = row.record.chars().take(EXCERPT).collect();
            [row.place.clone(), row.line.to_string(), row.cause.clone(), excerpt]
        };
        answer.give_table(&rows, header, cells, "No record has been rejected.")
    }
}

/// The labels and judgements
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Labels {
    /// Only the labels of the pair with this name, in either order
    pub a: Option<String>,
    /// Its other name
    pub b: Option<String>,
}

impl Query for Labels {
    type Row = LabelSet;

    // On the command line, `export labels` gives them.
    const DECLARATION: Declaration = Declaration {
        route: Some("/v1/labels"),
        reply: Reply::Row,
        ..Declaration::named("labels")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let snapshot = &context.reader.snapshot;
        match zipped(("a", self.a.as_slice()), ("b", self.b.as_slice()))?.pop() {
            Some(pair) => answer
                .row(&LabelSet::of(snapshot.label_set.between(&pair, &snapshot.matcher).cloned())),
            None => answer.row(&snapshot.label_set),
        }
    }
}

/// The feeds that were added to the store, and not by a definition
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Feeds {}

/// One of them.
#[derive(Serialize, JsonSchema)]
pub struct AddedFeed {
    /// Its address, with a hash in place of any key.
    url: String,
}

impl Query for Feeds {
    type Row = AddedFeed;

    const DECLARATION: Declaration =
        Declaration { route: Some("/v1/feeds"), ..Declaration::named("feeds") };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let feeds = context.reader.log().added_feed_ids()?;
        feeds.into_iter().try_for_each(|url| answer.row(&AddedFeed { url }))
    }
}

/// Why no pair counts, if none does
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WhyNoPairs {}

impl Query for WhyNoPairs {
    type Row = String;

    const DECLARATION: Declaration = Declaration::named("why no pairs");

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        if context.reader.snapshot.count_snippets() > 0 {
            return Ok(());
        }
        answer.row(&context.reader.why_no_pairs()?)
    }
}

/// A warning if some of these pairs are in no sentence
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UnseenPairs {
    /// The pairs
    pub pairs: Vec<Pair>,
}

impl Query for UnseenPairs {
    type Row = String;

    const DECLARATION: Declaration = Declaration::named("unseen pairs");

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        context.reader.unseen(&self.pairs).map_or(Ok(()), |warning| answer.row(&warning))
    }
}
