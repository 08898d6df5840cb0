//! `fetch`.

use crate::catalog::prose::count;
use clap::Args;

use crate::error::{Invalid, Result};
use crate::platform::Stop;
use crate::records::{Batch, Dating};
use crate::sources::web::{Address, Search, SearchService, Web, WebOptions};
use relflow_text::{Matcher, check_pair};

use super::flags::{PairArguments, choice};
use super::session::Session;

#[derive(Args)]
pub struct FetchArguments {
    #[command(flatten)]
    pair: PairArguments,
    /// The search service
    #[arg(long, default_value = "mediawiki", value_parser = choice::<SearchService>())]
    service: SearchService,
    /// Its address: a wiki's api.php, a SearXNG instance or an OpenSearch index [default: Wikipedia's or Brave's]
    #[arg(long, value_parser = |text: &str| Address::try_from(text.to_owned()))]
    url: Option<Address>,
    /// The environment variable with Brave's key, or OpenSearch's Authorization header [default: BRAVE_API_KEY]
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
    /// The OpenSearch field that holds the text [default: text]
    #[arg(long, value_name = "FIELD")]
    text_field: Option<String>,
    /// The most results to read for each query [default: 200]
    #[arg(long, value_name = "N")]
    results: Option<usize>,
    /// Your e-mail or web address, which the service is told
    #[arg(long, env = "RELFLOW_CONTACT", hide_env_values = true)]
    contact: Option<String>,
}

impl Session {
    pub fn fetch(&mut self, arguments: FetchArguments) -> Result<()> {
        let FetchArguments { pair, service, url, key_env, text_field, results, contact } =
            arguments;
        let search = Search { service, url, key_env, text_field, results, ..Search::default() };
        let mut options = WebOptions::default();
        options.contact = contact;
        check_pair(&pair.a, &pair.b).map_err(Invalid::BadName)?;
        search.check(&options).map_err(Invalid::BadSource)?;

        let matcher = Matcher::new(self.stored_watchlist()?);
        let web = Web::new(options, Stop::default());
        let documents = self
            .terminal
            .while_spinning("searching", || search.retrieve(&(pair.a, pair.b), &web, &matcher))?;

        let found = count(documents.len(), "snippet");
        let batch = Batch { documents, dating: Dating::AsCurrent, ..Batch::default() };
        let connection = self.connect()?;
        let new = self.append(&connection, batch)?.changed;
        self.terminal.note(format_args!("Found {found} that name both; {new} new."));
        self.finish(connection).map(drop)
    }
}
