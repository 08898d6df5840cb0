//! The steps that turn the spans of one document into its names and pairs.
//!
//! [`spans`] asks the finder, and [`repeats`] finds its names again. [`names`] holds what is known
//! so far, which [`acronyms`], [`short_forms`], [`pronouns`] and [`lists`] add to in that order.
//! [`pairs`] reads the result. Every step is linear in the length of the document.

pub mod acronyms;
pub mod candidates;
pub mod given;
pub mod lists;
pub mod names;
pub mod pairs;
pub mod pronouns;
pub mod repeats;
pub mod short_forms;
pub mod spans;
pub mod subjects;
