//! The steps that turn the spans of one document into its names and pairs.
//!
//! [`spans`] asks the finder, [`furniture`] leaves the text, and [`repeats`] finds its names again.
//! [`names`] holds what is known so far, which [`tickers`], [`acronyms`], [`short_forms`],
//! [`states`], [`anaphors`] and [`lists`] add to in that order. [`pairs`] reads the result. Every
//! step is linear in the length of the document.

pub mod acronyms;
pub mod anaphors;
pub mod antecedents;
pub mod furniture;
pub mod given;
pub mod lists;
pub mod names;
pub mod pairs;
pub mod repeats;
pub mod short_forms;
pub mod spans;
pub mod states;
pub mod subjects;
pub mod tickers;
mod word_forms;
