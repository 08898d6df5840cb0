//! A command's way into the store: an engine of its own, or the one that is running already.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use crate::catalog::queries::status::{self, WhyNoPairs};
use crate::catalog::{Context, Format, Piece, Question};
use crate::engine::{Engine, Options, Receipt, Transaction, open_reader};
use crate::error::{Error, Result};
use crate::query::{Backlog, Reader, Status};
use crate::records::{BATCH_BYTES, Batch, FinderName};
use crate::server::relay::{self, Announcement, ErrorBody, Request};
use crate::sources::web::{client, describe};
use crate::store::Store;
use crate::writes::documents::Append;
use crate::writes::learning::{Refit, Save};
use crate::writes::watchlist::SetFinder;
use crate::writes::{Write, WriteEntry};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tracing::warn;

use super::session::Session;

/// How long to wait before a running engine that is busy is asked again.
const BUSY_PAUSE: Duration = Duration::from_millis(100);

/// How often a bar looks how far the engine has got.
const GLANCE: Duration = Duration::from_millis(20);

/// The engine that is running on a store, in another process.
pub struct Remote(Announcement);

impl Remote {
    /// The engine that is running on the store in `folder`, if one is.
    pub fn find(folder: &Path) -> Option<Self> {
        Announcement::find(folder).map(Self)
    }

    /// Sends `request`, and waits for as long as it takes.
    pub fn send<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let Announcement { address, secret } = &self.0;
        let lost = |error: reqwest::Error| {
            Error::Source(format!("the engine at {address} did not answer: {}", describe(&error)))
        };
        // Loading the system's certificates takes longer than most commands, and none is needed.
        let client = client(|builder| builder.timeout(None).tls_certs_only([]))?;
        let url = format!("http://{address}{}", relay::PATH);
        let mut has_said = false;
        loop {
            let response =
                client.post(&url).bearer_auth(secret).json(request).send().map_err(lost)?;
            if response.status().is_success() {
                return response.json().map_err(lost);
            }
            let ErrorBody { error } = response.json().map_err(lost)?;
            match &*error.code {
                "busy" => {
                    if !std::mem::replace(&mut has_said, true) {
                        warn!(
                            "the engine at {address} is busy with other writes; waiting for a turn"
                        );
                    }
                    std::thread::sleep(BUSY_PAUSE);
                }
                "cluster" => return Err(Error::Cluster(error.message)),
                _ => return Err(Error::Relayed(error.into())),
            }
        }
    }

    fn write<W: Write>(&self, write: W) -> Result<W::Reply> {
        let Value::Object(arguments) = serde_json::json!(write) else {
            unreachable!("a write is a struct")
        };
        self.send(&Request::Write { name: W::DECLARATION.name.into(), arguments })
    }

    /// Sends a write that is of no use while one of the engine's processes is missing, and says
    /// whether it was done.
    fn write_unless_stalled(&self, write: impl Write) -> Result<bool> {
        match self.write(write) {
            Err(Error::Cluster(_)) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }
}

/// Takes writes.
pub enum WriteConnection {
    Own(Engine),
    Running {
        remote: Remote,
        /// Whether a refit that is due should be waited for.
        awaits_refit: bool,
    },
}

impl WriteConnection {
    pub fn write<W: Write>(&self, write: W) -> Result<W::Reply> {
        match self {
            Self::Own(engine) => write.perform(engine),
            Self::Running { remote, .. } => remote.write(write),
        }
    }

    /// The same for the write of `entry` with these `arguments`.
    pub fn write_declared(
        &self,
        entry: &WriteEntry,
        arguments: &Map<String, Value>,
    ) -> Result<Value> {
        match self {
            Self::Own(engine) => (entry.handler.perform)(engine, arguments, None),
            Self::Running { remote, .. } => remote.send(&Request::Write {
                name: entry.declaration.name.into(),
                arguments: arguments.clone(),
            }),
        }
    }

    /// The most text in one write.
    pub fn batch_bytes(&self) -> usize {
        match self {
            Self::Own(engine) => engine.budget.batch_bytes(),
            Self::Running { .. } => BATCH_BYTES,
        }
    }

    pub fn refit_if_due(&self) -> Result<()> {
        match self {
            Self::Own(engine) => engine.refit_if_due(),
            Self::Running { remote, .. } => {
                remote.write_unless_stalled(Refit { if_due: true }).map(drop)
            }
        }
    }

    /// Waits until every write shows.
    pub fn close(self) -> Result<ReadConnection> {
        match self {
            Self::Own(engine) => {
                engine.expire()?;
                Ok(ReadConnection::Own(engine.shut()?))
            }
            Self::Running { remote, awaits_refit } => {
                if awaits_refit {
                    remote.write_unless_stalled(Refit { if_due: true })?;
                }
                Ok(ReadConnection::Running(remote))
            }
        }
    }
}

/// Answers questions.
pub enum ReadConnection {
    Own(Reader),
    Running(Remote),
}

impl ReadConnection {
    /// Hands each piece of the answer to `write`.
    pub fn ask(
        &self,
        question: &dyn Question,
        format: Format,
        write: &mut dyn FnMut(Piece) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Own(reader) => question.ask(
                &Context { reader: reader.clone(), sources: Vec::new(), backlog: None },
                format,
                write,
            ),
            Self::Running(remote) => {
                let name = question.declaration().name.into();
                let request = Request::Query { name, arguments: question.arguments(), format };
                remote.send::<Vec<Piece>>(&request)?.into_iter().try_for_each(write)
            }
        }
    }

    /// The rows of the answer, for the command's own use.
    pub fn rows<R: DeserializeOwned>(&self, question: &dyn Question) -> Result<Vec<R>> {
        let mut rows = Vec::new();
        self.ask(question, Format::Json, &mut |piece| {
            rows.extend(piece.into_row());
            Ok(())
        })?;
        let unreadable =
            |cause| Error::Source(format!("the running engine is of another release: {cause}"));
        serde_json::from_value(rows.into()).map_err(unreadable)
    }
}

/// Everything is stored whatever the encoder does, so its failure fails no command.
pub fn warn_unencoded(error: Error) {
    warn!("some pairs are not encoded: {}", error.with_hint());
}

impl Session {
    /// A connection for one command's writes.
    pub fn connect(&self) -> Result<WriteConnection> {
        self.connect_with(self.options(), &[])
    }

    /// The same with other options and settings. Settings cannot change under a running engine, so
    /// a command that changes any, or would lead other processes, is told who holds the store.
    pub fn connect_with(
        &self,
        options: Options,
        settings: &[(String, String)],
    ) -> Result<WriteConnection> {
        let options = settings
            .iter()
            .fold(options.one_shot(), |options, (name, value)| options.set(name, value));
        if let Some(remote) = Remote::find(&self.store()) {
            let stored = Store::for_reading(&self.store())?.find()?;
            if Some(options.settings(stored)?) == stored && !options.leads() {
                return Ok(WriteConnection::Running {
                    remote,
                    awaits_refit: options.allows_refits(),
                });
            }
        }
        Ok(WriteConnection::Own(Engine::open(self.store(), options)?))
    }

    /// A connection for one command's questions.
    pub fn connect_to_read(&self) -> Result<ReadConnection> {
        match Remote::find(&self.store()) {
            Some(remote) => Ok(ReadConnection::Running(remote)),
            None => self.reader().map(ReadConnection::Own),
        }
    }

    /// A reader in this process, for answers too large to send. A running engine saves first.
    pub fn reader(&self) -> Result<Reader> {
        let is_saved = match Remote::find(&self.store()) {
            Some(remote) => remote.write_unless_stalled(Save {})?,
            None => false,
        };
        let reader = open_reader(&self.store(), self.options())?;
        // Writes that came after this command began are no reason to warn.
        if !is_saved && let Some(warning) = &reader.warning {
            warn!("{warning}");
        }
        Ok(reader)
    }

    /// Lets the engine finish, and says what the store holds now.
    pub fn finish(&mut self, connection: WriteConnection) -> Result<ReadConnection> {
        if let WriteConnection::Own(engine) = &connection {
            self.show_reading(engine);
            self.encode(engine).unwrap_or_else(warn_unencoded);
        }
        let connection = self.terminal.while_spinning("learning", || connection.close())?;
        for status in connection.rows::<Status>(&status::StatusQuery {})? {
            self.terminal.summary(&status)?;
        }
        Ok(connection)
    }

    /// Shows a bar with the time left until `engine` has taken in all text, or has failed.
    fn show_reading(&mut self, engine: &Engine) {
        if !std::io::stderr().is_terminal() {
            return;
        }
        let mut bar = None;
        while let Some(Backlog { read, unread, .. }) = engine.backlog()
            && engine.is_available()
        {
            let new = || self.terminal.progress(Some(read + unread)).with_position(read);
            bar.get_or_insert_with(new).set_position(read);
            std::thread::sleep(GLANCE);
        }
    }

    /// Stores `batch`, with a bar for as long as the name model reads.
    pub fn append(&mut self, connection: &WriteConnection, batch: Batch) -> Result<Receipt> {
        let WriteConnection::Own(engine) = connection else {
            return connection.write(Append { batch });
        };
        self.commit_showing(engine, Transaction::Documents(batch))
    }

    /// Sets the name model, with a bar for as long as it reads the stored documents.
    pub fn set_finder(
        &mut self,
        connection: &WriteConnection,
        write: SetFinder,
    ) -> Result<Receipt> {
        let WriteConnection::Own(engine) = connection else { return connection.write(write) };
        self.commit_showing(engine, Transaction::Finder(FinderName(write.model)))
    }

    fn commit_showing(&mut self, engine: &Engine, write: Transaction<'_>) -> Result<Receipt> {
        engine.commit_showing(write, &mut |done, all| {
            self.terminal.advance("finding names", done, all)
        })
    }

    /// If no pair counts, says why and what to do.
    pub fn explain_emptiness(&self, connection: &ReadConnection) -> Result<()> {
        for why in connection.rows::<String>(&WhyNoPairs {})? {
            self.terminal.note(why);
        }
        Ok(())
    }

    /// Runs the store's encoder, if it has one.
    fn encode(&mut self, engine: &Engine) -> Result<()> {
        let bar = self.terminal.steps("encoding pairs");
        let encoded = engine.encode(|done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
            // Other commands can read the lexical results while a long run goes on.
            if done == 0 && all > 100 { engine.save() } else { Ok(()) }
        });
        bar.finish_and_clear();
        encoded
    }
}
