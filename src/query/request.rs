//! Questions and answers as data, so that every face asks the same way.

use serde::{Deserialize, Serialize};

use super::{
    Alias, Analogy, Bucket, Classification, Cluster, Counterpart, DriftFilter, Explanation,
    Findings, NearWord, Neighbour, Reader, Scored, SimilarQuery, Similarity, Status, Suggestion,
    Watched,
};
use crate::store::Rejected;
use crate::{Every, Period, Result};

/// Two names, in order.
pub type Pair = (String, String);

/// A question. Each has a method of [`Reader`] that says what it means.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    Sim {
        pairs: [Pair; 2],
        period: Period,
    },
    Like {
        examples: Vec<Pair>,
        top: usize,
        period: Period,
    },
    Classify {
        pairs: Vec<Pair>,
        period: Period,
    },
    Analogy {
        example: Pair,
        c: String,
        top: usize,
        period: Period,
    },
    Explain {
        pair: Pair,
        top: usize,
        period: Period,
    },
    Clusters {
        number: Option<u32>,
        top: usize,
    },
    Entity {
        name: String,
        top: usize,
    },
    Compare {
        pair: Pair,
        top: usize,
        periods: [Period; 2],
    },
    Drift {
        pair: Option<Pair>,
        filter: DriftFilter,
        top: usize,
    },
    Timeline {
        pair: Pair,
        every: Option<Every>,
    },
    Suggest {
        top: usize,
    },
    SimilarQueries {
        query: String,
        top: usize,
        cosine: bool,
    },
    NearWords {
        word: String,
        top: usize,
        cosine: bool,
    },
    Scores(Vec<Pair>),
    Aliases,
    WhyNoPairs,
    Unseen(Vec<Pair>),
    Watchlist,
    Status,
    /// All, or so many of the latest.
    Rejected(Option<u32>),
}

/// The rows that answer a [`Query`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "rows")]
pub enum Answer {
    Sim(Vec<Similarity>),
    Like(Vec<Neighbour>),
    Classify(Vec<Classification>),
    Analogy(Vec<Analogy>),
    Explain(Vec<Explanation>),
    Clusters(Vec<Cluster>),
    Entity(Vec<Counterpart>),
    Drift(Box<Findings>),
    Timeline(Vec<Bucket>),
    Suggest(Vec<Suggestion>),
    SimilarQueries(Vec<SimilarQuery>),
    NearWords(Vec<NearWord>),
    Scores(Vec<Scored>),
    Aliases(Vec<Alias>),
    Notes(Vec<String>),
    Watchlist(Vec<Watched>),
    Status(Vec<Status>),
    Rejected(Vec<Rejected>),
}

impl Answer {
    /// The notes that it consists of, if it does.
    pub fn notes(self) -> Vec<String> {
        if let Self::Notes(notes) = self { notes } else { Vec::new() }
    }

    /// The rows as JSON.
    pub fn rows(&self) -> Vec<serde_json::Value> {
        if let Self::Drift(findings) = self {
            let reports = findings.reports.iter().map(|report| serde_json::json!(report));
            return reports
                .chain(findings.thin.iter().map(|thin| serde_json::json!(thin)))
                .collect();
        }
        let rows = serde_json::to_value(self).map(|mut answer| answer["rows"].take());
        rows.and_then(serde_json::from_value).unwrap_or_default()
    }
}

fn names((a, b): &Pair) -> (&str, &str) {
    (a, b)
}

impl Reader {
    pub(crate) fn answer(&self, query: &Query) -> Result<Answer> {
        Ok(match query {
            Query::Sim { pairs: [one, other], period } => {
                Answer::Sim(vec![self.during(*period).sim(names(one), names(other))?])
            }
            Query::Like { examples, top, period } => Answer::Like(
                self.during(*period).like(&examples.iter().map(names).collect::<Vec<_>>(), *top)?,
            ),
            Query::Classify { pairs, period } => {
                let reader = self.during(*period);
                // Looking for a misspelt name reads every name, which a long list cannot afford.
                let rows =
                    pairs.iter().map(|(a, b)| reader.classification(a, b, pairs.len() <= 20));
                Answer::Classify(rows.collect::<Result<_>>()?)
            }
            Query::Analogy { example, c, top, period } => {
                Answer::Analogy(self.during(*period).analogy(names(example), c, *top)?)
            }
            Query::Explain { pair: (a, b), top, period } => {
                Answer::Explain(vec![self.during(*period).explain(a, b, *top)?])
            }
            Query::Clusters { number: Some(number), top } => {
                Answer::Clusters(vec![self.cluster(*number, *top)?])
            }
            Query::Clusters { number: None, top } => Answer::Clusters(self.clusters(*top)),
            Query::Entity { name, top } => Answer::Entity(self.entity(name, *top)?),
            Query::Compare { pair: (a, b), top, periods } => {
                Answer::Explain(self.compare(a, b, *periods, *top)?.into())
            }
            Query::Drift { pair, filter, top } => {
                Answer::Drift(self.findings(pair.as_ref(), filter, *top)?.into())
            }
            Query::Timeline { pair: (a, b), every } => {
                Answer::Timeline(self.timeline(a, b, *every)?)
            }
            Query::Suggest { top } => Answer::Suggest(self.suggest(*top)?),
            Query::SimilarQueries { query, top, cosine } => {
                Answer::SimilarQueries(self.similar_queries(query, *top, *cosine)?)
            }
            Query::NearWords { word, top, cosine } => {
                Answer::NearWords(self.near_words(word, *top, *cosine)?)
            }
            Query::Scores(pairs) => Answer::Scores(self.score_queries(pairs)?),
            Query::Aliases => Answer::Aliases(self.aliases()?),
            Query::WhyNoPairs => Answer::Notes(
                (self.snapshot.count_snippets() == 0)
                    .then(|| self.why_no_pairs())
                    .into_iter()
                    .collect::<Result<_>>()?,
            ),
            Query::Unseen(pairs) => Answer::Notes(self.unseen(pairs).into_iter().collect()),
            Query::Watchlist => Answer::Watchlist(self.watched()?),
            Query::Status => Answer::Status(vec![self.status()?]),
            Query::Rejected(latest) => Answer::Rejected(self.log().rejected(*latest)?),
        })
    }
}
