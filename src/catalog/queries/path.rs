//! How two names are connected.

use relflow_core::time::Time;
use relflow_facts::FactStatus;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::OnePair;
use super::facts::show_facts;
use crate::catalog::prose::{count, score};
use crate::catalog::{Answer, Block, Context, Declaration, Format, Query};
use crate::error::Result;
use crate::query::{Chain, FactFilter, USUAL_SENTENCES};
use crate::view::Period;

/// How many chains are shown unless the user says.
const USUAL_CHAINS: usize = 5;

/// How are A and B connected? The best chains of facts between them
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PathQuery {
    /// The two ends.
    #[serde(flatten)]
    pub ends: OnePair,
    /// Only through facts of this relation
    #[serde(default)]
    pub relation: Vec<String>,
    /// Only through facts of this status [default: asserted, planned and ended]
    #[serde(default)]
    pub status: Vec<FactStatus>,
    /// The facts as they stood at the end of this day, by what had been said until then
    pub at: Option<Time>,
    /// Only through facts that held in the world on this day, by all that is known
    #[schemars(title = "DATE")]
    pub on: Option<Time>,
    /// How many to show [default: 5]
    #[schemars(title = "K", range(min = 1))]
    pub top: Option<usize>,
}

impl Query for PathQuery {
    type Row = Chain;

    const DECLARATION: Declaration = Declaration::named("path").at("/v1/path").command(
        &["path"],
        &["a", "b"],
        &["relflow path \"Larry Page\" YouTube", "relflow path Google Motorola --at 2013-01-01"],
    );

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let filter = FactFilter {
            relations: self.relation.clone(),
            statuses: self.status.clone(),
            on: self.on,
            ..FactFilter::default()
        };
        let sentences = if answer.format() == Format::Json { USUAL_SENTENCES } else { 1 };
        let reader = context.reader.during(Period::new(None, self.at));
        let (a, b) = self.ends.names();
        let chains = reader.path(a, b, &filter, self.top.unwrap_or(USUAL_CHAINS), sentences)?;
        answer.give(&chains, |chains| {
            let show = |(number, chain): (usize, &Chain)| {
                let title = format!(
                    "{number}. {}, {} sure",
                    count(chain.facts.len(), "step"),
                    score(chain.confidence)
                );
                [Block::GAP, Block::Text(title), show_facts(&chain.facts)]
            };
            let none = Block::Text("No chain of up to four facts connects them.".into());
            (1..)
                .zip(chains)
                .flat_map(show)
                .skip(1)
                .chain(chains.is_empty().then_some(none))
                .collect::<Vec<_>>()
        })
    }
}
