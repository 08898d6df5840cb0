//! Learns the finder's model. The same input gives the same model.
//!
//! `examples/train.rs` reads the input and writes the result; docs/finder.md has the commands.

mod clusters;
mod example;
mod grammar;
mod labels;
mod perceptron;
mod phrases;
mod recase;
mod recipe;
mod statistics;

pub use grammar::GrammarError;
pub use labels::Labelled;
pub use recipe::train;
