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

pub use declaration::{Command, Declaration, FileInput, FilePlace, Positional, Reply};
pub use output::{Answer, Block, Format, Piece};
pub use parameters::{Parameter, ValueKind, arguments, choices, parameters, typed};
pub use query::{Context, Entry, Query, Question};

use self::queries::{clicks, drift, eval, evidence, export, facts, names, similarity, status};

/// Every query, in the order of the command line's help.
pub static QUERIES: &[Entry] = &[
    Entry::of::<facts::Facts>(),
    Entry::of::<facts::Relations>(),
    Entry::of::<facts::Starters>(),
    Entry::of::<similarity::Sim>(),
    Entry::of::<similarity::Like>(),
    Entry::of::<similarity::Classify>(),
    Entry::of::<similarity::Analogy>(),
    Entry::of::<similarity::Suggest>(),
    Entry::of::<evidence::Explain>(),
    Entry::of::<evidence::Compare>(),
    Entry::of::<evidence::Clusters>(),
    Entry::of::<names::Entity>(),
    Entry::of::<names::Names>(),
    Entry::of::<names::Completions>(),
    Entry::of::<names::Merges>(),
    Entry::of::<names::Corrections>(),
    Entry::of::<names::Watchlist>(),
    Entry::of::<drift::Findings>(),
    Entry::of::<drift::Timeline>(),
    Entry::of::<drift::NameTimeline>(),
    Entry::of::<drift::Digest>(),
    Entry::of::<drift::Stories>(),
    Entry::of::<export::Export>(),
    Entry::of::<facts::Graph>(),
    Entry::of::<status::Status>(),
    Entry::of::<status::Rejected>(),
    Entry::of::<status::Labels>(),
    Entry::of::<status::Feeds>(),
    Entry::of::<status::WhyNoPairs>(),
    Entry::of::<status::UnseenPairs>(),
    Entry::of::<clicks::Similar>(),
    Entry::of::<clicks::Neighbours>(),
    Entry::of::<clicks::Score>(),
    Entry::of::<clicks::Aliases>(),
    Entry::of::<clicks::Vectors>(),
    Entry::of::<eval::Facts>(),
    Entry::of::<eval::Relations>(),
    Entry::of::<eval::Analogies>(),
    Entry::of::<eval::Clicks>(),
    Entry::of::<eval::Drift>(),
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

            let own = entry.parameters();
            assert!(own.iter().all(|parameter| !parameter.help.is_empty()), "{}", declaration.name);
            let positional = declaration.command.iter().flat_map(|c| c.positional.names());
            let exclusive = declaration.exclusive.iter().copied().flatten();
            for name in positional.chain(declaration.command_only).chain(exclusive) {
                assert!(own.iter().any(|parameter| parameter.name == *name), "{name}");
            }
        }
    }
}
