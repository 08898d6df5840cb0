//! Neural models, which run outside the dataflow.

pub mod encoder;
