//! A command's way into the store: an engine of its own, or the one that is running already.

use super::Session;
use crate::engine::Write;
use crate::live::Request;
use crate::notice::warn;
use crate::query::{Answer, Query};
use crate::server::Remote;
use crate::{Engine, Error, Options, Reader, Receipt, Result, Status};

/// Takes writes.
pub enum Door {
    Own(Box<Engine>),
    /// With whether a refit that is due should be waited for.
    Running(Remote, bool),
}

/// Answers queries.
pub enum Window {
    Own(Reader),
    Running(Remote),
}

impl Door {
    pub fn write(&self, write: Write) -> Result<Receipt> {
        match self {
            Self::Own(engine) => engine.write(write),
            Self::Running(remote, _) => remote.send(&Request::Write(write)),
        }
    }

    pub fn refit(&self) -> Result<()> {
        match self {
            Self::Own(engine) => engine.refit(),
            Self::Running(remote, _) => remote.send(&Request::Refit),
        }
    }

    /// Waits until every write shows.
    pub fn close(self) -> Result<Window> {
        match self {
            Self::Own(engine) => {
                engine.expire()?;
                Ok(Window::Own(engine.shut()?))
            }
            Self::Running(remote, refits) => {
                refits.then(|| unless_stalled(&remote, &Request::RefitIfDue)).transpose()?;
                Ok(Window::Running(remote))
            }
        }
    }
}

/// Everything is stored whatever the encoder does, so its failure fails no command.
pub fn warn_unencoded(error: Error) {
    warn(format_args!("some pairs are not encoded: {error}"));
}

/// Sends a request that is of no use while a process of the cluster is missing, and says whether
/// it was done.
fn unless_stalled(remote: &Remote, request: &Request) -> Result<bool> {
    match remote.send::<()>(request) {
        Err(Error::Cluster(_)) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

impl Window {
    pub fn answer(&self, query: Query) -> Result<Answer> {
        match self {
            Self::Own(reader) => reader.answer(&query),
            Self::Running(remote) => remote.send(&Request::Query(query)),
        }
    }

    pub fn status(&self) -> Result<Option<Status>> {
        Ok(if let Answer::Status(mut rows) = self.answer(Query::Status)? {
            rows.pop()
        } else {
            None
        })
    }
}

impl Session {
    /// A door for one command. Settings cannot change under a running engine, so a command that
    /// changes any, or would lead a cluster, is told who holds the store.
    pub(super) fn door(&self, options: Options, settings: &[(String, String)]) -> Result<Door> {
        let options = settings
            .iter()
            .fold(options.one_shot(), |options, (name, value)| options.set(name, value));
        if let Some(remote) = Remote::find(&self.store()) {
            let stored = crate::store::Store::for_reading(&self.store())?.find()?;
            if Some(options.settings(stored)?) == stored && !options.leads() {
                return Ok(Door::Running(remote, options.allows_refits()));
            }
        }
        Ok(Door::Own(Engine::open(self.store(), options)?.into()))
    }

    pub(super) fn window(&mut self) -> Result<Window> {
        Remote::find(&self.store())
            .map_or_else(|| self.reader().map(Window::Own), |remote| Ok(Window::Running(remote)))
    }

    /// A reader in this process, for answers too large to send. A running engine saves first.
    pub(super) fn reader(&mut self) -> Result<Reader> {
        let saved = Remote::find(&self.store())
            .map(|remote| unless_stalled(&remote, &Request::Save))
            .transpose()?;
        let reader = Reader::open(self.store())?;
        reader.warning.iter().filter(|_| saved != Some(true)).for_each(warn);
        Ok(reader)
    }

    /// Runs the store's encoder, if it has one. Other commands see the lexical results meanwhile.
    fn encode(&mut self, engine: &Engine) -> Result<()> {
        let bar = self.terminal.steps("encoding pairs");
        let encoded = engine.encode(|done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
            if done == 0 && all > 100 { engine.save() } else { Ok(()) }
        });
        bar.finish_and_clear();
        encoded
    }

    /// Lets the engine finish, and says what the store holds now.
    pub(super) fn finish(&mut self, door: Door) -> Result<Window> {
        if let Door::Own(engine) = &door {
            self.encode(engine).unwrap_or_else(warn_unencoded);
        }
        let spinner = self.terminal.spinner("counting and clustering");
        let window = door.close();
        spinner.finish_and_clear();
        let window = window?;
        window.status()?.iter().try_for_each(|status| self.terminal.summary(status))?;
        Ok(window)
    }
}
