//! Leads each command to the code that does it. The shortest are done here.

use crate::catalog::prose::count;
use crate::error::Result;
use crate::writes::WriteEntry;
use crate::writes::learning::Refit;
use serde_json::{Map, Value};

use crate::store::{Forgetting, Store};

use super::args::Invocation;
use super::commands::Command;
use super::definition::Definition;
use super::session::Session;

impl Session {
    pub fn execute(&mut self, invocation: Invocation) -> Result<()> {
        let command = match invocation {
            Invocation::Query(asked) => return self.answer(asked),
            Invocation::Write(entry, arguments) => return self.write_declared(entry, &arguments),
            Invocation::Command(command) => *command,
        };
        match command {
            Command::Demo { serve: false, .. } => self.demo(),
            Command::Demo { serve: true, listen } => self.serve_demo(listen),
            Command::Init { file, opml: None }
                if file.extension().is_some_and(|extension| {
                    extension.eq_ignore_ascii_case("opml") || extension.eq_ignore_ascii_case("xml")
                }) =>
            {
                self.init("relflow.toml".as_ref(), Some(&file))
            }
            Command::Init { file, opml } => self.init(&file, opml.as_deref()),
            Command::Completions { shell } => self.completions(shell),
            Command::Man { folder } => self.manual(folder.as_deref()),
            #[cfg(feature = "mcp")]
            Command::Mcp { write } => super::mcp::serve(Self::new(self.global.clone()), write),
            #[cfg(not(feature = "mcp"))]
            Command::Mcp { .. } => {
                let task = "serving an agent".into();
                Err(crate::error::Invalid::FeatureMissing { feature: "mcp", task }.into())
            }
            Command::Ingest(arguments) => self.ingest(&arguments),
            Command::Label(arguments) => self.label(&arguments),
            Command::Refit { settings } => self.refit(&settings.changes),
            Command::Clicks(command) => self.clicks(command),
            Command::Names(command) => self.names(command),
            Command::Watch(command) => self.watch(command),
            Command::Settings { changes } => self.settings(&changes),
            Command::Fetch(arguments) => self.fetch(arguments),
            Command::Serve { listen } => self.run(Definition::serving(listen), None),
            Command::Backup { folder } => {
                self.log()?.back_up(&folder)?;
                self.terminal.note(format_args!("Copied the store to {}.", folder.display()));
                Ok(())
            }
            Command::Check => self.check(),
            Command::Run { definition, peers } => {
                self.run(Definition::read(&definition)?, peers.leading(None)?)
            }
            Command::Worker { peers, process } => peers.serve(process),
        }
    }

    /// Does a write whose command follows from its declaration.
    fn write_declared(&mut self, entry: &WriteEntry, arguments: &Map<String, Value>) -> Result<()> {
        self.require_store()?;
        // A refit waits until the write is stored, since it changes what is listed.
        let connection = self.connect_with(self.options().refits(false), &[])?;
        let reply = connection.write_declared(entry, arguments)?;
        let told = (entry.handler.tell)(arguments, &reply).unwrap_or_default();
        let replaced = reply["replaced"].as_u64();
        match reply {
            // A receipt says little, so the command's result is what the store holds then.
            _ if replaced.is_some() => self.terminal.note(told),
            Value::Array(rows) if self.terminal.json => {
                rows.into_iter().try_for_each(|row| self.terminal.result(row, String::new()))?
            }
            row => self.terminal.result(row, told)?,
        }
        self.terminal.flush()?;
        self.terminal.while_spinning("learning", || connection.refit_if_due())?;
        let Some(replaced) = replaced else { return connection.close().map(drop) };
        self.terminal.replaced = replaced as usize;
        self.finish(connection).map(drop)
    }

    fn refit(&mut self, changes: &[(String, String)]) -> Result<()> {
        self.require_store()?;
        let connection = self.connect_with(self.options(), changes)?;
        self.terminal.while_spinning("refitting", || connection.write(Refit { if_due: false }))?;
        self.finish(connection).map(drop)
    }

    /// The log, for a command that needs no engine. One is started only to finish a `forget`.
    fn log(&self) -> Result<Store> {
        let log = Store::for_reading(&self.store())?;
        // Whatever keeps this from being read, the command itself will meet and report.
        if log.get().is_ok_and(|forgetting: Forgetting| forgetting.is_unfinished) {
            self.reader()?;
        }
        Ok(log)
    }

    fn check(&mut self) -> Result<()> {
        let store = self.log()?;
        let checked = self.terminal.while_spinning("checking", || store.check())?;
        let mut lines: Vec<_> =
            checked.damage.iter().chain(&checked.rebuildable).cloned().collect();
        if checked.damage.is_empty() {
            lines.push(format!("The log is whole: {} checked.", count(checked.records, "record")));
        }
        self.terminal.result(serde_json::json!(checked), lines.join("\n"))?;
        self.terminal.flush()?;
        checked.verdict()
    }

    fn settings(&mut self, changes: &[(String, String)]) -> Result<()> {
        if !changes.is_empty() {
            self.connect_with(self.options(), changes)?.close()?;
        }
        let settings = self.log()?.get()?;
        self.terminal.settings(&settings)
    }
}
