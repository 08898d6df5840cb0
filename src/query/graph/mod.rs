//! Facts as a graph, in the formats of other tools.

mod edge;
mod graphml;
mod tables;
mod turtle;
mod write;

pub use edge::Edge;
pub use tables::csv_record;
pub use write::GraphFormat;
