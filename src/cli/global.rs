//! The options that every command takes.

use std::path::PathBuf;

use crate::engine::MOST_WORKERS;
use clap::{ArgAction, Args};

#[derive(Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The store's folder [default: .relflow]
    #[arg(long, global = true, env = "RELFLOW_STORE", value_name = "DIR")]
    pub store: Option<PathBuf>,
    /// The most threads for counting, learning and searching [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_WORKERS as i64))]
    pub workers: Option<u16>,
    /// Write JSON Lines instead of tables
    #[arg(long, global = true)]
    pub json: bool,
    /// Tell what the engine does, on standard error; twice for more. RELFLOW_LOG picks modules
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}
