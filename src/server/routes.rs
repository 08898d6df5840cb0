//! The JSON routes. The router and the OpenAPI description are both made from this list.

use serde_json::{Value, json};

use super::call::Call;
use crate::clicks::Recipe;
use crate::document::{Batch, Dating};
use crate::engine::Write;
use crate::label::Lessons;
use crate::live::Request;
use crate::query::Query;
use crate::sources::{Dialect, read_clicks, read_documents, read_lessons};
use crate::{DriftFilter, Error, Label, Period, Result, Verdict};

/// A route.
pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    /// Their names; `?` marks the optional ones.
    parameters: &'static str,
    /// What the body holds, if there is one.
    pub body: &'static str,
    pub summary: &'static str,
    pub answer: Handler,
}

impl Route {
    /// Each parameter, and whether it is required. Every read can name an epoch to wait for.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let own = self
            .parameters
            .split_whitespace()
            .map(|name| (name.trim_end_matches('?'), !name.ends_with('?')));
        own.chain((self.method == "GET").then_some(("epoch", false)))
    }
}

type Handler = fn(&Call<'_>) -> Result<Value>;

const fn read(
    path: &'static str,
    parameters: &'static str,
    summary: &'static str,
    answer: Handler,
) -> Route {
    Route { method: "GET", path, parameters, body: "", summary, answer }
}

const fn post(
    path: &'static str,
    body: &'static str,
    summary: &'static str,
    answer: Handler,
) -> Route {
    Route { method: "POST", path, parameters: "", body, summary, answer }
}

const WATCHLIST: &str = "{entities: [{name, aliases, group, exclude}], pairs: [[a, b]], discover}";

const RECIPE: &str = "dimensions? passes? seed?";

/// Every JSON route.
pub static ROUTES: &[Route] = &[
    read("/v1/status", "", "The store's size and state, and each source's health", |call| {
        call.row(&Query::Status)
    }),
    read(
        "/v1/sim",
        "a b c d since? at?",
        "How alike the relations of a : b and c : d are",
        |call| {
            call.row(&Query::Sim {
                pairs: [call.pair(), (call.text("c"), call.text("d"))],
                period: call.period()?,
            })
        },
    ),
    read(
        "/v1/like",
        "a b top? since? at?",
        "Pairs that relate as a : b does; repeat both for more examples",
        |call| {
            call.rows(&Query::Like {
                examples: call.pairs("a", "b")?,
                top: call.top()?,
                period: call.period()?,
            })
        },
    ),
    read(
        "/v1/classify",
        "a b since? at?",
        "The relation of a : b; repeat both for more pairs",
        |call| call.rows(&Query::Classify { pairs: call.pairs("a", "b")?, period: call.period()? }),
    ),
    read("/v1/analogy", "a b c top? since? at?", "What is to c as b is to a", |call| {
        call.rows(&Query::Analogy {
            example: call.pair(),
            c: call.text("c"),
            top: call.top()?,
            period: call.period()?,
        })
    }),
    read("/v1/explain", "a b top? since? at?", "The patterns and sentences behind a : b", |call| {
        call.row(&Query::Explain { pair: call.pair(), top: call.top()?, period: call.period()? })
    }),
    read("/v1/compare", "a b date top?", "a : b before a date, and from then on", |call| {
        let date = call.parsed("date")?;
        call.rows(&Query::Compare {
            pair: call.pair(),
            top: call.top()?,
            periods: [Period::between(None, date), Period::new(date, None)],
        })
    }),
    read("/v1/clusters", "number? top?", "The relations found, or one cluster", |call| {
        call.rows(&Query::Clusters { number: call.parsed("number")?, top: call.top()? })
    }),
    read("/v1/names", "prefix? top?", "Known names with a word that starts so", |call| {
        let reader = call.reader()?;
        let names = reader.complete(&call.text("prefix"), call.top()?);
        let rows: Vec<_> = names.into_iter().map(|name| json!({"name": name})).collect();
        Ok(json!({"epoch": reader.snapshot.position.epoch, "rows": rows}))
    }),
    read("/v1/entity", "name top?", "A name's counterparts", |call| {
        call.rows(&Query::Entity { name: call.text("name"), top: call.top()? })
    }),
    read(
        "/v1/drift",
        "a? b? since? until? name? group? kind? sensitivity? dismissed? top?",
        "Drift findings, the strongest first",
        drift,
    ),
    read("/v1/timeline", "a b every?", "One pair over time", |call| {
        call.rows(&Query::Timeline { pair: call.pair(), every: call.choices("every")?.pop() })
    }),
    read(
        "/v1/rejected",
        "top?",
        "The records that could not be read, or the latest of them",
        |call| call.rows(&Query::Rejected(call.parsed("top")?)),
    ),
    read("/v1/watchlist", "", "The watchlist, with matches for each alias", |call| {
        call.rows(&Query::Watchlist)
    }),
    read("/v1/suggest", "top?", "The pairs whose labels would teach most", |call| {
        call.rows(&Query::Suggest { top: call.top()? })
    }),
    read("/v1/labels", "", "The labels and judgements", |call| {
        Ok(json!(call.reader()?.snapshot.lessons))
    }),
    read(
        "/v1/clicks/similar",
        "query top? cosine?",
        "Logged queries that mean what this one does",
        |call| {
            let cosine = call.parsed("cosine")?.unwrap_or(false);
            call.rows(&Query::SimilarQueries {
                query: call.text("query"),
                top: call.top()?,
                cosine,
            })
        },
    ),
    read(
        "/v1/clicks/neighbours",
        "word top? cosine?",
        "Words that mean what this one does",
        |call| {
            let cosine = call.parsed("cosine")?.unwrap_or(false);
            call.rows(&Query::NearWords { word: call.text("word"), top: call.top()?, cosine })
        },
    ),
    read(
        "/v1/clicks/score",
        "left right",
        "How alike two queries are; repeat both for more",
        |call| call.rows(&Query::Scores(call.pairs("left", "right")?)),
    ),
    read("/v1/clicks/aliases", "", "Queries that may be other names for watched things", |call| {
        call.rows(&Query::Aliases)
    }),
    read("/v1/clicks/eval", RECIPE, "Preference accuracy on a fifth of the queries", |call| {
        let reader = call.reader()?;
        Ok(
            json!({"epoch": reader.snapshot.position.epoch, "rows": reader.eval_clicks(recipe(call)?)?}),
        )
    }),
    post(
        "/v1/clicks",
        "Rows of {query, document, clicks}, as JSON Lines or an array",
        "Adds clicks",
        |call| {
            let mut rows = Vec::new();
            read_clicks(call.records()?, &Dialect::default(), |row| {
                rows.push(row);
                Ok(())
            })?;
            store(call, Batch::of_clicks(rows))
        },
    ),
    Route {
        parameters: RECIPE,
        ..post("/v1/clicks/train", "", "Learns word embeddings anew from all clicks", |call| {
            Ok(json!(call.service.engine.reader()?.train(recipe(call)?, |_, _| ())?))
        })
    },
    post(
        "/v1/documents",
        "Documents, as JSON Lines or an array",
        "Adds, edits and deletes documents, and answers once they are stored",
        documents,
    ),
    post("/v1/labels", "Labels or judgements, as JSON Lines or an array", "Teaches", |call| {
        match read_lessons(call.records()?, &Dialect::default())? {
            (_, rejected) if !rejected.is_empty() => Err(Error::Invalid(rejected[0].to_string())),
            (lessons, _) => call.write(Write::Teach(lessons)),
        }
    }),
    post("/v1/watchlist", WATCHLIST, "Watches more", |call| call.write(Write::Watch(call.json()?))),
    post(
        "/v1/refit",
        "",
        "Reclusters and relearns, and answers with the status once that is done",
        |call| {
            call.service.serve(Request::Refit)?;
            call.row(&Query::Status)
        },
    ),
    Route {
        parameters: "id",
        ..post("/v1/drift/{id}/confirm", "", "Marks a finding as real", |call| {
            review(call, Verdict::Confirmed)
        })
    },
    Route {
        parameters: "id",
        ..post("/v1/drift/{id}/dismiss", "", "Marks a finding as false", |call| {
            review(call, Verdict::Dismissed)
        })
    },
    Route {
        method: "DELETE",
        ..post("/v1/watchlist", WATCHLIST, "Watches less", |call| {
            call.write(Write::Unwatch(call.json()?))
        })
    },
    Route {
        method: "DELETE",
        parameters: "a b relation? from? until?",
        ..post("/v1/labels", "", "Removes the labels of a : b", |call| {
            let (from, until) = (call.parsed("from")?, call.parsed("until")?);
            let label = Label {
                from,
                until,
                ..Label::new(call.text("a"), call.text("b"), call.text("relation"))
            };
            call.write(Write::Unteach(Lessons { labels: vec![label], judgements: Vec::new() }))
        })
    },
    Route {
        method: "DELETE",
        parameters: "id",
        ..post("/v1/documents", "", "Erases a document and its history", |call| {
            call.write(Write::Forget(call.text("id")))
        })
    },
    post(super::remote::PATH, "", "", |call| call.service.serve(call.json()?)),
];

fn drift(call: &Call<'_>) -> Result<Value> {
    let filter = DriftFilter {
        since: call.parsed("since")?,
        until: call.parsed("until")?,
        names: call.all("name"),
        groups: call.all("group"),
        kinds: call.choices("kind")?,
        sensitivity: call.parsed("sensitivity")?,
        dismissed: call.parsed("dismissed")?.unwrap_or(false),
    };
    call.rows(&Query::Drift {
        pair: call.pairs("a", "b")?.pop(),
        filter,
        top: call.parsed("top")?.unwrap_or(usize::MAX),
    })
}

fn review(call: &Call<'_>, verdict: Verdict) -> Result<Value> {
    call.service.engine.review(&call.text("id"), verdict)?;
    Ok(json!({"id": call.text("id"), "verdict": verdict}))
}

fn documents(call: &Call<'_>) -> Result<Value> {
    let mut records = Vec::new();
    read_documents(call.records()?, &Dialect::default(), |record| {
        records.push(record);
        Ok(())
    })?;
    store(call, Batch::of(records, Dating::OnArrival))
}

fn recipe(call: &Call<'_>) -> Result<Recipe> {
    let usual = Recipe::default();
    let recipe = Recipe {
        dimensions: call.parsed("dimensions")?.unwrap_or(usual.dimensions),
        passes: call.parsed("passes")?.unwrap_or(usual.passes),
        seed: call.parsed("seed")?.unwrap_or(usual.seed),
    };
    match recipe {
        Recipe { dimensions: 1..=512, passes: 1.., .. } => Ok(recipe),
        _ => Err(Error::Invalid("`dimensions` must be 1 to 512, and `passes` 1 to 255".into())),
    }
}

/// Stores `batch`. It is an error if all its records are rejected.
fn store(call: &Call<'_>, batch: Batch) -> Result<Value> {
    let is_empty = batch.documents.is_empty() && batch.clicks.is_empty();
    let only_error = batch.rejected.first().filter(|_| is_empty).map(ToString::to_string);
    let rejected: Vec<_> = batch
        .rejected
        .iter()
        .map(|record| json!({"line": record.line, "cause": record.cause}))
        .collect();
    let mut receipt = call.write(Write::Documents(batch))?;
    receipt["rejected"] = rejected.into();
    only_error.map_or(Ok(receipt), |cause| Err(Error::Invalid(cause)))
}
