//! Every question that relflow answers, each declared once.
//!
//! A question is a struct of its parameters that implements [`Query`]. The command line builds its
//! command and help from that, and the server its route and OpenAPI schema. To add one, write it
//! under `queries/` and list it in [`QUERIES`].

pub mod briefing;
mod declaration;
mod output;
mod parameters;
pub mod prose;
pub mod queries;
mod query;

pub use declaration::{CommandDeclaration, Declaration, FileInput, FilePlace, Positional, Reply};
pub use output::{Answer, Block, Format, Piece};
pub use parameters::{Parameter, ValueKind, arguments, choices, parameters, typed};
pub use query::{Context, Entry, Query, Question};

use self::queries::{
    clicks, documents, drift, eval, evidence, export, facts, names, path, relations, similarity,
    status,
};

/// Every query, in the order of the command line's help.
pub static QUERIES: &[Entry] = &[
    Entry::of::<facts::FactsQuery>(),
    Entry::of::<path::PathQuery>(),
    Entry::of::<documents::SearchQuery>(),
    Entry::of::<documents::DocumentsQuery>(),
    Entry::of::<documents::DocumentQuery>(),
    Entry::of::<relations::RelationsQuery>(),
    Entry::of::<relations::Starters>(),
    Entry::of::<relations::UnmatchedPhrases>(),
    Entry::of::<similarity::Sim>(),
    Entry::of::<similarity::LikeQuery>(),
    Entry::of::<similarity::Classify>(),
    Entry::of::<similarity::AnalogyQuery>(),
    Entry::of::<similarity::Suggest>(),
    Entry::of::<evidence::Explain>(),
    Entry::of::<evidence::Compare>(),
    Entry::of::<evidence::ClustersQuery>(),
    Entry::of::<names::EntityQuery>(),
    Entry::of::<names::NamesQuery>(),
    Entry::of::<names::Completions>(),
    Entry::of::<names::Merges>(),
    Entry::of::<names::CorrectionsQuery>(),
    Entry::of::<names::WatchlistQuery>(),
    Entry::of::<drift::FindingsQuery>(),
    Entry::of::<drift::Timeline>(),
    Entry::of::<drift::NameTimeline>(),
    Entry::of::<drift::DigestQuery>(),
    Entry::of::<drift::Stories>(),
    Entry::of::<export::ExportQuery>(),
    Entry::of::<facts::GraphQuery>(),
    Entry::of::<status::StatusQuery>(),
    Entry::of::<status::RejectedQuery>(),
    Entry::of::<status::Labels>(),
    Entry::of::<status::Feeds>(),
    Entry::of::<status::WhyNoPairs>(),
    Entry::of::<status::UnseenPairs>(),
    Entry::of::<clicks::Similar>(),
    Entry::of::<clicks::Neighbours>(),
    Entry::of::<clicks::ScoreQuery>(),
    Entry::of::<clicks::Aliases>(),
    Entry::of::<clicks::VectorsQuery>(),
    Entry::of::<eval::EvalFacts>(),
    Entry::of::<eval::EvalRelations>(),
    Entry::of::<eval::Analogies>(),
    Entry::of::<eval::Clicks>(),
    Entry::of::<eval::EvalDrift>(),
];

/// The query with this [name](Declaration::name).
pub fn find(name: &str) -> Option<&'static Entry> {
    QUERIES.iter().find(|entry| entry.declaration.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_name_only_parameters_that_exist_and_are_described() {
        for entry in QUERIES {
            let declaration = &entry.declaration;
            assert!(std::ptr::eq(find(declaration.name).unwrap(), entry), "{}", declaration.name);
            assert!(!entry.summary().is_empty(), "{}", declaration.name);

            let parameters = entry.parameters();
            assert!(
                parameters.iter().all(|parameter| !parameter.help.is_empty()),
                "{}",
                declaration.name
            );
            let positional = declaration.command.iter().flat_map(|c| c.positional.names());
            let exclusive = declaration.exclusive.iter().copied().flatten();
            for name in positional.chain(declaration.command_only).chain(exclusive) {
                assert!(parameters.iter().any(|parameter| parameter.name == *name), "{name}");
            }
        }
    }
}
