//! A running engine with its sources, alerts and chores, each on a thread of its own.

#[cfg(feature = "web")]
mod added_feeds;
mod alert;
mod alerting;
#[cfg(feature = "web")]
mod chat;
mod chores;
mod digests;
mod fact_rule;
mod learning;
mod polling;
mod sinks;
mod source;
mod stories;
mod subscription;
mod tasks;
#[cfg(feature = "web")]
mod webhook;

pub use alert::Alert;
pub use alerting::{AlertRules, Alerting, LikeRule};
pub use digests::Recipient;
pub use fact_rule::FactRule;
pub use sinks::Sink;
pub use source::Source;
#[cfg(feature = "cli")]
pub use stories::Story;
pub use subscription::Subscription;
#[cfg(feature = "web")]
pub use {chat::WebhookFormat, webhook::Webhook};
