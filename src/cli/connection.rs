//! A command's way into the store: an engine of its own, or the one that is running already.

use std::path::Path;
use std::time::Duration;

use relflow::FactVerdict;
use relflow::internal::catalog::queries::status::{self, WhyNoPairs};
use relflow::internal::catalog::{Context, Format, Piece, Question};
use relflow::internal::engine::{Engine, Options, Receipt, Write, open_reader};
use relflow::internal::error::{Error, Result};
use relflow::internal::query::{Fact, Reader, Status};
use relflow::internal::records::BATCH_BYTES;
use relflow::internal::server::relay::{self, Announcement, ErrorBody, Request};
use relflow::internal::sources::web::{client, describe};
use relflow::internal::store::Store;
use relflow_text::Correction;
use serde::de::DeserializeOwned;
use tracing::warn;

use super::session::Session;

/// How long to wait before a running engine that is busy is asked again.
const BUSY_PAUSE: Duration = Duration::from_millis(100);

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
                "cluster" => return Err(Error::Peers(error.message)),
                _ => return Err(Error::Relayed(error.into())),
            }
        }
    }

    /// Sends a request that is of no use while one of the engine's processes is missing, and says
    /// whether it was done.
    fn send_unless_stalled(&self, request: &Request) -> Result<bool> {
        match self.send::<()>(request) {
            Err(Error::Peers(_)) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

/// Takes writes.
pub enum WriteConnection {
    Own(Box<Engine>),
    Running {
        remote: Remote,
        /// Whether a refit that is due should be waited for.
        awaits_refit: bool,
    },
}

impl WriteConnection {
    pub fn write(&self, write: Write) -> Result<Receipt> {
        match self {
            Self::Own(engine) => engine.write(write),
            Self::Running { remote, .. } => remote.send(&Request::Write(write)),
        }
    }

    /// The most text in one write.
    pub fn batch_bytes(&self) -> usize {
        match self {
            Self::Own(engine) => engine.budget.batch_bytes(),
            Self::Running { .. } => BATCH_BYTES,
        }
    }

    pub fn correct(&self, corrections: Vec<Correction>, undo: bool) -> Result<Receipt> {
        match self {
            Self::Own(engine) => engine.correct(corrections, undo),
            Self::Running { remote, .. } => remote.send(&Request::Correct(corrections, undo)),
        }
    }

    pub fn decide(&self, ids: Vec<String>, verdict: Option<FactVerdict>) -> Result<Vec<Fact>> {
        match self {
            Self::Own(engine) => engine.decide_all(&ids, verdict),
            Self::Running { remote, .. } => remote.send(&Request::Decide(ids, verdict)),
        }
    }

    pub fn refit(&self) -> Result<()> {
        match self {
            Self::Own(engine) => engine.refit(),
            Self::Running { remote, .. } => remote.send(&Request::Refit),
        }
    }

    pub fn refit_if_due(&self) -> Result<()> {
        match self {
            Self::Own(engine) => engine.refit_if_due(),
            Self::Running { remote, .. } => {
                remote.send_unless_stalled(&Request::RefitIfDue).map(drop)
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
                    remote.send_unless_stalled(&Request::RefitIfDue)?;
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
                &Context { reader: reader.clone(), sources: Vec::new() },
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
        Ok(WriteConnection::Own(Engine::open(self.store(), options)?.into()))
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
            Some(remote) => remote.send_unless_stalled(&Request::Save)?,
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
            self.encode(engine).unwrap_or_else(warn_unencoded);
        }
        let connection =
            self.terminal.while_spinning("counting and clustering", || connection.close())?;
        for status in connection.rows::<Status>(&status::Status {})? {
            self.terminal.summary(&status)?;
        }
        Ok(connection)
    }

    /// Stores `write`, with a bar for as long as the name model reads.
    pub fn write_showing(&mut self, connection: &WriteConnection, write: Write) -> Result<Receipt> {
        let WriteConnection::Own(engine) = connection else { return connection.write(write) };
        engine.write_showing(write, &mut |done, all| {
            self.terminal.advance("finding names", done, all)
        })
    }

    /// Stores one write, and says what the store holds then.
    pub fn write_one(
        &mut self,
        write: Write,
        describe: impl FnOnce(usize) -> String,
    ) -> Result<()> {
        let connection = self.connect()?;
        let changed = self.write_showing(&connection, write)?.changed;
        self.terminal.note(describe(changed));
        self.finish(connection).map(drop)
    }

    /// If no pair counts, says why and what to do.
    pub fn explain_emptiness(&self, connection: &ReadConnection) -> Result<()> {
        for why in connection.rows::<String>(&WhyNoPairs {})? {
            self.terminal.note(format_args!("No pairs were found: {why}."));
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
