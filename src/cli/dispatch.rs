//! Leads each command to the code that does it. The shortest are done here.

use relflow::internal::catalog::prose::count;
use relflow::internal::engine::Write;
use relflow::internal::error::Result;

use relflow::internal::store::{Forgetting, Store};

use super::args::Invocation;
use super::commands::Command;
use super::definition::Definition;
use super::session::Session;

impl Session {
    pub fn execute(&mut self, invocation: Invocation) -> Result<()> {
        let command = match invocation {
            Invocation::Query(asked) => return self.answer(asked),
            Invocation::Command(command) => *command,
        };
        match command {
            Command::Demo { serve: false, .. } => self.demo(),
            Command::Demo { serve: true, listen } => self.serve_demo(listen),
            Command::Init { file, opml: None }
                if file.extension().is_some_and(|own| {
                    own.eq_ignore_ascii_case("opml") || own.eq_ignore_ascii_case("xml")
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
                Err(relflow::internal::error::Invalid::FeatureMissing { feature: "mcp", task }
                    .into())
            }
            Command::Ingest(arguments) => self.ingest(&arguments),
            Command::Label(arguments) => self.label(&arguments),
            Command::Refit { settings } => self.refit(&settings.changes),
            Command::Facts { command } => self.decide(command),
            Command::Relations { command } => self.change_relation(command),
            Command::Names { command } => self.correct(command),
            Command::Drift { review } => self.review(review),
            Command::Clicks(command) => self.clicks(command),
            Command::Watch(command) => self.watch(command),
            Command::Settings { changes } => self.settings(&changes),
            Command::Forget { id } => {
                self.require_store()?;
                self.write_one(Write::Forget(id), |erased| {
                    format!("Erased {}.", count(erased, "version"))
                })
            }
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

    fn refit(&mut self, changes: &[(String, String)]) -> Result<()> {
        self.require_store()?;
        let connection = self.connect_with(self.options(), changes)?;
        self.terminal.while_spinning("refitting", || connection.refit())?;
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
