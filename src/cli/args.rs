//! The command line's grammar and help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::clicks::Clicks;
use super::eval::Eval;
use crate::query::Export;
use crate::sources::{Dialect, assignment};
use crate::{DriftFilter, Every, Period, Profile, Time};

/// Tracks how named things relate as text changes.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "New here? Run `relflow demo`.\n\
    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some records were rejected."
)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The store's folder [default: .relflow]
    #[arg(long, global = true, env = "RELFLOW_STORE", value_name = "DIR")]
    pub store: Option<PathBuf>,
    /// Worker threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=crate::engine::MOST_WORKERS as i64))]
    pub workers: Option<u16>,
    /// Write JSON Lines instead of tables
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the built-in sample and show what relflow is for
    Demo,
    /// Add, edit and delete documents
    #[command(
        after_help = "Examples:\n  relflow ingest news.jsonl.gz --entities watchlist.csv\n  relflow ingest articles/ --discover"
    )]
    Ingest(Ingest),
    /// Teach relations, from a file or one pair at a time
    #[command(
        after_help = "Examples:\n  relflow label labels.csv\n  relflow label Google YouTube acquirer\n  relflow label --remove Google YouTube\n  relflow label --suggest"
    )]
    Label(Label),
    /// Recluster and relearn the metric now
    Refit {
        #[command(flatten)]
        tuning: Tuning,
    },
    /// How alike are the relations of A : B and C : D?
    #[command(after_help = "Example:\n  relflow sim Google YouTube Microsoft GitHub")]
    Sim {
        #[command(flatten)]
        pair: Names,
        /// The second pair's first name
        c: String,
        /// The second pair's second name
        d: String,
        #[command(flatten)]
        period: Period,
    },
    /// Which pairs relate as A : B does?
    #[command(
        after_help = "Example:\n  relflow like Google YouTube --also Facebook Instagram --top 20"
    )]
    Like {
        #[command(flatten)]
        pair: Names,
        /// Another example of the relation
        #[arg(long, num_args = 2, value_names = ["C", "D"])]
        also: Vec<String>,
        #[command(flatten)]
        top: Top,
        #[command(flatten)]
        period: Period,
    },
    /// Which labelled relation does A : B have?
    #[command(
        after_help = "Examples:\n  relflow classify Google YouTube\n  relflow classify --from pairs.csv --json"
    )]
    Classify {
        /// The pair
        #[arg(num_args = 2, value_names = ["A", "B"], required_unless_present = "from", conflicts_with = "from", action = clap::ArgAction::Set)]
        pair: Vec<String>,
        /// A table of pairs, with columns a and b
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        #[command(flatten)]
        dialect: Dialect,
        #[command(flatten)]
        period: Period,
    },
    /// A is to B as C is to what?
    #[command(after_help = "Example:\n  relflow analogy Google YouTube Microsoft")]
    Analogy {
        #[command(flatten)]
        pair: Names,
        /// The name whose counterpart is wanted
        c: String,
        #[command(flatten)]
        top: Top,
        #[command(flatten)]
        period: Period,
    },
    /// The patterns and sentences behind A : B
    #[command(
        after_help = "Examples:\n  relflow explain Google YouTube\n  relflow explain T-Mobile Sprint --compare 2020-04-01"
    )]
    Explain {
        /// Compare what was said before this date with what was said from then on
        #[arg(long, value_name = "DATE")]
        compare: Option<Time>,
        /// Compare with this other period; either end may be left out
        #[arg(long, value_name = "SINCE..AT", value_parser = period, conflicts_with = "compare")]
        versus: Option<Period>,
        #[command(flatten)]
        pair: Names,
        #[command(flatten)]
        top: Top,
        #[command(flatten)]
        period: Period,
    },
    /// The relations found, as clusters of patterns
    Clusters {
        /// Show this cluster alone, in more detail
        number: Option<u32>,
        #[command(flatten)]
        top: Top,
    },
    /// A name's counterparts and their relations
    Entity {
        /// The name, or an alias of it
        name: String,
        #[command(flatten)]
        top: Top,
    },
    /// Whose relation changed, when, and from what to what
    #[command(
        after_help = "Examples:\n  relflow drift --kind changed --since 2022\n  relflow drift Russia Ukraine\n  relflow drift dismiss 3fa2c81b09de"
    )]
    Drift(Drift),
    /// One pair over time: volume, relations and changes
    #[command(after_help = "Example:\n  relflow timeline Russia Ukraine --every year")]
    Timeline {
        #[command(flatten)]
        pair: Names,
        /// The length of a step [default: one that suits the evidence]
        #[arg(long, value_name = "STEP")]
        every: Option<Every>,
        /// Write CSV instead of a chart
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// A Markdown briefing on drift, by pair
    #[command(
        after_help = "Example:\n  relflow digest --since 2024-01-01 --kind changed,surge > briefing.md"
    )]
    Digest {
        #[command(flatten)]
        filter: DriftFilter,
    },
    /// Measure relflow on your own labelled files
    #[command(subcommand)]
    Eval(Eval),
    /// Learn what words mean from search clicks
    #[command(subcommand)]
    Clicks(Clicks),
    /// Show or change the watchlist
    #[command(subcommand)]
    Watch(Watch),
    /// Write out what the store holds, as CSV; documents as JSON Lines
    Export {
        /// What to write
        what: Export,
    },
    /// How much the store holds
    Status,
    /// The records that could not be read
    Rejected,
    /// Show or change the stored settings
    #[command(after_help = "Example:\n  relflow settings theta=0.85 auto_refit=false")]
    Settings {
        /// Settings to change
        #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
        changes: Vec<(String, String)>,
    },
    /// Erase a document and its history
    Forget {
        /// The document's id
        id: String,
    },
    /// Search the web once for snippets that name A and B, and store them
    #[command(after_help = "Example:\n  relflow fetch Google YouTube --contact you@example.org")]
    Fetch {
        #[command(flatten)]
        pair: Names,
        #[command(flatten)]
        search: crate::sources::web::Search,
        /// Your e-mail or web address, which the service is told
        #[arg(long, env = "RELFLOW_CONTACT", hide_env_values = true)]
        contact: Option<String>,
    },
    /// Answer over HTTP until stopped
    #[command(
        after_help = "Example:\n  relflow serve &\n  curl 'localhost:7474/v1/like?a=Google&b=YouTube'"
    )]
    Serve {
        /// Where to listen; any address but loopback needs RELFLOW_TOKEN
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7474", value_parser = address)]
        listen: std::net::SocketAddr,
    },
    /// Copy the store to a new folder, even while it runs
    Backup {
        /// The folder, which is a store afterwards
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Run a definition until it is stopped
    #[command(after_help = "Example:\n  tail -f news.jsonl | relflow run dataflows/stdin.toml")]
    Run {
        /// The definition
        #[arg(value_name = "FILE.toml")]
        definition: PathBuf,
        #[command(flatten)]
        peers: Peers,
    },
    /// Count for an `ingest` or `run` in another process
    #[command(
        mut_arg("hosts", |hosts| hosts.required(true)),
        after_help = "Example, with the same RELFLOW_CLUSTER_SECRET on both machines:\n  \
        relflow ingest news.jsonl --hosts alpha:7475,beta:7475   # on alpha\n  \
        relflow worker --hosts alpha:7475,beta:7475 --process 1  # on beta"
    )]
    Worker {
        #[command(flatten)]
        peers: Peers,
        /// This process's place in --hosts, where the leader's is 0
        #[arg(long, value_name = "I", value_parser = at_least_one())]
        process: usize,
    },
}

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
    /// Watch these things: CSV with name,aliases[,group,exclude], or one name a line
    #[arg(long, value_name = "FILE")]
    pub entities: Vec<PathBuf>,
    /// Watch these ordered pairs: CSV with a,b
    #[arg(long, value_name = "FILE")]
    pub pairs: Vec<PathBuf>,
    /// Pair capitalised names that nobody listed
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
    Remove(Watched),
    /// The watchlist, with matches for each alias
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
    Confirm {
        /// The finding's id
        id: String,
    },
    /// Mark a finding as false, which hides it
    Dismiss {
        /// The finding's id
        id: String,
    },
}

fn address(text: &str) -> Result<std::net::SocketAddr, &'static str> {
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

fn period(text: &str) -> crate::Result<Period> {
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
