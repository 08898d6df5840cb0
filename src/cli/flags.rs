//! The flags that several commands share, and the parsers of their values.

use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::path::PathBuf;

use crate::catalog::choices;
use crate::catalog::queries::assignment;
use crate::sources::Dialect;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use relflow_core::time::DateOrder;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

#[derive(Args)]
pub struct PairArguments {
    /// The first name
    pub a: String,
    /// The second name
    pub b: String,
}

#[derive(Args)]
pub struct HostFlags {
    /// Where each process listens, the leader first; needs RELFLOW_CLUSTER_SECRET
    #[arg(long, value_name = "H:P,...", value_delimiter = ',', value_parser = host)]
    pub hosts: Vec<String>,
}

#[derive(Args)]
pub struct SettingFlags {
    /// Change a stored setting; `relflow settings` lists them
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub changes: Vec<(String, String)>,
}

#[derive(Args, Default)]
pub struct ListFlags {
    /// A list of things: CSV with name,aliases[,group,exclude,type], or one name a line
    #[arg(long, value_name = "FILE")]
    pub entities: Vec<PathBuf>,
    /// A list of ordered pairs: CSV with a,b
    #[arg(long, value_name = "FILE")]
    pub pairs: Vec<PathBuf>,
    /// Discovery, which finds and pairs names that nobody listed
    #[arg(long)]
    pub discover: bool,
}

#[derive(Args)]
pub struct DialectFlags {
    /// Read a field from a column with another name, as in --field text=body
    #[arg(long = "field", value_name = "FIELD=COLUMN", value_parser = assignment)]
    fields: Vec<(String, String)>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = choice::<DateOrder>())]
    dates: Option<DateOrder>,
}

impl DialectFlags {
    pub fn dialect(&self) -> Dialect {
        Dialect { fields: self.fields.clone(), dates: self.dates, ids: None, has_flags: true }
    }
}

/// Parses a variant of the library's enum `T`, whose schema gives the words and their help.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: JsonSchema + DeserializeOwned + Clone + Send + Sync + 'static,
{
    let words = choices::<T>().into_iter().map(|(word, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1).parse().map_err(|_| "write it like 127.0.0.1:7474")
}

fn host(text: &str) -> Result<String, &'static str> {
    match text.trim().rsplit_once(':') {
        Some((name, port)) if !name.is_empty() && port.parse::<NonZeroU16>().is_ok() => {
            Ok(text.trim().into())
        }
        _ => Err("write each like 10.0.0.2:7475 or beta:7475"),
    }
}

pub fn at_least_one() -> RangedU64ValueParser<usize> {
    (1..).into()
}
