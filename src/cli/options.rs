//! The options of the longer commands, and those that several share.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::sources::{Dialect, assignment};
use crate::{DriftFilter, Period, Profile, Time};

#[derive(Args)]
pub struct Names {
    /// The first name
    pub a: String,
    /// The second name
    pub b: String,
}

#[derive(Args, Default)]
pub struct Peers {
    /// Where each process of a cluster listens, the leader first; needs RELFLOW_CLUSTER_SECRET
    #[arg(long, value_name = "H:P,...", value_delimiter = ',', value_parser = host)]
    pub hosts: Vec<String>,
}

#[derive(Args)]
pub struct Top {
    /// How many to show
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = at_least_one())]
    pub top: usize,
}

#[derive(Args)]
pub struct Tuning {
    /// Change a stored setting; `relflow settings` lists them
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub settings: Vec<(String, String)>,
}

#[derive(Args, Default)]
pub struct Lists {
    /// A list of things: CSV with name,aliases[,group,exclude], or one name a line
    #[arg(long, value_name = "FILE")]
    pub entities: Vec<PathBuf>,
    /// A list of ordered pairs: CSV with a,b
    #[arg(long, value_name = "FILE")]
    pub pairs: Vec<PathBuf>,
    /// Discovery, which pairs capitalised names that nobody listed
    #[arg(long)]
    pub discover: bool,
}

#[derive(Args)]
pub struct Ingest {
    /// JSON Lines, JSON, CSV, TSV, text or HTML, plain or compressed; folders; - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub lists: Lists,
    /// The features and metric of a new store
    #[arg(long)]
    pub profile: Option<Profile>,
    /// Add a sentence encoder's view of the text: a Hugging Face name, a folder, or `none`
    #[arg(long, value_name = "MODEL")]
    pub encoder: Option<String>,
    /// The time of records that have none
    #[arg(long, value_name = "DATE")]
    pub time: Option<Time>,
    /// Only assign new patterns to clusters, even if a refit is due
    #[arg(long)]
    pub no_refit: bool,
    #[command(flatten)]
    pub dialect: Dialect,
    #[command(flatten)]
    pub tuning: Tuning,
    #[command(flatten)]
    pub peers: Peers,
}

#[derive(Args)]
pub struct Label {
    /// A table of a,b,relation or a,b,c,d,similar; or a pair and its relation
    #[arg(required_unless_present = "suggest", num_args = 1..=3, value_name = "FILE | A B RELATION")]
    pub words: Vec<String>,
    /// Only list the pairs whose labels would teach most
    #[arg(long, conflicts_with_all = ["words", "remove"])]
    pub suggest: bool,
    /// How many to suggest [default: 10]
    #[arg(long, value_name = "K", requires = "suggest", value_parser = at_least_one())]
    pub top: Option<usize>,
    /// Remove these labels; with A B alone, all of that pair's
    #[arg(long)]
    pub remove: bool,
    /// When the relation began
    #[arg(long, value_name = "DATE")]
    pub from: Option<Time>,
    /// When the relation ended
    #[arg(long, value_name = "DATE")]
    pub until: Option<Time>,
    /// Store the labels without learning from them yet
    #[arg(long)]
    pub no_refit: bool,
    #[command(flatten)]
    pub dialect: Dialect,
}

#[derive(Subcommand)]
pub enum Watch {
    /// Watch more; this applies to stored documents too
    #[command(
        after_help = "Examples:\n  relflow watch add Google YouTube\n  relflow watch add Russia --alias Russian --group country"
    )]
    Add {
        #[command(flatten)]
        what: Watched,
        /// Another name for the one thing added
        #[arg(long, value_name = "NAME", requires = "names")]
        alias: Vec<String>,
        /// A phrase in which that thing's name means something else
        #[arg(long, value_name = "PHRASE", requires = "names")]
        exclude: Vec<String>,
        /// The group of the things added
        #[arg(long, requires = "names")]
        group: Option<String>,
    },
    /// Stop watching names, aliases, pairs or discovered names
    #[command(after_help = "Example:\n  relflow watch remove Google")]
    Remove(Watched),
    /// The watchlist, with matches for each alias
    #[command(after_help = "Example:\n  relflow watch list --json")]
    List,
}

#[derive(Args)]
#[command(arg_required_else_help = true)]
pub struct Watched {
    /// Names
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// One ordered pair
    #[arg(long, num_args = 2, value_names = ["A", "B"])]
    pub pair: Vec<String>,
    #[command(flatten)]
    pub lists: Lists,
    #[command(flatten)]
    pub dialect: Dialect,
}

#[derive(Args)]
#[command(disable_help_subcommand = true)]
pub struct Drift {
    #[command(subcommand)]
    pub review: Option<Review>,
    /// Only this pair
    #[arg(num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    pub pair: Vec<String>,
    #[command(flatten)]
    pub filter: DriftFilter,
    /// How many to show [default: 10, or all with --json]
    #[arg(long, value_name = "K", value_parser = at_least_one())]
    pub top: Option<usize>,
}

#[derive(Subcommand)]
pub enum Review {
    /// Mark a finding as real
    #[command(after_help = "Example:\n  relflow drift confirm 3fa2c81b09de")]
    Confirm {
        /// The finding's id
        id: String,
    },
    /// Mark a finding as false, which hides it
    #[command(after_help = "Example:\n  relflow drift dismiss 3fa2c81b09de")]
    Dismiss {
        /// The finding's id
        id: String,
    },
}

pub fn address(text: &str) -> Result<std::net::SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1).parse().map_err(|_| "write it like 127.0.0.1:7474")
}

fn host(text: &str) -> Result<String, &'static str> {
    let is_port = |port: &str| port.parse::<std::num::NonZeroU16>().is_ok();
    match text.trim().rsplit_once(':') {
        Some((name, port)) if !name.is_empty() && is_port(port) => Ok(text.trim().into()),
        _ => Err("write each like 10.0.0.2:7475 or beta:7475"),
    }
}

pub fn at_least_one() -> clap::builder::RangedU64ValueParser<usize> {
    (1..).into()
}

pub fn period(text: &str) -> crate::Result<Period> {
    let (since, at) = text
        .split_once("..")
        .ok_or_else(|| crate::Error::Invalid("write it as 2020..2022-06-30".into()))?;
    let [since, at] = [since, at].map(|end| (!end.is_empty()).then(|| end.parse()).transpose());
    Ok(Period::new(since?, at?))
}

/// Names that were given two at a time.
pub fn paired(names: &[String]) -> impl Iterator<Item = (String, String)> {
    names.chunks_exact(2).map(|two| (two[0].clone(), two[1].clone()))
}
