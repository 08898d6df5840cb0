//! Every write, each declared once.
//!
//! A write is a method of [`Engine`](crate::Engine), and beside it a struct of its parameters that
//! implements [`Write`]. Its command, route, schema and Python method follow from that struct. To add
//! one, write both in the file of its subject, and put it on that file's list.

pub mod alerts;
pub mod documents;
#[cfg(feature = "web")]
pub mod feeds;
pub mod learning;
pub mod lessons;
pub mod names;
pub mod relations;
pub mod verdicts;
pub mod watchlist;
mod write;

pub use documents::Ingested;
pub use write::{Body, Write, WriteEntry};

/// Every write.
pub fn all() -> impl Iterator<Item = &'static WriteEntry> {
    [
        documents::WRITES,
        #[cfg(feature = "web")]
        feeds::WRITES,
        watchlist::WRITES,
        names::WRITES,
        lessons::WRITES,
        relations::WRITES,
        verdicts::WRITES,
        learning::WRITES,
        alerts::WRITES,
    ]
    .into_iter()
    .flatten()
}

/// The write with this name.
pub fn find(name: &str) -> Option<&'static WriteEntry> {
    all().find(|entry| entry.declaration.name == name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_has_a_name_of_its_own_and_describes_the_parameters_that_it_names() {
        for entry in super::all() {
            let (declaration, parameters) = (&entry.declaration, entry.parameters());
            assert!(
                std::ptr::eq(super::find(declaration.name).unwrap(), entry),
                "{}",
                declaration.name
            );
            assert!(!entry.summary().is_empty(), "{}", declaration.name);
            assert!(
                parameters.iter().all(|parameter| !parameter.help.is_empty()),
                "{}",
                declaration.name
            );
            for name in declaration.command.iter().flat_map(|command| command.positional.names()) {
                assert!(parameters.iter().any(|parameter| parameter.name == *name), "{name}");
            }
        }
    }
}
