//! The commands that read files or run, and their help. The others follow from queries and writes.

use std::net::SocketAddr;
use std::path::PathBuf;

use crate::catalog::queries::assignment;
use clap::Subcommand;

use super::clicks::ClicksCommand;

use super::fetch::FetchArguments;
use super::flags::{HostFlags, SettingFlags, address};
use super::ingest::IngestArguments;
use super::names::NamesCommand;
use super::teach::LabelArguments;
use super::watch::WatchCommand;

const LISTEN: &str = "127.0.0.1:7474";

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
        listen: SocketAddr,
    },
    /// Write a starter definition for `run`
    #[command(after_help = "Example:\n  relflow init && relflow run relflow.toml")]
    Init {
        /// The definition; a folder `inbox` is made beside it
        #[arg(value_name = "FILE.toml", default_value = "relflow.toml")]
        file: PathBuf,
        /// Follow the feeds in this list, as feed readers export it; FILE.opml alone does the same
        #[arg(long, value_name = "FILE.opml")]
        opml: Option<PathBuf>,
    },
    /// Write the completions for a shell
    #[command(after_help = "Examples:\n  source <(relflow completions bash)\n  \
        relflow completions fish > ~/.config/fish/completions/relflow.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual page, or one for each command into a folder
    #[command(
        after_help = "Examples:\n  relflow man | man -l -\n  relflow man ~/.local/share/man/man1"
    )]
    Man {
        /// The folder
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Add, edit and delete documents
    #[command(
        after_help = "Examples:\n  relflow ingest news.jsonl.gz --entities watchlist.csv\n  relflow ingest articles/ --discover"
    )]
    Ingest(IngestArguments),
    /// Teach relations, by example pairs, by phrases, or from the built-in starters
    #[command(
        after_help = "Examples:\n  relflow label --starter business\n  relflow label --phrase 'X agreed to buy Y' acquirer\n  relflow label labels.csv\n  relflow label Google YouTube acquirer\n  relflow label --remove Google YouTube\n  relflow label --suggest"
    )]
    Label(LabelArguments),
    /// Recluster, and relearn the metric and the taught relations now
    #[command(after_help = "Example:\n  relflow refit --set theta=0.85")]
    Refit {
        #[command(flatten)]
        settings: SettingFlags,
    },
    /// Learn what words mean from search clicks
    #[command(subcommand)]
    Clicks(ClicksCommand),
    #[command(subcommand)]
    Names(NamesCommand),
    /// Show or change the watchlist
    #[command(subcommand)]
    Watch(WatchCommand),
    /// Show or change the stored settings
    #[command(after_help = "Example:\n  relflow settings theta=0.85 auto_refit=false")]
    Settings {
        /// Settings to change
        #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
        changes: Vec<(String, String)>,
    },
    /// Search the web once for snippets that name A and B, and store them
    #[command(after_help = "Example:\n  relflow fetch Google YouTube --contact you@example.org")]
    Fetch(FetchArguments),
    /// Serve the web console and the HTTP API until stopped
    #[command(
        after_help = "Example:\n  relflow serve &\n  curl 'localhost:7474/v1/like?a=Google&b=YouTube'"
    )]
    Serve {
        /// Where to listen; any address but loopback needs RELFLOW_TOKEN
        #[arg(long, value_name = "ADDR", default_value = LISTEN, value_parser = address)]
        listen: SocketAddr,
    },
    /// Serve an agent by the Model Context Protocol, on standard input and output
    #[command(after_help = "Example, as an agent's command:\n  relflow --store /data/news mcp")]
    Mcp {
        /// Let it add documents and labels, which are marked as an agent's
        #[arg(long)]
        write: bool,
    },
    /// Copy the store to a new folder, even while it runs
    #[command(after_help = "Example:\n  relflow backup copies/monday")]
    Backup {
        /// The folder, which is a store afterwards
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Read the whole store, and say whether any of it is damaged
    #[command(after_help = "Example:\n  relflow check")]
    Check,
    /// Run a definition until it is stopped
    #[command(after_help = "Example:\n  tail -f news.jsonl | relflow run dataflows/stdin.toml")]
    Run {
        /// The definition
        #[arg(value_name = "FILE.toml")]
        definition: PathBuf,
        #[command(flatten)]
        peers: HostFlags,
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
        peers: HostFlags,
        /// This process's place in --hosts, where the leader's is 0
        #[arg(long, value_name = "I")]
        process: usize,
    },
}
