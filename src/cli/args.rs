//! The command line's commands and their help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::clicks::Clicks;
use super::eval::Eval;
use super::options::{Drift, Ingest, Label, Names, Peers, Top, Tuning, Watch, address, period};
use crate::query::Export;
use crate::sources::{Dialect, assignment};
use crate::{DriftFilter, Every, Period, Time};

const LISTEN: &str = "127.0.0.1:7474";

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
    #[command(after_help = "Examples:\n  relflow demo\n  relflow demo --serve")]
    Demo {
        /// Then serve the web console on it, until stopped
        #[arg(long)]
        serve: bool,
        /// Where to serve it
        #[arg(long, value_name = "ADDR", requires = "serve", default_value = LISTEN, value_parser = address)]
        listen: std::net::SocketAddr,
    },
    /// Write a starter definition for `run`
    #[command(after_help = "Example:\n  relflow init && relflow run relflow.toml")]
    Init {
        /// The definition; a folder `inbox` is made beside it
        #[arg(value_name = "FILE.toml", default_value = "relflow.toml")]
        file: PathBuf,
    },
    /// Write the completions for a shell
    #[command(after_help = "Examples:\n  source <(relflow completions bash)\n  \
        relflow completions fish > ~/.config/fish/completions/relflow.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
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
    #[command(after_help = "Example:\n  relflow refit --set theta=0.85")]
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
    #[command(after_help = "Example:\n  relflow clusters --top 20")]
    Clusters {
        /// Show this cluster alone, in more detail
        number: Option<u32>,
        #[command(flatten)]
        top: Top,
    },
    /// A name's counterparts and their relations
    #[command(after_help = "Example:\n  relflow entity Google")]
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
    #[command(after_help = "Example:\n  relflow export counts > counts.csv")]
    Export {
        /// What to write
        what: Export,
    },
    /// How much the store holds
    #[command(after_help = "Example:\n  relflow status --json")]
    Status,
    /// The records that could not be read
    #[command(after_help = "Example:\n  relflow rejected --json")]
    Rejected,
    /// Show or change the stored settings
    #[command(after_help = "Example:\n  relflow settings theta=0.85 auto_refit=false")]
    Settings {
        /// Settings to change
        #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
        changes: Vec<(String, String)>,
    },
    /// Erase a document and its history
    #[command(after_help = "Example:\n  relflow forget 17")]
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
    /// Serve the web console and the HTTP API until stopped
    #[command(
        after_help = "Example:\n  relflow serve &\n  curl 'localhost:7474/v1/like?a=Google&b=YouTube'"
    )]
    Serve {
        /// Where to listen; any address but loopback needs RELFLOW_TOKEN
        #[arg(long, value_name = "ADDR", default_value = LISTEN, value_parser = address)]
        listen: std::net::SocketAddr,
    },
    /// Copy the store to a new folder, even while it runs
    #[command(after_help = "Example:\n  relflow backup copies/monday")]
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
        #[arg(long, value_name = "I")]
        process: usize,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    fn lacking(command: &clap::Command) -> Vec<String> {
        let own = !command.has_subcommands() && command.get_after_help().is_none();
        let below = command.get_subcommands().flat_map(lacking);
        below.chain(own.then(|| command.get_name().into())).collect()
    }

    #[test]
    fn every_command_has_an_example() {
        super::Cli::command().debug_assert();
        assert_eq!(lacking(&super::Cli::command()), [""; 0]);
    }
}
